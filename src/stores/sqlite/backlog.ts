import type { Sql, Tally } from "../../messagebox/index.ts";
import { idRanges, tally } from "../sql/backlog.ts";

const inRange = "message_id > $1 AND message_id <= $2";
const isWaiting = "owner IS NULL AND reason IS NULL";
/** Rows in one step. */
const longQueue = 500;
const mostCounted = 16;

/**
 * In steps, as commits wait for each. SQLite groups by sorting, which takes 1 s for a million rows. So the longest queues
 * that it has met are only counted, at a fifth of that, and just the rest is grouped.
 */
export async function backlog(sql: Sql, onlySuspended: boolean): Promise<Tally[]> {
  const tallies = new Map<string, Tally>();
  function add(row: Tally): void {
    const key = `${row.queue} ${row.status} ${row.cause}`;
    const earlier = tallies.get(key);
    tallies.set(key, earlier ? { ...row, count: earlier.count + row.count, first: earlier.first } : row);
  }
  let longest: Tally[] = [];
  for await (const { after, through } of idRanges(sql, onlySuspended)) {
    const parameters = [after, through, ...longest.map(({ queue }) => queue)];
    const marks = longest.map((_, index) => `$${index + 3}`);
    const rest = onlySuspended ? "reason IS NOT NULL" : `NOT (${isWaiting} AND queue IN (${marks.join(", ")}))`;
    const counts = marks.map((mark, index) => `count(*) FILTER (WHERE queue = ${mark}) AS "${index}"`);
    const [counted] =
      counts.length === 0
        ? []
        : await sql.query<Record<number, number>>(
            `SELECT ${counts.join(", ")} FROM deliveries WHERE ${inRange} AND ${isWaiting}`,
            parameters,
          );
    const rows = [
      ...longest.map((one, index) => ({ ...one, count: counted![index]! })),
      ...(await tally(sql, `${inRange} AND ${rest}`, parameters)),
    ];
    rows.forEach(add);
    const waiting = rows.filter(({ status, count }) => status === "waiting" && count >= longQueue);
    longest = waiting.sort((a, b) => b.count - a.count).slice(0, mostCounted);
  }
  return [...tallies.values()];
}
