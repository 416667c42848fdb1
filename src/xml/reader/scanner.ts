import type { WaybillError } from "../../base/index.ts";
import { describeCodePoint, isSpace, isXmlCharacter } from "../characters.ts";
import { badBytes } from "../encodings.ts";
import { characterOf, predefinedEntities, referenceAt } from "./entities.ts";
import { XmlInput } from "./input.ts";
import { badCharacter, badReference, malformed, quoted } from "./problems.ts";
import { guessSpelling, noteSpelling, type Spelling, spellingAt } from "./spellings.ts";

/** Thrown, and caught by the reader, when a token runs past the window. It is made once, as a stack trace is dear. */
export const starved = new Error("The reader needs more input.");

/** What the bytes of a value hold, besides plain ASCII. */
export const Holds = { NonAscii: 1, Return: 2, Reference: 4, TabOrNewline: 8 } as const;

function byteClass(test: (byte: number) => boolean): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(test(byte)));
}

const plainExcept = (stops: string): Uint8Array =>
  byteClass((byte) => byte < 0x80 && isXmlCharacter(byte) && !stops.includes(String.fromCharCode(byte)));

const nameBytes = byteClass((byte) => byte >= 0x80 || /[\w.:-]/.test(String.fromCharCode(byte)));
const plainInText = plainExcept("<&]\r");
const plainInAttribute = plainExcept("<&\"'\t\n\r");
const plainInMarkup = plainExcept("]?-\r");

function skipPlain(buffer: Buffer, at: number, limit: number, isPlain: Uint8Array): number {
  while (at < limit && isPlain[buffer[at]!] === 1) at++;
  return at;
}

/** The longest run that must be seen whole: a character, a line end, or "]]>". */
const lookahead = 4;
const longestUsualReference = 64;
const predefinedReferences = Array.from(predefinedEntities.keys(), (name) => `&${name};`);

/** Finds the ends of names and values, and checks their characters. Each method returns where it stopped. */
export class XmlScanner extends XmlInput {
  /** What the last value held, as bits of `Holds`. */
  protected holds = 0;

  protected byteAt(at: number): number {
    return at < this.length ? this.buffer[at]! : this.starve();
  }

  protected starve(): never {
    if (!this.final) throw starved;
    if (this.inEntity) throw malformed("An entity ends in the middle of markup.");
    throw malformed("The document ends in the middle of markup.", "Check that it was not cut short.");
  }

  protected fail(at: number, error: WaybillError): never {
    throw error.at(this.placeOf(at));
  }

  protected expected(at: number, what: string, hint?: string): never {
    this.fail(at, malformed(`Expected ${what}.`, hint));
  }

  protected standsAt(at: number, text: string): boolean {
    for (let index = 0; index < text.length; index++) {
      if (this.byteAt(at + index) !== text.charCodeAt(index)) return false;
    }
    return true;
  }

  protected skipSpace(at: number): number {
    while (isSpace(this.byteAt(at))) at++;
    return at;
  }

  protected skipName(at: number): number {
    while (nameBytes[this.byteAt(at)] === 1) at++;
    return at;
  }

  /** A name that is likely to be the one that came at `cue` before. */
  protected likelyNameAt(at: number, cue: number, what: string): Spelling {
    const guess = guessSpelling(cue);
    if (guess?.valid && guess.standsAt(this.view, at, this.length) && nameBytes[this.buffer[at + guess.length]!] === 0)
      return guess;
    const spelling = this.nameAt(at, what);
    noteSpelling(cue, spelling);
    return spelling;
  }

  protected nameAt(at: number, what: string): Spelling {
    const end = this.skipName(at);
    if (end === at) this.expected(at, what, this.buffer[at - 1] === 0x3c ? 'Write a plain "<" as "&lt;".' : undefined);
    const spelling = spellingAt(this.buffer, at, end);
    if (spelling.valid) return spelling;
    while (at < end) at = this.skipCharacter(at);
    this.fail(end - spelling.length, malformed(`${quoted(spelling.plain.qualified)} is not a valid XML name.`));
  }

  /** To the next tag or reference to a declared entity. A text that runs past the window stops short of its edge. */
  protected scanText(start: number): number {
    const { buffer } = this;
    const limit = this.final ? this.length : this.length - lookahead;
    let at = start;
    this.holds = 0;
    while ((at = skipPlain(buffer, at, limit, plainInText)) < limit) {
      const byte = buffer[at]!;
      if (byte === 0x3c) return at;
      if (byte >= 0x80) at = this.skipNonAscii(at, limit);
      else if (byte === 0x26) {
        if (at > start && this.length - at < longestUsualReference && !this.final) return at;
        const length = this.characterReferenceLength(at);
        if (length === 0) return at;
        this.holds |= Holds.Reference;
        at += length;
      } else if (byte === 0x5d && buffer[at + 1] === 0x5d && buffer[at + 2] === 0x3e) {
        this.fail(at, malformed('Text holds "]]>".', 'Write it as "]]&gt;".'));
      } else at = this.skipCharacter(at);
    }
    return at > start ? at : this.starve();
  }

