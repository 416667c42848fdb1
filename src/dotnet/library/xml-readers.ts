// XmlReader, over streams and text.
import { DotNetException } from "../runtime/exceptions.ts";
import { dispatched, type Stream } from "../runtime/streams.ts";
import { Reader, StreamReader } from "../runtime/text-streams.ts";
import { bound, enumOf, type Members, type TypeDefinition } from "../types/definition.ts";
import { XmlCursor } from "../xml/cursor.ts";
import { markupOf } from "../xml/markup.ts";
import { nodeTypes } from "../xml/node-types.ts";
import { XmlDocument, type XmlNode } from "../xml/nodes.ts";
import { readContent } from "../xml/read-nodes.ts";
import { each, fields, nothing, optional, overloads } from "./members.ts";
import { named } from "./xml-nodes.ts";

type Text = string | null;
export type XmlSource = Stream | Reader | XmlCursor;

export const xmlSources = ["Stream", "TextReader", "XmlReader"];

export function loadXml(document: XmlDocument, source: XmlSource): XmlDocument {
  if (source instanceof XmlCursor) {
    const element = source.takeElement();
    document.replaceChildren([element.clone(true, document)]);
    if (!document.preservesWhitespace) document.load(document.outerXml);
  } else document.load(source instanceof Reader ? source.read() : Buffer.from(dispatched(source).read()));
  return document;
}

function loadFragments(document: XmlDocument, source: Stream | Reader): XmlDocument {
  const text = (source instanceof Reader ? source : new StreamReader(source)).read().replace(/^<\?xml\s.*?\?>/s, "");
  for (const node of readContent(text, document.create(nodeTypes.DocumentFragment))) document.link(node);
  return document;
}

interface ReaderSettings {
  readonly readsFragments?: boolean;
  readonly IgnoreWhitespace?: boolean;
  readonly IgnoreComments?: boolean;
  readonly IgnoreProcessingInstructions?: boolean;
}

/** The settings are looked at when the first node is read. */
export function newCursor(source: XmlSource, given?: ReaderSettings | null): XmlCursor {
  const settings = { ...given };
  const read = (): XmlNode => {
    const empty = Object.assign(new XmlDocument(), { preservesWhitespace: !settings.IgnoreWhitespace });
    const document =
      settings.readsFragments && !(source instanceof XmlCursor) ? loadFragments(empty, source) : loadXml(empty, source);
    const isIgnored = ({ type }: XmlNode): boolean | undefined =>
      type === nodeTypes.Comment
        ? settings.IgnoreComments
        : type === nodeTypes.ProcessingInstruction && settings.IgnoreProcessingInstructions;
    if (settings.IgnoreComments || settings.IgnoreProcessingInstructions)
      for (const node of [...document.descendants()].filter(isIgnored)) node.remove();
    return document;
  };
  return Object.assign(new XmlCursor(read), { settings });
}

const current = (self: XmlCursor): XmlNode | null => self.attribute ?? self.node;
const attributesAt = (self: XmlCursor): readonly XmlNode[] => (self.isAtEndTag ? [] : (self.node?.attributes ?? []));
const attributeAt = (self: XmlCursor, which: Text | number, namespace?: Text): XmlNode | undefined =>
  typeof which === "number" ? attributesAt(self)[which] : attributesAt(self).find(named(which, namespace));
const attributeLists = ["int", "string", "string, string"];

function isStart(self: XmlCursor, name?: Text, namespace?: Text): boolean {
  return self.type === nodeTypes.Element && (name === undefined || named(name, namespace)(self.node!));
}

function readMarkup(self: XmlCursor, nodesOf: (element: XmlNode) => readonly XmlNode[]): string {
  if (self.type === nodeTypes.Element) return markupOf(nodesOf(self.takeElement()));
  self.read();
  return "";
}

function expectStart(self: XmlCursor, name?: Text, namespace?: Text): void {
  self.expect(nodeTypes.Element);
  if (!isStart(self, name, namespace))
    throw new DotNetException("System.Xml.XmlException", `Element '${name}' was not found.`);
}

function elementText(...given: Parameters<typeof expectStart>): string {
  expectStart(...given);
  return given[0].takeElement().text;
}

