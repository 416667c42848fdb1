// The console shows an id without its first four digits, which change only every 50 days, and without its node's part.
import type { Sql } from "../messagebox/index.ts";

const leadingDigits = 4;
const afterEveryDigit = "g";

export function isShortId(text: string): boolean {
  return /^[\da-f]{4}-[\da-f]{4}-7[\da-f]{3}$/i.test(text.trim());
}

/** The messages and instances that have this short id, newest first. Two nodes may give the same one. */
export async function idsShortenedTo(sql: Sql, text: string): Promise<string[]> {
  if (!isShortId(text)) return [];
  const short = text.trim().toLowerCase();
  const found = new Set<string>();
  // An instance has no event until its first step.
  for (const table of ["tracking", "deliveries"]) {
    for await (const lead of leadsIn(sql, table)) {
      const rows = await sql.query<{ id: string }>(
        `SELECT DISTINCT message_id AS id FROM ${table} WHERE message_id > $1 AND message_id < $2`,
        [`${lead}${short}-`, `${lead}${short}-${afterEveryDigit}`],
      );
      for (const { id } of rows) found.add(id);
    }
  }
  return [...found].sort().reverse();
}

/** The first digits that are in use, each found by one step in the table's key. */
async function* leadsIn(sql: Sql, table: string): AsyncIterable<string> {
  for (let after = ""; ;) {
    const [next] = await sql.query<{ id: string }>(
      `SELECT message_id AS id FROM ${table} WHERE message_id > $1 ORDER BY message_id LIMIT 1`,
      [after],
    );
    if (!next) return;
    const lead = next.id.slice(0, leadingDigits);
    yield lead;
    after = lead + afterEveryDigit;
  }
}
