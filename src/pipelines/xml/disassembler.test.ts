import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { WaybillError } from "../../base/index.ts";
import { bodyOf, Context, distinguishedKey, inlineBodyBytes, mainBody } from "../../messages/index.ts";
import { parseElement } from "../../xml/index.ts";
import { batch, order, pipelineData, record, shop, xpath, xsd } from "../test-support/artifacts.ts";
import { application, failure, messageOf, streamed } from "../test-support/harness.ts";

const app = application({ files: shop });
const xmlReceive = (settings) => ({ use: "XMLReceive", settings });
const receive = (input, settings, properties) => app.receive(xmlReceive(settings), input, properties);
const one = async (input, settings) => (await receive(input, settings))[0];
const property = (name) => `urn:props#${name}`;

describe("a single document", () => {
  test("MSG-04 CTX-05 CTX-06 CTX-07 promotes its type and fields, and writes distinguished ones", async () => {
    const fields =
      "<Region>E<![CDATA[U]]></Region><Total> 12.50 </Total><Due>2024-08-26T00:00:00+01:00</Due><Note>a&amp;b</Note>";
    const { promoted, written } = await one(order(fields, ' id="7"'));
    expect(promoted).toEqual({
      "BTS.MessageType": "urn:shop#Order",
      "BTS.SchemaStrongName": expect.stringMatching(/^Shop\.Order, Shop/),
      [property("Id")]: "7",
      [property("Region")]: "EU",
      [property("Total")]: 12.5,
      [property("Due")]: "2024-08-25T23:00:00.0000000Z",
      [property("Priority")]: "normal",
    });
    expect(written[distinguishedKey(xpath("Order/Note"))]).toBe("a&b");
  });

  test("CTX-05 promotes a default for <f/> but not for <f></f>, and nothing for an absent, empty or nil value", async () => {
    const nil = '<Due xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:nil="true"/>';
    const { promoted } = await one(order(`<Total/>${nil}<Priority></Priority>`));
    expect(Object.keys(promoted)).toEqual(["BTS.MessageType", "BTS.SchemaStrongName"]);
    expect((await one(order("<Priority/>"))).promoted[property("Priority")]).toBe("normal");
  });

  test("CTX-02 fails on a value that is too long or not of its property's type", async () => {
    expect(await failure(receive(order(`<Region>${"x".repeat(257)}</Region>`)))).toMatch(/^context.value-too-long/);
    expect(await failure(receive(order("<Total>1,5</Total>")))).toMatch(/\/Order\/Total .* must be a number/);
  });

  test("MSG-04 promotes a declared type by local names, positions and attributes", async () => {
    const promote = {
      First: "/Doc/Line/Sku",
      Second: "/Doc/Line[2]/@qty",
      Size: { path: "/Doc/Size", type: "number" },
    };
    const declared = application({ messages: { Doc: { type: "Doc", promote } } });
    const text =
      '<Doc><Other><Sku>no</Sku></Other><Line qty="1"/><Line xmlns="urn:x" qty="2"><Sku>B</Sku></Line><Size>3</Size></Doc>';
    const [{ promoted }] = await declared.receive("XMLReceive", text);
    expect(promoted).toEqual({ "BTS.MessageType": "Doc", First: "B", Second: "2", Size: 3 });
  });

  test("CTX-06 a promoted time with no zone is the server's local time", async () => {
    vi.stubEnv("TZ", "Asia/Tokyo");
    const { promoted } = await one(order("<Due>2024-08-26T00:00:00</Due>"));
    expect(promoted[property("Due")]).toBe("2024-08-25T15:00:00.0000000Z");
  });

  test("PIPE-04 PIPE-21 XMLReceive gives the anonymous party", async () => {
    expect((await one(order())).written["BTS.SourcePartyID"]).toBe("s-1-5-7");
  });

  test("PIPE-12 drops the mark and the declaration, keeps the rest, and copies nothing", async () => {
    const kept = `<?style a?><!--b-->${order("<!--c--><?d?><Note><![CDATA[<]]></Note>")}`;
    const bytes = Buffer.from(`\uFEFF<?xml version="1.0"?>\n${kept}\n`);
    const { text, message } = await one(bytes);
    expect(text).toBe(kept);
    expect(mainBody(message).bytes.buffer).toBe(bytes.buffer);
    expect((await one(streamed(bytes, 3))).text).toBe(kept);
  });

  test("hands on a streamed body itself when nothing changes", async () => {
    const body = streamed(order("<Region>EU</Region>"), 5);
    expect(mainBody((await one(body)).message)).toBe(body);
  });

  test("PIPE-13 decodes by mark, then the part's charset, then the declaration", async () => {
    const text = order("<Region>Malmö</Region>");
    const declared = `<?xml version="1.0" encoding="windows-1252"?>${text}`;
    const withCharset = (bytes, charset) => ({
      context: new Context(),
      parts: [{ name: "body", body: bodyOf(bytes), charset }],
    });
    for (const [input, charset] of [
      [Buffer.from(declared, "latin1"), "windows-1252"],
      [withCharset(Buffer.from(declared), "utf-8"), "utf-8"],
      [withCharset(Buffer.from(`\uFEFF${declared}`, "utf16le"), "iso-8859-1"), "utf-16"],
    ]) {
      expect(await one(input)).toMatchObject({ text, written: { "XMLNORM.SourceCharset": charset } });
    }
  });

  test("spools a large document that has to be converted", async () => {
    const text = order(`<Other>${"é".repeat(inlineBodyBytes * 2)}</Other><Region>EU</Region>`);
    const document = await one(streamed(Buffer.from(`\uFEFF${text}`, "utf16le"), 50_001));
    expect(mainBody(document.message).bytes).toBeUndefined();
    expect(document.text === text && document.promoted[property("Region")]).toBe("EU");
  });

  test("PIPE-14 parses, ignores or prohibits a DTD, and reads nothing external", async () => {
    const withDtd = (entity, content) => `<!DOCTYPE o [<!ENTITY e ${entity}>]>${order(`<Region>${content}</Region>`)}`;
    expect((await one(withDtd('"EU"', "&e;"))).text).toBe(order("<Region>EU</Region>"));
    expect((await one(withDtd('"EU"', "US"), { dtd: "Ignore" })).text).toBe(order("<Region>US</Region>"));
    expect(await failure(receive(withDtd('"EU"', "US"), { dtd: "Prohibit" }))).toMatch(/^xml.doctype-prohibited/);
    expect(await failure(receive(withDtd('SYSTEM "other.txt"', "&e;")))).toMatch(/external/i);
  });

  test.each([
    ["", /^pipeline.empty-body The message is empty/],
    ["\uFEFF \r\n", /^pipeline.empty-body/],
    ['{"id": 1}', /^pipeline.wrong-format .*looks like JSON.*JSONReceive/],
    ["id;name\n1;Ada", /^pipeline.wrong-format .*plain text.*flatFileDisassembler/],
    [order("\n<Region></Total>"), /^xml.malformed Line 2, column 9/],
    [`${order()}x`, /^xml.malformed .*follows the root/],
    [
      '<Order xmlns="urn:shop:v2"/>',
      /^pipeline.unknown-type Line 1.*urn:shop:v2#Order .* nearest known type is urn:shop#Order/,
    ],
  ])("PIPE-08 names the cause for %j", async (input, reason) => {
    expect(await failure(receive(input))).toMatch(reason);
    expect(await failure(receive(streamed(input)))).toMatch(reason);
  });

  test("PIPE-05 PIPE-08 passes empty and unknown messages unchanged where the port allows it", async () => {
    const data = pipelineData({
      disassemble: [["XmlDasmComp", { AllowUnrecognizedMessage: true }]],
      resolveParty: [["PartyRes"]],
    });
    const lenient = (input) => app.receive({ use: "XMLReceive", data }, input);
    const unknown = '<?xml version="1.0"?><Other/>\n';
    expect(await lenient(unknown)).toMatchObject([{ text: unknown, promoted: { "BTS.MessageType": "Other" } }]);
    expect(await lenient("")).toMatchObject([{ text: "" }]);
    expect(await failure(lenient("text"))).toMatch(/^pipeline.wrong-format/);
    expect(await receive(unknown, {}, { "XMLNORM.AllowUnrecognizedMessage": true })).toHaveLength(1);
  });

  test("PIPE-06 PIPE-07 refuses a type that two schemas define, unless one is listed, and any type that is not", async () => {
    const twice = application({ files: { ...shop, "Twin.xsd": xsd("urn:shop", record("Order", "")) } });
    expect(await failure(twice.receive("XMLReceive", order()))).toMatch(/^schema.ambiguous/);
    const listed = xmlReceive({ documents: "Shop.Twin, Shop, Version=1.0.0.0" });
    expect((await twice.receive(listed, order()))[0].promoted["BTS.SchemaStrongName"]).toMatch(/^Shop.Twin/);
    expect(await failure(twice.receive(listed, '<Return xmlns="urn:shop"/>'))).toMatch(/not among the schemas/);
  });
});

