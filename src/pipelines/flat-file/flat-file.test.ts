import { expect, test } from "vitest";
import { bodyOf, Context } from "../../messages/index.ts";
import { btp, field, lineSchema, order, shop } from "../test-support/artifacts.ts";
import { application, failure, streamed } from "../test-support/harness.ts";

const rowFields = field("Id") + field("City") + field("Total", "decimal");
const files = {
  ...shop,
  "Head.xsd": lineSchema("Head", "H", field("From") + field("Kind", "string", 'fixed="ORDERS"'), {
    promoted: { Sender: "From" },
  }),
  "Row.xsd": lineSchema("Row", "R", rowFields, { promoted: { Id: "Id", Total: "Total" }, info: 'codepage="1252"' }),
  "Plain.xsd": lineSchema("Plain", "P", rowFields),
  "Foot.xsd": lineSchema("Foot", "F", field("Rows"), { promoted: { Count: "Rows" } }),
  "Probing.btp": btp("Receive", {
    disassemble: [
      ["FFDasmComp", { DocumentSpecName: "Shop.Row" }],
      ["FFDasmComp", { DocumentSpecName: "Shop.Plain" }],
      ["XmlDasmComp"],
    ],
  }),
};
const app = application({ files });
const sections = { document: "Shop.Row", header: "Shop.Head", trailer: "Shop.Foot" };
const reading = (settings) => [{ flatFileDisassembler: { ...sections, ...settings } }];
const file = (...rows) => Buffer.from(["H,North,ORDERS", ...rows, `F,${rows.length}`, ""].join("\r\n"), "latin1");
const row = (id, city, total = "1") =>
  `<Row xmlns="urn:flat"><Line xmlns=""><Id>${id}</Id><City>${city}</City><Total>${total}</Total></Line></Row>`;
const write = (settings, input, properties) => app.send([{ flatFileAssembler: settings }], input, properties);

test("FF-22 FF-23 F2 gives a message for each record, with the header's properties and not the trailer's", async () => {
  const documents = await app.receive(reading(), streamed(file("R,1,Malmö,2.50", "R,2,Oslo,3"), 4));
  expect(documents.map(({ promoted }) => promoted)).toEqual(
    [
      ["1", 2.5],
      ["2", 3],
    ].map(([id, total]) => ({
      "BTS.MessageType": "urn:flat#Row",
      "BTS.SchemaStrongName": expect.stringMatching(/^Shop.Row/),
      "urn:props#Sender": "North",
      "urn:props#Id": id,
      "urn:props#Total": total,
    })),
  );
  expect(documents[0].text).toContain(">Malmö<");
  expect(documents[0].written["XMLNORM.SourceCharset"]).toBe("windows-1252");
});

test("FF-25 reads by the mark, else the part's charset, else the code page", async () => {
  const read = async (text, charset) => {
    const input = { context: new Context(), parts: [{ name: "body", body: bodyOf(text), charset }] };
    return (await app.receive([{ flatFileDisassembler: { document: "Row.xsd" } }], input))[0].text;
  };
  expect(await read("R,1,ö,1\r\n", "utf-8")).toContain(">ö<");
  expect(await read("\uFEFFR,1,ö,1\r\n", "iso-8859-1")).toContain(">ö<");
});

test("PIPE-15 F4 fails as a whole on a bad record, on leftover data, and on nothing", async () => {
  expect(await failure(app.receive(reading(), file("R,1,A,1", "END OF REPORT")))).toMatch(/Line 3/);
  expect(await failure(app.receive(reading(), ""))).toMatch(/^pipeline.empty-body/);
});

test("a record that is read and then refused is named by its line in the file", async () => {
  for (const validate of [false, true])
    expect(await failure(app.receive(reading({ validate }), file("R,1,A,1", "R,2,B,two")))).toMatch(/Line 3: /);
});

test("PIPE-16 suspends each bad record with its own bytes, and resumes it with no header or trailer", async () => {
  const documents = await app.receive(
    reading({ recoverable: true }),
    file("R,1,A,1", "X,2,Malmö,1", "R,3,Ö,one", "R,4,D,1"),
  );
  expect(documents.map(({ error, bytes }) => error && bytes.toString("latin1"))).toEqual([
    undefined,
    "X,2,Malmö,1\r\n",
    "R,3,Ö,one\r\n",
    undefined,
  ]);

  const mended = application({
    files: { ...files, "Row.xsd": files["Row.xsd"].replace('tag_name="R"', 'tag_name="X"') },
  });
  const resumed = await mended.receive(["zipDecoder", ...reading({ recoverable: true })], documents[1].message);
  expect(resumed).toMatchObject([{ promoted: { "urn:props#Id": "2", "urn:props#Sender": "North" } }]);
  expect(resumed[0].text).toContain(">Malmö<");
});

