import { systemClock, within } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { tally } from "../sql/backlog.ts";
import { bodyStore } from "../sql/bodies.ts";
import type { Audit } from "../sql/books.ts";
import { deploymentStore } from "../sql/deployments.ts";
import { reports } from "../sql/reports.ts";
import { insertSession } from "../sql/sessions.ts";
import { commitBatch } from "./commit.ts";
import { Notifier } from "./notifier.ts";
import { openDatabase } from "./open-database.ts";
import { PostgresSession } from "./postgres-session.ts";
import { postgresUpkeep } from "./postgres-upkeep.ts";
import { serverAt } from "./server.ts";
import { ChangeWriter } from "./write-changes.ts";

const audit: Audit = {
  // These queries read whole tables, whatever the statistics say of their size.
  setupSql: "SET LOCAL enable_seqscan = on; SET LOCAL enable_nestloop = off",
  storeBytesSql: `
    SELECT CAST(sum(pg_total_relation_size(oid)) AS bigint) FROM pg_class
    WHERE relnamespace = 'waybill'::regnamespace AND relkind = 'r'`,
  garbageSql: "SELECT message_id FROM garbage",
};

const lastNotificationMs = 500;

export async function postgresStore(url: string, mayCreate: boolean): Promise<Store> {
  const server = serverAt(url);
  const database = await openDatabase(server, mayCreate);
  const notifier = new Notifier(database);
  const writer = new ChangeWriter();
  const sessions = new Map<string, PostgresSession>();
  return {
    address: server.address,
    folder: undefined,
    database,
    bodies: bodyStore(database),
    deployments: deploymentStore(database, `CAST(substring(progress FROM '"version":([0-9]+)') AS integer)`),
    // Reading holds up no commit here, so it needs no steps.
    reports: reports(database, audit, (only) => tally(database, only ? "reason IS NOT NULL" : "true")),
    upkeep: postgresUpkeep(database),
    // Any number may serve, and they end each other's sessions as those fall silent.
    async admitServer() {},
    async openSession(id, node) {
      await database.atomically((sql) => insertSession(sql, database.nowSql, id, node));
      const session = new PostgresSession(id, { server, database, notifier, onClosed: () => sessions.delete(id) });
      sessions.set(id, session);
      return session;
    },
    async commit(batch) {
      await database.lend((connection) => commitBatch(connection, writer, batch, undefined));
    },
    notify: (queues) => notifier.notify(queues),
    async close() {
      await within(systemClock, lastNotificationMs, notifier.flushed());
      await Promise.all([database.close(), ...[...sessions.values()].map((session) => session.disconnect())]);
    },
  };
}
