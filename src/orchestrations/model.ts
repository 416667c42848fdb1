// The process model that every front end builds: a tree of shapes with compiled expressions.
import type { Place } from "../base/index.ts";
import type { Filter, Message, Scalar } from "../messages/index.ts";
import type { HeldMessage } from "./engine/values.ts";
import type { LogicalPort, PortName, StepRun, VariableName } from "./orchestration.ts";
import type { Designed } from "./watcher.ts";

export interface Process {
  readonly name: string;
  readonly ports: readonly LogicalPort[];
  /** Its parameters are its first variables. An orchestration that it calls stands in it as a scope. */
  readonly root: Scope;
  readonly variables?: readonly VariableName[];
  readonly language: Language;
  readonly runsUserCode: boolean;
}

/** What an expression works on. */
export interface Env {
  /** Every variable of the process, by its number. One that has no value is null or absent. */
  readonly values: unknown[];
  readonly instanceId: string;
  /** When the step began. */
  readonly now: number;
  readonly run: StepRun;
}

export type Expression<T> = (env: Env) => T;

/** A failure that the engine raises, for a handler to catch. */
export type Problem =
  | { readonly kind: "timeout" | "unrouted" | "correlation" | "misuse" | "unexpected-reply"; readonly message: string }
  | { readonly kind: "undelivered" | "request-failed"; readonly message: string; readonly notice: Message }
  | { readonly kind: "fault"; readonly message: string; readonly name: string; readonly reply: HeldMessage };

/** The exceptions and objects of a front end's language. */
export interface Language {
  /** A compensation does without the variables that cannot be saved. Otherwise they are an error. */
  readonly dropsUnsaved?: boolean;
  exceptionFor(problem: Problem): unknown;
  /** What handlers see of something that an expression threw. */
  caught(error: unknown): unknown;
  describe(exception: unknown): string;
  /** If the exception asks an atomic scope to run again: after how long, where it says. */
  retryAsked(exception: unknown): { readonly afterMs: number | undefined } | undefined;
  /** Gives JSON data. It is asked only for what `Variables` cannot save by itself. */
  save(objects: readonly unknown[], placeOf: (message: HeldMessage) => number): unknown;
  restore(saved: unknown, messages: readonly HeldMessage[]): unknown[];
}

export interface Label {
  /** Unique in its process, and the same each time that its source is compiled. */
  readonly id: number;
  readonly name: string;
  readonly at: Place;
  /** False for what is only a part of the shape that has this name. */
  readonly isTraced: boolean;
  /** Its statements or conditions as they are written, for drawing it. */
  readonly code?: (() => string | undefined) | undefined;
  readonly designed?: Designed | undefined;
}

type Of<Kind extends string, Fields> = Label & { readonly kind: Kind } & Readonly<Fields>;

/** How messages leave through a port. It is data, as it can be changed and handed to another instance. */
export interface PortSettings {
  readonly name: PortName;
  readonly promotes: Readonly<Record<string, Scalar>>;
  readonly writes: Readonly<Record<string, Scalar>>;
  readonly isDynamic: boolean;
  /** Each one-way send must be acknowledged. */
  readonly notifies: boolean;
  /** Of a self-correlating port: it names the instance that the port leads to. */
  readonly token?: string | undefined;
}

export interface Port {
  /** Holds its settings once they have been changed, or if it is a parameter. */
  readonly variable: number;
  readonly settings: PortSettings;
  readonly isSelfCorrelating: boolean;
}

export interface CorrelationSet {
  readonly name: string;
  readonly variable: number;
  readonly properties: readonly string[];
}

interface Exchange {
  port: Port;
  operation: string;
  role: "one-way" | "request" | "response";
  initializes: readonly CorrelationSet[];
  follows: readonly CorrelationSet[];
  /** What is known of the message before anything runs, for exporting. */
  carries?: Carried;
}

interface Carried {
  readonly messageType: string | undefined;
  readonly variable?: string;
  /** The operation's fault that it is. */
  readonly fault?: string | undefined;
  readonly hasMoreParts?: boolean;
}

export type Send = Of<
  "send",
  Exchange & {
    /** Gives it a context of its own, in which only its type and its fields are promoted. */
    message: Expression<Message>;
    /** Whom a response goes to, where the front end pairs responses with requests itself. */
    caller?: Expression<Readonly<Record<string, Scalar>>>;
  }
>;

export type Receive = Of<
  "receive",
  Exchange & {
    activates: boolean;
    /** Undefined for a direct port. */
    boundPort: PortName | undefined;
    filter: Filter;
    /** The front end remembers who sent a request, and names them in the `caller` of the response. */
    keepsCaller?: boolean;
    /** Why a response is not the one expected, if it is not. */
    refuse?: (env: Env, response: HeldMessage) => Problem | undefined;
    /** Stores the message, and gives a way to read its properties. */
    accept: (env: Env, message: HeldMessage) => (property: string) => Scalar | undefined;
  }
