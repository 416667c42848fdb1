import { pooledIntegers } from "../base/index.ts";
import { noName, type XmlName, xmlName, xmlNamespace } from "./names.ts";
import type { NamespaceDeclaration } from "./reader/namespace-scope.ts";

/** The kinds from `Element` on are those that can be children. */
export const NodeKind = {
  Root: 0,
  /** Its local name is the prefix, and its text the namespace. */
  Namespace: 1,
  Attribute: 2,
  Element: 3,
  Text: 4,
  Comment: 5,
  ProcessingInstruction: 6,
} as const;
export type NodeKind = (typeof NodeKind)[keyof typeof NodeKind];

/** A node is its number in its tree. Within a document, numbers follow document order. */
export type XmlNode = number;
export const noNode: XmlNode = -1;

// The fields of a node. Its kind is in the low bits of `parent`. A root or an element keeps its first child in `valueStart`. Another node's value is either a
// range of `source`, or one of `strings`, whose index is then in `valueEnd`.
const parentField = 0;
const endField = 1;
const valueStartField = 2;
const valueEndField = 3;
const fields = 4;
const kindBits = 3;
const inStrings = -1;
const mostNamesSetAside = 2 ** 22;
const noNamespaces: readonly NamespaceDeclaration[] = [];

/**
 * One or more documents as rows of integers. An element is followed by its namespace declarations, its attributes and
 * its descendants, so its children are `for (c = firstChild(n); c < end(n); c = end(c))`. Nodes are only ever added.
 */
export class XmlTree {
  /** The bytes of the first document, one to a character. Most values are ASCII, and are cut from it when asked for. */
  source = "";
  /** By the root of a document, what its DTD declared. */
  declarations: Map<XmlNode, DocumentDeclarations> | undefined = undefined;
  /** Long lists of a node's children or descendants that XPath has made, kept for the next time. */
  lists: Map<XmlNode, Map<string, readonly XmlNode[]>> | undefined = undefined;
  size = 0;
  private capacity: number;
  private rows: Int32Array;
  private readonly names: XmlName[];
  private readonly strings: string[] = [];
  private namespacesByElement: Map<XmlNode, readonly NamespaceDeclaration[]> | undefined = undefined;
  private namespaceNodes: Map<XmlNode, readonly XmlNode[]> | undefined = undefined;

  constructor(expectedNodes = 16) {
    this.rows = pooledIntegers(fields * (this.capacity = expectedNodes));
    // oxlint-disable-next-line unicorn/no-new-array -- faster than Array.from, and than setting a length
    this.names = new Array<XmlName>(Math.min(expectedNodes, mostNamesSetAside));
  }

  get hasNamespaceAxis(): boolean {
    return this.namespaceNodes !== undefined;
  }

  kind(node: XmlNode): NodeKind {
    return (this.rows[node * fields + parentField]! & ((1 << kindBits) - 1)) as NodeKind;
  }

  name(node: XmlNode): XmlName {
    return this.names[node]!;
  }

  parent(node: XmlNode): XmlNode {
    return this.rows[node * fields + parentField]! >> kindBits;
  }

  /** The number after its last descendant. */
  end(node: XmlNode): XmlNode {
    return this.rows[node * fields + endField]!;
  }

  /** `end(node)` if it has no children. */
  firstChild(node: XmlNode): XmlNode {
    const kind = this.kind(node);
    return kind === NodeKind.Element || kind === NodeKind.Root ? this.rows[node * fields + valueStartField]! : node + 1;
  }

  root(node: XmlNode): XmlNode {
    if (node < this.end(0)) return 0;
    while (this.parent(node) !== noNode) node = this.parent(node);
    return node;
  }

  /** XPath's string value, which is "" for `noNode`. */
  text(node: XmlNode): string {
    if (node === noNode) return "";
    const kind = this.kind(node);
    if (kind !== NodeKind.Element && kind !== NodeKind.Root) return this.ownText(node);
    let text = "";
    for (let inner = this.firstChild(node), end = this.end(node); inner < end; inner++) {
      if (this.kind(inner) === NodeKind.Text) text += this.ownText(inner);
    }
    return text;
  }

