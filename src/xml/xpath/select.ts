import { NodeKind, noNode, type XmlNode, type XmlTree } from "../tree.ts";
import { axes, type Axis, placeOf } from "./axes.ts";
import type { NodeTest } from "./node-test.ts";
import { type NodeSet, toBoolean, type XPathValue } from "./values.ts";

export type Condition = (node: XmlNode) => boolean;
export type Predicate = (node: XmlNode, position: number, size: number) => boolean;

/** An element with more children than this has its lists of children kept, so that a loop over them stays linear. */
const manyChildren = 128;
const longWalk = 32;

export function children(tree: XmlTree, parent: XmlNode, test: NodeTest): NodeSet {
  if (parent === noNode) return [];
  const end = tree.end(parent);
  const kept = end - parent > manyChildren ? tree.lists?.get(parent)?.get(test.key) : undefined;
  if (kept) return kept;
  const found: XmlNode[] = [];
  let count = 0;
  for (let child = tree.firstChild(parent); child < end; child = tree.end(child), count++) {
    if (test.matches(tree, child)) found.push(child);
  }
  return count > manyChildren ? keep(tree, parent, test.key, found) : found;
}

function keep(tree: XmlTree, owner: XmlNode, key: string, nodes: NodeSet): NodeSet {
  const lists = (tree.lists ??= new Map<XmlNode, Map<string, NodeSet>>());
  lists.set(owner, (lists.get(owner) ?? new Map<string, NodeSet>()).set(key, nodes));
  return nodes;
}

/** All that pass the test among the nodes that a long axis runs through, on either side of `node`. */
function candidates(tree: XmlTree, node: XmlNode, axis: Axis, test: NodeTest): NodeSet {
  if (axis.among === "siblings") return children(tree, tree.parent(node), test);
  const root = tree.root(node);
  const key = `//${test.key}`;
  return tree.lists?.get(root)?.get(key) ?? keep(tree, root, key, walk(tree, root, axes.descendant, test));
}

/** The first child or attribute that passes. */
export function firstIn(tree: XmlTree, origin: XmlNode, test: NodeTest): XmlNode {
  if (origin === noNode) return noNode;
  const firstChild = tree.firstChild(origin);
  const isAttribute = test.kind === NodeKind.Attribute;
  const end = isAttribute ? firstChild : tree.end(origin);
  for (let node = isAttribute ? origin + 1 : firstChild, count = 0; node < end; node = tree.end(node)) {
    if (test.matches(tree, node)) return node;
    if (++count > manyChildren && !isAttribute) return children(tree, origin, test)[0] ?? noNode;
  }
  return noNode;
}

/** The first node of a path of child steps, which may end in an attribute step. */
export function firstAlong(tree: XmlTree, origin: XmlNode, tests: readonly NodeTest[], index: number): XmlNode {
  const test = tests[index]!;
  const first = firstIn(tree, origin, test);
  if (first === noNode || index + 1 === tests.length) return first;
  const found =
    index + 2 === tests.length ? firstIn(tree, first, tests[index + 1]!) : firstAlong(tree, first, tests, index + 1);
  if (found !== noNode || test.kind === NodeKind.Attribute) return found;
  for (const node of children(tree, origin, test)) {
    const later = node === first ? noNode : firstAlong(tree, node, tests, index + 1);
    if (later !== noNode) return later;
  }
  return noNode;
}

export function childrenOfAll(tree: XmlTree, parents: NodeSet, test: NodeTest): NodeSet {
  if (parents.length === 1) return children(tree, parents[0]!, test);
  const found: XmlNode[] = [];
  for (const parent of parents) {
    for (let child = tree.firstChild(parent), end = tree.end(parent); child < end; child = tree.end(child)) {
      if (test.matches(tree, child)) found.push(child);
    }
  }
  return inDocumentOrder(found);
}

export function parentOf(tree: XmlTree, node: XmlNode): XmlNode {
  return node === noNode ? noNode : tree.parent(node);
}

/** In the axis's own order. */
export function walk(tree: XmlTree, origin: XmlNode, axis: Axis, test: NodeTest): XmlNode[] {
  const found: XmlNode[] = [];
  if (origin === noNode) return found;
  for (let node = axis.first(tree, origin); node !== noNode; node = axis.next(tree, node, origin)) {
    if (test.matches(tree, node)) found.push(node);
  }
  return found;
}

export function walkFromAll(tree: XmlTree, origins: NodeSet, axis: Axis, test: NodeTest): NodeSet {
  const found: XmlNode[] = [];
  const visited = origins.length > 1 && (axis.merges || axis.reverse) ? new Set<XmlNode>() : undefined;
  for (const origin of origins) {
    for (let node = axis.first(tree, origin); node !== noNode; node = axis.next(tree, node, origin)) {
      if (!visited?.has(node)) {
        visited?.add(node);
        if (test.matches(tree, node)) found.push(node);
      } else if (axis.merges) break;
    }
  }
  return inDocumentOrder(axis.reverse ? found.reverse() : found);
}

