import fc from "fast-check";
import { expect, test } from "vitest";
import { blocks, WaybillError } from "../base/index.ts";
import { external, functoid, mapText, partsTree, schemaText, script, table } from "./test-support/drawing.ts";
import { compile, compilerOf, mapOf, mapped, resultsOf, type Project } from "./test-support/running.ts";

const stylesheet = (body: string, attributes = 'version="1.0"') =>
  `<xsl:stylesheet ${attributes} xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:output omit-xml-declaration="yes"/>
  <xsl:template match="/">${body}</xsl:template></xsl:stylesheet>`;
const csharp = (code: string, ...inputs: string[]) => script("CSharp", code, ...inputs);
const input = "<S><A> ab12 </A></S>";

test("F11 MAP-23 inline C# runs as it is", async () => {
  const code = "// public string Old(string s) {\npublic string Clean(string s) { return s.Trim().ToUpper(); }";
  const project = { links: { "/T/X": csharp(code, "/S/A") } };
  expect(await mapped(project, input)).toBe("<T><X>AB12</X></T>");
  expect((await mapOf(project)).runsUserCode).toBe(true);
});

test("F11 a script that cannot run is a finding by functoid, target node, line and symbol", async () => {
  const code = "public string Read(string s)\n{\n  return Acme.Settings.Get(s);\n}";
  const { value, findings } = await compile({ links: { "/T/X": csharp(code, "/S/A") } });
  expect(value).toBeUndefined();
  expect(findings).toMatchObject([
    { kind: "needs-code", file: "map.btm", line: 10, symbol: expect.stringContaining("Acme") },
  ]);
  expect(findings[0]!.message).toMatch(/^Scripting functoid 1 on page "Main", for \/T\/X: /);
});

test("a script that throws names its map and its function", async () => {
  const failure = mapped(
    { links: { "/T/X": csharp("public int Count(string s) { return int.Parse(s); }", "/S/A") } },
    input,
  );
  await expect(failure).rejects.toMatchObject({
    file: "map.btm",
    line: 8,
    message: expect.stringMatching(/The map map .* Count threw .*FormatException/),
  });
});

test("MAP-23 scripts share their variables for one run, and the first of a name stands for all", async () => {
  const links = {
    "/T/X": csharp("// { return 1; }\npublic int Next()"),
    "/T/Y": csharp("public int Next() { return ++count; }"),
    "/T/Z": csharp("public int Next() { return 0; }"),
  };
  const map = await mapOf({ to: "T{X Y Z}", links, unlinked: [csharp("int count = 10;")] });
  for (let run = 0; run < 2; run++)
    expect(await resultsOf(map, [input])).toEqual(["<T><X>11</X><Y>12</Y><Z>13</Z></T>"]);
});

test.each([
  ["Yes", "<T><Y>1</Y></T>"],
  ["No", "<T><Y>2</Y></T>"],
])("MAP-09 with OptimizeValueMapping %s", async (option, expected) => {
  const next = csharp("int count; public int Next() { return ++count; }");
  const links = { "/T/X": functoid("Value Mapping", "/S/A", next), "/T/Y": next };
  expect(await mapped({ to: "T{X Y}", links, options: `OptimizeValueMapping="${option}"` }, input)).toBe(expected);
});

test.each([
  ["VbNet", "Public Function Rank(s As String) As String\nEnd Function"],
  ["JScript", "function Rank(s) { return s; }"],
])("MAP-23 inline %s is a finding", async (language, code) => {
  const { findings } = await compile({ links: { "/T/X": script(language, code, "/S/A") } });
  expect(findings).toMatchObject([
    { kind: "unsupported", symbol: "Rank", message: expect.stringMatching(/functoid 1 .* \/T\/X/) },
  ]);
});

test("MAP-24 inline XSLT and call templates make their nodes, with BizTalk's prefixes and functions", async () => {
  const template =
    '<xsl:template name="Pair"><xsl:param name="a"/><xsl:param name="b"/><ns0:Y><xsl:value-of select="concat($b, $a)"/></ns0:Y></xsl:template>';
  const links = {
    "/T/X": script("Xslt", '<ns0:X><xsl:value-of select="userCSharp:StringUpperCase(string(s0:A))"/></ns0:X>'),
    "/T/Y": script("XsltCallTemplate", template, "/S/A", "-"),
  };
  const files = { "source.xsd": schemaText("S{A}", "urn:s"), "target.xsd": schemaText("T{X{Z=1} Y}", "urn:t") };
  expect(await mapped({ files, links }, '<S xmlns="urn:s"><A>a</A></S>')).toBe(
    '<ns0:T xmlns:ns0="urn:t"><ns0:X>A</ns0:X><ns0:Y>-a</ns0:Y></ns0:T>',
  );
});

test("an XPath functoid uses BizTalk's prefixes too", async () => {
  const project = {
    files: { "source.xsd": schemaText("S{A*}", "urn:s") },
    links: { "/T/X": functoid("XPath", "s3:A[last()]") },
  };
  expect(await mapped(project, '<S xmlns="urn:s"><A>1</A><A>2</A></S>')).toBe("<T><X>2</X></T>");
});

