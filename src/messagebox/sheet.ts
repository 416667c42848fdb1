import { assert, type NewId } from "../base/index.ts";
import { netActivityChanges } from "./activities.ts";
import { parseQueue } from "./queues.ts";
import type { Delivery, DeliveryRef, KeyRecord, NewMessageRecord, SubscriptionRecord } from "./records.ts";
import type { Failure, Lease } from "./step.ts";
import type { Changes, Claim, Locked, LockedLane } from "./store.ts";
import type { TrackingEvent } from "./tracking.ts";

export interface SheetOptions {
  readonly now: number;
  readonly newId: NewId;
  /** Gives this node's session if it will take a new delivery for the queue straight from memory. */
  readonly leaseFor: (queue: string) => string | null;
}

/** A copy of a batch's locked rows, and all that the batch has changed so far. */
export class Sheet {
  readonly now: number;
  readonly newId: NewId;
  readonly leaseFor: SheetOptions["leaseFor"];

  readonly keys: Rows<KeyRecord>;
  readonly lanes: Rows<LockedLane>;
  readonly subscriptions: Subscriptions;
  readonly messages: NewMessageRecord[] = [];
  readonly replacedMessages: NewMessageRecord[] = [];
  readonly added: Delivery[] = [];
  readonly changed: Delivery[] = [];
  readonly ended: DeliveryRef[] = [];
  readonly events: TrackingEvent[] = [];

  /** New deliveries that are leased in this commit. */
  readonly handedOver: Lease[] = [];
  /** The messages that this batch gives to each instance's lane. */
  readonly arrivals = new Map<string, Lease[]>();
  /** The queues that gain unleased work that is due now, and the work that is due later. */
  readonly due = new Set<string>();
  readonly later: { readonly queue: string; readonly dueAt: number }[] = [];

  constructor(locked: Locked, options: SheetOptions) {
    ({ now: this.now, newId: this.newId, leaseFor: this.leaseFor } = options);
    this.keys = new Rows(locked.keys.map((row) => [row.key, row]));
    this.lanes = new Rows(locked.lanes.map((row) => [row.id, row]));
    this.subscriptions = new Subscriptions(locked.subscriptions);
  }

  lane(id: string): LockedLane {
    const lane = this.lanes.get(id);
    assert(lane, `lane ${id} was used without its lock`);
    return lane;
  }

  changeLane(id: string, changes: Partial<LockedLane>): void {
    this.lanes.set(id, { ...this.lane(id), ...changes });
  }

  /** Leases a new lane if this node has room, and otherwise leaves it due. */
  offer(queue: string, handOver: boolean): Pick<LockedLane, "queue" | "owner" | "wakeAt"> {
    const owner = handOver ? this.leaseFor(queue) : null;
    return { queue, owner, wakeAt: owner === null ? this.markDue(queue, this.now) : null };
  }

  markDue(queue: string, dueAt: number): number {
    if (dueAt > this.now) this.later.push({ queue, dueAt });
    else this.due.add(queue);
    return dueAt;
  }

  suspended(delivery: Delivery, { code, reason }: Failure): Delivery {
    const { service } = parseQueue(delivery.queue);
    this.events.push({ messageId: delivery.messageId, kind: "suspended", service, detail: { code, reason } });
    return { ...delivery, cause: code, reason };
  }

  /** Spares an instance that this batch leases from reading back the messages that this batch gave it. */
  withInbox(lease: Lease): Lease {
    const lane = lease.delivery.progress?.instance && this.lanes.get(lease.delivery.lane!);
    if (!lane) return lease;
    const unread = this.arrivals.get(lane.id) ?? [];
    return unread.length === lane.pending - 1 ? { ...lease, inbox: { tail: lane.tail, unread } } : lease;
  }

  changes(claims: readonly Claim[]): Changes {
    return {
      now: this.now,
      messages: this.messages,
      replacedMessages: this.replacedMessages,
      addedDeliveries: this.added,
      changedDeliveries: this.changed,
      endedDeliveries: this.ended,
      lanes: this.lanes.written(),
      endedLanes: this.lanes.removed(),
      keys: this.keys.written(),
      removedKeys: this.keys.removed(),
      addedSubscriptions: [...this.subscriptions.added.values()],
      removedSubscriptions: [...this.subscriptions.removed.values()],
      events: this.events,
      activities: netActivityChanges(this.events),
      claims,
    };
  }
}

/** A delivery that nothing has been done with. */
export function newDelivery(messageId: string, ordinal: number, queue: string, more: Partial<Delivery>): Delivery {
  return {
    messageId,
    ordinal,
    queue,
    owner: more.owner ?? null,
    dueAt: more.dueAt ?? null,
    key: more.key ?? null,
    lane: more.lane ?? null,
    position: more.position ?? null,
    interruptions: 0,
    progress: more.progress ?? null,
    cause: null,
    reason: null,
  };
}

/** Locked rows, and which of them have changed. */
class Rows<T> {
  readonly #rows: Map<string, T>;
  readonly #touched = new Set<string>();

  constructor(rows: Iterable<[string, T]>) {
    this.#rows = new Map(rows);
  }

  get(id: string): T | undefined {
    return this.#rows.get(id);
  }

  set(id: string, row: T): void {
    this.#rows.set(id, row);
    this.#touched.add(id);
  }

  remove(id: string): void {
    this.#rows.delete(id);
    this.#touched.add(id);
  }

  written(): T[] {
    return [...this.#touched].flatMap((id) => this.#rows.get(id) ?? []);
  }

  removed(): string[] {
    return [...this.#touched].filter((id) => !this.#rows.has(id));
  }
}

/** The lanes under each locked subscription key. */
class Subscriptions {
  readonly added = new Map<string, SubscriptionRecord>();
  readonly removed = new Map<string, SubscriptionRecord>();
  readonly #lanes = new Map<string, Set<string>>();

  constructor(rows: readonly SubscriptionRecord[]) {
    for (const { key, lane } of rows) this.lanesOf(key).add(lane);
  }

  lanesOf(key: string): Set<string> {
    let lanes = this.#lanes.get(key);
    if (!lanes) this.#lanes.set(key, (lanes = new Set()));
    return lanes;
  }

  add(key: string, lane: string): void {
    if (this.lanesOf(key).has(lane)) return;
    this.lanesOf(key).add(lane);
    if (!this.removed.delete(key + lane)) this.added.set(key + lane, { key, lane });
  }

  remove(key: string, lane: string): void {
    if (this.lanesOf(key).delete(lane) && !this.added.delete(key + lane)) this.removed.set(key + lane, { key, lane });
  }
}
