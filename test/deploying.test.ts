import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bindingsText, receivePort, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { scratchFolder, writeFiles } from "../src/base/test-support/scratch.ts";
import { gathering, gist, part, partSchemas } from "./support/gathering.ts";
import { drop, eventually, instances, startPartner, startServer, textsIn, waybill } from "./support/waybill.ts";

const timeout = 120_000;

/** A folder with a folder for each entry, and the command as it runs there. */
function workplace(folders: Record<string, Record<string, string>>, env: Record<string, string> = {}) {
  const where = { cwd: scratchFolder(), env };
  for (const [name, files] of Object.entries(folders)) writeFiles(join(where.cwd, name), files);
  const fails = async (line: string, code = 1) => {
    const result = await waybill(line.split(" "), where);
    expect(result.code, result.stdout + result.stderr).toBe(code);
    return result.stderr;
  };
  const run = async (line: string) => {
    const result = await waybill(line.split(" "), where);
    expect(result.code, result.stderr).toBe(0);
    return result.stdout;
  };
  return { where, run, fails };
}

test(
  "F24 a convoy that is open finishes on its own version, which cannot be removed until then",
  { timeout },
  async () => {
    const partner = await startPartner();
    const versions = { v1: gathering("1.0"), v2: gathering("1.1"), renamed: gathering("2.0", "Other") };
    const { where, run, fails } = workplace(versions, { PARTNER: partner.url });
    await run("deploy v1");
    const node = await startServer(["host"], where);
    const told = (...gists: string[]) =>
      eventually(() => expect(partner.received.map(({ body }) => gist(body))).toEqual(gists));
    await node.post("/parts", part(77));
    await told("77 opened by 1.0");

    expect(await fails("deploy renamed")).toContain(
      'The send port "Out" would no longer be there, and "Parts.Gather" of deployment 1 has instances (1)',
    );
    await run("deploy v2");
    expect(await fails("deployments remove 1")).toContain("still has instances (1)");
    await node.post("/parts", part(78));
    await told("77 opened by 1.0", "78 opened by 1.1");
    await node.post("/parts", part(77));
    await told("77 opened by 1.0", "78 opened by 1.1", "77 closed by 1.0");
    await eventually(async () => expect(await instances(where)).toHaveLength(1));
    await run("deployments remove 1");

    expect(await fails("apps stop gathering --full", 2)).toContain("--yes");
    expect(await run("apps stop gathering --full --yes")).toContain("Terminated 1 instance.");
    await eventually(async () => expect((await node.post("/parts", part(79))).status).toBe(503));
    await run("verify");
  },
);

const promoted = {
  "waybill.yaml": `name: orders
receivePorts: { In: { locations: { Web: { adapter: http, route: /orders } } } }
sendPorts: { Out: { adapter: http, filter: BTS.ReceivePortName == "In" } }`,
  "waybill.test.yaml": "sendPorts: { Out: { url: '${PARTNER}/test' } }",
  "waybill.prod.yaml": "sendPorts: { Out: { url: '${PARTNER}/prod' } }",
  "waybill.next.yaml": "sendPorts: { Out: { url: '${NEXT_PARTNER}/prod' } }",
};

test(
  "job 9: one bundle is promoted with a preview, and one that a node cannot run changes nothing",
  { timeout },
  async () => {
    const partner = await startPartner();
    const { where, run, fails } = workplace({ orders: promoted }, { PARTNER: partner.url });
    const [, digest] = /digest (\w+)/.exec(await run("export orders"));
    expect(await run("deploy orders.waybill --env test --dry-run")).toContain("can be deployed");
    expect(await fails("deployments list")).toContain("There is no store");
    await run("deploy orders.waybill --env test");
    const node = await startServer(["host"], where);
    expect(await run("deploy orders.waybill --env prod --dry-run")).toMatch(
      /~ send port +Out +url\n[^]*Nothing was changed/,
    );
    // A CI job has a token, and none of the nodes' variables.
    const ci = { cwd: where.cwd, env: { WAYBILL_TOKEN: (await run("tokens create ci --role administrator")).trim() } };
    const remotely = await waybill(
      `deploy orders.waybill --env prod --digest ${digest} --url ${node.adminUrl}`.split(" "),
      ci,
    );
    expect(remotely).toMatchObject({ code: 0, stdout: "Deployment 2 of orders is current.\n" });

    const withVariable = { ...where, env: { ...where.env, NEXT_PARTNER: partner.url } };
    expect(await waybill(["deploy", "orders.waybill", "--env", "next"], withVariable)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Node \S+ cannot run it[^]*NEXT_PARTNER is not set/),
    });
    writeFiles(where.cwd, { "cut.waybill": readFileSync(join(where.cwd, "orders.waybill")).subarray(0, 400) });
    expect(await fails("deploy cut.waybill")).toContain("cut.waybill cannot be deployed");

    await run("ports stop Out");
    expect((await node.post("/orders", "one")).status).toBe(202);
    expect(await instances(where)).toMatchObject([{ reason: "Its port is stopped." }]);
    await run("ports start out");
    await eventually(() => expect(partner.received).toMatchObject([{ path: "/prod", body: "one" }]));
    expect(JSON.parse(await run("deployments list --json"))).toHaveLength(4);
  },
);

