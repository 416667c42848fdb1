import fc from "fast-check";
import { expect, test } from "vitest";
import { differencesBetween } from "./differences.ts";
import { Outliner } from "./outline.ts";
import { pairByContent, pairByName, sketchOf } from "./pairing.ts";
import type { RuleOptions } from "./rules.ts";

const read = (text: string | Buffer, rules: RuleOptions = {}) => new Outliner(rules).read(Buffer.from(text));
const causes = (expected: string | Buffer, actual: string | Buffer, rules?: RuleOptions) =>
  differencesBetween(read(expected, rules), read(actual, rules)).map(({ cause, path }) => `${cause} ${path}`);
const id = (digit: string) => "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx".replaceAll("x", digit);

test.each([
  ['<p:A xmlns:p="u" x="1" y="2">\n <B>é</B>\n</p:A>', '<q:A y="2" xmlns:q="u" x="1"><B>&#233;</B></q:A>', []],
  [Buffer.from("\ufeff<A>é</A>", "utf16le"), "<A>é</A>", []],
  ["<A><B>1.50</B></A>", "<A><B>1.5</B></A>", ["number format /A/B"]],
  ["<A>12345678901234567891</A>", "<A>12345678901234567892</A>", ["value /A"]],
  ["<A><B>1</B><B>2</B><B>3</B></A>", "<A><B>2</B><B>3</B></A>", ["missing /A/B[1]"]],
  ["<A><B/><C/></A>", "<A><C/><B/></A>", ["order /A"]],
  ['<A xmlns="u"><B>1</B></A>', '<A xmlns="v"><B>1</B></A>', ["namespace /A"]],
  ["<A><B> </B></A>", '<A z=""><B/></A>', ["white space /A/B", "extra /A/@z"]],
  ["<A>2024-01-01T01:00:00+01:00</A>", "<A>2024-01-01T00:00:00Z</A>", ["time format /A"]],
  ["<A/>", "<A>", ["format /"]],
  ['{"a":1,"b":[1,2]}', '{ "b": [1, 2], "a": 1 }', []],
  [
    '{"a":1,"b":[{"c":9007199254740993}]}',
    '{"a":"1","b":[{"c":9007199254740992}]}',
    ["JSON type /a", "value /b/item/c"],
  ],
  ["a;1\r\nb;2\r\n", "a;1\r\nb;3\r\n", ["value /line[2]/field2"]],
  ["a;1\r\n", "a;1\n", ["line ends /line/@ending"]],
  ["a;1", '"a";1', ["quotes /line/field1"]],
  ["<A>\u00e9</A>", "<A>e\u0301</A>", ["encoding /A"]],
  ["a;1", "a,1", ["value /line/@delimiter"]],
  [Buffer.from("Malm\xf6", "latin1"), "Malmö", ["encoding /line/field1"]],
])("%s against %s", (expected, actual, wanted) => expect(causes(expected, actual)).toEqual(wanted));

test("rules leave out paths, ids, times and patterns, and nothing else", () => {
  const order = (n: string, total: string) =>
    `<O id="${id(n)}"><H><At>2024-01-0${n}T10:00:0${n}Z</At><By>${n}</By></H><Ref>B-${n}</Ref><T>${total}</T></O>`;
  expect(causes(order("1", "5"), order("2", "5"))).toEqual([
    "id /O/@id",
    "timestamp /O/H/At",
    "value /O/H/By",
    "value /O/Ref",
  ]);
  const rules = { ignoreIds: true, ignoreTimes: true, ignore: ["ns0:By"], mask: ["B-\\d"] };
  expect(causes(order("1", "5"), order("2", "6"), rules)).toEqual(["value /O/T"]);
});

test("any two texts that are not XML or JSON differ exactly when their bytes do", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab,;|~ \r\n".split("")), maxLength: 6 });
  fc.assert(
    fc.property(text, text, (one, other) => (causes(one, other).length === 0) === (one === other)),
    { seed: 1, numRuns: 500 },
  );
});

test("names pair whatever their case and extension, unless that is ambiguous", () => {
  expect(pairByName(["a/17.XML", "b.1.xml", "c.xml"], ["a/17.csv", "b.2.xml", "c.txt", "c.dat"]).pairs).toEqual([
    ["a/17.XML", "a/17.csv"],
  ]);
});

test("files named by ids pair by their rarest values", () => {
  const sketches = (side: string, total: number) =>
    new Map(
      Array.from({ length: 200 }, (_, n) => {
        const { root } = read(`<O><Kind>x</Kind><No>${n}</No><Total>${total}</Total></O>`);
        return [`${side}${n}`, sketchOf(root)];
      }),
    );
  const { pairs } = pairByContent(sketches("e", 1), new Map([...sketches("a", 2)].reverse()));
  expect(pairs.filter(([one, other]) => one.slice(1) === other.slice(1))).toHaveLength(200);
});
