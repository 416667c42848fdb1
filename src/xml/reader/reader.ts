import { defaultLimits, errorAt, WaybillError, type Limits } from "../../base/index.ts";
import { isSpace } from "../characters.ts";
import { escapeAttribute } from "../escape.ts";
import type { XmlName } from "../names.ts";
import { type AttributeLists, DtdParser } from "./dtd.ts";
import { Entities, normalizeLineEnds } from "./entities.ts";
import { MarkupScanner } from "./markup.ts";
import { type NamespaceDeclaration, NamespaceScope, unknownPrefix } from "./namespace-scope.ts";
import { malformed, quoted } from "./problems.ts";
import { starved } from "./scanner.ts";
import { After, type Spelling } from "./spellings.ts";
import { Token } from "./token.ts";

export type DtdProcessing = "prohibit" | "ignore" | "parse";

export interface XmlOptions {
  readonly limits?: Limits;
  /** What a DOCTYPE does. The default is "prohibit". Nothing external is read under any setting. */
  readonly dtd?: DtdProcessing;
  /** It beats the XML declaration, but not a byte order mark. */
  readonly charset?: string;
  /** For errors. */
  readonly file?: string;
}

const noDeclarations: readonly NamespaceDeclaration[] = [];

/** Reads XML 1.0 with namespaces, a token at a time. What it says of a token holds until the next call of `next`. */
export class XmlReader extends MarkupScanner {
  token: Token = Token.NeedInput;
  /** How many elements are open: 1 at the root's start tag, and 0 at its end tag. */
  depth = 0;
  private readonly limits: Limits;
  private readonly dtd: DtdProcessing;
  private readonly scope = new NamespaceScope();
  private readonly openSpellings: Spelling[] = [];
  private readonly openNames: XmlName[] = [];
  /** The depth at which the innermost open entity was referred to, or 0; and the same for the entities around it. */
  private entityDepth = 0;
  private readonly outerEntityDepths: number[] = [];
  private entityTable: Entities | undefined = undefined;
  private attributeLists: AttributeLists | undefined = undefined;
  /** The last tag, from which the next name is guessed. */
  private cue = 0;
  private sawDoctype = false;
  private sawRoot = false;

  constructor(options: XmlOptions = {}) {
    super(options.charset, options.file);
    this.limits = options.limits ?? defaultLimits;
    this.dtd = options.dtd ?? "prohibit";
  }

  next(): Token {
    if (this.selfClosing) {
      if (this.token === Token.StartElement) {
        this.start = this.end;
        return (this.token = this.closeElement());
      }
      this.selfClosing = false;
    }
    for (;;) {
      try {
        this.start = this.end;
        const token = this.scanToken();
        if (token !== undefined) return (this.token = token);
        if (!this.final && this.start === this.length && !this.refill(this.limits)) break;
      } catch (error) {
        if (error !== starved) throw errorAt(error, this.place());
        if (!this.refill(this.limits)) break;
      }
    }
    return (this.token = Token.NeedInput);
  }

  /** Reads on, checking everything, to the end tag of the open element at `depth`. After `NeedInput`, call it again. */
  skipToEndOf(depth: number): Token {
    while (this.depth >= depth) if (this.next() <= Token.EndOfDocument) break;
    return this.token;
  }

  get declaresNamespaces(): boolean {
    return this.scope.depth === this.depth;
  }

  /** What the current start tag declares. */
  declaredNamespaces(): readonly NamespaceDeclaration[] {
    return this.declaresNamespaces ? this.scope.declaredAt(this.depth) : noDeclarations;
  }

  /** Every namespace in scope, by prefix. */
  namespaces(): Map<string, string> {
    return this.scope.all();
  }

  resolvePrefix(prefix: string): string | undefined {
    return this.scope.find(prefix);
  }

  get entities(): Entities {
    return (this.entityTable ??= new Entities(this.limits.entityBytes));
  }

