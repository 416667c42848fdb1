// Narrows all of tracking down to the messages that may match. It may give too many, and never too few.
import type { Sql, SqlValue } from "../messagebox/index.ts";
import { bucketOf, idsAt, placesOf } from "./postings.ts";
import { eventsPerSegment, idsBucket, inRangeSql, segmentColumns, type Range, type Segment } from "./segments.ts";
import { termOf, type TermKind } from "./terms.ts";
import type { MessageStatus } from "./tracked-messages.ts";

export type Term = readonly [kind: TermKind, text: string];

export interface Narrowing {
  /** A message has a term of each list. */
  readonly terms: readonly (readonly Term[])[];
  readonly status?: MessageStatus | undefined;
}

/** Some candidates, newest first. All that are newer than `downTo` have now been given. */
export interface Candidates {
  readonly ids: readonly string[];
  readonly downTo: string;
}

/** The rows of which a message with each status has at least one. */
const signsOf: Readonly<Partial<Record<MessageStatus, string>>> = {
  suspended: "deliveries WHERE reason IS NOT NULL",
  active: "deliveries WHERE owner IS NOT NULL",
  waiting: "deliveries WHERE reason IS NULL",
  processing: "tracking WHERE kind = 'taken'",
  failed: "tracking WHERE kind = 'failure-routed'",
  terminated: "tracking WHERE kind IN ('terminated', 'repaired')",
};

const firstSegmentsPerRead = 8;

/** Goes through a range of ids in steps of a few milliseconds, so that traffic flows between them. */
export async function* candidatesOf(
  sql: Sql,
  narrowing: Narrowing,
  { after, through }: Range,
): AsyncIterable<Candidates> {
  const signs = narrowing.status && signsOf[narrowing.status];
  const mostPerRead = signs ? 16 : 256;
  let isInTail = true;
  for (let from = through, count = firstSegmentsPerRead; ; count = Math.min(mostPerRead, count * 4)) {
    const segments = await readSegments(sql, narrowing, from, count);
    if (isInTail) {
      const indexed = segments[0]?.through ?? "";
      yield* scanTail(sql, narrowing, { after: indexed > after ? indexed : after, through });
      isInTail = false;
    }
    for (const segment of segments) {
      if (segment.through <= after) return;
      const ids = segment.hasSigns ? await withSigns(sql, signs, segment, await lookIn(sql, narrowing, segment)) : [];
      yield { ids: newestFirst(ids.filter((id) => id > after && id <= through)), downTo: segment.after };
    }
    if (segments.length < count) return;
    from = segments.at(-1)!.after;
  }
}

/** With the bucket of each term, as `bucket0` and so on. */
type ReadSegment = Segment & { hasSigns: number } & Record<`bucket${number}`, Buffer>;

function readSegments(sql: Sql, { terms, status }: Narrowing, before: string, count: number): Promise<ReadSegment[]> {
  const parameters: SqlValue[] = [before, count];
  const buckets = terms.flat().map((term, index) => {
    const bucket = `$${parameters.push(bucketOf(termOf(...term)))}`;
    return `, (SELECT postings FROM tracking_terms WHERE segment = after_id AND bucket = ${bucket}) AS bucket${index}`;
  });
  const signs = status && signsOf[status];
  const hasSigns = signs
    ? `(SELECT 1 FROM ${signs} AND message_id > after_id AND message_id <= through_id LIMIT 1)`
    : 1;
  return sql.query(
    `SELECT ${segmentColumns}, ${hasSigns} AS "hasSigns" ${buckets.join("")}
     FROM tracking_segments WHERE after_id < $1 ORDER BY after_id DESC LIMIT $2`,
    parameters,
  );
}

async function lookIn(sql: Sql, { terms }: Narrowing, segment: ReadSegment): Promise<string[]> {
  if (segment.indexed < segment.version || terms.length === 0) return scan(sql, terms, segment);
  let index = 0;
  const [first, ...others] = terms.map(
    (choice) => new Set(choice.flatMap((term) => placesOf(termOf(...term), segment[`bucket${index++}`]!))),
  );
  const places = new Set([...first!].filter((place) => others.every((other) => other.has(place))));
  if (places.size === 0) return [];
  const [row] = await sql.query<{ ids: Buffer }>(
    `SELECT postings AS ids FROM tracking_terms WHERE segment = $1 AND bucket = ${idsBucket}
     AND (SELECT indexed FROM tracking_segments WHERE after_id = $1) = $2`,
    [segment.after, segment.indexed],
  );
  // If it has just been indexed again, its places have moved.
  return row ? idsAt(places, row.ids.toString().split(" ")) : scan(sql, terms, segment);
}

/** What has not been cut into segments yet. */
async function* scanTail(sql: Sql, { terms, status }: Narrowing, tail: Range): AsyncIterable<Candidates> {
  for (let { through } = tail; through > tail.after;) {
    const [bound] = await sql.query<{ id: string }>(
      `SELECT message_id AS id FROM tracking WHERE message_id > $1 AND message_id < $2 ORDER BY message_id DESC LIMIT 1 OFFSET $3`,
      [tail.after, through, eventsPerSegment],
    );
    const range = { after: bound?.id ?? tail.after, through };
    const ids = await withSigns(sql, status && signsOf[status], range, await scan(sql, terms, range));
    yield { ids: newestFirst(ids), downTo: range.after };
    through = range.after;
  }
}

/** Reads the events themselves, for the first list of terms. */
async function scan(sql: Sql, [choice]: Narrowing["terms"], range: Range): Promise<string[]> {
  if (!choice) return idsIn(sql, "tracking WHERE kind IN ('received', 'published')", range);
  const found = [];
  for (const [kind, text] of choice) {
    const places =
      kind === "port"
        ? ["deliveries WHERE lower(queue)", "tracking WHERE lower(service)"]
        : ["tracking WHERE lower(detail)"];
    for (const place of places) found.push(await idsIn(sql, `${place} LIKE $3`, range, patternOf(text)));
  }
  return found.flat();
}

/** Only ASCII letters and digits are the same in JSON, in the name of a queue, and to every database's `lower`. */
function patternOf(text: string): string {
  return `%${text.replace(/[^a-z\d]+/gi, "%").toLowerCase()}%`;
}

async function withSigns(sql: Sql, signs: string | undefined, range: Range, ids: string[]): Promise<string[]> {
  if (!signs || ids.length === 0) return ids;
  const signed = new Set(await idsIn(sql, signs, range));
  return ids.filter((id) => signed.has(id));
}

async function idsIn(sql: Sql, rows: string, { after, through }: Range, ...more: SqlValue[]): Promise<string[]> {
  const text = `SELECT string_agg(message_id, ' ') AS ids FROM ${rows} AND ${inRangeSql}`;
  const [all] = await sql.query<{ ids: string | null }>(text, [after, through, ...more]);
  return all!.ids?.split(" ") ?? [];
}

function newestFirst(ids: readonly string[]): string[] {
  return [...new Set(ids)].sort().reverse();
}
