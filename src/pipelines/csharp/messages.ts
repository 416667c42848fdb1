// A message as a component in C# holds it: with streams for bodies, and open to change.
import { closeSync, openSync, readSync } from "node:fs";
import { KiB } from "../../base/index.ts";
import { dispatched, DotNetException, SeekableStream, type Stream } from "../../dotnet/index.ts";
import { bodyOf, tooLarge, type Body, type FileBody, type Message, type Part } from "../../messages/index.ts";
import { sliceOf } from "../bodies.ts";
import type { PipelineRun } from "../pipeline.ts";
import { MessageContext, type PropertyValues } from "./properties.ts";

const windowBytes = 256 * KiB;

/** Reads a body that is in memory or in a file. */
class BodyStream extends SeekableStream {
  readonly body: Body;
  readonly #treeBytes: number;
  #window: Buffer;
  #windowStart = 0;

  constructor(body: Body, treeBytes: number) {
    super();
    this.body = body;
    this.#treeBytes = treeBytes;
    this.#window = body.bytes ?? Buffer.alloc(0);
  }

  override get length(): number {
    return this.body.size;
  }

  override read(most = Infinity): Uint8Array {
    const count = Math.max(0, Math.min(most, this.length - this.at));
    if (count > this.#treeBytes) throw tooLarge("treeBytes", this.#treeBytes);
    const target = new Uint8Array(count);
    this.readInto(target);
    return target;
  }

  override readInto(target: Uint8Array): number {
    let filled = 0;
    while (filled < target.length && this.at < this.length) {
      if (this.at < this.#windowStart || this.at >= this.#windowStart + this.#window.length) this.#moveWindow();
      const count = this.#window.copy(target, filled, this.at - this.#windowStart);
      filled += count;
      this.at += count;
    }
    return filled;
  }

  /** The file is not kept open, as nothing says when a component has done with a stream. */
  #moveWindow(): void {
    const file = openSync((this.body as FileBody).path, "r");
    try {
      const window = Buffer.allocUnsafe(windowBytes);
      this.#window = window.subarray(0, readSync(file, window, 0, windowBytes, this.at));
      this.#windowStart = this.at;
    } finally {
      closeSync(file);
    }
  }
}

/** IBaseMessagePart. */
export class MessagePart {
  stream: Stream | null = null;
  ContentType: string | null = null;
  Charset: string | null = null;
  PartProperties: MessageContext | null;
  /** The stream is the one that the part came with. */
  #isOriginal = false;

  constructor(values: PropertyValues, part?: Part, treeBytes = Infinity) {
    this.PartProperties = new MessageContext(values, part?.context?.clone());
    if (!part) return;
    this.stream = new BodyStream(part.body, treeBytes);
    this.ContentType = part.contentType ?? null;
    this.Charset = part.charset ?? null;
    this.#isOriginal = true;
  }

  /** BizTalk gives a copy of an adapter's stream here, so reading that to its end does not use the body up. */
  get data(): Stream | null {
    const { stream } = this;
    if (this.#isOriginal && stream!.position >= stream!.length) stream!.position = 0;
    return stream;
  }

  set data(stream: Stream | null) {
    this.stream = stream;
    this.#isOriginal = false;
  }

  /** What is left of its stream: a body where that takes no reading, or else the stream. */
  get rest(): Body | Stream {
    const { data } = this;
    if (data instanceof BodyStream) return sliceOf(data.body, Math.min(data.position, data.length));
    return data ? dispatched(data) : bodyOf("");
  }

  toPart(name: string, body: Body): Part {
    const properties = this.PartProperties?.keys.length ? this.PartProperties.context.clone() : undefined;
    return {
      name,
      body,
      contentType: this.ContentType || undefined,
      charset: this.Charset || undefined,
      context: properties,
    };
  }
}

/** IBaseMessage. */
export class BaseMessage {
  readonly parts = new Map<string, MessagePart>();
  bodyName: string | null = null;
  Context: MessageContext | null;
  id: string | undefined = undefined;
  error: DotNetException | null = null;
  /** It came out of a recoverable interchange. */
  recoverable = false;

  /** Each of the bodies of `message` must be in memory or in a file. */
  constructor(values: PropertyValues, message?: Message, run?: PipelineRun) {
    this.Context = new MessageContext(values, message?.context.clone());
    this.id = message?.context.text("BTS.MessageID");
    for (const [index, part] of (message?.parts ?? []).entries()) {
      const name = this.parts.has(part.name) ? `${part.name} ${index}` : part.name;
      this.add(name, new MessagePart(values, part, run?.limits.treeBytes), index === 0);
    }
  }

  add(name: string, part: MessagePart, isBody: boolean): void {
    if (this.parts.has(name))
      throw new DotNetException("System.ArgumentException", `The message has a part called ${name} already.`);
    this.parts.set(name, part);
    if (isBody) this.bodyName = name;
  }

  remove(name: string): void {
    this.parts.delete(name);
    if (this.bodyName === name) this.bodyName = null;
  }

  /** The body part first. */
  get ordered(): [name: string, part: MessagePart][] {
    return [...this.parts].sort(([a], [b]) => Number(b === this.bodyName) - Number(a === this.bodyName));
  }

  /** `bodies` are those of `ordered`. A stream may write to the context as it is read, so they come first. */
  toMessage(bodies: readonly Body[]): Message {
    if (!this.Context) throw new DotNetException("System.InvalidOperationException", "The message has no context.");
    const parts = this.ordered.map(([name, part], index) => part.toPart(name, bodies[index]!));
    return { context: this.Context.context.clone(), parts };
  }
}
