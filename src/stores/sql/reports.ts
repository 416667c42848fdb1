import type { DeliveryStatus, Inbox, MessageRecord, Reports, TrackedEvent } from "../../messagebox/index.ts";
import { readBooks, statusSql, type Audit } from "./books.ts";
import type { Database, SqlValue } from "./database.ts";
import { deliveryColumns, deliveryOf, type DeliveryRow } from "./delivery-rows.ts";

const statusTests: Readonly<Record<DeliveryStatus, string>> = {
  suspended: "d.reason IS NOT NULL",
  active: "d.owner IS NOT NULL",
  waiting: "d.reason IS NULL AND d.owner IS NULL",
};

type ListedRow = DeliveryRow & { header: string; head: number | null; laneWakeAt: number | null };

export function reports(database: Database, audit: Audit): Reports {
  return {
    async deliveries({ status, messageId, after, limit }) {
      const parameters: SqlValue[] = [after?.messageId ?? "", after?.ordinal ?? 0, limit];
      const tests = ["(d.message_id, d.ordinal) > ($1, $2)"];
      if (status) tests.push(statusTests[status]);
      if (messageId !== undefined) tests.push(`d.message_id = $${parameters.push(messageId)}`);
      const rows = await database.query<ListedRow>(
        `SELECT ${deliveryColumns},
           (SELECT header FROM messages WHERE id = d.message_id) AS header,
           (SELECT min(position) FROM deliveries WHERE lane = d.lane) AS head,
           (SELECT wake_at FROM lanes WHERE id = d.lane) AS "laneWakeAt"
         FROM deliveries d WHERE ${tests.join(" AND ")} ORDER BY d.message_id, d.ordinal LIMIT $3`,
        parameters,
      );
      return rows.map(({ head, ...row }) => ({ ...deliveryOf(row), isHead: head === row.position }));
    },
    async message(id) {
      return (await database.query<MessageRecord>("SELECT id, header, bytes FROM messages WHERE id = $1", [id]))[0];
    },
    async inbox(lane, limit, key) {
      const matching = key === undefined ? "" : "AND progress IS NOT NULL AND key = $3";
      const rows = await database.query<DeliveryRow & Omit<MessageRecord, "id"> & Omit<Inbox, "unread">>(
        `SELECT l.tail, l.pending, ${deliveryColumns},
           (SELECT header FROM messages WHERE id = d.message_id) AS header, (SELECT bytes FROM messages WHERE id = d.message_id) AS bytes
         FROM lanes l LEFT JOIN (
           SELECT * FROM deliveries WHERE lane = $1 AND position > 0 ${matching} ORDER BY position LIMIT $2) AS d ON true
         WHERE l.id = $1 ORDER BY d.position`,
        key === undefined ? [lane, limit] : [lane, limit, key],
      );
      const unread = rows
        .filter(({ position }) => position !== null)
        .map(({ tail: _tail, pending: _pending, header, bytes, ...row }) => ({
          delivery: deliveryOf(row),
          message: { id: row.messageId, header, bytes },
        }));
      return { tail: rows[0]?.tail ?? 0, pending: rows[0]?.pending ?? 0, unread };
    },
    async events(messageId) {
      const rows = await database.query<Omit<TrackedEvent, "detail"> & { detail: string | null }>(
        `SELECT message_id AS "messageId", at, kind, service, detail FROM tracking WHERE message_id = $1 ORDER BY at, serial`,
        [messageId],
      );
      return rows.map(({ detail, ...row }) => ({
        ...row,
        detail: detail === null ? undefined : (JSON.parse(detail) as TrackedEvent["detail"]),
      }));
    },
    backlog: () =>
      database.query(`SELECT queue, ${statusSql} AS status, count(*) AS count FROM deliveries GROUP BY 1, 2`),
    books: () => database.snapshot((sql) => readBooks(sql, audit)),
  };
}
