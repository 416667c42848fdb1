import type { Message } from "../messages/index.ts";
import type { Emit, PipelineRun } from "./pipeline.ts";

/** Work that has finished already gives no promise. */
export type Pending = Promise<void> | undefined;

/** A component with its settings applied. It keeps nothing from one message to the next. */
export interface Step {
  /**
   * Passes zero or more messages on. In a send pipeline it must not change the context of `message`.
   * `alone` marks a document that once failed here as part of a batch: it has no header, trailer or envelope.
   */
  run(message: Message, run: PipelineRun, emit: Emit, alone: boolean): Pending;
  /** Of an assembler: makes one message of the first and the others. */
  readonly gather?: (first: Message, run: PipelineRun, others: readonly Message[]) => Promise<Message>;
  /** Whether it recognises the message. It is asked only where several disassemblers share a stage. */
  probe?(message: Message, run: PipelineRun): Promise<boolean>;
  /** Whether a message that fails here fails by itself. By default, if it came from a `recoverable` interchange. */
  recovers?(message: Message, recoverable: boolean): boolean;
  readonly promotes?: readonly string[] | "unknown";
  /** It runs code or patterns that the user wrote, so it needs a time limit. */
  readonly isUserCode?: boolean;
}

/** A step that turns one message into one. */
export function converter(convert: (message: Message, run: PipelineRun) => Promise<Message>): Step {
  return { run: async (message, run, emit) => emit({ message: await convert(message, run) }) };
}

export function assembler(gather: NonNullable<Step["gather"]>): Step {
  return { ...converter((message, run) => gather(message, run, [])), gather };
}

/** Calls `work` until it has nothing more to wait for. If it never waits, no promise is made. */
export function untilDone(work: () => Pending): Pending {
  const first = work();
  return first && keepWorking(first, work);
}

async function keepWorking(first: Promise<void>, work: () => Pending): Promise<void> {
  for (let pending: Pending = first; pending; pending = work()) await pending;
}
