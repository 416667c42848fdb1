import type { ActivityEvent, ActivityLog, Limits, Logger } from "../base/index.ts";
import type { Filter, Message, Spool } from "../messages/index.ts";
import type { Figure } from "./drawing.ts";
import type { PolicyTrace } from "../rules/index.ts";
import type { Notes, Watcher } from "./watcher.ts";
import type { Process } from "./model.ts";

/**
 * A compiled orchestration, from any front end. It knows nothing of the store or of bindings: it says which messages
 * it can take, and moves one instance on at a time.
 */
export interface Orchestration extends Contract {
  /** It calls code that may never return, such as helper classes or scripts, so it never runs on a node's main thread. */
  readonly runsUserCode: boolean;
  /** The names at which a breakpoint can be set. */
  readonly shapes: readonly string[];
  /** The ids by which tracking profiles can name its shapes. */
  readonly designedShapes?: readonly string[];
  draw?(): readonly Figure[];
  /** The model that it runs. */
  readonly process?: Process;
  /** Promotes what its receives go by, on a message that has come through one of its ports. */
  readonly recognize?: (port: string, message: Message, limits: Limits) => Promise<void>;
  /** Runs until the instance must wait, ends, or has done a fair share of work. It may be run again with the same input. */
  step(input: StepInput, run: StepRun): Promise<StepResult>;
}

/** What routing needs. It is plain data, as it is stored for as long as an instance of its version lives. */
export interface Contract {
  /** The same in every version, such as `Orders.ApproveOrder`. */
  readonly name: string;
  /** Its own, and those of the orchestrations that it calls. */
  readonly ports: readonly LogicalPort[];
  readonly activations: readonly Activation[];
  readonly slots: readonly Slot[];
  readonly variables?: readonly VariableName[] | undefined;
}

/** A variable, message or correlation set that its author named, for showing an instance to people. */
export interface VariableName {
  readonly name: string;
  readonly index: number;
  /** The properties of a correlation set. */
  readonly correlates?: readonly string[] | undefined;
}

export interface LogicalPort {
  /** The orchestration that declares it. */
  readonly owner: string;
  readonly name: string;
  /** Of its first message. */
  readonly direction: "receive" | "send";
  readonly twoWay: boolean;
  /** A `direct` port needs no physical one: its sends and filters say all. `fixed` is "specify now". A `role` port sends to parties' ports. */
  readonly binding: "later" | "dynamic" | "direct" | "role" | FixedBinding;
  /** The orchestration reads its messages by itself, so they need no XML pipeline and no deployed schema. */
  readonly isPassThrough?: boolean;
  /** What a port that receives offers, for when it is published as a service. */
  readonly operations?: readonly PortOperation[] | undefined;
}

export interface PortOperation {
  readonly name: string;
  readonly request: readonly OperationPart[];
  readonly response: readonly OperationPart[] | undefined;
  readonly faults: readonly { readonly name: string; readonly parts: readonly OperationPart[] }[];
}

/** A part of an operation's message. The body part is the first. */
export interface OperationPart {
  readonly name: string;
  /** Undefined if it may hold anything. */
  readonly messageType: string | undefined;
  /** The name of its type, if a schema defines that. */
  readonly schemaType: string | undefined;
}

export interface FixedBinding {
  readonly transportType: string;
  readonly address: string;
  /** .NET names. */
  readonly receivePipeline?: string | undefined;
  readonly sendPipeline?: string | undefined;
}

export type PortName = Pick<LogicalPort, "owner" | "name">;

/** The messages that some receives can take. */
interface Intake {
  /** Made from its content, so that it is the same in every version that has it. No two orchestrations share a slot's. */
  readonly id: string;
  /** If it is bound, only messages from its receive port match. */
  readonly port: PortName | undefined;
  /** `[[]]` matches everything. */
  readonly filter: Filter;
}

