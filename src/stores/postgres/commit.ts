import { isDeepStrictEqual } from "node:util";
import { hasCode, WaybillError } from "../../base/index.ts";
import type { Batch, Changes, Claimed, Locked, Locks, Turn } from "../../messagebox/index.ts";
import {
  deliveryColumns,
  deliveryOf,
  keyColumns,
  lockedLaneColumns,
  locksAnything,
  nothingLocked,
  type DeliveryRow,
} from "../sql/delivery-rows.ts";
import { fenced, moved } from "../sql/sessions.ts";
import { claimedOf, claimStatements, type ClaimedRow } from "./claims.ts";
import type { Connection, Outcome, Statement } from "./connection.ts";
import { shareWithBatchesSql } from "./locks.ts";
import { idSet } from "./row-sets.ts";
import { deliveryRefSet, type ChangeWriter } from "./write-changes.ts";

export interface SessionTurn extends Turn {
  readonly sessionId: string;
  /** Rises when a batch of unknown outcome is settled, which bars that batch. */
  readonly epoch: number;
}

const deadlockRetries = 3;

const lockKeysSql = `
  SELECT count(pg_advisory_xact_lock(hash))
  FROM (SELECT hashtextextended(key, 0) AS hash FROM unnest($1::text[] || $2::text[]) AS key ORDER BY 1) AS hashes`;
const namedLanes = `id = ANY ($3::text[]
  || ARRAY(SELECT target FROM keys WHERE key = ANY ($1) AND expires_at IS NULL)
  || ARRAY(SELECT lane FROM subscriptions WHERE key = ANY ($2)))`;
const lockLanesSql = `SELECT count(*) FROM (SELECT FROM lanes WHERE ${namedLanes} ORDER BY id FOR UPDATE) AS locked`;
const readKeysSql = `SELECT ${keyColumns} FROM keys WHERE key = ANY ($1)`;
const readSubscriptionsSql = "SELECT key, lane FROM subscriptions WHERE key = ANY ($1)";
const readLanesSql = `SELECT ${lockedLaneColumns} FROM lanes l WHERE ${namedLanes}`;
const lockDeliveriesSql = `
  SELECT locked.* FROM (${deliveryRefSet.selectSql(1)} ORDER BY 1, 2) AS r, LATERAL (
    SELECT ${deliveryColumns} FROM deliveries d WHERE message_id = r.message_id AND ordinal = r.ordinal FOR UPDATE) AS locked`;

/**
 * One round trip, or two if there is something to lock and read. Every batch locks in the same order: its session, the
 * deployment, keys by hash, lanes by id, deliveries. What a lock guards is read by a later statement, as a statement
 * sees only what was committed when it began.
 */
export async function commitBatch(
  connection: Connection,
  writer: ChangeWriter,
  batch: Batch,
  turn: SessionTurn | undefined,
): Promise<Claimed[]> {
  const hasLocks = locksAnything(batch.locks);
  let decided: { locked: Locked; changes: Changes } | undefined;
  for (let deadlocks = 0; ; deadlocks++) {
    try {
      const locked = hasLocks ? await lock(connection, begin(turn), batch.locks) : nothingLocked;
      decided ??= { locked, changes: await batch.decide(locked) };
      if (!isDeepStrictEqual(locked, decided.locked)) throw overtaken();
      const opening = [...(hasLocks ? [] : begin(turn)), ...lockLate(decided.changes, batch.locks)];
      return await write(connection, opening, writer, decided.changes, turn);
    } catch (error) {
      if (!hasCode(error, "store.deadlock") || deadlocks === deadlockRetries) throw error;
      await connection.rollBack();
    }
  }
}

function begin(turn: SessionTurn | undefined): Statement[] {
  if (!turn) return [{ text: "BEGIN" }, { text: shareWithBatchesSql }];
  const values = [turn.sessionId, turn.epoch, turn.batchNumber, turn.version];
  return [{ text: "BEGIN" }, { name: "begin_batch", text: "SELECT begin_batch($1, $2, $3, $4)", values }];
}

