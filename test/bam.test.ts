import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { profile, salesXml } from "../src/bam/test-support/sales.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { openStore } from "../src/stores/index.ts";
import { eventually, instances, startServer, waybill } from "./support/waybill.ts";

const sale = (number: string, amount = "250") =>
  `<Sale><Number>${number}</Number><Amount>${amount}</Amount><To town="Lund"/></Sale>`;

const ports = (pipeline = "XMLReceive") => `name: shop
messages: { Sale: { type: Sale, promote: { Number: /Sale/Number } } }
receivePorts: { In: { locations: { Web: { adapter: http, route: /sales, pipeline: ${pipeline} } } } }
`;

async function rows(cwd: string, sql: string) {
  const store = await openStore(join(cwd, ".waybill/store.db"), "inspect");
  return store.database.query<Record<string, unknown>>(sql).finally(() => store.close());
}

const shape = (id: string) => `[Microsoft.XLANGs.BaseTypes.DesignerPosition("${id}")]`;
const odx = (body: string) => `module Shop {
  internal porttype Port { oneway Go { System.Xml.XmlDocument }; };
  internal service longrunning transaction Sell {
    [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port implements Port Input;
    [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port uses Port Output;
    message System.Xml.XmlDocument sale;
    body () {
      ${shape("aaaa-1")} activate receive (Input.Go, sale);
      ${body}
      ${shape("aaaa-2")} send (Output.Go, sale);
    }
  }
}`;
const bound = `${ports()}sendPorts: { Out: { adapter: file, folder: out } }
orchestrations: { Shop.Sell: { ports: { Input: In, Output: Out } } }`;

const atPort = (port: string, direction: string, more: string) =>
  `${more}><Port Name="${port}" Direction="${direction}"/>`;
const atShape = (id: string, more: string) => `OrchestrationReference="Shop.Sell" ShapeID="${id}" ${more}>`;
const interchange = (kind: string) => `Name="InterchangeID" SourceTypeSelected="${kind} Property"`;
const btt = profile(
  "Sale",
  [
    "ActivityID",
    "TraceID",
    atPort("In", "Receive", 'SourceTypeSelected="Messaging Context Property" Name="Number" XPath="/Number"'),
  ],
  ["Taken", "DATETIME", atPort("In", "Receive", 'Name="PortStartTime" SourceTypeSelected="Messaging Property"')],
  ["Amount", "FLOAT", atPort("In", "Receive", 'SourceTypeSelected="Messaging Payload" XPath="/Sale/Amount"')],
  ["ToProcess", "Continuation", atPort("In", "Receive", interchange("Messaging"))],
  ["ToProcess", "ContinuationID", atShape("aaaa-1", interchange("Orchestration Message"))],
  [
    "Town",
    "NVARCHAR",
    atShape("aaaa-1", 'SourceTypeSelected="Orchestration Payload" MessageName="sale" XPath="/Sale/To/@town"'),
  ],
  ["Accepted", "DATETIME", atShape("aaaa-2", 'SourceTypeSelected="Orchestration Shape"')],
  ["ToPort", "Continuation", atShape("aaaa-2", interchange("Orchestration Message"))],
  ["ToPort", "ContinuationID", atPort("Out", "Send", interchange("Messaging"))],
  ["Sent", "DATETIME", atPort("Out", "Send", 'Name="PortEndTime" SourceTypeSelected="Messaging Property"')],
);

test("BAM-12 BAM-13 a profile that is applied to a running node follows a message through its ports and shapes", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": bound,
    "Sell.odx": odx("delay new System.TimeSpan(0, 0, 0, 0, 20);"),
    "Sales.xml": salesXml,
  });
  const file = join(
    scratchFolder({ "Sale.btt": btt, "Other.btt": btt.replaceAll("Shop.Sell", "Shop.Buy") }),
    "Sale.btt",
  );
  const server = await startServer(["run"], { cwd });
  const token = (await waybill(["tokens", "create", "ci", "--role", "administrator"], { cwd })).stdout.trim();
  const bttdeploy = (...words: string[]) =>
    waybill(["bttdeploy", ...words, "--url", server.adminUrl, "--token", token], { cwd });
  expect(await bttdeploy(file.replace("Sale.btt", "Other.btt"))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no orchestration Shop.Buy"),
  });
  expect((await bttdeploy(file)).code).toBe(0);
  await server.post("/sales", sale("4711"));
  await server.post("/sales", sale("4712", "plenty").replace("<To", `<!--${" ".repeat(1_200_000)}--><To`));
  const sql =
    "SELECT ActivityID, Amount, Town, Taken <= Accepted AND Accepted <= Sent AS inOrder FROM bam_Sale_Completed ORDER BY 1";
  await eventually(async () =>
    expect(await rows(cwd, sql)).toEqual([
      { ActivityID: "4711", Amount: 250, Town: "Lund", inOrder: 1 },
      { ActivityID: "4712", Amount: null, Town: "Lund", inOrder: 1 },
    ]),
  );
  expect((await waybill(["bm", "get-rejections"], { cwd })).stdout).toMatch(/4712 +Amount takes a number.*plenty/);

  expect((await bttdeploy("/remove", file)).code).toBe(0);
  await server.post("/sales", sale("4713"));
  expect(await rows(cwd, "SELECT id FROM bam_instances")).toHaveLength(2);
});

