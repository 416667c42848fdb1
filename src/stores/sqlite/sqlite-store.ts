import { dirname } from "node:path";
import type { Batch, Claimed, Session, Store } from "../../messagebox/index.ts";
import { bodyStore } from "../sql/bodies.ts";
import type { Audit } from "../sql/books.ts";
import { deliveryOf, locksAnything, nothingLocked } from "../sql/delivery-rows.ts";
import { deploymentStore } from "../sql/deployments.ts";
import { reports } from "../sql/reports.ts";
import { acquireRole, beat, endSession, insertSession, releaseRole, silentSessions } from "../sql/sessions.ts";
import { upkeep } from "../sql/upkeep.ts";
import { backlog } from "./backlog.ts";
import type { ClaimedRow, SessionTurn } from "./connection.ts";
import type { Link } from "./link.ts";
import { packChanges } from "./packed-changes.ts";
import { asBuffer, SqliteDatabase } from "./sqlite-database.ts";

const audit: Audit = {
  storeBytesSql: "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
  rules: { "The file is whole": "SELECT quick_check AS id FROM pragma_quick_check WHERE quick_check <> 'ok'" },
};

export async function sqliteStore(path: string, link: Link): Promise<Store> {
  const database = new SqliteDatabase(link);
  const close = (): Promise<void> => database.inTurn(() => link("close", []));
  await database.query("SELECT 1").catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    address: path,
    folder: dirname(path),
    database,
    bodies: bodyStore(database),
    deployments: deploymentStore(database, "progress ->> '$.instance.version'"),
    reports: reports(database, audit, (only) => backlog(database, only === "suspended")),
    upkeep: upkeep(database),
    async admitServer() {
      await database.inTurn(() => link("lockForServer", []));
      await endSessions(database, await silentSessions(database, database.nowSql, Number.MIN_SAFE_INTEGER));
    },
    async openSession(id, node) {
      await database.exclusively((sql) => insertSession(sql, database.nowSql, id, node));
      return session(database, id);
    },
    async commit(batch) {
      await commit(database, batch, undefined);
    },
    // The one server sees an operator's work at its next beat.
    notify() {},
    close,
  };
}

function session(database: SqliteDatabase, id: string): Session {
  return {
    id,
    commit: (batch, turn) => commit(database, batch, { ...turn, sessionId: id }),
    settle: async (batchNumber) =>
      (await database.inTurn((link) => link("claimedIn", [id, batchNumber])))?.map(claimedOf),
    beat: () => beat(database, database.nowSql, id),
    async takeOver(silentMs) {
      const silent = await silentSessions(database, database.nowSql, silentMs);
      return endSessions(
        database,
        silent.filter((other) => other !== id),
      );
    },
    acquireRole: (role) => acquireRole(database, role, id),
    releaseRole: (role) => releaseRole(database, role, id),
    listen() {},
    async close() {
      await endSessions(database, [id]);
    },
  };
}

async function endSessions(database: SqliteDatabase, ids: readonly string[]): Promise<string[]> {
  const nodes = await Promise.all(ids.map((id) => database.exclusively((sql) => endSession(sql, id))));
  return nodes.filter((node) => node !== undefined);
}

/** One crossing to the database's thread, or two if there is something to lock and read. */
function commit(database: SqliteDatabase, batch: Batch, turn: SessionTurn | undefined): Promise<Claimed[]> {
  return database.inTurn(async (link) => {
    const rows = locksAnything(batch.locks) ? await link("lock", [turn, batch.locks]) : undefined;
    let changes;
    try {
      changes = packChanges(
        await batch.decide(rows ? { ...rows, deliveries: rows.deliveries.map(deliveryOf) } : nothingLocked),
      );
    } catch (error) {
      await link("rollBack", []);
      throw error;
    }
    return (await link("write", [turn, changes], [changes.bytes.buffer])).map(claimedOf);
  });
}

function claimedOf({ claimedFrom, header, bytes, ...row }: ClaimedRow): Claimed {
  return {
    queue: claimedFrom,
    delivery: deliveryOf(row),
    message: { id: row.messageId, header, bytes: asBuffer(bytes) },
  };
}