const common = {
  ...partSchemas,
  "waybill.yaml": `name: common
maps: { Stamp: { file: stamp.ts, from: Parts.Part, to: Parts.Part } }
receivePorts: { In: { locations: { Web: { adapter: http, route: /parts, pipeline: XMLReceive } } } }
sendPorts: { Archive: { adapter: file, folder: out, filter: BTS.ReceivePortName == "In" } }`,
  "stamp.ts": 'export default (part: { Key: string }) => ({ Key: part.Key, Note: "stamped" });',
};
const added = {
  "waybill.yaml": `name: added
references: { common: { folder: ../common } }
receivePorts: { More: { locations: { Drop: { adapter: file, folder: in, pipeline: XMLReceive } } } }
sendPorts: { Urgent: { adapter: file, folder: out, filter: Parts.Key == "1", maps: [Stamp] } }`,
};

test(
  "job 12: an interface that reuses another application is tried in a sandbox, and goes live beside it",
  { timeout },
  async () => {
    const { where, run } = workplace({ common, added });
    const gistsIn = (folder: string) => textsIn(join(where.cwd, folder)).map(gist).sort();
    await run("check added");
    const laptop = await startServer(["dev", "added", "--sandbox", "box"], where);
    drop(join(where.cwd, "box/in/Drop/a.xml"), part(1));
    await eventually(() => expect(gistsIn("box/out/Urgent")).toEqual(["1 stamped"]));
    await laptop.stop();

    const node = await startServer(["run", "common"], where);
    await run("deploy added");
    for (const key of [1, 2]) expect((await node.post("/parts", part(key))).status).toBe(202);
    drop(join(where.cwd, "added/in/a.xml"), part(1));
    await eventually(() =>
      expect([gistsIn("common/out"), gistsIn("added/out")]).toEqual([
        ["1 new", "2 new"],
        ["1 stamped", "1 stamped"],
      ]),
    );

    writeFiles(where.cwd, { "common/stamp.ts": common["stamp.ts"].replace("stamped", "sealed") });
    await run("deploy common");
    await node.post("/parts", part(1));
    await eventually(() => expect(gistsIn("added/out")).toContain("1 sealed"));
  },
);

test(
  "ADM-08 ADM-10 ADM-11 a BTSTask script builds an application, and moves it to another store",
  { timeout },
  async () => {
    const to = (folder: string) =>
      bindingsText({
        receivePorts: [receivePort("In")],
        sendPorts: [sendPort("Out", transport({ address: `${folder}/x.xml` }))],
      });
    const { where, run, fails } = workplace({
      Parts: partSchemas,
      ".": { "dev.xml": to("dev"), "prod.xml": to("prod") },
    });
    await run("btstask AddApp /ApplicationName:First");
    await run("btstask addapp -A:Orders -Desc:Ours -Default -Server:sql01");
    const assembly = "btstask AddResource /Type:System.BizTalk:BizTalkAssembly /Source:Parts\\bin\\Release\\Parts.dll";
    await run(assembly);
    expect(await fails(assembly)).toContain("Orders has Parts already");
    await run("btstask AddResource /Type:BizTalkBinding /Source:prod.xml /Property:TargetEnvironment=Prod");
    expect(await fails("btstask ImportBindings /Source:dev.xml /ApplicationName:Order")).toContain(
      'no application "Order"',
    );
    await run("btstask ImportBindings /Source:dev.xml");
    expect(await run("btstask ListApp")).toMatch(/Orders \(default\)[^]*dev\/x.xml[^]*Parts\.Part\n/);
    await run("btstask ExportApp /Package:Orders.msi");

    const production = "btstask --store prod.db";
    await run(`${production} ImportApp /Package:Orders.msi /Environment:Prod`);
    expect(await fails(`${production} ImportApp /Package:Orders.msi`)).toContain("has artifacts already");
    await run(`${production} RemoveResource /Luid:Parts`);
    await run(`${production} ExportBindings /Destination:now.xml /GroupLevel`);
    expect(readFileSync(join(where.cwd, "now.xml"), "utf8")).toContain("<Address>prod/x.xml</Address>");
    await run("btstask RemoveApp /ApplicationName:First");
    expect(await fails("btstask ExportSettings /Destination:x.xml")).toContain("no meaning");
    expect(await fails("btstask ExportBindings /Destination:x.xml /GroupLevel /A:Orders", 2)).toContain(
      "could be any of",
    );
  },
);

