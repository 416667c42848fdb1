// XmlWriter, into streams and text.
import { Encoding } from "../runtime/encoding.ts";
import { Stream } from "../runtime/streams.ts";
import { encodingOf, streamWriter, type Writer } from "../runtime/text-streams.ts";
import { bound, enumOf, type Members, type TypeDefinition } from "../types/definition.ts";
import { type Output, XmlBuilder } from "../xml/builder.ts";
import type { XmlCursor } from "../xml/cursor.ts";
import { nodeTypes } from "../xml/node-types.ts";
import type { XmlDocument, XmlNode } from "../xml/nodes.ts";
import { readContent } from "../xml/read-nodes.ts";
import { bytesIn } from "./convert.ts";
import { each, fields, nothing, optional, overloads } from "./members.ts";
import { StringBuilder } from "./string-builder.ts";
import { stringWriter } from "./text-streams.ts";
import { nameFrom } from "./xml-nodes.ts";

type Text = string | null;
export type XmlTarget = Stream | Writer | StringBuilder | XmlBuilder;

export const xmlTargets = ["Stream", "TextWriter", "XmlWriter"];

/** Into a stream, UTF-8 is written without a mark and is not named, unless an encoding is given. */
function outputTo(target: Exclude<XmlTarget, XmlBuilder>, encoding?: Encoding | null): Output {
  if (target instanceof Stream)
    return { encoding: encoding?.strict.name, write: streamWriter(target, encoding ?? undefined).write };
  const writer = target instanceof StringBuilder ? stringWriter(target) : target;
  return { encoding: encodingOf(writer).strict.name, write: writer.write };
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
  saveXml(self, target, !(target instanceof Stream), declared ? new Encoding(declared[1]!) : undefined);
}

/** An XmlTextWriter, which closes what it writes to. */
export function textWriterOver(target: Stream | Writer, encoding?: Encoding | null): XmlBuilder {
  return Object.assign(new XmlBuilder(outputTo(target, encoding)), { closes: target });
}

interface WriterSettings {
  CloseOutput: boolean;
  Indent: boolean;
  IndentChars: string;
  OmitXmlDeclaration: boolean;
  ConformanceLevel: number;
  Encoding: Encoding;
}

const writerSettings = (): WriterSettings => ({
  CloseOutput: false,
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
    closes: settings.CloseOutput && !(target instanceof StringBuilder) ? target : undefined,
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
  "void WriteFullEndElement()": (self: XmlBuilder) => self.end(true),
  ...each(Object.entries({ String: 3, Value: 3, CData: 4, Comment: 8, Whitespace: 13 }), ([name, type]) => ({
    [`void Write${name}(string)`]: (self: XmlBuilder, text: Text) => self.text(text ?? "", type),
  })),
  "void WriteProcessingInstruction(string! name, string)": (self: XmlBuilder, name: string, text: Text) =>
    self.instruction(name, text ?? ""),
  ...each(["int", "long", "bool", "double", "decimal"], (type) => ({
    [`void WriteValue(${type})`]: bound(({ embedding }) => {
      const { format } = embedding().textFormOf(embedding().get(type))!;
      return (self: XmlBuilder, value: unknown) => self.text(format(value));
    }),
  })),
  "void WriteBase64(byte[]! buffer, int index, int count)": (self: XmlBuilder, ...range: Parameters<typeof bytesIn>) =>
    self.base64(bytesIn(...range)),
  "void WriteAttributes(XmlReader! reader, bool)": (self: XmlBuilder, { node, attribute }: XmlCursor) => {
    const all = node?.attributes ?? [];
    for (const { name, text } of all.slice(attribute ? all.indexOf(attribute) : 0)) {
      self.start(nodeTypes.Attribute, name.prefix, name.local, name.namespace);
      self.text(text);
      self.end();
    }
  },
  "string LookupPrefix(string)": (self: XmlBuilder, uri: string) =>
    [...self.open.namespaces()].find(([, each]) => each === uri)?.[0] ?? null,
  "void WriteRaw(string! data)": (self: XmlBuilder, xml: string) =>
    readContent(xml, self.open).forEach((node) => self.copy(node)),
  "void WriteNode(XmlReader! reader, bool)": (self: XmlBuilder, reader: XmlCursor) => {
    const isWhole = !reader.hasStarted;
    if (reader.type === nodeTypes.EndElement) {
      self.end(true);
      reader.read();
    } else for (let node = reader.takeNode(); node; node = isWhole ? reader.takeNode() : null) self.copy(node);
  },
  "void WriteStartDocument()": (self: XmlBuilder) => self.declaration(),
  "void WriteEndDocument()": (self: XmlBuilder) => self.finish(),
  "void Close()": (self: XmlBuilder) => self.dispose(),
  "void Flush()": nothing,
};

export const xmlWriterTypes: readonly TypeDefinition[] = [
  { name: "System.Xml.XmlDocument", members: each(xmlTargets, (target) => ({ [`void Save(${target}!)`]: save })) },
  {
    name: "System.Xml.XmlNode",
    members: {
      "void WriteTo(XmlWriter!)": (self: XmlNode, writer: XmlBuilder) => writer.copy(self),
      "void WriteContentTo(XmlWriter!)": (self: XmlNode, writer: XmlBuilder) =>
        self.children.forEach((child) => writer.copy(child)),
    },
  },
  { name: "System.Xml.XmlWriter", class: XmlBuilder, supertypes: ["IDisposable"], members: writerMembers },
  {
    name: "System.Xml.XmlTextWriter",
    supertypes: ["XmlWriter"],
    members: {
      ...overloads(["new(TextWriter!)", "new(Stream!, Encoding)"], textWriterOver),
      "set Formatting Formatting": (self: XmlBuilder, isIndented: number) =>
        (self.indent = isIndented ? "  " : undefined),
      "set int Indentation": (self: XmlBuilder, width: number) => (self.indent &&= " ".repeat(width)),
    },
  },
  {
    name: "System.Xml.XmlWriterSettings",
    members: {
      "new()": writerSettings,
      ...fields("bool", "CloseOutput Indent OmitXmlDeclaration"),
      ...fields("string", "IndentChars"),
      ...fields("Encoding", "Encoding"),
      ...fields("ConformanceLevel", "ConformanceLevel"),
    },
  },
  enumOf("System.Xml.Formatting", "None Indented"),
  enumOf("System.Xml.ConformanceLevel", "Auto Fragment Document"),
];
