import type { Context, Message } from "../messages/index.ts";
import type { Delivery, Progress } from "./records.ts";
import type { TrackingEvent } from "./tracking.ts";

/** Where one delivery of a message goes. */
export interface Target {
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
  readonly keep?: boolean | undefined;
  /** Staged bodies that it holds on to, beyond those of its parts. */
  readonly holds?: readonly string[] | undefined;
}

/** What becomes of a leased delivery. */
export type Settlement =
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

/** One atomic change to the message box. */
export interface Step {
  /** If the key is known the step is a repeat, and does nothing. */
  readonly receipt?: StepReceipt | undefined;
  readonly forgetReceipt?: string | undefined;
  readonly settle?: Settlement | undefined;
  readonly publish?: readonly Publication[] | undefined;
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
}
