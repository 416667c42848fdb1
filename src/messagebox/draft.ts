import { failureOf, noSubscriber } from "./failures.ts";
import {
  admitInstance,
  beginInstance,
  deliverToInstances,
  endInstance,
  hasRoomFor,
  hasTaker,
  settleInstance,
} from "./instance-lanes.ts";
import { joinLane, leaveLane } from "./ordered-lanes.ts";
import { parseQueue, queueOf } from "./queues.ts";
import type { Delivery } from "./records.ts";
import { newDelivery, Sheet } from "./sheet.ts";
import type { Failure, Publication, QueueTarget, Refusal, Settlement, Step, StepReceipt, Target } from "./step.ts";

/** The net effect of a batch. Steps are applied in order, so that each sees what the ones before it did. */
export class Draft extends Sheet {
  /** A step that is refused changes nothing. */
  apply(step: Step): Refusal | undefined {
    const { receipt, settle, publish } = step;
    const refusal = this.#refusalOf(step);
    if (refusal) return refusal;
    if (receipt) this.#keepReceipt(receipt);
    if (step.forgetReceipt !== undefined) this.keys.remove(step.forgetReceipt);
    if (settle) this.#noteInterruptions(settle);
    if (step.events) this.events.push(...step.events);
    // First, so that an instance is subscribed to the answer before its request is published.
    if (settle) this.#settle(settle);
    if (publish) for (const publication of publish) this.#publish(publication);
    if (step.start) for (const instance of step.start) beginInstance(this, instance);
    return undefined;
  }

  /** Whether nothing stands before the delivery in its lane. */
  isFirst({ lane, position }: Delivery): boolean {
    return lane === null || this.lane(lane).head === position;
  }

  /** An instance that is running may be reading any of its messages. */
  isInProgress({ owner, lane, progress }: Delivery): boolean {
    return owner !== null || (progress?.arrival !== undefined && this.lane(lane!).owner !== null);
  }

  /** Makes an unleased delivery due now in `queue`. One that was passed over rejoins its lane at the end. */
  release(delivery: Delivery, queue: string): void {
    const resumed = { ...delivery, cause: null, reason: null };
    if (delivery.lane !== null || delivery.key === null) this.#wait(delivery, resumed, queue, this.now);
    else this.changeDelivery(delivery, { ...resumed, ...joinLane(this, delivery.key, queue, false) });
  }

  /** Suspends an unleased delivery that is first in its lane, if it has one. */
  hold(delivery: Delivery, failure: Failure): void {
    this.changeDelivery(delivery, { ...this.suspended(delivery, failure), dueAt: null });
    if (delivery.lane !== null) this.changeLane(delivery.lane, { wakeAt: null });
  }

  /** Ends a suspended delivery, and gives its place to one of a new message, which is due now in `queue`. */
  replace(delivery: Delivery, messageId: string, queue: string): void {
    const { key, lane, position } = delivery;
    this.endDelivery(delivery);
    if (lane === null) {
      const place = key === null ? { dueAt: this.markDue(queue, this.now) } : joinLane(this, key, queue, false);
      this.addDelivery(newDelivery(messageId, 1, queue, { key, ...place }));
      return;
    }
    // Just before it, as one commit may not both free a position and fill it.
    this.changeLane(lane, { ...this.offer(queue, false), head: position! - 1 });
    this.addDelivery(newDelivery(messageId, 1, queue, { key, lane, position: position! - 1 }));
  }

  end(delivery: Delivery): void {
    if (delivery.progress?.instance) return endInstance(this, delivery);
    this.endDelivery(delivery);
    leaveLane(this, delivery);
  }

