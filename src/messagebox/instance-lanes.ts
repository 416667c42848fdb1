import { addToGroup } from "../base/index.ts";
import { Context, type Message } from "../messages/index.ts";
import { queueOf, siblingQueue } from "./queues.ts";
import type { Delivery } from "./records.ts";
import { newDelivery, type Sheet } from "./sheet.ts";
import type { Admission, InstanceTarget, InstanceStep, NewInstance } from "./step.ts";

// An instance of an orchestration is a lane. Its head is a delivery whose message is the instance's state, so it is
// leased, suspended, listed and counted like any other. Behind the head stand the messages that it has not read yet.

/** The `wakeAt` of a lane that only a message can wake. */
export const never = Number.MAX_SAFE_INTEGER;

const noState: Message = { context: new Context(), parts: [] };

export function hasTaker(sheet: Sheet, { keys, activation }: InstanceTarget): boolean {
  return activation !== undefined || keys.some((key) => sheet.subscriptions.lanesOf(key).size > 0);
}

/** Delivers a message to the instances that subscribe to it, and to a new one if it activates. Gives how many they are. */
export function deliverToInstances(
  sheet: Sheet,
  id: string,
  message: Message,
  target: InstanceTarget,
  firstOrdinal: number,
): number {
  const { keys, activation } = target;
  const matched = new Map<string, string[]>();
  // The instance that it may start: its convoy's, if that one ends without reading it, or else a new one.
  let own: string | undefined;
  for (const key of keys) {
    for (const lane of sheet.subscriptions.lanesOf(key)) {
      addToGroup(matched, lane, key);
      if (activation?.joins.includes(key)) own ??= lane;
    }
  }
  if (activation && own === undefined) {
    const { convoy } = activation;
    own = beginInstance(sheet, { id: sheet.newId(), orchestration: target.orchestration!, state: noState }, convoy);
    const followed = keys.filter((key) => convoy.includes(key));
    matched.set(own, followed);
  }
  let ordinal = firstOrdinal;
  matched.forEach((found, lane) => {
    wake(sheet, lane);
    const { queue, tail, pending } = sheet.lane(lane);
    sheet.changeLane(lane, { tail: tail + 1, pending: pending + 1 });
    const delivery = newDelivery(id, ordinal++, siblingQueue("arrival", queue), {
      key: found[0],
      lane,
      position: tail + 1,
      progress: { arrival: { keys: found, activation: lane === own ? activation?.id : undefined, at: sheet.now } },
    });
    sheet.addDelivery(delivery);
    addToGroup(sheet.arrivals, lane, { delivery, message });
  });
  return matched.size;
}

/** Hands an instance over if this node remembers it and has room, and otherwise makes it due. */
function wake(sheet: Sheet, id: string): void {
  const lane = sheet.lane(id);
  // A lane that is leased or suspended has no time, and is woken by what frees it.
  if (lane.wakeAt === null) return;
  const sleeper = sheet.recall?.(lane);
  const owner = sleeper ? sheet.leaseFor(lane.queue) : null;
  if (!sleeper || owner === null)
    return sheet.changeLane(id, { wakeAt: sheet.markDue(lane.queue, Math.min(lane.wakeAt, sheet.now)) });
  const head = { ...sleeper.head, owner };
  sheet.changeLane(id, { owner, wakeAt: null });
  sheet.changeDelivery(sleeper.head, head);
  sheet.handedOver.push({ delivery: head, message: sleeper.state });
}

/** Gives its lane. The convoy is subscribed to at once, so that the next message finds it. */
export function beginInstance(sheet: Sheet, instance: NewInstance, convoy: readonly string[] = []): string {
  const { id, orchestration, state, version, traceparent } = instance;
  const { queue, owner, wakeAt } = sheet.offer(queueOf("start", orchestration), true);
  sheet.lanes.set(id, { id, queue, owner, wakeAt, head: 0, tail: 0, pending: 1 });
  for (const key of convoy) sheet.subscriptions.add(key, id);
  const progress = { instance: { keys: convoy, convoy, version, traceparent } };
  sheet.addMessage(id, state, false);
  sheet.deliver(newDelivery(id, 1, queue, { lane: id, position: 0, owner, progress }), state);
  return id;
}

