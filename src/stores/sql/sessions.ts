import { WaybillError } from "../../base/index.ts";
import type { NodeDescription, Pulse, Sql } from "../../messagebox/index.ts";
import { currentVersionSql } from "./deployments.ts";

export function fenced(): WaybillError {
  const message = "This node's session has been ended, and its work has passed to another.";
  return new WaybillError("store.fenced", { message, blame: "environment" });
}

export function rolledBack(): WaybillError {
  const message = "An earlier statement of this transaction failed, so none of it is stored.";
  return new WaybillError("store.failed", { message, blame: "environment" });
}

export function moved(): WaybillError {
  return new WaybillError("store.moved", { message: "Another deployment is now current.", blame: "environment" });
}

/** Run in a transaction. */
export async function insertSession(sql: Sql, nowSql: string, id: string, node: NodeDescription): Promise<void> {
  await sql.query("INSERT INTO sessions (id, node, hosts) VALUES ($1, $2, $3)", [
    id,
    node.name,
    JSON.stringify(node.hosts),
  ]);
  await sql.query(`INSERT INTO heartbeats (session, at) VALUES ($1, ${nowSql})`, [id]);
}

/** Run in a transaction. Deleting the row first puts this wholly before or after any commit of the session. */
export async function endSession(sql: Sql, id: string): Promise<string | undefined> {
  const [session] = await sql.query<{ node: string; opened: number; closed: number }>(
    "DELETE FROM sessions WHERE id = $1 RETURNING node, opened, closed",
    [id],
  );
  if (!session) return undefined;
  await sql.query("UPDATE lanes SET owner = NULL, wake_at = 0 WHERE owner = $1", [id]);
  await sql.query(
    `UPDATE deliveries SET owner = NULL, interruptions = interruptions + 1, due_at = CASE WHEN lane IS NULL THEN 0 END
     WHERE owner = $1`,
    [id],
  );
  await sql.query("UPDATE books SET opened = opened + $1, closed = closed + $2", [session.opened, session.closed]);
  return session.node;
}

export async function silentSessions(sql: Sql, nowSql: string, silentMs: number): Promise<string[]> {
  const rows = await sql.query<{ session: string }>(`SELECT session FROM heartbeats WHERE at <= ${nowSql} - $1`, [
    silentMs,
  ]);
  return rows.map(({ session }) => session);
}

/** Steps from queue to queue through the index, so a million waiting rows cost no more than one. */
function firstDueSql(table: string, column: string): string {
  const unleased = `FROM ${table} WHERE ${column} IS NOT NULL`;
  return `
    WITH RECURSIVE queues (name) AS (
      SELECT min(queue) ${unleased}
      UNION ALL SELECT (SELECT min(queue) ${unleased} AND queue > name) FROM queues WHERE name IS NOT NULL
    )
    SELECT name AS queue, (SELECT min(${column}) ${unleased} AND queue = name) AS "dueAt" FROM queues WHERE name IS NOT NULL`;
}

export async function beat(sql: Sql, nowSql: string, id: string): Promise<Pulse> {
  const [alive] = await sql.query<{ at: number }>(
    `UPDATE heartbeats SET at = ${nowSql} WHERE session = $1 RETURNING at`,
    [id],
  );
  if (!alive) throw fenced();
  return { now: alive.at, ...(await survey(sql)) };
}

export async function survey(sql: Sql): Promise<Omit<Pulse, "now">> {
  const [current] = await sql.query<{ version: number }>(currentVersionSql);
  const deliveries = await sql.query<Pulse["due"][number]>(firstDueSql("deliveries", "due_at"));
  const lanes = await sql.query<Pulse["due"][number]>(firstDueSql("lanes", "wake_at"));
  const sessions = await sql.query<{ id: string }>("SELECT id FROM sessions");
  return { version: current!.version, due: [...deliveries, ...lanes], sessions: sessions.map(({ id }) => id) };
}

export async function acquireRole(sql: Sql, role: string, id: string): Promise<boolean> {
  const holder = async (): Promise<string | undefined> =>
    (await sql.query<{ session: string }>("SELECT session FROM roles WHERE name = $1", [role]))[0]?.session;
  const known = await holder();
  if (known !== undefined) return known === id;
  await sql.query(
    "INSERT INTO roles (name, session) SELECT $1, id FROM sessions WHERE id = $2 ON CONFLICT DO NOTHING",
    [role, id],
  );
  return (await holder()) === id;
}

export async function releaseRole(sql: Sql, role: string, id: string): Promise<void> {
  await sql.query("DELETE FROM roles WHERE name = $1 AND session = $2", [role, id]);
}
