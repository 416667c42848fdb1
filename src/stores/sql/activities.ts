import type { ActivityChange, ActivityLink, SqlValue } from "../../messagebox/index.ts";

export type Columns<Row> = Readonly<Record<string, readonly ["text" | "bigint", (row: Row, now: number) => SqlValue]>>;

// Room for the ids of about 200 messages.
const longestMessageList = 8_000;

/** The row that a change makes if there is none yet. */
export const activityColumns: Columns<ActivityChange> = {
  activity: ["text", (row) => row.activity],
  id: ["text", (row) => row.id],
  parent: ["text", (row) => row.parent],
  begun_at: ["bigint", (row, now) => (row.begins ? now : null)],
  ended: ["bigint", (row) => Number(row.ends)],
  continues: ["bigint", (row) => Number(row.continues)],
  unsettled: ["bigint", (row) => Number(row.continues || row.parent !== null)],
  completed_at: ["bigint", (row, now) => (row.begins && row.ends && !row.continues ? now : null)],
  modified_at: ["bigint", (_, now) => now],
  messages: ["text", (row) => row.messages.map((id) => `${id} `).join("")],
  data: ["text", (row) => JSON.stringify(row.values)],
};

/** What to do where the row exists, which is called `t`. `overlay` lays one JSON object over another. */
export function mergeActivitySql(overlay: (under: string, over: string) => string): string {
  const [begunAt, parent] = ["coalesce(t.begun_at, excluded.begun_at)", "coalesce(excluded.parent, t.parent)"];
  const [ended, continues] = ["(t.ended | excluded.ended)", "(t.continues | excluded.continues)"];
  return `
    ON CONFLICT (activity, id) DO UPDATE SET
      parent = ${parent}, begun_at = ${begunAt}, ended = ${ended}, continues = ${continues},
      unsettled = CASE WHEN ${continues} = 1 OR ${parent} IS NOT NULL THEN 1 ELSE 0 END,
      completed_at = CASE WHEN ${begunAt} IS NOT NULL AND ${ended} = 1 AND ${continues} = 0
        THEN coalesce(t.completed_at, excluded.modified_at) END,
      modified_at = excluded.modified_at,
      messages = CASE WHEN length(t.messages) < ${longestMessageList} THEN t.messages || excluded.messages ELSE t.messages END,
      data = CASE WHEN t.continued IS NULL THEN ${overlay("t.data", "excluded.data")}
        ELSE ${overlay(overlay("t.data", "excluded.data"), "t.continued")} END`;
}

export type LinkRow = ActivityLink & Pick<ActivityChange, "activity" | "id">;

export const linkColumns: Columns<LinkRow> = {
  activity: ["text", (row) => row.activity],
  id: ["text", (row) => row.id],
  type: ["text", (row) => row.type],
  name: ["text", (row) => row.name],
  data: ["text", (row) => row.data],
  long_data: ["text", (row) => row.longData],
  at: ["bigint", (_, now) => now],
};

export function linksOf(changes: readonly ActivityChange[]): LinkRow[] {
  return changes.flatMap(({ activity, id, links }) => links.map((link) => ({ ...link, activity, id })));
}
