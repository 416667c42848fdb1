import { assert, MiB, type NewId } from "../base/index.ts";
import { inlineBodyBytes, mapBodies, type Body, type Message } from "../messages/index.ts";
import { readChunk, StoredBody } from "./message-codec.ts";
import type { BodyStore } from "./store.ts";

const chunkBytes = 1 * MiB;

/** The large bodies of one step, written to the store ahead of the commit that reveals them. */
export class Staging {
  readonly #store: BodyStore;
  readonly #sessionId: string;
  readonly #newId: NewId;
  readonly #begun: string[] = [];
  #staged: WeakMap<Body, Body> | undefined;

  constructor(store: BodyStore, sessionId: string, newId: NewId) {
    this.#store = store;
    this.#sessionId = sessionId;
    this.#newId = newId;
  }

  /** The message, with each body that is too large for its row moved to the store. */
  stage(message: Message): Promise<Message> {
    return mapBodies(message, (body) => (isStorable(body) ? body : (this.#staged?.get(body) ?? this.#write(body))));
  }

  async begin(): Promise<string> {
    const id = this.#newId();
    this.#begun.push(id);
    await this.#store.begin(id, this.#sessionId);
    return id;
  }

  /** Call when the step has ended, either way. What no message refers to is then swept. */
  release(): void {
    // If the store is away, they are swept when the session ends.
    for (const id of this.#begun.splice(0)) this.#store.abandon(id).catch(() => {});
  }

  async #write(body: Body): Promise<Body> {
    const id = await this.begin();
    let index = 0;
    let held: Buffer[] = [];
    let heldBytes = 0;
    for await (const chunk of body.chunks()) {
      for (let at = 0; at < chunk.length;) {
        const piece = chunk.subarray(at, (at += chunkBytes - heldBytes));
        held.push(piece);
        heldBytes += piece.length;
        if (heldBytes < chunkBytes) continue;
        await this.#store.writeChunk(id, index++, Buffer.concat(held));
        held = [];
        heldBytes = 0;
      }
    }
    if (heldBytes > 0) await this.#store.writeChunk(id, index, Buffer.concat(held));
    const stored = new StoredBody(this.#store, id, body.size);
    (this.#staged ??= new WeakMap()).set(body, stored);
    return stored;
  }
}

/** Some bytes of a stored message's body. Of a staged one it reads only the chunks that hold them. */
export async function readRange(store: BodyStore, body: Body, offset: number, length: number): Promise<Buffer> {
  const end = Math.min(body.size, offset + length);
  if (!(body instanceof StoredBody)) return body.bytes!.subarray(offset, end);
  const pieces: Buffer[] = [];
  for (let at = offset; at < end; at += pieces.at(-1)!.length) {
    const start = at - (at % chunkBytes);
    pieces.push((await readChunk(store, body.id, start / chunkBytes)).subarray(at - start, end - start));
    assert(pieces.at(-1)!.length > 0, "a chunk is shorter than its body says");
  }
  return Buffer.concat(pieces);
}

export function needsStaging(message: Message): boolean {
  return !message.parts.every(({ body }) => isStorable(body));
}

function isStorable(body: Body): boolean {
  return body instanceof StoredBody || (body.bytes !== undefined && body.size <= inlineBodyBytes);
}
