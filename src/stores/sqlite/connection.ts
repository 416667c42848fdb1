import type Sqlite from "better-sqlite3";
import type {
  Claim,
  KeyRecord,
  LockedLane,
  Locks,
  SqlValue,
  SubscriptionRecord,
  Turn,
} from "../../messagebox/index.ts";
import { activityColumns, linkColumns, mergeActivitySql } from "../sql/activities.ts";
import { deliveryColumns, keyColumns, lockedLaneColumns, type DeliveryRow } from "../sql/delivery-rows.ts";
import { currentVersionSql } from "../sql/deployments.ts";
import { fenced, moved, rolledBack } from "../sql/sessions.ts";
import { lockForServer, openFile } from "./open-file.ts";
import type { PackedChanges } from "./packed-changes.ts";

export interface SessionTurn extends Turn {
  readonly sessionId: string;
}

export interface LockedRows {
  readonly keys: KeyRecord[];
  readonly subscriptions: SubscriptionRecord[];
  readonly lanes: LockedLane[];
  readonly deliveries: DeliveryRow[];
}

export type ClaimedRow = DeliveryRow & {
  readonly claimedFrom: string;
  readonly header: string;
  readonly bytes: Uint8Array;
};

/** Searches and reports make SQL of ever new shapes. */
const mostStatements = 500;

const deliveryFields = "queue, owner, due_at, key, lane, position, interruptions, progress, cause, reason";
const leasedRowsSql = `
  SELECT ${deliveryColumns}, coalesce(l.queue, d.queue) AS "claimedFrom", m.header, m.bytes
  FROM deliveries d JOIN messages m ON m.id = d.message_id LEFT JOIN lanes l ON l.id = d.lane`;

const [activityNames, linkNames] = [Object.keys(activityColumns), Object.keys(linkColumns)];
const valuesSql = (names: readonly string[]): string => `(${names.join(", ")}) VALUES (${names.map(() => "?").join()})`;
const writeActivitySql = `
  INSERT INTO bam_instances AS t ${valuesSql(activityNames)} ${mergeActivitySql((under, over) => `json_patch(${under}, ${over})`)}`;
const writeLinkSql = `INSERT OR IGNORE INTO bam_links ${valuesSql(linkNames)}`;

/** The blocking half of the SQLite store. A server runs it in a thread of its own. */
export class SqliteConnection {
  readonly #path: string;
  readonly #database: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #serverLock: Sqlite.Database | undefined;

  constructor(path: string, now: () => number = Date.now) {
    this.#path = path;
    this.#database = openFile(path).function("now_ms", now);
  }

  query(text: string, parameters: readonly SqlValue[]): unknown[] {
    const statement = this.#prepare(text);
    const named = Object.fromEntries(parameters.map((value, index) => [index + 1, value]));
    if (statement.reader) return statement.all(named);
    statement.run(named);
    return [];
  }

  /** A failure ends the transaction, and SQLite would then commit each later statement by itself. */
  queryInTransaction(text: string, parameters: readonly SqlValue[]): unknown[] {
    if (!this.#database.inTransaction) throw rolledBack();
    return this.query(text, parameters);
  }

  /** Begins a batch. SQLite has one write lock, which covers all of `locks`. */
  lock(turn: SessionTurn | undefined, locks: Locks): LockedRows {
    this.#begin(turn);
    const keys = this.#readEach<KeyRecord>(`SELECT ${keyColumns} FROM keys WHERE key = ?`, locks.keys);
    const subscriptions = locks.subscriptions.flatMap((key) =>
      this.#prepare<SubscriptionRecord>("SELECT key, lane FROM subscriptions WHERE key = ?").all(key),
    );
    const named = keys.filter((key) => key.expiresAt === null).map((key) => key.target);
    const laneIds = new Set([...locks.lanes, ...named, ...subscriptions.map(({ lane }) => lane)]);
    const lanes = this.#readEach<LockedLane>(`SELECT ${lockedLaneColumns} FROM lanes l WHERE id = ?`, [...laneIds]);
    const deliveries = this.#readEach<DeliveryRow>(
      `SELECT ${deliveryColumns} FROM deliveries d WHERE message_id = ? AND ordinal = ?`,
      locks.deliveries.map(({ messageId, ordinal }) => [messageId, ordinal]),
    );
    return { keys, subscriptions, lanes, deliveries };
  }

