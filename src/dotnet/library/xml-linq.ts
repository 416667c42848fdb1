import { noName, xmlNamespace, xmlnsNamespace } from "../../xml/index.ts";
import { remembered } from "../remembered.ts";
import { argumentNotNull, invalidOperation } from "../runtime/exceptions.ts";
import { areEqual } from "../runtime/objects.ts";
import { dateFromXml } from "../runtime/xml-dates.ts";
import { bound, type Members, type TypeDefinition } from "../types/definition.ts";
import type { Registry } from "../types/registry.ts";
import { XmlCursor } from "../xml/cursor.ts";
import { addContent, ExpandedName, linqMarkup, LinqOwner, nodesIn, valueText } from "../xml/linq-nodes.ts";
import { nodeTypes } from "../xml/node-types.ts";
import { XmlDocument, type XmlNode } from "../xml/nodes.ts";
import { selectNodes } from "../xml/select.ts";
import { each, optional, overloads } from "./members.ts";
import { nameFrom, type NamespaceManager } from "./xml-nodes.ts";
import { loadXml, type XmlSource, xmlSources } from "./xml-readers.ts";
import { saveXml, type XmlTarget, xmlTargets } from "./xml-writers.ts";

type Text = string | null;
type Name = ExpandedName | null;

const linq = "System.Xml.Linq";
const ownerOf = remembered((_registry: Registry) => new LinqOwner());
const owned = <Given extends unknown[]>(make: (owner: LinqOwner, ...given: Given) => unknown): Members[string] =>
  bound(
    ({ registry }) =>
      (...given) =>
        make(ownerOf(registry), ...(given as Given)),
  );

const isElement = ({ type }: XmlNode): boolean => type === nodeTypes.Element;
const withName = (nodes: Iterable<XmlNode>, name?: Name): XmlNode[] =>
  [...nodes].filter((node) => name === undefined || name?.names(node));
const ancestorsOf = ({ parent }: XmlNode): XmlNode[] =>
  parent && isElement(parent) ? [parent, ...ancestorsOf(parent)] : [];
const descendantsOf = (self: XmlNode): XmlNode[] => [...self.descendants()].filter(isElement);
const newName = (local: Text, namespace: string): ExpandedName => new ExpandedName(namespace, nameFrom([local]).local);

function parseName(text: Text): Name {
  const [, namespace = "", local = text] = /^\{(.*)\}(.*)$/.exec(text ?? "") ?? [];
  return text === null ? null : newName(local, namespace);
}

/** An axis, from one node and, as an extension, from a sequence of them. */
function axis(
  name: string,
  from: string,
  to: string,
  nodesOf: (self: XmlNode) => Iterable<XmlNode>,
): [Members, Members] {
  const head = `IEnumerable<${to}> ${name}`;
  return [
    optional(head, [], ["XName"], (self: XmlNode, wanted?: Name) => withName(nodesOf(self), wanted)),
    optional(head, [`this IEnumerable<${from}>! source`], ["XName"], (all: Iterable<XmlNode>, wanted?: Name) =>
      [...all].flatMap((node) => withName(nodesOf(node), wanted)),
    ),
  ];
}

const axes = {
  elements: axis("Elements", "XElement", "XElement", (self) => self.elements),
  descendants: axis("Descendants", "XElement", "XElement", descendantsOf),
  ancestors: axis("Ancestors", "XElement", "XElement", ancestorsOf),
  attributes: axis("Attributes", "XElement", "XAttribute", (self) => self.attributes),
};

/** The casts of an element or an attribute to the value of its text. */
function casts(from: string): Members {
  return {
    [`static string operator explicit(${from})`]: (self: XmlNode | null) => self?.text ?? null,
    ...each(["bool", "int", "long", "double", "decimal", "DateTime"], (keyword) =>
      overloads(
        ["", "?"].map((mark) => `static ${keyword}${mark} operator explicit(${from})`),
        bound(({ registry, result }) => {
          const [reader] = registry.get("System.Xml.XmlConvert").members(`To${result.withoutNullable.shortName}`);
          const read = keyword === "DateTime" ? dateFromXml : reader!.native!();
          return (self: XmlNode | null) =>
            self === null && result.acceptsNull
              ? null
              : read(keyword === "bool" ? self!.text.toLowerCase() : argumentNotNull(self, "element").text);
        }),
      ),
    ),
  };
}

const valued: Members = {
  "string Value": (self: XmlNode) => self.text,
  "set string Value": (self: XmlNode, text: Text) => (self.text = argumentNotNull(text, "value")),
};
const namedValue: Members = {
  ...valued,
  "XName Name": ({ name }: XmlNode) => new ExpandedName(name.qualified === "xmlns" ? "" : name.namespace, name.local),
  "void SetValue(object! value)": (self: XmlNode, value: unknown) => (self.text = valueText(value)),
};

