import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { callApi, hrefOf, type Calls } from "../src/api/index.ts";
import { odx } from "../src/applications/test-support/odx.ts";
import { MiB } from "../src/base/index.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { describeOnPostgres } from "../src/stores/test-support/postgres-server.ts";
import { idOf, order, ordersYaml } from "./support/orders.ts";
import { drop, eventually, startPartner, startServer, textsIn, waybill } from "./support/waybill.ts";

/** A running node, with an administrator's and an operator's calls to its API. */
async function started(files: Record<string, string>, store = "", env: Record<string, string> = {}) {
  const where = { cwd: scratchFolder(files), env: { ...env, WAYBILL_STORE: store } };
  const server = await startServer(["run"], where);
  const token = (await waybill(["tokens", "create", "admin", "--role", "administrator"], where)).stdout.trim();
  const as =
    (secret: string) =>
    <R extends keyof Calls>(route: R, input: Calls[R]["input"]) =>
      callApi(route, input, { url: server.adminUrl!, token: secret });
  const admin = as(token);
  const operator = as((await admin("POST /tokens", { name: "night", role: "operator" })).token);
  const suspended = (count: number) =>
    eventually(async () => {
      const { items } = await admin("GET /instances", { status: "suspended" });
      expect(items).toHaveLength(count);
      return items;
    });
  return {
    ...where,
    server,
    token,
    admin,
    operator,
    suspended,
    put: (name: string, text: string) => drop(join(where.cwd, "in", name), text),
  };
}

const base64 = (text: string) => Buffer.from(text).toString("base64");

