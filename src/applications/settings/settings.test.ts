import { Ajv } from "ajv";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { defaultLimits } from "../../base/index.ts";
import { utf16 } from "../test-support/memory-sources.ts";
import { applicationOf, containing, load } from "../test-support/loading.ts";
import { editorSchema } from "./editor-schema.ts";
import { readYaml } from "./yaml-file.ts";

const orders = `name: orders
messages:
  Order:
    type: urn:example:orders#Order
    promote:
      Region: /Order/Region
      Total: /Order/Total
      Due: { path: /Order/Due, type: dateTime }
receivePorts:
  Orders:
    locations:
      OrdersFolder:
        adapter: file
        folder: in
        mask: "*.xml"
        pipeline: XMLReceive
      OrdersHttp:
        adapter: http
        route: /orders
        pipeline: XMLReceive
sendPorts:
  Europe:
    filter: Region == "EU" and Total > 100 and Due < "2030-01-01T00:00:00Z"
    adapter: file
    folder: out/eu
    fileName: "%MessageID%.xml"
  Billing:
    filter: BTS.MessageType == "urn:example:orders#Order"
    adapter: http
    url: \${BILLING_URL}/invoices
    retry: { count: 3, interval: 5m }
    ordered: { by: Region }
`;
const environment = { BILLING_URL: "http://127.0.0.1:9" };
const port = (settings) => `sendPorts:\n  P: { adapter: file, folder: out, ${settings} }\n`;

test("loads a whole application, with defaults for the rest", async () => {
  const { application, warnings } = await load(orders, { environment });
  expect(warnings).toEqual([]);
  expect(application).toMatchObject({ name: "orders", limits: defaultLimits, tracking: { keepMs: 7 * 86_400_000 } });
  expect(application.receivePorts[0].locations).toMatchObject([
    { name: "OrdersFolder", enabled: true, host: "default", endpoint: { transportType: "FILE" } },
    { name: "OrdersHttp", endpoint: { transportType: "HTTP" } },
  ]);
  expect(application.sendPorts[1]).toMatchObject({
    state: "started",
    priority: 5,
    ordering: { by: "Region", stopOnFailure: true },
    primary: { endpoint: { address: "http://127.0.0.1:9/…" }, retry: { count: 3, intervalMs: 300_000 } },
  });
});

test("MB-05 a promotion with no type compares as its constant does", async () => {
  const { sendPorts } = await applicationOf(orders, { environment });
  expect(sendPorts[0].filter[0].map(({ type }) => type)).toEqual(["text", "number", "dateTime"]);
});

test.each([
  ["UTF-16", utf16(orders)],
  ["CR alone", `# Orders\n${orders}`.replaceAll("\n", "\r")],
  ["a byte order mark and CR LF", `\ufeff${orders.replaceAll("\n", "\r\n")}`],
])("reads a file saved with %s", async (_, content) => {
  expect((await applicationOf({ "waybill.yaml": content }, { environment })).sendPorts).toHaveLength(2);
});

test("gives every mistake at once, each with its place and the nearest key", async () => {
  const { application, problems } = await load(`sendPort: {}
sendPorts:
  A:
    adapter: file
    foldr: out
    fliter: x
    retry: { count: 2000, intervall: 5m }
  B:
    adapter: file
    folder: out
    filter: Region = "EU"
    ordered: { bye: Region }
  C: { adaptor: file, folder: out }
`);
  expect(application).toBeUndefined();
  expect(problems).toEqual([
    'waybill.yaml:1:1: The application has no setting "sendPort". Did you mean "sendPorts"?',
    'waybill.yaml:3:3: Send port "A" needs `folder`.',
    'waybill.yaml:5:5: Send port "A" has no setting "foldr". Did you mean "folder"?',
    'waybill.yaml:6:5: Send port "A" has no setting "fliter". Did you mean "filter"?',
    'waybill.yaml:7:21: Send port "A": `retry.count` is wrong. Write a whole number from 0 to 1000.',
    'waybill.yaml:7:27: Send port "A": `retry` has no setting "intervall". Did you mean "interval"?',
    'waybill.yaml:11:13: Send port "B": At character 8 of the filter: Expected one of == != < <= > >= & exists, but found `=`. Write `==`.',
    'waybill.yaml:12:16: Send port "B": `ordered` has no setting "bye". Did you mean "by"?',
    expect.stringContaining('waybill.yaml:13:3: Send port "C": It needs an `adapter`: file, '),
    'waybill.yaml:13:8: Send port "C" has no setting "adaptor". Did you mean "adapter"?',
  ]);
});

