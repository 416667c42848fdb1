import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bindingsText, sendPort } from "../src/applications/test-support/bindings.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { idOf, order, ordersApp, ordersYaml, toFolder } from "./support/orders.ts";
import {
  drop,
  eventually,
  filesIn,
  instances,
  namesIn,
  startPartner,
  startServer,
  textsIn,
  waybill,
} from "./support/waybill.ts";

test("the example delivers each sample where its content says, from a folder and over HTTP, and stops cleanly", async () => {
  const cwd = scratchFolder();
  cpSync("examples/orders/waybill.yaml", join(cwd, "waybill.yaml"));
  const sample = (name: string) => readFileSync(`examples/orders/samples/order-${name}.xml`, "utf8");
  const server = await startServer(["run"], { cwd });
  for (const name of ["eu", "large", "nowhere"]) drop(join(cwd, `in/${name}.xml`), sample(name));
  expect((await server.post("/orders", sample("us"))).status).toBe(202);

  await eventually(async () => {
    const ids = ["eu", "us", "review"].map((port) =>
      textsIn(join(cwd, "out", port))
        .map(idOf)
        .sort(),
    );
    expect([ids, namesIn(join(cwd, "in"))]).toEqual([[["4711", "4713"], ["4712"], ["4713"]], []]);
    expect(await instances({ cwd })).toMatchObject([
      { status: "suspended", service: "OrdersFolder", code: "routing.no-subscriber" },
    ]);
  });
  expect(await server.stop()).toBe(0);
  expect(await waybill(["verify"], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("4 ended, 0 waiting, 0 active, 1 suspended"),
  });
  for (const line of server.log().trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("msg");
});

test("bad input gets a reason, is kept or refused, and stops no other message", async () => {
  const app = ordersApp();
  const server = await startServer(["run"], app);
  const bad = { malformed: order(1).slice(0, -3), unknown: "<Invoice/>", unwanted: order(2, "Mars") };
  for (const [name, text] of Object.entries(bad)) {
    drop(join(app.cwd, `in/${name}.xml`), text);
    expect((await server.post("/orders", text)).status).toBeOneOf([400, 422]);
  }
  drop(join(app.cwd, "in/good.xml"), order(3));
  const suspended = await eventually(async () => {
    const found = await instances(app, "--status", "suspended");
    expect([found.length, textsIn(join(app.cwd, "out"))]).toEqual([3, [order(3)]]);
    return found;
  });
  for (const [pattern, text] of [
    [/^Line 1, column/, bad.malformed],
    [/Invoice/, bad.unknown],
    [/^Nothing subscribes/, bad.unwanted],
  ] as const) {
    const { id } = suspended.find(({ reason }) => pattern.test(reason!))!;
    expect((await waybill(["instances", "show", id, "--body"], app)).stdout).toBe(text);
  }
});

test("a mistake in the configuration names its file and line, and nothing starts", async () => {
  const app = ordersApp(toFolder.replace("folder:", "foldr:"));
  const { code, stdout, stderr } = await waybill(["run", "--port", "0"], app);
  expect([code, stdout, namesIn(app.cwd)]).toEqual([1, "", ["waybill.yaml"]]);
  expect(stderr).toMatch(/waybill\.yaml:12:\d+: .*foldr.*folder/);
});

test("nothing starts while a certificate is missing, though it can be deployed for other machines", async () => {
  const app =
    ordersApp(`      Secure: { adapter: http, route: /s, tls: { port: 1, certificateFile: a.pem, keyFile: a.key } }
sendPorts:
  Bank: { filter: Region exists, adapter: http, url: "https://bank.example", tls: { caFile: bank.pem } }`);
  expect(await waybill(["run", "--port", "0"], app)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Secure: The TLS files a\.pem[^]*Bank: The TLS files bank\.pem/),
  });
  expect((await waybill(["deploy"], app)).code).toBe(0);
  expect((await waybill(["run", "waybill.yaml"], app)).stderr).toContain("Give the folder");
});