  /** 0 for a reference to a declared entity. */
  private characterReferenceLength(at: number): number {
    for (const reference of predefinedReferences) if (this.standsAt(at, reference)) return reference.length;
    const body = this.referenceBody(at);
    if (body[0] !== "#") return 0;
    try {
      characterOf(body);
    } catch (error) {
      this.fail(at, error as WaybillError);
    }
    return body.length + 2;
  }

  /** What stands between the "&" at `start` and its ";". */
  protected referenceBody(start: number): string {
    const end = this.skipName(this.byteAt(start + 1) === 0x23 ? start + 2 : start + 1);
    if (this.buffer[end] !== 0x3b) this.fail(start, badReference());
    return referenceAt(this.buffer.toString("utf8", start, end + 1), 0);
  }

  /** To the closing quote. References are checked when the value is decoded. */
  protected scanAttributeValue(at: number, quote: number): number {
    const { buffer } = this;
    this.holds = 0;
    while ((at = skipPlain(buffer, at, this.length, plainInAttribute)) < this.length) {
      const byte = buffer[at]!;
      if (byte === quote) return at;
      if (byte === 0x3c) this.expected(at, "the attribute's closing quote", 'Write a "<" in a value as "&lt;".');
      if (byte === 0x26) this.holds |= Holds.Reference;
      else if (byte < 0x20) this.holds |= Holds.TabOrNewline;
      at = this.skipCharacter(at);
    }
    return this.starve();
  }

  /** To `terminator`, which starts with "]", "?" or "-". With `inPieces`, it may stop short of the window's edge. */
  protected scanUntil(start: number, terminator: string, inPieces = false): number {
    const { buffer } = this;
    const limit = this.final ? this.length : this.length - lookahead;
    let at = start;
    this.holds = 0;
    while ((at = skipPlain(buffer, at, limit, plainInMarkup)) < limit) {
      if (this.standsAt(at, terminator)) return at;
      at = this.skipCharacter(at);
    }
    return inPieces && !this.final && at > start ? at : this.starve();
  }

  /** Past one character or line end, which must be valid UTF-8 and allowed in XML. */
  protected skipCharacter(at: number): number {
    const lead = this.buffer[at]!;
    if (lead >= 0x80) return this.skipNonAscii(at, at + 1);
    if (!isXmlCharacter(lead)) this.fail(at, badCharacter(describeCodePoint(lead)));
    if (lead !== 0x0d) return at + 1;
    if (!this.inEntity) this.holds |= Holds.Return;
    return at + 1 < this.length && this.buffer[at + 1] === 0x0a ? at + 2 : at + 1;
  }

  /** Past the characters beyond ASCII that start before `limit`. */
  private skipNonAscii(start: number, limit: number): number {
    const { buffer } = this;
    let at = start;
    for (let lead = buffer[at]!; lead >= 0x80; lead = at < limit ? buffer[at]! : 0) {
      const trailing = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
      let code = lead & (0x3f >> trailing);
      let valid = lead >= 0xc2 && lead <= 0xf4;
      for (let index = 1; valid && index <= trailing; index++) {
        const byte = this.byteAt(at + index);
        valid = (byte & 0xc0) === 0x80;
        code = (code << 6) | (byte & 0x3f);
      }
      if (!valid || code < (trailing === 3 ? 0x10000 : trailing === 2 ? 0x800 : 0))
        this.fail(at, badBytes(this.encoding.name));
      if (!isXmlCharacter(code)) this.fail(at, badCharacter(describeCodePoint(code)));
      at += trailing + 1;
    }
    this.holds |= Holds.NonAscii;
    return at;
  }

  /** Past the ">" of a document type declaration, whatever its literals, comments and instructions hold. */
  protected skipDoctype(at: number): number {
    for (let inSubset = false; ;) {
      const byte = this.byteAt(at);
      if (byte === 0x3e && !inSubset) return at + 1;
      if (byte === 0x22 || byte === 0x27) {
        for (at++; this.byteAt(at) !== byte;) at = this.skipCharacter(at);
      } else if (this.standsAt(at, "<!--")) at = this.scanUntil(at + 4, "-->") + 2;
      else if (this.standsAt(at, "<?")) at = this.scanUntil(at + 2, "?>") + 1;
      else if (byte === 0x5b || byte === 0x5d) inSubset = byte === 0x5b;
      at = this.skipCharacter(at);
    }
  }
}
