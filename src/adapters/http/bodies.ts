import { PassThrough, pipeline, type Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { WaybillError, type Limits } from "../../base/index.ts";
import { bodyOf, inlineBodyBytes, tooLarge, type Body, type Part, type Spool } from "../../messages/index.ts";

export interface SizeLimit {
  readonly bytes: number;
  error(): WaybillError;
}

/** The lowest of the application's limits and the port's own, which is its setting `key`. */
export function sizeLimit(limits: Limits, key: string, ownBytes = Infinity): SizeLimit {
  const limit = limits.bodyBytes < limits.httpBodyBytes ? "bodyBytes" : "httpBodyBytes";
  if (limits[limit] <= ownBytes) return { bytes: limits[limit], error: () => tooLarge(limit, limits[limit]) };
  const message = `The message is larger than ${ownBytes.toLocaleString("en-US")} bytes.`;
  const hint = `Send a smaller one, or raise the port's ${key}.`;
  return { bytes: ownBytes, error: () => new WaybillError("limit.too-large", { message, hint }) };
}

export interface Pausable {
  pause(): unknown;
  resume(): unknown;
}

/** Gathers a body that arrives in chunks. A small one costs no stream and no promise; a large one goes to the spool. */
export class IncomingBody {
  size = 0;
  readonly #source: Pausable;
  readonly #spool: () => Spool;
  #chunks: Buffer[] = [];
  #overflow: { stream: PassThrough; body: Promise<Body> } | undefined;

  constructor(source: Pausable, spool: () => Spool) {
    this.#source = source;
    this.#spool = spool;
  }

  add(chunk: Buffer): void {
    this.size += chunk.length;
    if (this.size <= inlineBodyBytes) return void this.#chunks.push(chunk);
    const { stream } = (this.#overflow ??= this.#startSpooling());
    if (!stream.destroyed && !stream.write(chunk)) this.#source.pause();
  }

  end(): Body | Promise<Body> {
    if (!this.#overflow) return bodyOf(this.#chunks.length === 1 ? this.#chunks[0]! : Buffer.concat(this.#chunks));
    this.#overflow.stream.end();
    return this.#overflow.body;
  }

  abandon(): void {
    this.#overflow?.stream.destroy();
  }

  #startSpooling(): { stream: PassThrough; body: Promise<Body> } {
    const resume = (): void => void this.#source.resume();
    const stream = new PassThrough({ highWaterMark: inlineBodyBytes }).on("drain", resume);
    stream.write(Buffer.concat(this.#chunks));
    this.#chunks = [];
    const body = this.#spool().collect(stream);
    // If the spool fails, the rest is read and dropped, and `end` reports why.
    body.catch(resume);
    return { stream, body };
  }
}

const decompressors = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** A body without its `Content-Encoding`. Without a spool it is kept in memory. */
export async function decompressed(body: Body, encoding: string, limit: SizeLimit, spool?: Spool): Promise<Body> {
  const decompressor = decompressors.get(encoding.trim().toLowerCase());
  if (!decompressor || body.size === 0) return body;
  async function* chunks(stream: Transform): AsyncIterable<Buffer> {
    let size = 0;
    // An error reaches the loop, as it destroys the stream.
    for await (const chunk of pipeline(body.chunks(), stream, () => {}) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > limit.bytes) throw limit.error();
      yield chunk;
    }
  }
  return spool ? spool.collect(chunks(decompressor())) : bodyOf(await buffer(chunks(decompressor())));
}

export function bodyPart(body: Body, contentTypeHeader: string | undefined): Part {
  const cut = contentTypeHeader?.indexOf(";") ?? -1;
  if (cut < 0) return { name: "body", body, contentType: contentTypeHeader || undefined, charset: undefined };
  const header = contentTypeHeader!;
  const contentType = header.slice(0, cut).trim();
  // A multipart body cannot be read without its boundary, so that type keeps its parameters.
  if (/^multipart\//i.test(contentType)) return { name: "body", body, contentType: header, charset: undefined };
  return { name: "body", body, contentType, charset: /;\s*charset\s*=\s*"?([\w.:-]+)/i.exec(header)?.[1] };
}

/** The `Content-Type` for a part: the port's own if it has one, with the part's charset unless that names one. */
export function contentTypeOf(part: Part | undefined, configured: string | undefined): string {
  const type = configured ?? part?.contentType ?? "text/xml";
  return part?.charset === undefined || /;\s*charset\s*=/i.test(type) ? type : `${type}; charset=${part.charset}`;
}
