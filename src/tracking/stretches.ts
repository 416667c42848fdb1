// Reads the first events of many messages and instances at once, though an instance may have a million.
import { groupBy } from "../base/index.ts";
import type { Database } from "../messagebox/index.ts";

/** A message or an instance, from some time on. */
export interface Stretch {
  readonly id: string;
  readonly since: number;
}

export interface StretchEvent {
  readonly kind: string;
  readonly service: string;
  readonly at: number;
  readonly detail: string;
}

const eventsPerStretch = 20;
const stretchesPerQuery = 25;

const mayLeadOnSql = "detail IS NOT NULL AND kind NOT IN ('received', 'published', 'send-failed')";

const limitedSql = Array.from(
  { length: stretchesPerQuery },
  (_, place) => `SELECT * FROM (
    SELECT ${place} AS place, kind, service, at, detail FROM tracking
    WHERE message_id = $${2 * place + 1} AND at >= $${2 * place + 2} AND ${mayLeadOnSql}
    ORDER BY at, serial LIMIT ${eventsPerStretch}) AS events`,
).join(" UNION ALL ");

export const keyOf = ({ id, since }: Stretch): string => `${id} ${since}`;

/** By the key of each stretch, its first events that may name what came of it. */
export async function eventsOf(
  database: Database,
  stretches: readonly Stretch[],
): Promise<Map<string, StretchEvent[]>> {
  const ids = stretches.flatMap(({ id, since }) => (since === 0 ? id : []));
  const whole = await readWhole(database, ids);
  const limited = await readLimited(database, whole ? stretches.filter(({ since }) => since !== 0) : stretches);
  return new Map([...(whole ?? []), ...limited]);
}

/** Undefined if they have too many events. PostgreSQL takes 1 ms to plan each 25 limits, which this saves. */
async function readWhole(database: Database, ids: readonly string[]): Promise<Map<string, StretchEvent[]> | undefined> {
  if (ids.length === 0) return new Map();
  const most = ids.length * eventsPerStretch;
  const rows = await database.query<StretchEvent & { id: string }>(
    `SELECT message_id AS id, kind, service, at, detail FROM tracking
     WHERE ${database.isAmongSql("message_id", "$1")} AND ${mayLeadOnSql} ORDER BY message_id, at, serial LIMIT $2`,
    [JSON.stringify(ids), most],
  );
  if (rows.length === most) return undefined;
  const byKey = groupBy(rows, ({ id }) => keyOf({ id, since: 0 }));
  return new Map([...byKey].map(([key, events]) => [key, events.slice(0, eventsPerStretch)]));
}

async function readLimited(database: Database, stretches: readonly Stretch[]): Promise<Map<string, StretchEvent[]>> {
  const found = new Map<string, StretchEvent[]>();
  for (let start = 0; start < stretches.length; start += stretchesPerQuery) {
    // A short group is padded, so that there is one statement to prepare.
    const group = Array.from({ length: stretchesPerQuery }, (_, at) => stretches[start + at] ?? { id: "", since: 0 });
    const parameters = group.flatMap(({ id, since }) => [id, since]);
    const rows = await database.query<StretchEvent & { place: number }>(limitedSql, parameters);
    for (const [key, events] of groupBy(rows, ({ place }) => keyOf(group[place]!))) found.set(key, events);
  }
  return found;
}