function onEachStore(newStore: () => Promise<string>) {
  test("the row of an order says where what came of it has stopped, until that is resumed", async () => {
    let isDown = true;
    const partner = await startPartner(() => (isDown ? 500 : 200));
    const files = {
      "waybill.yaml": `
receivePorts: { Input: { locations: { Folder: { adapter: file, folder: in, pipeline: XMLReceive } } } }
sendPorts: { Billing: { adapter: http, url: "${partner.url}", retry: { count: 0 } } }
orchestrations: { Acme.Flow: { ports: { In: Input, Out: Billing } } }
messages: { Item: { type: Item, promote: { Id: /Item/Id } } }`,
      "Flow.odx": odx({
        types: "internal correlationtype ByPort { BTS.ReceivePortName };",
        declarations: "correlation ByPort byPort; message System.Xml.XmlDocument second;",
        body: `activate receive (In.Take, input, initialize byPort); send (Out.Take, input);
          receive (In.Take, second, byPort);`,
      }),
    };
    const { operator, suspended, put, cwd, env } = await started(files, await newStore());
    const rowOf = async (key: string) => (await operator("GET /messages", { key, port: "Folder" })).items[0];
    put("1.xml", "<Item><Id>4711</Id></Item>");
    const [invoice] = await suspended(1);
    expect(await rowOf("4711")).toMatchObject({ suspendedLater: [{ id: invoice!.messageId, service: "Billing" }] });
    expect((await waybill(["search", "4711"], { cwd, env })).stdout).toContain("processing, then suspended at Billing");

    isDown = false;
    await operator("POST /instances/resume", { ids: [invoice!.id] });
    expect(await rowOf("4711")).toMatchObject({ status: "processing", suspendedLater: [] });

    const instance = (await operator("GET /instances", {})).items.find(({ isOrchestration }) => isOrchestration)!;
    await operator("POST /instances/suspend", { ids: [instance.id] });
    put("2.xml", "<Item><Id>4712</Id></Item>");
    const suspendedLater = [{ id: instance.messageId, service: "Acme.Flow" }];
    await eventually(async () => expect(await rowOf("4712")).toMatchObject({ status: "waiting", suspendedLater }));
    expect(await rowOf("4711")).toMatchObject({ status: "processing", suspendedLater });
  });

  test("an operator groups an outage's failures by cause and resumes them in bulk, and the record shows who did", async () => {
    let isDown = true;
    const partner = await startPartner(() => (isDown ? 500 : 200));
    const yaml = ordersYaml(`
sendPorts:
  Billing_EU: { filter: Region == "EU", adapter: http, url: "${partner.url}", retry: { count: 0 } }
  BillingXEU: { filter: Region == "US", adapter: file, folder: out, state: stopped }`);
    const { server, admin, operator, suspended, put } = await started({ "waybill.yaml": yaml }, await newStore());
    await Promise.all(Array.from({ length: 30 }, (_, id) => server.post("/orders", order(id))));
    await server.post("/orders", order(30, "US"));
    put("odd.xml", order(31, "Atlantis"));
    await suspended(31);

    const { items: causes } = await operator("GET /instances/causes", {});
    expect(causes).toMatchObject([
      { service: "Billing_EU", count: 30 },
      { service: "Folder", code: "routing.no-subscriber", count: 1 },
    ]);
    const overview = await eventually(async () => {
      const now = await operator("GET /overview", {});
      expect(now.history.reduce((sum, { received }) => sum + received, 0)).toBeGreaterThan(0);
      return now;
    });
    const [waiting] = (await operator("GET /instances", { service: "billingxeu" })).items;
    expect(overview.work).toMatchObject({ waiting: 1, suspended: 31, oldestWaitingAt: waiting!.since });
    expect(overview.nodes).toMatchObject([{ state: "ready", deployment: 1, consoleUrl: server.adminUrl }]);
    expect(overview.locations).toMatchObject([
      { name: "Folder", state: "receiving" },
      { name: "Web", lastPollAt: null },
    ]);

    const first = await operator("GET /instances", { service: "Billing_EU", limit: 20 });
    const second = await operator("GET /instances", { service: "Billing_EU", limit: 20, cursor: first.next! });
    expect([new Set([...first.items, ...second.items].map(({ id }) => id)).size, second.next]).toEqual([30, null]);

    isDown = false;
    const filter = { service: causes[0]!.service, code: causes[0]!.code };
    expect(await operator("POST /instances/resume", { filter })).toEqual({ done: 30, notDone: 0, refused: [] });
    await eventually(() => expect(partner.received).toHaveLength(60));
    expect(await operator("POST /instances/suspend", { ids: [waiting!.id] })).toMatchObject({ done: 1 });
    expect((await suspended(2)).map(({ reason }) => reason)).toContain("night suspended it.");
    expect((await admin("GET /audit", { operation: "instances.resume" })).items).toMatchObject([
      { user: "night", via: "token", outcome: "done", detail: { filter, done: 30 } },
    ]);
    expect((await admin("GET /store/verification", {})).discrepancies).toEqual([]);
  });

  test("a repaired message keeps its place on an ordered port, and its original can still be read", async () => {
    const partner = await startPartner(({ body }) => (body.includes("bad") ? 400 : 200));
    const yaml = ordersYaml(`
sendPorts:
  Ledger: { filter: Region == "EU", adapter: http, url: "${partner.url}", retry: { count: 0 }, ordered: true }`);
    const { server, admin, suspended } = await started({ "waybill.yaml": yaml }, await newStore());
    for (const id of ["bad", 2, 3]) await server.post("/orders", order(id));
    const [stuck] = await suspended(1);
    await admin("POST /instances/:id/repair", { id: stuck!.id, body: base64(order("still bad")) });
    await eventually(() => expect(partner.received).toHaveLength(2));
    const [again] = await suspended(1);
    const { messageId } = await admin("POST /instances/:id/repair", { id: again!.id, body: base64(order(1)) });
    await eventually(async () => expect((await admin("GET /instances", {})).items).toEqual([]));
    expect(partner.received.map(({ body }) => idOf(body))).toEqual(["bad", "still bad", "1", "2", "3"]);

    const { events } = await admin("GET /messages/:id/timeline", { id: messageId });
    const kinds = events.map(({ kind }) => kind).filter((kind) => kind !== "send-failed");
    expect(kinds.join(" ")).toBe("received suspended repaired published suspended repaired published sent");
    const original = events.find(({ kind }) => kind === "repaired")!.detail!.original as string;
    expect((await admin("GET /messages/:id/preview", { id: original })).bytes).toBe(base64(order("bad")));
    await expect(admin("POST /instances/:id/repair", { id: stuck!.id, body: "" })).rejects.toThrow("not suspended");
    expect((await admin("GET /store/verification", {})).discrepancies).toEqual([]);
  });
}

