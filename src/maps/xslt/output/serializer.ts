import { characterReference, findEncoding, isBlank, type XmlName } from "../../../xml/index.ts";
import { ByteWriter, encodeResult, escapes, resultTooLarge } from "./byte-writer.ts";
import * as html from "./html.ts";
import { expandedName, fieldInSteps, type Output, type OutputSettings } from "./output.ts";
import { StartTag } from "./start-tag.ts";
import type { Tags } from "./tags.ts";

export interface Serializer extends Output {
  finish(): Buffer;
}

export function createSerializer(settings: OutputSettings, expectedBytes: number, maxBytes: number): Serializer {
  if (settings.method === "text") return new TextSerializer(settings, maxBytes);
  return new MarkupSerializer(settings, expectedBytes, maxBytes);
}

const pieceLength = 8192;

class TextSerializer implements Serializer {
  private readonly settings: OutputSettings;
  private readonly maxBytes: number;
  private readonly pieces: string[] = [];
  private piece = "";
  private length = 0;

  constructor(settings: OutputSettings, maxBytes: number) {
    this.settings = settings;
    this.maxBytes = maxBytes;
  }

  startElement(): void {}
  namespace(): void {}
  attribute(): void {}
  endElement(): void {}
  comment(): void {}
  instruction(): void {}

  text(text: string): void {
    this.piece += text;
    if ((this.length += text.length) > this.maxBytes) throw resultTooLarge(this.maxBytes);
    if (this.piece.length < pieceLength) return;
    // Reading a character makes V8 join the many small strings, which would otherwise all outlive the young heap.
    this.piece.charCodeAt(0);
    this.pieces.push(this.piece);
    this.piece = "";
  }

  field(_: Tags, text: string): void {
    this.text(text);
  }

  raw(text: string): void {
    this.text(text);
  }

  finish(): Buffer {
    return encodeResult(this.pieces.join("") + this.piece, findEncoding(this.settings.encoding ?? "utf-8"));
  }
}

const markup = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#xD;" };
const textEscapes = escapes(markup);
const attributeEscapes = escapes({ ...markup, '"': "&quot;", "\t": "&#x9;", "\n": "&#xA;" });
const rawEscapes = escapes({});
const newline = "\r\n";

/** Writes XML or HTML, laid out as .NET lays it out on Windows. */
class MarkupSerializer implements Serializer {
  private readonly settings: OutputSettings;
  private readonly out: ByteWriter;
  private readonly tag = new StartTag();
  private readonly encodingName: string;
  /** What was written before the method was known. */
  private held: (() => void)[] | undefined = [];
  private isHtml = false;
  private indents = false;
  private wroteElement = false;
  /** From here on it is XML with no indenting and no CDATA. */
  private isPlain = false;
  /** The depth of the outermost open element that holds text, in which nothing is indented. */
  private textDepth = Infinity;
  private afterBlock = true;
  private cdata = "";

  constructor(settings: OutputSettings, expectedBytes: number, maxBytes: number) {
    const encoding = findEncoding(settings.encoding ?? "utf-8");
    this.settings = settings;
    this.encodingName = encoding.name;
    this.out = new ByteWriter(encoding, expectedBytes, maxBytes);
    if (settings.method) this.begin(settings.method === "html");
  }

  startElement(name: XmlName): void {
    if (this.held) this.begin(name.namespace === "" && name.local.toLowerCase() === "html");
    this.startContent();
    if (!this.wroteElement) this.doctype(name);
    if (this.indents) this.indent(name);
    this.out.name(0x3c, name.qualified);
    this.tag.open(name);
  }

  namespace(prefix: string, uri: string): void {
    this.tag.namespace(prefix, uri);
  }

  attribute(name: XmlName, value: string): void {
    this.tag.attribute(name, value);
  }

  endElement(): void {
    const { out, tag } = this;
    const isEmpty = tag.isOpen;
    const htmlName = this.htmlName();
    if (isEmpty && htmlName === undefined) this.closeStartTag(" />");
    else this.startContent();
    const name = tag.endElement();
    if (htmlName === undefined ? !isEmpty : !html.emptyElements.has(htmlName)) {
      if (this.indents && !isEmpty) this.indent(name);
      out.byte(0x3c);
      out.name(0x2f, name.qualified);
      out.byte(0x3e);
    }
    if (this.indents && this.textDepth > tag.elements.length) this.textDepth = Infinity;
  }

  text(text: string): void {
    if (this.held && this.holdsText(text)) return;
    if (this.tag.isOpen) this.closeStartTag(">");
    if (this.indents) this.textDepth = Math.min(this.textDepth, this.tag.elements.length);
    if (this.isHtml && html.unescapedElements.has(this.htmlName() ?? "")) this.out.write(text);
    else if (this.settings.cdataSectionElements && this.takesCData()) this.cdata += text;
    else this.out.write(text, textEscapes);
  }

  field(tags: Tags, text: string): void {
    const { out, tag } = this;
    if (!this.isPlain || tag.scope.find(tags.name.prefix) !== tags.name.namespace)
      return fieldInSteps(tags, text, this);
    if (tag.isOpen) this.closeStartTag(">");
    out.put(tags.start);
    out.write(text, textEscapes);
    out.put(tags.end);
  }

  raw(text: string): void {
    if (this.held && this.holdsText(text)) return;
    this.startContent();
    this.textDepth = Math.min(this.textDepth, this.tag.elements.length);
    this.out.write(text, rawEscapes);
  }

