import { describe, expect, test } from "vitest";
import { defaultLimits } from "../../base/index.ts";
import { findEncoding, readerOf, Token, utf16, utf16be } from "../index.ts";
import { errorOf, eventsOf, inChunks, tokensOf } from "../test-support/events.ts";

const parse = { dtd: "parse" } as const;

describe("reading", () => {
  test("resolves namespaces, references and line ends", () => {
    const xml = `<a xmlns="urn:a" xmlns:p="urn:p" p:x="1\r\n2&#10;" y='&quot;'>x&amp;&#x20AC;\r\n<b xmlns=""/><p:c/></a>`;
    expect(eventsOf(xml)).toEqual(['<{urn:a}a {urn:p}x=1 2\n y="', '"x&€\n', "<b", ">", "<{urn:p}c", ">", ">"]);
  });

  test("gives each token's offsets and the namespaces in scope, however the input is cut", () => {
    const xml = Buffer.from(`\uFEFF<?xml version="1.0"?>\n<a xmlns:p="urn:é"><b xmlns="urn:b"/></a>`);
    for (const size of [1, 5, xml.length]) {
      const seen = Array.from(tokensOf(inChunks(xml, size)), (reader) => [
        xml.toString("utf8", reader.startOffset, reader.endOffset),
        reader.selfClosing,
        [...reader.namespaces().values()].join(),
      ]);
      expect(seen).toEqual([
        ['<?xml version="1.0"?>', false, ""],
        ['<a xmlns:p="urn:é">', false, "urn:é"],
        ['<b xmlns="urn:b"/>', true, "urn:é,urn:b"],
        ["", true, "urn:é"],
        ["</a>", false, ""],
      ]);
    }
  });

  test("skips a subtree", () => {
    const reader = readerOf("<a><b><c>1</c></b><d/></a>");
    reader.next();
    reader.next();
    expect(reader.skipToEndOf(2)).toBe(Token.EndElement);
    reader.next();
    expect(reader.name.local).toBe("d");
  });

  test.each([
    ["as written", "", "<b  x='1'>&lt;<!--c--><![CDATA[<]]></b>", `<b xmlns="u"  x='1'>&lt;<!--c--><![CDATA[<]]></b>`],
    [
      "with what the DTD supplies",
      '<!DOCTYPE a [<!ENTITY e "<i>é</i>"><!ENTITY v "1"><!ATTLIST i d CDATA "2">]>',
      '<b x="&v;">(&e;)</b>',
      '<b xmlns="u" x="1">(<i d="2">é</i>)</b>',
    ],
  ])("copies a subtree %s, however the input is cut", (_, doctype, subtree, copy) => {
    const xml = Buffer.from(`${doctype}<a>before${subtree}after</a>`);
    for (let size = 1; size <= xml.length; size++) {
      const pieces = [];
      for (const reader of tokensOf(inChunks(xml, size), parse)) {
        if (reader.token === Token.StartElement && reader.depth === 2) reader.startCopy(' xmlns="u"');
        pieces.push(
          ...(reader.token === Token.EndElement && reader.depth === 1 ? reader.stopCopy() : reader.takeCopy()),
        );
      }
      expect(Buffer.concat(pieces).toString()).toBe(copy);
    }
  });

  test.each([
    ["text", "", "x&amp;é", ""],
    ["CDATA", "<![CDATA[", "x]]é", "]]>"],
  ])("holds no more than a chunk or two of an endless %s", (_, open, unit, close) => {
    const chunk = Buffer.from(unit.repeat(1000));
    const chunks = [Buffer.from(`<a>${open}`), ...Array(200).fill(chunk), Buffer.from(`${close}</a>`)];
    const sizes = Array.from(tokensOf(chunks), (reader) => reader.buffer.length);
    expect(Math.max(...sizes)).toBeLessThan(2 * chunk.length);
  });

  test("tells names apart when there are more than its cache holds", () => {
    const names = Array.from({ length: 30_000 }, (_, index) => `n${index}`);
    const events = eventsOf(`<a>${names.map((name) => `<${name}></${name}>`).join("")}</a>`);
    expect(events.filter((event) => event.startsWith("<n"))).toEqual(names.map((name) => `<${name}`));
  });
});

