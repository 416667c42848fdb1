import type {
  Database,
  DeliveryQuery,
  DeliveryStatus,
  Inbox,
  ListedDelivery,
  MessageRecord,
  Reports,
  SqlValue,
  TrackedEvent,
  Unread,
} from "../../messagebox/index.ts";
import { idRanges } from "./backlog.ts";
import { readBooks, type Audit } from "./books.ts";
import { deliveryColumns, deliveryOf, type DeliveryRow } from "./delivery-rows.ts";

const statusTests: Readonly<Record<DeliveryStatus, string>> = {
  suspended: "d.reason IS NOT NULL",
  active: "d.owner IS NOT NULL",
  waiting: "d.reason IS NULL AND d.owner IS NULL",
};

const lastOrdinal = 2 ** 31 - 1;

type ListedRow = DeliveryRow & { header: string; head: number | null; laneWakeAt: number | null };

type UnreadRow = DeliveryRow & Omit<MessageRecord, "id">;

const unreadColumns = `${deliveryColumns},
  (SELECT header FROM messages WHERE id = d.message_id) AS header, (SELECT bytes FROM messages WHERE id = d.message_id) AS bytes`;

function unreadOf({ header, bytes, ...row }: UnreadRow): Unread {
  return { delivery: deliveryOf(row), message: { id: row.messageId, header, bytes } };
}

async function listDeliveries(sql: Database, query: DeliveryQuery, through?: string): Promise<ListedDelivery[]> {
  const { status, messageId, service, cause, after, limit } = query;
  const parameters: SqlValue[] = [after?.messageId ?? "", after?.ordinal ?? 0, limit];
  const tests = ["(d.message_id, d.ordinal) > ($1, $2)"];
  if (through !== undefined) tests.push(`d.message_id <= $${parameters.push(through)}`);
  if (status) tests.push(statusTests[status]);
  if (messageId !== undefined) tests.push(`d.message_id = $${parameters.push(messageId)}`);
  if (query.messageIds)
    tests.push(sql.isAmongSql("d.message_id", `$${parameters.push(JSON.stringify(query.messageIds))}`));
  if (cause !== undefined) tests.push(statusTests.suspended, `d.cause = $${parameters.push(cause)}`);
  if (service !== undefined) {
    // The service stands between the first colon of a queue and the next, if there is one.
    const pattern = `${encodeURIComponent(service).toLowerCase().replace(/[!%_]/g, "!$&")}:%`;
    const afterKind = `substr(ltrim(d.queue, 'abcdefghijklmnopqrstuvwxyz-'), 2)`;
    tests.push(`lower(${afterKind}) || ':' LIKE $${parameters.push(pattern)} ESCAPE '!'`);
  }
  const rows = await sql.query<ListedRow>(
    `SELECT ${deliveryColumns},
       (SELECT header FROM messages WHERE id = d.message_id) AS header,
       (SELECT min(position) FROM deliveries WHERE lane = d.lane) AS head,
       (SELECT wake_at FROM lanes WHERE id = d.lane) AS "laneWakeAt"
     FROM deliveries d WHERE ${tests.join(" AND ")} ORDER BY d.message_id, d.ordinal LIMIT $3`,
    parameters,
  );
  return rows.map(({ head, ...row }) => ({ ...deliveryOf(row), isHead: head === row.position }));
}

export function reports(database: Database, audit: Audit, backlog: Reports["backlog"]): Reports {
  return {
    async deliveries(query) {
      const { status, messageId, service, cause, after, limit } = query;
      const onlySuspended = status === "suspended" || cause !== undefined;
      const isIndexed =
        messageId !== undefined || (service === undefined && cause === undefined && status !== "active");
      if (isIndexed) return listDeliveries(database, query);
      const found: ListedDelivery[] = [];
      let from = after;
      for await (const { through } of idRanges(database, onlySuspended, after?.messageId)) {
        found.push(
          ...(await listDeliveries(database, { ...query, after: from, limit: limit - found.length }, through)),
        );
        if (found.length === limit) break;
        from = { messageId: through, ordinal: lastOrdinal };
      }
      return found;
    },
    async message(id) {
      return (await database.query<MessageRecord>("SELECT id, header, bytes FROM messages WHERE id = $1", [id]))[0];
    },
    async inbox(lane, limit, key) {
      const matching = key === undefined ? "" : "AND progress IS NOT NULL AND key = $3";
      const rows = await database.query<UnreadRow>(
        `SELECT ${unreadColumns} FROM deliveries d WHERE lane = $1 AND position > 0 ${matching} ORDER BY position LIMIT $2`,
        key === undefined ? [lane, limit] : [lane, limit, key],
      );
      return rows.map(unreadOf);
    },
    async inboxes(ids, limit) {
      const given = `SELECT id, tail, pending FROM lanes WHERE ${database.isAmongSql("id", "$1")}`;
      // One statement, so that the messages of a short lane are exactly those up to its tail.
      const rows = await database.query<UnreadRow & Omit<Inbox, "unread"> & { id: string }>(
        `SELECT l.id, l.tail, l.pending, ${unreadColumns}
         FROM (${given}) AS l LEFT JOIN deliveries d ON l.pending <= $2 AND d.lane = l.id AND d.position > 0`,
        [JSON.stringify(ids), limit + 1],
      );
      const inboxes = new Map<string, Inbox & { unread: Unread[] }>();
      for (const { id, tail, pending, ...row } of rows.sort((a, b) => a.position! - b.position!)) {
        if (!inboxes.has(id)) inboxes.set(id, { tail, pending, unread: [] });
        if (row.position !== null) inboxes.get(id)!.unread.push(unreadOf(row));
      }
      return inboxes;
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
    backlog,
    books: () => database.snapshot((sql) => readBooks(sql, audit)),
  };
}
