import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defaultLimits } from "../../base/index.ts";
import { mainBody } from "../../messages/index.ts";
import { field, record, xsd } from "../test-support/artifacts.ts";
import { application, failure, streamed } from "../test-support/harness.ts";
import { JsonScanner } from "./scanner.ts";

test("the scanner accepts exactly what JSON.parse does, wherever the text is cut", () => {
  const accepts = (read) => {
    try {
      read();
      return true;
    } catch (error) {
      expect(error instanceof SyntaxError || error.code === "json.malformed").toBe(true);
      return false;
    }
  };
  const noise = fc.constantFrom("", "", ...'{}[],:"\\u0-.eE \nx'.split(""));
  const agreement = fc.property(
    fc.json(),
    fc.nat(),
    fc.nat(1),
    noise,
    fc.integer({ min: 1, max: 9 }),
    (json, at, cut, added, size) => {
      const text = json.slice(0, at % json.length) + added + json.slice((at % json.length) + cut);
      const scanned = accepts(() => {
        const scanner = new JsonScanner({}, defaultLimits);
        for (let start = 0; start < text.length; start += size) scanner.write(text.slice(start, start + size));
        scanner.finish();
      });
      expect(scanned).toBe(accepts(() => JSON.parse(text)));
    },
  );
  fc.assert(agreement, { seed: 4, numRuns: 500 });
});

describe("JSON messages", () => {
  const files = {
    "schemas/order.json": JSON.stringify({
      required: ["id"],
      properties: { id: { type: "integer" }, to: { $ref: "parts/address.json" } },
    }),
    "schemas/parts/address.json": JSON.stringify({ properties: { region: { enum: ["EU", "US"] } } }),
    "schemas/refund.json": JSON.stringify({ $schema: "http://json-schema.org/draft-07/schema#", required: ["reason"] }),
  };
  const promote = {
    Id: "/id",
    Region: "$.to.region",
    Sku: "$.lines[1].sku",
    Paid: "/paid",
    Due: { path: "/due", type: "dateTime" },
  };
  const app = application({
    files,
    messages: {
      Order: { schema: "schemas/order.json", promote },
      Refund: { schema: "schemas/refund.json", type: "urn:refund" },
    },
  });
  const receive = (input, settings) => app.receive({ use: "JSONReceive", settings }, input);

  test("are typed by their schema and promoted by path, with every byte and digit kept", async () => {
    const text =
      '{ "id": 9007199254740993, "to": {"region":"E\\u0055"}, "lines": [{}, {"sku": "B"}], "paid": true, "due": "2025-01-02T03:00:00+01:00" }';
    const [document] = await receive(text);
    expect(document.text).toBe(text);
    expect(document.promoted).toEqual({
      "BTS.MessageType": "Order",
      Id: "9007199254740993",
      Region: "EU",
      Sku: "B",
      Paid: true,
      Due: "2025-01-02T02:00:00.0000000Z",
    });
    expect((await receive('\uFEFF{"reason":1}'))[0].promoted).toEqual({ "BTS.MessageType": "urn:refund" });
  });

  test("stream when no schema has to see them whole", async () => {
    const small = application({
      limits: { treeBytes: 100 },
      messages: { Log: { format: "json", promote: { Last: "/last" } } },
    });
    const body = streamed(JSON.stringify({ items: Array(500).fill("é"), last: 7 }), 9);
    const [{ message, promoted }] = await small.receive("JSONReceive", body);
    expect([mainBody(message), promoted.Last]).toEqual([body, 7]);
  });

  test.each([
    [
      '{"id":1,"to":{"region":"X"}}',
      /^json.invalid .*Order: \/to\/region must be equal to one of the allowed values \(EU, US\)/,
    ],
    ['{"id":1,"reason":""}', /^json.ambiguous/],
    ['{"id":1,\n "a":[1,]}', /^json.malformed Line 2, column 9: Expected a value/],
    ["<Order/>", /looks like XML, where JSON was due/],
    ["", /^pipeline.empty-body/],
    ["[".repeat(2000), /^limit.too-deep/],
  ])("name the fault in %.40s", async (input, reason) => {
    expect(await failure(receive(input))).toMatch(reason);
  });

  test("PIPE-16 are split from an array, where a bad one can fail alone", async () => {
    const input = '{"sent":[0],"orders":[{"id":1, "n":[1.10]},{"id":"x"},{"id":3}]}';
    const settings = { split: "/orders", documents: "Order", recoverable: true };
    const documents = await receive(streamed(input, 3), settings);
    expect(documents.map(({ text, error }) => [text, error?.code])).toEqual([
      ['{"id":1, "n":[1.10]}', undefined],
      ['{"id":"x"}', "json.invalid"],
      ['{"id":3}', undefined],
    ]);
    expect(await receive(documents[1].message, { ...settings, validate: false })).toMatchObject([
      { promoted: { Id: "x" } },
    ]);
    expect(await failure(receive(input, { split: "/orders" }))).toMatch(/^json.invalid/);
    expect(await failure(receive(input, { split: "/order" }))).toMatch(/no array at \/order\./);
    expect(await receive('[{"id":1},{"id":2}]', { split: "/" })).toHaveLength(2);
  });

  test("need a schema that compiles, and a way to be told apart", () => {
    const declare = (text) =>
      application({ files: { "a.json": text } }).compiler.declare({
        name: "A",
        schema: "a.json",
        from: "waybill.yaml",
      });
    expect(declare('{\n"type" 1}').findings).toMatchObject([{ code: "json.malformed", file: "a.json", line: 2 }]);
    expect(declare('{"type":"text"}').findings).toMatchObject([{ code: "json.bad-schema", file: "a.json" }]);
    expect(declare('{"$ref":"b.json"}').findings[0].message).toMatch(/no file b.json/);
    const untyped = application({ messages: { A: { format: "json" }, B: { format: "json" } } });
    expect(untyped.findings("receive", "JSONReceive")[0].message).toMatch(/cannot be told from/);
  });
});

