import { hasCode } from "../../base/index.ts";
import { encodingOfMark, findEncoding, type TextEncoding } from "../../xml/index.ts";
import { badArgument } from "./exceptions.ts";

const strokedLetters: Readonly<Record<string, string>> = { Ø: "O", ø: "o", Ł: "L", ł: "l", Đ: "D", đ: "d" };
const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** One of Waybill's encodings, as forgiving as .NET's: what it cannot read or write is replaced. */
export class Encoding {
  readonly strict: TextEncoding;
  readonly preamble: Uint8Array;

  constructor(nameOrCodePage: string | number, hasPreamble = true) {
    try {
      this.strict = findEncoding(nameOrCodePage);
    } catch (error) {
      throw hasCode(error, "encoding.unknown")
        ? badArgument(`'${nameOrCodePage}' is not a supported encoding name.`, "name")
        : error;
    }
    this.preamble = new Uint8Array(hasPreamble ? this.strict.byteOrderMark : []);
  }

  encode(text: string): Uint8Array {
    return new Uint8Array(this.strict.encode(text, this.strict.name === "us-ascii" ? () => "?" : bestFit));
  }

  decode(bytes: Uint8Array): string {
    const { name } = this.strict;
    if (name === "utf-8" || name === "utf-16") return asBuffer(bytes).toString(name === "utf-8" ? "utf8" : "utf16le");
    try {
      return this.strict.decode(asBuffer(bytes));
    } catch {
      return bytes.length > 1 ? Array.from(bytes, (byte) => this.decode(Uint8Array.of(byte))).join("") : "?";
    }
  }

  /** The text of a file or stream, in which a byte-order mark outranks this encoding. */
  decodeMarked(bytes: Uint8Array): string {
    const marked = encodingOfMark(asBuffer(bytes));
    return marked
      ? new Encoding(marked.codePage).decode(bytes.subarray(marked.byteOrderMark.length))
      : this.decode(bytes);
  }

  key(): string {
    return `encoding ${this.strict.name}`;
  }
}

/** Windows writes a letter that a code page lacks without its accent. Scripts use that to strip accents. */
function bestFit(codePoint: number): string {
  const letter = String.fromCodePoint(codePoint);
  return strokedLetters[letter] ?? /^[a-z]/i.exec(letter.normalize("NFD"))?.[0] ?? "?";
}