function remove(self: XmlNode): void {
  if (!self.parent) throw invalidOperation("The parent is missing.");
  self.remove();
}

function loading(type: string): Members {
  const copy = (owner: LinqOwner, read: XmlDocument): XmlNode => {
    if (type === "XElement") return read.root!.clone(true, owner);
    const document = owner.create(nodeTypes.Document);
    for (const node of read.children) document.link(node.clone(true, owner));
    return document;
  };
  const blank = (options = 0): XmlDocument =>
    Object.assign(new XmlDocument(), { preservesWhitespace: options % 2 === 1 });
  const parse = owned((owner, xml: string, options?: number) => {
    const read = blank(options);
    read.load(xml);
    return copy(owner, read);
  });
  const load = owned((owner, source: XmlSource, options?: number) => copy(owner, loadXml(blank(options), source)));
  return {
    ...optional(`static ${type} Parse`, ["string! text"], ["LoadOptions"], parse),
    ...each(xmlSources, (source) => optional(`static ${type} Load`, [`${source}!`], ["LoadOptions"], load)),
    ...each(xmlTargets, (target) => ({
      [`void Save(${target}!)`]: (self: XmlNode, to: XmlTarget) => saveXml(asDocument(self), to, true),
    })),
  };
}

function asDocument(node: XmlNode): XmlDocument {
  const document = new XmlDocument();
  document.load(linqMarkup(node, false));
  return document;
}

function filled(node: XmlNode, content: unknown = null): XmlNode {
  addContent(node, content);
  return node;
}

/** Sets, adds or with null removes the child or the attribute of that name. */
const setting = (type: number, among: (self: XmlNode) => readonly XmlNode[]): Members[string] =>
  owned((owner, self: XmlNode, name: ExpandedName, value: unknown) => {
    const [existing] = withName(among(self), name);
    if (value === null) return existing?.remove();
    const node = existing ?? owner.create(type, name.asWritten, type === nodeTypes.Attribute ? "" : null);
    node.text = valueText(value);
    return existing ?? addContent(self, node);
  });

const equality = (type: string): Members => ({
  [`static bool operator ==(${type}, ${type})`]: areEqual,
  [`static bool operator !=(${type}, ${type})`]: (a: unknown, b: unknown) => !areEqual(a, b),
  "string NamespaceName": (self: ExpandedName) => self.namespace,
});
const toNamespace = (uri: Text): Name => (uri === null ? null : new ExpandedName(uri));
const selecting = (self: XmlNode, path: string, manager?: NamespaceManager | null): XmlNode[] =>
  selectNodes(self, path, manager?.namespaces).filter(isElement);
const leaf = (name: string, base: string, type: number): TypeDefinition => ({
  name: `${linq}.${name}`,
  supertypes: [base],
  members: { ...valued, "new(string! value)": owned((owner, text: string) => owner.create(type, noName, text)) },
});