  /**
   * Starts to keep the bytes from the current token on, for `takeCopy` and `stopCopy`. What a DTD supplies is written
   * out, so the copy stands without it. `insert`, such as ` xmlns="urn:a"`, goes after the name of a start tag.
   */
  startCopy(insert = ""): void {
    this.copied = [];
    this.copyFrom = this.start;
    if (this.token !== Token.StartElement) return;
    if (this.attributeLists) this.copyTagAsRead(insert);
    else if (insert !== "") {
      this.copyUpTo(this.start + 1 + this.openSpellings[this.depth - 1]!.length);
      this.copied.push(Buffer.from(insert));
    }
  }

  /** Undefined if it only moved on. */
  private scanToken(): Token | undefined {
    const { buffer, start } = this;
    if (start === this.length) return this.final ? this.endOfInput() : undefined;
    if (this.inCData) return this.cdata(start);
    if (buffer[start] !== 0x3c) return this.depth > 0 ? this.characters(start) : this.spaceOutsideRoot(start);
    const second = this.byteAt(start + 1);
    if (second === 0x2f) return this.endTag(start + 2);
    if (second === 0x21) return this.exclamation(start + 2);
    return second === 0x3f ? this.instruction(start + 2) : this.startTag(start + 1);
  }

  private characters(start: number): Token | undefined {
    const end = this.scanText(start);
    return end > start ? this.value(Token.Text, start, end, end) : this.enterEntity(start);
  }

  private enterEntity(start: number): undefined {
    const entity = this.referenceBody(start);
    this.end = start + Buffer.byteLength(entity) + 2;
    this.enterText(this.entities.enter(entity));
    this.outerEntityDepths.push(this.entityDepth);
    this.entityDepth = this.depth;
  }

  private spaceOutsideRoot(start: number): undefined {
    let at = start;
    while (at < this.length && isSpace(this.buffer[at]!)) at++;
    this.end = at;
    if (at > start) return;
    this.skipCharacter(at);
    if (this.sawRoot) throw malformed("Text follows the root element.", "Remove what comes after its end tag.");
    this.expected(at, '"<", but the document starts with other text', "Check that it is XML, and in this encoding.");
  }

  private startTag(nameStart: number): Token {
    const spelling = this.likelyNameAt(nameStart, this.cue, "an element's name");
    const at = nameStart + spelling.length;
    this.attributes.count = 0;
    this.end = (this.buffer[at] === 0x3e ? at : this.scanRestOfTag(at, spelling)) + 1;
    return this.openElement(spelling);
  }

  private openElement(spelling: Spelling): Token {
    const depth = this.depth++;
    if (depth === 0 || depth >= this.limits.xmlDepth) this.checkDepth(depth);
    if (this.attributes.count > 0 || this.attributeLists) this.resolveAttributes(spelling);
    const namespace = this.scope.find(spelling.plain.prefix);
    if (namespace === undefined) throw unknownPrefix(spelling.plain.prefix);
    this.cue = spelling.cue + After.StartTag;
    this.openSpellings[depth] = spelling;
    this.openNames[depth] = this.name = spelling.in(namespace);
    if (this.attributeLists && this.copied) this.copyTagAsRead("");
    return Token.StartElement;
  }

  private checkDepth(depth: number): void {
    if (depth > 0) {
      throw new WaybillError("limit.too-deep", {
        message: `Elements nest more than ${this.limits.xmlDepth.toLocaleString("en-US")} deep.`,
        hint: "Send a flatter document, or raise limits.xmlDepth in waybill.yaml.",
      });
    }
    if (this.sawRoot) throw malformed("The document has a second root element.", "Put both inside one element.");
    this.sawRoot = true;
  }

  private resolveAttributes(element: Spelling): void {
    const { attributes, buffer } = this;
    attributes.decode(buffer, this);
    const declarations = this.attributeLists?.get(element.plain.qualified);
    if (declarations) attributes.complete(buffer, declarations, this.entities);
    attributes.resolve(buffer, this.scope, this.depth);
  }

