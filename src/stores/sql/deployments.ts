import type { Database, Deployment, DeploymentStore, NewDeployment, QueueCount, Sql } from "../../messagebox/index.ts";

export const currentVersionSql = "SELECT coalesce(max(version), 0) AS version FROM deployments";

export function deploymentStore(database: Database): DeploymentStore {
  return {
    history: () => history(database),
    async files(hash) {
      const text = "SELECT path, bytes FROM bundle_files WHERE hash = $1";
      const rows = await database.query<{ path: string; bytes: Buffer }>(text, [hash]);
      return new Map(rows.map(({ path, bytes }) => [path, bytes]));
    },
    deploy: (deployment, accept) =>
      database.exclusively(async (sql) => {
        const earlier = await history(sql);
        const sessions = await sql.query("SELECT id FROM sessions");
        const unfinished = await sql.query<QueueCount>(
          "SELECT queue, count(*) AS count FROM deliveries WHERE reason IS NULL GROUP BY queue",
        );
        const accepted = accept({ history: earlier, sessions: sessions.length, unfinished });
        return accepted ? insert(sql, deployment, (earlier.at(-1)?.version ?? 0) + 1) : earlier.at(-1)!;
      }),
  };
}

function history(sql: Sql): Promise<Deployment[]> {
  return sql.query("SELECT version, hash, manifest FROM deployments ORDER BY version");
}

async function insert(sql: Sql, { hash, manifest, files }: NewDeployment, version: number): Promise<Deployment> {
  await sql.query("INSERT INTO deployments (version, hash, manifest) VALUES ($1, $2, $3)", [version, hash, manifest]);
  for (const [path, bytes] of files) {
    const text = "INSERT INTO bundle_files (hash, path, bytes) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    await sql.query(text, [hash, path, bytes]);
  }
  return { version, hash, manifest };
}