describe("on SQLite", () => onEachStore(async () => ""));
describeOnPostgres("on PostgreSQL", (server) => onEachStore(async () => server.url(await server.newDatabase())));

test("ADM-15 why a message did not route is told to an operator without its values, and a repair routes it by its new ones", async () => {
  const yaml = `
messages:
  Order: { type: "urn:test#Order", promote: { Id: /Order/Id, Region: /Order/Region } }
receivePorts:
  Orders:
    locations:
      Folder: { adapter: file, folder: in, pipeline: [{ xmlDisassembler: { recoverable: true } }] }
      Whole: { adapter: file, folder: in/whole, pipeline: XMLReceive }
sendPorts:
  Elsewhere: { filter: BTS.ReceivePortName == "Invoices" and Region == "US", adapter: file, folder: other }
  Europe: { filter: BTS.ReceivePortName == "Orders" and Region == "EU", adapter: file, folder: out }`;
  const { cwd, admin, operator, suspended, put } = await started({ "waybill.yaml": yaml });
  put("private-name.xml", order(1, "Atlantis"));
  put("whole/private-name.xml", order(2, "Atlantis"));
  const instances = await suspended(2);

  for (const { id } of instances) {
    expect((await admin("GET /messages/:id/routing", { id })).nearest).toMatchObject([
      { name: "Europe", tests: [{ result: "holds" }, { result: "differs", actual: "Atlantis" }] },
      { name: "Elsewhere" },
    ]);
    const { nearest } = await operator("GET /messages/:id/routing", { id });
    expect(nearest[0]!.explanation).toBe('It wants Region == "EU", and the message has another value.');
    const allThatIsShown = (call: typeof admin) =>
      Promise.all([
        call("GET /messages/:id", { id }),
        call("GET /messages/:id/timeline", { id }),
        call("GET /messages/:id/routing", { id }),
        call("GET /instances", {}),
        call("GET /instances/causes", {}),
      ]).then((answers) => answers.map((answer) => /Atlantis|private-name/.test(JSON.stringify(answer))));
    expect(await allThatIsShown(admin)).toEqual([true, true, true, true, true]);
    expect(await allThatIsShown(operator)).toEqual([false, false, false, false, false]);
    await expect(operator("GET /messages/:id/preview", { id })).rejects.toMatchObject({ status: 403 });
  }

  // One that is made worse is suspended again, and can be repaired again.
  for (const { id } of instances) await admin("POST /instances/:id/repair", { id, body: base64("<Order") });
  for (const [index, { id, code }] of (await suspended(2)).entries()) {
    expect(code).toMatch(/^xml\./);
    await admin("POST /instances/:id/repair", { id, body: base64(order(index + 7)) });
  }
  await eventually(() => expect(textsIn(join(cwd, "out")).map(idOf).sort()).toEqual(["7", "8"]));
  await suspended(0);
});

test("a repaired JSON document is routed by its new fields", async () => {
  const { cwd, admin, suspended, put } = await started({
    "waybill.yaml": `
messages: { Order: { format: json, promote: { Region: $.region } } }
receivePorts: { In: { locations: { Folder: { adapter: file, folder: in, mask: "*.json", pipeline: [{ jsonDisassembler: { split: $.orders, recoverable: true } }] } } } }
sendPorts: { Europe: { filter: Region == "EU", adapter: file, folder: out } }`,
  });
  put("orders.json", '{"orders":[{"region":"Atlantis"}]}');
  const [stray] = await suspended(1);
  await admin("POST /instances/:id/repair", { id: stray!.id, body: base64('{"region":"EU"}') });
  await eventually(() => expect(textsIn(join(cwd, "out"))).toEqual(['{"region":"EU"}']));
});

