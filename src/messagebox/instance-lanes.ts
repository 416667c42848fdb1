import { Context, type Message } from "../messages/index.ts";
import { encodeMessage } from "./message-codec.ts";
import { parseQueue, queueOf } from "./queues.ts";
import type { Delivery, InstanceProgress } from "./records.ts";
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

/** The deliveries of a message to the instances that subscribe to it, and to a new one if it activates. */
export function deliverToInstances(
  sheet: Sheet,
  id: string,
  message: Message,
  target: InstanceTarget,
  firstOrdinal: number,
): Delivery[] {
  const { keys, activation } = target;
  const matched = new Map<string, string[]>();
  for (const key of keys)
    for (const lane of sheet.subscriptions.lanesOf(key)) matched.set(lane, [...(matched.get(lane) ?? []), key]);

  // The instance that it may start: its convoy's, if that one ends without reading it, or else a new one.
  let own = activation && [...matched].find(([, found]) => found.some((key) => activation.joins.includes(key)))?.[0];
  if (activation && own === undefined) {
    own = beginInstance(
      sheet,
      { id: sheet.newId(), orchestration: target.orchestration!, state: noState },
      activation.convoy,
    );
    matched.set(
      own,
      keys.filter((key) => activation.convoy.includes(key)),
    );
  }
  return [...matched].map(([lane, found], index) => {
    const { queue, tail, pending, wakeAt } = sheet.lane(lane);
    // A lane that is leased or suspended has no time, and is woken by what frees it.
    const woken = wakeAt === null ? null : sheet.markDue(queue, Math.min(wakeAt, sheet.now));
    sheet.changeLane(lane, { tail: tail + 1, pending: pending + 1, wakeAt: woken });
    const delivery = newDelivery(id, firstOrdinal + index, queueOf("arrival", parseQueue(queue).service), {
      key: found[0],
      lane,
      position: tail + 1,
      progress: { arrival: { keys: found, activation: lane === own ? activation?.id : undefined, at: sheet.now } },
    });
    if (!sheet.arrivals.get(lane)?.push({ delivery, message })) sheet.arrivals.set(lane, [{ delivery, message }]);
    return delivery;
  });
}

/** Gives its lane. The convoy is subscribed to at once, so that the next message finds it. */
export function beginInstance(sheet: Sheet, instance: NewInstance, convoy: readonly string[] = []): string {
  const { id, orchestration, state, version, traceparent } = instance;
  const offer = sheet.offer(queueOf("start", orchestration), true);
  sheet.lanes.set(id, { id, ...offer, head: 0, tail: 0, pending: 1 });
  for (const key of convoy) sheet.subscriptions.add(key, id);
  addHead(sheet, id, state, { lane: id, position: 0, owner: offer.owner }, offer.queue, {
    keys: convoy,
    convoy,
    version,
    traceparent,
  });
  return id;
}

function addHead(
  sheet: Sheet,
  id: string,
  state: Message,
  place: Partial<Delivery>,
  queue: string,
  instance: InstanceProgress,
): void {
  const delivery = newDelivery(id, 1, queue, { ...place, progress: { instance } });
  sheet.messages.push(encodeMessage(id, state, false));
  sheet.added.push(delivery);
  if (delivery.owner !== null) sheet.handedOver.push({ delivery, message: state });
}

export function settleInstance(sheet: Sheet, step: InstanceStep): void {
  const { delivery, consumed, setAside, next } = step;
  const { service } = parseQueue(delivery.queue);
  const lane = sheet.lane(delivery.lane!);
  sheet.ended.push(...consumed);
  for (const { arrival, failure } of setAside) {
    const apart = {
      ...arrival,
      queue: queueOf("unread", service),
      key: null,
      lane: null,
      position: null,
      progress: null,
    };
    sheet.changed.push(sheet.suspended(apart, failure));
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

  const queue = queueOf("instance", service);
  const progress = { instance: { ...next.progress, keys } };
  const head: Delivery = { ...delivery, queue, owner: null, interruptions: 0, progress };
  // What came while it ran has not been looked at.
  const mustLookAgain = hasUnread && (step.hasUnseen || lane.tail > step.seenTail);
  const wakeAt = next.failure ? null : sheet.markDue(queue, mustLookAgain ? sheet.now : (next.wakeAt ?? never));
  sheet.changeLane(lane.id, { queue, owner: null, wakeAt });
  sheet.changed.push(next.failure ? sheet.suspended(head, next.failure) : head);
  if (next.state) sheet.replacedMessages.push(encodeMessage(delivery.messageId, next.state, false));
}

/**
 * There are no zombies: if anything is unread, the lane and its convoy pass to a new instance, which starts from the
 * first message that can activate it.
 */
export function endInstance(sheet: Sheet, delivery: Delivery): void {
  const { id, pending } = sheet.lane(delivery.lane!);
  const { keys, convoy } = delivery.progress!.instance!;
  const inherited = pending > 1 ? keys.filter((key) => convoy.includes(key)) : [];
  sheet.ended.push(delivery);
  for (const key of keys) if (!inherited.includes(key)) sheet.subscriptions.remove(key, id);
  if (pending === 1) return sheet.lanes.remove(id);

  const position = delivery.position! - 1;
  const offer = sheet.offer(queueOf("start", parseQueue(delivery.queue).service), false);
  sheet.changeLane(id, { ...offer, head: position });
  addHead(sheet, sheet.newId(), noState, { lane: id, position }, offer.queue, { keys: inherited, convoy: inherited });
}

export function hasRoomFor(sheet: Sheet, { key, limit }: Admission): boolean {
  return sheet.subscriptions.lanesOf(key).size < limit;
}

/** The live instances of a capped orchestration are the subscribers of one key. */
export function admitInstance(sheet: Sheet, { delivery, key }: Admission): void {
  const instance = delivery.progress!.instance!;
  const offer = sheet.offer(queueOf("instance", parseQueue(delivery.queue).service), false);
  sheet.subscriptions.add(key, delivery.lane!);
  sheet.changeLane(delivery.lane!, offer);
  const progress = { instance: { ...instance, keys: [...instance.keys, key] } };
  sheet.changed.push({ ...delivery, queue: offer.queue, owner: null, interruptions: 0, progress });
}
