import type { Database, Sql } from "../../messagebox/index.ts";
import { excludeBatchesSql } from "./locks.ts";
import { Pool } from "./pool.ts";
import type { Server } from "./server.ts";

const connections = 4;
const patienceMs = 60_000;
// The books are checked against every row of the store.
const snapshotPatienceMs = 30 * 60_000;

const snapshotSql = `
  BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = '10min'`;

/** The connections for everything but the commits and beats of sessions. */
export class PostgresDatabase extends Pool implements Database {
  readonly dialect = "postgres";
  readonly nowSql = "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)";

  constructor(server: Server) {
    super(server, connections, { name: "waybill", patienceMs });
  }

  isAmongSql(column: string, parameter: string): string {
    return `${column} = ANY (ARRAY(SELECT json_array_elements_text(${parameter}::json)))`;
  }

  snapshot<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.transaction(snapshotSql, work, snapshotPatienceMs);
  }

  atomically<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.transaction("BEGIN", work);
  }

  exclusively<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.transaction(`BEGIN; ${excludeBatchesSql}`, work);
  }
}
