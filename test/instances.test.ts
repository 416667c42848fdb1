import { readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { idOf, order, ordersApp, ordersYaml } from "./support/orders.ts";
import { eventually, instances, namesIn, startPartner, startServer, waybill } from "./support/waybill.ts";

const toPartner = (url: string, more: string) =>
  `sendPorts:\n  Europe: { filter: Region == "EU", adapter: http, url: "${url}", ${more} }`;

test("F14 of five messages behind a stopped ordered port, the third is dropped and the rest go out in order", async () => {
  const partner = await startPartner();
  const app = ordersApp(toPartner(partner.url, "ordered: true, state: stopped"));
  const server = await startServer(["run"], app);
  for (const id of [1, 2, 3, 4, 5]) await server.post("/orders", order(id));
  const waiting = await instances(app);
  expect(waiting.map(({ status }) => status)).toEqual(Array(5).fill("waiting"));
  expect(waiting[0].reason).toBe("Its port is stopped.");
  expect((await waybill(["instances", "resume", "--all"], app)).stdout).toBe("Resumed 0 instances.\n");
  expect((await waybill(["instances", "terminate", waiting[2].id], app)).stdout).toBe("Terminated 1 instance.\n");
  await server.stop();

  writeFileSync(join(app.cwd, "waybill.yaml"), ordersYaml(toPartner(partner.url, "ordered: true")));
  await startServer(["run"], app);
  await eventually(() => expect(partner.received.map(({ body }) => idOf(body))).toEqual(["1", "2", "4", "5"]));
  expect((await waybill(["instances", "show", waiting[2].id], app)).stdout).toMatch(
    new RegExp(`terminated +Europe +by=${userInfo().username}`),
  );
});

test("what failed in an outage is resumed in bulk beside the running node, and dropped in bulk only with --yes", async () => {
  let status = 500;
  const partner = await startPartner(({ body }) => (idOf(body) === "0" ? 500 : status));
  const app = ordersApp(toPartner(partner.url, "retry: { count: 0 }"));
  const server = await startServer(["run"], app);
  for (let id = 0; id < 600; id += 50)
    await Promise.all(Array.from({ length: 50 }, (_, more) => server.post("/orders", order(id + more))));
  await eventually(async () => expect(await instances(app, "--status", "suspended")).toHaveLength(600));

  status = 200;
  expect((await waybill(["instances", "resume", "--all"], app)).stdout).toBe("Resumed 600 instances.\n");
  await eventually(async () =>
    expect(await instances(app)).toMatchObject([{ status: "suspended", reason: expect.stringContaining("500") }]),
  );
  expect(partner.received).toHaveLength(1_200);

  const terminate = (...args: string[]) => waybill(["instances", "terminate", ...args], app);
  expect((await terminate("--yes")).code).toBe(2);
  expect(await terminate("--service", "Europe")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("would drop 1 instance"),
  });
  expect((await terminate("01940000-0000-7000-8000-000000000000.1")).code).toBe(1);
  expect((await terminate("--service", "Europe", "--yes")).stdout).toBe("Terminated 1 instance.\n");
  expect(await instances(app)).toEqual([]);
});

test.each([
  ["DELETE FROM deliveries; DELETE FROM messages", "1 should remain, but 0 do"],
  ["DELETE FROM messages", "Every delivery has its message"],
  ["DELETE FROM keys", "lane exists"],
  ["UPDATE lanes SET wake_at = NULL", "A lane is due or leased"],
])("verify finds what `%s` did to a store", async (damage, discrepancy) => {
  const app = ordersApp(toPartner("http://127.0.0.1:9", "ordered: true, state: stopped"));
  const server = await startServer(["run"], app);
  await server.post("/orders", order(1));
  await server.stop();
  expect((await waybill(["verify"], app)).code).toBe(0);
  new Sqlite(join(app.cwd, ".waybill/store.db")).exec(damage).close();
  expect(await waybill(["verify"], app)).toMatchObject({ code: 1, stdout: expect.stringContaining(discrepancy) });
});

test("a message says why it waits, and is shown by the name of its file without its address's secrets", async () => {
  const app = ordersApp(`
      Steered: { adapter: http, route: /steered, pipeline: [steer] }
components: { steer: steer.ts }
sendPorts:
  Now: { filter: BTS.ReceivePortName exists, adapter: file, folder: out }
  Later: { filter: BTS.ReceivePortName exists, adapter: file, folder: later, schedule: { timeZone: UTC, start: 2999-01-01 } }`);
  writeFileSync(
    join(app.cwd, "steer.ts"),
    `import { defineComponent } from "waybill";
    export default defineComponent({
      execute: ({ context }) => void context.write("BTS.OutboundTransportLocation", "https://u:hush@shop.example/a?k=hush"),
    });`,
  );
  await (await startServer(["run"], app)).post("/steered", order(1));
  await eventually(async () =>
    expect(await instances(app)).toMatchObject([{ service: "Later", reason: expect.stringContaining("schedule") }]),
  );
  const { stdout } = await waybill(["instances", "show", join("out", namesIn(join(app.cwd, "out"))[0])], app);
  expect(stdout).toContain("https://…@shop.example/a?…");
  expect(stdout).not.toContain("hush");
});

test("a webhook's URL from the environment reaches no log, reason or store", async () => {
  const partner = await startPartner(() => 500);
  const app = { ...ordersApp(toPartner("${HOOK}", "retry: { count: 0 }")), env: { HOOK: `${partner.url}/hooks/hush` } };
  const server = await startServer(["dev"], app);
  await server.post("/orders", order(1));
  await eventually(async () =>
    expect(await instances(app)).toMatchObject([{ reason: expect.stringContaining(`${partner.url}/… answered 500`) }]),
  );
  await server.stop();
  expect(partner.received).toMatchObject([{ path: "/hooks/hush" }]);
  expect(server.log()).not.toContain("hush");
  expect(readFileSync(join(app.cwd, ".waybill/store.db")).includes("hush")).toBe(false);
});
