import { assert } from "../../base/index.ts";
import type {
  Changes,
  Delivery,
  DeliveryRef,
  KeyRecord,
  Lane,
  NewMessageRecord,
  SqlValue,
  SubscriptionRecord,
  TrackingEvent,
} from "../../messagebox/index.ts";
import { activityColumns, linkColumns, linksOf, mergeActivitySql, type Columns } from "../sql/activities.ts";
import type { Column } from "./binary-arrays.ts";
import type { Statement } from "./connection.ts";
import { idSet, RowSet } from "./row-sets.ts";

const refColumns: Record<string, Column<DeliveryRef>> = {
  message_id: ["text", (row) => row.messageId],
  ordinal: ["bigint", (row) => row.ordinal],
};
export const deliveryRefSet = new RowSet(refColumns);

const deliveryColumns: Record<string, Column<Delivery>> = {
  ...refColumns,
  queue: ["text", (row) => row.queue],
  owner: ["text", (row) => row.owner],
  due_at: ["bigint", (row) => row.dueAt],
  key: ["text", (row) => row.key],
  lane: ["text", (row) => row.lane],
  position: ["bigint", (row) => row.position],
  interruptions: ["bigint", (row) => row.interruptions],
  progress: ["text", (row) => row.progress && JSON.stringify(row.progress)],
  cause: ["text", (row) => row.cause],
  reason: ["text", (row) => row.reason],
};

/** One table's share of the statement. */
interface Part {
  /** Its parameters; none if it has nothing to write. */
  parameters(changes: Changes): SqlValue[];
  /** Its entries in the WITH clause. */
  sql(firstParameter: number): string;
}

function part<Row>(
  set: RowSet<Row>,
  rowsOf: (changes: Changes) => readonly Row[],
  sql: (rows: string, names: readonly string[]) => string,
): Part {
  return {
    parameters(changes) {
      const rows = rowsOf(changes);
      return rows.length === 0 ? [] : set.parameters(rows);
    },
    sql: (first) => sql(set.selectSql(first), set.names),
  };
}

const insert = (table: string) => (rows: string, names: readonly string[]) =>
  `new_${table} AS (INSERT INTO ${table} (${names.join(", ")}) ${rows})`;

