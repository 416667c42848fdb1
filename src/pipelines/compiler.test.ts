import { describe, expect, test } from "vitest";
import { batch, btp, order, pipelineData, shop } from "./test-support/artifacts.ts";
import { application, failure, messageOf, streamed } from "./test-support/harness.ts";
import { defineComponent } from "./user-component.ts";

const check = (policy, stages) =>
  application({ files: { ...shop, "P.btp": btp(policy, stages) } }).compiler.check("P.btp");
const append = defineComponent({
  settings: { text: "", times: 1 },
  execute: async (_message, { settings, text, withBody }) =>
    withBody((await text()) + settings.text.repeat(settings.times)),
});

describe("findings", () => {
  const app = application({ files: shop });

  test("PIPE-04 finds the default pipelines by every name that bindings give them", () => {
    const full = "Microsoft.BizTalk.DefaultPipelines.XMLTransmit";
    for (const name of [
      "XMLTransmit",
      full,
      `${full}, Microsoft.BizTalk.DefaultPipelines, Version=3.0.1.0`,
      `Default:3.0.1.0:${full}`,
    ]) {
      expect(app.findings("send", name)).toEqual([]);
    }
    const { promotes, runsUserCode } = app.compiler.receive({ use: "XMLReceive", from: "waybill.yaml" }).value;
    expect([promotes.has("BTS.MessageType"), promotes.has("urn:props#Region"), runsUserCode]).toEqual([
      true,
      true,
      false,
    ]);
  });

  test.each([
    ["XMLRecieve", /Did you mean "XMLReceive"/],
    ["XMLTransmit", /is a send pipeline/],
    [["xmlDisasembler"], /Did you mean "xmlDisassembler"/],
    [["zipEncoder"], /cannot run in a receive pipeline/],
    [[{ zipDecoder: null, xmlDisassembler: null }], /Each item of a pipeline is one component/],
    [[{ xmlDisassembler: { recoverabel: true } }], /Did you mean "recoverable"/],
    [{ use: "XMLReceive", settings: { validat: true } }, /Did you mean "validate"/],
    [{ use: "XMLReceive", settings: { documents: "Shop.Ordr" } }, /no schema Shop.Ordr. Did you mean "Shop.Order"/],
    [{ use: "XMLReceive", settings: { envelopes: "Shop.Order" } }, /listed as an envelope, but it is not one/],
    [{ use: "XMLReceive", settings: { validate: true } }, /no schemas are listed/],
    [
      { use: "XMLReceive", data: pipelineData({ disassemble: [["XmlDasmComp", { ValidateDocument: "maybe" }]] }) },
      /ValidateDocument .* true or false/,
    ],
  ])("PIPE-05 PIPE-09 refuses %j", (pipeline, reason) => {
    expect(app.findings("receive", pipeline)).toMatchObject([
      { kind: "invalid", file: "waybill.yaml", message: expect.stringMatching(reason) },
    ]);
  });

  test("places a finding at the key that caused it", () => {
    const placeOf = (keys) => ({ line: keys.join() === "use,1,xmlDisassembler,dtd" ? 7 : 1 });
    const use = ["zipDecoder", { xmlDisassembler: { dtd: "never" } }];
    expect(app.findings("receive", { use, placeOf })).toMatchObject([{ line: 7 }]);
  });

  test("a property that cannot be honoured is a finding only when it is set", () => {
    const withFlag = (SaveProcessingInstructions) =>
      check("Receive", {
        disassemble: [
          [
            "XmlDasmComp",
            { SaveProcessingInstructions, HiddenProperties: "a,b", DocumentSpecTargetNamespaces: "urn:a" },
          ],
        ],
      });
    expect(withFlag(false)).toEqual([]);
    expect(withFlag(true)).toMatchObject([
      { kind: "unsupported", symbol: "SaveProcessingInstructions", file: "P.btp", line: 3 },
    ]);
  });

  test("PIPE-21 takes party resolution, refuses EDI and AS2 by name, and asks for the code of anything else", () => {
    const names = [
      "Microsoft.BizTalk.Edi.Pipelines.EdiDisassembler",
      "Microsoft.BizTalk.EdiInt.PipelineComponents.Decoder",
      "Acme.Fix",
    ];
    const findings = check("Receive", {
      decode: names.map((name) => [name]),
      resolveParty: [["PartyRes", { AllowBySID: true }]],
    });
    expect(findings.map(({ kind, symbol }) => [kind, symbol])).toEqual([
      ["unsupported", names[0]],
      ["unsupported", names[1]],
      ["needs-code", "Acme.Fix"],
    ]);
    expect(app.findings("receive", "Microsoft.BizTalk.Edi.DefaultPipelines.EdiReceive, X")).toMatchObject([
      { kind: "unsupported" },
    ]);
  });

  test("a .btp by itself may leave to its ports what it lacks", () => {
    expect(check("Transmit", { encode: [["MIME_SMIME_Encoder", { SignatureType: 2 }]] })).toMatchObject([
      { kind: "warning" },
    ]);
    expect(application({ files: { "P.btp": "<Document/>" } }).compiler.check("P.btp")).toMatchObject([
      { code: "pipeline.bad-file" },
    ]);
  });

  test("CTX-10 refuses to promote a sensitive property, and a path that does not start at the root", () => {
    const declare = (promote) =>
      application().compiler.declare({ name: "A", type: "urn:a#A", promote, from: "waybill.yaml" });
    expect(declare({ "HTTP.Password": "/A/Secret" }).findings[0].message).toMatch(/sensitive/);
    expect(declare({ Region: "/B/Region" }).findings[0].message).toMatch(/does not start at the root, A/);
  });
});

