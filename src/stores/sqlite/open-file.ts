import { realpathSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { assert, MiB, WaybillError } from "../../base/index.ts";
import { pendingMigrations } from "../sql/migrations.ts";
import { migrations } from "./migrations/index.ts";

// "WAYB", which tells our files from other SQLite databases.
const applicationId = 0x57_41_59_42;
// Earlier ones can lose commits when two connections write and checkpoint at once.
const oldestSafeVersion = "3.51.3";
const busyTimeoutMs = 30_000;

/** Opens or creates a store, at the current format, with every commit synced. */
export function openFile(path: string): Sqlite.Database {
  const database = new Sqlite(path, { timeout: busyTimeoutMs });
  try {
    checkLibrary(database);
    checkIsOurs(database, path);
    // A commit of 32 messages of 2 KB writes 240 KB in pages of this size, and 370 KB in pages of 16 KB.
    database.exec(`
      PRAGMA page_size = 8192; PRAGMA wal_autocheckpoint = 4000;
      PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
      PRAGMA journal_size_limit = ${64 * MiB}; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY`);
    assert(database.pragma("synchronous", { simple: true }) === 2, "SQLite does not sync its commits");
    migrate(database, path);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

function checkLibrary(database: Sqlite.Database): void {
  const version = database.prepare<[], string>("SELECT sqlite_version()").pluck().get()!;
  if (version.localeCompare(oldestSafeVersion, "en", { numeric: true }) >= 0) return;
  throw new WaybillError("store.unsafe-sqlite", {
    message: `SQLite ${version} can lose commits; Waybill needs ${oldestSafeVersion} or later.`,
    hint: "Reinstall Waybill with the better-sqlite3 that it names.",
    blame: "environment",
  });
}

function checkIsOurs(database: Sqlite.Database, path: string): void {
  const isEmpty = database.prepare("SELECT 1 FROM sqlite_schema").get() === undefined;
  if (isEmpty || database.pragma("application_id", { simple: true }) === applicationId) return;
  throw new WaybillError("store.foreign", {
    message: `${path} is another program's database.`,
    hint: "Give --store a Waybill store, or a file that does not exist yet.",
    blame: "environment",
  });
}

function migrate(database: Sqlite.Database, path: string): void {
  const pending = (): readonly string[] =>
    pendingMigrations(path, database.pragma("user_version", { simple: true }) as number, migrations);
  if (pending().length === 0) return;
  database
    .transaction(() => {
      for (const migration of pending()) database.exec(migration);
      database.exec(`PRAGMA user_version = ${migrations.length}; PRAGMA application_id = ${applicationId}`);
    })
    .immediate();
}

/** Holds a lock that the system frees when the process ends, however it ends. */
export function lockForServer(path: string): Sqlite.Database {
  // SQLite follows links, so two names may be one store.
  const lockPath = `${realpathSync(path)}-lock`;
  // A server that was killed a moment ago may not be quite gone.
  const lock = new Sqlite(lockPath, { timeout: 1_000 });
  try {
    // The driver's defensive mode ignores OFF.
    return lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (cause) {
    lock.close();
    if (!(cause instanceof Sqlite.SqliteError) || cause.code !== "SQLITE_BUSY") throw cause;
    throw new WaybillError("store.in-use", {
      message: `Another Waybill server is running on ${path}.`,
      hint: "Stop it, or give this one its own --store. Several servers need a PostgreSQL store.",
      blame: "environment",
    });
  }
}
