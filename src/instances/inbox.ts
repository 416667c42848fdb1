import { decodeMessage, type Lease, type Store } from "../messagebox/index.ts";

export interface Unread {
  readonly unread: readonly Lease[];
  /** The tail of the lane before they were read. */
  readonly tail: number;
  readonly hasMore: boolean;
}

const messagesPerStep = 64;

/**
 * The messages to give an instance. Behind a long backlog it gets the oldest of those that it waits for, so a step
 * costs the same however many there are.
 */
export async function readInbox(store: Store, { delivery, inbox }: Lease): Promise<Unread> {
  if (inbox && inbox.unread.length <= messagesPerStep) return { ...inbox, hasMore: false };
  const lane = delivery.lane!;
  const { tail, pending, unread: oldest } = await store.reports.inbox(lane, messagesPerStep);
  const hasMore = pending - 1 > oldest.length;
  const rows = new Map(oldest.map((row) => [row.delivery.position!, row]));
  for (const key of hasMore ? (delivery.progress!.instance!.waitsFor ?? []) : []) {
    if (oldest.some((row) => row.delivery.progress!.arrival!.keys.includes(key))) continue;
    for (const row of (await store.reports.inbox(lane, messagesPerStep, key)).unread)
      rows.set(row.delivery.position!, row);
  }
  const unread = [...rows]
    .sort(([a], [b]) => a - b)
    .map(([, row]) => ({ delivery: row.delivery, message: decodeMessage(row.message, store.bodies) }));
  return { unread, tail, hasMore };
}
