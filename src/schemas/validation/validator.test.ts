import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { XsdValidator } from "libxml2-wasm";
import { expect, onTestFinished, test, vi } from "vitest";
import { defaultLimits, describeError } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { validationFindings, validatorFor, type Schema } from "../index.ts";
import { element, parent, restricted, schemaOf, xsd } from "../test-support/schemas.ts";

const violations = async (schema: Schema, xml: string | Buffer, limits = defaultLimits) =>
  (await validatorFor(schema)).violations(Buffer.from(xml), limits).map(describeError);

const line = parent(
  "Line",
  restricted("Unit", "string", { enumeration: ["kg", "m"] }) + element("Qty", "xs:int"),
  'maxOccurs="unbounded"',
);
const order = schemaOf(xsd(parent("Order", line), "urn:t", 'elementFormDefault="qualified"'));
const good = "<Line><Unit>m</Unit><Qty>1</Qty></Line>";

test("an error gives the line, the path and what was expected, but not the value", async () => {
  expect(await violations(order, `<Order xmlns="urn:t">${good}</Order>`)).toEqual([]);
  expect(
    await violations(
      order,
      `<Order xmlns="urn:t">${good}\n<Line><Unit>secret</Unit>\n<Qty>it's secret</Qty></Line>\n<Line><Unit>m</Unit></Line></Order>`,
    ),
  ).toEqual([
    "Line 2: /Order/Line[2]/Unit: The value is not an element of the set {'kg', 'm'}.",
    "Line 3: /Order/Line[2]/Qty: The value is not of the type 'xs:int'.",
    "Line 4: /Order/Line[3]: An element is missing. Expected Qty.",
  ]);
});

test.each([
  [
    "quotes",
    restricted("V", "string", { pattern: "a" }),
    "x' is secret",
    "The value is not accepted by the pattern 'a'.",
  ],
  [
    "is long",
    restricted("V", "string", { pattern: "a" }),
    "secret ".repeat(10_000),
    "The value breaks the pattern of its type.",
  ],
  ["is a long number", element("V", "xs:int"), "secret ".repeat(10_000), "The content is not of its type."],
  [
    "is a name",
    element("V", "xs:QName"),
    "secret:x",
    "The QName value has no corresponding namespace declaration in scope.",
  ],
])("a value that %s stays out of the error", async (_, declaration, value, reason) => {
  const found = await violations(schemaOf(xsd(declaration, "")), `<V>${value}</V>`);
  expect(found[0]).toBe(`Line 1: /V: ${reason}`);
  expect(found.join()).not.toContain("secret");
});

test("white space around a date, time or duration is ignored, and the value is still checked", async () => {
  const at =
    '<xs:element name="At"><xs:complexType><xs:attribute name="time" type="xs:time"/></xs:complexType></xs:element>';
  const due = restricted("Due", "date", { maxInclusive: "2030-01-01" });
  const row = parent("Row", due + element("For", "xs:duration") + at, 'maxOccurs="unbounded"');
  const schema = schemaOf(xsd(parent("R", row), ""));
  const rows = (date: string, count = 1) =>
    `<R>${`<Row><Due>\n\t${date} </Due><For> P1D </For><At time=" 10:00:00 "/></Row>`.repeat(count)}</R>`;
  expect(await violations(schema, rows("2020-01-01", 30))).toEqual([]);
  expect(await violations(schema, rows("2020-13-01"))).toEqual(["Line 1: /R/Row/Due: The value is not of its type."]);
  expect((await violations(schema, rows("2020-01-01<Stray/>"))).join()).toContain("Element content is not allowed");
  expect(await violations(schema, rows("2031-01-01"))).toEqual([expect.stringContaining("greater than the maximum")]);
});

test("blank CDATA between elements is white space, and a DTD's default is an attribute", async () => {
  expect(await violations(order, `<Order xmlns="urn:t"><![CDATA[ ]]>${good}</Order>`)).toEqual([]);
  const needy =
    '<xs:element name="V"><xs:complexType><xs:attribute name="a" use="required"/></xs:complexType></xs:element>';
  const schema = schemaOf(xsd(needy, ""));
  const declaration = '<!ATTLIST V a CDATA "1">';
  expect(await violations(schema, `<!DOCTYPE V [${declaration}]><V/>`)).toEqual([]);
  const outside = join(scratchFolder({ "v.dtd": declaration }), "v.dtd");
  expect(await violations(schema, `<!DOCTYPE V SYSTEM "${outside}"><V/>`)).toEqual([
    expect.stringContaining("required"),
  ]);
});

