import type { Clock } from "../base/index.ts";
import type { Sql } from "../messagebox/index.ts";
import { Directory } from "./directory.ts";
import type { Party } from "./party.ts";

/** Those that operations have made. The others are declared by applications. */
export async function storedParties(sql: Sql): Promise<Party[]> {
  const rows = await sql.query<{ definition: string }>("SELECT definition FROM parties ORDER BY name");
  return rows.map(({ definition }) => JSON.parse(definition) as Party);
}

export async function storeParty(sql: Sql, party: Party): Promise<void> {
  await sql.query(
    "INSERT INTO parties (name, definition) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET definition = excluded.definition",
    [party.name.toLowerCase(), JSON.stringify(party)],
  );
}

/** False if there was none. */
export async function removeStoredParty(sql: Sql, name: string): Promise<boolean> {
  return (await sql.query("DELETE FROM parties WHERE name = $1 RETURNING name", [name.toLowerCase()])).length > 0;
}

const freshMs = 1_000;

/** The declared and the stored parties, as a node sees them: no more than a second old. */
export function liveDirectory(sql: Sql, declared: readonly Party[], clock: Clock): () => Promise<Directory> {
  let readAt = -Infinity;
  let reading: Promise<Directory>;
  return () => {
    if (Math.abs(clock.now() - readAt) < freshMs) return reading;
    readAt = clock.now();
    return (reading = storedParties(sql).then((stored) => new Directory([...declared, ...stored])));
  };
}