function contentText(self: XmlCursor): string {
  if (self.attribute) return self.attribute.text;
  let text = "";
  for (; self.node?.isText; self.read()) text += self.node.text;
  return text;
}

const contentTypes = Object.entries({
  String: "string",
  Int: "int",
  Long: "long",
  Boolean: "bool",
  Double: "double",
  Decimal: "decimal",
});

function parsing(textOf: (self: XmlCursor) => string): Members[string] {
  return bound(({ embedding, result }) => {
    const { parse } = embedding().textFormOf(result)!;
    return (...given: [XmlCursor]) => parse(textOf(...given));
  });
}

const readerMembers: Members = {
  ...each(xmlSources, (source) =>
    optional("static XmlReader Create", [`${source}!`], ["XmlReaderSettings"], newCursor),
  ),
  "bool Read()": (self: XmlCursor) => self.read(),
  "void Skip()": (self: XmlCursor) => self.skip(),
  "void Close()": nothing,
  "bool EOF": (self: XmlCursor) => self.hasStarted && !self.node,
  "int Depth": (self: XmlCursor) => self.depth + Number(self.attribute !== null),
  "XmlNodeType NodeType": (self: XmlCursor) => self.type,
  "XmlNodeType MoveToContent()": (self: XmlCursor) => self.moveToContent(),
  ...each(
    Object.entries({ Name: "qualified", LocalName: "local", Prefix: "prefix", NamespaceURI: "namespace" } as const),
    ([name, part]) => ({ [`string ${name}`]: (self: XmlCursor) => current(self)?.name[part] ?? "" }),
  ),
  "string Value": (self: XmlCursor) => current(self)?.value ?? "",
  "bool HasValue": (self: XmlCursor) => typeof current(self)?.value === "string",
  "bool IsEmptyElement": (self: XmlCursor) => self.isEmptyElement,
  "bool HasAttributes": (self: XmlCursor) => attributesAt(self).length > 0,
  "int AttributeCount": (self: XmlCursor) => attributesAt(self).length,
  ...each(attributeLists, (list) => ({
    ...overloads(
      [`string GetAttribute(${list})`, `string this[${list}]`],
      (...given: [XmlCursor, Text]) => attributeAt(...given)?.value ?? null,
    ),
    [`bool MoveToAttribute(${list})`]: (...given: [XmlCursor, Text]) => given[0].moveToAttribute(attributeAt(...given)),
  })),
  "bool MoveToFirstAttribute()": (self: XmlCursor) => self.moveToAttribute(attributeAt(self, 0)),
  "bool MoveToNextAttribute()": (self: XmlCursor) => self.moveToNextAttribute(),
  "bool MoveToElement()": (self: XmlCursor) => {
    const wasOnAttribute = self.attribute !== null;
    self.attribute = null;
    return wasOnAttribute;
  },
  ...optional("bool IsStartElement", [], ["string", "string"], (...given: [XmlCursor]) => {
    given[0].moveToContent();
    return isStart(...given);
  }),
  ...optional("bool ReadToFollowing", ["string"], ["string"], (...given: [XmlCursor]) => {
    while (given[0].read()) if (isStart(...given)) return true;
    return false;
  }),
  ...each(Object.entries({ Start: nodeTypes.Element, End: nodeTypes.EndElement }), ([name, type]) => ({
    [`void Read${name}Element()`]: (self: XmlCursor) => {
      self.expect(type);
      self.read();
    },
  })),
  ...overloads(["void ReadStartElement(string)", "void ReadStartElement(string, string)"], (...given: [XmlCursor]) => {
    expectStart(...given);
    given[0].read();
  }),
  ...optional("string ReadElementString", [], ["string", "string"], elementText),
  ...each(contentTypes, ([name, type]) => ({
    ...overloads(
      ["", "string, string"].map((list) => `${type} ReadElementContentAs${name}(${list})`),
      parsing(elementText),
    ),
    [`${type} ReadContentAs${name}()`]: parsing(contentText),
  })),
  ...optional("bool ReadToDescendant", ["string"], ["string"], (...given: [XmlCursor]) => {
    const [self] = given;
    const floor = self.hasStarted ? self.depth : -1;
    if (self.hasStarted && (self.type !== nodeTypes.Element || self.isEmptyElement)) return false;
    while (self.read() && self.depth > floor) if (isStart(...given)) return true;
    return false;
  }),
  ...optional("bool ReadToNextSibling", ["string"], ["string"], (...given: [XmlCursor]) => {
    const [self] = given;
    for (self.skip(); self.node && !self.isAtEndTag; self.skip()) if (isStart(...given)) return true;
    return false;
  }),
  "XmlReader ReadSubtree()": (self: XmlCursor) => {
    self.expect(nodeTypes.Element);
    const element = self.node!;
    self.isAtEndTag = !self.isEmptyElement;
    return new XmlCursor(() => element);
  },
  "string LookupNamespace(string)": (self: XmlCursor, prefix: string) => self.node?.namespaces().get(prefix) ?? null,
  "XmlNameTable NameTable": () => ({}),
  "ReadState ReadState": (self: XmlCursor) => (self.node ? 1 : self.hasStarted ? 3 : 0),
  "string ReadString()": (self: XmlCursor) => {
    self.attribute = null;
    if (self.type === nodeTypes.Element && !self.isEmptyElement) self.read();
    return contentText(self);
  },
  "string ReadOuterXml()": (self: XmlCursor) => readMarkup(self, (element) => [element]),
  "string ReadInnerXml()": (self: XmlCursor) => readMarkup(self, (element) => element.children),
};