/** Unlike an UPDATE with a join, this has no plan that could go wrong. */
const upsert = (table: string) => (rows: string, names: readonly string[]) => `
  changed_${table} AS (
    INSERT INTO ${table} (${names.join(", ")}) ${rows} ON CONFLICT ON CONSTRAINT ${table}_pkey
    DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`).join(", ")})`;

const remove = (table: string, key: string) => (rows: string) =>
  `removed_${table} AS (DELETE FROM ${table} WHERE ${key} = ANY (ARRAY(${rows})))`;

/** Each row is looked up by itself. A join that was planned while the table was empty would read all of it. */
const endDeliveries = (rows: string): string => `
  ended AS (
    DELETE FROM deliveries WHERE ctid = ANY (ARRAY(
      SELECT (SELECT ctid FROM deliveries WHERE message_id = e.message_id AND ordinal = e.ordinal) FROM (${rows}) AS e))
    RETURNING message_id, ordinal, sole),
  ended_messages AS (DELETE FROM messages WHERE id = ANY (ARRAY(SELECT message_id FROM ended WHERE sole))),
  new_garbage AS (INSERT INTO garbage SELECT message_id, ordinal FROM ended WHERE NOT sole)`;

/** For each added delivery, whether it is all that holds its message. */
function soleHolders({ messages, addedDeliveries }: Changes): boolean[] {
  const holders = new Map<string, number>();
  for (const { id, kept } of messages) holders.set(id, Number(kept));
  for (const { messageId } of addedDeliveries) {
    const count = holders.get(messageId);
    assert(count !== undefined, "a delivery was added to a message that may have ended");
    holders.set(messageId, count + 1);
  }
  return addedDeliveries.map(({ messageId }) => holders.get(messageId) === 1);
}

const deliverySet = new RowSet(deliveryColumns);
const soleSet = new RowSet<boolean>({ sole: ["boolean", (sole) => sole] });

const addedDeliveries: Part = {
  parameters: (changes) =>
    changes.addedDeliveries.length === 0
      ? []
      : [...soleSet.parameters(soleHolders(changes)), ...deliverySet.parameters(changes.addedDeliveries)],
  sql: (first) =>
    insert("deliveries")(`${deliverySet.selectSql(first + 1)}, unnest($${first}::boolean[])`, [
      ...deliverySet.names,
      "sole",
    ]),
};

const messageSet = new RowSet<NewMessageRecord>({
  id: ["text", (row) => row.id],
  kept: ["boolean", (row) => row.kept],
  header: ["text", (row) => row.header],
  bytes: ["bytea", (row) => row.bytes],
});

const subscriptionSet = new RowSet<SubscriptionRecord>({
  key: ["text", (row) => row.key],
  lane: ["text", (row) => row.lane],
});

/** Removes the rows that `matchSql` finds for each given row `e`, looking each up by itself. */
const removeEach = (table: string, matchSql: string) => (rows: string) => `
  removed_${table} AS (
    DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
      SELECT unnest(ARRAY(SELECT ctid FROM ${table} WHERE ${matchSql})) FROM (${rows}) AS e)))`;

/** For rows whose columns depend on the time of the batch. */
function timedPart<Row>(
  columns: Columns<Row>,
  rowsOf: (changes: Changes) => readonly Row[],
  sql: (rows: string, names: readonly string[]) => string,
): Part {
  const timed = Object.entries(columns).map(([name, [type, valueOf]]) => [
    name,
    [type, ([row, now]: readonly [Row, number]) => valueOf(row, now)],
  ]);
  const set = new RowSet<readonly [Row, number]>(Object.fromEntries(timed) as never);
  return part(set, (changes) => rowsOf(changes).map((row) => [row, changes.now] as const), sql);
}

const parts: readonly Part[] = [
  timedPart(
    activityColumns,
    (changes) => changes.activities,
    (rows, names) => `
      changed_activities AS (
        INSERT INTO bam_instances AS t (${names.join(", ")})
        SELECT ${names.map((name) => (name === "data" ? "data::jsonb" : name)).join(", ")} FROM (${rows}) AS a
        ${mergeActivitySql((under, over) => `(${under} || ${over})`)})`,
  ),
  timedPart(
    linkColumns,
    (changes) => linksOf(changes.activities),
    (rows, names) => `new_links AS (INSERT INTO bam_links (${names.join(", ")}) ${rows} ON CONFLICT DO NOTHING)`,
  ),
  part(messageSet, (changes) => changes.messages, insert("messages")),
  part(messageSet, (changes) => changes.replacedMessages, upsert("messages")),
  part(
    new RowSet<{ body: string; id: string }>({
      body_id: ["text", (row) => row.body],
      message_id: ["text", (row) => row.id],
    }),
    (changes) =>
      changes.messages
        .concat(changes.replacedMessages)
        .filter(({ bodies }) => bodies.length > 0)
        .flatMap(({ id, bodies }) => bodies.map((body) => ({ body, id }))),
    (rows) => `new_references AS (INSERT INTO body_references (body_id, message_id) ${rows} ON CONFLICT DO NOTHING)`,
  ),
  addedDeliveries,
  part(deliverySet, (changes) => changes.changedDeliveries, upsert("deliveries")),
  part(
    new RowSet<NewMessageRecord>({ id: ["text", (row) => row.id], bodies: ["text", (row) => row.bodies.join(" ")] }),
    (changes) => changes.replacedMessages,
    removeEach("body_references", "message_id = e.id AND body_id <> ALL (string_to_array(e.bodies, ' '))"),
  ),
  part(subscriptionSet, (changes) => changes.addedSubscriptions, insert("subscriptions")),
  part(
    subscriptionSet,
    (changes) => changes.removedSubscriptions,
    removeEach("subscriptions", "key = e.key AND lane = e.lane"),
  ),
  part(deliveryRefSet, (changes) => changes.endedDeliveries, endDeliveries),
  part(
    new RowSet<Lane>({
      id: ["text", (row) => row.id],
      queue: ["text", (row) => row.queue],
      owner: ["text", (row) => row.owner],
      wake_at: ["bigint", (row) => row.wakeAt],
      tail: ["bigint", (row) => row.tail],
      pending: ["bigint", (row) => row.pending],
    }),
    (changes) => changes.lanes,
    upsert("lanes"),
  ),
  part(idSet, (changes) => changes.endedLanes, remove("lanes", "id")),
  part(
    new RowSet<KeyRecord>({
      key: ["text", (row) => row.key],
      target: ["text", (row) => row.target],
      expires_at: ["bigint", (row) => row.expiresAt],
    }),
    (changes) => changes.keys,
    upsert("keys"),
  ),
  part(idSet, (changes) => changes.removedKeys, remove("keys", "key")),
  part(
    new RowSet<TrackingEvent>({
      message_id: ["text", (row) => row.messageId],
      kind: ["text", (row) => row.kind],
      service: ["text", (row) => row.service],
      detail: ["text", (row) => (row.detail ? JSON.stringify(row.detail) : null)],
    }),
    (changes) => changes.events,
    (rows, names) =>
      `new_events AS (INSERT INTO tracking (at, ${names.join(", ")}) SELECT (SELECT now FROM batch), * FROM (${rows}) AS e)`,
  ),
];

/** Turns `Changes` into one statement, which names only the tables that change. */
export class ChangeWriter {
  readonly #sessionId: string | undefined;
  readonly #texts = new Map<string, string>();

  /** A session counts its deliveries on its own row, so that nodes do not queue for the books. */
  constructor(sessionId?: string) {
    this.#sessionId = sessionId;
  }

  statement(changes: Changes): Statement {
    const { now, addedDeliveries: added, endedDeliveries: ended } = changes;
    const values: SqlValue[] = [now, this.#sessionId ?? null, added.length, ended.length];
    const firsts = parts.map((each) => {
      const parameters = each.parameters(changes);
      return parameters.length === 0 ? 0 : values.push(...parameters) - parameters.length + 1;
    });
    const name = `write_${firsts.map((first) => Math.sign(first)).join("")}`;
    if (!this.#texts.has(name)) this.#texts.set(name, this.#text(firsts));
    return { name, text: this.#texts.get(name)!, values };
  }

  #text(firsts: readonly number[]): string {
    const writes = parts.flatMap((each, at) => (firsts[at] ? each.sql(firsts[at]) : []));
    const count = "SET opened = opened + $3, closed = closed + $4";
    return `
      WITH ${["batch AS (SELECT $1::bigint AS now, $2::text AS session)", ...writes].join(",\n")}
      UPDATE ${this.#sessionId === undefined ? `books ${count}` : `sessions ${count} WHERE id = $2`}`;
  }
}
