import type { ActivityLog, Limits, Logger } from "../base/index.ts";
import type { Message, Spool } from "../messages/index.ts";

/** What one run of a pipeline is given. */
export interface PipelineRun extends ActivityLog {
  readonly limits: Limits;
  readonly log: Logger;
  /** Makes the bodies that the run produces. The caller releases it. */
  readonly spool: Spool;
}

/** One document of an interchange. With an `error` it failed by itself, and holds its own bytes as they came. */
export interface Disassembled {
  readonly message: Message;
  readonly error?: unknown;
  /** Recoverable interchange is on: a later failure of this document, such as in routing, is its own too. */
  readonly recoverable?: boolean;
}

/** Takes each document in order. A promise means "wait": await it before reading on, so memory stays bounded. */
export type Emit = (document: Disassembled) => Promise<void> | undefined;

interface Pipeline {
  readonly name: string;
  /** It holds code that the user wrote, so it never runs on a node's main thread. */
  readonly runsUserCode: boolean;
}

export interface ReceivePipeline extends Pipeline {
  /** Keys of the properties that it can promote; "unknown" if user code may promote anything. */
  readonly promotes: ReadonlySet<string> | "unknown";
  /**
   * Turns an input into zero or more documents. It may change the context of `input`, which is a copy. A rejection
   * fails the whole interchange: the caller drops what was emitted. The caller gives each document its ids.
   */
  receive(input: Message, run: PipelineRun, emit: Emit): Promise<void>;
}

export interface SendPipeline extends Pipeline {
  /**
   * It must leave `message` as it is, context included, as other ports share it. Undefined means that a user's
   * component consumed the message, so there is nothing to send.
   */
  send(message: Message, run: PipelineRun): Promise<Message | undefined>;
}

export interface GatheringPipeline extends SendPipeline {
  /** The same for one or more messages, which its assembler makes into one. That has the context of the first. */
  sendAll(messages: readonly Message[], run: PipelineRun): Promise<Message | undefined>;
}
