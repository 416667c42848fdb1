// The two stores, as the soak starts them and as a reporting tool would read them.
import { statSync } from "node:fs";
import Sqlite from "better-sqlite3";
import pg from "pg";
import * as servers from "../yardstick/lib/servers.mjs";

async function sqlite(folder) {
  const { store: address } = await servers.file(folder);
  return {
    address,
    async query(text) {
      const database = new Sqlite(address, { readonly: true });
      try {
        return database.prepare(text).all();
      } finally {
        database.close();
      }
    },
    bytes: async () => statSync(address).size,
  };
}

async function postgres(folder) {
  const server = await servers.postgres(folder, { shared_buffers: "64MB", min_wal_size: "32MB", max_wal_size: "64MB" });
  async function query(text) {
    const client = new pg.Client({ connectionString: server.store, options: "-c search_path=waybill" });
    await client.on("error", () => {}).connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  const bytesSql = "SELECT sum(pg_total_relation_size(relid))::float8 AS bytes FROM pg_stat_user_tables";
  return { address: server.store, server, query, bytes: async () => (await query(bytesSql))[0].bytes };
}

export const stores = { sqlite, postgres };