test("PIPE-16 validates records only when asked to", async () => {
  const plain = (settings) =>
    app.receive([{ flatFileDisassembler: { document: "Shop.Plain", ...settings } }], "P,1,A,one\r\nP,2,B,2\r\n");
  expect(await plain({})).toHaveLength(2);
  expect(await failure(plain({ validate: true }))).toMatch(/^schema.invalid-document/);
  expect(await plain({ validate: true, recoverable: true })).toMatchObject([
    { text: "P,1,A,one\r\n", error: {} },
    { recoverable: true },
  ]);
});

test("PIPE-02 runs the first disassembler that recognises the input, and fails if none does", async () => {
  const typeOf = async (input) => (await app.receive("Shop.Probing", input))[0].promoted["BTS.MessageType"];
  expect([await typeOf("R,1,A,1\r\n"), await typeOf("P,1,A,1\r\n"), await typeOf(order())]).toEqual([
    "urn:flat#Row",
    "urn:flat#Plain",
    "urn:shop#Order",
  ]);
  expect(await failure(typeOf("Z,1"))).toMatch(/^pipeline.not-recognised .*flatFileDisassembler 2, xmlDisassembler/);
});

test("takes the schema that an earlier component chose, and needs one otherwise", async () => {
  const choose = { execute: ({ context }) => void context.write("XMLNORM.DocumentSpecName", "Shop.Plain, Shop") };
  const choosing = application({ files, components: { choose } });
  expect(await choosing.receive(["choose", "flatFileDisassembler"], "P,1,A,1\r\n")).toHaveLength(1);
  expect(app.findings("receive", ["flatFileDisassembler"])).toMatchObject([
    { code: "pipeline.missing-setting", kind: "invalid" },
  ]);
});

test("FF-24 CTX-09 finds the schema by type, and fills the document, header and trailer from the context", async () => {
  const properties = { "urn:props#Sender": "South", "urn:props#Count": 1, "urn:props#Id": "9" };
  const { text } = await write({ header: "Shop.Head", trailer: "Shop.Foot" }, row("", "A"), properties);
  expect(text).toBe("H,South,ORDERS\r\nR,9,A,1\r\nF,1\r\n");
  const overridden = await write({ header: "Shop.Head" }, row("1", "A"), {
    ...properties,
    "XMLNORM.HeaderSpecName": "Shop.Foot",
  });
  expect(overridden.text).toBe("F,1\r\nR,1,A,1\r\n");
});

test("FF-23 writes a preserved header back", async () => {
  const [{ message }] = await app.receive(reading({ preserveHeader: true }), file("R,1,A,1"));
  message.context.remove("urn:props#Sender");
  expect((await write({}, message)).text).toBe("H,North,ORDERS\r\nR,1,A,1\r\n");
});

test("FF-25 writes by the message's target, else the setting, else the code page, with no mark by default", async () => {
  const written = async (settings, properties) => (await write(settings, row("1", "ö"), properties)).bytes;
  const text = "R,1,ö,1\r\n";
  expect(await written({}, { "XMLNORM.SourceCharset": "utf-16" })).toEqual(Buffer.from(text, "latin1"));
  expect(await written({ charset: "utf-8" })).toEqual(Buffer.from(text));
  expect(await written({ charset: "utf-8", preserveBom: true }, { "XMLNORM.TargetCharset": "utf-16" })).toEqual(
    Buffer.from(`\uFEFF${text}`, "utf16le"),
  );
});

test("F19 gives no output at all for bad data in a late field, and names the data", async () => {
  const late = streamed(row("1", `${"x".repeat(400_000)}\u0007`), 60_000);
  expect(await failure(write({}, late))).toMatch(/^xml.bad-character Line 1, column \d+: .*U\+0007/);
  expect(await failure(write({}, row("1", "Ω")))).toMatch(/U\+03A9.*windows-1252/);
  expect(await failure(write({}, order()))).toMatch(/urn:shop#Order has no flat-file schema/);
});
