import { KiB } from "../../base/index.ts";

const largestSlab = 256 * KiB;

const wordSize = 4;

/** Text that is written often. Copying it four bytes at a time is faster than a byte at a time, and than Buffer.copy. */
export class Stamp {
  readonly bytes: Buffer;
  readonly length: number;
  readonly words: Int32Array;

  constructor(text: string) {
    this.bytes = Buffer.from(text);
    this.length = this.bytes.length;
    const padded = Buffer.concat([this.bytes, Buffer.alloc(wordSize)]);
    this.words = Int32Array.from({ length: Math.ceil(this.length / wordSize) }, (_, index) =>
      padded.readInt32LE(index * wordSize),
    );
  }
}

/** Bytes under construction. Many small documents are cut from one slab, with no copy. */
export class Output {
  bytes = Buffer.alloc(0);
  #view: DataView = new DataView(new ArrayBuffer(0));
  /** The first byte that has not been taken, and the first that has not been written. */
  start = 0;
  end = 0;
  /** Added to a position in `bytes`, it gives one that stays true when the slab changes. */
  offset = 0;

  reserve(count: number): void {
    if (this.end + count + wordSize > this.bytes.length) this.#grow(count + wordSize);
  }

  /** There must be room. */
  put({ words, length }: Stamp): void {
    const view = this.#view;
    const { end } = this;
    for (let index = 0; index < words.length; index++) view.setInt32(end + index * wordSize, words[index]!, true);
    this.end = end + length;
  }

  putText(text: string, roomAfter: number): void {
    this.reserve(text.length * 3 + roomAfter);
    this.end += this.bytes.write(text, this.end);
  }

  /** Moves what was written from `from` on back to `to`, ahead of what stands there. */
  moveBack(from: number, to: number): void {
    const { bytes, end } = this;
    const moved = Buffer.from(bytes.subarray(from, end));
    bytes.copyWithin(to + moved.length, to, from);
    moved.copy(bytes, to);
  }

  take(end: number): Buffer {
    const taken = this.bytes.subarray(this.start, end);
    this.start = end;
    return taken;
  }

  #grow(count: number): void {
    const kept = this.end - this.start;
    const slab = Buffer.allocUnsafe(Math.max(2 * (kept + count), KiB, Math.min(4 * this.bytes.length, largestSlab)));
    this.bytes.copy(slab, 0, this.start, this.end);
    this.offset += this.start;
    this.bytes = slab;
    this.#view = new DataView(slab.buffer, slab.byteOffset, slab.length);
    this.start = 0;
    this.end = kept;
  }
}
