import type { Database, Deployment, DeploymentStore, InstanceCount, QueueCount, Sql } from "../../messagebox/index.ts";

export const currentVersionSql = "SELECT coalesce(max(version), 0) AS version FROM deployments";

const keptSql = "SELECT version, hash, manifest FROM deployments WHERE manifest IS NOT NULL";

/** `instanceVersionSql` reads the deployment of an instance out of the JSON in `progress`. */
export function deploymentStore(database: Database, instanceVersionSql: string): DeploymentStore {
  const instances = (sql: Sql): Promise<InstanceCount[]> =>
    sql.query(`
      SELECT queue, version, count(*) AS count
      FROM (SELECT queue, ${instanceVersionSql} AS version FROM deliveries WHERE progress LIKE '%"instance":%') AS heads
      WHERE version IS NOT NULL GROUP BY queue, version`);
  return {
    current: async () => (await database.query<Deployment>(`${keptSql} ORDER BY version DESC LIMIT 1`))[0],
    get: async (version) => (await database.query<Deployment>(`${keptSql} AND version = $1`, [version]))[0],
    history: () => database.query(`${keptSql} ORDER BY version`),
    async log() {
      const rows = await database.query<{ version: number; hash: string; at: number; note: string; kept: number }>(`
        SELECT version, hash, at, note, CASE WHEN manifest IS NULL THEN 0 ELSE 1 END AS kept
        FROM deployments ORDER BY version`);
      return rows.map((row) => ({ ...row, kept: row.kept === 1 }));
    },
    instances: () => instances(database),
    async files(hash) {
      const text = "SELECT path, bytes FROM bundle_files WHERE hash = $1";
      const rows = await database.query<{ path: string; bytes: Buffer }>(text, [hash]);
      return new Map(rows.map(({ path, bytes }) => [path, bytes]));
    },
    storeBundle: (hash, files) =>
      database.atomically(async (sql) => {
        await sql.query(
          `INSERT INTO bundles (hash, stored_at) VALUES ($1, ${database.nowSql})
           ON CONFLICT (hash) DO UPDATE SET stored_at = excluded.stored_at`,
          [hash],
        );
        if ((await sql.query("SELECT 1 FROM bundle_files WHERE hash = $1 LIMIT 1", [hash])).length > 0) return;
        for (const [path, bytes] of files)
          await sql.query("INSERT INTO bundle_files (hash, path, bytes) VALUES ($1, $2, $3)", [hash, path, bytes]);
      }),
    deploy: ({ version, hash, manifest, note }, check) =>
      database.exclusively(async (sql) => {
        const [current] = await sql.query<{ version: number }>(currentVersionSql);
        if (current!.version !== version - 1) return false;
        const unfinished = (): Promise<QueueCount[]> =>
          sql.query("SELECT queue, count(*) AS count FROM deliveries WHERE reason IS NULL GROUP BY queue");
        await check({ unfinished, instances: () => instances(sql) });
        await sql.query(
          `INSERT INTO deployments (version, hash, manifest, note, at) VALUES ($1, $2, $3, $4, ${database.nowSql})`,
          [version, hash, manifest, note],
        );
        return true;
      }),
    collect: (versions, inUse, storedBefore) =>
      database.atomically(async (sql) => {
        for (const version of versions)
          await sql.query("UPDATE deployments SET manifest = NULL WHERE version = $1", [version]);
        const removed = await sql.query(
          `DELETE FROM bundles WHERE stored_at < $1 AND NOT (${database.isAmongSql("hash", "$2")}) RETURNING hash`,
          [storedBefore, JSON.stringify(inUse)],
        );
        return removed.length;
      }),
  };
}
