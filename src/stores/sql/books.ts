import { deliveryStatusSql, type Books, type DeliveryStatus, type Sql } from "../../messagebox/index.ts";

/** What only one kind of database can say about itself. */
export interface Audit {
  /** Runs first, in the same transaction. */
  readonly setupSql?: string;
  readonly storeBytesSql: string;
  /** Selects the ids of the messages that await a sweep. */
  readonly garbageSql?: string;
  /** Further rules, each with a query for the rows that break it, as a column `id`. */
  readonly rules?: Readonly<Record<string, string>>;
}

const deliveries = "SELECT message_id || '.' || ordinal AS id FROM deliveries d";

function rules({ garbageSql, rules: more }: Audit): Record<string, string> {
  return {
    "Every delivery has its message": `${deliveries} WHERE NOT EXISTS (SELECT 1 FROM messages WHERE id = d.message_id)`,
    "Every message has a delivery, or is kept for tracking": `
      SELECT id FROM messages m WHERE NOT kept AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message_id = m.id)
      ${garbageSql ? `EXCEPT ${garbageSql}` : ""}`,
    "Every delivery is due, leased, suspended or in a lane": `
      ${deliveries} WHERE due_at IS NULL AND owner IS NULL AND reason IS NULL AND lane IS NULL`,
    "A suspended delivery has a reason, and is neither due nor leased": `
      ${deliveries} WHERE reason = '' OR (reason IS NOT NULL AND (due_at IS NOT NULL OR owner IS NOT NULL))`,
    "Every lease belongs to a session": `
      ${deliveries} WHERE owner NOT IN (SELECT id FROM sessions) AND owner IS NOT NULL
      UNION ALL SELECT id FROM lanes WHERE owner NOT IN (SELECT id FROM sessions) AND owner IS NOT NULL`,
    "A delivery's lane exists, under its key": `
      ${deliveries} WHERE lane IS NOT NULL AND (
        NOT EXISTS (SELECT 1 FROM lanes WHERE id = d.lane)
        OR (position > 0 AND queue NOT LIKE 'arrival:%' AND NOT EXISTS (SELECT 1 FROM keys WHERE key = d.key AND target = d.lane)))`,
    "Every subscription names a lane": `
      SELECT lane AS id FROM subscriptions s WHERE NOT EXISTS (SELECT 1 FROM lanes WHERE id = s.lane)`,
    "A lane holds as many deliveries as it says": `
      SELECT id FROM lanes l WHERE pending <> (SELECT count(*) FROM deliveries WHERE lane = l.id)`,
    "A lane is due or leased, unless its head is suspended": `
      SELECT id FROM lanes l WHERE wake_at IS NULL AND owner IS NULL
      AND (SELECT reason FROM deliveries WHERE lane = l.id ORDER BY position LIMIT 1) IS NULL`,
    "Every key names a lane, or is a receipt": `
      SELECT key AS id FROM keys k WHERE expires_at IS NULL AND NOT EXISTS (SELECT 1 FROM lanes WHERE id = k.target)`,
    "Every large body has its chunks": `
      SELECT r.message_id AS id FROM body_references r JOIN messages m ON m.id = r.message_id
      WHERE (SELECT count(*) - coalesce(max(ordinal), 0) FROM chunks WHERE body_id = r.body_id) <> 1`,
    ...more,
  };
}

export async function readBooks(sql: Sql, audit: Audit): Promise<Books> {
  if (audit.setupSql) await sql.query(audit.setupSql);
  const [totals] = await sql.query<Pick<Books, "opened" | "closed" | "trackingEvents" | "storeBytes">>(`
    SELECT CAST(sum(opened) AS bigint) AS opened, CAST(sum(closed) AS bigint) AS closed,
      (SELECT count(*) FROM tracking) AS "trackingEvents", (${audit.storeBytesSql}) AS "storeBytes"
    FROM (SELECT opened, closed FROM books UNION ALL SELECT opened, closed FROM sessions) AS ledgers`);
  const held: Record<DeliveryStatus, number> = { waiting: 0, active: 0, suspended: 0 };
  const counts = await sql.query<{ status: DeliveryStatus; count: number }>(
    `SELECT ${deliveryStatusSql} AS status, count(*) AS count FROM deliveries GROUP BY 1`,
  );
  for (const { status, count } of counts) held[status] = count;

  const faults: Books["faults"][number][] = [];
  for (const [rule, breakers] of Object.entries(rules(audit))) {
    const text = `SELECT count(*) AS count, min(id) AS example FROM (${breakers}) AS breakers`;
    const [found] = await sql.query<{ count: number; example: string }>(text);
    if (found!.count > 0) faults.push({ rule, ...found! });
  }
  return { ...totals!, held, faults };
}