describe("stages", () => {
  const files = {
    ...shop,
    "Out.btp": btp("Transmit", {
      encode: [
        ["Acme.Append", { Text: "c" }],
        ["Acme.Append", { Text: "d", Times: 2 }],
      ],
      preAssemble: [["Acme.Append", { Text: "b" }]],
    }),
  };
  const app = application({ files, components: { "Acme.Append": append } });

  test("PIPE-01 PIPE-03 PIPE-05 a stand-in runs in stage order, with the settings of the .btp and of one port", async () => {
    const data = pipelineData({ encode: [["Acme.Append"], ["Acme.Append", { Text: "X" }]] });
    expect((await app.send({ use: "Shop.Out, Shop, Version=1.0.0.0", data }, "a")).text).toBe("abcXX");
    expect((await app.send("Out.btp", "a")).text).toBe("abcdd");
    expect(await failure(app.send({ use: "Out.btp", settings: { Times: "many" } }, "a"))).toMatch(
      /Times of Acme.Append must be a number/,
    );
  });

  test("a misspelt setting of a user's component does not leave the default in force", async () => {
    expect(await failure(app.send([{ "Acme.Append": { txet: "b" } }], "a"))).toMatch(/Did you mean "text"/);
    expect(app.findings("send", { use: ["Acme.Append"], settings: { text: "b" } })).toMatchObject([
      { message: expect.stringContaining("If it is one of Acme.Append, put it below that name") },
    ]);
  });

  const invalid = batch(order() + order("<Surprise/>") + order());
  const codes = async (pipeline) => (await app.receive(pipeline, invalid)).map(({ error }) => error?.code);

  test("PIPE-09 the disassembler validates only when asked to", async () => {
    const listed = { documents: "Shop.Order", envelopes: "Shop.Batch" };
    expect(await codes([{ xmlDisassembler: listed }])).toEqual([undefined, undefined, undefined]);
    expect(await failure(codes([{ xmlDisassembler: { ...listed, validate: true } }]))).toMatch(
      /^schema.invalid-document .*Surprise/,
    );
    expect(await codes([{ xmlDisassembler: { ...listed, validate: true, recoverable: true } }])).toEqual([
      undefined,
      "schema.invalid-document",
      undefined,
    ]);
  });

  test("PIPE-18 the validator has its own list and its own recoverable switch", async () => {
    expect(await failure(codes([{ xmlDisassembler: { recoverable: true } }, "xmlValidator"]))).toMatch(
      /^schema.invalid-document/,
    );
    expect(await codes(["xmlDisassembler", { xmlValidator: { recoverable: true } }])).toEqual([
      undefined,
      "schema.invalid-document",
      undefined,
    ]);
    expect(await failure(app.receive([{ xmlValidator: { documents: "Shop.Return" } }], order()))).toMatch(
      /not among the schemas/,
    );
  });
});

