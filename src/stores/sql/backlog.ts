import { deliveryStatusSql, type Sql, type SqlValue, type Tally } from "../../messagebox/index.ts";

const firstRows = 5_000;
/** Each step also waits for a commit, so many small ones would be slow. */
const mostRows = 40_000;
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
  for (let after = from, rows = firstRows; after !== afterEveryId; rows = Math.min(mostRows, rows * 2)) {
    const [bound] = await sql.query<{ id: string }>(
      `SELECT message_id AS id FROM deliveries WHERE message_id > $1 ${onlySuspended ? "AND reason IS NOT NULL" : ""}
       ORDER BY message_id LIMIT 1 OFFSET $2`,
      [after, rows],
    );
    const through = bound?.id ?? afterEveryId;
    yield { after, through };
    after = through;
  }
}

/** Of the deliveries that pass a test. */
export function tally(sql: Sql, test: string, parameters: readonly SqlValue[] = []): Promise<Tally[]> {
  return sql.query<Tally>(
    `SELECT queue, ${deliveryStatusSql} AS status, cause, count(*) AS count, min(message_id) AS first,
       max(message_id) FILTER (WHERE reason IS NOT NULL) AS last, min(reason) AS reason
     FROM deliveries WHERE ${test} GROUP BY 1, 2, 3`,
    parameters,
  );
}
