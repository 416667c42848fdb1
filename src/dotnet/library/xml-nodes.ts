import { isQualifiedName, noName, type XmlName, xmlName, xmlNamespace } from "../../xml/index.ts";
import { badArgument, DotNetException } from "../runtime/exceptions.ts";
import { areEqual } from "../runtime/objects.ts";
import type { Members, TypeDefinition } from "../types/definition.ts";
import { markupOf } from "../xml/markup.ts";
import { classNames, fixedNames, nodeTypes } from "../xml/node-types.ts";
import { nodeListOf, XmlDocument, XmlNode, XmlNodeList } from "../xml/nodes.ts";
import { readContent } from "../xml/read-nodes.ts";
import { QualifiedName } from "../xml/qualified-name.ts";
import { selectNodes } from "../xml/select.ts";
import { each, nothing, optional, overloads } from "./members.ts";

type Text = string | null;

export class NamespaceManager {
  readonly namespaces = new Map([["xml", xmlNamespace]]);
}

const prefixOf = (namespaces: ReadonlyMap<string, string>, uri: Text): string | undefined =>
  [...namespaces].find(([, each]) => each === uri)?.[0];

/** From `(name)`, `(qualifiedName, namespace)` or `(prefix, localName, namespace)`. */
export function nameFrom(parts: readonly Text[]): XmlName {
  const [qualified, namespace] = parts.length === 3 ? [parts.slice(0, 2).filter(Boolean).join(":"), parts[2]] : parts;
  if (!qualified) throw badArgument("The local name for elements or attributes cannot be null or an empty string.");
  if (!isQualifiedName(qualified))
    throw new DotNetException("System.Xml.XmlException", `'${qualified}' is not a name.`);
  return xmlName(qualified, namespace ?? "");
}

/** Tests for a qualified name, or for a local name and its namespace. */
export const named =
  (wanted: Text, namespace?: Text) =>
  ({ name }: XmlNode): boolean =>
    namespace === undefined ? name.qualified === wanted : name.local === wanted && name.namespace === (namespace ?? "");

const byName = (head: string, body: Members[string]): Members => optional(head, ["string"], ["string"], body);
const attributeOf = (self: XmlNode, name: Text, namespace?: Text): XmlNode | null =>
  self.attributes.find(named(name, namespace)) ?? null;

function childOf(self: XmlNode, child: XmlNode | null): XmlNode {
  if (child?.parent !== self) throw badArgument("The node to be removed is not a child of this node.");
  return child;
}

function setInnerXml(self: XmlNode, xml: Text): void {
  if (self instanceof XmlDocument) self.load(xml ?? "");
  else if (self.value === null) self.replaceChildren(readContent(xml ?? "", self));
  else self.value = readContent(xml ?? "", self).reduce((text, node) => text + node.text, "");
}

