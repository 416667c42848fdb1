import { expect, onTestFinished, test } from "vitest";
import { odx } from "../applications/test-support/odx.ts";
import { scratchFolder } from "../base/test-support/scratch.ts";
import { testDatabase } from "../databases/test-support/test-database.ts";
import { describeOnPostgres } from "../stores/test-support/postgres-server.ts";
import { testApplication, type TestOptions } from "./index.ts";

const now = "2030-01-01T00:00:00Z";

async function start(files: Record<string, string>, options?: TestOptions) {
  const app = await testApplication(scratchFolder(files), { now, ...options });
  onTestFinished(() => app.close());
  return app;
}

const routing = `
messages:
  Order: { type: "urn:shop#Order", promote: { Region: /Order/Region } }
  Bill: { type: Bill }
maps:
  OrderToBill: { file: bill.xsl, from: Order, to: Bill }
receivePorts:
  Orders: { locations: { Folder: { adapter: file, folder: in, pipeline: XMLReceive } } }
  Quotes: { twoWay: true, locations: { Web: { adapter: http, route: /quotes } } }
sendPorts:
  Europe: { filter: Region == "EU", adapter: http, url: "\${EUROPE_URL}", retry: { count: 2, interval: 1h } }
  Prices: { twoWay: true, filter: BTS.ReceivePortName == "Quotes", adapter: http, url: "http://127.0.0.1:9/" }
`;
const bill = `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/*"><Bill for="{*[1]}"/></xsl:template></xsl:stylesheet>`;
const shop = { "waybill.yaml": routing, "bill.xsl": bill };
const order = (region: string, filling = "") => `<Order xmlns="urn:shop"><Region>${region}</Region>${filling}</Order>`;
const times = (messages: { at: Date }[]) => messages.map(({ at }) => at.toISOString().slice(5, 16));

test("a message is routed by its content, and one that nobody wants is suspended", async () => {
  const app = await start(shop);
  await app.submit("Orders", order("EU"));
  await app.submit("Folder", order("US"));
  expect(app.sent("Europe").map((sent) => [sent.value("/Order/Region"), sent.properties.Region])).toEqual([
    ["EU", "EU"],
  ]);
  expect(await app.suspended()).toMatchObject([{ code: "routing.no-subscriber" }]);
  expect(app.now).toEqual(new Date(now));
});

test("a large message arrives whole, with the clock standing still", async () => {
  const app = await start(shop);
  const large = order("EU", "<Line>bolt</Line>".repeat(200_000));
  await app.submit("Orders", large);
  expect(app.sent("Europe").map(({ text }) => text === large)).toEqual([true]);
  expect(app.now).toEqual(new Date(now));
});

test("retries come at their times, and what is suspended can be resumed", async () => {
  const app = await start(shop);
  app.stub("Europe", () => Promise.reject(new Error("Closed for the night.")));
  await app.submit("Orders", order("EU"));
  await app.advance("1d");
  expect(times(app.attempts("Europe"))).toEqual(["01-01T00:00", "01-01T01:00", "01-01T02:00"]);
  expect(app.sent("Europe")).toEqual([]);
  expect((await app.suspended())[0]?.reason).toContain("Closed for the night.");
  app.stub("Europe", () => {});
  await app.resume();
  expect(app.sent("Europe")).toHaveLength(1);
  expect(await app.instances()).toEqual([]);
});

test("a request gets the stub's reply, when the stub gives it", async () => {
  const app = await start(shop);
  await expect(app.request("Quotes", "?")).rejects.toThrow('stub("Prices"');
  app.stub("Prices", (request) => ({ asked: request.json(), price: 3 }));
  expect((await app.request("Quotes", { sku: "bolt" })).json()).toEqual({ asked: { sku: "bolt" }, price: 3 });
  app.stub("Prices", "late", { after: "1m" });
  expect(times([await app.request("Quotes", "?")])).toEqual(["01-01T00:01"]);
  await expect(app.request("Quotes", "?", { timeout: "10s" })).rejects.toThrow("gave no reply (timeout)");
});

test("an orchestration waits for a month, through a restart, and its C# reads the test's clock", async () => {
  const app = await start({
    "Flow.odx": odx({
      declarations: "message System.Xml.XmlDocument note; System.Xml.XmlDocument document; System.Int32 weeks;",
      body: `activate receive (In.Take, input);
        weeks = 0;
        while (weeks < 3) {
          delay new System.TimeSpan(10, 0, 0, 0);
          construct note {
            document = new System.Xml.XmlDocument();
            document.LoadXml("<Day>" + System.DateTime.UtcNow.Day.ToString() + "</Day>");
            note = document;
          }
          send (Out.Take, note);
          weeks = weeks + 1;
        }`,
    }),
    "waybill.yaml": "messages: { Go: { type: Go } }",
  });
  await app.submit("In", "<Go/>");
  await app.advance("15d");
  expect(await app.instances()).toMatchObject([{ status: "waiting", service: "Acme.Flow" }]);
  await app.restart();
  await app.advance("15d");
  expect(app.sent("Out").map((note) => note.value("/Day"))).toEqual(["11", "21", "31"]);
  expect(await app.instances()).toEqual([]);
});