describe("errors", () => {
  test.each([
    ["<a>\n  <b></c></a>", 2, 6, 'Expected the end tag of "b", but found that of "c"'],
    ["<a>\r\n é & co</a>", 2, 4, "Expected a reference"],
    ["<a>1 < 2</a>", 1, 7, "Expected an element's name"],
    ["<a b=1/>", 1, 6, "Expected a value in quotes"],
    ['<a b="1" b="2"/>', 1, 1, '"b" appears twice'],
    ['<a xmlns:p="u" xmlns:q="u" p:b="1" q:b="2"/>', 1, 1, '"q:b" appears twice'],
    ["<a><p:b/></a>", 1, 4, 'The prefix "p" is not declared'],
    ["<a>x\u0001</a>", 1, 5, "U+0001 is not allowed"],
    ["<a>x&#1;</a>", 1, 5, "U+0001 is not allowed"],
    ["<a>x&nbsp;</a>", 1, 5, '"nbsp" is not declared'],
    ["<a><b></b>", 1, 11, 'ends before the end tag of "a"'],
    ["<a/><b/>", 1, 5, "a second root"],
    ['\n<?xml version="1.0"?><a/>', 2, 1, "must be the very first thing"],
    ["id;name", 1, 1, "starts with other text"],
    ["", 1, 1, "no root element"],
  ])("%j says where and what, whole or streamed", (xml, line, column, message) => {
    for (const input of [xml, inChunks(Buffer.from(xml), 1)]) {
      expect(errorOf(() => eventsOf(input, { file: "a.xml" }))).toMatchObject({
        file: "a.xml",
        line,
        column,
        message: expect.stringContaining(message),
        hint: expect.any(String),
      });
    }
  });

  test("refuses nesting past the limit, and has no limit of its own", () => {
    const nested = (depth) => "<a>".repeat(depth) + "</a>".repeat(depth);
    expect(eventsOf(nested(1000))).toHaveLength(2000);
    expect(errorOf(() => eventsOf(nested(1001)))).toMatchObject({ code: "limit.too-deep" });
    expect(eventsOf(nested(50_000), { limits: { ...defaultLimits, xmlDepth: 50_000 } })).toHaveLength(100_000);
  });

  test("refuses an endless tag instead of holding it", () => {
    const chunks = [Buffer.from('<a b="'), ...Array(100).fill(Buffer.alloc(1000, "x"))];
    const limits = { ...defaultLimits, treeBytes: 10_000 };
    expect(errorOf(() => eventsOf(chunks, { limits }))).toMatchObject({ code: "limit.too-large" });
  });
});

