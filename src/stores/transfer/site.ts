import { hasCode, WaybillError } from "../../base/index.ts";
import { isPostgresAddress, sqlitePath } from "../address.ts";
import type { Database } from "../../messagebox/index.ts";
import { directLink } from "../sqlite/link.ts";
import { SqliteDatabase } from "../sqlite/sqlite-database.ts";

/** A store as plain tables, to be copied from or into. */
export interface Site {
  readonly address: string;
  readonly database: Database;
  /** Makes new tracking events follow those that were copied in. */
  readonly resumeSerialsSql: string;
  /** Rejects with `store.in-use` if a server runs on it. One that has been silent for `silentMs` counts as dead. */
  ensureUnserved(silentMs: number): Promise<void>;
  close(): Promise<void>;
}

export async function withSite<T>(address: string, mayCreate: boolean, work: (site: Site) => Promise<T>): Promise<T> {
  const site = await (isPostgresAddress(address) ? postgresSite : sqliteSite)(address, mayCreate);
  try {
    return await work(site);
  } finally {
    await site.close();
  }
}

async function sqliteSite(address: string, mayCreate: boolean): Promise<Site> {
  const path = await sqlitePath(address, mayCreate);
  const link = await directLink(path);
  return {
    address: path,
    database: new SqliteDatabase(link),
    resumeSerialsSql: "UPDATE books SET events = (SELECT coalesce(max(serial), 0) + 1 FROM tracking)",
    ensureUnserved: () =>
      link("lockForServer", []).catch((error: unknown) => {
        throw hasCode(error, "store.in-use") ? inUse(path) : error;
      }),
    close: () => link("close", []),
  };
}

async function postgresSite(url: string, mayCreate: boolean): Promise<Site> {
  const server = (await import("../postgres/server.ts")).serverAt(url);
  const database = await (await import("../postgres/open-database.ts")).openDatabase(server, mayCreate);
  return {
    address: server.address,
    database,
    resumeSerialsSql:
      "SELECT setval(pg_get_serial_sequence('tracking', 'serial'), coalesce(max(serial), 0) + 1) FROM tracking",
    async ensureUnserved(silentMs) {
      const alive = await database.query(`SELECT 1 FROM heartbeats WHERE at > ${database.nowSql} - $1`, [silentMs]);
      if (alive.length > 0) throw inUse(server.address);
    },
    close: () => database.close(),
  };
}

function inUse(address: string): WaybillError {
  return new WaybillError("store.in-use", {
    message: `A server is running on ${address}, so the copy would miss what it takes next and repeat what it sends.`,
    hint: "Stop it first. To take a copy beside a running server, use `waybill store backup`.",
    blame: "environment",
  });
}
