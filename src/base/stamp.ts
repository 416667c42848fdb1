/** Text that is written often. Copying it four bytes at a time is faster than a byte at a time, and than Buffer.copy. */
export class Stamp {
  /** How far its last word may reach past its end. */
  static readonly overrun = 3;

  readonly bytes: Buffer;
  readonly length: number;
  readonly #words: Int32Array;

  constructor(text: string) {
    this.bytes = Buffer.from(text);
    this.length = this.bytes.length;
    const padded = Buffer.concat([this.bytes, Buffer.alloc(Stamp.overrun)]);
    this.#words = Int32Array.from({ length: Math.ceil(this.length / 4) }, (_, index) => padded.readInt32LE(4 * index));
  }

  /** Gives the place after it. */
  writeTo(view: DataView, at: number): number {
    const words = this.#words;
    for (let index = 0; index < words.length; index++) view.setInt32(at + 4 * index, words[index]!, true);
    return at + this.length;
  }
}
