import { plainHeading } from "./headings.ts";
import { carriageReturn, lineFeed, starved, startsCharacter, type Input } from "./input.ts";
import { noTexts, type Instruction, type Texts } from "./instructions.ts";

/** What a scan answers when the field is not there. */
export const mismatch = -2;

/** Finds where fields end. Each scan gives the position after the field, and leaves its value's bounds here. */
export class FieldScanner {
  valueStart = 0;
  valueEnd = 0;
  wrapped = false;
  /** No scan may pass this, so that it never sees half of a delimiter. */
  limit = 0;
  readonly #input: Input;
  readonly #widthOf: ((codePoint: number) => number) | undefined;
  /** The last `skip` ran into a stop. */
  #cutShort = false;

  constructor(input: Input, widthOf: ((codePoint: number) => number) | undefined) {
    this.#input = input;
    this.#widthOf = widthOf;
  }

  delimited(step: Instruction, start: number): number {
    const input = this.#input;
    const { bytes } = input;
    const { texts, escape } = step;
    if (step.wrap.longest > 0) {
      const opening = texts.firstBytes[0x20] === 1 ? start : input.afterSpaces(start);
      const wrapLength = step.wrap.lengthAt(bytes, opening);
      if (wrapLength > 0) return this.#wrapped(step, opening + wrapLength);
    }
    const { limit } = this;
    const stopBytes = texts.firstBytes;
    let at = start;
    let escapedTo = start;
    if (escape.longest === 0) {
      while (at < limit && (stopBytes[bytes[at]!] === 0 || texts.lengthAt(bytes, at) === 0)) at++;
    } else {
      while (at < limit && texts.lengthAt(bytes, at) === 0) {
        const escapeLength = escape.lengthAt(bytes, at);
        at += escapeLength + 1;
        if (escapeLength > 0) escapedTo = at;
      }
    }
    if (at >= limit) {
      if (!input.final) return starved;
      // Editors end a file with a line break, which a schema for a single line does not mention.
      at = texts.longest > 0 ? input.endOfLastLine(escapedTo) : limit;
    }
    this.valueStart = start;
    this.wrapped = false;
    return (this.valueEnd = at);
  }

  heading(step: Instruction, start: number): number {
    const end = this.delimited(step, start);
    if (end < 0) return end;
    return plainHeading(this.#input.bytes.toString("utf8", start, end)) === step.heading ? end : mismatch;
  }

  #wrapped(step: Instruction, start: number): number {
    const { wrap, escape, texts } = step;
    const input = this.#input;
    const { bytes } = input;
    const { limit } = this;
    const wrapBytes = wrap.firstBytes;
    const escapeBytes = escape.firstBytes;
    for (let at = start; at < limit; at++) {
      const byte = bytes[at]!;
      if (wrapBytes[byte] === 0 && escapeBytes[byte] === 0) continue;
      const length = wrap.lengthAt(bytes, at);
      if (length === 0) at += escape.lengthAt(bytes, at);
      else if (wrap.lengthAt(bytes, at + length) > 0) at += 2 * length - 1;
      else {
        this.valueStart = start;
        this.valueEnd = at;
        this.wrapped = true;
        const end = texts.firstBytes[0x20] === 1 ? at + length : input.afterSpaces(at + length);
        if (end >= limit) return input.final ? end : starved;
        if (texts.lengthAt(bytes, end) > 0 || !this.#ranAway(step, end)) return end;
        this.valueEnd = start - wrap.longest;
        return mismatch;
      }
    }
    this.valueEnd = start - wrap.longest;
    return input.final ? mismatch : starved;
  }

  /** A quote that was never closed ends at one that opens a field of a later line, and would take the lines between. */
  #ranAway({ record }: Instruction, end: number): boolean {
    const { bytes } = this.#input;
    if (record.delimiter === "" || bytes[end] === lineFeed || bytes[end] === carriageReturn) return false;
    return bytes.subarray(this.valueStart, this.valueEnd).includes(lineFeed);
  }

  positional({ field, texts }: Instruction, at: number, mayEndEarly: boolean): number {
    const start = field!.offset === 0 ? at : this.skip(at, field!.offset, texts);
    const end = start === starved ? starved : this.skip(start, field!.length, texts);
    if (end === starved) return starved;
    this.valueStart = start;
    this.valueEnd = this.#cutShort && end === this.#input.bytes.length ? this.#input.endOfLastLine(start) : end;
    return this.#cutShort && !mayEndEarly ? mismatch : end;
  }

  /** Moves on by a number of positions, or as far as a stop. */
  skip(at: number, positions: number, stops: Texts = noTexts): number {
    const { bytes, final } = this.#input;
    const { limit } = this;
    const stopBytes = stops.firstBytes;
    const widthOf = this.#widthOf;
    let left = positions;
    while (left > 0 && at < limit) {
      const first = at;
      const byte = bytes[at]!;
      if (stopBytes[byte] === 1 && stops.lengthAt(bytes, at) > 0) break;
      at++;
      if (byte >= 0x80) while (at < bytes.length && at < first + 4 && !startsCharacter(bytes[at]!)) at++;
      if (widthOf === undefined) left--;
      else left -= widthOf(byte < 0x80 ? byte : bytes.toString("utf8", first, at).codePointAt(0)!);
    }
    this.#cutShort = left > 0;
    return at >= limit && !final ? starved : at;
  }
}
