import { assert, type NewId } from "../base/index.ts";
import { encodeMessage } from "./message-codec.ts";
import { parseQueue, queueOf } from "./queues.ts";
import type { Delivery, DeliveryRef, KeyRecord, NewMessageRecord } from "./records.ts";
import type { Failure, Lease, Publication, Settlement, Step, StepReceipt, Target } from "./step.ts";
import type { Changes, Claim, Locked, LockedLane } from "./store.ts";
import type { TrackingEvent } from "./tracking.ts";

export interface DraftOptions {
  readonly now: number;
  readonly newId: NewId;
  /** Gives this node's session if it will take a new delivery for the queue straight from memory. */
  leaseFor(queue: string): string | null;
}

/**
 * The net effect of a batch. Steps are applied in order to a copy of the locked keys and lanes, so that each sees what
 * the ones before it did.
 */
export class Draft {
  /** New deliveries that are leased in this commit. */
  readonly handedOver: Lease[] = [];
  /** The queues that gain unleased work that is due now, and the work that is due later. */
  readonly due = new Set<string>();
  readonly later: { readonly queue: string; readonly dueAt: number }[] = [];
  readonly events: TrackingEvent[] = [];

  readonly #options: DraftOptions;
  readonly #keys: Rows<KeyRecord>;
  readonly #lanes: Rows<LockedLane>;
  readonly #messages: NewMessageRecord[] = [];
  readonly #added: Delivery[] = [];
  readonly #changed: Delivery[] = [];
  readonly #ended: DeliveryRef[] = [];

  constructor(locked: Locked, options: DraftOptions) {
    this.#options = options;
    this.#keys = new Rows(locked.keys.map((row) => [row.key, row]));
    this.#lanes = new Rows(locked.lanes.map((row) => [row.id, row]));
  }

  /** For a repeat, gives the id of the message that was stored the first time. */
  apply(step: Step): string | undefined {
    const first = step.receipt && this.#takeReceipt(step.receipt);
    if (first !== undefined) return first;
    if (step.forgetReceipt !== undefined) this.#keys.remove(step.forgetReceipt);
    if (step.settle) this.#noteInterruptions(step.settle);
    if (step.events) this.events.push(...step.events);
    if (step.settle) this.#settle(step.settle);
    if (step.publish) for (const publication of step.publish) this.#publish(publication);
    return undefined;
  }

  /** Whether nothing stands before the delivery in its lane. */
  isFirst({ lane, position }: Delivery): boolean {
    return lane === null || this.#lane(lane).head === position;
  }

  /** Makes an unleased delivery due now in `queue`. One that was passed over rejoins its lane at the end. */
  release(delivery: Delivery, queue: string): void {
    const resumed = { ...delivery, cause: null, reason: null };
    if (delivery.lane === null && delivery.key !== null) {
      this.#changed.push({ ...resumed, ...this.#join(delivery.key, queue, false) });
    } else this.#wait(resumed, queue, this.#options.now);
  }

  end(delivery: Delivery): void {
    this.#ended.push(delivery);
    this.#leaveLane(delivery);
  }

  changes(claims: readonly Claim[]): Changes {
    return {
      now: this.#options.now,
      messages: this.#messages,
      addedDeliveries: this.#added,
      changedDeliveries: this.#changed,
      endedDeliveries: this.#ended,
      lanes: this.#lanes.written(),
      endedLanes: this.#lanes.removed(),
      keys: this.#keys.written(),
      removedKeys: this.#keys.removed(),
      events: this.events,
      claims,
    };
  }

