import { expect, test } from "vitest";
import { silentLogger } from "../../base/index.ts";
import { call, helper } from "../test-support/harness.ts";

const usings = "using System; using System.IO; using System.Xml; using System.Diagnostics; using Newtonsoft.Json;";

async function run(body, { files = {}, log = silentLogger, input = "" } = {}) {
  const code = `${usings} public static class Case { public static string Run(string input) { ${body} } }`;
  return call(await helper({ ...files, "Case.cs": code }, "Case", { log }), "Run", input);
}

test.each([
  [
    '<a x="1"><b>1</b><c/><b></b><d y="2">t</d></a>',
    "",
    '{"a":{"@x":"1","b":["1",""],"c":null,"d":{"@y":"2","#text":"t"}}}',
  ],
  ['<?xml version="1.0"?><a><![CDATA[<]]></a>', "", '{"?xml":{"@version":"1.0"},"a":{"#cdata-section":"<"}}'],
  [
    '<a xmlns:j="http://james.newtonking.com/projects/json"><b j:Array="true">1</b></a>',
    ", Newtonsoft.Json.Formatting.Indented, true",
    '{\r\n  "b": [\r\n    "1"\r\n  ]\r\n}',
  ],
])("Json.NET writes %s as JSON", async (input, options, json) => {
  const body = `var d = new XmlDocument(); d.LoadXml(input); return JsonConvert.SerializeXmlNode(d${options});`;
  expect(await run(body, { input })).toBe(json);
});

test("Json.NET reads JSON as XML, in order and with every digit", async () => {
  const body = 'return JsonConvert.DeserializeXmlNode(input, "r").OuterXml;';
  const input = '{"@xmlns":"urn:x","b":[1.50,12345678901234567890],"2":true,"n":null,"o":{"@k":"v 1","#text":"t"}}';
  expect(await run(body, { input })).toBe(
    '<r xmlns="urn:x"><b>1.5</b><b>12345678901234567890</b><_x0032_>true</_x0032_><n /><o k="v 1">t</o></r>',
  );
  await expect(run(body, { input: "{" })).rejects.toThrow(/JsonReaderException/);
  await expect(
    run("return JsonConvert.DeserializeXmlNode(input).OuterXml;", { input: '{"a":1,"b":2}' }),
  ).rejects.toThrow(/multiple properties/);
});

test("logging libraries write to the log, and a wrong format fails nothing", async () => {
  const entries = [];
  const write = (level) => (fields, text) => entries.push([level, fields.source, text]);
  const log = Object.fromEntries(["debug", "info", "warn", "error"].map((level) => [level, write(level)]));
  const body = `
    var logger = log4net.Ext.Serializable.SLogManager.GetLogger("App", "Orders");
    logger.InfoFormat(new log4net.helpers.PropertiesCollectionEx(), "Got {0}", 2);
    ((log4net.ILog)logger).Error("Lost", new FormatException("Bad."));
    NLog.LogManager.GetLogger("N").Warn("Order {id}", 7);
    var trace = Microsoft.BizTalk.CAT.BestPractices.Framework.Instrumentation.TraceManager.MapComponent;
    trace.TraceOut(trace.TraceIn("a", 1));
    return "";`;
  await run(body, { log });
  expect(entries).toEqual([
    ["info", "Orders", "Got 2"],
    ["error", "Orders", "Lost System.FormatException: Bad."],
    ["warn", "N", "Order {id} 7"],
    ["debug", "MapComponent", "TRACEIN: a, 1"],
    ["debug", "MapComponent", "TRACEOUT: "],
  ]);
});

test("a project's copy of VirtualStream, which spills to a file, gives way to ours", async () => {
  const files = { "Copy.cs": "namespace Acme { class VirtualStream : System.IO.FileStream { } }" };
  const body = `var s = new Acme.VirtualStream(Acme.VirtualStream.MemoryFlag.OnlyToDisk);
    s.WriteByte(65); s.Position = 0; return new StreamReader(s).ReadToEnd();`;
  expect(await run(body, { files })).toBe("A");
});

test("performance counters of one name share their value", async () => {
  const body = `new PerformanceCounter("Orders", "In", false).IncrementBy(2);
    return new PerformanceCounter { CategoryName = "Orders", CounterName = "In" }.Increment().ToString();`;
  expect(await run(body)).toBe("3");
});
