import type { ActivityChange } from "./activities.ts";

/** A message as a store holds it. See `encodeMessage`. */
export interface MessageRecord {
  readonly id: string;
  /** The context and the list of parts, as JSON. */
  readonly header: string;
  /** The small parts, one after another. */
  readonly bytes: Buffer;
}

export interface NewMessageRecord extends MessageRecord {
  /** The staged bodies that it refers to. They are kept for as long as it is. */
  readonly bodies: readonly string[];
  /** It outlives its deliveries, until its tracking is purged. */
  readonly kept: boolean;
}

export interface DeliveryRef {
  readonly messageId: string;
  /** Tells the deliveries of one message apart. */
  readonly ordinal: number;
}

/**
 * One subscriber's claim on one message. It is suspended if it has a `reason`, in progress if it has an `owner`, and
 * waiting otherwise. It is deleted when it ends.
 */
export interface Delivery extends DeliveryRef {
  readonly queue: string;
  /** The session that holds the lease. */
  readonly owner: string | null;
  /** When it may be claimed. Null while it is leased or suspended, and in a lane, which has its own time. */
  readonly dueAt: number | null;
  /** The ordering key of its lane, also while it is suspended outside it; or the subscription that it matched. */
  readonly key: string | null;
  readonly lane: string | null;
  readonly position: number | null;
  /** Leases in a row that ended with their session. */
  readonly interruptions: number;
  readonly progress: Progress | null;
  /** The code of the error that suspended it. */
  readonly cause: string | null;
  readonly reason: string | null;
}

/** What a delivery remembers between leases. Stored as JSON. */
export interface Progress {
  /** Failed sends on the current transport. */
  readonly attempts?: number;
  readonly onBackup?: boolean;
  /** An earlier send may have arrived. */
  readonly sent?: boolean;
  readonly lastError?: string;
  /** Times that it has started alone, as the suspect of a crash, without ending. */
  readonly soloRuns?: number;
  readonly report?: RoutingFailureReport;
  readonly batch?: BatchProgress;
  /** Set on the head of an instance's lane, and `arrival` on the messages behind it. */
  readonly instance?: InstanceProgress;
  readonly arrival?: ArrivalProgress;
}

export interface InstanceProgress {
  /** The deployment whose code it runs. Undefined until it has started. */
  readonly version?: number | undefined;
  /** Its subscriptions, and those that it was given by the message that activated it. */
  readonly keys: readonly string[];
  readonly convoy: readonly string[];
  /** The keys that a receive waits on now, and that for people. */
  readonly waitsFor?: readonly string[] | undefined;
  readonly reason?: string | undefined;
  /** Unread messages that an open atomic scope has taken: how many, and under which keys. */
  readonly held?: { readonly count: number; readonly keys: readonly string[] } | undefined;
  readonly traceparent?: string | undefined;
  /** Ends the activities that tracking profiles keep open for it, as no step runs when an operator terminates it. */
  readonly ifTerminated?: readonly ActivityChange[] | undefined;
}

export interface ArrivalProgress {
  /** The subscriptions that it matched, and the activation by which it may start the instance. */
  readonly keys: readonly string[];
  readonly activation?: string | undefined;
  readonly at: number;
}

/** What subscriptions saw of a message that none of them matched. */
export interface RoutingFailureReport {
  readonly id: string;
  readonly promoted: Readonly<Record<string, unknown>>;
}

/** A large interchange: its documents are the pages of one staged body. */
export interface BatchProgress {
  readonly body: string;
  readonly pages: number;
  readonly nextPage: number;
}

/** Deliveries that must be handled one at a time, in order. Only its head is ever leased, retried or suspended. */
export interface Lane {
  readonly id: string;
  readonly queue: string;
  readonly owner: string | null;
  /** When it may be claimed. Null while it is leased, or held up by a suspended head. An instance's timer is this. */
  readonly wakeAt: number | null;
  /** The last position given out. */
  readonly tail: number;
  /** How many deliveries it holds. */
  readonly pending: number;
}

/** An ordering key, which names a lane; or a receipt, which names a message and expires. */
export interface KeyRecord {
  readonly key: string;
  readonly target: string;
  readonly expiresAt: number | null;
}

/** The instance in `lane` gets the messages that match a correlation key. Several may share one. */
export interface SubscriptionRecord {
  readonly key: string;
  readonly lane: string;
}

export function deliveryId({ messageId, ordinal }: DeliveryRef): string {
  return `${messageId}.${ordinal}`;
}

export type DeliveryStatus = "suspended" | "active" | "waiting";

export function statusOf(delivery: Delivery): DeliveryStatus {
  return delivery.reason !== null ? "suspended" : delivery.owner !== null ? "active" : "waiting";
}

/** The same for a row of `deliveries`. */
export const deliveryStatusSql =
  "CASE WHEN reason IS NOT NULL THEN 'suspended' WHEN owner IS NOT NULL THEN 'active' ELSE 'waiting' END";
