import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { odx } from "../src/applications/test-support/odx.ts";
import { drop, eventually, instances, startServer, textsIn, waybill } from "./support/waybill.ts";

const helpers = `
using System; using System.Collections.Generic; using System.Configuration; using System.Diagnostics; using System.Xml;
namespace Acme {
  [Serializable] public class Basket {
    private readonly Dictionary<string, decimal> prices = new Dictionary<string, decimal>();
    public void Add(XmlDocument item) { prices[item.DocumentElement.InnerText] = decimal.Parse(item.DocumentElement.GetAttribute("price")); }
    public string Receipt() {
      decimal total = 0;
      foreach (var price in prices.Values) total += price;
      return "<Receipt items='" + string.Join(" ", prices.Keys) + "'>" + total + " " + ConfigurationManager.AppSettings["Currency"] + "</Receipt>";
    }
  }
  public static class Tools {
    public static void Spin() { while (true) { } }
    public static void Demand(string ready) { if (!Gate.IsOpen(ready)) throw new InvalidOperationException("The gate is shut."); }
  }
}`;

const settings = (extra = "") => `
settings: { Currency: EUR }
receivePorts:
  Input: { locations: { Folder: { adapter: file, folder: in, pipeline: XMLReceive } } }
sendPorts:
  Output: { adapter: file, folder: out }
orchestrations:
  Acme.Flow: { ports: { In: Input, Out: Output } }
messages:
  Item: { type: Item }
${extra}`;

function application(flow: Parameters<typeof odx>[0], files = {}, extra = "") {
  const cwd = scratchFolder({
    "waybill.yaml": settings(extra),
    "Helpers.cs": helpers,
    "Flow.odx": odx(flow),
    ...files,
  });
  return {
    cwd,
    put: (name: string, xml: string) => drop(join(cwd, "in", name), xml),
    sent: () => textsIn(join(cwd, "out")),
  };
}

test("an object of a helper class survives a SIGKILL at a wait", async () => {
  const app = application({
    types: "internal correlationtype ByPort { BTS.ReceivePortName };",
    declarations: `correlation ByPort byPort; message System.Xml.XmlDocument second; message System.Xml.XmlDocument receipt;
      Acme.Basket basket; System.Xml.XmlDocument document;`,
    body: `activate receive (In.Take, input, initialize byPort);
      basket = new Acme.Basket();
      basket.Add(input);
      System.Diagnostics.EventLog.WriteEntry("Shop", "The first item is in.");
      receive (In.Take, second, byPort);
      basket.Add(second);
      construct receipt { document = new System.Xml.XmlDocument(); document.LoadXml(basket.Receipt()); receipt = document; }
      send (Out.Take, receipt);`,
  });
  const first = await startServer(["run"], app);
  app.put("1.xml", '<Item price="1.50">tea</Item>');
  await eventually(async () => expect((await instances(app))[0]?.reason).toMatch(/^Waiting at/));
  await eventually(() => expect(first.log()).toContain("The first item is in."));
  await first.stop("SIGKILL");

  await startServer(["run"], app);
  app.put("2.xml", '<Item price="2.00">cake</Item>');
  await eventually(() => expect(app.sent()).toEqual(['<Receipt items="tea cake">3.50 EUR</Receipt>']));
  await eventually(async () => expect(await instances(app)).toEqual([]));
});

test.each([
  ["its own", "while (true) { count = count + 1; }"],
  ["a helper's", "Acme.Tools.Spin();"],
])("an endless loop, %s, holds up no other instance", async (_, loop) => {
  const app = application({
    declarations: "System.Int32 count;",
    body: `activate receive (In.Take, input);
      count = 0;
      if (xpath(input, "string(/Item)") == "loop") { send (Out.Take, input); delay new System.TimeSpan(0, 0, 0, 0, 200); ${loop} }
      send (Out.Take, input);`,
  });
  await startServer(["run"], app);
  app.put("1.xml", "<Item>loop</Item>");
  await eventually(() => expect(app.sent()).toHaveLength(1));
  await eventually(async () => expect(await instances(app, "--status", "active")).toHaveLength(1));
  app.put("2.xml", "<Item>tea</Item>");
  await eventually(() => expect(app.sent().sort()).toEqual(["<Item>loop</Item>", "<Item>tea</Item>"]));
});

test("an instance that is held up in its first step is listed as active", async () => {
  const app = application({ body: "activate receive (In.Take, input); Acme.Tools.Spin(); send (Out.Take, input);" });
  await startServer(["run"], app);
  app.put("1.xml", "<Item>tea</Item>");
  await eventually(async () =>
    expect(await instances(app)).toContainEqual(
      expect.objectContaining({ status: "active", service: "Acme.Flow", isOrchestration: true }),
    ),
  );
});

test("an unhandled exception suspends the instance, which is listed and can be resumed", async () => {
  const gate = `import { existsSync } from "node:fs";
    export default { name: "Acme.Gate", members: { "static bool IsOpen(string path)": existsSync } };`;
  const cwd = scratchFolder({});
  const flag = join(cwd, "open");
  const app = application(
    { body: `activate receive (In.Take, input); Acme.Tools.Demand(${JSON.stringify(flag)}); send (Out.Take, input);` },
    { "gate.ts": gate },
    "standIns: { Acme.Gate: gate.ts }",
  );
  await startServer(["run"], app);
  app.put("1.xml", "<Item>tea</Item>");
  await eventually(async () =>
    expect(await instances(app, "--status", "suspended")).toMatchObject([
      { service: "Acme.Flow", reason: expect.stringMatching(/InvalidOperationException.*The gate is shut/) },
    ]),
  );
  expect(app.sent()).toEqual([]);

  writeFileSync(flag, "");
  expect(await waybill(["instances", "resume", "--all"], app)).toMatchObject({ code: 0 });
  await eventually(() => expect(app.sent()).toEqual(["<Item>tea</Item>"]));
});

test("`instances show` gives the message that a suspended instance began with, not its saved state", async () => {
  const app = application({
    declarations: "message System.Xml.XmlDocument first;",
    body: `activate receive (In.Take, first);
      construct input { input = first; xpath(input, "/Item") = "changed"; }
      suspend "Look at it.";
      send (Out.Take, input);`,
  });
  await startServer(["run"], app);
  app.put("1.xml", "<Item>tea</Item>");
  await eventually(async () => expect((await instances(app))[0]?.status).toBe("suspended"));
  const [{ id }] = await instances(app);
  expect((await waybill(["instances", "show", id, "--body"], app)).stdout).toBe("<Item>tea</Item>");
  expect((await waybill(["instances", "show", id], app)).stdout).toMatch(/FILE.ReceivedFileName .*1\.xml/);
});

test("`status` counts an instance that waits, and `instances show` leads from an order to what is stuck after it", async () => {
  const app = application({
    body: `activate receive (In.Take, input); send (Out.Take, input); delay new System.TimeSpan(1, 0, 0);`,
  });
  writeFileSync(join(app.cwd, "out"), "A file, where the port needs a folder.");
  await startServer(["run"], app);
  app.put("1.xml", "<Item>tea</Item>");
  await eventually(async () =>
    expect(await instances(app, "--service", "Output")).toMatchObject([{ reason: expect.stringContaining(app.cwd) }]),
  );
  const [{ id }] = JSON.parse((await waybill(["search", "1.xml", "--port", "Folder", "--json"], app)).stdout);
  expect((await waybill(["instances", "show", id], app)).stdout).toMatch(/On its path\n.* Output /);
  expect((await waybill(["status"], app)).stdout).toMatch(/Acme\.Flow +[\d.]+ +[\d.]+ +1 +0/);
});
