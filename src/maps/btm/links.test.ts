import { expect, test } from "vitest";
import { functoid, schemaText } from "../test-support/drawing.ts";
import { compile, compilerOf, mapOf, mapped, resultsOf } from "../test-support/running.ts";

const xsi = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';

test("MAP-01 writes nodes in the target schema's order, from the links of every page", async () => {
  const map = {
    from: "S{A B C}",
    to: "T{X Y @Z}",
    links: { "/T/Y": "/S/A" },
    more: { "/T/@Z": "/S/C", "/T/X": "/S/B" },
  };
  expect(await mapped(map, "<S><A>a</A><B>b</B><C>c</C></S>")).toBe('<T Z="c"><X>b</X><Y>a</Y></T>');
});

test("MAP-02 a link copies the first text, the name or all the text", async () => {
  const copying = (how: string) => ({ path: "/S/a", attributes: `Compiler-Copy-Directive="${how}"` });
  const links = { "/T/X": "/S/a", "/T/Y": copying("CopyName"), "/T/Z": copying("CopyTextAndSubContent") };
  expect(await mapped({ from: "S{a{b}}", to: "T{X Y Z}", links }, "<S><a>x<b>y</b>z</a></S>")).toBe(
    "<T><X>x</X><Y>a</Y><Z>xyz</Z></T>",
  );
});

test("MAP-03 only a direct link from an optional node depends on that node", async () => {
  const links = { "/T/X": "/S/A", "/T/Y": "/S/B", "/T/Z": functoid("Uppercase", "/S/A") };
  const map = { from: "S{A? B}", to: "T{X Y Z}", links };
  expect(await mapped(map, "<S/>")).toBe("<T><Y/><Z/></T>");
  expect(await mapped(map, "<S><A/></S>")).toBe("<T><X/><Y/><Z/></T>");
});

test("a record is made once, and holds the text of each link into it", async () => {
  const map = { from: "S{A? B}", to: "T{Money{@Currency}}", links: { "/T/Money": ["/S/A", "/S/B"] } };
  expect(await mapped(map, "<S><A>1</A><B>2</B></S>")).toBe("<T><Money>12</Money></T>");
});

test("MAP-06 a constant is always written, stays text, and gives way to a link", async () => {
  const links = {
    "/T/X": `it's "{a}" <&>`,
    "/T/Y": "<empty>",
    "/T/Z": ["/S/A", "unused"],
    "/T/@W": functoid("String Concatenate", `'"`),
  };
  expect(await mapped({ to: "T{X Y Z @W}", links, options: 'GenerateDefaultFixedNodes="No"' }, "<S><A>a</A></S>")).toBe(
    `<T W="'&quot;"><X>it's "{a}" &lt;&amp;&gt;</X><Y/><Z>a</Z></T>`,
  );
});

test.each([
  ["Yes", "<T><X>a</X><Y>1</Y><Extra><Z>2</Z></Extra></T>"],
  ["RequiredDefaults", "<T><X>a</X><Y>1</Y></T>"],
  ["No", "<T><X>a</X></T>"],
])("MAP-07 GenerateDefaultFixedNodes %s", async (mode, expected) => {
  const map = {
    to: "T{X=0 Y=1 Extra?{Z=2}}",
    links: { "/T/X": "/S/A" },
    options: `GenerateDefaultFixedNodes="${mode}"`,
  };
  expect(await mapped(map, "<S><A>a</A></S>")).toBe(expected);
});

test("MAP-07 a recursive type's defaults are written once", async () => {
  const target = `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="T" type="Node"/><xs:complexType name="Node">
    <xs:sequence><xs:element name="X" type="xs:string" fixed="1"/><xs:element name="Next" type="Node" minOccurs="0"/></xs:sequence></xs:complexType></xs:schema>`;
  expect(await mapped({ files: { "target.xsd": target } }, "<S/>")).toBe("<T><X>1</X></T>");
});

test("MAP-10 the output settings apply", async () => {
  const run = (options: string, input = "<S><A>é</A></S>") => mapped({ links: { "/T/X": "/S/A" }, options }, input);
  expect(await run('OmitXmlDeclaration="No" standalone="yes"')).toMatch(
    /^<\?xml version="1.0" encoding="utf-8" standalone="yes"\?><T>/,
  );
  expect(await run('method="text"')).toBe("é");
  expect(await run('CopyPIs="Yes"', "<?form id=1?><S/>")).toBe("<?form id=1?><T><X/></T>");
  expect(await run('CopyPIs="No"', "<?form id=1?><S/>")).toBe("<T><X/></T>");
  expect(await run('indent="yes"')).toMatch(/^<T>\r?\n {2}<X>/);
  expect(await run('cdata-section-elements="X" doctype-system="t.dtd"')).toMatch(
    /^<!DOCTYPE T SYSTEM "t.dtd">\s*<T><X><!\[CDATA\[é]]>/,
  );
  expect(await run('OmitXmlDeclaration="No" XsltEncoding="windows-1252"')).toMatch(/windows-1252.*<X>\ufffd</i);
  expect(await run('XsltEncoding="windows-1252"')).toBe("<T><X>é</X></T>");
});

