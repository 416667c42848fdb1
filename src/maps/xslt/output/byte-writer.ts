import { Stamp, WaybillError } from "../../../base/index.ts";
import { characterReference, isXmlCharacter, refuseCharacter, type TextEncoding, utf8 } from "../../../xml/index.ts";

/** For each ASCII character, what is written in its place. Null refuses it. */
export type Escapes = readonly (string | null | undefined)[];

export function escapes(replacements: Readonly<Record<string, string>>): Escapes {
  return Array.from({ length: 0x80 }, (_, code) =>
    isXmlCharacter(code) ? replacements[String.fromCharCode(code)] : null,
  );
}

const noEscapes = escapes({});

/** Gathers text as UTF-8, and gives it in the encoding that was asked for. */
export class ByteWriter {
  length = 0;
  private bytes: Buffer;
  private view: DataView;
  private capacity: number;
  private readonly encoding: TextEncoding;
  private readonly maxBytes: number;
  /** Present if the encoding lacks some characters. */
  private readonly encodable: Map<number, boolean> | undefined;

  constructor(encoding: TextEncoding, expectedBytes: number, maxBytes: number) {
    this.bytes = Buffer.allocUnsafe((this.capacity = expectedBytes) + Stamp.overrun);
    this.view = viewOf(this.bytes);
    this.encoding = encoding;
    this.maxBytes = maxBytes;
    this.encodable = encoding.byteOrderMark.length > 0 ? undefined : new Map();
  }

  byte(byte: number): void {
    if (this.length === this.capacity) this.grow(1);
    this.bytes[this.length++] = byte;
  }

  /** A byte, then a name, which needs no escaping. */
  name(first: number, name: string): void {
    if (this.length + name.length >= this.capacity) this.grow(name.length + 1);
    const { bytes, length } = this;
    let seen = 0;
    bytes[length] = first;
    for (let index = 0; index < name.length; index++) seen |= bytes[length + 1 + index] = name.charCodeAt(index);
    this.length = length + 1;
    if (seen < 0x80) this.length += name.length;
    else this.write(name);
  }

  put(stamp: Stamp): void {
    if (this.length + stamp.length > this.capacity) this.grow(stamp.length);
    this.length = stamp.writeTo(this.view, this.length);
  }

  /** With `table`, a character that the encoding lacks becomes a reference. Without, it is an error. */
  write(text: string, table?: Escapes): void {
    if (this.length + text.length > this.capacity) this.grow(text.length);
    const { bytes } = this;
    const special = table ?? noEscapes;
    let at = this.length;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code >= 0x80 || special[code] !== undefined) {
        this.length = at;
        return this.writeCarefully(text, index, table);
      }
      bytes[at++] = code;
    }
    this.length = at;
  }

  canEncode(codePoint: number): boolean {
    if (!this.encodable || codePoint < 0x80) return true;
    if (!this.encodable.has(codePoint)) {
      this.encodable.set(codePoint, this.encoding.encode(String.fromCodePoint(codePoint), () => "").length > 0);
    }
    return this.encodable.get(codePoint)!;
  }

  finish(): Buffer {
    if (this.length > this.maxBytes) throw resultTooLarge(this.maxBytes);
    const written = this.bytes.subarray(0, this.length);
    return this.encoding === utf8 ? written : encodeResult(written.toString(), this.encoding);
  }

  private writeCarefully(text: string, start: number, table: Escapes | undefined): void {
    const special = table ?? noEscapes;
    for (let index = start; index < text.length; index++) {
      const code = text.codePointAt(index)!;
      if (code > 0xffff) index++;
      const replacement = code < 0x80 ? special[code] : isXmlCharacter(code) ? undefined : null;
      if (replacement === null) refuseCharacter(code);
      if (replacement !== undefined) this.write(replacement);
      else if (code < 0x80) this.byte(code);
      else if (table && !this.canEncode(code)) this.write(characterReference(code));
      else this.writeSequence(code);
    }
  }

  private writeSequence(code: number): void {
    let trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    this.byte(((0xff80 >> trailing) & 0xff) | (code >> (6 * trailing)));
    while (trailing-- > 0) this.byte(0x80 | ((code >> (6 * trailing)) & 0x3f));
  }

  private grow(neededBytes: number): void {
    if (this.length + neededBytes > this.maxBytes) throw resultTooLarge(this.maxBytes);
    this.capacity = Math.min(2 * (this.length + neededBytes), this.maxBytes);
    const bytes = Buffer.allocUnsafe(this.capacity + Stamp.overrun);
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
    this.view = viewOf(bytes);
  }
}

function viewOf({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}

/** UTF-16 cannot be read without its byte order mark, and UTF-8 is often misread with one. */
export function encodeResult(text: string, encoding: TextEncoding): Buffer {
  return encoding.encode(encoding === utf8 || encoding.byteOrderMark.length === 0 ? text : `\uFEFF${text}`);
}

export function resultTooLarge(maxBytes: number): WaybillError {
  return new WaybillError("limit.too-large", {
    message: `The result is larger than ${maxBytes.toLocaleString("en-US")} bytes.`,
    hint: "Look for a loop that writes too much, or raise limits.treeBytes in waybill.yaml.",
  });
}
