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
}

export interface TrackedEvent extends TrackingEvent {
  readonly at: number;
}
