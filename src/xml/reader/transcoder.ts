import { hasCode } from "../../base/index.ts";
import {
  type ChunkDecoder,
  encodingOfMark,
  findEncoding,
  type TextEncoding,
  utf16,
  utf16be,
  utf8,
} from "../encodings.ts";

const sniffedBytes = 1024;
const sliceBytes = 64 * 1024;
const declaredEncoding = /^<\?xml\s[^>]*?encoding\s*=\s*["']([A-Za-z][\w.-]*)["']/;

/** By byte order mark, else the given charset, else the XML declaration, else UTF-8. */
export function detectXmlEncoding(head: Buffer, charset?: string): TextEncoding {
  const marked = encodingOfMark(head);
  if (marked) return marked;
  if (charset) return findEncoding(charset);
  if (head[0] === 0 && head[1] === 0x3c) return utf16be;
  if (head[0] === 0x3c && head[1] === 0) return utf16;
  if (head[1] !== 0x3f) return utf8;
  const declaration = head.toString("latin1", 0, Math.min(head.indexOf(0x3e) + 1 || sniffedBytes, sniffedBytes));
  const declared = findEncoding(declaredEncoding.exec(declaration)?.[1] ?? "utf-8");
  // .NET declares utf-16 in every string of XML, and such strings get saved as UTF-8. We just read it a byte at a time.
  return declared.byteOrderMark.length > 0 ? utf8 : declared;
}

/** Turns the chunks of a document in any encoding into UTF-8. Chunks that are UTF-8 pass untouched and unchecked. */
export class Transcoder {
  encoding: TextEncoding | undefined;
  private readonly charset: string | undefined;
  private head: Buffer | undefined;
  private decoder: ChunkDecoder | undefined;

  constructor(charset: string | undefined) {
    this.charset = charset;
  }

  convert(chunk: Buffer, last: boolean): Buffer {
    if (!this.encoding) {
      if (this.head) chunk = Buffer.concat([this.head, chunk]);
      if (!last && chunk.length < sniffedBytes && (chunk.length < 4 || !chunk.includes(0x3e))) {
        this.head = chunk;
        return chunk.subarray(0, 0);
      }
      this.encoding = detectXmlEncoding(chunk, this.charset);
      if (this.encoding !== utf8) this.decoder = this.encoding.decoder();
    }
    return this.decoder ? this.decode(this.decoder, this.encoding, chunk, last) : chunk;
  }

  private decode(decoder: ChunkDecoder, encoding: TextEncoding, chunk: Buffer, last: boolean): Buffer {
    const pieces: Buffer[] = [];
    let slice = chunk;
    try {
      for (let at = 0; at < chunk.length; at += sliceBytes) {
        pieces.push(Buffer.from(decoder.write((slice = chunk.subarray(at, at + sliceBytes)))));
      }
      slice = chunk.subarray(0, 0);
      if (last) pieces.push(Buffer.from(decoder.end()));
    } catch (error) {
      if (!hasCode(error, "encoding.bad-bytes")) throw error;
      // The reader will stop at a byte that is never UTF-8, and it knows the line and column.
      pieces.push(Buffer.from(validStart(slice, encoding)), Buffer.of(0xff));
    }
    return pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces);
  }
}

function validStart(bytes: Buffer, encoding: TextEncoding): string {
  const decoder = encoding.decoder();
  let text = "";
  try {
    for (let at = 0; at < bytes.length; at++) text += decoder.write(bytes.subarray(at, at + 1));
  } catch {
    return text;
  }
  return "";
}
