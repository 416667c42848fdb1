import type { Claim, Claimed } from "../../messagebox/index.ts";
import { deliveryColumns, deliveryOf, type DeliveryRow } from "../sql/delivery-rows.ts";
import type { Statement } from "./connection.ts";
import { RowSet } from "./row-sets.ts";

export type ClaimedRow = DeliveryRow & {
  readonly claimedFrom: string;
  readonly header: string;
  readonly bytes: Buffer;
};

const claimSet = new RowSet<Claim>({ queue: ["text", (row) => row.queue], room: ["bigint", (row) => row.limit] });

const claimedColumns = `${deliveryColumns},
  coalesce((SELECT queue FROM lanes WHERE id = d.lane), d.queue) AS "claimedFrom",
  (SELECT header FROM messages WHERE id = d.message_id), (SELECT bytes FROM messages WHERE id = d.message_id)`;

const lease = "UPDATE deliveries d SET owner = $1, claimed_in = $2, due_at = NULL";

/**
 * Rows are locked first and changed by a later statement, which sees them as they are now: the head of a lane that was
 * read along with the lock could be one that has just ended. The locked ids pass between the two in settings that last
 * for the transaction, which saves a round trip.
 */
const lockSql = `
  WITH claims AS (${claimSet.selectSql(2)}),
  locked AS (
    SELECT loose.rows, ARRAY(
      SELECT id FROM lanes WHERE queue = c.queue AND wake_at <= $1 ORDER BY wake_at, id
      LIMIT c.room - cardinality(loose.rows) FOR UPDATE SKIP LOCKED) AS lanes
    FROM claims c, LATERAL (SELECT ARRAY(
      SELECT ctid FROM deliveries WHERE queue = c.queue AND due_at <= $1 ORDER BY due_at, message_id, ordinal
      LIMIT c.room FOR UPDATE SKIP LOCKED) AS rows OFFSET 0) AS loose)
  SELECT set_config('waybill.rows', ARRAY(SELECT unnest(rows) FROM locked)::text, true) IS NULL,
    set_config('waybill.lanes', ARRAY(SELECT unnest(lanes) FROM locked)::text, true) IS NULL`;

const leaseSql = `
  WITH leased_lanes AS (
    UPDATE lanes SET owner = $1, wake_at = NULL WHERE id = ANY (current_setting('waybill.lanes')::text[]) RETURNING id)
  ${lease} WHERE ctid = ANY (current_setting('waybill.rows')::tid[] || ARRAY(
    SELECT (SELECT ctid FROM deliveries WHERE lane = l.id ORDER BY position LIMIT 1) FROM leased_lanes l))
  RETURNING ${claimedColumns}`;

/** The last of them gives the rows. */
export function claimStatements(claims: readonly Claim[], now: number, sessionId: string, batch: number): Statement[] {
  return [
    { name: "lock_due", text: lockSql, values: [now, ...claimSet.parameters(claims)] },
    { name: "lease", text: leaseSql, values: [sessionId, batch] },
  ];
}

export const claimedInSql = `SELECT ${claimedColumns} FROM deliveries d WHERE owner = $1 AND claimed_in = $2`;

/** Those outside lanes first, and then by age. */
export function claimedOf(rows: readonly ClaimedRow[]): Claimed[] {
  return rows.toSorted(inClaimOrder).map(({ claimedFrom, header, bytes, ...row }) => ({
    queue: claimedFrom,
    delivery: deliveryOf(row),
    message: { id: row.messageId, header, bytes },
  }));
}

function inClaimOrder(a: ClaimedRow, b: ClaimedRow): number {
  const byId = a.messageId < b.messageId ? -1 : Number(a.messageId > b.messageId);
  return Number(a.lane !== null) - Number(b.lane !== null) || byId || a.ordinal - b.ordinal;
}