/** The node at `position` on an axis, among those that pass. It walks no further than that. */
export function nth(
  tree: XmlTree,
  origin: XmlNode,
  axis: Axis,
  test: NodeTest,
  position: number,
  condition?: Condition,
): XmlNode {
  let node = origin === noNode ? noNode : axis.first(tree, origin);
  for (let steps = 0; node !== noNode && (steps++ < longWalk || !axis.among); node = axis.next(tree, node, origin)) {
    if (test.matches(tree, node) && (!condition || condition(node)) && --position === 0) return node;
  }
  if (node === noNode) return noNode;
  // So that a loop that asks each line for `preceding-sibling::Header[1]` does not pass all the other lines each time.
  const nodes = candidates(tree, node, axis, test);
  const step = axis.reverse ? -1 : 1;
  for (
    let at = axis.reverse ? countBefore(nodes, node + 1) - 1 : countBefore(nodes, node);
    at >= 0 && at < nodes.length;
    at += step
  ) {
    const isAncestor = axis.reverse && tree.end(nodes[at]!) > placeOf(tree, origin);
    if (!isAncestor && (!condition || condition(nodes[at]!)) && --position === 0) return nodes[at]!;
  }
  return noNode;
}

/** Counts a long axis without walking it, as `count(preceding-sibling::x)` is how many stylesheets number things. */
export function countAlong(tree: XmlTree, origin: XmlNode, axis: Axis, test: NodeTest): number {
  const nearest = origin === noNode ? noNode : axis.first(tree, origin);
  if (nearest === noNode) return 0;
  const nodes = candidates(tree, nearest, axis, test);
  if (!axis.reverse) return nodes.length - countBefore(nodes, nearest);
  let count = countBefore(nodes, nearest + 1);
  for (let ancestor = tree.parent(origin); ancestor !== noNode; ancestor = tree.parent(ancestor)) {
    if (ancestor < nearest && includes(nodes, ancestor)) count--;
  }
  return count;
}

function countBefore(nodes: NodeSet, node: XmlNode): number {
  let low = 0;
  for (let high = nodes.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (nodes[middle]! < node) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function includes(nodes: NodeSet, node: XmlNode): boolean {
  return nodes[countBefore(nodes, node)] === node;
}

export function filter(nodes: NodeSet, predicate: Predicate): NodeSet {
  const kept: XmlNode[] = [];
  for (let index = 0; index < nodes.length; index++) {
    if (predicate(nodes[index]!, index + 1, nodes.length)) kept.push(nodes[index]!);
  }
  return kept;
}

export function find(nodes: NodeSet, condition: Condition): XmlNode {
  for (const node of nodes) if (condition(node)) return node;
  return noNode;
}

export function nodeAt(nodes: NodeSet, position: number): XmlNode {
  return nodes[position - 1] ?? noNode;
}

/** Applies a predicate whose value is the same for every node, and whose type is known only now. */
export function pick(nodes: NodeSet, value: XPathValue): NodeSet {
  if (typeof value !== "number") return toBoolean(value) ? nodes : [];
  return nodes[value - 1] === undefined ? [] : [nodes[value - 1]!];
}

export function passes(value: XPathValue, position: number): boolean {
  return typeof value === "number" ? value === position : toBoolean(value);
}

export function fromEach(origins: NodeSet, select: (origin: XmlNode) => NodeSet): NodeSet {
  if (origins.length === 1) return select(origins[0]!);
  const found: XmlNode[] = [];
  for (const origin of origins) for (const node of select(origin)) found.push(node);
  return inDocumentOrder(found);
}

export function union(tree: XmlTree, left: NodeSet, right: NodeSet): NodeSet {
  if (left.length === 0 || right.length === 0) return left.length === 0 ? right : left;
  if (tree.hasNamespaceAxis) {
    const order = (node: XmlNode): number => (tree.kind(node) === NodeKind.Namespace ? tree.parent(node) + 0.5 : node);
    return [...new Set([...left, ...right])].sort((a, b) => order(a) - order(b) || a - b);
  }
  const merged: XmlNode[] = [];
  let index = 0;
  for (const node of left) {
    for (; index < right.length && right[index]! <= node; index++)
      if (right[index] !== node) merged.push(right[index]!);
    merged.push(node);
  }
  while (index < right.length) merged.push(right[index++]!);
  return merged;
}

export function inDocumentOrder(nodes: NodeSet): NodeSet {
  let index = 1;
  while (index < nodes.length && nodes[index - 1]! < nodes[index]!) index++;
  if (index >= nodes.length) return nodes;
  const distinct: XmlNode[] = [];
  for (const node of Int32Array.from(nodes).sort()) if (node !== distinct.at(-1)) distinct.push(node);
  return distinct;
}
