// Reading and writing XML through streams, readers and writers in memory.
import { noName, xmlName } from "../../xml/index.ts";
import { Encoding } from "../runtime/encoding.ts";
import { enumOf, type Members, type TypeDefinition } from "../types/definition.ts";
import { type Output, XmlBuilder } from "../xml/builder.ts";
import { XmlCursor } from "../xml/cursor.ts";
import { markupOf } from "../xml/markup.ts";
import { nodeTypes } from "../xml/node-types.ts";
import { XmlDocument, type XmlNode } from "../xml/nodes.ts";
import { readContent } from "../xml/read-nodes.ts";
import { each, fields, nothing, optional, overloads } from "./members.ts";
import { MemoryStream, Reader, streamWriter, stringWriter, type Writer } from "./streams.ts";
import { StringBuilder } from "./string-builder.ts";
import { named, nameFrom } from "./xml-nodes.ts";

type Text = string | null;
export type XmlSource = MemoryStream | Reader | XmlCursor;
export type XmlTarget = MemoryStream | Writer | StringBuilder | XmlBuilder;

export const xmlSources = ["Stream", "TextReader", "XmlReader"];
export const xmlTargets = ["Stream", "TextWriter", "XmlWriter"];

export function loadXml(document: XmlDocument, source: XmlSource): XmlDocument {
  if (source instanceof XmlCursor) {
    const element = source.takeElement();
    document.replaceChildren([element.clone(true, document)]);
    if (!document.preservesWhitespace) document.load(document.outerXml);
  } else document.load(source instanceof Reader ? source.take(/[^]*/y)![0] : Buffer.from(source.read()));
  return document;
}

/** Into a stream, UTF-8 is written without a mark and is not named, unless an encoding is given. */
function outputTo(target: Exclude<XmlTarget, XmlBuilder>, encoding?: Encoding | null): Output {
  if (target instanceof MemoryStream)
    return { encoding: encoding?.strict.name, write: streamWriter(target, encoding ?? undefined).write };
  const writer = target instanceof StringBuilder ? stringWriter(target) : target;
  return { encoding: writer.encoding.strict.name, write: writer.write };
}

/** As `Save` and `Serialize` write: indented, unless the caller's own writer says otherwise. */
export function saveXml(document: XmlDocument, target: XmlTarget, declares: boolean, encoding?: Encoding): void {
  const indent = document.preservesWhitespace ? undefined : "  ";
  const builder =
    target instanceof XmlBuilder ? target : Object.assign(new XmlBuilder(outputTo(target, encoding)), { indent });
  if (declares) builder.declaration();
  builder.copy(document);
}

function save(self: XmlDocument, target: XmlTarget): void {
  const { firstChild } = self;
  const declared = firstChild?.type === nodeTypes.XmlDeclaration && /encoding\s*=\s*.([\w-]+)/.exec(firstChild.text);
  saveXml(self, target, !(target instanceof MemoryStream), declared ? new Encoding(declared[1]!) : undefined);
}

function newCursor(source: XmlSource, settings?: { IgnoreWhitespace: boolean } | null): XmlCursor {
  const document = Object.assign(new XmlDocument(), { preservesWhitespace: !settings?.IgnoreWhitespace });
  return new XmlCursor(() => loadXml(document, source));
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
  "bool MoveToNextAttribute()": (self: XmlCursor) =>
    self.moveToAttribute(attributeAt(self, attributesAt(self).indexOf(self.attribute!) + 1)),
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
  ...overloads(
    ["string ReadElementContentAsString()", "string ReadElementString()"],
    (self: XmlCursor) => self.takeElement().text,
  ),
  "string ReadString()": (self: XmlCursor) => {
    let text = "";
    if (self.type === nodeTypes.Element && !self.isEmptyElement) self.read();
    for (; self.node?.isText; self.read()) text += self.node.text;
    return text;
  },
  "string ReadOuterXml()": (self: XmlCursor) => readMarkup(self, (element) => [element]),
  "string ReadInnerXml()": (self: XmlCursor) => readMarkup(self, (element) => element.children),
};

interface WriterSettings {
  Indent: boolean;
  IndentChars: string;
  OmitXmlDeclaration: boolean;
  ConformanceLevel: number;
  Encoding: Encoding;
}

const writerSettings = (): WriterSettings => ({
  Indent: false,
  IndentChars: "  ",
  OmitXmlDeclaration: false,
  ConformanceLevel: 2,
  Encoding: new Encoding("utf-8"),
});

function newBuilder(target: Exclude<XmlTarget, XmlBuilder>, given?: WriterSettings | null): XmlBuilder {
  const settings = given ?? writerSettings();
  return Object.assign(new XmlBuilder(outputTo(target, settings.Encoding)), {
    indent: settings.Indent ? settings.IndentChars : undefined,
    declares: settings.ConformanceLevel === 2,
    omitsDeclaration: settings.OmitXmlDeclaration,
  });
}