test("BAM-12 an instance that an operator terminates ends the activity that a profile keeps for it", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": bound,
    "Sell.odx": odx('suspend "Look at this.";'),
    "Sale.btt": profile("Sale", ["Taken", "DATETIME", atShape("aaaa-1", 'SourceTypeSelected="Orchestration Shape"')]),
  });
  const server = await startServer(["run"], { cwd });
  await server.post("/sales", sale("4711"));
  const states = () => rows(cwd, "SELECT IsComplete FROM bam_Sale_AllInstances");
  await eventually(async () => expect(await states()).toEqual([{ IsComplete: 0 }]));
  await waybill(["instances", "terminate", "--status", "suspended", "--yes"], { cwd });
  expect(await states()).toEqual([{ IsComplete: 1 }]);
});

test("C# reports through event streams, and an atomic scope that fails takes its reports back", async () => {
  const bam = "Microsoft.BizTalk.Bam.EventObservation";
  const helper = `using ${bam};
    namespace Shop { public static class Lines { public static void Add(string sale) {
      EventStream stream = new BufferedEventStream("Data Source=.", 1);
      stream.BeginActivity("SaleLine", "line");
      stream.UpdateActivity("SaleLine", "line", "Quantity", 3L);
      stream.AddRelatedActivity("SaleLine", "line", "Sale", sale);
      stream.Flush();
    } } }`;
  const body = `${bam}.OrchestrationEventStream.BeginActivity("Sale", "a");
    ${bam}.OrchestrationEventStream.UpdateActivity("Sale", "a", "Amount", 12.5m, "Taken", new System.DateTime(2026, 1, 5, 10, 0, 0));
    Shop.Lines.Add("a");
    scope longrunning transaction Outer {
      body { scope atomic transaction Inner { body {
        ${bam}.OrchestrationEventStream.UpdateActivity("Sale", "a", "Town", "rolled back");
        System.Int32.Parse("no number");
      } } }
      exceptions { catch { ${bam}.OrchestrationEventStream.EndActivity("Sale", "a"); } }
    }`;
  const cwd = scratchFolder({
    "waybill.yaml": bound,
    "Sell.odx": odx(body),
    "Lines.cs": helper,
    "Sales.xml": salesXml,
  });
  const server = await startServer(["dev"], { cwd, env: { TZ: "Asia/Tokyo" } });
  await server.post("/sales", sale("1"));
  await eventually(async () =>
    expect(await rows(cwd, "SELECT Amount, Taken, Town FROM bam_Sale_Completed")).toEqual([
      { Amount: 12.5, Taken: "2026-01-05 10:00:00.000", Town: null },
    ]),
  );
  expect(
    await rows(cwd, "SELECT Quantity, ReferenceData FROM bam_SaleLine_Active JOIN bam_SaleLine_AllRelationships"),
  ).toEqual([{ Quantity: 3, ReferenceData: "a" }]);
  await server.stop();
  expect(server.log()).toContain("completed");
  expect(server.log()).not.toContain("Quantity");
});

test("components, orchestrations and ports in TypeScript and YAML report, but not for a message that fails", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `${ports("[xmlDisassembler, stamp]")}components: { stamp: stamp.ts }
sendPorts: { Out: { adapter: file, folder: out } }
orchestrations: { Sell: { file: sell.ts } }
bam:
  activities:
    Sale:
      items: { Size: integer, Accepted: milestone, Town: text }
      track: [{ sendPort: Out, id: Number, set: { Town: /Sale/To/@town }, end: true }]`,
    "stamp.ts": `export default { async execute(message, { activity, text }) {
      const id = message.context.text("Number");
      activity("Sale", id, { begin: true, set: { Size: (await text()).length } });
      if (id === "bad") throw new Error("No.");
    } };`,
    "sell.ts": `import { orchestration } from "waybill";
    export default orchestration(async (flow) => {
      const sale = await flow.receive("In", "Sale");
      flow.activity("Sale", String(sale.property("Number")), { set: { Accepted: flow.now } });
      await flow.send("Out", sale);
    });`,
  });
  const server = await startServer(["run"], { cwd });
  await server.post("/sales", sale("bad"));
  await server.post("/sales", sale("7"));
  await eventually(async () =>
    expect(await rows(cwd, "SELECT * FROM bam_Sale_AllInstances")).toMatchObject([
      { ActivityID: "7", Size: sale("7").length, Accepted: expect.any(String), Town: "Lund", IsComplete: 1 },
    ]),
  );
  expect((await instances({ cwd })).filter(({ status }) => status !== "suspended")).toEqual([]);
});

