import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { functoid, mapText, schemaText, script, table, type Drawing } from "../../src/maps/test-support/drawing.ts";

const source =
  "Order{Id Customer{Name City} Lines{Line*{@Number:short Sku Note? Quantity:short Price:short}} Currency}";
const target = "Invoice{Reference Buyer Total Count Items{Item*{@Position Code Text Amount Currency}}}";
const line = (field: string): string => `/Order/Lines/Line/${field}`;
const item = (field: string): string => `/Invoice/Items/Item/${field}`;
const amount = functoid("Multiplication", line("Quantity"), line("Price"));
const isLarge = functoid("Greater Than", line("Quantity"), line("Price"));
const grid = table("/Order/Lines/Line", [
  ["quantity", line("Quantity")],
  ["price", line("Price")],
]);

const drawings: Record<string, NonNullable<Drawing["links"]>> = {
  links: {
    "/Invoice/Reference": "/Order/Id",
    "/Invoice/Buyer": "/Order/Customer/Name",
    [item("@Position")]: line("@Number"),
    [item("Code")]: line("Sku"),
    [item("Text")]: line("Note"),
    [item("Amount")]: line("Price"),
  },
  functoids: {
    "/Invoice/Buyer": functoid("String Concatenate", "/Order/Customer/Name", ", ", "/Order/Customer/City"),
    [item("@Position")]: functoid("Iteration", "/Order/Lines/Line"),
    [item("Code")]: functoid("Uppercase", functoid("String Left", line("Sku"), "4")),
    [item("Text")]: functoid("String Concatenate", line("Sku"), "-", line("Note")),
    [item("Amount")]: amount,
  },
  conditions: {
    "/Invoice/Items/Item": functoid("Logical String", line("Sku")),
    [item("Code")]: line("Sku"),
    [item("Text")]: [
      functoid("Value Mapping", isLarge, "large"),
      functoid("Value Mapping", functoid("Logical NOT", isLarge), "small"),
    ],
  },
  totals: {
    "/Invoice/Total": functoid("Cumulative Sum", amount),
    "/Invoice/Count": functoid("Record Count", "/Order/Lines/Line"),
    [item("Amount")]: amount,
  },
  table: {
    "/Invoice/Items/Item": grid,
    [item("Code")]: functoid("Table Extractor", grid, "1"),
    [item("Amount")]: functoid("Table Extractor", grid, "2"),
  },
  script: {
    [item("Code")]: script(
      "CSharp",
      "public string Tidy(string s) { return s.Trim().ToUpper().PadLeft(12, '0'); }",
      line("Sku"),
    ),
    [item("Amount")]: script("CSharp", "public int Cents(string s) { return int.Parse(s) * 100; }", line("Price")),
  },
};

/** Writes a map of each kind into a folder, and gives their paths. */
export function writeExamples(folder: string): string[] {
  writeFileSync(join(folder, "source.xsd"), schemaText(source, "urn:waybill:order"));
  writeFileSync(join(folder, "target.xsd"), schemaText(target, "urn:waybill:invoice"));
  return Object.entries(drawings).map(([name, links]) => {
    writeFileSync(join(folder, `${name}.btm`), mapText({ links, options: 'OptimizeValueMapping="Yes"' }));
    return join(folder, `${name}.btm`);
  });
}