test("MAP-18 Mass Copy takes attributes and wildcard content", async () => {
  const map = { from: "S{A{...}}", to: "T{X{Y=1 ...}}", links: { "/T/X": functoid("Mass Copy", "/S/A") } };
  expect(await mapped(map, '<S><A k="1"><p><q r="2">3</q></p></A></S>')).toBe(
    '<T><X k="1"><p><q r="2">3</q></p></X></T>',
  );
});

test.each([
  ["<Delivered>2024-05-01</Delivered>", "<On>2024-05-01</On>"],
  [`<Delivered ${xsi} xsi:nil="true"/>`, '<On xsi:nil="true"/>'],
  ["<Delivered/>", "<On/>"],
  ["", ""],
])("F9 MAP-21 nil, empty and absent stay apart: %s", async (input, expected) => {
  const isNil = functoid("IsNil", "/S/Delivered");
  const value = functoid("Value Mapping", functoid("Logical NOT", isNil), "/S/Delivered");
  const drawn = [functoid("Logical Existence", "/S/Delivered"), functoid("Nil Value", isNil), value];
  for (const feed of [drawn, "/S/Delivered"]) {
    const result = await mapped(
      { from: "S{Delivered?!:date}", to: "T{On?!:date}", links: { "/T/On": feed } },
      `<S>${input}</S>`,
    );
    expect(result).toBe(expected ? `<T ${xsi}>${expected}</T>` : `<T ${xsi}/>`);
  }
});

test("MAP-21 Nil Value needs a nillable target", async () => {
  const links = { "/T/X": functoid("Nil Value") };
  expect(await mapped({ to: "T{X!}", links }, "<S/>")).toBe(`<T ${xsi}><X xsi:nil="true"/></T>`);
  expect((await compile({ links })).findings).toMatchObject([
    { code: "map.not-nillable", message: expect.stringContaining("/T/X") },
  ]);
});

test("the target's namespace is written as ns0, and the source's is left behind", async () => {
  const files = { "source.xsd": schemaText("S{A}", "urn:s"), "target.xsd": schemaText("T{X}", "urn:t") };
  const map = await mapOf({ files, links: { "/T/X": "/S/A" } });
  expect(map).toMatchObject({ sourceTypes: ["urn:s#S"], targetTypes: ["urn:t#T"], runsUserCode: false });
  expect(await resultsOf(map, ['<S xmlns="urn:s"><A>a</A></S>'])).toEqual([
    '<ns0:T xmlns:ns0="urn:t"><ns0:X>a</ns0:X></ns0:T>',
  ]);
  await expect(resultsOf(map, ["<S><A>a</A></S>"])).rejects.toMatchObject({
    code: "map.wrong-input",
    message: "The map map takes urn:s#S, but its input is S.",
  });
});

test("a link reaches the members of derived types, and names that two groups share", async () => {
  const field = (name: string) => `<xs:element name="${name}" type="xs:string"/>`;
  const target = `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="T" type="Base"/>
    <xs:complexType name="Base"><xs:sequence>${field("X")}${field("Y")}</xs:sequence></xs:complexType>
    <xs:complexType name="More"><xs:complexContent><xs:extension base="Base"><xs:sequence>${field("X")}</xs:sequence></xs:extension></xs:complexContent></xs:complexType></xs:schema>`;
  const links = {
    "/T/<Equivalent>/<More>/<Sequence>' and position()='2/X": "/S/A",
    "/T/<Equivalent>/<Base>/<Sequence>/Y": "y",
  };
  expect(await mapped({ files: { "target.xsd": target }, links }, "<S><A>a</A></S>")).toBe("<T><Y>y</Y><X>a</X></T>");
});

test("a link outlives a record that has left the schema, and one whose node is gone is a warning", async () => {
  const map = { from: "S{@A}", to: "T{X Y}", links: { "/T/X": "/S/Old/A", "/T/Y": "/S/Gone" } };
  expect(await mapped(map, '<S A="a"/>')).toBe("<T><X>a</X></T>");
  expect((await compile(map)).findings).toMatchObject([
    { kind: "warning", symbol: "/S/Gone", file: "map.btm", line: 7 },
  ]);
});

test("the XSLT of a map reads as one would write it", () => {
  const links = { "/T/Item/Name": functoid("Uppercase", "/S/Line/@Code") };
  const { value } = compilerOf({ from: "S{Line*{@Code}}", to: "T{Item*{Name}}", links }).xslt("map.btm");
  expect(value).toContain(`
    <T>
      <xsl:for-each select="Line">
        <Item>
          <Name>
            <xsl:value-of select="functoid:StringUpperCase(@Code)"/>
          </Name>
        </Item>
      </xsl:for-each>
    </T>
`);
});
