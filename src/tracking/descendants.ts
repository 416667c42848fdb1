// What has stopped further along the paths of some messages.
import { groupBy } from "../base/index.ts";
import { parseQueue, type Database } from "../messagebox/index.ts";
import { eventsOf, keyOf, type Stretch, type StretchEvent } from "./stretches.ts";

/** A message, or an instance of an orchestration, that is suspended. */
export interface Stoppage {
  readonly id: string;
  readonly service: string;
}

/** The facts of an event that name what came of its message. */
export const linksOn = ["as", "reply", "sent", "first", "last"];

const stretchesPerMessage = 50;

/** For each message, what came of it and is suspended, nearest first. The cost does not depend on the store's size. */
export async function suspendedDescendants(database: Database, ids: readonly string[]): Promise<Stoppage[][]> {
  const paths = await pathsOf(database, ids);
  const stoppages = await stoppagesOf(database, [...new Set(paths.flat())]);
  return paths.map((path, at) => {
    const found = path.flatMap((id) => stoppages.get(id) ?? []).filter(({ id }) => id !== ids[at]);
    return [...new Map(found.map(({ id, service }) => [`${id} ${service}`, { id, service }])).values()];
  });
}

/** Each id with those that follow from it. All the paths are walked together, a generation at a time. */
async function pathsOf(database: Database, ids: readonly string[]): Promise<string[][]> {
  const paths = ids.map((id) => new Map([[keyOf({ id, since: 0 }), { id, since: 0 }]]));
  const onward = new Map<string, Stretch[]>();
  for (;;) {
    const open = paths.filter(({ size }) => size < stretchesPerMessage);
    const unread = [...new Map(open.flatMap((path) => [...path].filter(([key]) => !onward.has(key)))).values()];
    if (unread.length === 0) return paths.map((path) => [...path.values()].map(({ id }) => id));
    const events = await eventsOf(database, unread);
    for (const key of unread.map(keyOf)) onward.set(key, events.get(key)?.flatMap(stretchesAfter) ?? []);
    for (const path of open)
      for (const key of path.keys())
        for (const next of onward.get(key) ?? []) if (path.size < stretchesPerMessage) path.set(keyOf(next), next);
  }
}

function stretchesAfter({ kind, at, detail }: StretchEvent): Stretch[] {
  const facts = JSON.parse(detail) as Record<string, string | string[] | undefined>;
  // What an instance sent before it read the message did not come of that.
  if (kind === "taken") return [{ id: facts.by as string, since: at }];
  return linksOn.flatMap((name) => facts[name] ?? []).map((id) => ({ id, since: 0 }));
}

/** A message that is unread behind a suspended instance has stopped with it. An instance stands before position 1. */
async function stoppagesOf(database: Database, ids: readonly string[]): Promise<Map<string, Stoppage[]>> {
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