describe("JSON and XML", () => {
  const fields =
    field("id", "long") +
    field("paid", "boolean") +
    field("zip") +
    field("tag", "string", 'maxOccurs="unbounded"') +
    field("due", "date", 'nillable="true"');
  const app = application({
    files: {
      "Sale.xsd": xsd("urn:s", record("Sale", fields, { attributes: '<xs:attribute name="rate" type="xs:decimal"/>' })),
    },
  });
  const decode = async (input, settings = { root: "R" }) =>
    (await app.receive([{ jsonDecoder: settings }], input))[0].text;
  const encode = async (input, settings = {}) => (await app.send([{ jsonEncoder: settings }], input)).text;

  test.each([
    [
      '{"a":[1,2.50],"b":{"c":null,"@d":"\\"","#text":"<"},"e":[]}',
      '<R><a>1</a><a>2.50</a><b d="&quot;"><c/>&lt;</b></R>',
    ],
    [
      '{"first name":12345678901234567890,"1x":[[true]]}',
      "<R><first_x0020_name>12345678901234567890</first_x0020_name><_x0031_x><_x0031_x>true</_x0031_x></_x0031_x></R>",
    ],
    ['[{"a":1},2]', "<R><R><a>1</a></R><R>2</R></R>"],
  ])("PIPE-24 decodes %s", async (json, xml) => {
    expect(await decode(streamed(json, 2))).toBe(xml);
  });

  test("PIPE-24 decodes a large document, and takes the root from the only member if none is set", async () => {
    const items = Array.from({ length: 15_000 }, (_, n) => ({ name: "x".repeat(30), "@n": n }));
    const expected = `<R>${items.map((item) => `<i n="${item["@n"]}"><name>${item.name}</name></i>`).join("")}</R>`;
    expect((await decode(JSON.stringify({ i: items }))) === expected).toBe(true);
    expect(await decode('{"A":{"b":1}}', {})).toBe("<A><b>1</b></A>");
    expect(await failure(decode('{"a":1,"b":2}', {}))).toMatch(/^json.no-root/);
    expect(await decode("", { root: "R", allowEmpty: true })).toBe("<R></R>");
  });

  test("PIPE-24 goes to valid XML and back, with arrays and value types from the schema", async () => {
    const json = '{"@rate":0.50,"id":9007199254740993,"paid":true,"zip":"007","tag":["a"],"due":null}';
    const pipeline = [{ jsonDecoder: { root: "Sale", namespace: "urn:s" } }, "xmlDisassembler", "xmlValidator"];
    const [{ message, promoted }] = await app.receive(pipeline, json);
    expect(promoted["BTS.MessageType"]).toBe("urn:s#Sale");
    expect(await encode(message, { RemoveOuterEnvelope: true })).toBe(json);
    expect(await encode('<s:Sale xmlns:s="urn:s" rate="+.5"><id>007</id><paid>0</paid></s:Sale>')).toBe(
      '{"Sale":{"@rate":0.5,"id":7,"paid":false}}',
    );
  });

  test("PIPE-24 encodes without a schema as text, and gathers equal names", async () => {
    expect(await encode('<R><a>1</a><b_x0020_c d="e">f</b_x0020_c><a/></R>')).toBe(
      '{"R":{"a":["1",""],"b c":{"@d":"e","#text":"f"}}}',
    );
  });
});
