// What has stopped further along the paths of some messages.
import { groupBy } from "../base/index.ts";
import { parseQueue, type Database } from "../messagebox/index.ts";
import { eventsOf, keyOf, type Stretch, type StretchEvent } from "./stretches.ts";

/** A message, or an instance of an orchestration, that is suspended or was terminated. */
export interface Stoppage {
  readonly id: string;
  readonly service: string;
}

/** The facts of an event that name what came of its message. */
export const linksOn = ["as", "reply", "sent", "first", "last"];

const stretchesPerMessage = 50;

/** What came of a message and has stopped, nearest first. */
export interface LaterStoppages {
  readonly suspendedLater: Stoppage[];
  readonly terminatedLater: Stoppage[];
}

/** A stretch with its first events. */
interface Walked extends Stretch {
  readonly events: readonly StretchEvent[];
}

/** For each message. The cost does not depend on the store's size. */
export async function stoppedDescendants(database: Database, ids: readonly string[]): Promise<LaterStoppages[]> {
  const paths = await pathsOf(database, ids);
  const suspended = await suspensionsOf(database, [...new Set(paths.flat().map(({ id }) => id))]);
  return paths.map((path, at) => {
    const others = (found: readonly Stoppage[]): Stoppage[] => {
      const distinct = new Map(found.map(({ id, service }) => [`${id} ${service}`, { id, service }]));
      return [...distinct.values()].filter(({ id }) => id !== ids[at]);
    };
    return {
      suspendedLater: others(path.flatMap(({ id }) => suspended.get(id) ?? [])),
      terminatedLater: others(path.flatMap(terminationsOf)),
    };
  });
}

/** Each id with those that follow from it. All the paths are walked together, a generation at a time. */
async function pathsOf(database: Database, ids: readonly string[]): Promise<Walked[][]> {
  const paths = ids.map((id) => new Map([[keyOf({ id, since: 0 }), { id, since: 0 }]]));
  const known = new Map<string, { events: StretchEvent[]; onward: Stretch[] }>();
  for (;;) {
    const open = paths.filter(({ size }) => size < stretchesPerMessage);
    const unread = [...new Map(open.flatMap((path) => [...path].filter(([key]) => !known.has(key)))).values()];
    if (unread.length === 0)
      return paths.map((path) => [...path].map(([key, one]) => ({ ...one, events: known.get(key)?.events ?? [] })));
    const read = await eventsOf(database, unread);
    for (const key of unread.map(keyOf)) {
      const events = read.get(key) ?? [];
      known.set(key, { events, onward: events.flatMap(stretchesAfter) });
    }
    for (const path of open)
      for (const key of path.keys())
        for (const next of known.get(key)?.onward ?? [])
          if (path.size < stretchesPerMessage) path.set(keyOf(next), next);
  }
}

function terminationsOf({ id, events }: Walked): Stoppage[] {
  return events.filter(({ kind }) => kind === "terminated").map(({ service }) => ({ id, service }));
}

function stretchesAfter({ kind, at, detail }: StretchEvent): Stretch[] {
  const facts = JSON.parse(detail) as Record<string, string | string[] | undefined>;
  // What an instance sent before it read the message did not come of that.
  if (kind === "taken") return [{ id: facts.by as string, since: at }];
  return linksOn.flatMap((name) => facts[name] ?? []).map((id) => ({ id, since: 0 }));
}

/** A message that is unread behind a suspended instance has stopped with it. An instance stands before position 1. */
async function suspensionsOf(database: Database, ids: readonly string[]): Promise<Map<string, Stoppage[]>> {
  const rows = await database.query<{ reached: string; id: string | null; queue: string }>(
    `SELECT d.message_id AS reached, d.queue, CASE WHEN d.reason IS NOT NULL THEN d.message_id ELSE
       (SELECT message_id FROM deliveries WHERE lane = d.lane AND position <= 0 AND reason IS NOT NULL
          AND (queue LIKE 'instance:%' OR queue LIKE 'start:%')) END AS id
     FROM deliveries d WHERE ${database.isAmongSql("d.message_id", "$1")}`,
    [JSON.stringify(ids)],
  );
  const stopped = rows.flatMap(({ reached, id, queue }) =>
    id === null ? [] : { reached, id, service: parseQueue(queue).service },
  );
  return groupBy(stopped, ({ reached }) => reached);
}
