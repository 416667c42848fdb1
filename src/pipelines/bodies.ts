import { createReadStream } from "node:fs";
import { KiB } from "../base/index.ts";
import { bodyOf, FileBody, readBody, type Body, type Part, type Spool } from "../messages/index.ts";
import { decodeText, encodingOfMark, findEncoding, utf8, type TextEncoding } from "../xml/index.ts";

/** Part of a body, without a copy. */
export function sliceOf(body: Body, start: number, end = body.size): Body {
  if (start === 0 && end === body.size) return body;
  if (body.bytes) return bodyOf(body.bytes.subarray(start, end));
  if (body instanceof Slice) return sliceOf(body.whole, body.start + start, body.start + end);
  return end > start ? new Slice(body, start, end) : bodyOf("");
}

class Slice implements Body {
  readonly bytes = undefined;
  readonly size: number;
  readonly whole: Body;
  readonly start: number;

  constructor(whole: Body, start: number, end: number) {
    this.whole = whole;
    this.start = start;
    this.size = end - start;
  }

  chunks(): AsyncIterable<Buffer> {
    const { whole, start, size } = this;
    if (!(whole instanceof FileBody)) return between(whole.chunks(), start, start + size);
    return createReadStream(whole.path, { start, end: start + size - 1, highWaterMark: 256 * KiB });
  }
}

/** The bytes of a stream from one offset to another. */
export async function* between(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  start: number,
  end = Infinity,
): AsyncIterable<Buffer> {
  let offset = 0;
  for await (const chunk of chunks) {
    if (offset + chunk.length > start)
      yield chunk.subarray(Math.max(start - offset, 0), Math.min(end - offset, chunk.length));
    offset += chunk.length;
    if (offset >= end) return;
  }
}

/** The first bytes of a body. */
export async function headOf(body: Body, maxBytes: number): Promise<Buffer> {
  if (body.bytes) return body.bytes.subarray(0, maxBytes);
  const pieces: Buffer[] = [];
  for await (const piece of between(body.chunks(), 0, maxBytes)) pieces.push(piece);
  return Buffer.concat(pieces);
}

/** The body in memory or in a file, for formats that are not read from front to back. */
export async function seekable(body: Body, spool: Spool): Promise<Body> {
  return body.bytes || body instanceof FileBody ? body : spool.collect(body.chunks());
}

const pieceBytes = 64 * KiB;

/** A body in pieces of a size that keeps what is made from each one small. */
export async function* piecesOf(body: Body): AsyncIterable<Buffer> {
  for await (const chunk of body.chunks()) {
    for (let at = 0; at < chunk.length; at += pieceBytes) yield chunk.subarray(at, at + pieceBytes);
  }
}

/** A part as text. A byte order mark beats its charset, and is removed. */
export async function* textOf(part: Part | undefined): AsyncIterable<string> {
  if (!part) return;
  const marked = encodingOfMark(await headOf(part.body, 4));
  const encoding = marked ?? (part.charset ? findEncoding(part.charset) : utf8);
  const decoder = encoding.decoder();
  for await (const piece of piecesOf(sliceOf(part.body, marked?.byteOrderMark.length ?? 0))) yield decoder.write(piece);
  yield decoder.end();
}

/** The same at once, for work that cannot stream. */
export async function wholeText(part: Part | undefined, maxBytes: number): Promise<string> {
  if (!part) return "";
  return decodeText(await readBody(part.body, maxBytes), part.charset ? findEncoding(part.charset) : utf8);
}

/** Turns UTF-8 that may be cut anywhere into another encoding. */
export function encoderTo(
  encoding: TextEncoding,
  substitute?: (codePoint: number) => string,
): (bytes: Buffer) => Buffer {
  if (encoding === utf8) return (bytes) => bytes;
  const decoder = utf8.decoder();
  return (bytes) => encoding.encode(decoder.write(bytes), substitute);
}