test("a fault in inline XSLT is placed in the map", async () => {
  const { findings } = await compile({ links: { "/T/X": script("Xslt", '<X>\n<xsl:value-of select="a b"/></X>') } });
  expect(findings).toMatchObject([
    { kind: "invalid", file: "map.btm", line: 8, message: expect.stringContaining("/T/X") },
  ]);
});

const helper = "namespace Acme { public class Codes { public string Tidy(string s) { return s.Trim(); } } }";

test("MAP-23 an external method runs from its source or a stand-in, and is otherwise a finding", async () => {
  const links = { "/T/X": external("Acme.Codes", "Tidy", "/S/A") };
  expect(await mapped({ links, files: { "Codes.cs": helper } }, input)).toBe("<T><X>ab12</X></T>");
  const asClass = class {
    Tidy(text: string) {
      return text.length;
    }
  };
  const asType = { name: "Acme.Codes", members: { "static int Tidy(string)": (text: string) => text.length } };
  for (const standIn of [asClass, new asClass(), asType]) {
    expect(await mapped({ links, standIns: { "Acme.Codes": standIn } }, input)).toBe("<T><X>6</X></T>");
  }
  for (const standIns of [{}, { "Acme.Codes": { Other() {} } }]) {
    const { findings } = await compile({ links, standIns });
    expect(findings).toMatchObject([
      { kind: "needs-code", symbol: "Acme.Codes.Tidy", message: expect.stringContaining("/T/X") },
    ]);
  }
});

test("a custom functoid's stand-in must be a function that answers at once", async () => {
  const run = (standIn: unknown) =>
    mapped({ links: { "/T/X": functoid("10000", "/S/A", "!") }, standIns: { 10000: standIn } }, input);
  expect(await run((text: string, end: string) => text.trim() + end)).toBe("<T><X>ab12!</X></T>");
  await expect(run({})).rejects.toThrow("does not export a function");
  await expect(run(() => Promise.reject(new Error("late")))).rejects.toThrow("without waiting");
  await expect(run(() => JSON.parse("{"))).rejects.toThrow(/\/T\/X: The stand-in for functoid 10000 threw/);
});

test("MAP-25 MAP-26 custom XSLT replaces the links, and its extension XML binds classes", async () => {
  const files = {
    "xslt/own.xsl": stylesheet(
      '<Own><xsl:value-of select="c:Tidy(/S/A)"/></Own>',
      'version="1.0" xmlns:c="urn:c" exclude-result-prefixes="c"',
    ),
    "ext.xml":
      '<ExtensionObjects><ExtensionObject Namespace="urn:c" AssemblyName="Acme" ClassName="Acme.Codes"/></ExtensionObjects>',
    "Codes.cs": helper,
  };
  const custom = '<CustomXSLT XsltPath=".\\XSLT\\Own.xsl" ExtObjXmlPath="C:\\Dev\\Orders\\ext.xml"/>';
  expect(await mapped({ links: { "/T/X": "/S/A" }, custom, files }, input)).toBe("<Own>ab12</Own>");
  expect((await compile({ custom })).findings).toMatchObject([{ code: "map.missing-file" }]);
});

test("MAP-25 XSLT 3.0 for Saxon is a finding", async () => {
  const project = {
    custom: '<CustomXSLT XsltPath="own.xsl"/>',
    files: { "own.xsl": stylesheet("<T/>", 'version="3.0"') },
  };
  const { findings } = await compile({ ...project, options: 'XsltEngine="{Saxon}"' });
  expect(findings).toMatchObject([{ kind: "unsupported", symbol: "XSLT 3.0", file: "own.xsl" }]);
});

test("a bare stylesheet is a map of the types that it is given", async () => {
  const { value } = await compilerOf({ files: { "own.xsl": stylesheet("<T/>") } }).compile("own.xsl", {
    source: "S",
    target: "T",
  });
  expect(await resultsOf(value!, [input])).toEqual(["<T />"]);
  await expect(resultsOf(value!, ["<Other/>"])).rejects.toMatchObject({ code: "map.wrong-input" });
});

