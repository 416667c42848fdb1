import { PassThrough } from "node:stream";
import { bodyOf, inlineBodyBytes, type Body, type Spool } from "../messages/index.ts";
import type { Pending } from "./step.ts";

/** Makes one body after another from pieces. A small body costs no promise. */
export class BodyBuilder {
  readonly #spool: Spool;
  #held: Buffer[] = [];
  #heldBytes = 0;
  #spilling: { readonly stream: PassThrough; readonly body: Promise<Body> } | undefined;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  add(piece: Buffer): void {
    this.#held.push(piece);
    this.#heldBytes += piece.length;
  }

  /** Moves what is held to the spool, if that is much. Call it between chunks of input. */
  flush(): Pending {
    if (this.#heldBytes <= inlineBodyBytes) return undefined;
    const { stream, body } = (this.#spilling ??= this.#spill());
    const written = new Promise((resolve) => stream.write(this.#take(), resolve));
    return Promise.race([written, body]).then(() => {});
  }

  finish(): Body | Promise<Body> {
    const spilling = this.#spilling;
    if (!spilling) return bodyOf(this.#take());
    this.#spilling = undefined;
    spilling.stream.end(this.#take());
    return spilling.body;
  }

  discard(): void {
    this.#spilling?.stream.destroy();
    this.#spilling = undefined;
    this.#held = [];
    this.#heldBytes = 0;
  }

  #take(): Buffer {
    const bytes = Buffer.concat(this.#held, this.#heldBytes);
    this.#held = [];
    this.#heldBytes = 0;
    return bytes;
  }

  #spill(): { stream: PassThrough; body: Promise<Body> } {
    const stream = new PassThrough();
    const body = this.#spool.collect(stream);
    // `flush` and `finish` report a failure. After `discard` nobody is waiting for it.
    body.catch(() => {});
    return { stream, body };
  }
}