  #refusalOf({ receipt, settle, publish }: Step): Refusal | undefined {
    const known = receipt && this.keys.get(receipt.key);
    if (known && known.expiresAt! > this.now) {
      this.events.push({ messageId: known.target, kind: "repeat-ignored", service: receipt.service });
      return { repeatOf: known.target };
    }
    if (settle?.as === "admitted" && !hasRoomFor(this, settle)) return { isFull: true };
    if (!publish?.some(this.#isRefused)) return undefined;
    // An instance may be the subscriber of what it sends.
    const own = settle?.as === "stepped" ? (settle.next?.progress.keys ?? []) : [];
    const isOwn = ({ targets }: Publication): boolean =>
      targets.some((target) => "keys" in target && target.keys.some((key) => own.includes(key)));
    const unrouted = publish.filter((one) => this.#isRefused(one) && !isOwn(one)).map(({ message }) => message);
    return unrouted.length > 0 ? { unrouted } : undefined;
  }

  readonly #isRefused = (publication: Publication): boolean =>
    publication.ifUnrouted === "refuse" && !this.#isRouted(publication);

  #isRouted({ targets }: Publication): boolean {
    return targets.some((target) => "queue" in target || hasTaker(this, target));
  }

  #keepReceipt({ key, keepMs, messageId }: StepReceipt): void {
    this.keys.set(key, { key, target: messageId, expiresAt: Math.min(this.now + keepMs, Number.MAX_SAFE_INTEGER) });
  }

  #publish(publication: Publication): void {
    const { id, message, service, holds } = publication;
    let { targets } = publication;
    if (!this.#isRouted(publication)) {
      if (publication.ifUnrouted === "drop") return;
      targets = [{ queue: queueOf("stray", service), failure: failureOf(noSubscriber(service, message.context)) }];
    }
    this.addMessage(id, message, publication.keep === true || targets.some(asksToKeep), holds);
    let ordinal = 1;
    for (const target of targets) {
      if ("keys" in target) ordinal += deliverToInstances(this, id, message, target, ordinal);
      else this.deliver(this.#deliveryTo(target, id, ordinal++), message);
    }
  }

  #deliveryTo({ queue, key, progress, failure }: QueueTarget, id: string, ordinal: number): Delivery {
    if (failure) return this.suspended(newDelivery(id, ordinal, queue, { key, progress }), failure);
    if (key !== undefined)
      return newDelivery(id, ordinal, queue, { key, progress, ...joinLane(this, key, queue, true) });
    const { owner, wakeAt } = this.offer(queue, true);
    return newDelivery(id, ordinal, queue, { owner, dueAt: wakeAt, progress });
  }

  #settle(settlement: Settlement): void {
    const { delivery } = settlement;
    if (settlement.as === "ended") return this.end(delivery);
    if (settlement.as === "stepped") return settleInstance(this, settlement);
    if (settlement.as === "admitted") return admitInstance(this, settlement);
    const { progress = null } = settlement;
    if (settlement.as === "active") {
      this.changeDelivery(delivery, { ...delivery, progress });
      return;
    }
    const settled: Delivery = { ...delivery, queue: ownQueue(delivery), owner: null, interruptions: 0, progress };
    if (settlement.as === "waiting") return this.#wait(delivery, settled, settled.queue, settlement.dueAt);

    const suspended = { ...this.suspended(settled, settlement.failure), queue: settlement.queue ?? settled.queue };
    if (settlement.passOver) {
      leaveLane(this, delivery);
      this.changeDelivery(delivery, { ...suspended, lane: null, position: null });
      return;
    }
    this.changeDelivery(delivery, suspended);
    if (delivery.lane !== null) this.changeLane(delivery.lane, { queue: settled.queue, owner: null, wakeAt: null });
  }

  /** A lane waits in the queue of its head. */
  #wait(before: Delivery, delivery: Delivery, queue: string, dueAt: number): void {
    this.markDue(queue, dueAt);
    if (delivery.lane !== null) this.changeLane(delivery.lane, { queue, owner: null, wakeAt: dueAt });
    this.changeDelivery(before, { ...delivery, queue, dueAt: delivery.lane === null ? dueAt : null });
  }

  #noteInterruptions({ delivery: { messageId, queue, interruptions }, as }: Settlement): void {
    if (interruptions === 0 || as === "active") return;
    const { service } = parseQueue(queue);
    this.events.push({ messageId, kind: "interrupted", service, detail: { attempts: interruptions } });
  }
}

function asksToKeep(target: Target): boolean {
  return "queue" in target && target.keep === true;
}

/** A release by hand is good for one attempt. */
function ownQueue({ queue }: Delivery): string {
  return queue.startsWith("urgent:") ? queueOf("send", parseQueue(queue).service) : queue;
}
