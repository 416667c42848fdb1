import type { Sql, Upkeep } from "../../messagebox/index.ts";
import { upkeep } from "../sql/upkeep.ts";

const garbagePerStep = 2_000;
const vacuumEveryMs = 5_000;

/** One statement, so it sees every delivery that had ended when the last of these rows was written. */
const collectGarbageSql = `
  WITH taken AS (
    DELETE FROM garbage WHERE ctid = ANY (ARRAY(SELECT ctid FROM garbage ORDER BY message_id LIMIT $1)) RETURNING message_id),
  collected AS (
    DELETE FROM messages WHERE NOT kept AND id = ANY (ARRAY(
      SELECT message_id FROM taken t WHERE (SELECT 1 FROM deliveries WHERE message_id = t.message_id LIMIT 1) IS NULL)))
  SELECT count(*) AS count FROM taken`;

/** A vacuum reads a table's indexes whole, so a larger table waits for more dead rows, and a huge one for autovacuum. */
const litteredTablesSql = `
  SELECT relname AS name FROM pg_class
  WHERE oid = ANY ('{messages, deliveries, garbage, lanes, keys, subscriptions, tracking}'::regclass[]) AND pg_indexes_size(oid) < 256 * 2 ^ 20
    AND pg_stat_get_dead_tuples(oid) > 2000 + pg_stat_get_live_tuples(oid) / 5`;

export function postgresUpkeep(sql: Sql): Upkeep {
  const shared = upkeep(sql, "FOR UPDATE SKIP LOCKED");
  let vacuumedAt = -Infinity;
  return {
    ...shared,
    async sweep(now) {
      const [garbage] = await sql.query<{ count: number }>(collectGarbageSql, [garbagePerStep]);
      if (now - vacuumedAt >= vacuumEveryMs) {
        vacuumedAt = now;
        await vacuum(sql);
      }
      return (await shared.sweep(now)) || garbage!.count === garbagePerStep;
    },
  };
}

/** Autovacuum looks only once a minute, by which time a busy queue has left a gigabyte of dead rows. */
async function vacuum(sql: Sql): Promise<void> {
  for (const { name } of await sql.query<{ name: string }>(litteredTablesSql))
    await sql.query(`VACUUM (SKIP_LOCKED, TRUNCATE false, PARALLEL 0) ${name}`);
}
