// Each folder under fixtures/ holds the stores of one release, with work unfinished. This version must finish it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchFolder } from "../../src/base/test-support/scratch.ts";
import { openStore } from "../../src/stores/index.ts";
import { describeOnPostgres } from "../../src/stores/test-support/postgres-server.ts";
import { eventually, instances, startPartner, startServer, waybill } from "../support/waybill.ts";
import { billingToken, environment, order, orderIds } from "./shop.mjs";

const fixtures = join(import.meta.dirname, "fixtures");
const releases = readdirSync(fixtures);

async function activitiesIn(address: string) {
  const store = await openStore(address, "inspect");
  const sql = "SELECT ActivityID AS id, Total AS total, Outcome AS outcome FROM bam_Order_Completed ORDER BY 1";
  const rows = await store.database
    .query<{ id: string; total: string; outcome: string }>(sql)
    .finally(() => store.close());
  return rows.map(({ id, total, outcome }) => `${id} ${total} ${outcome}`);
}

async function finishTheWorkIn(address: string) {
  const partner = await startPartner();
  const sentTo = (path: string) => partner.received.filter((one) => one.path === path);
  const bodiesAt = (path: string) => sentTo(path).map(({ body }) => body.replace("\uFEFF", ""));
  const where = { cwd: scratchFolder(), env: { ...environment(partner.url), WAYBILL_STORE: address } };
  const suspended = (await instances(where)).filter(({ status }) => status === "suspended");
  expect(suspended.map(({ service }) => service).sort()).toEqual(["Billing", "Ship"]);

  expect((await waybill(["instances", "resume", "--all"], where)).code).toBe(0);
  const server = await startServer(["host"], where);
  await eventually(() => expect(bodiesAt("/shipments")).toEqual(["late unpaid, packed in 1970"]));
  expect((await server.post("/orders", order("plain"), { "Idempotency-Key": "plain" })).status).toBe(202);
  for (const id of orderIds) expect((await server.post("/payments", order(id, "10.10"))).status).toBe(202);
  await eventually(async () => expect(await instances(where)).toEqual([]));
  expect(await server.stop()).toBe(0);

  expect(bodiesAt("/billing")).toEqual(orderIds.map((id) => order(id)));
  expect(sentTo("/billing")[0].headers.authorization).toBe(`Bearer ${billingToken}`);
  expect(bodiesAt("/receipts").sort()).toEqual(orderIds.map((id) => `<Receipt>${id} owes 9.89</Receipt>`).sort());
  expect(bodiesAt("/shipments").slice(1).sort()).toEqual(["held paid, packed in 1970", "plain paid, packed in 1970"]);
  expect(await activitiesIn(address)).toEqual(["held 19.99 paid", "late 19.99 unpaid", "plain 19.99 paid"]);
  expect((await waybill(["verify"], where)).code).toBe(0);
}

test.each(releases)("the work in an SQLite store of %s is finished", async (release) => {
  const path = join(scratchFolder(), "store.db");
  writeFileSync(path, gunzipSync(readFileSync(join(fixtures, release, "store.db.gz"))));
  await finishTheWorkIn(path);
});

describeOnPostgres("PostgreSQL", (server) => {
  test.each(releases)("the work in a store of %s is finished", async (release) => {
    const database = await server.newDatabase();
    await server.sql(`SET ROLE app; ${readFileSync(join(fixtures, release, "store.sql"), "utf8")}`, database);
    await finishTheWorkIn(server.url(database));
  });
});
