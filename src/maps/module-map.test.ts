import { expect, test } from "vitest";
import { memorySources } from "../applications/test-support/memory-sources.ts";
import { SchemaLoader } from "../schemas/index.ts";
import { defineMap, type MessageShape } from "./index.ts";
import { moduleMap } from "./module-map.ts";
import { schemaText } from "./test-support/drawing.ts";
import { resultsOf } from "./test-support/running.ts";

function shapeOf(outline: string): MessageShape {
  const schema = new SchemaLoader(memorySources({ "a.xsd": schemaText(outline, "urn:a") })).load("a.xsd").value!;
  return { messageType: schema.documents[0]!.messageType, root: schema.elements[0] };
}

const order = shapeOf("Order{@Rush:boolean Total:decimal Note? Due?!:date Line?*{@Code Qty:int}}");
const json: MessageShape = { messageType: "Json", format: "json" };
const same = defineMap((value: unknown) => value);

async function run(source: MessageShape, target: MessageShape, input: string, exported: unknown = same) {
  const map = moduleMap({ name: "Convert", file: "convert.ts", load: async () => exported, source, target });
  return (await resultsOf(map, [input]))[0]!;
}

const xsi = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';
const xml = `<Order xmlns="urn:a" Rush="true"><Total>0.10</Total><Due ${xsi} xsi:nil="true" /><Line Code="&lt;a"><Qty>2</Qty></Line></Order>`;
const object = { Line: [{ Qty: 2, "@Code": "<a" }], Due: null, Total: "0.10", "@Rush": true };

test("XML is read in the shape of its schema", async () => {
  expect(JSON.parse(await run(order, json, xml))).toEqual(object);
  expect(JSON.parse(await run(order, json, '<Order xmlns="urn:a"/>'))).toEqual({ Line: [] });
});

test("an object is written in the order of its schema", async () => {
  expect(await run(json, order, JSON.stringify(object))).toBe(xml);
});

test("without a schema, values are text and only what repeats is an array", async () => {
  const loose = { messageType: "urn:a#Any" };
  const document = '<Any xmlns="urn:a"><A>1</A><A>2</A><B k="v">t</B><__proto__><C>3</C></__proto__></Any>';
  expect(await run(loose, json, document)).toBe('{"A":["1","2"],"B":{"@k":"v","#text":"t"},"__proto__":{"C":"3"}}');
  expect(await run(loose, loose, document)).toBe(document);
});

test.each([
  [{ ...object, Totl: "1" }, '/Order cannot hold "Totl". Did you mean "Total"?'],
  [{ "@Rush": false }, '/Order lacks "Total"'],
  [{ ...object, Note: null }, "/Order/Note is null, but is not nillable"],
  [{ ...object, Note: ["a", "b"] }, "/Order/Note is an array"],
  [{ ...object, Line: ["a"] }, "/Order/Line must be an object"],
  [{ ...object, Note: "\u0001" }, "control character"],
  [{ ...object, Total: NaN }, "cannot have NaN"],
  [undefined, "returned nothing"],
])("a result that its schema cannot hold is an error: %j", async (result, message) => {
  await expect(run(json, order, "{}", () => result)).rejects.toThrow(message);
});

test("a whole number in JSON keeps every digit, and NaN never becomes null", async () => {
  const large = '{"@Rush":true,"Total":12345678901234567891,"Note":"12345678901234567891 \\" 12345678901234567891"}';
  expect(await run(json, json, large)).toBe(large);
  expect(await run(json, order, large)).toContain("<Total>12345678901234567891</Total>");
  expect(await run(json, json, "[-9007199254740993,0.1234567890123456,1e3]")).toBe(
    "[-9007199254740993,0.1234567890123456,1000]",
  );
  await expect(run(json, json, "{}", () => ({ sum: NaN }))).rejects.toThrow('"sum" is NaN');
});

test("input that is not what the map takes is an error", async () => {
  await expect(run(order, json, "<Order/>")).rejects.toMatchObject({ code: "map.wrong-input" });
  await expect(run(json, json, xml)).rejects.toMatchObject({ code: "map.wrong-input" });
  await expect(run(order, json, xml.replace(">2<", ">two<"))).rejects.toThrow("/Order/Line/Qty is not a number");
  await expect(run(order, json, xml.replace("<Total>", "<Total/><Total>"))).rejects.toThrow("more than once");
});

test("a map that throws, or is no function, is named", async () => {
  await expect(run(json, json, "{}", () => Promise.reject(new Error("No rate.")))).rejects.toThrow(
    "The map Convert threw: No rate.",
  );
  await expect(run(json, json, "{}", {})).rejects.toMatchObject({ code: "map.not-a-function" });
});