const nodeMembers: Members = {
  "XmlNodeType NodeType": (self: XmlNode) => self.type,
  "string Name": (self: XmlNode) => fixedNames.get(self.type) ?? self.name.qualified,
  "string LocalName": (self: XmlNode) => fixedNames.get(self.type) ?? self.name.local,
  "string NamespaceURI": (self: XmlNode) => self.name.namespace,
  "string Prefix": (self: XmlNode) => self.name.prefix,
  "set string Prefix": (self: XmlNode, prefix: Text) => {
    self.document.changed();
    self.name = nameFrom([prefix, self.name.local, self.name.namespace]);
  },
  "string BaseURI": () => "",
  "string Value": (self: XmlNode) => self.value,
  "set string Value": (self: XmlNode, value: Text) => (self.value = value),
  "string InnerText": (self: XmlNode) => self.text,
  "set string InnerText": (self: XmlNode, text: Text) => (self.text = text ?? ""),
  "string OuterXml": (self: XmlNode) => self.outerXml,
  "string InnerXml": (self: XmlNode) =>
    markupOf(
      self.type === nodeTypes.Attribute ? [self.document.create(nodeTypes.Text, noName, self.value)] : self.children,
    ),
  "set string InnerXml": setInnerXml,
  "XmlDocument OwnerDocument": (self: XmlNode) => self.owner,
  "XmlNode ParentNode": (self: XmlNode) => (self.type === nodeTypes.Attribute ? null : self.parent),
  "XmlNode FirstChild": (self: XmlNode) => self.firstChild,
  "XmlNode LastChild": (self: XmlNode) => self.lastChild,
  "XmlNode NextSibling": (self: XmlNode) => self.next,
  "XmlNode PreviousSibling": (self: XmlNode) => self.previous,
  "bool HasChildNodes": (self: XmlNode) => self.firstChild !== null,
  "XmlNodeList ChildNodes": (self: XmlNode) => new XmlNodeList(() => self.children),
  "XmlAttributeCollection Attributes": (self: XmlNode) =>
    self.type === nodeTypes.Element ? new Attributes(self) : null,
  ...overloads(
    ["XmlElement this[string]", "XmlElement this[string, string]"],
    (self: XmlNode, name: Text, namespace?: Text) => self.elements.find(named(name, namespace)) ?? null,
  ),
  ...optional(
    "XmlNode SelectSingleNode",
    ["string! xpath"],
    ["XmlNamespaceManager"],
    (self: XmlNode, path: string, manager?: NamespaceManager) =>
      selectNodes(self, path, manager?.namespaces)[0] ?? null,
  ),
  ...optional(
    "XmlNodeList SelectNodes",
    ["string! xpath"],
    ["XmlNamespaceManager"],
    (self: XmlNode, path: string, manager?: NamespaceManager) =>
      nodeListOf(selectNodes(self, path, manager?.namespaces)),
  ),
  ...overloads(
    ["XmlNode AppendChild(XmlNode! newChild)", "XmlNode InsertBefore(XmlNode! newChild, XmlNode)"],
    (self: XmlNode, child: XmlNode, before?: XmlNode | null) => self.insert(child, before),
  ),
  ...overloads(
    ["XmlNode PrependChild(XmlNode! newChild)", "XmlNode InsertAfter(XmlNode! newChild, XmlNode)"],
    (self: XmlNode, child: XmlNode, after?: XmlNode | null) =>
      self.insert(child, after ? childOf(self, after).next : self.firstChild),
  ),
  "XmlNode RemoveChild(XmlNode)": (self: XmlNode, child: XmlNode | null) => childOf(self, child).remove(),
  "XmlNode ReplaceChild(XmlNode! newChild, XmlNode)": (self: XmlNode, child: XmlNode, old: XmlNode | null) => {
    const { next } = childOf(self, old);
    old!.remove();
    self.insert(child, next);
    return old;
  },
  "void RemoveAll()": (self: XmlNode) => [...self.attributes, ...self.children].forEach((node) => node.remove()),
  ...overloads(["XmlNode Clone()", "XmlNode CloneNode(bool deep)"], (self: XmlNode, isDeep = true) =>
    self.clone(isDeep),
  ),
  "string GetNamespaceOfPrefix(string)": (self: XmlNode, prefix: string) => self.namespaces().get(prefix) ?? "",
  "string GetPrefixOfNamespace(string)": (self: XmlNode, uri: Text) => prefixOf(self.namespaces(), uri) ?? "",
};

const elementsByName = byName("XmlNodeList GetElementsByTagName", (self: XmlNode, wanted: Text, namespace?: Text) =>
  nodeListOf(
    [...self.descendants()].filter(
      ({ type, name }) =>
        type === nodeTypes.Element &&
        ["*", namespace === undefined ? name.qualified : name.local].includes(wanted!) &&
        [undefined, "*", name.namespace].includes(namespace as string),
    ),
  ),
);

const nameLists = ["string", "string, string", "string, string, string"];

