import { isBadInput, WaybillError } from "../base/index.ts";
import type { Context, Message } from "../messages/index.ts";
import type { Disassembled, Emit, PipelineRun, GatheringPipeline, ReceivePipeline } from "./pipeline.ts";
import { type Pending, type Step } from "./step.ts";

/** On a document that failed by itself: the label of the step at which it enters the pipeline again. */
const resumeAtKey = "Waybill.ResumeAt";

const rereading = "repair";

/** Makes a finished document pass no stage of a receive pipeline again: only its properties are read afresh. */
export function markRepaired(context: Context): void {
  context.write(resumeAtKey, rereading);
}

export interface LabelledStep {
  /** The component's name, with a number if the pipeline has it twice. */
  readonly label: string;
  readonly step: Step;
}

/** One step, or several disassemblers of which the first to recognise a message runs. */
export type Stage = readonly LabelledStep[];

const passOn: Step = { run: (message, _run, emit) => emit({ message }) };

export function receivePipeline(name: string, stages: readonly Stage[], reread: Step = passOn): ReceivePipeline {
  const steps = stages.flat().map(({ step }) => step);
  const promotes = steps.map((step) => step.promotes ?? []);
  return {
    name,
    runsUserCode: steps.some((step) => step.isUserCode),
    promotes: promotes.includes("unknown") ? "unknown" : new Set(promotes.flat()),
    async receive(input, run, emit) {
      const isRepaired = input.context.written.get(resumeAtKey) === rereading;
      const passage = new Passage(isRepaired ? [[{ label: rereading, step: reread }]] : stages, run, emit);
      try {
        const pending = passage.start(input);
        if (pending) await pending;
      } catch (error) {
        throw passage.placed(error);
      }
    },
  };
}

export function sendPipeline(name: string, stages: readonly Stage[]): GatheringPipeline {
  const runsUserCode = stages.flat().some(({ step }) => step.isUserCode);
  async function through(some: readonly Stage[], message: Message, run: PipelineRun): Promise<Message | undefined> {
    if (some.length === 0) return message;
    let result: Message | undefined;
    const keep: Emit = (document) => {
      if (document.error !== undefined) throw document.error;
      if (result) throw severalResults(name);
      result = document.message;
      return undefined;
    };
    await new Passage(some, run, keep).enter(0, runsUserCode ? withOwnContexts(message) : message, false);
    return result;
  }
  return {
    name,
    runsUserCode,
    send: (message, run) => through(stages, message, run),
    async sendAll(messages, run) {
      if (messages.length === 1) return through(stages, messages[0]!, run);
      const at = stages.findIndex(([first]) => first?.step.gather);
      if (at < 0) throw noAssembler(name);
      const prepared: (Message | undefined)[] = [];
      for (const message of messages) prepared.push(await through(stages.slice(0, at), message, run));
      const [first, ...others] = prepared.filter((message) => message !== undefined);
      return first && through(stages.slice(at + 1), await stages[at]![0]!.step.gather!(first, run, others), run);
    },
  };
}

export const passThruReceive = receivePipeline("PassThruReceive", []);
export const passThruTransmit = sendPipeline("PassThruTransmit", []);

/** One input on its way through the stages. Each document goes to the end before the next is read. */
class Passage {
  readonly #stages: readonly Stage[];
  readonly #run: PipelineRun;
  readonly #emit: Emit;
  /** How many documents have left the pipeline. */
  #finished = 0;
  #callerFailed = false;

  constructor(stages: readonly Stage[], run: PipelineRun, emit: Emit) {
    this.#stages = stages;
    this.#run = run;
    this.#emit = emit;
  }

