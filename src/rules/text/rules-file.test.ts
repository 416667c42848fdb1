import fc from "fast-check";
import { expect, test } from "vitest";
import { xmlName } from "../../xml/index.ts";
import { objectFact, xmlFact } from "../facts/typed-facts.ts";
import { faultsIn, fixture, policyOf } from "../test-support/policies.ts";

const head = `policy P 1.0
fact a: object A
  n: int
  big: long
  price: decimal
  ratio: double
  name: string
  day: datetime
  city: string at "address.city"
  out: object
`;
const sample = {
  n: 7,
  big: 2 ** 40,
  price: 0.1,
  ratio: 0.5,
  name: "Ada",
  day: "2026-03-01T10:30:00",
  address: { city: "Oslo" },
};

function valueOf(expression: string): unknown {
  const a = objectFact("A", { ...sample, out: undefined, twice: (n: number) => 2 * n });
  policyOf(`${head}rule R then a.out = ${expression}`).execute([a]);
  return a.value.out;
}

test.each([
  ["1 + 2 * 3 - -1", 8],
  ["a.n / 2", 3],
  ["round(a.n / 3.0, 2)", 2.33],
  ["round(a.price + 0.025, 2)", 0.13],
  ["round(-2.5, 0)", -3],
  ["-a.n % 4", -3],
  ["a.n / 2.0", 3.5],
  ["a.price + 0.2", 0.3],
  ["a.ratio * a.n", 3.5],
  ["a.big * 2", 2 ** 41],
  ['a.name + " of " + a.city', "Ada of Oslo"],
  ['"No. " + a.n', "No. 7"],
  ['a.n == "7"', true],
  ["a.price == 0.10", true],
  ['a.name < "bob"', true],
  ["a.n between 1 and 7 and a.n not in (1, 2)", true],
  ["not a.n in 8 to 9", true],
  ['a.day > "2026-03-01"', true],
  ['"2026-03-01T10:00:00Z" as datetime == "2026-03-01T12:00:00+02:00"', true],
  ["year(a.day) * 100 + month(a.day)", 202603],
  ['a.name matches "^[A-C]"', true],
  ['findFirst(a.name, "d.")', "da"],
  ["power(2, 10)", 1024],
  ["exists a.city and not exists a.out", true],
  ["a.name != null", true],
  ["a.twice(a.n) + 1", 15],
])("%s is %s", (expression, value) => expect(valueOf(expression)).toBe(value));

test.each([
  ["a.n / (a.n - 7)", "System.DivideByZeroException"],
  ["a.n * 2000000000", "System.OverflowException"],
  ["a.thrice(1)", "This A has no method thrice."],
  ["a.out", "There is no field out in this A."],
])("%s fails, and names its rule", (expression, why) => {
  expect(() => valueOf(expression)).toThrow(`The rule "R" of P 1.0 failed. ${why}`);
});

test.each([
  ["rule R when a.nam == 1 then", 'Rule "R": There is no field a.nam. Did you mean "name"?'],
  ["rule R when order.n == 1 then", 'Rule "R": There is no fact or vocabulary called order.'],
  ["rule R when a.n > 1 && a.n < 5 then", 'Rule "R": Expected "then", but there is &. Write and.'],
  ["rule R then a.n += 1", 'Rule "R": Expected "=" or ".", but there is +. Write it in full: x = x + 1.'],
  ["rule R then a.n = 1 // one", 'Rule "R": Expected a value, but there is /. A comment starts with #.'],
  ["rule R then a.n = 1 else a.n = 2", 'Rule "R": There is no fact or vocabulary called else. Write a second rule'],
  ["rule R when a.n = 1 then", 'Rule "R": Write == to compare.'],
  ['rule R when a.n == "many" then', 'Rule "R": "many" cannot be used here. Its text is not a valid int.'],
  ["rule R when a.day > 1 then", 'Rule "R": > cannot be used on a value of type DateTime and one of type int.'],
  ['rule R when a.name matches "(" then', 'Rule "R": "(" cannot be used here.'],
  ["rule R when yaer(a.day) > 1 then", 'Rule "R": There is no function yaer. Did you mean "year"?'],
  ['rule R then a.name = "open', "This text has no closing quote on its line."],
  ["rule R then rule R then", 'There are two rules called "R".'],
  ["fact b: object B x: money", "There is no type money."],
  ['fact b: object B x: int at "__proto__.x" rule R then b.x = 1', 'Rule "R": __proto__.x is part of every object'],
  ['fact b: xml xpath "/p:Order"', "The prefix p is not declared."],
  ["fact b: class Shop.Absent rule R then b.Go()", 'Rule "R": The application has no source for Shop.Absent.Go.'],
  ['table "lost.csv"', "There is no file lost.csv."],
])("%s is refused at its line", (text, message) => {
  expect(faultsIn(head + text)).toEqual([expect.stringContaining(`11: ${message}`)]);
});

test("one check finds the faults of every rule", () => {
  expect(faultsIn(`${head}rule One when a.x > 1 then\nrule Two then\n  a.y = 1\nrule Three then a.n = 1`)).toEqual([
    expect.stringContaining('11: Rule "One"'),
    expect.stringContaining('13: Rule "Two"'),
  ]);
});

test("what a rule writes into a document stays text, and the rest of the document stays as it was", () => {
  const policy = policyOf('policy P 1.0 fact o: xml at "/O" A: string B: string at "@b" rule R then o.A = o.B');
  const document = xmlFact('<O b="&lt;x>&amp;">\n  <!-- kept -->\n  <A/>\n</O>');
  policy.execute([document]);
  expect(document.bytes.toString()).toMatch(/>\n {2}<!-- kept -->\n {2}<A>&lt;x&gt;&amp;<\/A>\n<\/O>$/);
});

test("any damage to a file gives findings, and never a crash", () => {
  const text = fixture("behaviour.rules").toString().slice(0, 2500);
  const place = fc.nat(text.length);
  fc.assert(
    fc.property(place, fc.nat(12), place, fc.nat(12), (at, removed, from, copied) => {
      const damaged = text.slice(0, at) + text.slice(from, from + copied) + text.slice(at + removed);
      for (const fault of faultsIn(damaged)) expect(fault).toMatch(/^\d+: /);
    }),
    { seed: 9, numRuns: 300 },
  );
});

test("a field behind many siblings is found, also after it has been added", () => {
  const document = xmlFact(`<O>${"<Line>2</Line>".repeat(100)}</O>`);
  const policy = policyOf(`policy P 1.0 fact o: xml at "/O" Total: int fact line: xml at "/O/Line" Own: int at "."
    rule Sum when exists o.Total then o.Total = o.Total + line.Own`);
  expect(policy.execute([document]).fired).toEqual([]);
  const root = document.node.firstChild!;
  root.insert(root.document.create(root.type, xmlName("Total"))).text = "1";
  policy.execute([document]);
  expect(document.toString()).toContain("<Total>201</Total>");
});
