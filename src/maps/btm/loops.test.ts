import { expect, test } from "vitest";
import { functoid, table } from "../test-support/drawing.ts";
import { compile, compilerOf, mapped } from "../test-support/running.ts";

const lines = {
  from: "S{Id Line*{@Kind @Qty}}",
  input: '<S><Id>7</Id><Line Kind="a" Qty="1"/><Line Kind="b" Qty="2"/></S>',
};
const isKind = (kind: string) => functoid("Equal", "/S/Line/@Kind", kind);
const nested = {
  from: "S{Box*{@Id Item*{@Qty}}}",
  input: '<S><Box Id="p"><Item Qty="1"/><Item Qty="2"/></Box><Box Id="q"><Item Qty="x"/><Item Qty="9"/></Box></S>',
};

test("MAP-04 makes one record for each source record, with fields from outside the loop", async () => {
  const links = { "/T/R/@Order": "/S/Id", "/T/R/@N": "/S/Line/@Qty" };
  expect(await mapped({ ...lines, to: "T{R*{@Order @N}}", links }, lines.input)).toBe(
    '<T><R Order="7" N="1"/><R Order="7" N="2"/></T>',
  );
});

test("MAP-04 follows the first of two unrelated loops, and warns", async () => {
  const map = { from: "S{A*{@V} B*{@V}}", to: "T{R*{@X @Y}}", links: { "/T/R/@X": "/S/A/@V", "/T/R/@Y": "/S/B/@V" } };
  expect(await mapped(map, '<S><A V="1"/><A V="2"/><B V="3"/><B V="4"/></S>')).toBe(
    '<T><R X="1" Y="3"/><R X="2" Y="3"/></T>',
  );
  expect((await compile(map)).findings).toMatchObject([{ code: "map.several-loops", kind: "warning", symbol: "/T/R" }]);
});

test("an optional record decides on its target only if no link comes from outside it", async () => {
  const map = { from: "S{Id Ship?{City}}", to: "T{R{X Y}}" };
  expect(await mapped({ ...map, links: { "/T/R/Y": "/S/Ship/City" } }, "<S/>")).toBe("<T/>");
  expect(await mapped({ ...map, links: { "/T/R/Y": "/S/Ship/City", "/T/R/X": "/S/Id" } }, "<S/>")).toBe(
    "<T><R><X/><Y/></R></T>",
  );
});

test("a field of the root takes the first value, since the root cannot repeat", async () => {
  expect(await mapped({ ...lines, links: { "/T/X": "/S/Line/@Qty" } }, lines.input)).toBe("<T><X>1</X></T>");
});

test("MAP-05 pairs levels by flattening, top down or bottom up", async () => {
  const run = (first: string, second = "None") => {
    const link = (directive: string) => ({ path: "/S/Box/Item/@Qty", attributes: `Compiler-Directive="${directive}"` });
    const links = { "/T/A/B/C/@N": link(first), "/T/A/B/C/@M": link(second) };
    return mapped({ ...nested, to: "T{A*{B*{C*{@N @M}}}}", links }, nested.input).then((xml) =>
      xml.replace(/<C N="(.)".*?>/g, "$1"),
    );
  };
  expect(await run("None")).toBe("<T><A><B>12x9</B></A></T>");
  expect(await run("TopDown")).toBe("<T><A><B>1</B><B>2</B></A><A><B>x</B><B>9</B></A></T>");
  expect(await run("BottomUp")).toBe("<T><A><B>12</B><B>x9</B></A></T>");
  expect(await run("TopDown", "BottomUp")).toBe(await run("None"));
});

test.each([
  ["X", "No", "<T><R><X>1</X></R><R><X>2</X></R></T>"],
  ["X", "Yes", "<T><R><X>1</X><X>2</X></R></T>"],
  ["X*", "No", "<T><R><X>1</X><X>2</X></R></T>"],
])("MAP-08 the loop around %s with TreatElementsAsRecords %s", async (field, option, expected) => {
  const map = {
    ...lines,
    to: `T{R*{${field}}}`,
    links: { "/T/R/X": "/S/Line/@Qty" },
    options: `TreatElementsAsRecords="${option}"`,
  };
  expect(await mapped(map, lines.input)).toBe(expected);
});

