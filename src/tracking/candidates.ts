// Narrows all of tracking down to the messages that may match. It may give too many, and never too few.
import type { Sql, SqlValue } from "../messagebox/index.ts";
import { bucketOf, placesOf } from "./postings.ts";
import {
  eventsPerSegment,
  idLength,
  idsBucket,
  inRangeSql,
  segmentColumns,
  type Range,
  type Segment,
} from "./segments.ts";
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

// Each query also waits for a commit, so a search makes few of them, of a few milliseconds each.
const segmentsPerRead = { first: 16, most: 1_024, withSigns: 24 };
const candidatesPerRead = 50;

/** Goes through a range of ids in steps, so that traffic flows between them. */
export async function* candidatesOf(
  sql: Sql,
  narrowing: Narrowing,
  { after, through }: Range,
): AsyncIterable<Candidates> {
  const most = narrowing.status && signsOf[narrowing.status] ? segmentsPerRead.withSigns : segmentsPerRead.most;
  for (let from = through, count = segmentsPerRead.first; ; count = most) {
    const segments = await readSegments(sql, narrowing, from, count);
    if (from === through) {
      const cut = segments[0]?.through ?? "";
      yield* scanTail(sql, narrowing, { after: cut > after ? cut : after, through });
    }
    const wanted = segments.filter((segment) => segment.through > after);
    for (const leads of inGroups(wanted, narrowing)) {
      const ids = (await follow(sql, narrowing, leads)).filter((id) => id > after && id <= through);
      yield { ids: newestFirst(ids), downTo: leads.at(-1)!.segment.after };
    }
    if (wanted.length < count) return;
    from = segments.at(-1)!.after;
  }
}

/** With the ids that show signs of the status, if one is asked for, and the bucket of each term. */
type ReadSegment = Segment & { signed?: string | null } & Record<`bucket${number}`, Buffer | null>;

function readSegments(sql: Sql, { terms, status }: Narrowing, before: string, count: number): Promise<ReadSegment[]> {
  const parameters: SqlValue[] = [before, count];
  const columns = terms.flat().map((term, index) => {
    const bucket = `$${parameters.push(bucketOf(termOf(...term)))}`;
    return `(SELECT postings FROM tracking_terms WHERE segment = after_id AND bucket = ${bucket}) AS bucket${index}`;
  });
  const signs = status && signsOf[status];
  if (signs)
    columns.push(
      `(SELECT string_agg(message_id, ' ') FROM ${signs} AND message_id > after_id AND message_id <= through_id) AS signed`,
    );
  return sql.query(
    `SELECT ${[segmentColumns, ...columns].join(", ")} FROM tracking_segments WHERE after_id < $1 ORDER BY after_id DESC LIMIT $2`,
    parameters,
  );
}

interface Lead {
  readonly segment: ReadSegment;
  /** Those of the candidates, in order. Undefined if the index cannot tell. */
  readonly places: readonly number[] | undefined;
}

/** Each group is worth one query. */
function* inGroups(segments: readonly ReadSegment[], { terms }: Narrowing): Iterable<Lead[]> {
  let leads: Lead[] = [];
  let count = 0;
  for (const segment of segments) {
    const places = segment.signed === null ? [] : placesIn(segment, terms);
    leads.push({ segment, places });
    count += places?.length ?? (terms.length === 0 && segment.signed ? segment.signed.length / idLength : Infinity);
    if (count < candidatesPerRead) continue;
    yield leads;
    [leads, count] = [[], 0];
  }
  if (leads.length > 0) yield leads;
}

function placesIn(segment: ReadSegment, terms: Narrowing["terms"]): number[] | undefined {
  if (segment.indexed < segment.version || !segment["bucket0"]) return undefined;
  let index = 0;
  const [first, ...others] = terms.map(
    (choice) => new Set(choice.flatMap((term) => placesOf(termOf(...term), segment[`bucket${index++}`]!))),
  );
  return [...first!].filter((place) => others.every((other) => other.has(place))).sort((a, b) => a - b);
}

async function follow(sql: Sql, { terms }: Narrowing, leads: readonly Lead[]): Promise<string[]> {
  const hits = leads.filter(({ places }) => places?.length !== 0);
  const named = await idsAtPlaces(
    sql,
    hits.filter(({ places }) => places),
  );
  const found = [];
  for (const { segment } of hits) {
    const signed = segment.signed?.split(" ");
    const ids = signed && terms.length === 0 ? signed : (named.get(segment.after) ?? (await scan(sql, terms, segment)));
    found.push(signed ? bothOf(ids, signed) : ids);
  }
  return found.flat();
}

/** By segment. One that has just been indexed again is left out, as its places have moved. */
async function idsAtPlaces(sql: Sql, leads: readonly Lead[]): Promise<Map<string, string[]>> {
  if (leads.length === 0) return new Map();
  const parameters: SqlValue[] = [];
  const slices = leads.map(({ segment, places }, lead) => {
    const [first, last] = [places![0]!, places!.at(-1)!];
    const end = parameters.push(first * idLength + 1, (last - first + 1) * idLength, segment.after, segment.indexed);
    return `SELECT ${lead} AS lead, substr(postings, $${end - 3}, $${end - 2}) AS ids
      FROM tracking_terms JOIN tracking_segments ON after_id = segment
      WHERE segment = $${end - 1} AND bucket = ${idsBucket} AND indexed = $${end}`;
  });
  const rows = await sql.query<{ lead: number; ids: Buffer }>(slices.join(" UNION ALL "), parameters);
  return new Map(
    rows.map(({ lead, ids }) => {
      const { segment, places } = leads[lead]!;
      const starts = places!.map((place) => (place - places![0]!) * idLength);
      return [segment.after, starts.map((start) => ids.toString("latin1", start, start + idLength))];
    }),
  );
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

/** Only these characters are the same in JSON, in the name of a queue, and to every database's `lower`. */
function patternOf(text: string): string {
  return `%${text.replace(/[^\w.-]+/g, "%").toLowerCase()}%`;
}

async function withSigns(sql: Sql, signs: string | undefined, range: Range, ids: string[]): Promise<string[]> {
  if (!signs || ids.length === 0) return ids;
  return bothOf(ids, await idsIn(sql, signs, range));
}

function bothOf(ids: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others);
  return ids.filter((id) => known.has(id));
}

async function idsIn(sql: Sql, rows: string, { after, through }: Range, ...more: SqlValue[]): Promise<string[]> {
  const text = `SELECT string_agg(message_id, ' ') AS ids FROM ${rows} AND ${inRangeSql}`;
  const [all] = await sql.query<{ ids: string | null }>(text, [after, through, ...more]);
  return all!.ids?.split(" ") ?? [];
}

function newestFirst(ids: readonly string[]): string[] {
  return [...new Set(ids)].sort().reverse();
}
