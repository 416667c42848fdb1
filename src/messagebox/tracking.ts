import type { ActivityChange } from "./activities.ts";

export type EventKind =
  | "received"
  | "split"
  | "published"
  | "repeat-ignored"
  | "sent"
  | "consumed"
  | "send-failed"
  | "moved-to-backup"
  | "interrupted"
  | "replied"
  | "taken"
  | "stepped"
  | "completed"
  | "failure-routed"
  | "suspended"
  | "resumed"
  | "repaired"
  | "reprocessed"
  | "terminated";

/** One hop of a message, written in the commit that makes it true. It never holds a body or a sensitive property. */
export interface TrackingEvent {
  readonly messageId: string;
  readonly kind: EventKind;
  /** The location or port. */
  readonly service: string;
  readonly detail?: Readonly<Record<string, unknown>> | undefined;
  /** What the hop reports to BAM. It is stored beside the event, and is no part of it. */
  readonly activities?: readonly ActivityChange[] | undefined;
}

export interface TrackedEvent extends TrackingEvent {
  readonly at: number;
}
