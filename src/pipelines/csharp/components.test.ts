import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { silentLogger } from "../../base/index.ts";
import { loadDotNet } from "../../dotnet/index.ts";
import { batch, btp, field, lineSchema, order, pipelineData, shop } from "../test-support/artifacts.ts";
import { application, failure, streamed } from "../test-support/harness.ts";
import { ComponentClasses } from "./component-classes.ts";

const open = await loadDotNet();
const code = {
  "Components.cs": readFileSync(new URL("fixtures/Components.cs", import.meta.url)),
  "Texts.resx": '<root><data name="Name"><value>The framer</value></data></root>',
  "Row.xsd": lineSchema("Row", "R", field("Id"), { promoted: { Id: "Id" } }),
};

function withPipeline(policy, stages, options = {}) {
  const own = ([name, properties]) => [name.endsWith("Comp") ? name : `Shop.Components.${name}`, properties];
  const listed = Object.entries(stages).map(([stage, components]) => [stage, components.map(own)]);
  const files = { ...shop, ...code, "P.btp": btp(policy, Object.fromEntries(listed)) };
  const openClasses = (sources) => (catalog) => new ComponentClasses((given) => open({ sources, ...given }), catalog);
  return application({ files, openClasses, ...options });
}

describe("a component in C#", () => {
  const framing = (properties, options) => withPipeline("Receive", { decode: [["Frame", properties]] }, options);

  test("runs with the properties of its .btp, whatever its members for the designer need", async () => {
    const entries = [];
    const log = { ...silentLogger, info: (fields, text) => entries.push([fields.source, text]) };
    const [document] = await framing({ Prefix: "é:", Enabled: true }, { log }).receive("P.btp", "body");
    expect(document).toMatchObject({ text: "é:body", promoted: { "urn:props#Count": 7 } });
    expect(entries).toEqual([["Shop.Components.Frame", "Framing in Shop.P"]]);
  });

  test("takes a port's own values, from bindings and from YAML", async () => {
    const app = framing({ Prefix: "a", Enabled: false });
    const data = pipelineData({ decode: [["Shop.Components.Frame", { Prefix: "b", Enabled: true }]] });
    expect(await app.receive("P.btp", "-")).toMatchObject([{ text: "-" }]);
    expect(await app.receive({ use: "P.btp", data }, "-")).toMatchObject([{ text: "b-" }]);
    const settings = { prefix: 7, enabled: "true" };
    expect(await app.receive({ use: "P.btp", settings }, "-")).toMatchObject([{ text: "7-" }]);
  });

  test("streams a body that is larger than a tree may be", async () => {
    const body = "0123456789".repeat(70_000);
    const app = framing({ Prefix: ">", Enabled: true }, { limits: { treeBytes: 1000 } });
    const [document] = await app.receive("P.btp", streamed(body, 50_000));
    expect(document.text === `>${body}`).toBe(true);
  });

  test("consumes a message by returning null, and fails it by throwing", async () => {
    expect(await framing({ Prefix: "drop", Enabled: true }).receive("P.btp", "-")).toEqual([]);
    expect(await failure(framing({ Prefix: "fail", Enabled: true }).receive("P.btp", "-"))).toBe(
      "pipeline.component-failed The component Shop.Components.Frame threw System.ApplicationException: The framer cannot go on.",
    );
  });

  test("sees properties in their .NET types, finds schemas, and may read Data without using the body up", async () => {
    const app = withPipeline("Receive", { disassemble: [["XmlDasmComp"]], validate: [["Typed"]] });
    const input = order("<Region>EU</Region><Total>1.25</Total><Due>2024-02-28T10:00:00Z</Due>");
    const [{ promoted, written, text }] = await app.receive("P.btp", input);
    expect(text).toBe(input);
    expect(promoted["urn:props#Total"]).toBe(2.5);
    expect(written).toMatchObject({
      "urn:props#Due": "2024-02-29T10:00:00.0000000Z",
      Schema: "Shop.Order",
      Absent: true,
    });
    expect({ ...promoted, ...written }).not.toHaveProperty(["urn:props#Region"]);
  });

  test("changes XML with BizTalk's streaming classes", async () => {
    const app = withPipeline("Receive", { decode: [["Renaming"]] });
    expect(await app.receive("P.btp", order("<Region>EU</Region><Note/>", ' id="1"'))).toMatchObject([
      {
        text: '<Order xmlns="urn:new" id="1"><Region>eu</Region><Note /></Order>',
        promoted: { "urn:props#Region": "EU" },
      },
    ]);
  });
});

