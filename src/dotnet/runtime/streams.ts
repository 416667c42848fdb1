import { KiB } from "../../base/index.ts";
import { DotNetException, outOfRange } from "./exceptions.ts";
import { type Behaviour, overrideOf } from "./objects.ts";

export const chunkBytes = 64 * KiB;

function notSupported(what: string): DotNetException {
  return new DotNetException("System.NotSupportedException", `Stream does not support ${what}.`);
}

/** .NET's Stream, which can do nothing until a subclass says how. Use one that came from C# through `dispatched`. */
export class Stream {
  get canRead(): boolean {
    return true;
  }

  get canWrite(): boolean {
    return false;
  }

  get canSeek(): boolean {
    return false;
  }

  get length(): number {
    throw notSupported("seeking");
  }

  get position(): number {
    throw notSupported("seeking");
  }

  set position(_position: number) {
    throw notSupported("seeking");
  }

  /** Gives the number of bytes, which is 0 only at the end. */
  readInto(_target: Uint8Array): number {
    throw notSupported("reading");
  }

  write(_bytes: Uint8Array): void {
    throw notSupported("writing");
  }

  resize(_length: number): void {
    throw notSupported("writing");
  }

  flush(): void {}

  /** What `Dispose(true)` does. */
  release(): void {}

  /** What `Close` does. */
  close(): void {
    const own = overrideOf(this, "Dispose/1");
    if (own) own(this, true);
    else this.release();
  }

  dispose(): void {
    const own = overrideOf(this, "Close/0");
    if (own) own(this);
    else this.close();
  }

  seek(offset: number, origin = 0): number {
    const position = (origin === 0 ? 0 : origin === 1 ? this.position : this.length) + offset;
    if (position < 0) {
      const message = "An attempt was made to move the position before the beginning of the stream.";
      throw new DotNetException("System.IO.IOException", message);
    }
    return (this.position = position);
  }

  /** What is left, or `most` bytes of it, each piece in memory of its own. */
  *chunks(most = Infinity): Iterable<Uint8Array> {
    for (let left = most, size = 4 * KiB; left > 0; size = Math.min(2 * size, chunkBytes)) {
      const target = new Uint8Array(Math.min(left, size));
      const count = this.readInto(target);
      if (count <= 0) return;
      left -= count;
      yield count === target.length ? target : target.slice(0, count);
    }
  }

  read(most = Infinity): Uint8Array {
    return new Uint8Array(Buffer.concat([...this.chunks(most)]));
  }
}

/** A stream of a known length, which can be read from anywhere. */
export abstract class SeekableStream extends Stream {
  protected at = 0;

  override get canSeek(): boolean {
    return true;
  }

  override get position(): number {
    return this.at;
  }

  override set position(position: number) {
    this.at = position;
  }
}

export class MemoryStream extends SeekableStream {
  private buffer: Uint8Array;
  private size: number;

  constructor(bytes: Uint8Array = new Uint8Array()) {
    super();
    this.buffer = bytes;
    this.size = bytes.length;
  }

  override get canWrite(): boolean {
    return true;
  }

  override get length(): number {
    return this.size;
  }

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.size);
  }

  override read(most = Infinity): Uint8Array {
    const bytes = this.bytes.subarray(this.at, this.at + most);
    this.at += bytes.length;
    return bytes;
  }

  override readInto(target: Uint8Array): number {
    const bytes = this.read(target.length);
    target.set(bytes);
    return bytes.length;
  }

  override write(bytes: Uint8Array): void {
    this.resize(Math.max(this.size, this.at + bytes.length));
    this.buffer.set(bytes, this.at);
    this.at += bytes.length;
  }

  override resize(length: number): void {
    if (length < 0) throw outOfRange("value");
    if (length > this.buffer.length) {
      const larger = new Uint8Array(Math.max(length, 2 * this.buffer.length));
      larger.set(this.bytes);
      this.buffer = larger;
    }
    this.buffer.fill(0, length, this.size);
    this.size = length;
    this.at = Math.min(this.at, length);
  }
}

/** Stands for another stream, which is made when it is first used. */
export class DeferredStream extends Stream {
  private readonly open: (self: DeferredStream) => Stream;
  private opened: Stream | undefined = undefined;

  /** `open` is given the stream in use, which is another object if a C# class derives from this one. */
  constructor(open: (self: DeferredStream) => Stream) {
    super();
    this.open = open;
  }

  protected get inner(): Stream {
    return (this.opened ??= this.open(this));
  }

  override get canWrite(): boolean {
    return this.inner.canWrite;
  }

  override get canSeek(): boolean {
    return this.inner.canSeek;
  }

  override get length(): number {
    return this.inner.length;
  }

  override get position(): number {
    return this.inner.position;
  }

  override set position(position: number) {
    this.inner.seek(position);
  }

  override readInto(target: Uint8Array): number {
    return this.inner.readInto(target);
  }

  override write(bytes: Uint8Array): void {
    this.inner.write(bytes);
  }

  override resize(length: number): void {
    this.inner.resize(length);
  }

  override flush(): void {
    this.opened?.flush();
  }

  override release(): void {
    this.opened?.dispose();
  }
}

/** Sends each call to the override that a C# class has for it, if any. */
class OverriddenStream extends DeferredStream {
  #call<T>(slot: string, inherited: () => T, ...values: unknown[]): T {
    const own = overrideOf(this.inner, slot);
    return own ? (own(this.inner, ...values) as T) : inherited();
  }

  override get canSeek(): boolean {
    return this.#call("get_CanSeek/0", () => super.canSeek);
  }

  override get canWrite(): boolean {
    return this.#call("get_CanWrite/0", () => super.canWrite);
  }

  override get length(): number {
    return Number(this.#call("get_Length/0", () => super.length));
  }

  override get position(): number {
    return Number(this.#call("get_Position/0", () => super.position));
  }

  override set position(position: number) {
    this.#call("set_Position/1", () => this.inner.seek(position), BigInt(position));
  }

  override readInto(target: Uint8Array): number {
    return this.#call("Read/3", () => super.readInto(target), target, 0, target.length);
  }

  override write(bytes: Uint8Array): void {
    this.#call("Write/3", () => super.write(bytes), bytes, 0, bytes.length);
  }

  override resize(length: number): void {
    this.#call("SetLength/1", () => super.resize(length), BigInt(length));
  }

  override flush(): void {
    this.#call("Flush/0", () => this.inner.flush());
  }

  override release(): void {
    this.inner.dispose();
  }
}

/** The stream as its callers see it, with the overrides of its C# class. */
export function dispatched(stream: Stream): Stream {
  return (stream as Behaviour).sourceType ? new OverriddenStream(() => stream) : stream;
}