describe("envelopes", () => {
  test("F6 PIPE-10 PIPE-11 gives each child its own type, its namespace and the envelope's properties", async () => {
    const input = messageOf(batch('<s:Order id="1"/>\n<!--x--><?keep?><s:Order id="2"/><s:Return/>'));
    const attachment = { name: "scan", body: bodyOf("%PDF") };
    const documents = await receive({ ...input, parts: [...input.parts, attachment] });
    expect(documents.map(({ text }) => text)).toEqual([
      '<s:Order xmlns:s="urn:shop" id="1"/>',
      '<?keep?><s:Order xmlns:s="urn:shop" id="2"/>',
      '<s:Return xmlns:s="urn:shop"/>',
    ]);
    expect(
      documents.map(({ promoted }) => [
        promoted["BTS.MessageType"],
        promoted[property("Id")],
        promoted[property("Sender")],
      ]),
    ).toEqual([
      ["urn:shop#Order", "1", "North"],
      ["urn:shop#Order", "2", "North"],
      ["urn:shop#Return", undefined, "North"],
    ]);
    expect(documents[2].message.parts[1]).toBe(attachment);
  });

  test("PIPE-11 promotes an envelope's field that follows its body", async () => {
    const nested = `<Box xmlns="urn:shop">${[1, 2].map((n) => batch(order(), `<Count>${n}</Count>`)).join("")}</Box>`;
    const documents = await receive(nested.replaceAll("<s:Batch ", '<s:Batch xmlns="" '));
    expect(documents.map(({ promoted }) => promoted[property("Count")])).toEqual([1, 2]);
  });

  test("PIPE-07 PIPE-10 opens nested envelopes in the listed order only", async () => {
    const input = batch('<s:Order id="1"/><s:Box><s:Order id="2"/></s:Box><s:Box/><s:Order id="3"/>');
    const documents = await receive(input, { envelopes: ["Shop.Batch", "Shop.Box"] });
    expect(documents.map(({ promoted }) => promoted[property("Id")])).toEqual(["1", "2", "3"]);
    expect(await failure(receive(input, { envelopes: "Shop.Box|Shop.Batch" }))).toMatch(/^pipeline.envelope-order/);
    expect(await failure(receive(input, { envelopes: "Shop.Batch" }))).toMatch(/urn:shop#Box is not among/);
  });

  test("PIPE-07 opens a deployed envelope where only documents are listed", async () => {
    expect(await receive(batch(order()), { documents: "Shop.Order" })).toMatchObject([{ text: order() }]);
    expect(await failure(receive(batch("<s:Return/>"), { documents: "Shop.Order" }))).toMatch(/Return is not among/);
  });

  test("PIPE-15 hands an error of its caller back untouched, and stops reading", async () => {
    const refusal = new WaybillError("routing.no-subscriber", { message: "Nothing subscribes." });
    const emit = vi.fn(() => Promise.reject(refusal));
    const { value } = app.compiler.receive({ ...xmlReceive({ recoverable: true }), from: "waybill.yaml" });
    await expect(value.receive(messageOf(batch(order() + order())), app.newRun(), emit)).rejects.toBe(refusal);
    expect(emit).toHaveBeenCalledOnce();
  });

  test("PIPE-10 promotes without splitting when the message says so", async () => {
    const documents = await receive(batch(order()), {}, { "XMLNORM.PromotePropertiesOnly": true });
    expect(documents).toMatchObject([{ text: batch(order()), promoted: { [property("Sender")]: "North" } }]);
  });

  test("drops nothing in silence", async () => {
    expect(await receive(batch(" "))).toEqual([]);
    expect(await failure(receive(batch("&lt;Order/&gt;")))).toMatch(/^pipeline.leftover-data/);
    expect(await failure(receive(batch(order()).replaceAll("Items", "Itemz")))).toMatch(
      /nothing at its body path, \/Batch\/Items/,
    );
  });

  test("refuses an envelope whose namespaces would multiply past limits.bodyBytes", async () => {
    const input = batch("<s:Return/>".repeat(200)).replace("<Items>", `<Items xmlns:x="urn:${"x".repeat(1000)}">`);
    const limited = application({ files: shop, limits: { bodyBytes: 100_000 } });
    expect(await failure(limited.receive("XMLReceive", input))).toMatch(/^limit.too-large/);
  });

  const mixed = batch('<s:Order id="1"/><s:Refund n="2"/><s:Order><Total>x</Total></s:Order><s:Order id="4"/>');

  test("PIPE-15 fails as a whole by default", async () => {
    expect(await failure(receive(mixed))).toMatch(/^pipeline.unknown-type/);
  });

  test("PIPE-16 fails each bad document alone, and resumes it with the envelope's properties", async () => {
    const documents = await receive(mixed, { recoverable: true });
    expect(documents.map(({ error }) => error?.code)).toEqual([
      undefined,
      "pipeline.unknown-type",
      "pipeline.bad-promotion",
      undefined,
    ]);
    expect(documents.every(({ recoverable }) => recoverable)).toBe(true);
    expect(documents[1].text).toBe('<s:Refund xmlns:s="urn:shop" n="2"/>');

    const mended = application({ files: shop, messages: { Refund: { type: "urn:shop#Refund" } } });
    const [resumed] = await mended.receive(xmlReceive({ recoverable: true }), documents[1].message);
    expect(resumed.promoted).toMatchObject({ "BTS.MessageType": "urn:shop#Refund", [property("Sender")]: "North" });
    expect(resumed.written).not.toHaveProperty("Waybill.ResumeAt");
  });

  test.each(["utf8", "utf16le"])(
    "PIPE-16 stops at ill-formed XML, and keeps the unread rest (%s)",
    async (encoding) => {
      const rest = "<s:Order><Note></s:Order><s:Order/></Items></s:Batch>";
      const input = Buffer.from(`\uFEFF${batch("<s:Order/>").replace("</Items></s:Batch>", rest)}`, encoding);
      const documents = await receive(streamed(input, 7), { recoverable: true });
      expect(documents.map(({ error }) => error?.code)).toEqual([undefined, "xml.malformed"]);
      expect(documents[1].text).toBe(rest);
    },
  );

  test("gives the same well-formed documents however the input is cut", async () => {
    const region = fc.string({ unit: fc.constantFrom("a", "é", "😀", " ", "&amp;", "<!--c-->"), maxLength: 6 });
    const item = fc.tuple(region, fc.constantFrom("", ' xmlns:s="urn:shop"', ' xmlns:t="urn:t"'), fc.boolean());
    const cuts = fc.asyncProperty(
      fc.array(item, { maxLength: 5 }),
      fc.integer({ min: 1, max: 40 }),
      async (items, size) => {
        const texts = items.map(([text, xmlns, boxed]) => {
          const document = `<s:Order${xmlns}><Region>${text}</Region></s:Order>`;
          return boxed ? `<s:Box>${document}</s:Box>` : document;
        });
        const input = batch(texts.join("\r\n"), "<Count>9</Count>");
        const results = async (body) => (await receive(body)).map(({ text, promoted }) => ({ text, promoted }));
        const whole = await results(input);
        expect(await results(streamed(input, size))).toEqual(whole);
        const regions = items.map(([text]) => parseElement(`<a>${text}</a>`).text);
        expect(whole.map(({ text }) => parseElement(text).text)).toEqual(regions);
        expect(whole.map(({ promoted }) => promoted[property("Region")])).toEqual(regions);
      },
    );
    await fc.assert(cuts, { seed: 4, numRuns: 60 });
  });
});
