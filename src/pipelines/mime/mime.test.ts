import fc from "fast-check";
import PostalMime from "postal-mime";
import { expect, test } from "vitest";
import { bodyOf, Context, inlineBodyBytes, readBody } from "../../messages/index.ts";
import { application, failure, streamed } from "../test-support/harness.ts";

const app = application();
const decode = async (input, settings = {}) => (await app.receive([{ mimeDecoder: settings }], input))[0];
const encode = (input, settings = {}) => app.send([{ mimeEncoder: settings }], input);

const mail = `MIME-Version: 1.0
Content-Type: multipart/mixed;
 boundary="out (1)"

A preamble.
--out (1)
Content-Type: multipart/related; boundary=in

--in
Content-Type: TEXT/HTML; charset=iso-8859-1
Content-Transfer-Encoding: Quoted-Printable

<p>Malm=F6 =
--inner</p>
--in
Content-Type: image/png; name="=?utf-8?B?bMO2Z28ucG5n?="
Content-ID: <logo>
Content-Transfer-Encoding: base64

AAE=
Ag==
--in--
--out (1)
Content-Type: text/xml
Content-Disposition: attachment; filename*0*=utf-8''%C3%B6r; filename*1="der.xml"

<Order/>
--out (1)--`;

test.each(["\r\n", "\n"])(
  "F20 PIPE-22 makes a part of each nested part, and picks the body by type (%j)",
  async (lineEnd) => {
    const { message, text } = await decode(streamed(mail.replaceAll("\n", lineEnd), 5), {
      bodyContentType: "text/xml",
    });
    const [body, html, logo] = message.parts;
    expect([text, body.context.read("MIME.FileName"), message.parts.length]).toEqual(["<Order/>", "örder.xml", 3]);
    expect([html.contentType, html.charset, html.body.bytes.toString("latin1")]).toEqual([
      "text/html",
      "iso-8859-1",
      "<p>Malmö --inner</p>",
    ]);
    expect([logo.name, logo.context.read("MIME.ContentID"), [...logo.body.bytes]]).toEqual([
      "lögo.png",
      "<logo>",
      [0, 1, 2],
    ]);
  },
);

test("PIPE-22 picks the body by index, and says what there is if it finds none", async () => {
  expect((await decode(mail, { bodyIndex: 2 })).message.parts[0].contentType).toBe("image/png");
  expect((await decode(mail)).text).toBe("<Order/>");
  expect(await failure(decode(mail, { bodyIndex: 4 }))).toMatch(
    /no part number 4. It has text\/html, image\/png, text\/xml/,
  );
});

test("PIPE-22 fails on what is not MIME unless that is allowed, and on what is cut short", async () => {
  expect(await failure(decode(`X: ${"x".repeat(1024)}\n${mail}`))).toMatch(/^mime.not-mime/);
  expect((await decode("<a/>", { allowNonMime: true })).text).toBe("<a/>");
  expect(await failure(decode(mail.slice(0, -12)))).toMatch(/ends before its closing boundary/);
  expect(await failure(decode("MIME-Version: 1.0\r\nContent-Type: text/xml"))).toMatch(/ends within its headers/);
  expect(await failure(decode(mail.replaceAll("\n", "\r")))).toMatch(/end in CR alone/);
  expect(await failure(decode(mail.replace("AAE=", "A*E=")))).toMatch(/base64/);
});

const messageWith = (...parts) => ({
  context: new Context(),
  parts: parts.map(([content, fileName], index) => ({
    name: `p${index}`,
    body: bodyOf(Buffer.from(content)),
    contentType: "application/xml",
    context: new Context(
      undefined,
      fileName
        ? [
            ["MIME.FileName", fileName],
            ["MIME.ContentID", fileName],
          ]
        : [],
    ),
  })),
});

test("PIPE-23 writes base64 by default, which another reader takes, and keeps values out of the headers' structure", async () => {
  const hostile = 'ö"\r\nBcc: someone';
  const { text } = await encode(messageWith(["<a/>", "a.xml"], ["<b/>", hostile]));
  expect(text).toMatch(/^MIME-Version: 1.0\r\n.*Content-Transfer-Encoding: base64/s);
  expect(text).not.toMatch(/^Bcc/m);
  const { attachments } = await PostalMime.parse(text);
  expect(attachments.map(({ content }) => Buffer.from(content).toString())).toEqual(["<a/>", "<b/>"]);
  expect((await decode(text)).message.parts[1].name).toBe(hostile);
  expect((await decode((await encode("x", { bodyAsAttachment: true })).bytes)).message.parts).toHaveLength(2);
  expect(await failure(encode("ö", { transferEncoding: "SevenBit" }))).toMatch(/^mime.not-7bit/);
});

test("any parts come back the same in every transfer encoding", async () => {
  const bytes = fc.oneof(
    fc.uint8Array({ maxLength: 200, size: "max" }),
    fc.string({ unit: fc.constantFrom("\r", "\n", "-", "=", " ") }),
  );
  const encodings = fc.constantFrom("base64", "quoted-printable", "binary");
  const roundTrip = fc.asyncProperty(
    fc.array(bytes, { minLength: 1, maxLength: 3 }),
    encodings,
    async (contents, transferEncoding) => {
      const sent = await encode(messageWith(...contents.map((content) => [content])), { transferEncoding });
      const { message } = await decode(sent.bytes);
      expect(message.parts.map(({ body }) => body.bytes)).toEqual(contents.map((content) => Buffer.from(content)));
    },
  );
  await fc.assert(roundTrip, { seed: 4, numRuns: 60 });
});

test.each(["base64", "quoted-printable", "binary"])("large parts stream both ways in %s", async (transferEncoding) => {
  const large = Buffer.alloc(inlineBodyBytes * 2 + 1, "é=\r\n-");
  const small = application({ limits: { treeBytes: 1000 } });
  const sent = await small.send([{ mimeEncoder: { transferEncoding } }], messageWith([large], [large]));
  const [{ message }] = await small.receive(["mimeDecoder"], sent.message);
  for (const { body } of message.parts) expect((await readBody(body, Infinity)).equals(large)).toBe(true);
  expect(message.parts).toHaveLength(2);
});
