import { parseQueue, queueOf } from "./queues.ts";
import type { Delivery } from "./records.ts";
import type { Sheet } from "./sheet.ts";

/**
 * Gives a delivery the last place in the lane of an ordering key. Only the first of a new lane may be handed over: any
 * other would overtake one that is stored.
 */
export function joinLane(
  sheet: Sheet,
  key: string,
  queue: string,
  handOver: boolean,
): Pick<Delivery, "lane" | "position" | "owner"> {
  const known = sheet.keys.get(key);
  if (known) {
    const { id, tail, pending, wakeAt, queue: waitsIn } = sheet.lane(known.target);
    // Another node's claim may have skipped the lane while this batch held it.
    if (wakeAt !== null && wakeAt <= sheet.now) sheet.due.add(waitsIn);
    sheet.changeLane(id, { tail: tail + 1, pending: pending + 1 });
    return { lane: id, position: tail + 1, owner: null };
  }
  const id = sheet.newId();
  const offer = sheet.offer(queue, handOver);
  sheet.keys.set(key, { key, target: id, expiresAt: null });
  sheet.lanes.set(id, { id, ...offer, head: 1, tail: 1, pending: 1 });
  return { lane: id, position: 1, owner: offer.owner };
}

/** The lane ends with its last delivery, and moves on when its first leaves. */
export function leaveLane(sheet: Sheet, delivery: Delivery): void {
  if (delivery.lane === null) return;
  const { id, head, pending } = sheet.lane(delivery.lane);
  if (pending === 1) {
    sheet.lanes.remove(id);
    sheet.keys.remove(delivery.key!);
  } else if (head === delivery.position) {
    // The next delivery may belong in another of the port's queues; the port moves the lane there when it sees it.
    const queue = queueOf("send", parseQueue(delivery.queue).service);
    sheet.changeLane(id, { ...sheet.offer(queue, false), head: null, pending: pending - 1 });
  } else sheet.changeLane(id, { pending: pending - 1 });
}
