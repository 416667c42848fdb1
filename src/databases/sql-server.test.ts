// There is no server to test against. These hold the driver's own types and parameter checks to what Waybill gives it.
import fc from "fast-check";
import mssql from "mssql";
import { expect, test } from "vitest";
import { parseAddress } from "./address.ts";
import { bind, configOf, driver, resultOf, textOf } from "./sql-server.ts";

test.each([
  ["int", "7", "int", 7],
  ["int", "seven", "nvarchar", "seven"],
  ["long", "9007199254740993", "nvarchar", "9007199254740993"],
  ["decimal", "10.50", "decimal", 10.5],
  ["decimal", "12345678901234567.89", "nvarchar", "12345678901234567.89"],
  ["boolean", "0", "bit", false],
  ["binary", "AP8=", "varbinary", Buffer.from([0, 255])],
  ["dateTime", "2024-07-12T12:00:00+02:00", "datetime2", new Date("2024-07-12T10:00Z")],
  ["dateTime", null, "datetime2", null],
])("a %s of %s is sent as %s", (type, value, declared, sent) => {
  const { parameters } = new mssql.Request().input("p", ...bind({ name: "p", type, value }));
  expect([parameters.p.type.declaration, parameters.p.value]).toEqual([declared, sent]);
});

test("an output has room for any text and any scale, and a time keeps its ticks both ways", () => {
  for (const type of ["text", "decimal"])
    expect(bind({ name: "p", type, value: "0", isOutput: true })[0]).toEqual(mssql.NVarChar(mssql.MAX));
  const [, sent] = bind({ name: "p", type: "dateTime", value: "2024-07-12T10:00:00.1234567" });
  expect([sent.getUTCMilliseconds(), sent.nanosecondDelta]).toEqual([123, 0.0004567]);
  const read = Object.assign(new Date("2024-07-12T10:00:00.123Z"), { nanosecondsDelta: 0.0004567 });
  expect([textOf(read, "dateTime"), textOf(Math.fround(0.1), "float")]).toEqual(["2024-07-12T10:00:00.1234567", "0.1"]);
});

test("a decimal of up to 15 digits is exact at any scale, and one with more is refused", () => {
  const digits = fc.bigInt(-(10n ** 15n) + 1n, 10n ** 15n - 1n);
  const exact = fc.property(digits, fc.nat(15), fc.nat(20), (value, places, zeros) => {
    const [scale, unscaled] = [places + zeros, value * 10n ** BigInt(zeros)];
    const text = textOf(Number(unscaled) / 10 ** scale, "decimal", scale);
    expect([BigInt(text.replace(".", "")), text.split(".")[1]?.length ?? 0]).toEqual([unscaled, scale]);
  });
  fc.assert(exact, { seed: 1, numRuns: 1_000 });
  for (const [value, scale] of [
    [12345678901234.56, 2],
    [1 / 3, 20],
    [1e18, 0],
  ])
    expect(() => textOf(value, "decimal", scale)).toThrow(/more than 15 digits/);
});

test("results become text, FOR XML and outputs included", () => {
  const set = (columns, row) => Object.assign([row], { columns });
  const columns = [mssql.Decimal, mssql.DateTime, mssql.Bit, mssql.UniqueIdentifier].map((type) => ({
    name: "",
    type,
    scale: 2,
  }));
  const recordsets = [
    set(columns, [10.5, new Date("2024-07-12T10:30:00Z"), true, "A0EE"]),
    set([{ name: "XML_F52E", type: mssql.NText }], { 0: "<a/>" }),
  ];
  const outputs = [{ name: "Id", type: "int", value: null, isOutput: true }];
  expect(resultOf({ recordsets, rowsAffected: [1], output: { Id: 3 } }, outputs)).toMatchObject({
    sets: [{ rows: [["10.50", "2024-07-12T10:30:00", "true", "a0ee"]] }, { rows: [["<a/>"]] }],
    outputs: { id: "3" },
  });
});

test.each([
  ["mssql://db1/A/Shop", { encrypt: true, trustServerCertificate: false, instanceName: "A" }],
  ["Server=db1;Database=Shop", { encrypt: true, trustServerCertificate: true }],
  ["Server=db1;Database=Shop;Encrypt=True", { encrypt: true, trustServerCertificate: false }],
  ["Server=db1;Database=Shop;Encrypt=no", { encrypt: false }],
])("%s is encrypted as it says", (text, options) => {
  expect(configOf(parseAddress(text)!, 1_000)).toMatchObject({ server: "db1", database: "Shop", options });
});

test("a procedure is called by name, with its outputs and tables", async () => {
  const given = [
    { parameter: { name: "Id", isOutput: true }, variable: "p0" },
    { parameter: { name: "Lines", rowType: "[dbo].[Line]" }, variable: "p1", columns: ["qty"] },
  ];
  let sent = "";
  const run = async (text) => ((sent = text), { outputs: { returned: "4" } });
  expect((await driver.call({ run }, { sql: "[dbo].[Add]", isProcedure: true }, given, [])).returnValue).toBe(4);
  expect(sent.split("; ")).toEqual([
    "DECLARE @p1_rows [dbo].[Line]",
    `INSERT INTO @p1_rows ([qty]) SELECT * FROM OPENJSON(@p1) WITH ([qty] nvarchar(max) N'$."qty"')`,
    "EXEC @returned = [dbo].[Add] @Id = @p0 OUTPUT, @Lines = @p1_rows",
  ]);
});
