import { isBlank, isSpace } from "../characters.ts";
import { noName, type XmlName } from "../names.ts";
import { Attributes } from "./attributes.ts";
import { normalizeLineEnds, resolveReferences } from "./entities.ts";
import { malformed, quoted } from "./problems.ts";
import { Holds, XmlScanner } from "./scanner.ts";
import { After, type Spelling } from "./spellings.ts";
import { Token } from "./token.ts";

const S = "[ \\t\\r\\n]";
const setting = (name: string, value: string): string => `${S}+${name}${S}*=${S}*(?:"(?:${value})"|'(?:${value})')`;
const declaration = new RegExp(
  `^${setting("version", "1\\.[0-9]+")}(?:${setting("encoding", "[A-Za-z][\\w.-]*")})?` +
    `(?:${setting("standalone", "yes|no")})?${S}*$`,
);

/** Reads one piece of markup, and says what it holds. It knows nothing of where in the document that piece stands. */
export class MarkupScanner extends XmlScanner {
  name: XmlName = noName;
  /** The current start or end tag is that of `<a/>`. */
  selfClosing = false;
  /** Where the value of a text, CDATA section, comment or instruction lies in `buffer`. */
  valueStart = 0;
  valueEnd = 0;
  /** For those who keep places in `buffer` instead of strings. Others use `attributeName` and the like. */
  readonly attributes = new Attributes();
  protected inCData = false;

  /** The value of a text, CDATA section, comment or instruction. */
  text(): string {
    let text = this.buffer.toString("utf8", this.valueStart, this.valueEnd);
    if (this.holds & Holds.Return) text = normalizeLineEnds(text);
    return this.holds & Holds.Reference ? resolveReferences(text) : text;
  }

  /** `text()` is just the bytes from `valueStart` to `valueEnd`, and they are ASCII. */
  get isPlain(): boolean {
    return this.holds === 0;
  }

  /** `text()` is nothing but white space. */
  get isBlank(): boolean {
    if (this.holds & Holds.Reference) return isBlank(this.text());
    for (let at = this.valueStart; at < this.valueEnd; at++) if (!isSpace(this.buffer[at]!)) return false;
    return true;
  }

  /** Namespace declarations are not counted. */
  get attributeCount(): number {
    return this.attributes.count;
  }

  attributeName(index: number): XmlName {
    return this.attributes.slots[index]!.name;
  }

  attributeValue(index: number): string {
    return this.attributes.slots[index]!.value(this.buffer);
  }

  attribute(local: string, namespace = ""): string | undefined {
    for (let index = 0; index < this.attributes.count; index++) {
      const name = this.attributeName(index);
      if (name.local === local && name.namespace === namespace) return this.attributeValue(index);
    }
    return undefined;
  }

  protected value(token: Token, start: number, end: number, tokenEnd: number): Token {
    this.valueStart = start;
    this.valueEnd = end;
    this.end = tokenEnd;
    return token;
  }

  protected scanRestOfTag(at: number, element: Spelling): number {
    const { attributes } = this;
    let byte = this.byteAt(at);
    while (byte !== 0x3e && byte !== 0x2f) {
      if (!isSpace(byte)) this.expected(at, 'a space, ">" or "/>"');
      byte = this.byteAt((at = this.skipSpace(at)));
      if (byte === 0x3e || byte === 0x2f) break;
      const previous = attributes.count > 0 ? attributes.slots[attributes.count - 1]!.spelling : element;
      byte = this.byteAt((at = this.scanAttribute(at, previous.cue + After.Name)));
    }
    if (byte === 0x2f && this.byteAt(++at) !== 0x3e) this.expected(at, '">" after "/"');
    this.selfClosing = byte === 0x2f;
    return at;
  }

  private scanAttribute(start: number, cue: number): number {
    const spelling = this.likelyNameAt(start, cue, 'an attribute\'s name or ">"');
    let at = this.skipSpace(start + spelling.length);
    if (this.buffer[at] !== 0x3d) this.expected(at, `"=" after the attribute ${quoted(spelling.plain.qualified)}`);
    const quote = this.buffer[(at = this.skipSpace(at + 1))]!;
    if (quote !== 0x22 && quote !== 0x27) this.expected(at, "a value in quotes");
    const end = this.scanAttributeValue(at + 1, quote);
    this.attributes.add(spelling, at + 1, end, this.holds);
    return end + 1;
  }

  protected scanEndTag(nameStart: number, open: Spelling): number {
    const found = this.nameAt(nameStart, "an element's name").plain.qualified;
    if (found !== open.plain.qualified) {
      this.expected(this.start, `the end tag of ${quoted(open.plain.qualified)}, but found that of ${quoted(found)}`);
    }
    const at = this.skipSpace(nameStart + open.length);
    return this.buffer[at] === 0x3e ? at : this.expected(at, '">"');
  }

  protected comment(start: number): Token {
    const end = this.scanUntil(start, "--");
    if (this.byteAt(end + 2) !== 0x3e) this.fail(end, malformed('A comment holds "--".', "Put a space between them."));
    return this.value(Token.Comment, start, end, end + 3);
  }

  protected cdata(start: number): Token {
    const end = this.scanUntil(start, "]]>", true);
    this.inCData = this.buffer[end] !== 0x5d || this.buffer[end + 1] !== 0x5d || this.buffer[end + 2] !== 0x3e;
    return this.value(Token.CData, start, end, this.inCData ? end : end + 3);
  }

  protected instruction(nameStart: number): Token {
    const { plain: target, length } = this.nameAt(nameStart, "an instruction's name");
    const nameEnd = nameStart + length;
    const start = this.skipSpace(nameEnd);
    const end = this.scanUntil(start, "?>");
    if (target.prefix !== "" || (start === nameEnd && end > start))
      this.expected(nameEnd, "a plain name, then a space");
    this.name = target;
    if (target.local !== "xml" || this.startOffset !== this.origin || this.inEntity) {
      if (!/^xml$/i.test(target.local)) return this.value(Token.ProcessingInstruction, start, end, end + 2);
      throw malformed('"<?xml" must be the very first thing, in lower case.', "Remove what comes before it.");
    }
    if (!declaration.test(this.buffer.toString("latin1", nameEnd, end))) {
      this.expected(start, 'a declaration such as <?xml version="1.0" encoding="utf-8"?>');
    }
    return this.value(Token.Declaration, start, end, end + 2);
  }
}
