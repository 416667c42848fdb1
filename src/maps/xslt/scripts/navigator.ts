import { bound, Boxed, treeAround, type TypeDefinition } from "../../../dotnet/index.ts";
import {
  anyNode,
  axes,
  children,
  compileXPath,
  isNodeSet,
  NodeKind,
  type NodeSet,
  NodeTest,
  noNode,
  type XmlNode,
  type XmlTree,
  type XPath,
} from "../../../xml/index.ts";
import { copyDeep } from "../output/output.ts";
import { createSerializer } from "../output/serializer.ts";

export const navigatorType = "System.Xml.XPath.XPathNavigator";
export const iteratorType = "System.Xml.XPath.XPathNodeIterator";

/** .NET's XPathNavigator: a cursor that can be moved through a tree. */
export class Navigator {
  tree: XmlTree;
  node: XmlNode;

  constructor(tree: XmlTree, node: XmlNode) {
    this.tree = tree;
    this.node = node;
  }

  moveTo(node: XmlNode | undefined): boolean {
    if (node === undefined || node === noNode) return false;
    this.node = node;
    return true;
  }

  toString(): string {
    return this.tree.text(this.node);
  }
}

/** .NET's XPathNodeIterator. */
export class NodeIterator {
  readonly tree: XmlTree;
  readonly nodes: NodeSet;
  position = 0;
  /** One navigator, which moves with the iterator. */
  readonly current: Navigator | null;

  constructor(tree: XmlTree, nodes: NodeSet) {
    this.tree = tree;
    this.nodes = nodes;
    this.current = nodes.length > 0 ? new Navigator(tree, nodes[0]!) : null;
  }

  moveNext(): boolean {
    return this.position < this.nodes.length && this.current!.moveTo(this.nodes[this.position++]);
  }

  *[Symbol.iterator](): Iterator<Navigator> {
    for (const node of this.nodes) yield new Navigator(this.tree, node);
  }
}

const nodeTypes = {
  Root: 0,
  Element: 1,
  Attribute: 2,
  Namespace: 3,
  Text: 4,
  SignificantWhitespace: 5,
  Whitespace: 6,
  ProcessingInstruction: 7,
  Comment: 8,
  All: 9,
};
const nodeTypeOfKind = new Map(
  Object.entries(NodeKind).map(([name, kind]) => [kind, nodeTypes[name as keyof typeof NodeKind]]),
);

const mostKeptPaths = 200;

/** An XmlNamespaceManager. */
type Prefixes = { readonly namespaces: ReadonlyMap<string, string> } | null;

function pathCompiler(): (text: string, prefixes?: Prefixes) => XPath {
  const kept = new Map<string, XPath>();
  return (text, prefixes) => {
    const namespaces = prefixes?.namespaces;
    const key = JSON.stringify([text, ...(namespaces ?? [])]);
    if (kept.size === mostKeptPaths) kept.clear();
    return kept.get(key) ?? kept.set(key, compileXPath(text, { namespaces })).get(key)!;
  };
}

function markupOf(tree: XmlTree, nodes: NodeSet): string {
  const serializer = createSerializer({ method: "xml", omitXmlDeclaration: true, indent: true }, 256, Infinity);
  for (const node of nodes) copyDeep(tree, node, serializer);
  return serializer.finish().toString();
}

function childrenOf({ tree, node }: Navigator, test = anyNode): NodeSet {
  return children(tree, node, test);
}