test("a node runs without an application that it cannot load, whose messages wait", { timeout }, async () => {
  const orders = `
name: orders
messages:
  Order: { type: "urn:o#Order", promote: { Id: /Order/Id } }
receivePorts:
  Orders: { locations: { Web: { adapter: http, route: /orders, pipeline: XMLReceive } } }
sendPorts:
  Out: { adapter: file, folder: out, filter: Id exists }`;
  const copies = `
name: copies
references: { orders: { folder: ../orders } }
receivePorts:
  Extra: { locations: { ExtraWeb: { adapter: http, route: /extra } } }
sendPorts:
  Copies: { adapter: file, folder: "\${COPIES}", filter: Id == "1" }
  Notes: { adapter: file, folder: notes }
orchestrations:
  Note: { file: note.ts }`;
  const note = `import { orchestration } from "waybill";
export default orchestration(async (flow) => {
  await flow.receive("Orders", "Order");
  await flow.send("Notes", flow.raw("noted"));
});`;
  const other = "name: other\nsendPorts:\n  Other: { adapter: file, folder: out }";
  const { where, run } = workplace(
    {
      orders: { "waybill.yaml": orders },
      copies: { "waybill.yaml": copies, "note.ts": note },
      other: { "waybill.yaml": other },
    },
    { COPIES: "copied" },
  );
  await run("deploy orders");
  await run("deploy copies");
  const node = await startServer(["host"], { cwd: where.cwd });
  await eventually(() => expect(node.log()).toMatch(/cannot run copies.*COPIES/));
  const order = '<o:Order xmlns:o="urn:o"><Id>1</Id></o:Order>';
  expect([(await node.post("/orders", order)).status, (await node.post("/extra", "x")).status]).toEqual([202, 503]);
  await eventually(() => expect(textsIn(join(where.cwd, "orders/out"))).toEqual([order]));
  expect(await (await fetch(`${node.adminUrl}/readyz`)).json()).toMatchObject({
    locations: [{ name: "Web" }, { name: "ExtraWeb", state: "failing", code: "application.cannot-run" }],
  });
  await run("deploy other");
  await node.stop();

  await startServer(["host"], where);
  await eventually(() =>
    expect(["copied", "notes"].map((folder) => textsIn(join(where.cwd, "copies", folder)))).toEqual([
      [order],
      ["noted"],
    ]),
  );
});

test("a node does not start without an application whose filter it cannot know", { timeout }, async () => {
  const port = (name: string, wanted: string) => ({
    "waybill.yaml": `sendPorts:\n  ${name}: { adapter: file, folder: out, filter: 'BTS.ReceivePortName == "${wanted}"' }`,
  });
  const { where, run } = workplace({ a: port("A", "In"), b: port("B", "${WANTED}") }, { WANTED: "In" });
  await run("deploy a");
  await run("deploy b");
  await expect(startServer(["host"], { cwd: where.cwd })).rejects.toThrow("WANTED");
});

test("a deployment names what a user knows, and a wrong --url says where the API is", { timeout }, async () => {
  const { where, run, fails } = workplace({
    orders: {
      "waybill.yaml": `
name: orders
messages:
  Order: { type: "urn:o#Order", promote: { Id: /Order/Id } }
receivePorts:
  Orders:
    locations:
      Web:
        adapter: http
        route: /orders
        pipeline: XMLReceive
        users:
          ann: planted-now # was planted-before`,
    },
    copies: {
      "waybill.yaml":
        "references: { orders: {} }\nsendPorts:\n  Copies: { adapter: file, folder: out, filter: Id exists }",
    },
  });
  expect(await run("deploy orders --dry-run")).toMatch(/\+ setting +typed passwords/);
  await run("deploy orders");
  expect(JSON.parse(await run("deploy copies --json"))).toMatchObject({ warnings: [] });
  expect(readFileSync(join(where.cwd, ".waybill/store.db"), "latin1")).not.toContain("planted");
  const node = await startServer(["host"], where);
  expect(await fails(`status --url ${node.url} --token any`)).toContain("console's address");
});
