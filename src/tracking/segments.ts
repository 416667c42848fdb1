// The search index. Tracking is cut into segments, which are ranges of message ids, and each is indexed by itself. So the
// index grows at one end, is purged at the other, and adds nothing to the commit of a message.
import { idFloor } from "../base/index.ts";
import { parseQueue, type Database, type Sql, type TrackingEvent } from "../messagebox/index.ts";
import { hashOf, places, PostingsWriter } from "./postings.ts";
import { forEachTerm, termOf, type Description, type TermKind } from "./terms.ts";

/** The messages from after one id, up to and with another. */
export interface Range {
  readonly after: string;
  readonly through: string;
}

export interface Segment extends Range {
  /** How many describing events it had when it was indexed. */
  readonly described: number;
  /** Rises whenever it is found to have changed. Until that version is indexed, a search reads its events instead. */
  readonly version: number;
  readonly indexed: number;
}

export const afterEveryId = "g";
export const eventsPerSegment = 4_000;
/** Indexing reads these too, in one turn, and a message that waits for many ports has many. */
const deliveriesPerSegment = 2 * eventsPerSegment;
/** The bucket that holds a segment's message ids, one after another. */
export const idsBucket = -1;
export const idLength = 36;
export const inRangeSql = "message_id > $1 AND message_id <= $2";
export const segmentColumns = `after_id AS "after", through_id AS through, described, version, indexed`;

/** The events whose detail may hold a `Description`. */
const describesSql = "kind IN ('received', 'published', 'sent') AND detail IS NOT NULL";

export function addsTerms({ kind, detail }: TrackingEvent): boolean {
  return kind === "received" || kind === "published" || detail?.tracked !== undefined;
}

/** Ends another segment, if there are enough events of messages from before `time`. */
export async function cutSegment(sql: Sql, time: number): Promise<boolean> {
  const [last] = await sql.query<Range>(
    `SELECT ${segmentColumns} FROM tracking_segments ORDER BY after_id DESC LIMIT 1`,
  );
  const after = last?.through ?? "";
  const end = await idOfRow(sql, "tracking", { after, through: idFloor(time) }, eventsPerSegment);
  if (end === undefined) return false;
  const through = (await idOfRow(sql, "deliveries", { after, through: end }, deliveriesPerSegment)) ?? end;
  await sql.query(
    `INSERT INTO tracking_segments (after_id, through_id, described, version, indexed) VALUES ($1, $2, 0, 1, 0)
     ON CONFLICT DO NOTHING`,
    [after, through],
  );
  return true;
}

async function idOfRow(sql: Sql, table: string, { after, through }: Range, nth: number): Promise<string | undefined> {
  const text = `SELECT message_id AS id FROM ${table} WHERE ${inRangeSql} ORDER BY message_id LIMIT 1 OFFSET $3`;
  return (await sql.query<{ id: string }>(text, [after, through, nth - 1]))[0]?.id;
}

/** For the segments that hold any id from `first` to `last`. */
export async function markChanged(sql: Sql, first: string, last: string): Promise<void> {
  await sql.query(
    `UPDATE tracking_segments SET version = version + 1 WHERE after_id < $2 AND through_id >= $1
     AND after_id >= coalesce((SELECT max(after_id) FROM tracking_segments WHERE after_id < $1), '')`,
    [first, last],
  );
}

export async function oldestUnindexed(sql: Sql): Promise<Segment | undefined> {
  const text = `SELECT ${segmentColumns} FROM tracking_segments WHERE indexed < version ORDER BY after_id LIMIT 1`;
  return (await sql.query<Segment>(text))[0];
}

