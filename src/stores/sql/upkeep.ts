import { idFloor } from "../../base/index.ts";
import type { Sql, Upkeep } from "../../messagebox/index.ts";

const rowsPerStep = 1_000;
const chunksPerStep = 16;

/** `skipLockedSql` keeps the sweep from waiting for a row that a batch holds, in a database that locks rows. */
export function upkeep(sql: Sql, skipLockedSql = ""): Upkeep {
  return {
    async sweep(now) {
      const receipts = await sql.query(
        `DELETE FROM keys WHERE key IN (SELECT key FROM keys WHERE expires_at <= $1 LIMIT $2 ${skipLockedSql}) RETURNING 1`,
        [now, rowsPerStep],
      );
      return (await sweepBody(sql)) || receipts.length === rowsPerStep;
    },
    purge: (cutoff, after) => purge(sql, cutoff, after),
  };
}

/** Only the holder of a reference may add one, so a body that has none will never have one again. */
async function sweepBody(sql: Sql): Promise<boolean> {
  const [body] = await sql.query<{ id: string }>(`
    SELECT id FROM bodies b
    WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE id = b.session)
      AND NOT EXISTS (SELECT 1 FROM body_references r JOIN messages m ON m.id = r.message_id WHERE r.body_id = b.id)
    LIMIT 1`);
  if (!body) return false;
  const chunks = await sql.query(
    `DELETE FROM chunks WHERE body_id = $1 AND ordinal IN (SELECT ordinal FROM chunks WHERE body_id = $1 LIMIT $2) RETURNING 1`,
    [body.id, chunksPerStep],
  );
  if (chunks.length < chunksPerStep) await sql.query("DELETE FROM bodies WHERE id = $1", [body.id]);
  return true;
}

/** Ids begin with their time, so the old messages are a range of them. */
async function purge(sql: Sql, cutoff: number, after: string): Promise<string | undefined> {
  const [page] = await sql.query<{ last: string | null }>(
    `SELECT max(message_id) AS last
     FROM (SELECT message_id FROM tracking WHERE message_id > $1 AND message_id < $2 ORDER BY message_id LIMIT $3) AS page`,
    [after, idFloor(cutoff), rowsPerStep],
  );
  if (!page?.last) return undefined;
  // NOT IN reads each range once. As a join, planned from stale statistics, a step took seconds instead of milliseconds.
  const inPage = (id: string): string => `${id} > $1 AND ${id} <= $2`;
  const hasEnded = (id: string): string => `${inPage(id)}
    AND ${id} NOT IN (SELECT message_id FROM deliveries WHERE ${inPage("message_id")})
    AND ${id} NOT IN (SELECT message_id FROM tracking WHERE ${inPage("message_id")} AND at >= $3)`;
  const parameters = [after, page.last, cutoff];
  await sql.query(`DELETE FROM messages WHERE ${hasEnded("id")}`, parameters);
  await sql.query(`DELETE FROM tracking WHERE ${hasEnded("message_id")}`, parameters);
  // An instance may run for ever, so its old steps go even while it lives.
  await sql.query(`DELETE FROM tracking WHERE ${inPage("message_id")} AND kind = 'stepped' AND at < $3`, parameters);
  return page.last;
}
