import { isUtf8 } from "node:buffer";
import type { Place } from "../../base/index.ts";
import { noTexts, type Texts } from "./instructions.ts";

export const lineFeed = 0x0a;
export const carriageReturn = 0x0d;
const space = 0x20;
/** DOS programs end a text file with it. */
const endOfFileMark = 0x1a;

/** What a scan answers when it cannot tell without more input. */
export const starved = -1;

/** The part of a file, as UTF-8, that is still needed. Positions count from the start of `bytes`. */
export class Input {
  bytes: Buffer = Buffer.alloc(0);
  /** `bytes` runs to the end of the file. */
  final = false;
  /** How many bytes came before `bytes`. */
  offset = 0;
  /** All of it is known to be UTF-8, so no value needs checking by itself. */
  wellFormed = true;
  #counted = { at: 0, line: 1, column: 1 };

  /** Drops the first `done` bytes, and adds the chunks. The first byte that is kept is never part of a value. */
  advance(done: number, chunks: readonly Buffer[], final: boolean): void {
    this.#counted = { ...this.placeAt(done), at: Math.max(0, this.#counted.at - done) };
    const parts = done < this.bytes.length ? [this.bytes.subarray(done), ...chunks] : chunks;
    this.bytes = parts.length === 1 ? parts[0]! : Buffer.concat(parts);
    this.offset += done;
    this.final = final;
    const lastWhole = final ? this.bytes.length : this.bytes.findLastIndex(startsCharacter);
    this.wellFormed = isUtf8(this.bytes.subarray(this.offset > 0 ? 1 : 0, lastWhole));
  }

  /** Gives the line at `at`, and says that no earlier place will be asked for, so that counting stays linear. */
  countTo(at: number): number {
    const { bytes } = this;
    const counted = this.#counted;
    let { line, column } = counted;
    // This runs for each record, and over so few bytes a loop is cheaper than the native calls of `placeAt`.
    for (let index = counted.at; index < at; index++) {
      const byte = bytes[index]!;
      if (byte === lineFeed) {
        line++;
        column = 1;
      } else if (startsCharacter(byte)) column++;
    }
    this.#counted = { at, line, column };
    return line;
  }

  placeAt(at: number): Required<Omit<Place, "file">> {
    const passed = this.bytes.subarray(this.#counted.at, at);
    let { line, column } = this.#counted;
    let lineStart = 0;
    for (let end = passed.indexOf(lineFeed); end >= 0; end = passed.indexOf(lineFeed, lineStart)) {
      line++;
      column = 1;
      lineStart = end + 1;
    }
    for (let index = lineStart; index < passed.length; index++) if (startsCharacter(passed[index]!)) column++;
    return { line, column };
  }

  /** Past any empty lines at `at` and lines of nothing but `fillers`. */
  afterBlankLines(at: number, fillers: Texts = noTexts): number {
    const { bytes } = this;
    for (; ; at++) {
      let end = at;
      for (let length = 1; length > 0; end += length) length = fillers.lengthAt(bytes, end);
      if (!this.final && end + fillers.longest >= bytes.length) return starved;
      if (end >= bytes.length) return end;
      if (bytes[end] !== lineFeed && bytes[end] !== carriageReturn) return at;
      at = end;
    }
  }

  afterSpaces(at: number): number {
    const { bytes } = this;
    while (at < bytes.length && bytes[at] === space) at++;
    return at;
  }

  /** Whether only empty lines are left, or undefined if that is not known yet. */
  endsAt(at: number): boolean | undefined {
    const { bytes } = this;
    while (at < bytes.length && isFiller(bytes[at]!)) at++;
    return at < bytes.length ? false : this.final || undefined;
  }

  /** The end of the file's last line, if it lies after `start`. */
  endOfLastLine(start: number): number {
    let end = this.bytes.length;
    while (end > start && isFiller(this.bytes[end - 1]!)) end--;
    return end;
  }
}

export function startsCharacter(byte: number): boolean {
  return (byte & 0xc0) !== 0x80;
}

function isFiller(byte: number): boolean {
  return byte === lineFeed || byte === carriageReturn || byte === endOfFileMark;
}