test("a large body is previewed in ranges and streamed as a file, and each reading is audited, from the command too", async () => {
  const yaml = `
receivePorts: { In: { locations: { Web: { adapter: http, route: /in } } } }
sendPorts: { Out: { filter: BTS.ReceivePortName == "In", adapter: file, folder: out, state: stopped } }`;
  const node = await started({ "waybill.yaml": yaml });
  const { server, admin, token, cwd } = node;
  const body = Buffer.from(Array.from({ length: 300_000 }, (_, line) => `<b>${line}</b>`).join(""));
  await server.post("/in", body, { "content-type": "text/html" });
  const { id } = (await admin("GET /instances", {})).items[0]!;
  for (const [offset, length] of [
    [0, 10],
    [MiB - 5, MiB],
    [body.length - 3, 100],
    [body.length + 1, 1],
  ] as const) {
    const preview = await admin("GET /messages/:id/preview", { id, offset, length });
    expect([preview.size, preview.bytes]).toEqual([body.length, body.toString("base64", offset, offset + length)]);
  }
  const file = await fetch(server.adminUrl + hrefOf("GET /messages/:id/body", { id }), {
    headers: { authorization: `Bearer ${token}` },
  });
  expect([file.headers.get("content-type"), file.headers.get("content-disposition")]).toEqual([
    "application/octet-stream",
    expect.stringMatching(/^attachment/),
  ]);
  expect(Buffer.from(await file.arrayBuffer()).equals(body)).toBe(true);

  const remotely = (args: string[], secret = token) =>
    waybill([...args, "--url", server.adminUrl!], { cwd: scratchFolder({}), env: { WAYBILL_TOKEN: secret } });
  const [here, there] = await Promise.all([
    waybill(["instances", "show", id, "--body"], node),
    remotely(["instances", "show", id, "--body"]),
  ]);
  expect([here.stdout === body.toString(), there.stdout === here.stdout]).toEqual([true, true]);
  const trail = JSON.parse((await remotely(["audit", "--operation", "messages", "--json"])).stdout) as {
    via: string;
    operation: string;
  }[];
  expect(trail.map(({ via, operation }) => `${operation} ${via}`).sort()).toEqual([
    "messages.download local",
    ...Array(2).fill("messages.download token"),
    ...Array(4).fill("messages.preview token"),
  ]);

  writeFileSync(join(cwd, "mended.txt"), "mended");
  expect(await remotely(["instances", "repair", id, join(cwd, "mended.txt")])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not suspended"),
  });
  expect(await remotely(["status"], "waybill_wrong")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("revoked"),
  });
  expect(await remotely(["status"], "")).toMatchObject({ code: 2, stderr: expect.stringContaining("WAYBILL_TOKEN") });

  const link = (await waybill(["console"], node)).stdout.trim();
  expect(link.startsWith(`${server.adminUrl}/`)).toBe(true);
  expect((await fetch(link, { redirect: "manual" })).headers.get("location")).toBe("/");
  expect(server.log()).not.toContain("waybill_");
  await waybill(["store", "backup", "backup.db"], node);
  const local = (await admin("GET /audit", {})).items.filter(({ via }) => via === "local");
  expect(
    local
      .map(({ operation }) => operation)
      .reverse()
      .join(" "),
  ).toBe("applications.run tokens.create messages.download session.createLink store.backup");
  await server.stop();
  expect(await remotely(["status"])).toMatchObject({ code: 3 });
  expect(await waybill(["console"], node)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("No node is running"),
  });
});