/** It stays unindexed if it is marked as changed meanwhile. */
export async function indexSegment(database: Database, segment: Segment): Promise<void> {
  const { ids, writer, described } = await postingsOf(database, segment);
  // Only late messages by the ten thousand can overfill a segment. It then has no index, and is read by every search.
  const buckets = ids.length > places ? [] : writer.buckets();
  const rows = [`($1, ${idsBucket}, $2)`, ...buckets.map((_, bucket) => `($1, ${bucket}, $${bucket + 3})`)];
  await database.atomically(async (sql) => {
    const current = await sql.query(
      "UPDATE tracking_segments SET indexed = $2, described = $3 WHERE after_id = $1 AND indexed < $2 RETURNING 1",
      [segment.after, segment.version, described],
    );
    if (current.length === 0) return;
    await sql.query("DELETE FROM tracking_terms WHERE segment = $1", [segment.after]);
    await sql.query(`INSERT INTO tracking_terms (segment, bucket, postings) VALUES ${rows.join(", ")}`, [
      segment.after,
      Buffer.from(ids.join("")),
      ...buckets,
    ]);
  });
}

async function postingsOf(
  sql: Sql,
  range: Range,
): Promise<{ ids: string[]; writer: PostingsWriter; described: number }> {
  const placesById = new Map<string, number>();
  const writer = new PostingsWriter();
  const names = new Map<string, number>();
  let place = 0;
  let described = 0;
  function moveTo(id: string): void {
    if (!placesById.has(id)) placesById.set(id, placesById.size);
    place = placesById.get(id)!;
  }
  function add(kind: TermKind, text: string): void {
    if (kind === "key") return writer.add(hashOf(termOf(kind, text)), place);
    if (!names.has(kind + text)) names.set(kind + text, hashOf(termOf(kind, text)));
    writer.add(names.get(kind + text)!, place);
  }

  // A message is indexed under the ports that it waits for, so that sending it changes nothing. Those are read first, as
  // a delivery that ends between the two reads leaves an event.
  for (const [id, queue] of await readFields(sql, range, "queue", "deliveries")) {
    moveTo(id!);
    add("port", parseQueue(queue!).service);
  }
  const fields = `service || $3 || CASE WHEN ${describesSql} THEN detail ELSE '' END`;
  for (const [id, service, detail] of await readFields(sql, range, fields, "tracking", "kind <> 'stepped'")) {
    moveTo(id!);
    add("port", service!);
    if (!detail) continue;
    described++;
    forEachTerm(JSON.parse(detail) as Description, add);
  }
  return { ids: [...placesById.keys()], writer, described };
}

/** As one text, since thousands of rows cost more to hand over than to read. No name and no JSON holds a tab or a line end. */
async function readFields(sql: Sql, range: Range, fields: string, table: string, test = "true"): Promise<string[][]> {
  const [all] = await sql.query<{ lines: string | null }>(
    `SELECT string_agg(message_id || $3 || ${fields}, $4) AS lines FROM ${table} WHERE ${inRangeSql} AND ${test}`,
    [range.after, range.through, "\t", "\n"],
  );
  return all!.lines?.split("\n").map((line) => line.split("\t")) ?? [];
}

/**
 * Compares the newest segment that begins before `before` with its events. One that has lost them all is dropped, and one
 * that has lost or gained some is marked. Gives the id to go on from, or undefined at the end.
 */
export async function checkSegment(sql: Sql, before: string): Promise<string | undefined> {
  const [segment] = await sql.query<Segment>(
    `SELECT ${segmentColumns} FROM tracking_segments WHERE after_id < $1 ORDER BY after_id DESC LIMIT 1`,
    [before],
  );
  if (!segment) return undefined;
  const { after, through } = segment;
  const [now] = await sql.query<{ events: number; described: number }>(
    `SELECT count(*) AS events, count(*) FILTER (WHERE ${describesSql}) AS described FROM tracking WHERE ${inRangeSql}`,
    [after, through],
  );
  if (now!.events === 0) await sql.query("DELETE FROM tracking_segments WHERE after_id = $1", [after]);
  else if (segment.indexed === segment.version && now!.described !== segment.described)
    await markChanged(sql, through, through);
  return after;
}
