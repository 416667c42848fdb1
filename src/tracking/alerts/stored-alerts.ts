import type { Database, Sql } from "../../messagebox/index.ts";
import type { Condition } from "./alert.ts";

/** An alert as it was last checked, for any node or command to show. */
export interface AlertState {
  readonly name: string;
  readonly kind: Condition["kind"];
  readonly description?: string | undefined;
  readonly condition: string;
  readonly notify: readonly string[];
  readonly checkedAt: number;
  readonly problem?: string | undefined;
  readonly memory: readonly [subject: string, at: number][];
}

/** What its people have been told last. `all` also stands for an end of which they need not hear. */
export type Told = "nothing" | "raised" | "all";

export interface Incident {
  readonly id: string;
  readonly alert: string;
  readonly kind: Condition["kind"];
  readonly subject: string;
  /** As it was when it was raised. */
  readonly summary: string;
  /** Those of a BAM row, as JSON. */
  readonly items: string | null;
  readonly raisedAt: number;
  readonly clearedAt: number | null;
  readonly told: Told;
}

const incidentColumns = `id, alert, kind, subject, summary, items, raised_at AS "raisedAt", cleared_at AS "clearedAt", told`;

export async function alertStates(sql: Sql): Promise<AlertState[]> {
  const rows = await sql.query<{ state: string }>("SELECT state FROM alerts ORDER BY name");
  return rows.map(({ state }) => JSON.parse(state) as AlertState);
}

export async function storeAlertState(sql: Sql, state: AlertState): Promise<void> {
  await sql.query(
    "INSERT INTO alerts (name, state) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET state = excluded.state",
    [state.name, JSON.stringify(state)],
  );
}

/** Its incidents end in silence. */
export function forgetAlert(database: Database, name: string, now: number): Promise<void> {
  return database.atomically(async (sql) => {
    await sql.query(
      `UPDATE incidents SET cleared_at = coalesce(cleared_at, $2), told = 'all', unique_as = nullif(unique_as, 'open')
       WHERE alert = $1 AND told <> 'all'`,
      [name, now],
    );
    await sql.query("DELETE FROM alerts WHERE name = $1", [name]);
  });
}

/** Those that are open, or whose end has not been told. Oldest first. */
export function unfinishedIncidents(sql: Sql, alert: string): Promise<Incident[]> {
  return sql.query(`SELECT ${incidentColumns} FROM incidents WHERE alert = $1 AND told <> 'all' ORDER BY id`, [alert]);
}

/** It does nothing if the subject has an open incident or, with `isOnce`, has ever had one. */
export async function raiseIncident(
  sql: Sql,
  { id, alert, kind, subject, summary, items, raisedAt }: Omit<Incident, "clearedAt" | "told">,
  isOnce: boolean,
): Promise<void> {
  await sql.query(
    `INSERT INTO incidents (id, alert, kind, subject, summary, items, raised_at, told, unique_as)
     VALUES ($1, $2, $3, $4, $5, $6, $7, 'nothing', $8) ON CONFLICT DO NOTHING`,
    [id, alert, kind, subject, summary, items, raisedAt, isOnce ? "once" : "open"],
  );
}

export async function clearIncident(sql: Sql, id: string, now: number): Promise<void> {
  await sql.query(
    "UPDATE incidents SET cleared_at = $2, unique_as = nullif(unique_as, 'open') WHERE id = $1 AND cleared_at IS NULL",
    [id, now],
  );
}

export async function markTold(sql: Sql, id: string, told: Told): Promise<void> {
  await sql.query("UPDATE incidents SET told = $2 WHERE id = $1 AND told <> 'all'", [id, told]);
}

export async function purgeIncidents(sql: Sql, cutoff: number): Promise<void> {
  await sql.query(
    "DELETE FROM incidents WHERE id IN (SELECT id FROM incidents WHERE cleared_at < $1 AND told = 'all' LIMIT 1000)",
    [cutoff],
  );
}

export async function openIncidentCounts(sql: Sql): Promise<Map<string, number>> {
  const rows = await sql.query<{ alert: string; count: number }>(
    "SELECT alert, count(*) AS count FROM incidents WHERE told <> 'all' AND cleared_at IS NULL GROUP BY alert",
  );
  return new Map(rows.map(({ alert, count }) => [alert, count]));
}

export interface IncidentQuery {
  readonly alert?: string | undefined;
  readonly isOpen?: boolean | undefined;
  readonly before?: string | undefined;
  readonly limit: number;
}

/** Newest first. */
export function findIncidents(sql: Sql, { alert, isOpen, before = "g", limit }: IncidentQuery): Promise<Incident[]> {
  const tests = ["id < $1"];
  if (alert !== undefined) tests.push("alert = $3");
  if (isOpen !== undefined) tests.push(`cleared_at IS ${isOpen ? "" : "NOT"} NULL`);
  return sql.query(
    `SELECT ${incidentColumns} FROM incidents WHERE ${tests.join(" AND ")} ORDER BY id DESC LIMIT $2`,
    alert === undefined ? [before, limit] : [before, limit, alert],
  );
}