  start(input: Message): Pending {
    const label = input.context.written.get(resumeAtKey);
    if (label === undefined) return this.enter(0, input, false);
    input.context.remove(resumeAtKey);
    for (const [index, stage] of this.#stages.entries()) {
      const failed = stage.find((candidate) => candidate.label === label);
      if (failed) return this.#runStep(index, failed, input, false, true);
    }
    throw new WaybillError("pipeline.changed", {
      message: `This document failed in the component ${String(label)}, which the pipeline no longer has.`,
      hint: "Put the component back to resume the document, or save its body and submit it again.",
    });
  }

  enter(index: number, message: Message, recoverable: boolean): Pending {
    const stage = this.#stages[index];
    if (stage === undefined) return this.#finish(recoverable ? { message, recoverable } : { message });
    if (stage.length > 1) return this.#probe(index, stage, message, recoverable);
    return this.#runStep(index, stage[0]!, message, recoverable, false);
  }

  async #probe(index: number, stage: Stage, message: Message, recoverable: boolean): Promise<void> {
    for (const candidate of stage) {
      const recognised = (await candidate.step.probe?.(message, this.#run)) ?? true;
      if (recognised) return this.#runStep(index, candidate, message, recoverable, false);
    }
    throw notRecognised(stage.map(({ label }) => label));
  }

  #runStep(
    index: number,
    { label, step }: LabelledStep,
    message: Message,
    recoverable: boolean,
    alone: boolean,
  ): Pending {
    let emitted = false;
    const next = (document: Disassembled): Pending => {
      emitted = true;
      if (document.error !== undefined) return this.#emitFailure(label, document.message, document.error);
      return this.enter(index + 1, document.message, recoverable || document.recoverable === true);
    };
    if (!(step.recovers?.(message, recoverable) ?? recoverable)) return step.run(message, this.#run, next, alone);

    const recover = (error: unknown): Pending => {
      // Once some of a message has gone on, suspending the whole of it would deliver that part twice.
      if (emitted || !isBadInput(error)) throw error;
      return this.#emitFailure(label, message, error);
    };
    try {
      return step.run(message, this.#run, next, alone)?.catch(recover);
    } catch (error) {
      return recover(error);
    }
  }

  #emitFailure(label: string, { context, parts }: Message, error: unknown): Pending {
    const message = { context: context.clone().write(resumeAtKey, label), parts };
    return this.#finish({ message, error, recoverable: true });
  }

  #finish(document: Disassembled): Pending {
    this.#finished++;
    try {
      return this.#emit(document)?.catch((error: unknown) => this.#passBack(error));
    } catch (error) {
      return this.#passBack(error);
    }
  }

  #passBack(error: unknown): never {
    this.#callerFailed = true;
    throw error;
  }

  /** Says where in a batch to look, as the lines of a document that was split off are not those of the input. */
  placed(error: unknown): unknown {
    if (this.#finished === 0 || this.#callerFailed || !isBadInput(error)) return error;
    const { code, hint, symbol, file, line, column } = error;
    const message = `${error.message} This came after document ${this.#finished} of the batch.`;
    return new WaybillError(code, { message, hint, symbol, file, line, column, cause: error });
  }
}

function withOwnContexts({ context, parts }: Message): Message {
  return { context: context.clone(), parts: parts.map((part) => ({ ...part, context: part.context?.clone() })) };
}

export function notRecognised(tried: readonly string[]): WaybillError {
  return new WaybillError("pipeline.not-recognised", {
    message: `No disassembler recognises the message. These were tried: ${tried.join(", ")}.`,
    hint: "Check how the message begins against their schemas, or add a disassembler for its format.",
  });
}

function severalResults(pipeline: string): WaybillError {
  return new WaybillError("pipeline.several-results", {
    message: `A component of the send pipeline ${pipeline} made more than one message.`,
    hint: "Return one message, with several parts if need be.",
  });
}

function noAssembler(pipeline: string): WaybillError {
  return new WaybillError("pipeline.no-assembler", {
    message: `The send pipeline ${pipeline} was given several messages, and has no assembler to make them one.`,
    hint: "Add an XML assembler with an envelope, or a flat-file assembler.",
  });
}