const documentMembers: Members = {
  ...elementsByName,
  ...optional("new", [], ["XmlNameTable"], () => new XmlDocument()),
  "void LoadXml(string! xml)": (self: XmlDocument, xml: string) => self.load(xml),
  "XmlElement DocumentElement": (self: XmlDocument) => self.root,
  "XmlNameTable NameTable": () => ({}),
  "bool PreserveWhitespace": (self: XmlDocument) => self.preservesWhitespace,
  "set bool PreserveWhitespace": (self: XmlDocument, value: boolean) => (self.preservesWhitespace = value),
  // Nothing external is ever read.
  "set object XmlResolver": nothing,
  "XmlNode ImportNode(XmlNode! node, bool deep)": (self: XmlDocument, node: XmlNode, isDeep: boolean) => {
    if (node instanceof XmlDocument)
      throw new DotNetException("System.InvalidOperationException", "Cannot import nodes of type 'Document'.");
    return node.clone(isDeep, self);
  },
  ...each(nameLists, (list) => ({
    [`XmlElement CreateElement(${list})`]: (self: XmlDocument, ...parts: Text[]) =>
      self.create(nodeTypes.Element, nameFrom(parts)),
    [`XmlAttribute CreateAttribute(${list})`]: (self: XmlDocument, ...parts: Text[]) => createAttribute(self, parts),
  })),
  ...overloads(
    nameLists.slice(1).map((list) => `XmlNode CreateNode(XmlNodeType, ${list})`),
    createNode,
  ),
  "XmlNode CreateNode(string! nodeTypeString, string, string)": (self: XmlDocument, type: string, ...parts: Text[]) =>
    createNode(self, Object.entries(nodeTypes).find(([name]) => name.toLowerCase() === type)?.[1] ?? 0, ...parts),
  ...each(Object.entries({ TextNode: 3, CDataSection: 4, Comment: 8, Whitespace: 13 }), ([name, type]) => ({
    [`${classNames.get(type)} Create${name}(string)`]: (self: XmlDocument, text: Text) =>
      self.create(type, noName, text ?? ""),
  })),
  "XmlDocumentFragment CreateDocumentFragment()": (self: XmlDocument) => self.create(nodeTypes.DocumentFragment),
  "XmlProcessingInstruction CreateProcessingInstruction(string, string)": (self: XmlDocument, name: Text, text: Text) =>
    self.create(nodeTypes.ProcessingInstruction, nameFrom([name]), text ?? ""),
  "XmlDeclaration CreateXmlDeclaration(string, string, string)": (self: XmlDocument, ...values: Text[]) => {
    const settings = ["version", "encoding", "standalone"].map((name, at) => values[at] && `${name}="${values[at]}"`);
    return self.create(nodeTypes.XmlDeclaration, noName, settings.filter(Boolean).join(" "));
  },
};

function createAttribute(document: XmlDocument, parts: readonly Text[], value = ""): XmlNode {
  const { qualified, namespace } = nameFrom(parts);
  return document.createAttribute(qualified, namespace, value);
}

function createNode(document: XmlDocument, type: number, ...parts: Text[]): XmlNode {
  if (type === nodeTypes.Attribute) return createAttribute(document, parts);
  if (type === nodeTypes.Element) return document.create(type, nameFrom(parts));
  if (type === nodeTypes.DocumentFragment) return document.create(type);
  if (type === nodeTypes.Document || !fixedNames.has(type)) throw badArgument("Cannot create a node of that type.");
  return document.create(type, noName, type === nodeTypes.XmlDeclaration ? 'version="1.0"' : "");
}

const elementMembers: Members = {
  ...elementsByName,
  "bool HasAttributes": (self: XmlNode) => self.attributes.length > 0,
  "bool IsEmpty": (self: XmlNode) => self.isShort && !self.firstChild,
  "set bool IsEmpty": (self: XmlNode, isEmpty: boolean) => {
    self.document.changed();
    if (isEmpty) self.replaceChildren([]);
    self.isShort = isEmpty;
  },
  ...byName("XmlAttribute GetAttributeNode", attributeOf),
  ...byName("string GetAttribute", (...given: [XmlNode, Text]) => attributeOf(...given)?.value ?? ""),
  ...byName("bool HasAttribute", (...given: [XmlNode, Text]) => attributeOf(...given) !== null),
  ...byName("void RemoveAttribute", (...given: [XmlNode, Text]) => attributeOf(...given)?.remove()),
  ...overloads(
    ["void SetAttribute(string, string)", "string SetAttribute(string, string, string)"],
    (self: XmlNode, ...parts: Text[]) => {
      const value = parts.pop() ?? "";
      const existing = attributeOf(self, parts[0]!, parts[1]);
      return ((existing ?? self.setAttribute(createAttribute(self.document, parts))).value = value);
    },
  ),
  "XmlAttribute SetAttributeNode(XmlAttribute! newAttr)": (self: XmlNode, added: XmlNode) => self.setAttribute(added),
  "void RemoveAllAttributes()": (self: XmlNode) => self.attributes.toReversed().forEach((node) => node.remove()),
};

