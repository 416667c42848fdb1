import { assert, type NewId } from "../base/index.ts";
import type { Message } from "../messages/index.ts";
import { netActivityChanges } from "./activities.ts";
import { Rows, Subscriptions } from "./locked-rows.ts";
import { encodeMessage } from "./message-codec.ts";
import { parseQueue } from "./queues.ts";
import type { Delivery, KeyRecord, NewMessageRecord } from "./records.ts";
import type { Sleeper, Sleepers } from "./sleepers.ts";
import type { Failure, Lease } from "./step.ts";
import type { Changes, Claim, Locked, LockedLane } from "./store.ts";
import type { TrackingEvent } from "./tracking.ts";

export interface SheetOptions {
  readonly now: number;
  readonly newId: NewId;
  /** Gives this node's session if it will take a new delivery for the queue straight from memory. */
  readonly leaseFor: (queue: string) => string | null;
  readonly recall?: Sleepers["recall"];
}

interface NewMessage {
  message: Message;
  readonly kept: boolean;
  /** Staged bodies that it holds on to, beyond those of its parts. */
  readonly holds: readonly string[] | undefined;
  deliveries: number;
}

/** A copy of a batch's locked rows, and the net of all that the batch has changed so far. */
export class Sheet {
  readonly now: number;
  readonly newId: NewId;
  readonly leaseFor: SheetOptions["leaseFor"];
  readonly recall: SheetOptions["recall"];

  readonly keys: Rows<KeyRecord>;
  readonly lanes: Rows<LockedLane>;
  readonly subscriptions: Subscriptions;
  readonly events: TrackingEvent[] = [];

  /** Deliveries that are leased in this commit without a claim. */
  readonly handedOver: Lease[] = [];
  /** The messages that this batch gives to each instance's lane. */
  readonly arrivals = new Map<string, Lease[]>();
  /** The queues that gain unleased work that is due now, and the work that is due later. */
  readonly due = new Set<string>();
  readonly later: { readonly queue: string; readonly dueAt: number }[] = [];
  readonly sleepers: Sleeper[] = [];

  readonly #messages = new Map<string, NewMessage>();
  readonly #replacedMessages: NewMessageRecord[] = [];
  readonly #added = new Set<Delivery>();
  readonly #changed = new Set<Delivery>();
  readonly #ended: Delivery[] = [];

  constructor(locked: Locked, options: SheetOptions) {
    ({ now: this.now, newId: this.newId, leaseFor: this.leaseFor, recall: this.recall } = options);
    this.keys = new Rows(locked.keys.map((row) => [row.key, row]));
    this.lanes = new Rows(locked.lanes.map((row) => [row.id, row]));
    this.subscriptions = new Subscriptions(locked.subscriptions);
  }

  /** It is written only if it is kept, or still has a delivery at the end of the batch. */
  addMessage(id: string, message: Message, kept: boolean, holds?: readonly string[]): void {
    this.#messages.set(id, { message, kept, holds, deliveries: 0 });
  }

  replaceMessage(id: string, message: Message): void {
    const added = this.#messages.get(id);
    if (added) added.message = message;
    else this.#replacedMessages.push(encodeMessage(id, message, false));
  }

  addDelivery(delivery: Delivery): void {
    this.#added.add(delivery);
    this.#messages.get(delivery.messageId)!.deliveries++;
  }

  /** Adds a delivery, and hands it over if it is leased. */
  deliver(delivery: Delivery, message: Message): void {
    this.addDelivery(delivery);
    if (delivery.owner !== null) this.handedOver.push({ delivery, message });
  }

  changeDelivery(before: Delivery, after: Delivery): void {
    this.#changed.delete(before);
    (this.#added.delete(before) ? this.#added : this.#changed).add(after);
  }

  endDelivery(delivery: Delivery): void {
    this.#changed.delete(delivery);
    if (this.#added.delete(delivery)) this.#messages.get(delivery.messageId)!.deliveries--;
    else this.#ended.push(delivery);
  }

  lane(id: string): LockedLane {
    const lane = this.lanes.get(id);
    assert(lane, "a lane was used without its lock");
    return lane;
  }

  changeLane(id: string, changes: Partial<LockedLane>): void {
    const { queue, owner, wakeAt, head, tail, pending } = this.lane(id);
    this.lanes.set(id, Object.assign({ id, queue, owner, wakeAt, head, tail, pending }, changes));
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

  /** Those that have been handed over since the last call. */
  takeLeases(): Lease[] {
    return this.handedOver.splice(0).map((lease) => this.withInbox(lease));
  }

  /** Spares an instance that this batch leases from reading back the messages that this batch gave it. */
  withInbox(lease: Lease): Lease {
    const { delivery, message } = lease;
    const lane = delivery.progress?.instance && this.lanes.get(delivery.lane!);
    if (!lane) return lease;
    const unread = this.arrivals.get(lane.id) ?? [];
    return unread.length === lane.pending - 1 ? { delivery, message, inbox: { tail: lane.tail, unread } } : lease;
  }

  changes(claims: readonly Claim[]): Changes {
    const messages: NewMessageRecord[] = [];
    this.#messages.forEach(({ message, kept, holds, deliveries }, id) => {
      if (kept || deliveries > 0) messages.push(encodeMessage(id, message, kept, holds));
    });
    return {
      now: this.now,
      messages,
      replacedMessages: this.#replacedMessages,
      addedDeliveries: [...this.#added],
      changedDeliveries: [...this.#changed],
      endedDeliveries: this.#ended,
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