test("a map and a pipeline each run with one call", async () => {
  const app = await start(shop);
  expect((await app.map("OrderToBill", order("EU"))).value("/Bill/@for")).toBe("EU");
  const [document] = await app.pipeline("XMLReceive", order("EU"));
  expect(document?.properties).toMatchObject({ Region: "EU", "BTS.MessageType": "urn:shop#Order" });
  await expect(app.pipeline("XMLReceive", "<Unknown/>")).rejects.toThrow("Unknown");
});

test("a slip in a test is named", async () => {
  const app = await start(shop);
  expect(() => app.sent("Euorpe")).toThrow('no send port "Euorpe"');
  await expect(app.submit("Quotes", "x")).rejects.toThrow("Quotes is two-way.");
  await expect(app.advance("3 days" as "3d")).rejects.toThrow("a number and a unit");
  await app.submit("Orders", order("EU"));
  expect(() => app.sent("Europe")[0]!.value("/Order/Total")).toThrow("0 values at /Order/Total");
});

test("an application with a part that cannot run is refused, unless the test asks for the rest", async () => {
  const files = { ...shop, "Flow.odx": odx({ body: "activate receive (In.Take, input); Missing.Call();" }) };
  await expect(start(files)).rejects.toThrow(/Flow\.odx:\d+.*Missing/);
  const app = await start(files, { partial: true });
  await app.submit("Orders", order("EU"));
  expect(app.sent("Europe")).toHaveLength(1);
});

describeOnPostgres("a test's databases", (server) => {
  test("C# reaches the one that the test gives, and never the one that it names", async () => {
    const { url } = await testDatabase(server, "CREATE TABLE stock AS SELECT 12 AS count");
    const files = {
      "waybill.yaml": "messages: { Go: { type: Go } }",
      "Stock.cs": `using System.Data.SqlClient;
        public static class Stock { public static void Demand() {
          using (var connection = new SqlConnection("Server=127.0.0.1,9;Database=Shop;User Id=a;Password=b")) {
            connection.Open();
            throw new System.Exception("Left: " + new SqlCommand("SELECT count FROM stock", connection).ExecuteScalar());
          } } }`,
      "Flow.odx": odx({ body: "activate receive (In.Take, input); Stock.Demand();" }),
    };
    const reasonWith = async (databases = {}) => {
      const app = await start(files, { databases });
      await app.submit("In", "<Go/>");
      return (await app.suspended())[0]?.reason;
    };
    expect(await reasonWith({ Shop: url })).toContain("Left: 12");
    expect(await reasonWith()).toContain("sandboxUrl");
  });
});

const asking = (body: string, replyPipeline = "JSONReceive") => ({
  "waybill.yaml": `
messages: { Level: { format: json } }
components: { swallow: swallow.ts }
receivePorts:
  In: { locations: { Folder: { adapter: file, folder: in } } }
sendPorts:
  Stock: { twoWay: true, adapter: http, url: "http://127.0.0.1:9/", replyPipeline: ${replyPipeline} }
  Results: { adapter: file, folder: out }
orchestrations:
  Ask: { file: ask.ts }
`,
  "ask.ts": `import { orchestration } from "waybill";
    export default orchestration(async (flow) => { const order = await flow.receive("In"); ${body} });`,
  "swallow.ts": `import { defineComponent } from "waybill";
    export default defineComponent({ async *execute() {} });`,
});

test.each([
  ["fails in its pipeline", "JSONReceive", "where JSON was due", 1],
  ["is consumed by its pipeline", "[swallow]", "gave no document", 0],
])("ORC-39 a request throws at once when its reply %s", async (_, pipeline, reason, suspended) => {
  const body = `try { await flow.request("Stock", order); }
    catch (error) { await flow.send("Results", flow.raw(error.kind + ": " + error.message)); }`;
  const app = await start(asking(body, pipeline));
  app.stub("Stock", "<html>Down</html>");
  await app.submit("In", "?");
  expect(app.sent("Results").map(({ text }) => text)).toEqual([
    expect.stringMatching(new RegExp(`^undelivered: .*its reply failed.*${reason}`)),
  ]);
  expect(await app.instances()).toHaveLength(suspended);
});

test("a misspelt port fails the test, as it would fail a deployment", async () => {
  await expect(start(asking('await flow.send("Resuts", order);'))).rejects.toThrow('Did you mean "Results"?');
});

test("a slip in a test is told with its remedy", async () => {
  const app = await start(asking('await flow.send("Results", order);'));
  await app.submit("In", { id: 1 });
  expect(() => app.sent("Resuts")).toThrow('Did you mean "Results"?');
  expect(() => app.sent("Results")[0]!.value("/id")).toThrow("Read it with json().");
  await expect(app.request("In", "?")).rejects.toThrow("Call submit.");
  await expect(app.advance(new Date(0))).rejects.toThrow("can only move on");
  await app.advance(new Date("2030-03-01"));
  expect(app.now).toEqual(new Date("2030-03-01"));
  await app.close();
  await expect(app.submit("In", "?")).rejects.toThrow("has been closed");
});

test("a map and a pipeline that are run alone keep to the application's limits", async () => {
  const app = await start({ "waybill.yaml": `${routing}limits: { xmlDepth: 1 }`, "bill.xsl": bill });
  await expect(app.map("OrderToBill", order("EU"))).rejects.toThrow("more than 1 deep");
  await expect(app.pipeline("XMLReceive", order("EU"))).rejects.toThrow("more than 1 deep");
});
