import { KiB } from "../../base/index.ts";

const longestLine = 64 * KiB;
const [dot, cr, lf] = Buffer.from(".\r\n");

/** Reads a POP3 server's replies from its bytes, wherever the chunks happen to end. */
export class Replies {
  readonly #chunks: AsyncIterator<Buffer>;
  #held: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterator<Buffer>) {
    this.#chunks = chunks;
  }

  async line(): Promise<string> {
    let end: number;
    while ((end = this.#held.indexOf(lf!)) < 0) {
      if (this.#held.length > longestLine) throw new Error("The server's answer is not POP3");
      await this.#more();
    }
    return this.#take(end + 1)
      .toString()
      .trimEnd();
  }

  /** The lines up to one that is a dot alone. A dot that starts any other line was put there to escape it. */
  async *block(): AsyncIterable<Buffer> {
    for (let atLineStart = true; ;) {
      const held = this.#held;
      if (held.length === 0 || (atLineStart && held[0] === dot && held.length < 3)) await this.#more();
      else if (atLineStart && held[0] === dot) {
        if (held[1] === cr && held[2] === lf) return void this.#take(3);
        this.#take(1);
        atLineStart = false;
      } else {
        const piece = this.#take(held.indexOf("\n.") + 1 || held.length);
        atLineStart = piece.at(-1) === lf;
        yield piece;
      }
    }
  }

  #take(length: number): Buffer {
    const taken = this.#held.subarray(0, length);
    this.#held = this.#held.subarray(length);
    return taken;
  }

  async #more(): Promise<void> {
    const next = await this.#chunks.next();
    if (next.done) throw new Error("The server closed the connection");
    this.#held = this.#held.length === 0 ? next.value : Buffer.concat([this.#held, next.value]);
  }
}
