import { assert, WaybillError } from "../base/index.ts";
import { bodyOf, Context, type Body, type FlatContext, type Message, type Part } from "../messages/index.ts";
import type { MessageRecord, NewMessageRecord } from "./records.ts";
import type { BodyStore } from "./store.ts";

/** A body that is in the store as chunks. */
export class StoredBody implements Body {
  readonly bytes = undefined;
  readonly id: string;
  readonly size: number;
  readonly #store: BodyStore;

  constructor(store: BodyStore, id: string, size: number) {
    this.#store = store;
    this.id = id;
    this.size = size;
  }

  async *chunks(): AsyncIterable<Buffer> {
    for (let index = 0, read = 0; read < this.size; index++) {
      const chunk = await readChunk(this.#store, this.id, index);
      read += chunk.length;
      yield chunk;
    }
  }
}

export async function readChunk(store: BodyStore, bodyId: string, index: number): Promise<Buffer> {
  const chunk = await store.readChunk(bodyId, index);
  if (chunk) return chunk;
  throw new WaybillError("body.damaged", {
    message: `Chunk ${index} of body ${bodyId} is missing from the store.`,
    hint: "Run `waybill verify`, and restore the store from a backup.",
    blame: "environment",
  });
}

// The stored format.
type Header = [...FlatContext, parts: StoredPart[]];

export interface StoredPart {
  readonly name: string;
  readonly size: number;
  /** The id of its staged body. Without one, its bytes are in the message's row. */
  readonly body?: string | undefined;
  readonly contentType?: string | undefined;
  readonly charset?: string | undefined;
  readonly context?: FlatContext | undefined;
}

/** Every body must be in memory or staged. `holds` are other staged bodies that it refers to. */
export function encodeMessage(
  id: string,
  message: Message,
  kept: boolean,
  holds?: readonly string[],
): NewMessageRecord {
  const inline: Buffer[] = [];
  const bodies = holds ? [...new Set(holds)] : [];
  const parts = message.parts.map(({ name, body, contentType, charset, context }): StoredPart => {
    const staged = body instanceof StoredBody ? body.id : undefined;
    if (staged === undefined) {
      assert(body.bytes, "a large body was published without being staged");
      inline.push(body.bytes);
    } else if (!bodies.includes(staged)) bodies.push(staged);
    return { name, size: body.size, body: staged, contentType, charset, context: context?.flattened() };
  });
  const header: Header = [...message.context.flattened(), parts];
  return {
    id,
    header: JSON.stringify(header),
    bytes: inline.length === 1 ? inline[0]! : Buffer.concat(inline),
    bodies,
    kept,
  };
}

export function decodeHeader(header: string): { context: Context; parts: readonly StoredPart[] } {
  const stored = JSON.parse(header) as Header;
  return { context: Context.unflatten(stored), parts: stored[2] };
}

export function decodeMessage(record: Omit<MessageRecord, "id">, store: BodyStore): Message {
  const header = decodeHeader(record.header);
  let offset = 0;
  const parts = header.parts.map(({ name, size, body, contentType, charset, context }): Part => ({
    name,
    body:
      body === undefined ? bodyOf(record.bytes.subarray(offset, (offset += size))) : new StoredBody(store, body, size),
    contentType,
    charset,
    context: context && Context.unflatten(context),
  }));
  return { context: header.context, parts };
}