test("an orchestration's instance shows its path to an operator, and its variables and correlation values to an administrator", async () => {
  const { admin, operator, put } = await started(
    {
      "waybill.yaml": `
receivePorts: { Input: { locations: { Folder: { adapter: file, folder: in, pipeline: XMLReceive } } } }
sendPorts: { Output: { adapter: file, folder: out } }
orchestrations: { Acme.Flow: { ports: { In: Input, Out: Output } } }
messages: { Item: { type: Item } }`,
      "Basket.cs": `using System; using System.Collections.Generic;
namespace Acme { [Serializable] public class Basket {
  public Dictionary<string, decimal> Prices = new Dictionary<string, decimal> { { "tea", 2.50m } };
  public DateTime Due = new DateTime(2030, 1, 2, 3, 4, 5);
  public string Db = "Server=a;Password=typed", Note = "It is " + "hunter2";
  public string Odd = "a$" + "{b}c", Own = "from-the-" + "environment";
  public Dictionary<string, int> Tries = new Dictionary<string, int> { { "hunter2", 1 } };
  public string Password = "s3cret"; public Basket Self; public Basket() { Self = this; } } }`,
      "Flow.odx": odx({
        types: "internal correlationtype ByPort { BTS.ReceivePortName };",
        declarations:
          "correlation ByPort byPort; message System.Xml.XmlDocument second; Acme.Basket basket; System.Int32 count;",
        body: `activate receive (In.Take, input, initialize byPort); basket = new Acme.Basket(); count = 41 + 1;
        receive (In.Take, second, byPort); send (Out.Take, second);`,
      }),
    },
    "",
    { CRM_PASSWORD: "from-the-environment" },
  );
  put("1.xml", "<Item>first</Item>");
  const { id } = await eventually(async () => {
    const { items } = await operator("GET /instances", { status: "waiting" });
    expect(items).toMatchObject([{ isOrchestration: true }]);
    return items[0]!;
  });
  expect((await operator("GET /overview", {})).work).toMatchObject({ waiting: 0, dehydrated: 1 });
  await admin("PUT /secrets/:name", { name: "billing", value: "hunter2" });
  await admin("PUT /secrets/:name", { name: "odd", value: "a${b}c" });
  await expect(operator("GET /instances/:id/variables", { id })).rejects.toMatchObject({ status: 403 });
  const shown = await admin("GET /instances/:id/variables", { id });
  expect(shown.variables[0]!.value).toMatchObject({ Odd: "******", Own: "******", Tries: { "******": 1 } });
  expect(shown.variables[0]!.value).toMatchObject({ Db: "Server=a;Password=******", Note: "It is ******" });
  expect(shown).toMatchObject({
    variables: [
      { name: "basket", value: { Prices: { tea: "2.50" }, Due: "2030-01-02T03:04:05.000", Password: "(hidden)" } },
      { name: "count", value: 42 },
    ],
    messages: [{ name: "input", messageType: "Item" }],
    correlations: [{ name: "byPort", values: { "BTS.ReceivePortName": "Input" } }],
  });
  expect((await admin("GET /messages/:id/preview", { id, held: shown.messages[0]!.held })).bytes).toBe(
    base64("<Item>first</Item>"),
  );

  // While it is suspended by hand it gets its messages, and reads them only when it is resumed.
  await operator("POST /instances/suspend", { ids: [id] });
  put("2.xml", "<Item>second</Item>");
  await eventually(async () =>
    expect((await operator("GET /instances", {})).items.map(({ status }) => status)).toEqual(["suspended", "waiting"]),
  );
  await operator("POST /instances/resume", { ids: [id] });
  await eventually(async () => expect((await operator("GET /instances", {})).items).toEqual([]));
  const path = await operator("GET /instances/:id/path", { id });
  expect(path).toMatchObject({ orchestration: "Acme.Flow", instance: null });
  expect(path.steps.map(({ shapes, took, sent }) => [shapes.length > 0, took.length, sent.length])).toEqual([
    [true, 1, 0],
    [true, 1, 1],
  ]);
  const { events } = await operator("GET /messages/:id/timeline", { id: path.steps[0]!.took[0]! });
  expect([events[0], events.at(-1)]).toMatchObject([
    { kind: "received", service: "Folder" },
    { kind: "sent", service: "Output" },
  ]);
});