class Attributes extends XmlNodeList {
  readonly element: XmlNode;

  constructor(element: XmlNode) {
    super(() => element.attributes.slice());
    this.element = element;
  }
}

const findAttribute = (self: Attributes, name: Text, namespace?: Text): XmlNode | null =>
  attributeOf(self.element, name, namespace);
const listMembers = (item: string): Members => ({
  "int Count": (self: XmlNodeList) => self.nodes().length,
  ...overloads(
    [`${item} this[int]`, "XmlNode Item(int index)"],
    (self: XmlNodeList, index: number) => self.nodes()[index] ?? null,
  ),
});

const ownMembers: Readonly<Record<string, Members>> = {
  XmlDocument: documentMembers,
  XmlElement: elementMembers,
  XmlAttribute: { "XmlElement OwnerElement": (self: XmlNode) => self.parent },
};

export const xmlNodeTypes: readonly TypeDefinition[] = [
  { name: "System.Xml.XmlNodeType", values: nodeTypes },
  { name: "System.Xml.XmlNode", class: XmlNode, supertypes: ["IEnumerable"], members: nodeMembers },
  ...Array.from(classNames.values(), (name) => ({
    name: `System.Xml.${name}`,
    supertypes: ["XmlNode"],
    members: ownMembers[name],
  })),
  { name: "System.Xml.XmlNodeList", class: XmlNodeList, supertypes: ["IEnumerable"], members: listMembers("XmlNode") },
  {
    name: "System.Xml.XmlAttributeCollection",
    class: Attributes,
    supertypes: ["IEnumerable"],
    members: {
      ...listMembers("XmlAttribute"),
      ...overloads(["XmlAttribute this[string]", "XmlAttribute this[string, string]"], findAttribute),
      ...byName("XmlNode GetNamedItem", findAttribute),
      ...byName("XmlNode RemoveNamedItem", (...given: [Attributes, Text]) => findAttribute(...given)?.remove() ?? null),
      ...overloads(
        ["XmlAttribute Append(XmlAttribute! node)", "XmlNode SetNamedItem(XmlNode! node)"],
        (self: Attributes, added: XmlNode) => self.element.setAttribute(added),
      ),
      "XmlAttribute Remove(XmlAttribute)": (self: Attributes, node: XmlNode | null) =>
        node?.parent === self.element ? node.remove() : null,
      "void RemoveAll()": (self: Attributes) => self.nodes().forEach((node) => node.remove()),
    },
  },
  { name: "System.Xml.XmlDataDocument", supertypes: ["XmlDocument"], members: { "new()": () => new XmlDocument() } },
  {
    name: "System.Xml.XmlQualifiedName",
    class: QualifiedName,
    members: {
      ...optional("new", [], ["string name", "string ns"], (...name: [Text, Text]) => new QualifiedName(...name)),
      "string Name": (self: QualifiedName) => self.name,
      "string Namespace": (self: QualifiedName) => self.namespace,
      "static bool operator ==(XmlQualifiedName, XmlQualifiedName)": areEqual,
      "static bool operator !=(XmlQualifiedName, XmlQualifiedName)": (a: unknown, b: unknown) => !areEqual(a, b),
    },
  },
  { name: "System.Xml.XmlNameTable" },
  { name: "System.Xml.NameTable", supertypes: ["XmlNameTable"], members: { "new()": () => ({}) } },
  {
    name: "System.Xml.XmlNamespaceManager",
    class: NamespaceManager,
    members: {
      "new(XmlNameTable)": () => new NamespaceManager(),
      "void AddNamespace(string! prefix, string! uri)": (self: NamespaceManager, prefix: string, uri: string) =>
        self.namespaces.set(prefix, uri),
      "bool HasNamespace(string)": (self: NamespaceManager, prefix: string) => self.namespaces.has(prefix),
      "string LookupNamespace(string)": (self: NamespaceManager, prefix: string) => self.namespaces.get(prefix) ?? null,
      "string LookupPrefix(string)": (self: NamespaceManager, uri: Text) => prefixOf(self.namespaces, uri) ?? null,
    },
  },
];