  comment(text: string): void {
    this.other(() => `<!--${text.replace(/-(?=-|$)/g, "- ")}-->`);
  }

  instruction(target: string, text: string): void {
    this.other(() => `<?${target}${text && " "}${text.replaceAll("?>", "? >")}${this.isHtml ? ">" : "?>"}`);
  }

  finish(): Buffer {
    if (this.held) this.begin(false);
    return this.out.finish();
  }

  private begin(isHtml: boolean): void {
    const { omitXmlDeclaration, standalone, indent = isHtml } = this.settings;
    const held = this.held!;
    this.held = undefined;
    this.isHtml = isHtml;
    this.indents = indent;
    if (!isHtml && !omitXmlDeclaration) {
      const standaloneText = standalone === undefined ? "" : ` standalone="${standalone ? "yes" : "no"}"`;
      this.out.write(`<?xml version="1.0" encoding="${this.encodingName}"${standaloneText}?>`);
    }
    for (const write of held) write();
  }

  private holdsText(text: string): boolean {
    if (isBlank(text)) this.held!.push(() => this.text(text));
    else this.begin(false);
    return this.held !== undefined;
  }

  private other(markupOf: () => string): void {
    if (this.held) return void this.held.push(() => this.other(markupOf));
    this.startContent();
    if (this.indents && !this.isHtml) this.indent();
    this.out.write(markupOf());
  }

  private doctype(root: XmlName): void {
    const { doctypePublic, doctypeSystem } = this.settings;
    this.wroteElement = true;
    this.isPlain = !this.isHtml && !this.indents && !this.settings.cdataSectionElements;
    if (doctypeSystem === undefined && (doctypePublic === undefined || !this.isHtml)) return;
    const identifiers = [doctypePublic, doctypeSystem].flatMap((id) => (id === undefined ? [] : `"${id}"`)).join(" ");
    if (this.indents) this.indent(root);
    const keyword = doctypePublic === undefined ? "SYSTEM" : "PUBLIC";
    this.out.write(
      `<!DOCTYPE ${this.isHtml && root.qualified !== "HTML" ? "html" : root.qualified} ${keyword} ${identifiers}>`,
    );
  }

  private indent(beside?: XmlName): void {
    const isBlock = !this.isHtml || html.blockElements.has(beside?.qualified.toLowerCase() ?? "");
    if (isBlock && this.afterBlock && this.textDepth === Infinity && this.out.length > 0) {
      this.out.write(newline + "  ".repeat(this.tag.elements.length));
    }
    this.afterBlock = isBlock;
  }

  private startContent(): void {
    if (this.tag.isOpen) this.closeStartTag(">");
    else if (this.cdata !== "") this.flushCData();
  }

  private closeStartTag(end: ">" | " />"): void {
    const { tag } = this;
    tag.close();
    if (tag.count > 0) this.writeAttributes();
    if (tag.scope.depth === tag.elements.length) this.writeDeclarations();
    if (end === ">") this.out.byte(0x3e);
    else this.out.write(end);
    if (this.htmlName() === "head") this.writeContentType();
  }

  private writeAttributes(): void {
    const { tag } = this;
    const htmlName = this.htmlName();
    for (let index = 0; index < tag.count; index++) {
      const name = tag.names[index]!.qualified;
      if (htmlName === undefined) this.writeAttribute(name, tag.values[index]!);
      else this.writeHtmlAttribute(name, tag.values[index]!);
    }
  }

  private writeDeclarations(): void {
    for (const { prefix, uri } of this.tag.declared()) this.writeAttribute(prefix ? `xmlns:${prefix}` : "xmlns", uri);
  }

  private writeContentType(): void {
    const { out, tag } = this;
    if (this.indents) this.indent(tag.elements.at(-1));
    out.write("<META");
    this.writeAttribute("http-equiv", "Content-Type");
    this.writeAttribute("content", `${this.settings.mediaType ?? "text/html"}; charset=${this.encodingName}`);
    out.byte(0x3e);
  }

  private writeAttribute(name: string, value: string, table = attributeEscapes): void {
    const { out } = this;
    out.name(0x20, name);
    out.byte(0x3d);
    out.byte(0x22);
    out.write(value, table);
    out.byte(0x22);
  }

  private writeHtmlAttribute(name: string, value: string): void {
    const lowerName = name.toLowerCase();
    if (html.booleanAttributes.has(lowerName) && value.toLowerCase() === lowerName) this.out.write(` ${name}`);
    else this.writeAttribute(name, html.htmlAttributeValue(lowerName, value), html.htmlAttributeEscapes);
  }

  /** The name of the open element in lower case, if it is to be written as HTML. */
  private htmlName(): string | undefined {
    if (!this.isHtml) return undefined;
    const name = this.tag.elements.at(-1);
    return name?.namespace === "" ? name.local.toLowerCase() : undefined;
  }

  private takesCData(): boolean {
    const name = this.tag.elements.at(-1);
    return !this.isHtml && name !== undefined && this.settings.cdataSectionElements!.has(expandedName(name));
  }

  private flushCData(): void {
    const text = this.cdata.replaceAll("]]>", "]]]]><![CDATA[>").replace(/[\x80-\u{10FFFF}]/gu, (character) => {
      const code = character.codePointAt(0)!;
      return this.out.canEncode(code) ? character : `]]>${characterReference(code)}<![CDATA[`;
    });
    this.cdata = "";
    this.out.write(`<![CDATA[${text}]]>`.replaceAll("<![CDATA[]]>", ""));
  }
}
