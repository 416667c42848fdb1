import { expect, test } from "vitest";
import { objectFact } from "../facts/typed-facts.ts";
import { catalogOf, faultsIn, policyOf } from "../test-support/policies.ts";

const policy = (options = "") => `policy P 1.0
fact order: object Order
  Region: string
  Total: decimal
  Day: datetime
  Rush: bool
  Discount: decimal
table "t.csv" ${options}`;

const orders = [
  ["EU", 1500.5],
  ["EU", 1500.49],
  ["NO", 100],
  ["US", 5],
] as const;

function discounts(csv: string | Buffer, options?: string): unknown[] {
  const facts = orders.map(([Region, Total]) =>
    objectFact("Order", { Region, Total, Day: "2026-03-02", Rush: true, Discount: -1 }),
  );
  policyOf(policy(options), { "t.csv": csv }).execute(facts);
  return facts.map(({ value }) => value.Discount);
}

const clean = `when order.Region,when order.Total,then order.Discount
EU,>= 1500.5,0.125
EU | NO,100..2000,0.05
,,0
`;

test.each([
  ["as a program writes it", clean],
  ["with exponents", clean.replace("0.125", "1.25E-01").replace("2000", "2E+03")],
  ["with a byte order mark and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
  ["with currency formats", clean.replace("1500.5", "$1500.50").replace("100..2000", "($100.00)..$2000")],
  [
    "in euros, with German truth values",
    "when order.Region;when order.Total >=;when order.Rush;then order.Discount\n;;FALSCH;1\nEU;1.500,50 €;WAHR;0,125\n;100,00 €;;0,05\n;;;0",
  ],
  ["in UTF-16 with tabs", Buffer.from(`\uFEFF${clean.replaceAll(",", "\t")}`, "utf16le")],
  [
    "with semicolons, decimal commas, a title and empty rows",
    'Discounts, 2026;;\n;;\nWhen Order.region;when order.Total;then order.Discount;\nEU;≥ 1.500,50;12,5%;\n\n"EU|NO";100 .. 2 000;0,05;\n-;-;0;\n;;\n',
  ],
  [
    "with names, notes, quoted numbers and operators in its headings",
    `sep=,\nRule,when order.Region,when order.Total >=,when order.Day >,when order.Rush,then order.Discount,Note\nBig,EU,"1,500.50",1.3.2026,YES,0.125,"for ""key"" accounts"\nNear,<> US,,2026-3-1 9:00,,5%,\nRest,,,,,0`,
  ],
])("a table %s gives each order the first row that fits", (_, csv) => {
  expect(discounts(csv)).toEqual([0.125, 0.05, 0.05, 0]);
});

test("with all, every row that fits fires in turn", () => {
  expect(discounts(clean.replace(",,0\n", ""), "all")).toEqual([0.05, 0.05, 0.05, -1]);
});

test("a table in a Windows code page loads once the policy names that", () => {
  const csv = Buffer.from(`Rabatte für 2026\n${clean}`, "latin1");
  expect(faultsIn(policy(), { "t.csv": csv })).toEqual([expect.stringContaining('Save it as "CSV UTF-8"')]);
  expect(discounts(csv, 'encoding "windows-1252"')).toEqual([0.125, 0.05, 0.05, 0]);
});

test("a workbook is refused as one", () => {
  expect(faultsIn(policy().replace("t.csv", "t.xlsx"), { "t.xlsx": "PK" })).toEqual([
    expect.stringContaining("is a workbook"),
  ]);
});

test("a text with commas loads, with a warning that it is no list", () => {
  const csv = 'when order.Region,then order.Discount\n"EU, NO",1\n"""Acme, Inc.""",2';
  const { value, findings } = catalogOf({ "a.rules": policy(), "t.csv": csv }).read("a.rules");
  expect(value?.policies[0]?.rules).toHaveLength(2);
  expect(findings).toMatchObject([{ code: "rules.one-text", kind: "warning", file: "t.csv", line: 2 }]);
});

test("a number that could be thousands is refused until the policy says which", () => {
  const csv = "when order.Total >;then order.Discount\n1,500;1";
  expect(faultsIn(policy(), { "t.csv": csv })).toEqual([
    expect.stringContaining('"1,500" could be a fraction or thousands'),
  ]);
  expect(discounts(csv, 'decimal ","')).toEqual([1, 1, 1, 1]);
  expect(discounts(csv, 'decimal "."')).toEqual([1, 1, -1, -1]);
});

test.each([
  ["Region,Discount\nEU,1", "1: The table has no header."],
  ["when order.Regio,then order.Discount\nEU,1", '1: There is no field order.Regio. Did you mean "Region"?'],
  ["Region,then order.Discount\nEU,1", '1: The heading "Region" is not'],
  ["when order.Total,then order.Discount\n5 kg,1", '2: Rule "t 1", column "when order.Total": "5 kg" is not a number.'],
  ["when order.Total,then order.Discount\n€5,1\n$6,1", '"$6" is not in €, as the others are.'],
  ["when order.Total,then order.Discount\n5€50,1", '"5€50" is not a number.'],
  ["when order.Total,then order.Discount\n10-20,1", "A range is written 10..20."],
  ["when order.Total,then order.Discount\n20..10,1", "Write the lower end first."],
  ["when order.Day,then order.Discount\n2026-02-01..2026-01-01,1", "Write the lower end first."],
  ["when order.Total,then order.Discount\n10..,1", "Give it both ends"],
  ["when order.Total,then order.Region\n1,#N/A", '"#N/A" is not a value.'],
  ["when order.Region,then order.Discount\n#REF!,1", '"#REF!" is not a value.'],
  ["when order.Day,then order.Discount\n01/02/2026,1", '"01/02/2026" could have the day or the month first.'],
  ["when order.Region,then order.Discount\nEU,0,5", '2: Rule "t 1", column 3: "5" has no heading.'],
  ["when order.Total;then order.Discount\n1,5;0.25", '"0.25" is not a number with "," as its decimal mark'],
  ["when order.Region,then order.Discount\nEU,1\nTotal,1", '3: Rule "t 2" looks like a row of totals.'],
  ["when order.Region,then order.Discount\n-,-\nEU,1", '2: Rule "t 1" fits everything, so no row below it could fire.'],
  ["when order.Region,then order.Discount\nEU,1\nLast changed in May", '3: Rule "t 2" sets nothing.'],
])("%j says why it cannot load", (csv, message) => {
  expect(faultsIn(policy(), { "t.csv": csv })).toEqual([expect.stringContaining(message)]);
});