test.each([
  ["No", "<T><X>1</X><X>3</X><Y>2</Y><Y>4</Y></T>"],
  ["Yes", "<T><X>1</X><Y>2</Y><X>3</X><Y>4</Y></T>"],
])("MAP-09 PreserveSequenceOrder %s", async (option, expected) => {
  const map = {
    from: "S{(A B)}",
    to: "T{(X Y)}",
    links: { "/T/X": "/S/A", "/T/Y": "/S/B" },
    options: `PreserveSequenceOrder="${option}"`,
  };
  expect(await mapped(map, "<S><A>1</A><B>2</B><A>3</A><B>4</B></S>")).toBe(expected);
});

test("MAP-11 Looping goes through its inputs in turn, each with its own links", async () => {
  const links = { "/T/R": functoid("Looping", "/S/B", "/S/A"), "/T/R/@X": ["/S/A/@V", "/S/B/@V"], "/T/R/@Id": "/S/Id" };
  const input = '<S><Id>7</Id><A V="1"/><A V="2"/><B V="3"/></S>';
  expect(await mapped({ from: "S{Id A*{@V} B*{@V}}", to: "T{R*{@X @Id}}", links }, input)).toBe(
    '<T><R X="3" Id="7"/><R X="1" Id="7"/><R X="2" Id="7"/></T>',
  );
});

test("MAP-11 beneath Looping, only another Looping makes a loop", async () => {
  const map = { ...nested, to: "T{R*{Q*{@N}}}" };
  const links = { "/T/R": functoid("Looping", "/S/Box"), "/T/R/Q/@N": "/S/Box/Item/@Qty" };
  expect(await mapped({ ...map, links }, nested.input)).toBe('<T><R><Q N="1"/></R><R><Q N="x"/></R></T>');
  expect(
    await mapped({ ...map, links: { ...links, "/T/R/Q": functoid("Looping", "/S/Box/Item") } }, nested.input),
  ).toBe('<T><R><Q N="1"/><Q N="2"/></R><R><Q N="x"/><Q N="9"/></R></T>');
});

test("MAP-12 the first logical functoid on a record is tested on each pass, and gives a field no value", async () => {
  const links = { "/T/R": [isKind("b"), isKind("a")], "/T/R/@N": "/S/Line/@Qty", "/T/Flag": isKind("a") };
  expect(await mapped({ ...lines, to: "T{R*{@N} Flag}", links }, lines.input)).toBe('<T><R N="2"/></T>');
});

const byKind = (name: string) => ({
  "/T/R/A": functoid(name, isKind("a"), "/S/Line/@Qty"),
  "/T/R/B": functoid(name, isKind("b"), "/S/Line/@Qty"),
});

test("MAP-13 Value Mapping makes a record for each occurrence, and needs exactly the text true", async () => {
  expect(await mapped({ ...lines, to: "T{R*{A B}}", links: byKind("Value Mapping") }, lines.input)).toBe(
    "<T><R><A>1</A></R><R><B>2</B></R></T>",
  );
  const links = { "/T/X": functoid("Uppercase", functoid("Value Mapping", "/S/A", "yes")) };
  expect(await mapped({ links }, "<S><A>true</A></S>")).toBe("<T><X>YES</X></T>");
  expect(await mapped({ links }, "<S><A>True</A></S>")).toBe("<T/>");
});

test("MAP-14 Value Mapping (Flattening) gathers occurrences into one record", async () => {
  const links = byKind("Value Mapping (Flattening)");
  expect(await mapped({ ...lines, to: "T{R*{A B}}", links }, lines.input)).toBe("<T><R><A>1</A><B>2</B></R></T>");
});

test("MAP-14 flattening keeps the outer loops, and has none far beneath Looping", async () => {
  const big = functoid(
    "Value Mapping (Flattening)",
    functoid("Greater Than", "/S/Box/Item/@Qty", "1"),
    "/S/Box/Item/@Qty",
  );
  expect(await mapped({ ...nested, to: "T{R*{@N}}", links: { "/T/R/@N": big } }, nested.input)).toBe(
    '<T><R N="2"/><R N="9"/></T>',
  );
  const links = { "/T/R": functoid("Looping", "/S/Box"), "/T/R/Q/@N": big };
  expect(await mapped({ ...nested, to: "T{R*{Q{@N}}}", links }, nested.input)).toBe(
    '<T><R><Q/></R><R><Q N="x"/></R></T>',
  );
});

