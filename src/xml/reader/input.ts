import { errorAt, WaybillError, type Limits, type Place } from "../../base/index.ts";
import { type TextEncoding, utf8 } from "../encodings.ts";
import { Position } from "./position.ts";
import { Transcoder } from "./transcoder.ts";

const noBytes = Buffer.alloc(0);
const noView: DataView = new DataView(noBytes.buffer);

interface Suspended {
  readonly buffer: Buffer;
  readonly referenceStart: number;
  readonly referenceEnd: number;
  readonly final: boolean;
}

/** The bytes under a reader: a window that moves through the document, or the text of an entity. */
export class XmlInput {
  /** UTF-8, whatever the document's encoding. It holds the current token from `start` to `end`. */
  buffer: Buffer = noBytes;
  start = 0;
  end = 0;
  /** The same bytes as `buffer`, for reading four at a time. */
  protected view = noView;
  /** Its length, which is much cheaper to read from here. */
  protected length = 0;
  /** Nothing follows `buffer`. */
  protected final = false;
  /** The inputs that entity references have interrupted, outermost first. */
  protected readonly suspended: Suspended[] = [];
  /** The offset of the first character, after any byte order mark. */
  protected origin = 0;
  private readonly transcoder: Transcoder;
  private readonly file: string | undefined;
  private queue: Buffer[] = [];
  private queuedBytes = 0;
  private finished = false;
  private discardedBytes = 0;
  private position: Position | undefined;
  private positionAt = 0;
  protected copied: Buffer[] | undefined;
  protected copyFrom = 0;

  constructor(charset: string | undefined, file: string | undefined) {
    this.transcoder = new Transcoder(charset);
    this.file = file;
  }

  /** Adds input. The reader keeps the chunk, so it must not be changed afterwards. */
  write(chunk: Buffer): this {
    return this.enqueue(chunk, false);
  }

  /** Says that the input is complete. A document in memory is given as the one and only chunk. */
  finish(chunk: Buffer = noBytes): this {
    this.finished = true;
    return this.enqueue(chunk, true);
  }

  /** Known from the first token on. */
  get encoding(): TextEncoding {
    return this.transcoder.encoding ?? utf8;
  }

  /** Where the current token starts and ends in the whole input, as UTF-8. Inside an entity, its reference does. */
  get startOffset(): number {
    return this.discardedBytes + (this.suspended[0]?.referenceStart ?? this.start);
  }

  get endOffset(): number {
    return this.discardedBytes + (this.suspended[0]?.referenceEnd ?? this.end);
  }

  /** The current token comes from an entity, so `buffer` is not the document. */
  get inEntity(): boolean {
    return this.suspended.length > 0;
  }

  /** Where the current token starts. */
  place(): Place {
    return this.placeOf(this.start);
  }

  /** The bytes since `startCopy` or the last call, to the end of the current token. They are views, not copies. */
  takeCopy(): Buffer[] {
    if (!this.copied) return [];
    this.copyUpTo(this.end);
    const pieces = this.copied;
    this.copied = [];
    return pieces;
  }

  /** The last `takeCopy`. */
  stopCopy(): Buffer[] {
    this.copyUpTo(this.end);
    const pieces = this.copied ?? [];
    this.copied = undefined;
    return pieces;
  }

  protected copyUpTo(at: number): void {
    if (at > this.copyFrom) this.copied?.push(this.buffer.subarray(this.copyFrom, at));
    this.copyFrom = at;
  }

  /** Places must be asked for in the order of the document. */
  protected placeOf(at: number): Place {
    const outer = this.suspended[0];
    const { line, column } = this.countUpTo(outer?.buffer ?? this.buffer, outer?.referenceStart ?? at);
    return { file: this.file, line, column };
  }

  /** Moves the window on to the token at `start`, if enough has been written to make another try worthwhile. */
  protected refill(limits: Limits): boolean {
    const keptBytes = this.length - this.start;
    this.end = this.start;
    if (keptBytes > limits.treeBytes) {
      throw new WaybillError("limit.too-large", {
        message: `One tag, comment or instruction is larger than ${limits.treeBytes.toLocaleString("en-US")} bytes.`,
        hint: "Put large data in an element's text, or raise limits.treeBytes in waybill.yaml.",
        ...this.place(),
      });
    }
    // A token is scanned again from its start, so waiting for the input to double keeps a long one linear.
    if (!this.finished && (this.queuedBytes === 0 || this.queuedBytes < keptBytes)) return false;
    if (this.start > 0) {
      this.copyUpTo(this.start);
      this.countUpTo(this.buffer, this.start);
    }
    if (keptBytes > 0) this.queue.unshift(this.buffer.subarray(this.start));
    this.show(this.queue.length === 1 ? this.queue[0]! : Buffer.concat(this.queue));
    this.discardedBytes += this.start;
    this.start = this.end = this.copyFrom = this.positionAt = this.queuedBytes = 0;
    this.queue = [];
    this.final = this.finished;
    const { buffer } = this;
    if (this.discardedBytes === 0 && buffer[0] === 0xef && buffer[1] === 0xbb && buffer[2] === 0xbf) {
      this.origin = this.start = this.end = this.positionAt = 3;
    }
    return true;
  }

  /** Reads `text` in place of the reference that is the current token. */
  protected enterText(text: string): void {
    this.copyUpTo(this.start);
    this.suspended.push({ buffer: this.buffer, referenceStart: this.start, referenceEnd: this.end, final: this.final });
    this.show(Buffer.from(text));
    this.start = this.end = this.copyFrom = 0;
    this.final = true;
  }

  protected leaveText(): void {
    this.copyUpTo(this.end);
    const { buffer, referenceEnd, final } = this.suspended.pop()!;
    this.show(buffer);
    this.start = this.end = this.copyFrom = referenceEnd;
    this.final = final;
  }

  private show(buffer: Buffer): void {
    this.buffer = buffer;
    this.length = buffer.length;
    this.view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  }

  private countUpTo(buffer: Buffer, at: number): Position {
    const position = (this.position ??= new Position()).advance(buffer, this.positionAt, at);
    this.positionAt = Math.max(this.positionAt, at);
    return position;
  }

  private enqueue(chunk: Buffer, last: boolean): this {
    try {
      const bytes = this.transcoder.convert(chunk, last);
      if (bytes.length > 0) this.queue.push(bytes);
      this.queuedBytes += bytes.length;
      return this;
    } catch (error) {
      throw errorAt(error, { file: this.file });
    }
  }
}