  /** Writes and commits a batch, beginning it first if it had nothing to lock. */
  write(turn: SessionTurn | undefined, changes: PackedChanges): ClaimedRow[] {
    if (!this.#database.inTransaction) this.#begin(turn);
    this.#writeMessages(changes);
    this.#writeDeliveries(changes);
    this.#runEach(
      "INSERT OR REPLACE INTO lanes (id, queue, owner, wake_at, tail, pending) VALUES (?, ?, ?, ?, ?, ?)",
      6,
      changes.lanes,
    );
    this.#runEach("DELETE FROM lanes WHERE id = ?", 1, changes.endedLanes);
    this.#runEach("INSERT OR REPLACE INTO keys (key, target, expires_at) VALUES (?, ?, ?)", 3, changes.keys);
    this.#runEach("DELETE FROM keys WHERE key = ?", 1, changes.removedKeys);
    this.#runEach("INSERT INTO subscriptions (key, lane) VALUES (?, ?)", 2, changes.addedSubscriptions);
    this.#runEach("DELETE FROM subscriptions WHERE key = ? AND lane = ?", 2, changes.removedSubscriptions);
    this.#writeEvents(changes);
    this.#runEach(writeActivitySql, activityNames.length, changes.activities);
    this.#runEach(writeLinkSql, linkNames.length, changes.activityLinks);

    const claimed = turn ? changes.claims.flatMap((claim) => this.#claim(turn, claim, changes.now)) : [];
    if (turn) {
      const count = "UPDATE sessions SET batch = ?, opened = opened + ?, closed = closed + ? WHERE id = ?";
      this.#prepare(count).run(turn.batchNumber, changes.opened, changes.closed, turn.sessionId);
    } else
      this.#prepare("UPDATE books SET opened = opened + ?, closed = closed + ?").run(changes.opened, changes.closed);
    this.#prepare("COMMIT").run();
    return claimed;
  }

  /** What a batch claimed, or undefined if it did not commit. */
  claimedIn(sessionId: string, batchNumber: number): ClaimedRow[] | undefined {
    const batch = this.#prepare<number>("SELECT batch FROM sessions WHERE id = ?").pluck().get(sessionId);
    if (batch === undefined) throw fenced();
    if (batch < batchNumber) return undefined;
    return this.#prepare<ClaimedRow>(`${leasedRowsSql} WHERE d.owner = ? AND d.claimed_in = ?`).all(
      sessionId,
      batchNumber,
    );
  }

  rollBack(): void {
    if (this.#database.inTransaction) this.#prepare("ROLLBACK").run();
  }

  lockForServer(): void {
    if (!this.#database.memory) this.#serverLock ??= lockForServer(this.#path);
  }

  close(): void {
    this.#database.close();
    this.#serverLock?.close();
  }

  #begin(turn: SessionTurn | undefined): void {
    this.#prepare("BEGIN IMMEDIATE").run();
    if (!turn) return;
    const text = `SELECT (${currentVersionSql}) FROM sessions WHERE id = ?`;
    const version = this.#prepare<number>(text).pluck().get(turn.sessionId);
    if (version === undefined) throw fenced();
    if (version !== turn.version) throw moved();
  }

  #writeMessages({ messages, replaced, bytes, bodyReferences }: PackedChanges): void {
    const insert = this.#prepare("INSERT INTO messages (id, kept, header, bytes) VALUES (?, ?, ?, ?)");
    for (let at = messages.length - 4 * replaced; at < messages.length; at += 4) {
      this.#prepare("DELETE FROM messages WHERE id = ?").run(messages[at]);
      this.#prepare("DELETE FROM body_references WHERE message_id = ?").run(messages[at]);
    }
    for (let at = 0, offset = 0; at < messages.length; at += 4) {
      const length = messages[at + 3] as number;
      insert.run(messages[at], messages[at + 1], messages[at + 2], Buffer.from(bytes.buffer, offset, length));
      offset += length;
    }
    this.#runEach("INSERT INTO body_references (body_id, message_id) VALUES (?, ?)", 2, bodyReferences);
  }

