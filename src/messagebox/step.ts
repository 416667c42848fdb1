import type { Context, Message } from "../messages/index.ts";
import type { Delivery, InstanceProgress, Progress } from "./records.ts";
import type { TrackingEvent } from "./tracking.ts";

export type Target = QueueTarget | InstanceTarget;

/** The instances of one orchestration that a message may go to. Which of them exist is known only in the commit. */
export interface InstanceTarget {
  /** Undefined for a token, which any orchestration may hold. */
  readonly orchestration?: string | undefined;
  readonly keys: readonly string[];
  /** It starts an instance that subscribes to `convoy`, unless it reaches one through a key of `joins`. */
  readonly activation?:
    { readonly id: string; readonly convoy: readonly string[]; readonly joins: readonly string[] } | undefined;
}

/** Where one delivery of a message goes. */
export interface QueueTarget {
  readonly queue: string;
  /** Deliveries with the same key share a lane. */
  readonly key?: string | undefined;
  /** The subscriber asks for the message to be kept after delivery. */
  readonly keep?: boolean | undefined;
  readonly progress?: Progress | undefined;
  /** The delivery starts out suspended. */
  readonly failure?: Failure | undefined;
}

/** The subscriptions of one deployment. */
export interface Routes {
  readonly version: number;
  match(context: Context): readonly Target[];
}

export interface Failure {
  readonly code: string;
  readonly reason: string;
}

/** A message to store. Its large bodies are staged already. */
export interface Publication {
  readonly id: string;
  readonly message: Message;
  /** The location or port that it comes from. */
  readonly service: string;
  readonly targets: readonly Target[];
  /** The routes that gave the targets. If they have been replaced by the time of the commit, it is matched again. */
  readonly routedBy?: Routes | undefined;
  /** If in the commit nobody takes it: it is suspended (the default), dropped, or the whole step is refused. */
  readonly ifUnrouted?: "drop" | "refuse" | undefined;
  readonly keep?: boolean | undefined;
  /** Staged bodies that it holds on to, beyond those of its parts. */
  readonly holds?: readonly string[] | undefined;
}

/** What becomes of a leased delivery. */
export type Settlement =
  | InstanceStep
  | Admission
  | { readonly delivery: Delivery; readonly as: "ended" }
  /** The lease goes on. */
  | { readonly delivery: Delivery; readonly as: "active"; readonly progress: Progress }
  | { readonly delivery: Delivery; readonly as: "waiting"; readonly dueAt: number; readonly progress: Progress | null }
  | {
      readonly delivery: Delivery;
      readonly as: "suspended";
      readonly failure: Failure;
      readonly progress?: Progress | null | undefined;
      /** Its lane goes on without it. */
      readonly passOver?: boolean | undefined;
      /** Where it goes when it is resumed, if not to its own queue. */
      readonly queue?: string | undefined;
    };

/** An instance has run. `delivery` is the head of its lane. */
export interface InstanceStep {
  readonly delivery: Delivery;
  readonly as: "stepped";
  readonly consumed: readonly Delivery[];
  /** Messages that it will never read. They are suspended. */
  readonly setAside: readonly { readonly arrival: Delivery; readonly failure: Failure }[];
  /** The tail of its lane when its messages were read, and whether it may want any before that which it was not given. */
  readonly seenTail: number;
  readonly hasUnseen: boolean;
  /** Undefined if it has ended. */
  readonly next?:
    | {
        readonly progress: InstanceProgress;
        readonly state: Message;
        readonly wakeAt: number | undefined;
        readonly failure?: Failure | undefined;
      }
    | undefined;
}

/** A new instance may start, if fewer than `limit` subscribe to `key`. */
export interface Admission {
  readonly delivery: Delivery;
  readonly as: "admitted";
  readonly key: string;
  readonly limit: number;
}

export interface NewInstance extends Pick<InstanceProgress, "version" | "traceparent"> {
  readonly id: string;
  readonly orchestration: string;
  readonly state: Message;
}

/** Why a step did nothing. */
export type Refusal =
  /** The id of the message that was stored the first time. */
  { readonly repeatOf: string } | { readonly unrouted: readonly Message[] } | { readonly isFull: true };

/** One atomic change to the message box. */
export interface Step {
  /** If the key is known the step is a repeat, and does nothing. */
  readonly receipt?: StepReceipt | undefined;
  readonly forgetReceipt?: string | undefined;
  readonly settle?: Settlement | undefined;
  readonly publish?: readonly Publication[] | undefined;
  readonly start?: readonly NewInstance[] | undefined;
  readonly events?: readonly TrackingEvent[] | undefined;
}

export interface StepReceipt {
  readonly key: string;
  readonly keepMs: number;
  readonly messageId: string;
  readonly service: string;
}

/** A delivery that this node holds, with its message. */
export interface Lease {
  readonly delivery: Delivery;
  readonly message: Message;
  /** For an instance, all its unread messages, if they came in the commit that leased it. */
  readonly inbox?: { readonly tail: number; readonly unread: readonly Lease[] } | undefined;
  /** The step that settles it, if that was worked out in the commit that leased it but needs other locks. */
  readonly foreseen?: Step | undefined;
}