  private copyTagAsRead(insert: string): void {
    let tag = `<${this.name.qualified}${insert}`;
    for (const { prefix, uri } of this.declaredNamespaces()) {
      tag += ` xmlns${prefix && ":"}${prefix}="${escapeAttribute(uri)}"`;
    }
    for (let index = 0; index < this.attributeCount; index++) {
      tag += ` ${this.attributeName(index).qualified}="${escapeAttribute(this.attributeValue(index))}"`;
    }
    this.copyUpTo(this.start);
    this.copied?.push(Buffer.from(tag + (this.selfClosing ? "/>" : ">")));
    this.copyFrom = this.end;
  }

  private endTag(nameStart: number): Token {
    if (this.depth === this.entityDepth) throw malformed("An end tag has no start tag.");
    const open = this.openSpellings[this.depth - 1]!;
    const at = nameStart + open.length;
    const isUsual = open.standsAt(this.view, nameStart, this.length) && this.buffer[at] === 0x3e;
    this.end = (isUsual ? at : this.scanEndTag(nameStart, open)) + 1;
    return this.closeElement();
  }

  private closeElement(): Token {
    if (this.scope.depth === this.depth) this.scope.leave();
    this.name = this.openNames[--this.depth]!;
    this.cue = this.openSpellings[this.depth]!.cue + After.EndTag;
    return Token.EndElement;
  }

  private exclamation(at: number): Token {
    if (this.standsAt(at, "--")) return this.comment(at + 2);
    if (this.depth > 0 && this.standsAt(at, "[CDATA[")) return this.cdata(at + 7);
    if (!this.sawRoot && !this.sawDoctype && this.standsAt(at, "DOCTYPE")) return this.doctype();
    this.expected(this.start, `a comment${this.depth > 0 ? " or a CDATA section" : ""} after "<!"`);
  }

  private doctype(): Token {
    if (this.dtd === "prohibit") {
      throw new WaybillError("xml.doctype-prohibited", {
        message: "The document has a DOCTYPE, and DTDs are prohibited.",
        hint: "Remove it, or set DtdProcessing to Ignore or Parse.",
      });
    }
    const { start } = this;
    const end = this.skipDoctype(start + 2);
    this.sawDoctype = true;
    if (this.dtd === "parse") {
      const text = normalizeLineEnds(this.buffer.toString("utf8", start, end));
      const parser = new DtdParser(text, this.entities);
      try {
        parser.parse();
      } catch (error) {
        if (!(error instanceof WaybillError)) throw error;
        const { file, line = 1 } = this.place();
        const lines = text.slice(0, parser.reached).split("\n");
        throw error.at({ file, line: line + lines.length - 1, column: lines.at(-1)!.length + 1 });
      }
      this.attributeLists = parser.attributeLists;
    }
    return this.value(Token.Doctype, start, start, end);
  }

  private endOfInput(): Token | undefined {
    if (this.inCData) this.starve();
    if (this.depth > this.entityDepth) {
      const open = quoted(this.openNames[this.depth - 1]!.qualified);
      const whole = this.inEntity ? "entity" : "document";
      throw malformed(`The ${whole} ends before the end tag of ${open}.`, "Check that it was not cut short.");
    }
    if (!this.sawRoot) throw malformed("The document has no root element.", "Check that it is not empty.");
    if (!this.inEntity) return Token.EndOfDocument;
    this.entityDepth = this.outerEntityDepths.pop()!;
    this.entities.leave();
    this.leaveText();
    return undefined;
  }
}

/** A reader over a whole document. A string is already decoded, so the encoding that it declares does not count. */
export function readerOf(document: Buffer | string, options?: XmlOptions): XmlReader {
  if (typeof document !== "string") return new XmlReader(options).finish(document);
  return new XmlReader({ ...options, charset: "utf-8" }).finish(Buffer.from(document));
}
