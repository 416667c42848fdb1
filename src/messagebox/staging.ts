import { MiB, type NewId } from "../base/index.ts";
import { inlineBodyBytes, mapBodies, type Body, type Message } from "../messages/index.ts";
import { StoredBody } from "./message-codec.ts";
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

export function needsStaging(message: Message): boolean {
  return !message.parts.every(({ body }) => isStorable(body));
}

function isStorable(body: Body): boolean {
  return body instanceof StoredBody || (body.bytes !== undefined && body.size <= inlineBodyBytes);
}
