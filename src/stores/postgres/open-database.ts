import { WaybillError } from "../../base/index.ts";
import type { Sql } from "../../messagebox/index.ts";
import { pendingMigrations } from "../sql/migrations.ts";
import { migrations } from "./migrations/index.ts";
import { PostgresDatabase } from "./postgres-database.ts";
import type { Server } from "./server.ts";

const oldestVersion = 15;

export interface ServerFacts {
  readonly version: number;
  readonly encoding: string;
}

/** Connects, and brings the store to the current format. Of those that start together, one migrates and the rest wait. */
export async function openDatabase(server: Server, mayCreate: boolean): Promise<PostgresDatabase> {
  const database = new PostgresDatabase(server);
  try {
    const [facts] = await database.query<ServerFacts>(
      "SELECT current_setting('server_version_num')::int / 10000 AS version, current_setting('server_encoding') AS encoding",
    );
    checkServer(server, facts!);
    await checkConnectionsAreOwn(database, server);
    const format = await formatOf(database, server);
    if (format === 0 && !mayCreate) throw missing(server);
    if (pendingMigrations(server.address, format, migrations).length > 0)
      await database.exclusively((sql) => migrate(sql, server));
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

export function checkServer({ address }: Server, { version, encoding }: ServerFacts): void {
  if (version < oldestVersion) {
    throw new WaybillError("store.old-server", {
      message: `The store ${address} is on PostgreSQL ${version}, and Waybill needs ${oldestVersion} or later.`,
      hint: "Upgrade the server, or use another.",
      blame: "environment",
    });
  }
  // SQL_ASCII stores whatever bytes it is given.
  if (encoding === "UTF8" || encoding === "SQL_ASCII") return;
  throw new WaybillError("store.encoding", {
    message: `The database ${address} has the encoding ${encoding}, which cannot hold every message.`,
    hint: "Use one made with CREATE DATABASE waybill ENCODING 'UTF8' TEMPLATE template0;",
    blame: "environment",
  });
}

/** A pooler that lends by the transaction would lose each connection's settings, synchronous commits among them. */
async function checkConnectionsAreOwn(database: PostgresDatabase, { address }: Server): Promise<void> {
  const backend = async (sql: Sql): Promise<number> =>
    (await sql.query<{ pid: number }>("SELECT pg_backend_pid() AS pid"))[0]!.pid;
  const isOwn = await database.lend(async (first) => {
    const pid = await backend(first);
    return (await backend(database)) !== pid && (await backend(first)) === pid;
  });
  if (isOwn) return;
  throw new WaybillError("store.pooled", {
    message: `The store ${address} is behind a pooler that shares one connection between its clients.`,
    hint: "Connect to PostgreSQL directly, or set PgBouncer's pool_mode to session.",
    blame: "environment",
  });
}

async function formatOf(sql: Sql, { address }: Server): Promise<number> {
  const tables = await sql.query<{ name: string }>(`
    SELECT relname AS name FROM pg_class
    WHERE relkind = 'r' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = 'waybill')`);
  if (tables.length === 0) return 0;
  if (tables.some(({ name }) => name === "store_format"))
    return (await sql.query<{ format: number }>("SELECT max(format) AS format FROM waybill.store_format"))[0]!.format;
  throw new WaybillError("store.foreign", {
    message: `The schema "waybill" in ${address} holds another program's tables.`,
    hint: "Give Waybill a database of its own.",
    blame: "environment",
  });
}

async function migrate(sql: Sql, server: Server): Promise<void> {
  let format = await formatOf(sql, server);
  if (format === 0) {
    // IF NOT EXISTS would ask for the right to create it, even where an administrator has done so.
    const schemas = await sql.query("SELECT 1 FROM pg_namespace WHERE nspname = 'waybill'");
    if (schemas.length === 0) await sql.query("CREATE SCHEMA waybill");
    await sql.query("CREATE TABLE waybill.store_format (format integer PRIMARY KEY)");
  }
  for (const migration of pendingMigrations(server.address, format, migrations)) {
    await sql.query(migration);
    await sql.query("INSERT INTO store_format (format) VALUES ($1)", [++format]);
  }
}

function missing({ address }: Server): WaybillError {
  return new WaybillError("store.missing", {
    message: `There is no store in ${address}.`,
    hint: "Check the database's name in the URL. `waybill run` and `waybill deploy` make a store.",
  });
}
