import { describe, expect, test } from "vitest";
import { memorySources } from "../../applications/test-support/memory-sources.ts";
import { defaultLimits } from "../../base/index.ts";
import { extensionOf } from "./index.ts";
import { atRoot, compile, compiled, run, stylesheet, valueOf } from "./test-support/stylesheets.ts";

const items = `<r><i k="b" n="10"/><i k="A" n="9"/><i k="a" n="x"/><i k="b" n="1"/></r>`;
const eachItem = (body) => atRoot(`<xsl:for-each select="r/i">${body}</xsl:for-each>`);

describe("the language", () => {
  test("picks a rule by priority, then by order, within its mode", async () => {
    const rules = `<xsl:template match="r"><xsl:apply-templates/>|<xsl:apply-templates select="i[1]" mode="m">
        <xsl:with-param name="p" select="'given'"/></xsl:apply-templates></xsl:template>
      <xsl:template match="i[2]">second </xsl:template>
      <xsl:template match="i">overridden </xsl:template>
      <xsl:template match="i">item </xsl:template>
      <xsl:template match="*">any </xsl:template>
      <xsl:template match="r//i" mode="m"><xsl:param name="p"/><xsl:param name="q">!</xsl:param>${valueOf("concat($p, $q)")}</xsl:template>`;
    expect(await run(rules, items)).toBe("item second item item |given!");
  });

  test("groups by a key", async () => {
    const groups = `<xsl:for-each select="//i[generate-id() = generate-id(key('k', @k))]">${valueOf("concat(@k, count(key('k', @k)))")}</xsl:for-each>`;
    expect(await run(`<xsl:key name="k" match="i" use="@k"/>${atRoot(groups)}`, items)).toBe("b2A1a1");
  });

  test.each([
    ['<xsl:sort select="@k"/>', "ax A9 b10 b1 "],
    ['<xsl:sort select="@k" case-order="upper-first"/><xsl:sort select="@n" data-type="number"/>', "A9 ax b1 b10 "],
    ['<xsl:sort select="@n" data-type="number" order="descending"/>', "b10 A9 b1 ax "],
  ])("sorts by %s", async (sorts, expected) => {
    expect(await run(eachItem(sorts + valueOf("concat(@k, @n, ' ')")), items)).toBe(expected);
  });

  test.each([
    ['format="a)"', "a)b)c)d)"],
    ['level="multiple" count="*" format="I.01 "', "I.01 I.02 I.03 I.04 "],
    [`level="any" count="i[@k = 'b']"`, "1112"],
    ['value="position() * 1000" grouping-separator="." grouping-size="3" format="1 "', "1.000 2.000 3.000 4.000 "],
  ])("numbers with %s", async (attributes, expected) => {
    expect(await run(eachItem(`<xsl:number ${attributes}/>`), items)).toBe(expected);
  });

  // The expected values are those of XslCompiledTransform.
  test.each([
    ["format-number(2.5, '0')", "3"],
    ["format-number(1.005, '0.00')", "1.01"],
    ["format-number(0.5, '#.##')", ".5"],
    ["format-number(0, '#')", ""],
    ["format-number(-0.001, '0.00')", "0.00"],
    ["format-number(-1234567.891, '#,##0.0;(#,##0.0)')", "(1,234,567.9)"],
    ["format-number(0.256, '0.0%')", "25.6%"],
    ["format-number(123456789012345678, '0')", "123456789012346000"],
    ["format-number(1450.25 * 2, '#.##0,00', 'eu')", "2.900,50"],
    ["ms:format-date('2020-03-04T10:11:12', 'dd MMM yyyy')", "04 Mar 2020"],
    ["ms:format-time('2020-03-04T10:11:12', 'HH:mm')", "10:11"],
    ["ms:utc('2020-03-04T10:11:12+01:00')", "2020-03-04T09:11:12.000"],
    ["ms:string-compare('a', 'B')", "-1"],
    ["ms:number('1e3')", "1000"],
    ["sum(ms:node-set($fragment)/a/@n) + $fragment", "15"],
  ])("%s is %j", async (select, expected) => {
    const declarations = `<xsl:decimal-format name="eu" decimal-separator="," grouping-separator="."/>
      <xsl:variable name="fragment"><a n="1">1</a><a n="2">2</a></xsl:variable>`;
    expect(await run(declarations + atRoot(valueOf(select)))).toBe(expected);
  });

  test("drops the input's white space as BizTalk does, unless told to keep it", async () => {
    const input = `<r> <a> <![CDATA[ ]]> </a><b xml:space="preserve"> </b></r>`;
    const copy = atRoot('<xsl:copy-of select="."/>');
    expect(await run(copy, input)).toBe('<r><a> </a><b xml:space="preserve"> </b></r>');
    expect(await run(`<xsl:strip-space elements="r b"/>${copy}`, input, { keepsSpace: true })).toBe(
      '<r><a>   </a><b xml:space="preserve"> </b></r>',
    );
  });

  test("takes parameters and reports messages", async () => {
    const messages = [];
    const declarations = `<xsl:param name="p" select="1"/>${atRoot(`<xsl:message>p is ${valueOf("$p")}</xsl:message>`)}`;
    await run(declarations, "<r/>", { parameters: { p: "two" }, onMessage: (text) => messages.push(text) });
    expect(messages).toEqual(["p is two"]);
  });

  test("an extension function has its own state in each run, and is called for a variable that is never used", async () => {
    const state = () => ({ calls: 0 });
    const next = { parameters: [], result: "number", state, call: (counter) => ++counter.calls };
    const extensions = new Map([["urn:user", extensionOf({ next })]]);
    const map = await compiled(
      `<xsl:output method="text"/>${eachItem(`<xsl:variable name="v" select="u:next()"/>${valueOf("u:next()")}`)}`,
      { extensions },
    );
    expect([map.transform(items).toString(), map.transform(items).toString()]).toEqual(["2468", "2468"]);
  });

  test("a global variable that calls an extension function is evaluated first, even if it is never used", async () => {
    const log = [];
    const extensions = new Map([
      ["urn:user", extensionOf({ log: { parameters: ["string"], result: "number", call: (text) => log.push(text) } })],
    ]);
    await run(
      `${atRoot(valueOf("u:log('root')"))}<xsl:variable name="v">${valueOf("u:log('global')")}</xsl:variable>`,
      "<r/>",
      { extensions },
    );
    expect(log).toEqual(["global", "root"]);
  });

  test("a look-up in a loop stays linear", async () => {
    const count = 60_000;
    const rows = Array.from({ length: count }, (_, index) => `<i k="${index}"/><price k="${index}">1</price>`).join("");
    const lookUp = `<xsl:variable name="k" select="string(@k)"/><xsl:variable name="number"><xsl:number/></xsl:variable>
      ${valueOf("//price[@k = current()/@k] * ../price[$k = @k] * ($number - $k)")}`;
    expect((await run(eachItem(lookUp), `<r>${rows}</r>`)) === "1".repeat(count)).toBe(true);
  });
});

