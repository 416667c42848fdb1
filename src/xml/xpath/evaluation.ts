import type { XmlNode, XmlTree } from "../tree.ts";
import { filter, fromEach } from "./select.ts";
import { compare, isNodeSet, type NodeSet, toText, type XPathValue } from "./values.ts";

/** Compiled code that depends on nothing but its context node. */
export type NodeFunction<T> = (evaluation: Evaluation, tree: XmlTree, node: XmlNode) => T;

/** Nodes by the strings that they give. */
export class NodeIndex {
  private readonly tree: XmlTree;
  private readonly nodesByKey = new Map<string, XmlNode[]>();

  constructor(tree: XmlTree) {
    this.tree = tree;
  }

  /** Nodes must be added in document order. */
  add(node: XmlNode, keys: XPathValue): void {
    if (!isNodeSet(keys)) this.addUnder(toText(this.tree, keys), node);
    else for (const key of keys) this.addUnder(this.tree.text(key), node);
  }

  find(keys: XPathValue): NodeSet {
    if (!isNodeSet(keys)) return this.nodesByKey.get(toText(this.tree, keys)) ?? [];
    return fromEach(keys, (key) => this.find(this.tree.text(key)));
  }

  private addUnder(key: string, node: XmlNode): void {
    const nodes = this.nodesByKey.get(key);
    if (!nodes) this.nodesByKey.set(key, [node]);
    else if (nodes.at(-1) !== node) nodes.push(node);
  }
}

interface Memory {
  input: XmlNode | NodeSet;
  result: unknown;
}

const fewNodes = 16;

/** Sets are told apart by identity, except that a set of one node is made anew each time that it is selected. */
function isSameInput(a: XmlNode | NodeSet, b: XmlNode | NodeSet): boolean {
  return (
    a === b || (typeof a === "object" && typeof b === "object" && a.length === 1 && b.length === 1 && a[0] === b[0])
  );
}

/**
 * What one run of compiled code remembers. A `site` numbers a place in the code, which keeps its last result, so that
 * work that a loop repeats on the same input is done once.
 */
export class Evaluation {
  readonly tree: XmlTree;
  private readonly memories: (Memory | undefined)[] = [];

  constructor(tree: XmlTree) {
    this.tree = tree;
  }

  remember<I extends XmlNode | NodeSet, T>(
    site: number,
    input: I,
    compute: (evaluation: Evaluation, tree: XmlTree, input: I) => T,
  ): T {
    const memory = this.memories[site];
    if (memory !== undefined && isSameInput(memory.input, input)) return memory.result as T;
    const result = compute(this, this.tree, input);
    if (memory === undefined) this.memories[site] = { input, result };
    else {
      memory.input = input;
      memory.result = result;
    }
    return result;
  }

  /** `nodes[key = wanted]`. The second time that the same nodes are searched, they are indexed. */
  join(site: number, nodes: NodeSet, keyOf: NodeFunction<XPathValue>, wanted: XPathValue): NodeSet {
    const { tree } = this;
    if (nodes.length > fewNodes && (typeof wanted === "string" || typeof wanted === "object")) {
      const memory = this.memories[site];
      if (memory?.input === nodes) return ((memory.result ??= this.index(nodes, keyOf)) as NodeIndex).find(wanted);
      this.memories[site] = { input: nodes, result: undefined };
    }
    return filter(nodes, (node) => compare(tree, "=", keyOf(this, tree, node), wanted));
  }

  private index(nodes: NodeSet, keyOf: NodeFunction<XPathValue>): NodeIndex {
    const index = new NodeIndex(this.tree);
    for (const node of nodes) index.add(node, keyOf(this, this.tree, node));
    return index;
  }
}
