import type { Database } from "../messagebox/index.ts";
import { eventsOf, keyOf } from "./stretches.ts";

/** For each id of an orchestration's instance, the first message that it read. Any other id stands for itself. */
export async function startersOf(database: Database, ids: readonly string[]): Promise<string[]> {
  const stretches = ids.map((id) => ({ id, since: 0 }));
  const events = await eventsOf(database, stretches);
  return stretches.map((stretch) => {
    const own = events.get(keyOf(stretch)) ?? [];
    return own.flatMap(({ detail }) => (JSON.parse(detail) as { took?: string[] }).took ?? [])[0] ?? stretch.id;
  });
}