>;

export type Delay = Of<"delay", { until: (env: Env, now: number) => number }>;

export interface Handler {
  catches(exception: unknown, env: Env): boolean;
  /** Takes the exception. */
  readonly variable: number;
  readonly body: Shape;
}

export interface Transaction {
  /** Becomes true at its commit. */
  readonly outcome: number;
  readonly compensation: Shape | undefined;
  /** False if nothing could compensate those inside it, so that they need not be remembered. */
  readonly remembersInner: boolean;
  readonly atomic: { readonly retries: boolean } | undefined;
}

export type Scope = Of<
  "scope",
  {
    /** Its variables and those of the scopes inside it. They lose their values when it ends. */
    variables: { readonly from: number; readonly to: number };
    body: Shape;
    handlers: readonly Handler[];
    transaction: Transaction | undefined;
    deadline: Delay["until"] | undefined;
    /** Of a synchronized or atomic scope: the outer variables that it uses, and has to itself while it runs. */
    shares: readonly number[] | undefined;
  }
>;

export interface Branch {
  readonly when: Expression<boolean>;
  readonly body: Shape;
  /** For drawing it: it has no condition of its own. */
  readonly isElse?: boolean;
}

export type Listen = Of<
  "listen",
  {
    branches: readonly { readonly trigger: Receive | Delay; readonly body: Shape }[];
    /** It ends with no branch as soon as this holds. An action that makes it hold must be one that `signals`. */
    until?: Expression<boolean>;
  }
>;

/** Work outside the instance. All that came before it is committed first, so a crash repeats nothing else. */
export type Task = Of<
  "task",
  {
    /** `key` is the same at every attempt, and they count from 1. */
    run: (env: Env, key: string, attempt: number) => Promise<TaskOutcome>;
  }
>;

/** `accept` stores its result. */
export type TaskOutcome =
  { readonly accept: (env: Env) => void } | { readonly error: unknown; readonly retryAfterMs: number | undefined };

/** Runs its body once for each number below `count`, in rounds that go on side by side. */
export type Each = Of<
  "each",
  {
    count: Expression<number>;
    /** The most rounds at once. */
    concurrency: Expression<number>;
    /** Each round has values of its own for these. The first holds its number. */
    variables: readonly number[];
    body: Shape;
  }
>;

/** Its cleanup runs however its body ends, unless the instance is terminated. */
export type Finally = Of<
  "finally",
  {
    body: Shape;
    cleanup: Shape;
    /** The cleanup runs only if the body is stopped from outside, as when another branch throws. */
    onlyIfStopped?: boolean;
  }
>;

export type Shape =
  | Send
  | Receive
  | Delay
  | Listen
  | Scope
  | Task
  | Each
  | Finally
  /** Ends the enclosing shape that has this id, as `break`, `continue` and `return` do. */
  | Of<"exit", { target: number }>
  | Of<"sequence", { shapes: readonly Shape[] }>
  | Of<"parallel", { shapes: readonly Shape[] }>
  /**
   * An expression, an assignment, a throw, or a transform, which names its `map` to be drawn. One that `signals` may let
   * other branches go on.
   */
  | Of<"action", { run: Expression<unknown>; signals?: boolean; map?: string }>
  | Of<"decide", { branches: readonly Branch[] }>
  /** It may not yield while a variable holds what cannot be saved. */
  | Of<"loop", { when: Expression<boolean>; body: Shape; mayYield: boolean }>
  /** Of one scope directly inside the current transaction, by its id, or else of them all. */
  | Of<"compensate", { scope: number | undefined }>
  | Of<"suspend" | "terminate", { reason: Expression<string> }>
  | Of<"start", { orchestration: string; parameters: Expression<unknown[]> }>;

export type ShapeOf<Kind extends Shape["kind"]> = Extract<Shape, { readonly kind: Kind }>;

/** A scope with no handler, transaction or deadline. */
export function bareScope(label: Label, variables: Scope["variables"], body: Shape): Scope {
  return {
    ...label,
    kind: "scope",
    variables,
    body,
    handlers: [],
    transaction: undefined,
    deadline: undefined,
    shares: undefined,
  };
}

export function childrenOf(shape: Shape): readonly Shape[] {
  switch (shape.kind) {
    case "sequence":
    case "parallel":
      return shape.shapes;
    case "decide":
      return shape.branches.map(({ body }) => body);
    case "listen":
      return shape.branches.flatMap(({ trigger, body }) => [trigger, body]);
    case "loop":
    case "each":
      return [shape.body];
    case "finally":
      return [shape.body, shape.cleanup];
    case "scope":
      return [shape.body, ...shape.handlers.map(({ body }) => body), shape.transaction?.compensation ?? []].flat();
    default:
      return [];
  }
}

/** The shape and all that is inside it. */
export function shapesIn(shape: Shape): Shape[] {
  return [shape, ...childrenOf(shape).flatMap(shapesIn)];
}
