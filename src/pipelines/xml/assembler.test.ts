import { expect, test } from "vitest";
import { order, pipelineData, shop } from "../test-support/artifacts.ts";
import { application, failure, messageOf, streamed } from "../test-support/harness.ts";

const app = application({ files: shop });
const send = (input, settings, properties) => app.send({ use: "XMLTransmit", settings }, input, properties);
const bare = { preserveBom: false, addDeclaration: false };
const declaration = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>`;

test("MSG-02 PIPE-04 the pass-through pipelines change no byte", async () => {
  const bytes = Buffer.from([0xff, 0xfe, 0, 1, 0x3c]);
  const [received] = await app.receive("Microsoft.BizTalk.DefaultPipelines.PassThruReceive", bytes);
  expect(received.promoted).toEqual({});
  expect((await app.send("PassThruTransmit", received.message)).bytes).toEqual(bytes);
});

test("PIPE-19 writes a mark and a declaration of its own by default", async () => {
  const sent = await send(`<?xml version='1.0' standalone='yes'?>\n${order("<!--a-->")}\n`);
  expect(sent.text).toBe(`\uFEFF${declaration("utf-8")}${order("<!--a-->")}`);
  expect((await send(order(), {}, { "XMLNORM.AddXMLDeclaration": false })).text).toBe(`\uFEFF${order()}`);
});

test("F1 PIPE-05 a port's PreserveBom=false makes the first byte <", async () => {
  const data = pipelineData({ assemble: [["XmlAsmComp", { PreserveBom: false }]] });
  expect((await app.send({ use: "XMLTransmit", data }, `\uFEFF${order()}`)).text).toBe(declaration("utf-8") + order());
  expect((await app.send("XMLTransmit", order())).bytes[0]).toBe(0xef);
});

test("PIPE-20 encodes by the message's target, then the setting, then the source", async () => {
  const text = order("<Note>ö€</Note>");
  const source = { "XMLNORM.SourceCharset": "utf-16" };
  expect((await send(text, {}, source)).bytes).toEqual(Buffer.from(`\uFEFF${declaration("utf-16")}${text}`, "utf16le"));
  const latin = await send(streamed(text), { charset: "ISO-8859-1" }, source);
  expect(latin.bytes.toString("latin1")).toBe(declaration("iso-8859-1") + order("<Note>ö&#x20AC;</Note>"));
  const target = await send(text, { codePage: 28591 }, { ...source, "XMLNORM.TargetCharset": "utf-8" });
  expect(target.message.parts[0].charset).toBe("utf-8");
});

test.each(["<![CDATA[€]]>", "<!--€-->", "<Ω/>"])("refuses %s where no reference can stand in", async (content) => {
  expect(await failure(send(order(content), { charset: "iso-8859-1" }))).toMatch(/^encoding.missing-character/);
});

test("PIPE-19 appends, replaces or removes processing instructions", async () => {
  const withMode = async (instructionMode, properties) =>
    (await send(`<?old?>${order()}`, { ...bare, instructions: "<?new a?>", instructionMode }, properties)).text;
  expect(await withMode(0)).toBe(`<?old?><?new a?>${order()}`);
  expect(await withMode("Create New")).toBe(`<?new a?>${order()}`);
  expect(await withMode("ignore")).toBe(order());
  const own = (text) => ({ "XMLNORM.ProcessingInstructionOption": 1, "XMLNORM.ProcessingInstruction": text });
  expect(await withMode(0, own("<?own?>"))).toBe(`<?own?>${order()}`);
  expect(await failure(withMode(0, own("<?a?><Injected/>")))).toMatch(/not well-formed/);
});

test("CTX-09 fills the promoted fields that exist and are empty, and leaves the message as it was", async () => {
  const values = { Id: 'a"$&', Region: "<EU>", Total: 0.0000001, Due: "2024-08-25T23:00:00.0000000Z", Priority: "low" };
  const properties = Object.fromEntries(Object.entries(values).map(([name, value]) => [`urn:props#${name}`, value]));
  const input = order("<Region /><Total></Total><Due/><Priority>high</Priority>", ` other=' id=""' id=''`);
  const filled = "<Region>&lt;EU&gt;</Region><Total>0.0000001</Total><Due>2024-08-25T23:00:00.0000000Z</Due>";
  const expected = order(`${filled}<Priority>high</Priority>`, ` other=' id=""' id="a&quot;$&amp;"`);
  expect((await send(input, bare, properties)).text).toBe(expected);
  expect((await send(streamed(input), bare, properties)).text).toBe(expected);

  const message = messageOf(order(), properties);
  const before = message.context.clone();
  expect((await send(message, bare)).text).toBe(order());
  expect([...message.context.written]).toEqual([...before.written]);
});

test("PIPE-19 CTX-09 wraps the document in envelopes that are filled from the context", async () => {
  const settings = { ...bare, envelopes: "Shop.Batch|Shop.Box", instructions: "<?top?>", instructionScope: "envelope" };
  const { text } = await send(order(), settings, { "urn:props#Sender": "A&B" });
  const box = `<ns0:Box xmlns:ns0="urn:shop">${order()}</ns0:Box>`;
  expect(text).toBe(
    `<?top?><ns0:Batch xmlns:ns0="urn:shop" version="2"><Sender>A&amp;B</Sender><Items>${box}</Items></ns0:Batch>`,
  );
});

test.each([
  ["", "pipeline.empty-body"],
  ["text", "pipeline.wrong-format"],
  ["<Other/>", "pipeline.unknown-type"],
])("PIPE-08 fails on %j unless unrecognized messages are allowed", async (input, code) => {
  expect(await failure(send(input))).toMatch(code);
  expect((await send(input, {}, { "XMLNORM.AllowUnrecognizedMessage": true })).text).toBe(input);
});

test("fails on XML that is ill-formed late, or after its root", async () => {
  expect(await failure(send(streamed(order("<Note>"), 9)))).toMatch(/^xml.malformed/);
  expect(await failure(send(`${order()}<more/>`))).toMatch(/^xml.malformed/);
});