  #takeReceipt({ key, keepMs, messageId, service }: StepReceipt): string | undefined {
    const { now } = this.#options;
    const known = this.#keys.get(key);
    if (known && known.expiresAt! > now) {
      this.events.push({ messageId: known.target, kind: "repeat-ignored", service });
      return known.target;
    }
    this.#keys.set(key, { key, target: messageId, expiresAt: Math.min(now + keepMs, Number.MAX_SAFE_INTEGER) });
    return undefined;
  }

  #publish({ id, message, targets, keep = false, holds }: Publication): void {
    if (targets.length === 0 && !keep) return;
    const record = encodeMessage(id, message, keep || targets.some((target) => target.keep));
    this.#messages.push(holds ? { ...record, bodies: [...new Set([...record.bodies, ...holds])] } : record);
    targets.forEach((target, index) => {
      const delivery = this.#deliver(id, index + 1, target);
      this.#added.push(delivery);
      if (delivery.owner !== null) this.handedOver.push({ delivery, message });
    });
  }

  #deliver(messageId: string, ordinal: number, { queue, key, progress, failure }: Target): Delivery {
    const owner = failure || key !== undefined ? null : this.#options.leaseFor(queue);
    const waits = !failure && key === undefined && owner === null;
    const delivery: Delivery = {
      messageId,
      ordinal,
      queue,
      owner,
      dueAt: waits ? this.#markDue(queue, this.#options.now) : null,
      key: key ?? null,
      lane: null,
      position: null,
      interruptions: 0,
      progress: progress ?? null,
      cause: null,
      reason: null,
    };
    if (failure) return this.#suspended(delivery, failure);
    return key === undefined ? delivery : { ...delivery, ...this.#join(key, queue, true) };
  }

  /** Only the first delivery of a new lane may be handed over: any other would overtake one that is stored. */
  #join(key: string, queue: string, handOver: boolean): Pick<Delivery, "lane" | "position" | "owner"> {
    const known = this.#keys.get(key);
    if (known) {
      const lane = this.#lane(known.target);
      this.#lanes.set(lane.id, { ...lane, tail: lane.tail + 1, pending: lane.pending + 1 });
      return { lane: lane.id, position: lane.tail + 1, owner: null };
    }
    const id = this.#options.newId();
    const owner = handOver ? this.#options.leaseFor(queue) : null;
    const wakeAt = owner === null ? this.#markDue(queue, this.#options.now) : null;
    this.#keys.set(key, { key, target: id, expiresAt: null });
    this.#lanes.set(id, { id, queue, owner, wakeAt, head: 1, tail: 1, pending: 1 });
    return { lane: id, position: 1, owner };
  }

  #leaveLane(delivery: Delivery): void {
    if (delivery.lane === null) return;
    const lane = this.#lane(delivery.lane);
    if (lane.pending === 1) {
      this.#lanes.remove(lane.id);
      this.#keys.remove(delivery.key!);
    } else if (this.isFirst(delivery)) {
      // The next delivery may belong in another of the port's queues; the port moves the lane there when it sees it.
      const queue = queueOf("send", parseQueue(delivery.queue).service);
      const wakeAt = this.#markDue(queue, this.#options.now);
      this.#lanes.set(lane.id, { ...lane, queue, owner: null, wakeAt, head: null, pending: lane.pending - 1 });
    } else this.#lanes.set(lane.id, { ...lane, pending: lane.pending - 1 });
  }

  #settle(settlement: Settlement): void {
    const { delivery } = settlement;
    if (settlement.as === "ended") return this.end(delivery);
    const { progress = null } = settlement;
    if (settlement.as === "active") {
      this.#changed.push({ ...delivery, progress });
      return;
    }
    const settled: Delivery = { ...delivery, queue: ownQueue(delivery), owner: null, interruptions: 0, progress };
    if (settlement.as === "waiting") return this.#wait(settled, settled.queue, settlement.dueAt);

    const suspended = { ...this.#suspended(settled, settlement.failure), queue: settlement.queue ?? settled.queue };
    if (settlement.passOver) {
      this.#leaveLane(delivery);
      this.#changed.push({ ...suspended, lane: null, position: null });
      return;
    }
    this.#changed.push(suspended);
    if (delivery.lane !== null) this.#setLane(delivery.lane, settled.queue, null);
  }

  /** A lane waits in the queue of its head. */
  #wait(delivery: Delivery, queue: string, dueAt: number): void {
    this.#markDue(queue, dueAt);
    if (delivery.lane !== null) this.#setLane(delivery.lane, queue, dueAt);
    this.#changed.push({ ...delivery, queue, dueAt: delivery.lane === null ? dueAt : null });
  }

  #setLane(id: string, queue: string, wakeAt: number | null): void {
    this.#lanes.set(id, { ...this.#lane(id), queue, owner: null, wakeAt });
  }

  #suspended(delivery: Delivery, { code, reason }: Failure): Delivery {
    const { service } = parseQueue(delivery.queue);
    this.events.push({ messageId: delivery.messageId, kind: "suspended", service, detail: { code, reason } });
    return { ...delivery, cause: code, reason };
  }

  #noteInterruptions({ delivery: { messageId, queue, interruptions }, as }: Settlement): void {
    if (interruptions === 0 || as === "active") return;
    const { service } = parseQueue(queue);
    this.events.push({ messageId, kind: "interrupted", service, detail: { attempts: interruptions } });
  }

  #markDue(queue: string, dueAt: number): number {
    if (dueAt > this.#options.now) this.later.push({ queue, dueAt });
    else this.due.add(queue);
    return dueAt;
  }

  #lane(id: string): LockedLane {
    const lane = this.#lanes.get(id);
    assert(lane, `lane ${id} was used without its lock`);
    return lane;
  }
}

/** A release by hand is good for one attempt. */
function ownQueue({ queue }: Delivery): string {
  return queue.startsWith("urgent:") ? queueOf("send", parseQueue(queue).service) : queue;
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