export function settleInstance(sheet: Sheet, step: InstanceStep): void {
  const { delivery, consumed, setAside, next } = step;
  const { messageId, ordinal, position } = delivery;
  const lane = sheet.lane(delivery.lane!);
  for (const arrival of consumed) sheet.endDelivery(arrival);
  for (const { arrival, failure } of setAside) {
    const queue = siblingQueue("unread", delivery.queue);
    const apart = { ...arrival, queue, key: null, lane: null, position: null, progress: null };
    sheet.changeDelivery(arrival, sheet.suspended(apart, failure));
  }
  const pending = lane.pending - consumed.length - setAside.length;
  sheet.changeLane(lane.id, { pending });
  if (!next) return endInstance(sheet, delivery);

  // A convoy stays together while some of it is unread, or a later message would overtake that.
  const hasUnread = pending > 1;
  const before = delivery.progress!.instance!;
  const held = hasUnread ? before.keys.filter((key) => before.convoy.includes(key)) : [];
  const keys = [...new Set([...next.progress.keys, ...held])];
  for (const key of before.keys) if (!keys.includes(key)) sheet.subscriptions.remove(key, lane.id);
  for (const key of keys) if (!before.keys.includes(key)) sheet.subscriptions.add(key, lane.id);

  const queue = siblingQueue("instance", delivery.queue);
  const progress = { instance: { ...next.progress, keys } };
  const head = newDelivery(messageId, ordinal, queue, { lane: lane.id, position, progress });
  // What came while it ran has not been looked at.
  const mustLookAgain = hasUnread && (step.hasUnseen || lane.tail > step.seenTail);
  const wakeAt = next.failure ? null : sheet.markDue(queue, mustLookAgain ? sheet.now : (next.wakeAt ?? never));
  // The step takes a position of its own, by which a node that remembers an earlier state knows that it is stale.
  sheet.changeLane(lane.id, { queue, owner: null, wakeAt, tail: lane.tail + 1 });
  sheet.changeDelivery(delivery, next.failure ? sheet.suspended(head, next.failure) : head);
  sheet.replaceMessage(messageId, next.state);
  if (next.progress.waitsFor?.length) sheet.sleepers.push({ lane: sheet.lane(lane.id), head, state: next.state });
}

/**
 * There are no zombies: if anything is unread, the lane and its convoy pass to a new instance, which starts from the
 * first message that can activate it.
 */
export function endInstance(sheet: Sheet, delivery: Delivery): void {
  const { id, pending } = sheet.lane(delivery.lane!);
  const { keys, convoy } = delivery.progress!.instance!;
  const inherited = pending > 1 ? keys.filter((key) => convoy.includes(key)) : [];
  sheet.endDelivery(delivery);
  for (const key of keys) if (!inherited.includes(key)) sheet.subscriptions.remove(key, id);
  if (pending === 1) return sheet.lanes.remove(id);

  const position = delivery.position! - 1;
  const offer = sheet.offer(siblingQueue("start", delivery.queue), false);
  const heir = sheet.newId();
  const progress = { instance: { keys: inherited, convoy: inherited } };
  sheet.changeLane(id, { ...offer, head: position });
  sheet.addMessage(heir, noState, false);
  sheet.addDelivery(newDelivery(heir, 1, offer.queue, { lane: id, position, progress }));
}

export function hasRoomFor(sheet: Sheet, { key, limit }: Admission): boolean {
  return sheet.subscriptions.lanesOf(key).size < limit;
}

/** The live instances of a capped orchestration are the subscribers of one key. */
export function admitInstance(sheet: Sheet, { delivery, key }: Admission): void {
  const instance = delivery.progress!.instance!;
  const offer = sheet.offer(siblingQueue("instance", delivery.queue), false);
  sheet.subscriptions.add(key, delivery.lane!);
  sheet.changeLane(delivery.lane!, offer);
  const progress = { instance: { ...instance, keys: [...instance.keys, key] } };
  sheet.changeDelivery(delivery, { ...delivery, queue: offer.queue, owner: null, interruptions: 0, progress });
}
