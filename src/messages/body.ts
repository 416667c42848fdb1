import { KiB, WaybillError } from "../base/index.ts";

/** A body up to this size is held in memory and stored in its message's row. */
export const inlineBodyBytes = 256 * KiB;

/** The bytes of a part. They never change, and can be read any number of times. */
export interface Body {
  readonly size: number;
  /** All the bytes, if they are in memory. */
  readonly bytes: Buffer | undefined;
  chunks(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

class MemoryBody implements Body {
  readonly size: number;
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.size = bytes.length;
    this.bytes = bytes;
  }

  chunks(): Iterable<Buffer> {
    return [this.bytes];
  }
}

export function bodyOf(content: Buffer | string): Body {
  return new MemoryBody(typeof content === "string" ? Buffer.from(content) : content);
}

/** The whole body in memory, for work that cannot stream. `maxBytes` is `limits.treeBytes`. */
export async function readBody(body: Body, maxBytes: number): Promise<Buffer> {
  if (body.size > maxBytes) throw tooLarge("treeBytes", maxBytes);
  if (body.bytes) return body.bytes;
  const bytes = Buffer.allocUnsafe(body.size);
  let filled = 0;
  for await (const chunk of body.chunks()) filled += chunk.copy(bytes, filled);
  return bytes;
}

export function tooLarge(limit: "bodyBytes" | "httpBodyBytes" | "treeBytes", maxBytes: number): WaybillError {
  return new WaybillError("limit.too-large", {
    message: `The message is larger than ${maxBytes.toLocaleString("en-US")} bytes.`,
    hint: `Send a smaller one, or raise limits.${limit} in waybill.yaml.`,
  });
}
