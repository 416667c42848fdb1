import type { Env, Label, Language, Problem, Shape, TaskOutcome } from "../model.ts";
import type { Ending, Pause, Send, StepInput, StepResult, StepRun } from "../orchestration.ts";
import { Inbox } from "./inbox.ts";
import type { Plan } from "./plan.ts";
import type { Attempt, Awaited, Committed, Outgoing, Progress, State } from "./state.ts";

const sliceMs = 5;
/** Each step saves the whole state, so a large one is given longer. Otherwise a long loop would do little but save. */
const stateLengthPerMs = 20_000;
const sendsPerStep = 256;
const traceEnds = 100;

/** An exception on its way out through the shapes. Those that it passes stay as they are, to be resumed. */
export class Thrown {
  readonly exception: unknown;
  readonly shape: Label;

  constructor(exception: unknown, shape: Label) {
    this.exception = exception;
    this.shape = shape;
  }
}

/** An `exit` on its way out to the shape that it ends. */
export class Exit {
  readonly target: number;

  constructor(target: number) {
    this.target = target;
  }
}

/** What the enclosing shapes mean for one. */
export interface Around {
  readonly turn: Turn;
  /** Runs a shape as far as it can go. False means that it waits, or that the instance has halted. */
  readonly run: (shape: Shape, progress: Progress, around: Around) => Promise<boolean>;
  readonly branch: string;
  /** The earliest deadline of the scopes. What happens after it is too late. */
  readonly horizon: number;
  /** Of the nearest scope that is not atomic. */
  readonly unacknowledged: () => Awaited[];
  /** Of the nearest transaction, if it remembers them. */
  readonly committed: Committed[] | undefined;
  readonly attempt: Attempt | undefined;
  /** It is inside a finally, which a resume may begin again. */
  readonly isGuarded?: boolean;
}

export function progressIn(progress: Progress, found: Progress[] = []): Progress[] {
  found.push(progress);
  if (progress.inner) progressIn(progress.inner, found);
  for (const branch of progress.branches ?? []) if (branch) progressIn(branch, found);
  return found;
}

/** One step of one instance, and the effects that it has had so far. */
export class Turn {
  readonly plan: Plan;
  readonly language: Language;
  readonly input: StepInput;
  readonly state: State;
  readonly env: Env;
  readonly inbox: Inbox;
  readonly sends: Send[] = [];
  readonly starts: StepResult["starts"][number][] = [];
  readonly trace: string[] = [];
  /** The tasks that this step has come to. Each must wait for the next step, is running, or has ended. */
  readonly tasks = new Map<Progress, "later" | { readonly outcome: TaskOutcome }>();
  readonly runningTasks: Promise<unknown>[] = [];
  halt: Ending | Extract<Pause, { status: "suspended" }> | undefined;
  /** A branch that has had its turn might go further now. */
  isUnsettled = false;
  hasYielded = false;
  waitsFor: string[] = [];
  wakeAt: number | undefined;
  waitingAt: Label[] = [];
  readonly #sliceEnd: number;
  /** The refused sends that have thrown. */
  readonly #refusals: number[] = [];

  constructor(plan: Plan, input: StepInput, state: State, run: StepRun) {
    this.plan = plan;
    this.language = plan.process.language;
    this.input = input;
    this.#sliceEnd = performance.now() + Math.max(sliceMs, (input.snapshot?.data.length ?? 0) / stateLengthPerMs);
    this.state = state;
    this.env = { values: state.variables.values, instanceId: input.instanceId, now: input.now, run };
    let reserved: string[] = [];
    for (const { attempt } of progressIn(state.root)) if (attempt) reserved = reserved.concat(attempt.taken);
    this.inbox = new Inbox(input, state.waitedFor ?? [], reserved);
  }

  get hasHadItsShare(): boolean {
    return this.sends.length + this.starts.length >= sendsPerStep || performance.now() > this.#sliceEnd;
  }

  beginPass(): void {
    this.isUnsettled = false;
    this.waitsFor = [];
    this.wakeAt = undefined;
    this.waitingAt = [];
  }

  wait(shape: Label, key?: string): false {
    if (!this.waitingAt.includes(shape)) this.waitingAt.push(shape);
    if (key !== undefined && !this.waitsFor.includes(key)) this.waitsFor.push(key);
    return false;
  }

  wakeBy(time: number): false {
    this.wakeAt = Math.min(this.wakeAt ?? Infinity, Math.max(time, this.input.now));
    return false;
  }

  /** Ends the step, and asks for the next at once. */
  yieldAt(shape: Label): false {
    this.hasYielded = true;
    return this.wait(shape) || this.wakeBy(this.input.now);
  }

  suspend(code: string, reason: string): false {
    this.halt = { status: "suspended", code, reason };
    return false;
  }

  record({ name, isTraced }: Label): void {
    if (isTraced && this.trace.push(name) > 2 * traceEnds) this.trace.splice(traceEnds, 2, "…");
  }

  pass({ designed }: Label): void {
    if (designed) this.env.run.watcher?.passed(designed, this.env, () => (this.state.notes ??= {}));
  }

  /** Gives a way to take back what is reported to BAM from now on. */
  markReports(): () => void {
    const { env, state } = this;
    const [count, notes] = [env.run.activities?.length ?? 0, state.notes && { ...state.notes }];
    return () => {
      env.run.activities?.splice(count);
      state.notes = notes;
    };
  }

  raise(problem: Problem, shape: Label): Thrown {
    return new Thrown(this.language.exceptionFor(problem), shape);
  }

  /** Publishes all of them, or throws and publishes none. */
  publish(messages: readonly Outgoing[]): void {
    for (const refused of this.input.refusedSends) {
      if (this.#refusals.includes(refused)) continue;
      const earlier = this.#refusals.filter((other) => other < refused).length;
      const outgoing = messages[refused - earlier - this.sends.length];
      if (!outgoing) continue;
      this.#refusals.push(refused);
      const type = outgoing.message.context.text("BTS.MessageType") ?? "the message";
      const message = `Nothing subscribes to ${type} from the port ${outgoing.port.name}.`;
      throw this.raise({ kind: "unrouted", message }, this.plan.shapes.get(outgoing.shape)!);
    }
    for (const { port, message, isReply, token } of messages) {
      // One with a token is kept to be sent again, and the node writes on what it is given.
      const context = token === undefined ? message.context : message.context.clone();
      this.sends.push({ port, message: { context, parts: message.parts }, isReply });
    }
  }
}