describe("DTDs", () => {
  const xml = `<!DOCTYPE a SYSTEM "a.dtd" [<!-- ]> --><!ATTLIST a d CDATA "]>" t NMTOKENS #IMPLIED>]><a t=" x  y "/>`;

  test("PIPE-14 prohibits, ignores or parses a DOCTYPE", () => {
    expect(errorOf(() => eventsOf(xml))).toMatchObject({ code: "xml.doctype-prohibited" });
    expect(eventsOf(xml, { dtd: "ignore" })).toEqual(["<a t= x  y ", ">"]);
    expect(eventsOf(xml, parse)).toEqual(["<a t=x y d=]>", ">"]);
  });

  test("PIPE-14 never reads an external entity", () => {
    const external = `<!DOCTYPE a [<!ENTITY e SYSTEM "package.json">]><a>&e;</a>`;
    expect(errorOf(() => eventsOf(external, parse))).toMatchObject({ code: "xml.external-entity" });
  });

  test("expands entities that hold markup and other entities", () => {
    const doctype = `<!DOCTYPE a [<!ENTITY % p "<!ENTITY x '&#38;#65;'>">%p;<!ENTITY e "<b c='&x;'>&x;</b>">]>`;
    expect(eventsOf(`${doctype}<a>1&e;2</a>`, parse)).toEqual(["<a", '"1', "<b c=A", '"A', ">", '"2', ">"]);
  });

  const doubling = Array.from({ length: 40 }, (_, level) => `<!ENTITY e${level + 1} "&e${level};&e${level};">`).join(
    "",
  );
  test.each([
    ["nested", `<!ENTITY e0 "">${doubling}`, "&e40;"],
    ["nested in an attribute", `<!ENTITY e0 "x">${doubling}`, '<b c="&e40;"/>'],
    ["flat", `<!ENTITY e "${"x".repeat(1000)}">`, "&e;".repeat(1000)],
    ["by default values", `<!ATTLIST b c CDATA "${"x".repeat(1000)}">`, "<b/>".repeat(1000)],
  ])("caps expansion that is %s", (_, subset, content) => {
    const options = { ...parse, limits: { ...defaultLimits, entityBytes: 100_000 } };
    const error = errorOf(() => eventsOf(`<!DOCTYPE a [${subset}]><a>${content}</a>`, options));
    expect(error).toMatchObject({ code: "limit.entity-expansion" });
  });

  test.each([
    ['<!ENTITY e "&e;">', "refers to itself"],
    ['<!ENTITY e "<b>">', "ends before the end tag"],
    ['<!ENTITY e "</a><a>">', "has no start tag"],
    ["<!ELEMENT a (b,c|d)>", "or a separator"],
  ])("refuses %s", (subset, message) => {
    expect(() => eventsOf(`<!DOCTYPE a [${subset}]><a>&e;</a>`, parse)).toThrow(message);
  });
});

describe("PIPE-13 encodings", () => {
  const declaring = (encoding) => `<?xml version="1.0" encoding="${encoding}"?><a>€ö</a>`;
  const cp1252 = findEncoding(1252);

  test.each([
    ["UTF-8 by default", Buffer.from("<a>€ö</a>"), undefined],
    ["the declaration", cp1252.encode(declaring("Windows-1252")), undefined],
    ["the charset before the declaration", cp1252.encode(declaring("utf-8")), "windows-1252"],
    ["a UTF-8 mark before both", Buffer.from(`\uFEFF${declaring("iso-8859-1")}`), "windows-1252"],
    ["a UTF-16 mark before both", utf16.encode(`\uFEFF${declaring("utf-8")}`), "windows-1252"],
    ["a UTF-32 mark", findEncoding("utf-32").encode("\uFEFF<a>€ö</a>"), undefined],
    ["UTF-16 with no mark", utf16be.encode(declaring("utf-16")), undefined],
    ["UTF-8 that claims to be UTF-16", Buffer.from(declaring("utf-16")), undefined],
  ])("%s, whole or streamed", (_, bytes, charset) => {
    for (const size of [1, 3, bytes.length])
      expect(eventsOf(inChunks(bytes, size), { charset })).toEqual(["<a", '"€ö', ">"]);
  });

  test.each([
    ["utf-8", Buffer.from("<a>\nMalm\xF6</a>", "latin1")],
    ["us-ascii", Buffer.from('<?xml version="1.0" encoding="ascii"?><a>\nMalm\xF6</a>', "latin1")],
    ["utf-16", utf16.encode("\uFEFF<a>\nMalm\uDC00</a>")],
  ])("bytes that are not %s are an error at their place", (name, bytes) => {
    const message = expect.stringContaining(name);
    expect(errorOf(() => eventsOf(bytes))).toMatchObject({ code: "encoding.bad-bytes", line: 2, column: 5, message });
  });
});
