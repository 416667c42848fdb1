import { KiB, Stamp } from "../../base/index.ts";

const largestSlab = 256 * KiB;
const noBytes = Buffer.alloc(0);
const noView: DataView = new DataView(noBytes.buffer);

/** Bytes under construction. Many small documents are cut from one slab, with no copy. */
export class Output {
  bytes = noBytes;
  #view = noView;
  /** The first byte that has not been taken, and the first that has not been written. */
  start = 0;
  end = 0;
  /** Added to a position in `bytes`, it gives one that stays true when the slab changes. */
  offset = 0;

  reserve(count: number): void {
    if (this.end + count + Stamp.overrun > this.bytes.length) this.#grow(count + Stamp.overrun);
  }

  /** There must be room. */
  put(stamp: Stamp): void {
    this.end = stamp.writeTo(this.#view, this.end);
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