export const xmlLinqTypes: readonly TypeDefinition[] = [
  {
    name: `${linq}.XName`,
    members: {
      ...equality("XName"),
      ...overloads(["static XName operator implicit(string)", "static XName Get(string!)"], parseName),
      "static XName Get(string!, string!)": newName,
      "string LocalName": (self: ExpandedName) => self.local,
      "XNamespace Namespace": (self: ExpandedName) => toNamespace(self.namespace),
    },
  },
  {
    name: `${linq}.XNamespace`,
    members: {
      ...equality("XNamespace"),
      ...overloads(["static XNamespace operator implicit(string)", "static XNamespace Get(string!)"], toNamespace),
      ...overloads(
        ["static XName operator +(XNamespace! ns, string)", "XName GetName(string)"],
        (self: ExpandedName, local: Text) => newName(local, self.namespace),
      ),
      ...each(Object.entries({ None: "", Xml: xmlNamespace, Xmlns: xmlnsNamespace }), ([name, uri]) => ({
        [`static XNamespace ${name}`]: () => toNamespace(uri),
      })),
    },
  },
  {
    name: `${linq}.XObject`,
    members: {
      "XmlNodeType NodeType": (self: XmlNode) => self.type,
      "XElement Parent": (self: XmlNode) => ancestorsOf(self)[0] ?? null,
      "void Remove()": remove,
    },
  },
  {
    name: `${linq}.XNode`,
    supertypes: ["XObject"],
    members: {
      ...axes.ancestors[0],
      "string ToString(SaveOptions)": (self: XmlNode, options: number) => linqMarkup(self, options % 2 === 0),
      "XNode NextNode": (self: XmlNode) => self.next,
      "XmlReader CreateReader()": (self: XmlNode) => new XmlCursor(() => asDocument(self)),
      "void AddBeforeSelf(params object[])": (self: XmlNode, added: unknown) => addContent(self.parent!, added, self),
      "void AddAfterSelf(params object[])": (self: XmlNode, added: unknown) =>
        addContent(self.parent!, added, self.next),
      "void ReplaceWith(params object[])": (self: XmlNode, content: unknown) => {
        const { parent, next } = self;
        remove(self);
        addContent(parent!, content, next);
      },
    },
  },
  {
    name: `${linq}.XContainer`,
    supertypes: ["XNode"],
    members: {
      ...axes.elements[0],
      ...axes.descendants[0],
      "XElement Element(XName)": (self: XmlNode, name: Name) => withName(self.elements, name)[0] ?? null,
      "IEnumerable<XNode> Nodes()": nodesIn,
      "XNode FirstNode": (self: XmlNode) => nodesIn(self)[0] ?? null,
      "void Add(params object[])": filled,
      "void AddFirst(params object[])": (self: XmlNode, added: unknown) => addContent(self, added, self.firstChild),
      "void RemoveNodes()": (self: XmlNode) => self.replaceChildren([]),
    },
  },
  {
    name: `${linq}.XDocument`,
    supertypes: ["XContainer"],
    members: {
      ...loading("XDocument"),
      "new(params object[])": owned((owner, content: unknown) => filled(owner.create(nodeTypes.Document), content)),
      "XElement Root": (self: XmlNode) => self.elements[0] ?? null,
    },
  },
  {
    name: `${linq}.XElement`,
    supertypes: ["XContainer"],
    members: {
      ...loading("XElement"),
      ...casts("XElement"),
      ...namedValue,
      ...axes.attributes[0],
      ...axis("DescendantsAndSelf", "XElement", "XElement", (self) => [self, ...descendantsOf(self)])[0],
      "new(XElement! other)": (other: XmlNode) => other.clone(true),
      "new(XName! name, params object[])": owned((owner, name: ExpandedName, content: unknown) =>
        filled(owner.create(nodeTypes.Element, name.asWritten), content),
      ),
      "set XName Name": (self: XmlNode, name: ExpandedName) => {
        self.document.changed();
        self.name = name.asWritten;
      },
      "XAttribute Attribute(XName! name)": (self: XmlNode, { asWritten }: ExpandedName) =>
        self.attribute(asWritten.local, asWritten.namespace) ?? null,
      "bool HasElements": (self: XmlNode) => self.elements.length > 0,
      "bool HasAttributes": (self: XmlNode) => self.attributes.length > 0,
      "bool IsEmpty": (self: XmlNode) => self.isShort && !self.firstChild,
      "XNamespace GetDefaultNamespace()": (self: XmlNode) => toNamespace(self.namespaces().get("") ?? ""),
      "void SetAttributeValue(XName! name, object)": setting(nodeTypes.Attribute, (self) => self.attributes),
      "void SetElementValue(XName! name, object)": setting(nodeTypes.Element, (self) => self.elements),
    },
  },
  {
    name: `${linq}.XAttribute`,
    supertypes: ["XObject"],
    members: {
      ...casts("XAttribute"),
      ...namedValue,
      "new(XName! name, object! value)": owned((owner, name: ExpandedName, value: unknown) =>
        owner.create(nodeTypes.Attribute, name.asWritten, valueText(value)),
      ),
      "bool IsNamespaceDeclaration": ({ name }: XmlNode) => name.namespace === xmlnsNamespace,
    },
  },
  leaf("XText", "XNode", nodeTypes.Text),
  leaf("XCData", "XText", nodeTypes.CDATA),
  leaf("XComment", "XNode", nodeTypes.Comment),
  { name: `${linq}.XProcessingInstruction`, supertypes: ["XNode"] },
  {
    name: `${linq}.XDeclaration`,
    members: {
      // Whatever saves a document writes a declaration of its own.
      "new(string, string, string)": owned((owner) => owner.create(nodeTypes.XmlDeclaration, noName, 'version="1.0"')),
    },
  },
  {
    name: `${linq}.Extensions`,
    members: {
      ...each(Object.values(axes), ([, extension]) => extension),
      ...each(["XNode", "XAttribute"], (type) => ({
        [`void Remove(this IEnumerable<${type}>! source)`]: (all: Iterable<XmlNode>) => [...all].forEach(remove),
      })),
    },
  },
  {
    name: "System.Xml.XPath.Extensions",
    members: {
      ...optional(
        "IEnumerable<XElement> XPathSelectElements",
        ["this XNode! node", "string!"],
        ["XmlNamespaceManager"],
        selecting,
      ),
      ...optional(
        "XElement XPathSelectElement",
        ["this XNode! node", "string!"],
        ["XmlNamespaceManager"],
        (...given: [XmlNode, string]) => selecting(...given)[0] ?? null,
      ),
    },
  },
  { name: `${linq}.LoadOptions`, values: { None: 0, PreserveWhitespace: 1 }, isFlags: true },
  { name: `${linq}.SaveOptions`, values: { None: 0, DisableFormatting: 1 }, isFlags: true },
];