test("F10 MAP-15 a gated table turns filled columns into rows", async () => {
  const slots = [1, 2, 3, 4, 5];
  const rows = slots.map((n) => [functoid("Logical String", `/S/Row/Code${n}`), `/S/Row/Code${n}`, `/S/Row/Qty${n}`]);
  const from = `S{Row*{${slots.map((n) => `Code${n} Qty${n}`).join(" ")}}}`;
  const input = `<S><Row>${slots.map((n) => `<Code${n}>${n % 3 === 2 ? "" : `c${n}`}</Code${n}><Qty${n}>${n}0</Qty${n}>`).join("")}</Row></S>`;
  const run = (grid: ReturnType<typeof table>) => {
    const column = (n: string) => functoid("Table Extractor", grid, n);
    return mapped(
      { from, to: "T{R*{@Code @Qty}}", links: { "/T/R": grid, "/T/R/@Code": column("2"), "/T/R/@Qty": column("3") } },
      input,
    );
  };
  expect(await run(table("/S/Row", rows, true))).toBe(
    '<T><R Code="c1" Qty="10"/><R Code="c3" Qty="30"/><R Code="c4" Qty="40"/></T>',
  );
  expect((await run(table("/S/Row", rows))).match(/<R /g)).toHaveLength(5);
});

test("MAP-16 Iteration counts passes, and Record Count the whole document", async () => {
  const links = { "/T/R/@N": functoid("Iteration", "/S/Box"), "/T/R/@Of": functoid("Record Count", "/S/Box/Item") };
  expect(await mapped({ ...nested, to: "T{R*{@N @Of}}", links }, nested.input)).toBe(
    '<T><R N="1" Of="4"/><R N="2" Of="4"/></T>',
  );
});

test("MAP-17 Index goes from the innermost loop outward", async () => {
  const pick = (...positions: Parameters<typeof functoid>[1][]) => functoid("Index", "/S/Box/Item/@Qty", ...positions);
  const links = {
    "/T/X": pick("1", "2"),
    "/T/Y": pick("3", "1"),
    "/T/Z": pick(functoid("Addition", "1", "1"), "1"),
    "/T/R/@N": pick("2"),
  };
  expect(await mapped({ ...nested, to: "T{X Y Z R*{@N}}", links }, nested.input)).toBe(
    '<T><X>x</X><Y/><Z>2</Z><R N="2"/><R N="9"/></T>',
  );
});

test.each([
  ["Sum", "12", "3", "9"],
  ["Average", "4", "1.5", "9"],
  ["Minimum", "1", "1", "9"],
  ["Maximum", "9", "2", "9"],
  ["Concatenate", "12x9", "12", "x9"],
])("MAP-19 MAP-20 Cumulative %s over the message and over each parent", async (kind, all, first, second) => {
  const total = (...scope: string[]) => functoid(`Cumulative ${kind}`, "/S/Box/Item/@Qty", ...scope);
  const links = { "/T/@All": total(), "/T/R/@N": total("1"), "/T/R/@Up": total("2") };
  expect(await mapped({ ...nested, to: "T{@All R*{@N @Up}}", links }, nested.input)).toBe(
    `<T All="${all}"><R N="${first}" Up="${all}"/><R N="${second}" Up="${all}"/></T>`,
  );
  expect(await mapped({ ...nested, to: "T{@All R*{@N @Up}}", links }, "<S/>")).toBe('<T All=""/>');
});

test.each(["0", "1"])("a total with scope %s is worked out once, before the loop that uses it", (scope) => {
  const share = functoid("Division", "/S/Box/Item/@Qty", functoid("Cumulative Sum", "/S/Box/Item/@Qty", scope));
  const xslt = compilerOf({ ...nested, to: "T{R*{@N}}", links: { "/T/R/@N": share } }).xslt("map.btm").value!;
  expect(xslt).toMatch(/GetCumulativeSum[^]*<xsl:for-each select="Item">\s*<R>/);
});