test("MAP-27 a map takes and gives several messages", async () => {
  const [first, second] = [
    ["a.xsd", "urn:a", "A"],
    ["b.xsd", "urn:b", "B"],
  ] as const;
  const map = await mapOf({
    files: { "a.xsd": schemaText("A{V}", "urn:a"), "b.xsd": schemaText("B{V}", "urn:b") },
    sourceTree: partsTree("Input", [first, second]),
    targetTree: partsTree("Output", [second, first]),
    links: {
      "/Root/OutputMessagePart_0/B/V": "/Root/InputMessagePart_0/A/V",
      "/Root/OutputMessagePart_1/A/V": script(
        "Xslt",
        '<ns2:V><xsl:value-of select="InputMessagePart_1/s7:B/s7:V"/></ns2:V>',
      ),
    },
  });
  expect(map).toMatchObject({ sourceTypes: ["urn:a#A", "urn:b#B"], targetTypes: ["urn:b#B", "urn:a#A"] });
  const [a, b] = [
    '<?xml version="1.0"?><A xmlns="urn:a"><V>é</V></A>',
    Buffer.from('\ufeff<B xmlns="urn:b"><V>2</V></B>', "utf16le"),
  ];
  expect(await resultsOf(map, [a, b])).toEqual([
    expect.stringMatching(/^<ns1:B [^>]*xmlns:ns1="urn:b"[^>]*><ns1:V>é<\/ns1:V><\/ns1:B>$/),
    expect.stringMatching(/^<ns2:A [^>]*xmlns:ns2="urn:a"[^>]*><ns2:V>2<\/ns2:V><\/ns2:A>$/),
  ]);
  await expect(resultsOf(map, [b, a])).rejects.toThrow("takes urn:a#A, but its input 1 is urn:b#B");
  await expect(resultsOf(map, [a])).rejects.toMatchObject({ code: "map.input-count" });
});

test.each<[string, Project]>([
  ["map.functoid-inputs", { links: { "/T/X": functoid("String Left", "/S/A") } }],
  ["map.functoid-inputs", { links: { "/T/X": functoid("Record Count", "3") } }],
  ["map.functoid-inputs", { links: { "/T/X": functoid("Table Extractor", table("/S/A", [["1"]]), "1") } }],
  ["map.functoid-output", { links: { "/T/X": functoid("Size", script("Xslt", "<X/>")) } }],
  ["map.empty-script", { links: { "/T/X": functoid("Scripting") } }],
  [
    "map.functoid-cycle",
    {
      files: {
        "map.btm": mapText({ links: { "/T/X": functoid("Size", "/S/A") } }).replace(
          /LinkFrom="\/[^"]*"/,
          'LinkFrom="1"',
        ),
      },
    },
  ],
  ["schema.not-found", { sourceTree: '<Reference Location="Acme.Order"/>' }],
  ["map.no-schema", { targetTree: "" }],
  ["map.not-a-map", { files: { "map.btm": "<other/>" } }],
])("a broken map gives %s", async (code, project) => {
  const { value, findings } = await compile(project);
  expect(value).toBeUndefined();
  expect(findings).toContainEqual(expect.objectContaining({ code, kind: "invalid", file: "map.btm" }));
});

test("functoids that are each used twice compile and run in linear time", async () => {
  let doubled = functoid("Size", "/S/A");
  for (let level = 0; level < 40; level++) doubled = functoid("Addition", doubled, doubled);
  expect(await mapped({ links: { "/T/X": doubled } }, input)).toBe(`<T><X>${6 * 2 ** 40}</X></T>`);
});

test("a mutated map gives findings or a map, and never a crash", async () => {
  const grid = table("/S/Line", [["/S/Line/@Qty", functoid("Logical Numeric", "/S/A")]], true);
  const kept = functoid(
    "Value Mapping (Flattening)",
    functoid("IsNil", "/S/A"),
    functoid("Index", "/S/Line/@Qty", "1"),
  );
  const links = {
    "/T/X": [functoid("Cumulative Sum", functoid("Round", "/S/Line/@Qty"), "1"), kept, functoid("Nil Value")],
    "/T/R": [grid, functoid("Looping", "/S/Line", "/S/A"), functoid("Logical Existence", "/S/A")],
    "/T/R/@N": [functoid("Table Extractor", grid, "1"), functoid("Record Count", "/S/Line")],
    "/T/Y": [script("Xslt", "<Y/>"), functoid("Mass Copy", "/S/Line"), "/S/A", "k"],
  };
  const text = mapText({ links, options: 'PreserveSequenceOrder="Yes"' });
  const values = [...text.matchAll(/="([^"]*)"/g)];
  const others = [...values.map((match) => match[1]!), "", "0", "-1", "1e9", "'", "260", "524", "702", "707"];
  const mutation = fc.tuple(fc.nat(values.length - 1), fc.constantFrom(...others));
  await fc.assert(
    fc.asyncProperty(fc.array(mutation, { minLength: 1, maxLength: 6 }), async (mutations) => {
      const changed = new Map(mutations.map(([index, value]) => [values[index]!.index, value]));
      const mutated = text.replace(/="[^"]*"/g, (whole, at: number) =>
        changed.has(at) ? `="${changed.get(at)}"` : whole,
      );
      const { value, findings } = await compile({
        from: "S{A?! Line*{@Qty}}",
        to: "T{X! (R*{@N} Y)}",
        files: { "map.btm": mutated },
      });
      expect(findings.some(blocks)).toBe(value === undefined);
      if (!value) return;
      await resultsOf(value, ['<S><A>1</A><Line Qty="2"/></S>']).catch((error: unknown) =>
        expect(error).toBeInstanceOf(WaybillError),
      );
    }),
    { seed: 5, numRuns: 250 },
  );
});
