import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test, vi } from "vitest";
import { idOf, order, ordersApp, toFolder } from "./support/orders.ts";
import { eventually, instances, namesIn, startPartner, startServer, textsIn, waybill } from "./support/waybill.ts";

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const ascending = (texts: string[]) => texts.map((text) => Number(idOf(text))).sort((a, b) => a - b);
const promptly = (check: () => void) => vi.waitFor(check, { timeout: 60_000, interval: 2 });

test(
  "3,000 files go from folder to folder through 8 kills, with none lost, doubled or left half done",
  { timeout: 180_000 },
  async () => {
    const app = ordersApp();
    const [inbox, outbox] = ["in", "out"].map((name) => join(app.cwd, name));
    mkdirSync(inbox);
    for (const id of range(3_000)) writeFileSync(join(inbox, `${id}.xml`), order(id));
    for (const kill of range(8)) {
      const server = await startServer(["run"], app);
      await promptly(() => expect(namesIn(outbox).length).toBeGreaterThan((kill + 1) * 300));
      await server.stop("SIGKILL");
    }
    await startServer(["run"], app);
    await eventually(async () => expect([namesIn(inbox), await instances(app)]).toEqual([[], []]), 90_000);
    expect(ascending(textsIn(outbox))).toEqual(range(3_000));
    expect(namesIn(outbox)).toHaveLength(3_000);
    expect((await waybill(["verify"], app)).code).toBe(0);
  },
);

test("2,000 posts through 5 kills all arrive, each under one idempotency key", { timeout: 180_000 }, async () => {
  const partner = await startPartner();
  const app = ordersApp(`sendPorts:\n  Europe: { filter: Region == "EU", adapter: http, url: "${partner.url}" }`);
  let server = startServer(["run"], app);
  const toPost = range(2_000);
  const client = async () => {
    for (let id; (id = toPost.pop()) !== undefined;) {
      const answer = await (
        await server
      )
        .post("/orders", order(id), { "idempotency-key": `order-${id}` })
        .catch(() => undefined);
      if (answer?.status !== 202) toPost.push(id);
    }
  };
  const clients = Promise.all(range(32).map(client));
  for (const kill of range(5)) {
    await promptly(() => expect(partner.received.length).toBeGreaterThan((kill + 1) * 300));
    server = (await server).stop("SIGKILL").then(() => startServer(["run"], app));
    await server;
  }
  await clients;
  await eventually(async () => expect(await instances(app)).toEqual([]), 60_000);
  const byKey = new Map(partner.received.map(({ headers, body }) => [headers["idempotency-key"], body]));
  expect(ascending([...byKey.values()])).toEqual(range(2_000));
});

test("F15 a file that was written, but not recorded as sent, is retried under the same name, and tracking shows both attempts", async () => {
  const app = ordersApp(`${toFolder.replace("}", ", state: stopped }")}`);
  const server = await startServer(["run"], app);
  await server.post("/orders", order(1));
  const [{ id }] = await instances(app);
  // From here on the store refuses to record the end of a delivery, as if the node had died just before.
  const store = new Sqlite(join(app.cwd, ".waybill/store.db"));
  store.exec("CREATE TRIGGER link_fails BEFORE DELETE ON deliveries BEGIN SELECT raise(ABORT, 'the link failed'); END");
  await waybill(["instances", "resume", id], app);
  await eventually(() => expect(server.log()).toContain("the link failed"));
  const written = namesIn(join(app.cwd, "out"));
  await server.stop("SIGKILL");
  store.exec("DROP TRIGGER link_fails").close();

  await startServer(["run"], app);
  await eventually(async () => expect(await instances(app)).toEqual([]));
  expect([written.length, namesIn(join(app.cwd, "out"))]).toEqual([1, written]);
  const { events } = JSON.parse((await waybill(["instances", "show", id, "--json"], app)).stdout);
  expect(events.map(({ kind }: { kind: string }) => kind)).toEqual(["received", "resumed", "interrupted", "sent"]);
});
