import type { Database } from "../messagebox/index.ts";
import { linkTypes } from "./recording/changes.ts";

const rowsAtOnce = 500;

/**
 * Removes a few instances that completed before `cutoff`, or else a few reports that have waited since then for an
 * instance that never began. Open instances stay. It says whether there may be more.
 */
export async function purgeActivity(database: Database, activity: string, cutoff: number): Promise<boolean> {
  const hasNoInstanceSql = `completed_at IS NULL AND modified_at < $2 AND (begun_at IS NULL OR parent IS NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM bam_instances p WHERE p.activity = $1 AND p.id = t.parent)`;
  return (
    (await remove(database, activity, "completed_at < $2", cutoff)) ||
    (await remove(database, activity, hasNoInstanceSql, cutoff))
  );
}

export async function purgeRejections(database: Database, cutoff: number): Promise<void> {
  await database.query(`DELETE FROM bam_links WHERE type = '${linkTypes.rejected}' AND at < $1`, [cutoff]);
}

/** Removes all that is stored of an activity. */
export async function eraseActivity(database: Database, activity: string): Promise<void> {
  while (await remove(database, activity, "modified_at <= $2", Number.MAX_SAFE_INTEGER));
}

/** The activities that have rows, whether or not they are still defined. */
export async function storedActivities(database: Database): Promise<string[]> {
  const names: string[] = [];
  for (;;) {
    const text = "SELECT activity FROM bam_instances WHERE activity > $1 ORDER BY activity LIMIT 1";
    const [next] = await database.query<{ activity: string }>(text, [names.at(-1) ?? ""]);
    if (!next) return names;
    names.push(next.activity);
  }
}

async function remove(database: Database, activity: string, whereSql: string, cutoff: number): Promise<boolean> {
  const found = await database.query<{ id: string }>(
    `SELECT id FROM bam_instances t WHERE activity = $1 AND ${whereSql} LIMIT ${rowsAtOnce}`,
    [activity, cutoff],
  );
  if (found.length === 0) return false;
  // Between batches, and asking again, as one may have been reported on since.
  await database.exclusively(async (sql) => {
    const removed = await sql.query<{ id: string }>(
      `DELETE FROM bam_instances AS t WHERE activity = $1 AND ${database.isAmongSql("id", "$3")} AND ${whereSql} RETURNING id`,
      [activity, cutoff, JSON.stringify(found.map(({ id }) => id))],
    );
    await sql.query(`DELETE FROM bam_links WHERE activity = $1 AND ${database.isAmongSql("id", "$2")}`, [
      activity,
      JSON.stringify(removed.map(({ id }) => id)),
    ]);
  });
  return found.length === rowsAtOnce;
}
