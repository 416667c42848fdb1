import type { ActivityTools, ConfigurationTools, Limits, Logger, WaybillError } from "../base/index.ts";
import type { Message, Part } from "../messages/index.ts";

/** Text is written as UTF-8. What comes in pieces is streamed, so it may be larger than memory. */
export type Content = string | Uint8Array | AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>;

/** What a component is handed beside the message. */
export interface ComponentTools<Settings> extends ActivityTools, ConfigurationTools {
  /** The component's defaults, under what the pipeline and the port set. */
  readonly settings: Settings;
  readonly log: Logger;
  readonly limits: Limits;
  /** The message failed by itself in this component earlier, and somebody has resumed it. */
  readonly resumed: boolean;
  /** The body, a chunk at a time. */
  chunks(this: void): AsyncIterable<Buffer> | Iterable<Buffer>;
  /** The body, a line at a time, without line ends. */
  lines(this: void): AsyncIterable<string>;
  /** The whole body, up to `limits.treeBytes`. */
  text(this: void): Promise<string>;
  /** A copy of the message, with a context of its own, and `content` for its body. */
  withBody(this: void, content: Content, part?: Pick<Part, "contentType" | "charset">): Promise<Message>;
  /** Return or yield this to suspend one document, while the others of its batch go on. */
  reject(this: void, document: Message, reason: string): Rejection;
}

export interface Rejection {
  readonly message: Message;
  readonly error: WaybillError;
}

type Outcome = Message | Rejection;

/** One message, several, or `null` to consume it. Nothing at all passes the message on, with any changes to its context. */
export type ComponentResult = Outcome | Iterable<Outcome> | AsyncIterable<Outcome> | null | void;

/** A step of a pipeline, written in TypeScript. Throwing fails the message. */
export interface PipelineComponent<Settings extends object = Record<string, unknown>> {
  /** Its settings with their defaults. Each value that is set must be of its default's type. */
  readonly settings?: Settings;
  execute(message: Message, tools: ComponentTools<Settings>): ComponentResult | Promise<ComponentResult>;
  /** Where several disassemblers share a stage: whether this one recognises the message. */
  probe?(message: Message, tools: ComponentTools<Settings>): boolean | Promise<boolean>;
}

/** Gives a component its types. Make it the default export of its file. */
export function defineComponent<Settings extends object = Record<string, unknown>>(
  component: PipelineComponent<Settings>,
): PipelineComponent<Settings> {
  return component;
}