describe("a disassembler in C#", () => {
  test("splits what it recognised with the same object, and can suspend one document", async () => {
    const app = withPipeline("Receive", { disassemble: [["Lines"], ["XmlDasmComp"]] });
    const documents = await app.receive("P.btp", "LINES\r\none\nbad\ntwo");
    expect(documents.map(({ text, error }) => [text, error?.message])).toEqual([
      ["one", undefined],
      ["bad", "The component Shop.Components.Lines rejected the document: It is bad."],
      ["two", undefined],
    ]);
    expect(documents[0].promoted).toEqual({ "BTS.MessageType": "line" });
    expect(await app.receive("P.btp", order())).toMatchObject([{ promoted: { "BTS.MessageType": "urn:shop#Order" } }]);
  });

  test("is asked whether it recognises a message even where it stands alone", async () => {
    const app = withPipeline("Receive", { disassemble: [["Lines"]] });
    expect(await failure(app.receive("P.btp", "other"))).toMatch(/^pipeline.not-recognised/);
  });
});

describe("standard components from C#", () => {
  test("a class inherits from one, with its properties", async () => {
    const app = withPipeline("Receive", { disassemble: [["Counting", { DocumentSpecName: "Shop.Row", Own: 1 }]] });
    const documents = await app.receive("P.btp", "R,a\r\nR,b\r\n");
    expect(documents.map(({ promoted }) => [promoted["urn:props#Id"], promoted["urn:props#Count"]])).toEqual([
      ["a", 1],
      ["b", 2],
    ]);
  });

  test("the schema of an inherited one is checked before anything runs", () => {
    const app = withPipeline("Receive", { disassemble: [["Counting", { DocumentSpecName: "Shop.Absent" }]] });
    expect(app.compiler.check("P.btp")).toMatchObject([{ code: "pipeline.schema-not-found" }]);
  });

  test("a class calls one in a loop, and catches what it throws", async () => {
    const app = withPipeline("Receive", { decode: [["Strict"]] });
    const [{ written }] = await app.receive("P.btp", batch(order() + order() + order("<Total>x</Total>")));
    expect(written).toMatchObject({ "urn:props#Count": 2, Fault: expect.stringContaining("Total") });
  });

  test("an assembler wraps one, and packs what that gives", async () => {
    const app = withPipeline("Transmit", { assemble: [["Packing"]] });
    const { bytes } = await app.send("P.btp", order("<Region/>"), { "urn:props#Region": "EU" });
    expect(gunzipSync(bytes).toString()).toBe(order("<Region>EU</Region>"));
  });
});

test.each([
  ["Enlisting", "unsupported", "IPipelineContextEx.GetTransaction", /send port or an orchestration/],
  ["Archiving", "needs-code", "File", /TypeScript/],
  ["Absent", "needs-code", "Shop.Components.Absent", /no source/],
  ["Lines", "invalid", "Shop.Components.Lines", /does not implement IComponent/],
])("check refuses %s by name", (name, kind, symbol, message) => {
  const findings = withPipeline("Receive", { decode: [[name]] }).compiler.check("P.btp");
  expect(findings).toMatchObject([{ kind, symbol, message: expect.stringMatching(message) }]);
});