describe("output", () => {
  test("lays XML out as .NET does", async () => {
    const body = `<p:a xmlns:p="p" b="1"><xsl:attribute name="z" namespace="zz">&#10;&gt;<xsl:text/></xsl:attribute>
      <xsl:attribute name="b">2</xsl:attribute><e>${valueOf("''")}</e><e/><m>t<c>x]]&gt;</c></m><xsl:element name="k" namespace="kk"/></p:a>`;
    const map = await compiled(
      `<xsl:output indent="yes" cdata-section-elements="c" doctype-system="s"/>${atRoot(body)}`,
    );
    expect(map.transform("<r/>").toString().split("\r\n")).toEqual([
      '<?xml version="1.0" encoding="utf-8"?>',
      '<!DOCTYPE p:a SYSTEM "s">',
      '<p:a xp_0:z="&#xA;&gt;" b="2" xmlns:p="p" xmlns:xp_0="zz">',
      "  <e></e>",
      "  <e />",
      "  <m>t<c><![CDATA[x]]]]><![CDATA[>]]></c></m>",
      '  <k xmlns="kk" />',
      "</p:a>",
    ]);
  });

  test("an element that holds one value is written like any other", async () => {
    const fields = `<a>${valueOf("r")}</a><é名>-</é名><e>${valueOf("none")}</e><p:n xmlns:p="urn:p">1</p:n>`;
    const written = '<a>1 &lt; 2</a><é名>-</é名><e></e><p:n xmlns:p="urn:p">1</p:n>';
    const input = "<r>1 &lt; 2</r>";
    expect(await run(atRoot(`<o>${fields.repeat(40)}</o>`), input)).toBe(`<o>${written.repeat(40)}</o>`);
    const copied = `<xsl:variable name="v">${fields}</xsl:variable><o><xsl:copy-of select="$v"/>${valueOf("ms:node-set($v)/a")}</o>`;
    expect(await run(atRoot(copied), input)).toBe(`<o>${written}1 &lt; 2</o>`);
    const inDefault = '<xsl:element name="o" namespace="urn:d"><a>1</a></xsl:element>';
    expect(await run(atRoot(inDefault))).toBe('<o xmlns="urn:d"><a xmlns="">1</a></o>');
  });

  test("writes HTML for a root element of that name", async () => {
    const body = `<html><script>a&lt;b</script><br/><a href="é&amp;">&lt;</a><input checked="checked"/></html>`;
    expect(await run(atRoot(body))).toBe(
      '<html><script>a<b</script><br><a href="%C3%A9&amp;">&lt;</a><input checked></html>',
    );
  });

  test("a character that the encoding lacks is a reference, or else an error", async () => {
    const inLatin1 = (method) =>
      `<xsl:output method="${method}" encoding="iso-8859-1" omit-xml-declaration="yes"/>${atRoot("<a>ö€</a>")}`;
    expect((await compiled(inLatin1("xml"))).transform("<r/>").toString("latin1")).toBe("<a>ö&#x20AC;</a>");
    await expect(run(inLatin1("text"))).rejects.toMatchObject({ code: "encoding.missing-character" });
  });

  test("UTF-16 has its byte order mark", async () => {
    const map = await compiled(`<xsl:output method="text" encoding="UTF-16"/>${atRoot("a")}`);
    expect([...map.transform("<r/>")]).toEqual([0xff, 0xfe, 0x61, 0]);
  });
});

