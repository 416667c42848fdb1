// How a pipeline calls a component that is written in C#.
import { WaybillError, type RelayedLogger } from "../../base/index.ts";
import { describeFailure, overrideOf, Stream } from "../../dotnet/index.ts";
import { mapBodies, type Body, type Message } from "../../messages/index.ts";
import { loadValidation } from "../../schemas/index.ts";
import { seekable } from "../bodies.ts";
import type { Disassembled, PipelineRun } from "../pipeline.ts";
import type { PlannedComponent } from "../plan.ts";
import { notRecognised } from "../runner.ts";
import type { Step } from "../step.ts";
import { withoutSecrets } from "../user-step.ts";
import { inOwnTurn } from "./blocking.ts";
import { BaseMessage } from "./messages.ts";
import { PipelineContext, type Position } from "./pipeline-context.ts";
import { PropertyBag, type PropertyValues } from "./properties.ts";
import { destinationKey, suspendQueue, type Role, type StandardInstance } from "./standard-types.ts";

/** What the components of one application share while they run. */
export interface Shared {
  readonly values: PropertyValues;
  readonly log: RelayedLogger;
  /** Some of the compiled code calls standard components. */
  callsStandard: boolean;
}

/** A component's class, compiled, in its place in a pipeline. */
export interface Compilation {
  readonly name: string;
  readonly planned: PlannedComponent;
  readonly position: Position;
  readonly roles: ReadonlySet<Role>;
  readonly sensitiveKeys: readonly string[];
  readonly create: () => unknown;
}

/** One object of a component's class, at work on one message. */
class Session {
  readonly context: PipelineContext;
  readonly #compilation: Compilation;
  readonly #shared: Shared;
  #instance: StandardInstance | undefined;

  constructor(compilation: Compilation, shared: Shared, run: PipelineRun) {
    this.#compilation = compilation;
    this.#shared = shared;
    this.context = new PipelineContext(compilation.position, shared.values, run);
  }

  async take(message: Message): Promise<BaseMessage> {
    const { run, values } = this.context;
    return new BaseMessage(values, await mapBodies(message, (body) => seekable(body, run.spool)), run);
  }

  /** Calls the class's own method, or else the one that it inherits from a standard component. */
  async call<Method extends keyof typeof slots>(
    method: Method,
    ...input: BaseMessage[]
  ): Promise<ReturnType<StandardInstance[Method]>> {
    const work = (): unknown => this.#guarded(() => this.#invoke(slots[method], method, this.context, ...input));
    if (this.#shared.callsStandard) await loadValidation();
    return (this.#shared.callsStandard ? inOwnTurn(work) : work()) as ReturnType<StandardInstance[Method]>;
  }

  /** Reads the streams of a message that the component gave. */
  async give(output: unknown): Promise<Disassembled> {
    const { name, sensitiveKeys } = this.#compilation;
    if (!(output instanceof BaseMessage)) throw this.#failure("gave a message that its message factory did not make.");
    const bodies: Body[] = [];
    for (const [, { rest }] of output.ordered)
      bodies.push(rest instanceof Stream ? await this.context.run.spool.collect(this.#chunksOf(rest)) : rest);
    const message = this.#guarded(() => output.toMessage(bodies));
    const { recoverable, error: cause } = output;
    if (message.context.text(destinationKey) !== suspendQueue)
      return withoutSecrets(name, { message, recoverable }, sensitiveKeys);
    message.context.remove(destinationKey);
    const reason = `The component ${name} rejected the document${cause ? `: ${cause.message}` : "."}`;
    const error = new WaybillError("pipeline.rejected", { message: reason, symbol: name });
    return withoutSecrets(name, { message, error }, sensitiveKeys);
  }

  #invoke(slot: string, method: keyof typeof slots | "load", ...values: unknown[]): unknown {
    if (!this.#instance) {
      const { create, roles, planned } = this.#compilation;
      this.#instance = create() as StandardInstance;
      if (roles.has("IPersistPropertyBag")) this.#invoke("Load/2", "load", new PropertyBag(planned.settings), 0);
    }
    const own = overrideOf(this.#instance, slot);
    return own ? own(this.#instance, ...values) : Reflect.apply(this.#instance[method], this.#instance, values);
  }

  *#chunksOf(stream: Stream): Iterable<Uint8Array> {
    const chunks = stream.chunks()[Symbol.iterator]();
    for (let next; !(next = this.#guarded(() => chunks.next())).done;) yield next.value;
  }

  #guarded<T>(work: () => T): T {
    this.#shared.log.target = this.context.run.log;
    try {
      return work();
    } catch (error) {
      throw error instanceof WaybillError ? error : this.#failure(`threw ${describeFailure(error)}`, error);
    }
  }

  #failure(what: string, cause?: unknown): WaybillError {
    const { name } = this.#compilation;
    return new WaybillError("pipeline.component-failed", {
      message: `The component ${name} ${what}`,
      symbol: name,
      cause,
    });
  }
}

/** Where a C# class keeps its own version of each method of `StandardInstance`. */
const slots = {
  execute: "Execute/2",
  probe: "Probe/2",
  disassemble: "Disassemble/2",
  next: "GetNext/1",
  addDocument: "AddDocument/2",
  assemble: "Assemble/1",
} as const;

function executing(compilation: Compilation, shared: Shared): Step {
  return {
    async run(message, run, emit) {
      const session = new Session(compilation, shared, run);
      const output = await session.call("execute", await session.take(message));
      if (output !== null) await emit(await session.give(output));
    },
  };
}

function disassembling(compilation: Compilation, shared: Shared): Step {
  // The object that recognised a message goes on to split it, with whatever it learnt and changed as it looked.
  const probed = new WeakMap<Message, readonly [Session, BaseMessage]>();
  const probe = async (message: Message, run: PipelineRun): Promise<boolean> => {
    const session = new Session(compilation, shared, run);
    const input = await session.take(message);
    const isRecognised = !compilation.roles.has("IProbeMessage") || (await session.call("probe", input));
    if (isRecognised) probed.set(message, [session, input]);
    return isRecognised;
  };
  return {
    probe,
    async run(message, run, emit, alone) {
      if (!probed.has(message) && !(await probe(message, run))) throw notRecognised([compilation.name]);
      const [session, input] = probed.get(message)!;
      probed.delete(message);
      session.context.isResumed = alone;
      await session.call("disassemble", input);
      for (let output; (output = await session.call("next")) !== null;) await emit(await session.give(output));
    },
  };
}

function assembling(compilation: Compilation, shared: Shared): Step {
  const assemble = async (messages: readonly Message[], run: PipelineRun): Promise<Disassembled | undefined> => {
    const session = new Session(compilation, shared, run);
    for (const message of messages) await session.call("addDocument", await session.take(message));
    const output = await session.call("assemble");
    return output === null ? undefined : session.give(output);
  };
  return {
    async run(message, run, emit) {
      const assembled = await assemble([message], run);
      if (assembled) await emit(assembled);
    },
    async gather(first, run, others) {
      const assembled = await assemble([first, ...others], run);
      if (assembled && assembled.error === undefined) return assembled.message;
      const message = `The component ${compilation.name} made no message of the ones that it was given.`;
      throw assembled?.error ?? new WaybillError("pipeline.component-failed", { message, symbol: compilation.name });
    },
  };
}

export const stepsByRole: Partial<Record<Role, typeof executing>> = {
  IComponent: executing,
  IDisassemblerComponent: disassembling,
  IAssemblerComponent: assembling,
};