  attribute(element: XmlNode, local: string, namespace = ""): XmlNode {
    for (let node = element + 1, end = this.firstChild(element); node < end; node++) {
      const name = this.name(node);
      if (name.local === local && name.namespace === namespace && this.kind(node) === NodeKind.Attribute) return node;
    }
    return noNode;
  }

  /** The namespaces in scope at a node, outermost first. `xml` is not among them. */
  namespaces(node: XmlNode): readonly NamespaceDeclaration[] {
    let declaring = node;
    while (declaring !== noNode && !this.declaresNamespaces(declaring)) declaring = this.parent(declaring);
    if (declaring === noNode) return noNamespaces;
    const known = this.namespacesByElement?.get(declaring);
    if (known) return known;
    const inScope = new Map(this.namespaces(this.parent(declaring)).map(({ prefix, uri }) => [prefix, uri]));
    for (let inner = declaring + 1; inner < this.firstChild(declaring); inner++) {
      if (this.kind(inner) === NodeKind.Namespace) inScope.set(this.name(inner).local, this.ownText(inner));
    }
    if (inScope.get("") === "") inScope.delete("");
    const declarations = Array.from(inScope, ([prefix, uri]) => ({ prefix, uri }));
    (this.namespacesByElement ??= new Map()).set(declaring, declarations);
    return declarations;
  }

  resolvePrefix(node: XmlNode, prefix: string): string | undefined {
    return (
      this.namespaces(node).find((declared) => declared.prefix === prefix)?.uri ?? (prefix === "" ? "" : undefined)
    );
  }

  /** An element's nodes on XPath's namespace axis. They are made when first asked for, so their numbers are out of order. */
  namespaceAxis(element: XmlNode): readonly XmlNode[] {
    if (this.kind(element) !== NodeKind.Element) return [];
    let nodes = (this.namespaceNodes ??= new Map()).get(element) as readonly XmlNode[] | undefined;
    if (!nodes) {
      const inScope = [...this.namespaces(element), { prefix: "xml", uri: xmlNamespace }];
      nodes = inScope.map(({ prefix, uri }) => this.addText(NodeKind.Namespace, element, xmlName(prefix), uri));
      this.namespaceNodes.set(element, nodes);
    }
    return nodes;
  }

  /** Adds a node whose value is a range of `source`. */
  add(kind: NodeKind, parent: XmlNode, name: XmlName, valueStart: number, valueEnd: number): XmlNode {
    const node = this.size++;
    const at = node * fields;
    if (node === this.capacity) this.grow();
    this.names[node] = name;
    const { rows } = this;
    rows[at + parentField] = (parent << kindBits) | kind;
    rows[at + endField] = node + 1;
    rows[at + valueStartField] = valueStart;
    rows[at + valueEndField] = valueEnd;
    return node;
  }

  addText(kind: NodeKind, parent: XmlNode, name: XmlName, text: string): XmlNode {
    return this.add(kind, parent, name, inStrings, this.strings.push(text) - 1);
  }

  addRoot(): XmlNode {
    return this.add(NodeKind.Root, noNode, noName, this.size + 1, 0);
  }

  /** Call it when an element's declarations and attributes have been added. */
  startChildren(element: XmlNode): void {
    this.rows[element * fields + valueStartField] = this.size;
  }

  /** Call it when the descendants of a root or an element have been added. Gives its parent. */
  close(node: XmlNode): XmlNode {
    this.rows[node * fields + endField] = this.size;
    return this.parent(node);
  }

  private declaresNamespaces(node: XmlNode): boolean {
    return node + 1 < this.firstChild(node) && this.kind(node + 1) === NodeKind.Namespace;
  }

  private ownText(node: XmlNode): string {
    const start = this.rows[node * fields + valueStartField]!;
    const end = this.rows[node * fields + valueEndField]!;
    return start === inStrings ? this.strings[end]! : this.source.slice(start, end);
  }

  private grow(): void {
    const rows = pooledIntegers(fields * (this.capacity *= 2));
    rows.set(this.rows);
    this.rows = rows;
  }
}

export interface DocumentDeclarations {
  readonly elementsById: ReadonlyMap<string, XmlNode>;
  readonly unparsedUri: (entity: string) => string | undefined;
}