function navigatorMembers(): TypeDefinition["members"] {
  const xpath = pathCompiler();
  const moves = (axis: keyof typeof axes) => (self: Navigator) => self.moveTo(axes[axis].first(self.tree, self.node));
  const has =
    (axis: keyof typeof axes) =>
    ({ tree, node }: Navigator) =>
      axes[axis].first(tree, node) !== noNode;
  const isAttribute = ({ tree, node }: Navigator): boolean => tree.kind(node) === NodeKind.Attribute;
  const named = (local: string, namespace: string): NodeTest =>
    new NodeTest(NodeKind.Element, local || undefined, namespace);
  const select = ({ tree, node }: Navigator, path: string, prefixes?: Prefixes): NodeIterator =>
    new NodeIterator(tree, xpath(path, prefixes).nodes(tree, node));
  const selecting = (parameters: string): TypeDefinition["members"] => ({
    [`XPathNodeIterator Select(${parameters})`]: select,
    [`XPathNavigator SelectSingleNode(${parameters})`]: (...given: [Navigator, string]) => select(...given).current,
    [`object Evaluate(${parameters})`]: bound(
      ({ registry }) =>
        ({ tree, node }: Navigator, path: string, prefixes?: Prefixes) => {
          const result = xpath(path, prefixes).evaluate(tree, node);
          if (isNodeSet(result)) return new NodeIterator(tree, result);
          return typeof result === "number" ? new Boxed(registry.get("double"), result) : result;
        },
    ),
  });
  return {
    "string Value": (self: Navigator) => self.toString(),
    "string ToString()": (self: Navigator) => self.toString(),
    "string Name": ({ tree, node }: Navigator) => tree.name(node).qualified,
    "string LocalName": ({ tree, node }: Navigator) => tree.name(node).local,
    "string Prefix": ({ tree, node }: Navigator) => tree.name(node).prefix,
    "string NamespaceURI": ({ tree, node }: Navigator) => tree.name(node).namespace,
    "XPathNodeType NodeType": ({ tree, node }: Navigator) => nodeTypeOfKind.get(tree.kind(node)),
    "bool HasChildren": has("child"),
    "bool HasAttributes": has("attribute"),
    "string OuterXml": (self: Navigator) =>
      isAttribute(self)
        ? `${self.tree.name(self.node).qualified}="${self.toString()}"`
        : markupOf(self.tree, [self.node]),
    "string InnerXml": (self: Navigator) =>
      isAttribute(self) ? self.toString() : markupOf(self.tree, childrenOf(self)),
    "string GetAttribute(string!, string!)": ({ tree, node }: Navigator, local: string, namespace: string) =>
      tree.text(tree.attribute(node, local, namespace)),
    "string LookupNamespace(string!)": ({ tree, node }: Navigator, prefix: string) =>
      tree.resolvePrefix(node, prefix) ?? null,
    "XPathNavigator Clone()": ({ tree, node }: Navigator) => new Navigator(tree, node),
    "XPathNavigator CreateNavigator()": ({ tree, node }: Navigator) => new Navigator(tree, node),
    "bool IsSamePosition(XPathNavigator!)": (self: Navigator, other: Navigator) => self.node === other.node,
    "bool MoveTo(XPathNavigator!)": (self: Navigator, other: Navigator) => self.moveTo(other.node),
    "void MoveToRoot()": (self: Navigator) => self.moveTo(self.tree.root(self.node)),
    "bool MoveToParent()": moves("parent"),
    "bool MoveToFirstChild()": moves("child"),
    "bool MoveToNext()": moves("following-sibling"),
    "bool MoveToPrevious()": moves("preceding-sibling"),
    "bool MoveToFirstAttribute()": moves("attribute"),
    "bool MoveToNextAttribute()": (self: Navigator) =>
      isAttribute(self) && self.moveTo(axes.attribute.next(self.tree, self.node, self.tree.parent(self.node))),
    "bool MoveToAttribute(string!, string!)": (self: Navigator, local: string, namespace: string) =>
      self.moveTo(self.tree.attribute(self.node, local, namespace)),
    "bool MoveToChild(string!, string!)": (self: Navigator, local: string, namespace: string) =>
      self.moveTo(childrenOf(self, named(local, namespace))[0]),
    "XPathNodeIterator SelectChildren(string!, string!)": (self: Navigator, local: string, namespace: string) =>
      new NodeIterator(self.tree, childrenOf(self, named(local, namespace))),
    "XPathNodeIterator SelectChildren(XPathNodeType)": (self: Navigator, type: number) =>
      new NodeIterator(
        self.tree,
        childrenOf(self).filter(
          (child) => type === nodeTypes.All || nodeTypeOfKind.get(self.tree.kind(child)) === type,
        ),
      ),
    "XmlNameTable NameTable": () => ({}),
    ...selecting("string!"),
    ...selecting("string!, XmlNamespaceManager"),
  };
}

/** The .NET types by which C# sees a stylesheet's nodes. */
export function xpathTypes(): TypeDefinition[] {
  return [
    { name: "System.Xml.XPath.XPathNodeType", values: nodeTypes },
    ...["System.Xml.XmlNode", "System.Xml.XPath.XPathDocument"].map((name) => ({
      name,
      members: {
        "XPathNavigator CreateNavigator()": (node: Parameters<typeof treeAround>[0]) => {
          const { tree, number } = treeAround(node);
          return new Navigator(tree, number);
        },
      },
    })),
    { name: navigatorType, class: Navigator, members: navigatorMembers() },
    {
      name: iteratorType,
      class: NodeIterator,
      supertypes: ["IEnumerable"],
      members: {
        "bool MoveNext()": (self: NodeIterator) => self.moveNext(),
        "XPathNavigator Current": (self: NodeIterator) => self.current,
        "int CurrentPosition": (self: NodeIterator) => self.position,
        "int Count": (self: NodeIterator) => self.nodes.length,
        "XPathNodeIterator Clone()": ({ tree, nodes, position }: NodeIterator) => {
          const clone = new NodeIterator(tree, nodes);
          clone.current?.moveTo(nodes[position - 1]);
          return Object.assign(clone, { position });
        },
      },
    },
  ];
}
