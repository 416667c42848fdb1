import { groupBy } from "../base/index.ts";
import {
  deliveryStatusSql,
  isSendQueue,
  parseQueue,
  type Database,
  type DeliveryStatus,
  type EventKind,
} from "../messagebox/index.ts";
import type { Description } from "./terms.ts";

/** A message has the first of these that is true of it. */
export const messageStatuses = [
  "suspended",
  "active",
  "waiting",
  "processing",
  "terminated",
  "failed",
  "completed",
] as const;

export type MessageStatus = (typeof messageStatuses)[number];

/** Unfinished work of a port, location or orchestration. */
export interface Holder {
  readonly service: string;
  readonly status: DeliveryStatus;
  readonly isSending: boolean;
}

export interface Hop {
  readonly kind: EventKind;
  readonly service: string;
  readonly at: number;
}

/** What tracking knows of a message, in short. */
export interface TrackedMessage extends Description {
  readonly id: string;
  readonly status: MessageStatus;
  /** The event that made it. */
  readonly origin: Hop;
  /** Oldest first. */
  readonly hops: readonly Hop[];
  readonly deliveries: readonly Holder[];
  /** The orchestrations that have read it, and have not ended. */
  readonly readers: readonly Holder[];
}

type EventRow = Hop & { readonly id: string; readonly detail: string | null };

/** In the order given, without the ids that are purged or are an orchestration's. */
export async function readTracked(database: Database, ids: readonly string[]): Promise<TrackedMessage[]> {
  const deliveries = await holdersOf(database, ids);
  const rows = await database.query<EventRow>(
    `SELECT message_id AS id, kind, service, at, CASE WHEN kind IN ('received', 'published', 'sent', 'taken') THEN detail END AS detail
     FROM tracking WHERE ${database.isAmongSql("message_id", "$1")} AND kind <> 'stepped' ORDER BY message_id, at, serial`,
    [JSON.stringify(ids)],
  );
  const instances = await holdersOf(database, rows.flatMap(readerOf));
  const events = groupBy(rows, ({ id }) => id);
  return ids.flatMap((id) => {
    const hops = events.get(id) ?? [];
    const origin = hops.find(({ kind }) => kind === "received" || kind === "published");
    if (!origin) return [];
    const readers = hops.flatMap(readerOf).flatMap((instance) => instances.get(instance) ?? []);
    const known = { id, origin, hops, readers, deliveries: deliveries.get(id) ?? [] };
    return { ...descriptionOf(origin, hops), ...known, status: statusOf(known) };
  });
}

/** Every port, location and orchestration that has had it or waits to. */
export function portsOf({ hops, deliveries }: TrackedMessage): string[] {
  return [...new Set([...hops, ...deliveries].map(({ service }) => service))];
}

function readerOf({ kind, detail }: EventRow): string[] {
  return kind === "taken" ? [(JSON.parse(detail!) as { by: string }).by] : [];
}

function descriptionOf(origin: EventRow, hops: readonly EventRow[]): Description {
  const read = ({ detail }: EventRow): Description => JSON.parse(detail ?? "{}") as Description;
  const { type, file, promoted, tracked, sender, isReply, addressee } = read(origin);
  const whenSent = hops.flatMap((hop) => (hop.kind === "sent" ? Object.entries(read(hop).tracked ?? {}) : []));
  return { type, file, promoted, sender, isReply, addressee, tracked: { ...Object.fromEntries(whenSent), ...tracked } };
}

function statusOf({
  hops,
  deliveries,
  readers,
}: Pick<TrackedMessage, "hops" | "deliveries" | "readers">): MessageStatus {
  const unfinished = messageStatuses.find((one) => deliveries.some(({ status }) => status === one));
  if (unfinished) return unfinished;
  if (readers.length > 0) return "processing";
  if (hops.some(({ kind }) => kind === "terminated" || kind === "repaired")) return "terminated";
  return hops.some(({ kind }) => kind === "failure-routed") ? "failed" : "completed";
}

async function holdersOf(database: Database, ids: readonly string[]): Promise<Map<string, Holder[]>> {
  if (ids.length === 0) return new Map();
  const rows = await database.query<{ id: string; queue: string; status: DeliveryStatus }>(
    `SELECT message_id AS id, queue, ${deliveryStatusSql} AS status FROM deliveries WHERE ${database.isAmongSql("message_id", "$1")}`,
    [JSON.stringify(ids)],
  );
  const holders = rows.map(({ id, queue, status }) => {
    const name = parseQueue(queue);
    return { id, status, service: name.service, isSending: isSendQueue(name) };
  });
  return groupBy(holders, ({ id }) => id);
}
