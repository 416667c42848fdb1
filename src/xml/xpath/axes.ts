import { NodeKind, noNode, type XmlNode, type XmlTree } from "../tree.ts";

/** The node after `current` on the axis of `origin`, or `noNode`. */
type Move = (tree: XmlTree, current: XmlNode, origin: XmlNode) => XmlNode;

export interface Axis {
  readonly first: (tree: XmlTree, origin: XmlNode) => XmlNode;
  readonly next: Move;
  /** It runs against document order. */
  readonly reverse: boolean;
  /** Two walks that meet at a node are the same from there on. */
  readonly merges: boolean;
  /** For an axis that can be long, the nodes that it runs among. */
  readonly among: "siblings" | "document" | undefined;
}

const isChild = (tree: XmlTree, node: XmlNode): boolean => tree.kind(node) >= NodeKind.Element;
const self = (_: XmlTree, node: XmlNode): XmlNode => node;
const none = (): XmlNode => noNode;
const parent = (tree: XmlTree, node: XmlNode): XmlNode => tree.parent(node);
const before = (node: XmlNode, end: XmlNode): XmlNode => (node < end ? node : noNode);
const firstChild = (tree: XmlTree, node: XmlNode): XmlNode => before(tree.firstChild(node), tree.end(node));

function nextSibling(tree: XmlTree, node: XmlNode): XmlNode {
  return isChild(tree, node) ? before(tree.end(node), tree.end(tree.parent(node))) : noNode;
}

function previousSibling(tree: XmlTree, node: XmlNode): XmlNode {
  const owner = tree.parent(node);
  if (!isChild(tree, node) || node === tree.firstChild(owner)) return noNode;
  let sibling = node - 1;
  while (tree.parent(sibling) !== owner) sibling = tree.parent(sibling);
  return sibling;
}

const nextDescendant: Move = (tree, current, origin) => before(tree.firstChild(current), tree.end(origin));
const nextInDocument: Move = (tree, current) => before(tree.firstChild(current), tree.end(tree.root(current)));

function firstFollowing(tree: XmlTree, origin: XmlNode): XmlNode {
  const kind = tree.kind(origin);
  if (kind === NodeKind.Attribute || kind === NodeKind.Namespace)
    return nextInDocument(tree, tree.parent(origin), origin);
  return before(tree.end(origin), tree.end(tree.root(origin)));
}

/** A node's place in its document. Namespace nodes have none of their own. */
export function placeOf(tree: XmlTree, node: XmlNode): XmlNode {
  return tree.kind(node) === NodeKind.Namespace ? tree.parent(node) : node;
}

const nextPreceding: Move = (tree, current, origin) => {
  const anchor = placeOf(tree, origin);
  for (let node = Math.min(current, anchor); tree.kind(node) !== NodeKind.Root;) {
    if (isChild(tree, --node) && tree.end(node) <= anchor) return node;
  }
  return noNode;
};

const nextAttribute: Move = (tree, current, origin) => {
  for (let node = current + 1, end = tree.firstChild(origin); node < end; node++) {
    if (tree.kind(node) === NodeKind.Attribute) return node;
  }
  return noNode;
};

const nextNamespace: Move = (tree, current, origin) =>
  tree.namespaceAxis(origin).find((node) => node > current) ?? noNode;

function axis(first: Axis["first"] | undefined, next: Move, traits: Partial<Axis> = {}): Axis {
  const { reverse = false, merges = false, among } = traits;
  return { first: first ?? ((tree, origin) => next(tree, origin, origin)), next, reverse, merges, among };
}

export const axes = {
  self: axis(self, none),
  parent: axis(parent, none),
  child: axis(firstChild, nextSibling),
  attribute: axis(undefined, nextAttribute),
  namespace: axis(undefined, nextNamespace),
  descendant: axis(firstChild, nextDescendant),
  "descendant-or-self": axis(self, nextDescendant),
  ancestor: axis(parent, parent, { reverse: true, merges: true }),
  "ancestor-or-self": axis(self, parent, { reverse: true, merges: true }),
  "following-sibling": axis(nextSibling, nextSibling, { merges: true, among: "siblings" }),
  "preceding-sibling": axis(previousSibling, previousSibling, { reverse: true, merges: true, among: "siblings" }),
  following: axis(firstFollowing, nextInDocument, { merges: true, among: "document" }),
  preceding: axis(undefined, nextPreceding, { reverse: true, among: "document" }),
};

export type AxisName = keyof typeof axes;

export function isAxisName(name: string): name is AxisName {
  return Object.hasOwn(axes, name);
}
