const firstShownMs = 500;
const refreshMs = 100;

/** One line on a terminal that says how far long work has come. Quick work, and work in a script, shows nothing. */
export class Progress {
  readonly #label: string;
  readonly #total: number;
  readonly #terminal: NodeJS.WriteStream;
  #nextMs = performance.now() + firstShownMs;
  #done = 0;
  #shown = false;

  /** `total` is in any unit, such as bytes or files, or 0 if it is not known. */
  constructor(label: string, total: number, terminal: NodeJS.WriteStream = process.stderr) {
    this.#label = label;
    this.#total = total;
    this.#terminal = terminal;
  }

  advance(amount = 1): void {
    this.#done += amount;
    if (!this.#terminal.isTTY || performance.now() < this.#nextMs) return;
    this.#nextMs = performance.now() + refreshMs;
    this.#shown = true;
    const figure =
      this.#total > 0 ? `${Math.floor((100 * this.#done) / this.#total)}%` : this.#done.toLocaleString("en-US");
    this.#terminal.write(`\r${`${this.#label} ${figure}`.slice(1 - (this.#terminal.columns || 80))}\x1b[K`);
  }

  /** Wipes the line. Call it before printing anything else, and at the end. */
  clear(): void {
    if (this.#shown) this.#terminal.write("\r\x1b[K");
    this.#shown = false;
  }

  /** Passes the chunks on, counting their bytes. */
  async *track(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of chunks) {
        this.advance(chunk.length);
        yield chunk;
      }
    } finally {
      this.clear();
    }
  }
}