test.each([
  ["a:\n\tb: 1", "2:1", "Indent with spaces"],
  ["mask: *.xml", "1:7", "in quotes"],
  ["fileName: %MessageID%.xml", "1:11", "in quotes"],
  ['folder: "C:\\in"', "1:12", "single quotes"],
  ["name: a\nname: b", "2:1", "already given on line 1"],
  ["name:\u00a0a\nlimits: {}", "1:6", "no-break space"],
  ["# nothing yet", "1:1", "empty"],
  ["- a", "1:1", "keys and values"],
  ["sendPorts: [a]", "1:12", "keys and values"],
])("refuses the YAML %j", async (text, place, words) => {
  expect((await load(text)).problems).toEqual([expect.stringMatching(`^waybill.yaml:${place}: .*${words}`)]);
});

test("anchors share settings, but cannot expand without end", async () => {
  const shared =
    "x-file: &file { adapter: file, folder: out }\nsendPorts:\n  A: *file\n  B: { <<: *file, priority: 1 }";
  expect((await applicationOf(shared)).sendPorts.map(({ priority }) => priority)).toEqual([5, 1]);
  const levels = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  expect((await load(["x-0: &a0 x", ...levels].join("\n"))).problems).toEqual(containing("aliases expand"));
});

test("any text is read or refused, never thrown on", () => {
  const piece = fc.constantFrom(
    "a",
    ": ",
    "\n",
    "  ",
    "- ",
    "? ",
    "{",
    "}",
    "[",
    "]",
    ",",
    "&x ",
    "*x",
    "<<",
    "!!set ",
    "'",
    "|",
    "#",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20, size: "max" }), (pieces) => {
      const { value, findings } = readYaml(pieces.join(""), "waybill.yaml");
      return (value === undefined) === findings.length > 0;
    }),
    { seed: 1, numRuns: 2_000 },
  );
});

describe("the environment", () => {
  test("fills text, numbers and flags, with defaults", async () => {
    const text =
      port('priority: "${RANK}", ordered: "${ORDERED:-true}", retry: { interval: "${WAIT:-2}s" }') + "name: a$${b}";
    const { name, sendPorts } = await applicationOf(text, { environment: { RANK: "2", WAIT: "" } });
    expect(name).toBe("a${b}");
    expect(sendPorts[0]).toMatchObject({ priority: 2, ordering: {}, primary: { retry: { intervalMs: 2_000 } } });
  });

  test("an unset name is one error", async () => {
    expect((await load(orders)).problems).toEqual([
      expect.stringMatching(/^waybill.yaml:30:10: .*BILLING_URL is not set/),
    ]);
  });

  test("a value is never read as YAML", async () => {
    expect((await applicationOf("name: ${N}", { environment: { N: "a\nlimits: 1 # ${N}" } })).name).toBe(
      "a\nlimits: 1 # ${N}",
    );
  });

  test("F26 no finding shows a value", async () => {
    const text = `${port('priority: "${S}", runOn: "${S}", filter: "${S}"')}  Q: { adapter: "\${S}", pipeline: "\${S}" }`;
    const { problems } = await load(text, { environment: { S: "a == hunter2" } });
    expect(problems.length).toBeGreaterThan(4);
    expect(problems.join()).not.toContain("hunter2");
  });
});

describe("an overlay", () => {
  const overlaid = (text) => load({ "waybill.yaml": orders, "waybill.prod.yaml": text }, { env: "prod", environment });

  test("changes keys, removes with null, and starts afresh with another adapter", async () => {
    const { application } = await overlaid(
      "sendPorts:\n  Europe: null\n  Billing: { adapter: file, folder: bills, retry: { count: 9 } }",
    );
    expect(application.sendPorts).toMatchObject([
      { name: "Billing", primary: { endpoint: { transportType: "FILE" }, retry: { count: 9, intervalMs: 300_000 } } },
    ]);
  });

  test("is named in its own mistakes, and must exist", async () => {
    expect((await overlaid("sendPorts:\n  Europe:\n    priority: 0")).problems).toEqual(
      containing("waybill.prod.yaml:3:15"),
    );
    await expect(load(orders, { env: "test" })).rejects.toThrow("no waybill.test.yaml");
  });
});

test("the editor's schema takes a good file and marks a misspelt key", () => {
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(editorSchema());
  expect(validate(parse(orders)), JSON.stringify(validate.errors)).toBe(true);
  expect(validate(parse(orders.replace("fileName", "filename")))).toBe(false);
});
