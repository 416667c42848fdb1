import { each, optional } from "../library/members.ts";
import { textWriterOver } from "../library/xml-writers.ts";
import { Encoding } from "../runtime/encoding.ts";
import { overrideOf } from "../runtime/objects.ts";
import { DeferredStream, MemoryStream } from "../runtime/streams.ts";
import type { TypeDefinition } from "../types/definition.ts";
import type { XmlBuilder } from "../xml/builder.ts";
import type { XmlCursor } from "../xml/cursor.ts";
import { nodeTypes } from "../xml/node-types.ts";
import type { XmlNode } from "../xml/nodes.ts";

/** Copies XML node by node, through methods that a class overrides to change it on the way. */
type Translator = DeferredStream & { reader: XmlCursor; writer: XmlBuilder };

const nameOf = ({ name }: XmlNode): string[] => [name.prefix, name.local, name.namespace];
const qualified = "string prefix, string localName, string nsURI";
const writingText =
  (type: number) =>
  ({ writer }: Translator, text: string): void =>
    writer.text(text, type);

const translations: Readonly<
  Record<string, readonly [parameters: string, (self: Translator, ...values: never[]) => unknown]>
> = {
  Element: [
    "",
    (self) => {
      const { node, isEmptyElement } = self.reader;
      translate(self, "StartElement", ...nameOf(node!));
      translate(self, "Attributes");
      if (isEmptyElement) translate(self, "EndElement", false);
    },
  ],
  StartElement: [
    qualified,
    ({ writer }, ...name: [string, string, string]) => writer.start(nodeTypes.Element, ...name),
  ],
  Attributes: [
    "",
    (self) => {
      for (const attribute of self.reader.node!.attributes) {
        self.reader.moveToAttribute(attribute);
        translate(self, "Attribute");
      }
    },
  ],
  Attribute: [
    "",
    (self) => {
      const attribute = self.reader.attribute!;
      translate(self, "StartAttribute", ...nameOf(attribute));
      translate(self, "AttributeValue", ...nameOf(attribute), attribute.text);
      if (self.writer.open.type === nodeTypes.Attribute) self.writer.end();
    },
  ],
  StartAttribute: [
    qualified,
    ({ writer }, ...name: [string, string, string]) => writer.start(nodeTypes.Attribute, ...name),
  ],
  AttributeValue: [`${qualified}, string val`, ({ writer }, ...given: string[]) => writer.text(given[3] ?? "")],
  EndElement: ["bool full", ({ writer }, isFull: boolean) => writer.end(isFull)],
  Text: ["string s", writingText(nodeTypes.Text)],
  CData: ["string data", writingText(nodeTypes.CDATA)],
  Comment: ["string comment", writingText(nodeTypes.Comment)],
  Whitespace: ["string space", writingText(nodeTypes.Whitespace)],
  XmlDeclaration: ["string target, string val", ({ writer }) => writer.declaration()],
  ProcessingInstruction: [
    "string target, string val",
    ({ writer }, name: string, text: string) => writer.instruction(name, text),
  ],
};

function translate(self: Translator, what: string, ...values: unknown[]): void {
  const own = overrideOf(self, `Translate${what}/${values.length}`) ?? translations[what]![1];
  own(self, ...(values as never[]));
}

function translateNode(self: Translator): void {
  const { node, type } = self.reader;
  const name = Object.entries(nodeTypes).find(([, each]) => each === type)![0];
  if (type === nodeTypes.Element) translate(self, name);
  else if (type === nodeTypes.EndElement) translate(self, name, true);
  else if (type === nodeTypes.XmlDeclaration) translate(self, name, "xml", node!.text);
  else if (type === nodeTypes.ProcessingInstruction) translate(self, name, node!.name.local, node!.text);
  else translate(self, type === nodeTypes.CDATA ? "CData" : name, node!.text);
}

function newTranslator(reader: XmlCursor, encoding: Encoding | null = null): Translator {
  const output = new MemoryStream();
  const stream = new DeferredStream((self) => {
    while (reader.read()) translateNode(self as Translator);
    (self as Translator).writer.finish();
    return new MemoryStream(output.bytes);
  });
  return Object.assign(stream, { reader, writer: textWriterOver(output, encoding ?? new Encoding("utf-8")) });
}

export const translatorType: TypeDefinition = {
  name: "Microsoft.BizTalk.Streaming.XmlTranslatorStream",
  class: DeferredStream,
  supertypes: ["Stream"],
  members: {
    ...optional("new", ["XmlReader! reader"], ["Encoding encoding"], newTranslator),
    "XmlReader m_reader": (self: Translator) => self.reader,
    "XmlWriter m_writer": (self: Translator) => self.writer,
    ...each(Object.entries(translations), ([name, [list, body]]) => ({
      [`virtual void Translate${name}(${list})`]: body,
    })),
  },
};