test("libxml2's memory for a schema is freed once the schema is out of use", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  const compile = vi.spyOn(XsdValidator, "fromDoc");
  onTestFinished(() => compile.mockRestore());
  await violations(schemaOf(xsd(element("V"), "")), "<V/>");
  const dispose = vi.spyOn(compile.mock.results[0].value as XsdValidator, "dispose");
  await vi.waitFor(() => {
    collect();
    expect(dispose).toHaveBeenCalledOnce();
  }, 10_000);
  expect(await violations(order, `<Order xmlns="urn:t">${good}</Order>`)).toEqual([]);
});

test("shows namespaces where one is the mistake", async () => {
  expect(await violations(order, `<o:Order xmlns:o="urn:t">${good}</o:Order>`)).toEqual([
    "Line 1: /Order/Line: This element is not expected. Expected {urn:t}Line. Found Line.",
  ]);
});

test("reports only the first few of very many errors, on lines past 65,535", async () => {
  const found = await violations(
    order,
    `<Order xmlns="urn:t">${"\n".repeat(70_000)}${good.replace("1", "x").repeat(20_000)}</Order>`,
  );
  expect(found).toHaveLength(20);
  expect(found[0]).toMatch(/^Line 70001: \/Order\/Line\[1\]\/Qty/);
});

test("reads any encoding, keeps to the limits, and reads no external entity", async () => {
  const xml = `<Order xmlns="urn:t">${good}</Order>`;
  expect(
    await violations(order, Buffer.from(`\ufeff<?xml version="1.0" encoding="utf-16"?>${xml}`, "utf16le")),
  ).toEqual([]);
  await expect(violations(order, xml, { ...defaultLimits, treeBytes: 10 })).rejects.toMatchObject({
    code: "limit.too-large",
  });
  await expect(violations(order, xml, { ...defaultLimits, xmlDepth: 2 })).rejects.toThrow(/deep/);
  const outside = join(scratchFolder({ "unit.txt": "m" }), "unit.txt");
  const entity = `<!DOCTYPE Order [<!ENTITY unit SYSTEM "${outside}">]>${xml.replace(">m<", ">&unit;<")}`;
  await expect(violations(order, entity)).rejects.toThrow(/external/i);
});

test("takes one namespace from several files, a chameleon, a redefinition and a namespace that is no URI", async () => {
  const type = (content: string) =>
    `<xs:simpleType name="Code"><xs:restriction ${content}</xs:restriction></xs:simpleType>`;
  const main = xsd(
    `<xs:import namespace="My Parts\\1" schemaLocation="A.xsd"/><xs:import namespace="My Parts\\1" schemaLocation="B.xsd"/>
     <xs:redefine schemaLocation="C.xsd">${type('base="Code"><xs:maxLength value="3"/>')}</xs:redefine>
     ${parent("R", `<xs:element ref="p:A"/><xs:element ref="p:B"/>${element("C", "Code")}`)}`,
    "urn:t",
    'xmlns:p="My Parts\\1"',
  );
  const schema = schemaOf(main, {
    "A.xsd": xsd(element("A"), "My Parts\\1"),
    "B.xsd": xsd(element("B"), "My Parts\\1"),
    "C.xsd": xsd(type('base="xs:string"><xs:minLength value="2"/>'), ""),
  });
  const counts = ["a", "ab", "abcd"].map((code) =>
    violations(schema, `<t:R xmlns:t="urn:t" xmlns:p="My Parts\\1"><p:A/><p:B/><C>${code}</C></t:R>`),
  );
  expect((await Promise.all(counts)).map(({ length }) => length)).toEqual([1, 0, 1]);
});

test.each([
  ["^[A-Z]{3}\\d+?$", "ABC12", "^ABC1$"],
  ["(?:a|b)\\/\\$\\x41", "b/$A", "b/A"],
  ["[\\w-.]+[+-]", "a-b.c-", "a,b-"],
  ["[a-z-[aeiou]]{2}", "bc", "ab"],
  ["(?!^:)[a-z:]+", "a:b", ":ab"],
  ["(?=.*\\d)[a-z\\d]+", "ab1", "abc"],
])("reads the pattern %s as .NET does", async (pattern, accepted, refused) => {
  const schema = schemaOf(xsd(restricted("V", "string", { pattern }), ""));
  expect(await violations(schema, `<V>${accepted}</V>`)).toEqual([]);
  expect(await violations(schema, `<V>${refused}</V>`)).toHaveLength(1);
});

test("names a pattern that cannot be checked, and a schema that breaks XSD", async () => {
  expect(validationFindings(order)).toEqual([]);
  expect(validationFindings(schemaOf(xsd(restricted("V", "string", { pattern: "(a)\\1" }))))).toMatchObject([
    { code: "schema.unsupported-pattern", kind: "unsupported", line: 3 },
  ]);
  await expect(validatorFor(schemaOf(xsd(restricted("V", "int", { maxInclusive: "many" }))))).rejects.toMatchObject({
    code: "schema.invalid",
    file: "Main.xsd",
  });
});