// Nothing external is ever read, and no stream needs closing, so these change nothing.
const idleSettings: Members = {
  "set object XmlResolver": nothing,
  "set DtdProcessing DtdProcessing": nothing,
  "set bool ProhibitDtd": nothing,
};

export const xmlReaderTypes: readonly TypeDefinition[] = [
  {
    name: "System.Xml.XmlDocument",
    members: {
      ...each(xmlSources, (source) => ({ [`void Load(${source}!)`]: loadXml })),
      "XmlNode ReadNode(XmlReader! reader)": (self: XmlDocument, reader: XmlCursor) =>
        reader.takeNode()?.clone(true, self) ?? null,
    },
  },
  {
    name: "System.Xml.XPath.XPathDocument",
    members: overloads(
      xmlSources.map((source) => `new(${source}!)`),
      (source: XmlSource) => loadXml(new XmlDocument(), source),
    ),
  },
  { name: "System.Xml.XmlReader", class: XmlCursor, supertypes: ["IDisposable"], members: readerMembers },
  {
    name: "System.Xml.XmlTextReader",
    supertypes: ["XmlReader"],
    members: {
      ...overloads(["new(Stream!)", "new(TextReader!)"], newCursor),
      ...idleSettings,
      "set WhitespaceHandling WhitespaceHandling": (self: { settings: ReaderSettings }, handling: number) =>
        Object.assign(self.settings, { IgnoreWhitespace: handling !== 0 }),
    },
  },
  {
    name: "System.Xml.XmlNodeReader",
    supertypes: ["XmlReader"],
    members: { "new(XmlNode! node)": (node: XmlNode) => new XmlCursor(() => node) },
  },
  {
    name: "System.Xml.XmlReaderSettings",
    members: {
      "new()": () => ({ IgnoreWhitespace: false, IgnoreComments: false, IgnoreProcessingInstructions: false }),
      ...fields("bool", "IgnoreWhitespace IgnoreComments IgnoreProcessingInstructions"),
      ...idleSettings,
      "set bool CloseInput": nothing,
      "set ValidationType ValidationType": nothing,
      "set ConformanceLevel ConformanceLevel": (self: object, level: number) =>
        Object.assign(self, { readsFragments: level !== 2 }),
    },
  },
  // Asking for any other is a finding.
  enumOf("System.Xml.ValidationType", "None"),
  enumOf("System.Xml.DtdProcessing", "Prohibit Ignore Parse"),
  enumOf("System.Xml.WhitespaceHandling", "All Significant None"),
  enumOf("System.Xml.ReadState", "Initial Interactive Error EndOfFile Closed"),
];