describe("users' components", () => {
  const orders = batch(Array.from({ length: 500 }, (_, index) => order("", ` id="${index + 1}"`)).join(""));
  const picky = defineComponent({
    settings: { refuse: "486" },
    execute({ context }, { settings }) {
      if (context.read("urn:props#Id") === settings.refuse) throw new Error("No such customer");
    },
  });
  const rows = defineComponent({
    probe: async (_message, { text }) => (await text()).startsWith("#"),
    async *execute(_message, { lines, withBody, reject }) {
      for await (const line of lines()) {
        const row = await withBody(line, { contentType: "text/plain" });
        row.context.promote("Words", line.split(" "));
        yield line === "" ? reject(row, "It is empty.") : row;
      }
    },
  });
  const components = {
    picky,
    "Acme.Rows": rows,
    consume: { execute: () => null },
    stamp: { execute: ({ context }) => void context.write("Stamp", 1) },
    wrong: { execute: () => "text" },
    nothing: undefined,
    leak: { execute: ({ context }) => void context.promote("HTTP.Password", "secret") },
  };
  const files = { ...shop, "In.btp": btp("Receive", { disassemble: [["Acme.Rows"], ["XmlDasmComp"]] }) };
  const app = application({ files, components });

  test("F5 one that fails suspends the whole batch by default, and one document if the interchange is recoverable", async () => {
    expect(await failure(app.receive(["xmlDisassembler", "picky"], orders))).toMatch(
      /picky failed: No such customer. This came after document 485/,
    );
    const documents = await app.receive([{ xmlDisassembler: { recoverable: true } }, "picky"], orders);
    expect([documents.length, documents.flatMap(({ error }, index) => (error ? [index + 1] : []))]).toEqual([
      500,
      [486],
    ]);

    const resumed = await app.receive(
      ["zipDecoder", "xmlDisassembler", { picky: { refuse: 0 } }],
      messageOf(documents[485].message),
    );
    expect(resumed).toMatchObject([{ promoted: { "urn:props#Id": "486" } }]);
  });

  test("CTX-14 PIPE-02 one can probe, split a stream, promote a list and reject a document", async () => {
    const documents = await app.receive("Shop.In", streamed("\uFEFF# a\r\n\rb"));
    expect(documents.map(({ promoted, error }) => [promoted.Words, error?.code])).toEqual([
      [["#", "a"], undefined],
      [[""], "pipeline.rejected"],
      [["b"], undefined],
    ]);
    expect(await app.receive("Shop.In", order())).toMatchObject([
      { promoted: { "BTS.MessageType": "urn:shop#Order" } },
    ]);
  });

  test("MSG-03 one works on a copy in a send pipeline, and may consume the message but not multiply it", async () => {
    const message = messageOf("a\nb");
    expect([(await app.send(["stamp"], message)).written, message.context.written.size]).toEqual([{ Stamp: 1 }, 0]);
    expect(await app.send(["consume"], message)).toBeUndefined();
    expect(await failure(app.send(["Acme.Rows"], message))).toMatch(/^pipeline.several-results/);
  });

  test("CTX-10 one cannot promote a sensitive property", async () => {
    expect(await failure(app.receive(["leak"], "a"))).toMatch(/promotes HTTP.Password, which is sensitive/);
  });

  test("mistakes in one are named", async () => {
    expect(await failure(app.receive(["wrong"], "a"))).toMatch(/wrong gave something that is not a message/);
    expect(await failure(app.receive(["nothing"], "a"))).toMatch(/does not export one/);
  });
});

describe("port maps", () => {
  const app = application({ files: shop });
  const toReturn = {
    name: "ToReturn",
    sourceTypes: ["urn:shop#Order"],
    targetTypes: ["urn:shop#Return"],
    runsUserCode: false,
    transform([input]) {
      if (input.includes('id="2"')) throw new Error("No such order");
      return [Buffer.from('<?xml version="1.0"?><Return xmlns="urn:shop"/>')];
    },
  };
  const toOrder = {
    ...toReturn,
    name: "ToOrder",
    sourceTypes: ["urn:shop#Return"],
    targetTypes: ["urn:shop#Order"],
    transform: () => [Buffer.from(order("<Region>US</Region>"))],
  };

  test("PORT-03 PORT-04 the map for the type runs once, and the result has its own type and fields", async () => {
    const documents = await app.receive(
      { use: "XMLReceive", maps: [toReturn, toOrder] },
      batch(`${order("<Region>EU</Region>")}<s:Return/>`),
    );
    expect(
      documents.map(({ promoted }) => [
        promoted["BTS.MessageType"],
        promoted["urn:props#Region"],
        promoted["urn:props#Sender"],
      ]),
    ).toEqual([
      ["urn:shop#Return", undefined, "North"],
      ["urn:shop#Order", "US", "North"],
    ]);
    expect((await app.send({ use: "XMLTransmit", maps: [toOrder] }, documents[0].message)).text).toContain(
      "<Region>US</Region>",
    );
    expect(documents[0].message.context.read("BTS.MessageType")).toBe("urn:shop#Return");
    expect((await app.send({ use: "PassThruTransmit", maps: [toOrder] }, "untyped")).text).toBe("untyped");
    expect(app.findings("send", { use: "XMLTransmit", maps: [toOrder, toOrder] })[0].message).toMatch(
      /both take urn:shop#Return/,
    );
  });

  test.each(['<?xml version="1.0"?><Return xmlns="urn:shop"/>\n', "<html><br></html>", "a;b"])(
    "PORT-04 a pass-through port sends %j as the map wrote it",
    async (output) => {
      const maps = [{ ...toReturn, transform: () => [Buffer.from(output)] }];
      const [{ message }] = await app.receive("XMLReceive", order());
      expect((await app.send({ use: "PassThruTransmit", maps }, message)).text).toBe(output);
    },
  );

  test("F5 PIPE-17 a failing map suspends the whole interchange unless the message says otherwise", async () => {
    const pipeline = { use: "XMLReceive", settings: { recoverable: true }, maps: [toReturn] };
    const input = batch(order("", ' id="1"') + order("", ' id="2"'));
    expect(await failure(app.receive(pipeline, input))).toMatch(/No such order/);
    const documents = await app.receive(pipeline, input, { "BTS.SuspendMessageOnMappingFailure": true });
    expect(documents.map(({ error, promoted }) => [error?.code, promoted["BTS.MessageType"]])).toEqual([
      [undefined, "urn:shop#Return"],
      ["pipeline.map-failed", "urn:shop#Order"],
    ]);
  });
});