export interface Activation extends Intake {
  /**
   * The slots that follow what this receive initializes. A new instance subscribes to them with the values of its first
   * message, in that message's commit. A message that reaches an instance through one of them starts no other.
   */
  readonly convoy: readonly string[];
}

export interface Slot extends Intake {
  /** The properties whose values tell the instances apart. See `subscriptionKey`. */
  readonly correlates: readonly string[];
}

/** What an instance is between steps. */
export interface Snapshot {
  /** Everything but the messages, in a versioned format of its own. It refers to them by their place in `messages`. */
  readonly data: string;
  readonly messages: readonly Message[];
}

export interface Arrival {
  readonly message: Message;
  /** The instance's subscriptions that it matched. */
  readonly keys: readonly string[];
  /** The activation that it matched too, if it may start the instance. */
  readonly activation: string | undefined;
  /** When it was stored. One from before a deadline beats it. */
  readonly at: number;
}

export interface StepInput {
  readonly instanceId: string;
  /** Undefined for an instance that its first arrival activates. */
  readonly snapshot: Snapshot | undefined;
  /**
   * Unread messages, oldest first. Those that are not consumed are given again. A body that is not in memory is a
   * `FileBody`; a message that is only passed on should keep the `Body` object that it came with.
   */
  readonly arrivals: readonly Arrival[];
  /**
   * More are unread than are given, though for each key in the last `waitsFor` the oldest is. A receive that finds
   * nothing must then wait for the next step, and so must its deadline, unless it was waiting when this step began.
   */
  readonly hasMore: boolean;
  readonly now: number;
  /** This is a second run of the step, as nothing subscribed to these of its sends. They are counted from 0, those that
   * throw included. They must throw, and are not in the result. */
  readonly refusedSends: readonly number[];
  /** Names of shapes to suspend before. A step that starts at one runs it. */
  readonly breakpoints: readonly string[];
}

export interface StepRun extends ActivityLog {
  readonly watcher?: Watcher;
  readonly limits: Limits;
  readonly log: Logger;
  readonly spool: Spool;
}

export interface Send {
  /** The node addresses it to the physical port that this one is bound to, if any, and gives it its id. */
  readonly port: PortName;
  /** With a context of its own. */
  readonly message: Message;
  /** It is a reply or notice: if nobody waits for it, it is suspended rather than refused. */
  readonly isReply?: boolean | undefined;
}

export type Ending = { readonly status: "completed" } | { readonly status: "terminated"; readonly reason: string };

/** A suspended instance goes on from its snapshot when it is resumed, and keeps its subscriptions meanwhile. */
export type Pause =
  | { readonly status: "suspended"; readonly code: string; readonly reason: string }
  | {
      readonly status: "waiting";
      /** The keys that a receive waits on now. */
      readonly waitsFor: readonly string[];
      /** Its next deadline; `now` if it has only yielded. */
      readonly wakeAt: number | undefined;
      /** For people, such as `Waiting at "Receive approval".` */
      readonly reason: string;
    };

/** All of it commits together. */
export type StepResult = {
  /** Places in `arrivals`. */
  readonly consumed: readonly number[];
  readonly sends: readonly Send[];
  readonly starts: readonly { readonly orchestration: string; readonly snapshot: Snapshot }[];
  /** The names of the shapes that ran, in order. A long run is cut to its ends. */
  readonly trace: readonly string[];
  /** What the policies that it called did. */
  readonly policies?: readonly PolicyTrace[];
  /** What it has reported to BAM. */
  readonly activities?: ActivityEvent[] | undefined;
} & (
  | Ending
  | (Pause & {
      readonly snapshot: Snapshot;
      /** Arrivals that open atomic scopes have read. The next step must be given them, as well as what it waits for. */
      readonly held?: { readonly count: number; readonly keys: readonly string[] } | undefined;
      /** Every key that a receive waits on or may yet wait on, those of its activation's convoy included. */
      readonly subscriptions: readonly string[];
      /** Those of its watcher. */
      readonly notes?: Notes | undefined;
    })
);
