import type { Scalar } from "../../messages/index.ts";
import type { PortName } from "../orchestration.ts";
import { Variables, type HeldMessage } from "./values.ts";

/** All that an instance is. It mirrors the shapes that are running, so a loop does not grow it. */
export interface State {
  readonly variables: Variables;
  readonly root: Progress;
  isActivated?: boolean;
  /** Those of its watcher. */
  notes?: Record<string, string>;
  /** By the id of their receive, activating messages that a transaction may have to be given again. */
  activators?: Record<number, HeldMessage>;
  /** How many tokens it has made. */
  tokens?: number;
  /** The last that each branch sent through each operation. */
  requests?: Request[];
  /** The last that each branch received through each operation. */
  callers?: Caller[];
  /** The keys that it waited for at the end of its last step. */
  waitedFor?: readonly string[] | undefined;
}

export function newState(parameters: unknown[] = []): State {
  return { variables: new Variables(parameters), root: {} };
}

/** How far one shape has come. */
export interface Progress {
  /** It is past its breakpoint, and at 2 it is in the trace too. */
  begun?: 1 | 2;
  /** Which of its shapes, branches or handlers is running. */
  at?: number | undefined;
  inner?: Progress | undefined;
  /** Of a parallel, where one that has ended is null, or the open rounds of an `each`. */
  branches?: (Progress | null)[];
  until?: number | undefined;
  /** Of a listen: the branch that fires then. */
  timer?: number | undefined;

  isOpen?: boolean;
  /** Variables that no other synchronized scope may use for now. */
  holds?: readonly number[] | undefined;
  /** The scope's body or handler has ended, and it waits only for acknowledgements. */
  isEnding?: boolean;
  unacknowledged?: Awaited[];
  committed?: Committed[];
  /** What is still to be compensated, from the end. */
  undoing?: Committed[] | undefined;
  /** The exception that goes on once that is done, and the id of the shape that threw it. */
  fault?: { readonly exception: Variables; readonly shape: number } | undefined;
  attempt?: Attempt | undefined;
  retries?: number;
  /** Of one round of an `each`: that shape's id, its number, and its values while it is not running. */
  round?: { readonly of: number; readonly number: number; readonly own: Variables } | undefined;
  /** Of a task. */
  key?: string;
  /** Of a finally whose cleanup is still owed: its own id. */
  guard?: number | undefined;
  /** Its cleanup has thrown, so it is not run again to unwind. */
  hasFailed?: boolean;
  /** The exit that goes on after the cleanup. */
  exit?: number | undefined;
  /** It has been interrupted, and runs only the cleanups inside it. */
  isUnwinding?: boolean;
}

/** A transaction that can be compensated. */
export interface Committed {
  readonly scope: number;
  readonly variables: Variables;
  readonly inner: Committed[];
}

/** One run of an atomic scope. */
export interface Attempt {
  /** The values that its shared variables had. */
  readonly before: Variables;
  readonly outbox: Outgoing[];
  readonly starts: { readonly orchestration: string; readonly data: string; readonly messages: HeldMessage[] }[];
  /** The ids of the messages that it has read. They stay unread until it commits. */
  readonly taken: string[];
}

/** One side's end of a two-way operation. */
export interface Line {
  readonly port: number;
  readonly operation: string;
  /** Which branch of which parallels. */
  readonly branch: string;
}

export interface Outgoing {
  readonly shape: number;
  readonly port: PortName;
  readonly message: HeldMessage;
  readonly isReply?: boolean | undefined;
  /** What comes back is addressed to it. */
  readonly token?: string | undefined;
  /** Of a request. Anything else with a token awaits an acknowledgement. */
  readonly line?: Line | undefined;
}

export interface Awaited extends Outgoing {
  readonly token: string;
  /** It is sent again if the instance goes on waiting for it, as it does when it is resumed. */
  hasFailed?: boolean;
}

export type Request = Awaited & { readonly line: Line };

export interface Caller {
  readonly line: Line;
  /** What a reply must promote to reach it. */
  readonly address: Readonly<Record<string, Scalar>>;
}
