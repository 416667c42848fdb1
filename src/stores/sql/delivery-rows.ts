import type { Delivery, Locked, Locks, Progress } from "../../messagebox/index.ts";

/** A delivery as `deliveryColumns` selects it. */
export type DeliveryRow = Omit<Delivery, "progress"> & { readonly progress: string | null };

/** Of a table named `d`. */
export const deliveryColumns = `d.message_id AS "messageId", d.ordinal, d.queue, d.owner, d.due_at AS "dueAt", d.key, d.lane,
  d.position, d.interruptions, d.progress, d.cause, d.reason`;

/** Of a table named `l`. */
export const lockedLaneColumns = `l.id, l.queue, l.owner, l.wake_at AS "wakeAt", l.tail, l.pending,
  (SELECT min(position) FROM deliveries WHERE lane = l.id) AS head`;

export const keyColumns = `key, target, expires_at AS "expiresAt"`;

export const nothingLocked: Locked = { keys: [], subscriptions: [], lanes: [], deliveries: [] };

export function locksAnything({ keys, subscriptions, lanes, deliveries }: Locks): boolean {
  return keys.length + subscriptions.length + lanes.length + deliveries.length > 0;
}

export function deliveryOf<Row extends DeliveryRow>(row: Row): Omit<Row, "progress"> & Delivery {
  return { ...row, progress: row.progress === null ? null : (JSON.parse(row.progress) as Progress) };
}
