import { deliveryStatusSql, type Sql, type Tally } from "../../messagebox/index.ts";

const rowsPerRange = 5_000;
const afterEveryId = "g";

/**
 * Splits the deliveries into ranges of message ids, each from after `after` up to and with `through`. A range takes a few
 * milliseconds to read, so commits go on while a million rows are looked through.
 */
export async function* idRanges(
  sql: Sql,
  onlySuspended: boolean,
  from = "",
): AsyncIterable<{ after: string; through: string }> {
  for (let after = from; after !== afterEveryId;) {
    const [bound] = await sql.query<{ id: string }>(
      `SELECT message_id AS id FROM deliveries WHERE message_id > $1 ${onlySuspended ? "AND reason IS NOT NULL" : ""}
       ORDER BY message_id LIMIT 1 OFFSET $2`,
      [after, rowsPerRange],
    );
    const through = bound?.id ?? afterEveryId;
    yield { after, through };
    after = through;
  }
}

export async function backlog(sql: Sql, onlySuspended: boolean): Promise<Tally[]> {
  const tallies = new Map<string, Tally>();
  for await (const { after, through } of idRanges(sql, onlySuspended)) {
    const rows = await sql.query<Tally>(
      `SELECT queue, ${deliveryStatusSql} AS status, cause, count(*) AS count,
         min(message_id) AS first, max(message_id) AS last, min(reason) AS reason
       FROM deliveries WHERE message_id > $1 AND message_id <= $2 ${onlySuspended ? "AND reason IS NOT NULL" : ""}
       GROUP BY 1, 2, 3`,
      [after, through],
    );
    for (const row of rows) {
      const key = `${row.queue} ${row.status} ${row.cause}`;
      const earlier = tallies.get(key);
      tallies.set(key, earlier ? { ...row, count: earlier.count + row.count, first: earlier.first } : row);
    }
  }
  return [...tallies.values()];
}
