import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../src/base/test-support/scratch.ts";
import { waybill } from "./support/waybill.ts";

const stock = "Code;Qty\r\nA1;5\r\nB2;12\r\n";

async function folderWithSchema() {
  const cwd = scratchFolder({ "stock.csv": stock });
  const schema = (...args: string[]) => waybill(["schema", ...args], { cwd });
  writeFiles(cwd, { "Stock.xsd": (await schema("infer", "stock.csv")).stdout });
  return { cwd, schema };
}

test("an inferred schema parses, writes, samples, validates and gives types", async () => {
  const { cwd, schema } = await folderWithSchema();
  const [parsed, sample, types] = await Promise.all([
    schema("parse", "Stock.xsd", "stock.csv"),
    schema("sample", "Stock.xsd", "--root", "Stock", "--seed", "2"),
    schema("types", "Stock.xsd"),
  ]);
  writeFiles(cwd, { "stock.xml": parsed.stdout, "sample.xml": sample.stdout });
  expect(types.stdout).toContain("Qty: number;");
  expect((await schema("write", "Stock.xsd", "stock.xml")).stdout).toBe('Code;Qty\r\n"A1";"5"\r\n"B2";"12"\r\n');
  expect(await schema("validate", "Stock.xsd", "stock.csv", "stock.xml", "sample.xml")).toEqual({
    code: 0,
    stdout: "stock.csv is valid.\nstock.xml is valid.\nsample.xml is valid.\n",
    stderr: "",
  });
});

test("bad input exits 1 and names its place, and a wrong call exits 2", async () => {
  const { cwd, schema } = await folderWithSchema();
  writeFiles(cwd, { "short.csv": `${stock}C3\r\n`, "typed.csv": `${stock}C3;many\r\n`, "Bad.xsd": "<xs:schema" });
  const results = await Promise.all([
    schema("parse", "Stock.xsd", "short.csv"),
    schema("validate", "Stock.xsd", "typed.csv", "missing.csv"),
    schema("sample", "Bad.xsd"),
    schema("sample", "Stock.xsd", "--root", "Stok"),
  ]);
  expect(results).toMatchObject([
    { code: 1, stdout: "", stderr: expect.stringContaining('short.csv:4:3: Expected ";" and then Qty in record Row') },
    {
      code: 1,
      stderr: expect.stringMatching(
        /typed.csv: \/Stock\/Row\[3\]\/Qty: .*xs:int.*\n.*missing.csv: There is no such file/,
      ),
    },
    { code: 1, stderr: expect.stringContaining("Bad.xsd:1") },
    { code: 2, stderr: expect.stringContaining('Did you mean "Stock"?') },
  ]);
});

test("an inferred JSON Schema validates JSON, and a command that needs an XSD says so", async () => {
  const cwd = scratchFolder({ "good.json": '{"qty": 1}', "bad.json": '{"qty": "1"}', "broken.json": '{\n"qty": 1,}' });
  const schema = (...args: string[]) => waybill(["schema", ...args], { cwd });
  writeFiles(cwd, { "schemas/order.json": (await schema("infer", "good.json")).stdout });
  const results = await Promise.all([
    schema("validate", "schemas/order.json", "good.json", "bad.json", "broken.json"),
    schema("sample", "schemas/order.json"),
  ]);
  expect(results).toMatchObject([
    {
      code: 1,
      stdout: "good.json is valid.\n",
      stderr: expect.stringMatching(/bad.json: .*\/qty must be number.*\n.*broken.json:2/),
    },
    { code: 2, stderr: expect.stringContaining("takes an .xsd file") },
  ]);
});