test("ADM-13 ADM-14 bm deploys, updates, adjusts and removes definitions", { timeout: 120_000 }, async () => {
  const cwd = scratchFolder({ "app/waybill.yaml": ports(), "Sales.xml": salesXml });
  const bm = (...words: string[]) => waybill(["bm", ...words], { cwd });
  const listed = async (...words: string[]) => JSON.parse((await bm(...words, "--json")).stdout);
  const refusal = async (...words: string[]) => (await bm(...words)).stderr;
  const update = (xml: string) => (
    writeFileSync(join(cwd, "New.xml"), xml),
    bm("update-all", "-DefinitionFile:New.xml")
  );
  await waybill(["deploy", "app"], { cwd });

  expect(await refusal("deploy-all", "-DefinitionFile:Sales.xls")).toMatch(/Sales\.xls.*Export XML/);
  expect(await refusal("setup-databases")).toMatch(/no meaning.*part of the store/);
  expect((await bm("deploy-all", "-DefinitionFile:Sales.xml")).code).toBe(0);
  expect(await refusal("deploy-all", "-DefinitionFile:Sales.xml")).toContain("Sale is deployed already");
  expect((await update(salesXml.replace('"INT"', '"FLOAT"'))).stderr).toContain(
    "SaleLine.Quantity would change from integer to decimal",
  );
  expect(
    (await update(salesXml.replace("<Index", '<Checkpoint Name="Note" ID="note" DataType="NVARCHAR"/><Index'))).code,
  ).toBe(0);
  expect(await rows(cwd, "SELECT Note FROM bam_Sale_Active")).toEqual([]);

  await bm("set-activitywindow", "-Activity:sale", "-TimeLength:2", "-TimeUnit:month");
  expect(await listed("get-activitywindow", "-Activity:Sale")).toEqual([{ length: 2, unit: "Month" }]);
  await bm("create-index", "-Activity:Sale", "-IndexName:Where", "-Checkpoint:country,Town");
  expect((await listed("get-index", "-Activity:Sale"))[1]).toEqual({ name: "Where", items: "Country, Town" });
  await bm("add-subscription", "-View:Manager", "-Alert:BigSale", "-AccountName:audit", "-Type:File");
  expect(await listed("get-subscriptions", "-View:Manager", "-Alert:BigSale")).toMatchObject([
    { account: "sales" },
    { account: "audit" },
  ]);

  expect(await refusal("remove-activity", "-Name:Sale")).toContain("The view Manager shows Sale");
  expect((await bm("remove-view", "-Name:Manager")).code).toBe(0);
  await bm("get-defxml", "-FileName:Left.xml");
  expect(readFileSync(join(cwd, "Left.xml"), "utf8").match(/<(Activity|View|Cube|Alerts)\b/g)).toEqual([
    "<Activity",
    "<Activity",
  ]);
  expect((await bm("remove-all", "-DefinitionFile:Left.xml")).code).toBe(0);
  expect(await rows(cwd, "SELECT name FROM sqlite_schema WHERE type = 'view' AND name LIKE 'bam%'")).toEqual([]);
  expect(await listed("get-changes")).toHaveLength(4);
});

test("a field of megabytes is cut as text and rejected as an id, and so is a related id that is too long", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `${ports("PassThruReceive")}sendPorts: { Out: { filter: BTS.ReceivePortName == "In", adapter: discard } }
bam:
  activities:
    Sale:
      items: { Note: text }
      track: [{ receivePort: In, id: /Sale/Number, begin: true, set: { Note: /Sale/Amount } }]`,
  });
  const server = await startServer(["run", "."], { cwd });
  const long = "x".repeat(2_000_000);
  for (const body of [sale("1", long), sale(long)]) expect((await server.post("/sales", body)).status).toBe(202);
  expect(await rows(cwd, "SELECT Note FROM bam_Sale_AllInstances")).toEqual([{ Note: long.slice(0, 1_024) }]);
  expect(await rows(cwd, "SELECT data FROM bam_links")).toEqual([{ data: expect.stringContaining("256 bytes") }]);

  const token = (await waybill(["tokens", "create", "ci", "--role", "operator"], { cwd })).stdout.trim();
  const relate = (id: string) =>
    fetch(`${server.adminUrl}/api/bam/events`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ events: [{ activity: "Sale", id: "1", related: { activity: "Sale", id } }] }),
    });
  expect((await relate("x".repeat(256))).status).toBe(200);
  expect(await (await relate("x".repeat(257))).json()).toMatchObject({ code: "bam.rejected" });
}, 60_000);