  #writeDeliveries({ addedDeliveries, changedDeliveries, endedDeliveries }: PackedChanges): void {
    const end = this.#prepare("DELETE FROM deliveries WHERE message_id = ? AND ordinal = ?");
    const collect = this.#prepare(
      "DELETE FROM messages WHERE id = ? AND NOT kept AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message_id = id)",
    );
    for (let at = 0; at < endedDeliveries.length; at += 2) {
      end.run(endedDeliveries[at], endedDeliveries[at + 1]);
      collect.run(endedDeliveries[at]);
    }
    const ten = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?";
    this.#runEach(
      `UPDATE deliveries SET (${deliveryFields}) = (${ten}) WHERE message_id = ? AND ordinal = ?`,
      12,
      changedDeliveries,
    );
    this.#runEach(
      `INSERT INTO deliveries (${deliveryFields}, message_id, ordinal) VALUES (${ten}, ?, ?)`,
      12,
      addedDeliveries,
    );
  }

  #writeEvents({ events, now }: PackedChanges): void {
    if (events.length === 0) return;
    let serial = this.#prepare<number>("UPDATE books SET events = events + ? RETURNING events")
      .pluck()
      .get(events.length / 4)!;
    serial -= events.length / 4;
    const insert = this.#prepare(
      "INSERT INTO tracking (message_id, kind, service, detail, at, serial) VALUES (?, ?, ?, ?, ?, ?)",
    );
    for (let at = 0; at < events.length; at += 4)
      insert.run(events[at], events[at + 1], events[at + 2], events[at + 3], now, serial++);
  }

  #claim({ sessionId, batchNumber }: SessionTurn, { queue, limit }: Claim, now: number): ClaimedRow[] {
    const loose = this.#prepare<ClaimedRow>(
      `${leasedRowsSql} WHERE d.queue = ? AND d.due_at <= ? ORDER BY d.due_at, d.message_id, d.ordinal LIMIT ?`,
    ).all(queue, now, limit);
    const lanes = this.#prepare<string>(
      "SELECT id FROM lanes WHERE queue = ? AND wake_at <= ? ORDER BY wake_at, id LIMIT ?",
    )
      .pluck()
      .all(queue, now, limit - loose.length);
    for (const lane of lanes)
      this.#prepare("UPDATE lanes SET owner = ?, wake_at = NULL WHERE id = ?").run(sessionId, lane);
    const heads = this.#readEach<ClaimedRow>(`${leasedRowsSql} WHERE d.lane = ? ORDER BY d.position LIMIT 1`, lanes);

    const lease = this.#prepare(
      "UPDATE deliveries SET owner = ?, claimed_in = ?, due_at = NULL WHERE message_id = ? AND ordinal = ?",
    );
    return [...loose, ...heads].map((row) => {
      lease.run(sessionId, batchNumber, row.messageId, row.ordinal);
      return { ...row, owner: sessionId, dueAt: null };
    });
  }

  #readEach<Row>(text: string, keys: readonly unknown[]): Row[] {
    return keys.flatMap((key) => this.#prepare<Row>(text).get(key) ?? []);
  }

  #runEach(text: string, width: number, values: readonly SqlValue[]): void {
    if (values.length === 0) return;
    const statement = this.#prepare(text);
    for (let at = 0; at < values.length; at += width) statement.run(...values.slice(at, at + width));
  }

  #prepare<Row = unknown>(text: string): Sqlite.Statement<unknown[], Row> {
    let statement = this.#statements.get(text);
    if (!statement) {
      if (this.#statements.size === mostStatements) this.#statements.clear();
      this.#statements.set(text, (statement = this.#database.prepare(text)));
    }
    return statement as Sqlite.Statement<unknown[], Row>;
  }
}