/** From `(name)`, `(localName, namespace)` or `(prefix, localName, namespace)`. */
function start(self: XmlBuilder, type: number, parts: readonly Text[]): void {
  const [prefix = null, local = null, namespace = null] = parts.length === 3 ? parts : [null, ...parts];
  self.start(type, prefix, nameFrom([local]).qualified, namespace);
}

const writerMembers: Members = {
  ...each(["Stream", "TextWriter", "StringBuilder"], (target) =>
    optional("static XmlWriter Create", [`${target}!`], ["XmlWriterSettings"], newBuilder),
  ),
  ...each(["Element", "Attribute"] as const, (kind) => ({
    ...optional(`void WriteStart${kind}`, ["string"], ["string", "string"], (self: XmlBuilder, ...parts: Text[]) =>
      start(self, nodeTypes[kind], parts),
    ),
    [`void WriteEnd${kind}()`]: (self: XmlBuilder) => self.end(),
    ...optional(
      `void Write${kind}String`,
      ["string", "string"],
      ["string", "string"],
      (self: XmlBuilder, ...parts: Text[]) => {
        start(self, nodeTypes[kind], parts.slice(0, -1));
        self.text(parts.at(-1) ?? "");
        self.end();
      },
    ),
  })),
  "void WriteFullEndElement()": (self: XmlBuilder) => {
    self.open.isShort = false;
    self.end();
  },
  ...each(Object.entries({ String: 3, Value: 3, CData: 4, Comment: 8, Whitespace: 13 }), ([name, type]) => ({
    [`void Write${name}(string)`]: (self: XmlBuilder, text: Text) => self.text(text ?? "", type),
  })),
  "void WriteProcessingInstruction(string! name, string)": (self: XmlBuilder, name: string, text: Text) =>
    name === "xml"
      ? self.text(text ?? "", nodeTypes.XmlDeclaration, noName)
      : self.text(text ?? "", nodeTypes.ProcessingInstruction, xmlName(name)),
  "void WriteRaw(string! data)": (self: XmlBuilder, xml: string) =>
    readContent(xml, self.open).forEach((node) => self.copy(node)),
  "void WriteNode(XmlReader! reader, bool)": (self: XmlBuilder, reader: XmlCursor) => self.copy(reader.takeElement()),
  "void WriteStartDocument()": (self: XmlBuilder) => self.declaration(),
  ...overloads(["void WriteEndDocument()", "void Close()"], (self: XmlBuilder) => self.dispose()),
  "void Flush()": nothing,
};

export const xmlStreamTypes: readonly TypeDefinition[] = [
  {
    name: "System.Xml.XmlDocument",
    members: {
      ...each(xmlSources, (source) => ({ [`void Load(${source}!)`]: loadXml })),
      ...each(xmlTargets, (target) => ({ [`void Save(${target}!)`]: save })),
    },
  },
  {
    name: "System.Xml.XmlNode",
    members: {
      "void WriteTo(XmlWriter!)": (self: XmlNode, writer: XmlBuilder) => writer.copy(self),
      "void WriteContentTo(XmlWriter!)": (self: XmlNode, writer: XmlBuilder) =>
        self.children.forEach((child) => writer.copy(child)),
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
    members: overloads(["new(Stream!)", "new(TextReader!)"], newCursor),
  },
  {
    name: "System.Xml.XmlNodeReader",
    supertypes: ["XmlReader"],
    members: { "new(XmlNode! node)": (node: XmlNode) => new XmlCursor(() => node) },
  },
  {
    name: "System.Xml.XmlReaderSettings",
    members: { "new()": () => ({ IgnoreWhitespace: false }), ...fields("bool", "IgnoreWhitespace") },
  },
  { name: "System.Xml.XmlWriter", class: XmlBuilder, supertypes: ["IDisposable"], members: writerMembers },
  {
    name: "System.Xml.XmlTextWriter",
    supertypes: ["XmlWriter"],
    members: {
      ...overloads(
        ["new(TextWriter!)", "new(Stream!, Encoding)"],
        (target: MemoryStream | Writer, encoding?: Encoding) => new XmlBuilder(outputTo(target, encoding)),
      ),
      "set Formatting Formatting": (self: XmlBuilder, isIndented: number) =>
        (self.indent = isIndented ? "  " : undefined),
      "set int Indentation": (self: XmlBuilder, width: number) => (self.indent &&= " ".repeat(width)),
    },
  },
  {
    name: "System.Xml.XmlWriterSettings",
    members: {
      "new()": writerSettings,
      ...fields("bool", "Indent OmitXmlDeclaration"),
      ...fields("string", "IndentChars"),
      ...fields("Encoding", "Encoding"),
      ...fields("ConformanceLevel", "ConformanceLevel"),
    },
  },
  enumOf("System.Xml.Formatting", "None Indented"),
  enumOf("System.Xml.ConformanceLevel", "Auto Fragment Document"),
];