async function lock(connection: Connection, opening: readonly Statement[], locks: Locks): Promise<Locked> {
  const keys = idSet.parameters(locks.keys);
  const subscriptions = idSet.parameters(locks.subscriptions);
  const keysAndLanes = [...keys, ...subscriptions, ...idSet.parameters(locks.lanes)];
  const statements = [
    ...opening,
    { name: "lock_keys", text: lockKeysSql, values: [...keys, ...subscriptions] },
    { name: "lock_lanes", text: lockLanesSql, values: keysAndLanes },
  ];
  const add = (statement: Statement): number => statements.push(statement) - 1;
  const deliveriesAt =
    locks.deliveries.length > 0
      ? add({ text: lockDeliveriesSql, values: deliveryRefSet.parameters(locks.deliveries) })
      : undefined;
  const keysAt = add({ name: "read_keys", text: readKeysSql, values: keys });
  const subscriptionsAt = add({ name: "read_subscriptions", text: readSubscriptionsSql, values: subscriptions });
  const lanesAt = add({ name: "read_lanes", text: readLanesSql, values: keysAndLanes });
  const rows = rowsOf(connection, await connection.send(statements));
  return {
    keys: rows[keysAt] as Locked["keys"],
    subscriptions: rows[subscriptionsAt] as Locked["subscriptions"],
    lanes: rows[lanesAt] as Locked["lanes"],
    deliveries: deliveriesAt === undefined ? [] : (rows[deliveriesAt] as DeliveryRow[]).map(deliveryOf),
  };
}

/** These are out of the lock order, so they are tried and never waited for. */
function lockLate({ addedSubscriptions, removedSubscriptions }: Changes, locks: Locks): Statement[] {
  const held = new Set(locks.subscriptions);
  const keys = [...addedSubscriptions, ...removedSubscriptions].map(({ key }) => key).filter((key) => !held.has(key));
  return keys.length === 0 ? [] : [{ name: "try_keys", text: "SELECT try_keys($1)", values: idSet.parameters(keys) }];
}

async function write(
  connection: Connection,
  opening: readonly Statement[],
  writer: ChangeWriter,
  changes: Changes,
  turn: SessionTurn | undefined,
): Promise<Claimed[]> {
  const { claims, now } = changes;
  const claiming = turn && claims.length > 0 ? claimStatements(claims, now, turn.sessionId, turn.batchNumber) : [];
  const outcomes = await connection.send([...opening, writer.statement(changes), ...claiming, { text: "COMMIT" }]);
  // After an error, COMMIT succeeds and answers ROLLBACK. Only a COMMIT without an answer leaves any doubt.
  if (outcomes.at(-1)!.status === "rejected") throw unknown(connection.errorFor(firstError(outcomes)));
  const rows = rowsOf(connection, outcomes);
  return claiming.length === 0 ? [] : claimedOf(rows.at(-2) as ClaimedRow[]);
}

function firstError(outcomes: readonly Outcome[]): unknown {
  return outcomes.find((outcome) => outcome.status === "rejected")?.reason;
}

function rowsOf(connection: Connection, outcomes: readonly Outcome[]): unknown[][] {
  return outcomes.map((outcome): unknown[] => {
    if (outcome.status === "fulfilled") return outcome.value.rows;
    const error: unknown = outcome.reason;
    if (hasCode(error, "WB001")) throw fenced();
    if (hasCode(error, "WB002")) throw moved();
    if (hasCode(error, "WB003")) throw contended();
    throw connection.errorFor(error);
  });
}

function overtaken(): WaybillError {
  const message = "A commit lost a deadlock, and what it had read has changed since.";
  return new WaybillError("store.failed", { message, blame: "environment" });
}

function contended(): WaybillError {
  const message = "Another node is working with a correlation key that a commit changes.";
  return new WaybillError("store.contended", { message, blame: "environment" });
}

function unknown(cause: WaybillError): WaybillError {
  const message = `${cause.message} Its last commit may or may not have been made.`;
  return new WaybillError("store.unknown", { message, hint: cause.hint, blame: "environment" });
}
