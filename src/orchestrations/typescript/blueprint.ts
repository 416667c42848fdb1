// What the compiler makes of an orchestration: a tree of steps as plain data, and a list of functions in its module.
// A node can thus know the process without running any of its author's code.
import type { Compiled } from "../../base/index.ts";
import type { PortDeclaration } from "./api.ts";

/** The number of a variable in its orchestration's frame. */
export type Slot = number;
export const inputsSlot: Slot = 0;
export const resultSlot: Slot = 1;

/** A place in `Built.code`. */
export type CodeIndex = number;

export interface StepLabel {
  readonly name: string;
  readonly line: number;
  readonly column: number;
  readonly isTraced: boolean;
}

type Of<Kind extends string, Fields = unknown> = StepLabel & { readonly kind: Kind } & Readonly<Fields>;

export interface SetStep {
  readonly name: string;
  readonly slot: Slot;
  readonly properties: readonly string[];
}

export interface PortRef extends PortDeclaration {
  readonly name: string;
  /** The port is that input of the orchestration. */
  readonly parameter?: number;
}

interface Exchange {
  port: PortRef;
  operation: string | undefined;
  initializes: readonly SetStep[];
  follows: readonly SetStep[];
}

export type SendStep = Of<
  "send",
  Exchange & {
    role: "one-way" | "request" | "response";
    confirms: boolean;
    /** `message`, and those of `port`, `address`, `transport`, `promote` and `fault` that are given. */
    operands: Partial<Record<string, Slot>>;
  }
>;

export type ReceiveStep = Of<
  "receive",
  Exchange & {
    activates: boolean;
    isResponse: boolean;
    type: string | undefined;
    filter: string | undefined;
    result: Slot;
  }
>;

export type DelayStep = Of<"delay", { time: Slot; isTimeout: boolean }>;

/** An orchestration as its caller names it. With no `from`, it is a variable of the same file. */
export interface Reference {
  readonly name: string;
  readonly from: string | undefined;
}

/** `kept` are copied for its body when the work is done, to slots that are in a row. */
export interface Undoing {
  readonly body: Step;
  readonly kept: readonly { readonly from: Slot; readonly to: Slot }[];
}

interface ScopeFields {
  body: Step;
  timeout: Slot | undefined;
  isAtomic: boolean;
  retries: boolean;
  compensates: boolean;
  shares: readonly Slot[] | undefined;
  handlers: readonly { readonly type: string; readonly error: Slot; readonly body: Step }[];
  compensation: Undoing | undefined;
}

interface Invocation {
  /** An .odx is called by its name. */
  callee: Reference | string;
  inputs: Slot;
  /** For each input, the port that it may be. */
  ports: readonly (PortRef | null)[];
}

export type Step =
  | SendStep
  | ReceiveStep
  | DelayStep
  /** Without code it only forgets. */
  | Of<"code", { code: CodeIndex | undefined; forgets: readonly Slot[] }>
  | Of<"sequence", { steps: readonly Step[]; mark?: number }>
  | Of<"exit", { mark: number }>
  /** The first branch whose `upTo` is at least the number in `choice`. */
  | Of<"decide", { choice: Slot; branches: readonly { readonly upTo: number; readonly body: Step }[] }>
  | Of<"loop", { when: CodeIndex | undefined; body: Step; mark: number }>
  | Of<"try", { body: Step; error: Slot; handler: Step }>
  | Of<"finally", { body: Step; cleanup: Step }>
  | Of<"parallel", { steps: readonly Step[] }>
  /** `own` are the slots that each round has to itself. The first is its number. */
  | Of<"each", { items: Slot; concurrency: Slot | undefined; own: readonly Slot[]; body: Step }>
  | Of<"listen", { branches: readonly { readonly trigger: ReceiveStep | DelayStep; readonly body: Step }[] }>
  | Of<"scope", ScopeFields>
  | Of<"compensation", Undoing>
  | Of<"compensate", { target: string | undefined }>
  | Of<"correlate", { set: SetStep; values: Slot | undefined }>
  /** Its code gives the work and the options. */
  | Of<"task", { code: CodeIndex; result: Slot }>
  /** One of `operations`, on the artifact that it names. */
  | Of<"operation", { operation: string; artifact: string; inputs: Slot; result: Slot }>
  /** Its code gives the callee's `Built`. */
  | Of<"call", Invocation & { code: CodeIndex; result: Slot }>
  | Of<"start", Invocation>
  | Of<"suspend" | "terminate", { reason: Slot }>;

export type StepOf<Kind extends Step["kind"]> = Extract<Step, { readonly kind: Kind }>;

export interface Blueprint {
  readonly file: string;
  /** Its variable in the file, and `default` if it is that export. */
  readonly names: readonly string[];
  readonly body: Step;
  /** A message starts it. */
  readonly isActivated: boolean;
  /** By slot, for people. A value in the middle of an expression has no name, and only a correlation has properties. */
  readonly variables: readonly {
    readonly name: string | undefined;
    readonly line: number;
    readonly properties?: readonly string[] | undefined;
  }[];
  /** The code given to `flow.csharp`. */
  readonly csharp: readonly (StepLabel & { readonly code: string })[];
  /** It names something of .NET: a type with a dot in its name, an exception, a port type or an .odx. */
  readonly usesDotNet: boolean;
  /** The names given to `flow.message`. */
  readonly messageTypes: readonly (StepLabel & { readonly type: string })[];
}

/** All the orchestrations in one module and its imports. */
export interface Blueprints {
  readonly entry: string;
  readonly all: readonly Blueprint[];
  /** For each of the author's files, the files that its imports stand for. */
  readonly imports: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** None of its code can run for long, or do anything but move values about. */
  readonly isTame: boolean;
}

/** The variables of one orchestration in one instance, as compiled code reaches them. */
export interface Frame {
  get(slot: Slot): unknown;
  set(slot: Slot, value: unknown): void;
}

/** What stands in a built module in the place of `orchestration(…)`. */
export interface Built {
  readonly code: readonly ((frame: Frame, tools: unknown) => unknown)[];
  /** Those of the module that it names, so that a saved error is restored as what it was. */
  readonly classes: () => readonly unknown[];
}

/** What a module's builder needs to compile the orchestrations in it. */
export interface Translator {
  /** The text to build in the place of a file's, if it holds orchestrations. */
  translate(path: string, text: string): string | undefined;
  finish(entry: string, imports: Blueprints["imports"]): Compiled<Blueprints>;
}