describe("other files", () => {
  const sources = memorySources({
    "common/base.xsl": stylesheet('<xsl:template match="r">base</xsl:template>'),
    "maps/codes.xml": '<codes><code k="SE">Sweden</code></codes>',
    "maps/loop.xsl": stylesheet('<xsl:include href="loop.xsl"/>'),
    "bindings.xml": "<secret>s</secret>",
  });

  test("imports and looks up among the application's files", async () => {
    const declarations = `<xsl:import href="..\\common\\base.xsl"/><u:own>own</u:own><xsl:template match="r"><xsl:apply-imports/>
      ${valueOf("concat(document('codes.xml')//code[@k = current()/@k], document('')/*/u:own)")}</xsl:template>`;
    expect(await run(declarations, '<r k="SE"/>', { sources })).toBe("baseSwedenown");
  });

  test("a message can name only the XML files beside the stylesheet", async () => {
    const open = atRoot(valueOf("document(r)"));
    expect(await run(open, "<r>codes.xml</r>", { sources })).toBe("Sweden");
    await expect(run(open, "<r>../bindings.xml</r>", { sources })).rejects.toMatchObject({
      code: "xslt.missing-document",
    });
  });

  test.each([
    ['<xsl:include href="/maps/codes.xml"/>', "is not among the application's files"],
    [atRoot(valueOf("document('missing.xml')")), "is not among the application's files"],
    ['<xsl:include href="loop.xsl"/>', "includes or imports itself"],
  ])("%s is a finding", async (declarations, message) => {
    expect((await compile(declarations, { sources })).findings).toMatchObject([
      { message: expect.stringContaining(message) },
    ]);
  });
});

describe("faults", () => {
  test("each is a finding with its line and symbol", async () => {
    const body = [
      "",
      valueOf("u:tax(1)"),
      valueOf("$nope"),
      '<xsl:call-template name="gone"/>',
      valueOf("key('k', 1)"),
    ];
    const { value, findings } = await compile(atRoot(body.join("\n")));
    expect(value).toBeUndefined();
    expect(findings).toMatchObject([
      { file: "maps/a.xsl", line: 3, symbol: "u:tax", kind: "needs-code" },
      { line: 4, symbol: "$nope", kind: "invalid" },
      { line: 5, symbol: "gone" },
      { line: 6, symbol: "k" },
    ]);
  });

  test.each([
    [atRoot('<xsl:for-each-group select="a" group-by="b"/>'), "xsl:for-each-group"],
    [atRoot(valueOf("upper-case(.)")), "upper-case"],
    [atRoot('<xsl:value-of select="a" separator=","/>'), "xsl:value-of/@separator"],
    ['<xsl:function name="u:f"/>', "xsl:function"],
  ])("XSLT 2 is unsupported: %s", async (declarations, symbol) => {
    expect((await compile(declarations, {}, "2.0")).findings).toMatchObject([{ kind: "unsupported", symbol }]);
  });

  test("a function that is tested for is no fault", async () => {
    expect(await run(atRoot(`<xsl:if test="function-available('u:f')">${valueOf("u:f()")}</xsl:if>ok`))).toBe("ok");
  });

  const countingDown = (
    after,
  ) => `${atRoot('<xsl:call-template name="t"><xsl:with-param name="n" select="r"/></xsl:call-template>')}
    <xsl:template name="t"><xsl:param name="n"/><xsl:if test="$n != 0">
    <xsl:call-template name="t"><xsl:with-param name="n" select="$n - 1"/></xsl:call-template>${after}</xsl:if></xsl:template>`;

  test("a template that calls itself last can go very deep", async () => {
    expect(await run(countingDown(""), "<r>200000</r>")).toBe("");
  });

  test.each(["", "."])("runaway recursion is a clear error (followed by %j)", async (after) => {
    await expect(run(countingDown(after), "<r>-1</r>")).rejects.toMatchObject({
      code: "xslt.recursion",
      file: "maps/a.xsl",
    });
  });

  test.each([
    ['<a><b/>\n<xsl:attribute name="c"/></a>', "xslt.misplaced-attribute"],
    ['<a>\n<xsl:element name="{r}"/></a>', "xslt.bad-name"],
    ['<a>\n<xsl:message terminate="yes">no</xsl:message></a>', "xslt.terminated"],
    [`<xsl:variable name="v"><a/></xsl:variable>\n${valueOf("$v/a")}`, "xpath.not-nodes"],
  ])("%j fails at its line", async (body, code) => {
    await expect(run(atRoot(body), "<r>a b</r>")).rejects.toMatchObject({ code, file: "maps/a.xsl", line: 3 });
  });

  test("the size of the result is limited", async () => {
    const limits = { ...defaultLimits, treeBytes: 100 };
    await expect(run(eachItem('<xsl:copy-of select="/"/>'), items, { limits })).rejects.toMatchObject({
      code: "limit.too-large",
    });
  });
});