test("a second server on the same store, or on a port that is taken, is refused", async () => {
  const app = ordersApp();
  const { url } = await startServer(["run"], app);
  expect(await waybill(["run", "--port", "0"], app)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("Another Waybill server"),
  });
  const samePort = await waybill(["run", "--store", "other.db", "--port", new URL(url).port], app);
  expect(samePort).toMatchObject({ code: 3, stderr: expect.stringContaining("Stop what uses that port") });
  expect((await waybill(["run", "--port", "many"], app)).code).toBe(2);

  const tls = `{ port: ${new URL(url).port}, certificateFile: a.pem, keyFile: a.key }`;
  const secure = ordersApp(`      Secure: { adapter: http, route: /s, tls: ${tls} }`);
  const selfSigned =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a -keyout a.key -out a.pem";
  execFileSync("openssl", selfSigned.split(" "), { cwd: secure.cwd, stdio: "pipe" });
  expect(await waybill(["run", "--port", "0"], secure)).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining("Secure: Waybill cannot listen"),
  });
});

test("on a full disk nothing is acknowledged or lost, and the node recovers by itself", async () => {
  const app = ordersApp();
  const server = await startServer(["run"], app);
  // No file of the process may grow past this, which is what a full disk looks like to it.
  const limitFiles = (size: string) => execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${size}:`]);
  limitFiles("1");
  const refused = await server.post("/orders", order("refused"));
  expect([refused.status, refused.headers.has("retry-after")]).toEqual([503, true]);
  drop(join(app.cwd, "in/kept.xml"), order("kept"));
  expect(await (await fetch(`${server.adminUrl}/readyz`)).json()).toMatchObject({
    status: "not ready",
    reason: expect.stringContaining("disk"),
  });

  limitFiles("unlimited");
  await eventually(async () => expect((await server.post("/orders", order("later"))).status).toBe(202));
  await eventually(() => expect(textsIn(join(app.cwd, "out")).map(idOf).sort()).toEqual(["kept", "later"]));
  expect((await waybill(["verify"], app)).code).toBe(0);
});

test("a request is answered by a service, with its trace context carried, and metrics count it", async () => {
  const service = await startPartner(({ body }) => [200, `<Quote for="${idOf(body)}"/>`]);
  const cwd = scratchFolder({
    "waybill.yaml": `
receivePorts:
  Quotes: { twoWay: true, locations: { Web: { adapter: http, route: /quotes } } }
sendPorts:
  Pricing: { twoWay: true, filter: BTS.ReceivePortName == "Quotes", adapter: http, url: "${service.url}" }`,
  });
  const server = await startServer(["run"], { cwd });
  const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  const reply = await server.post("/quotes", order(7), { traceparent });
  expect([reply.status, await reply.text(), service.received[0].headers.traceparent]).toEqual([
    200,
    '<Quote for="7"/>',
    traceparent,
  ]);
  expect((await fetch(`${server.adminUrl}/healthz`)).status).toBe(200);
  expect((await fetch(`${server.url}/metrics`)).status).toBe(404);
  expect(await (await fetch(`${server.adminUrl}/metrics`)).text()).toContain(
    'waybill_events_total{kind="sent",service="Pricing"} 1',
  );
});

test("dev reloads on save, and keeps the last good version through a mistake", async () => {
  const app = ordersApp();
  const server = await startServer(["dev"], app);
  const save = (rest: string) => writeFileSync(join(app.cwd, "waybill.yaml"), ordersYaml(rest));
  save("sendPorts: [");
  await eventually(() => expect(server.log()).toContain("The last version that worked is still running."));
  expect((await server.post("/orders", order(1))).status).toBe(202);
  save(`${toFolder}\n  America: { filter: Region == "US", adapter: file, folder: us }`);
  await eventually(async () => expect((await server.post("/orders", order(2, "US"))).status).toBe(202));
  await eventually(() => expect(["out", "us"].map((folder) => filesIn(join(app.cwd, folder)).length)).toEqual([1, 1]));
});

const bindingsOf = (port: string) => bindingsText({ sendPorts: [sendPort(port)] });
const untilSandboxHas = (cwd: string, port: string) =>
  eventually(() => expect(namesIn(join(cwd, "box/out"))).toContain(port));

test("dev sees a new file in a folder that has been replaced", async () => {
  const cwd = scratchFolder({ "waybill.yaml": ordersYaml(toFolder), "bindings/a.xml": bindingsOf("Old") });
  await startServer(["dev", "--sandbox", "box"], { cwd });
  const spare = scratchFolder({ "bindings/a.xml": bindingsOf("Replaced") });
  renameSync(join(cwd, "bindings"), join(spare, "old"));
  renameSync(join(spare, "bindings"), join(cwd, "bindings"));
  rmSync(join(spare, "old"), { recursive: true });
  await untilSandboxHas(cwd, "Replaced");
  writeFileSync(join(cwd, "bindings/b.xml"), bindingsOf("Added"));
  await untilSandboxHas(cwd, "Added");
});

test("dev sees a file outside the folder come back, and goes on watching it", async () => {
  const root = scratchFolder({ "app/waybill.yaml": ordersYaml(toFolder), "shared/b.xml": bindingsOf("Old") });
  const [cwd, shared] = [join(root, "app"), join(root, "shared")];
  const server = await startServer(["dev", "--sandbox", "box", "--bindings", join(shared, "b.xml")], { cwd });
  rmSync(shared, { recursive: true });
  await eventually(() => expect(server.log()).toContain("The last version that worked is still running."));
  mkdirSync(shared);
  for (const port of ["Back", "Edited"]) {
    writeFileSync(join(shared, "b.xml"), bindingsOf(port));
    await untilSandboxHas(cwd, port);
  }
});

test("a sandbox contacts no configured address, and keeps away from a real store", async () => {
  const partner = await startPartner();
  const app = {
    ...ordersApp(
      `sendPorts:\n  Europe: { filter: Region == "EU", state: stopped, adapter: http, url: "${partner.url}" }`,
    ),
    env: { WAYBILL_STORE: "real.db" },
  };
  await (await startServer(["run"], app)).stop();
  expect(await waybill(["dev", "--sandbox", "box", "--store", "real.db", "--port", "0"], app)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("A real run"),
  });

  await startServer(["dev", "--sandbox", "box"], app);
  drop(join(app.cwd, "box/in/Web/any name"), order(1));
  await eventually(() => expect(textsIn(join(app.cwd, "box/out/Europe"))).toEqual([order(1)]));
  expect([partner.received, namesIn(join(app.cwd, "box"))]).toEqual([[], expect.arrayContaining(["store.db"])]);
});

test("a sandbox says where its folders are, and answers a two-way location with the reply that it is given", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `
receivePorts:
  Quotes: { twoWay: true, locations: { Ask: { adapter: http, route: /quotes } } }
sendPorts:
  Pricing: { twoWay: true, filter: BTS.ReceivePortName exists, adapter: http, url: "http://pricing.example" }`,
  });
  const server = await startServer(["dev", "--sandbox", "box"], { cwd });
  await eventually(() => expect(server.log()).toMatch(/Ask takes input at \S+box\/in\/Ask[^]*instances list --store/));
  writeFileSync(join(cwd, "box/replies/Pricing/price.xml"), "<Price/>");
  drop(join(cwd, "box/in/Ask/ask.xml"), "<Ask/>");
  await eventually(() => expect(textsIn(join(cwd, "box/out/Ask"))).toEqual(["<Price/>"]));
});

test("host runs what deploy stored, and picks up the next deployment", async () => {
  const app = ordersApp();
  const elsewhere = { cwd: scratchFolder(), env: { WAYBILL_STORE: join(app.cwd, "store.db") } };
  const deploy = async () => (await waybill(["deploy", app.cwd], elsewhere)).stdout;
  expect([await deploy(), await deploy()]).toEqual(Array(2).fill("Deployment 1 of orders is current.\n"));
  expect(await waybill(["host", "defualt", "--port", "0"], elsewhere)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"default"'),
  });

  const server = await startServer(["host"], elsewhere);
  writeFileSync(join(app.cwd, "waybill.yaml"), ordersYaml(toFolder.replace("out", "moved")));
  await deploy();
  expect((await server.post("/orders", order(1))).status).toBe(202);
  await eventually(() => expect(textsIn(join(app.cwd, "moved"))).toEqual([order(1)]));
});
