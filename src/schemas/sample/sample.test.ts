import { expect, test } from "vitest";
import { defaultLimits, describeError } from "../../base/index.ts";
import { builtInTypes } from "../built-in-types.ts";
import { validatorFor } from "../index.ts";
import { element, parent, restricted, schemaOf, xsd } from "../test-support/schemas.ts";
import { sampleOf } from "./sample.ts";

async function validSamples(content: string) {
  const schema = schemaOf(xsd(content));
  const validator = await validatorFor(schema);
  const samples = Array.from({ length: 25 }, (_, index) => sampleOf(schema, schema.elements[0]!, index + 1));
  expect(
    samples.flatMap((sample) => validator.violations(Buffer.from(sample), defaultLimits).map(describeError)),
  ).toEqual([]);
  return samples;
}

test("makes a valid value of every built-in type", async () => {
  const names = [...builtInTypes.keys()].filter((name) => !/NOTATION|ENTIT/.test(name));
  await validSamples(parent("R", names.map((name) => element(name, `xs:${name}`)).join("")));
});

test("honours facets", async () => {
  const facets: [string, Record<string, unknown>][] = [
    ["string", { length: 1 }],
    ["string", { minLength: 30, maxLength: 31 }],
    ["string", { pattern: ["\\p{Lu}{2}\\d{2}[A-Z0-9-[IO]]{4,}", "\\i\\c*@.+"], maxLength: 12 }],
    ["string", { pattern: "^(?!^:)[a-z:]+$", minLength: 9 }],
    ["token", { enumeration: ["a", "b"] }],
    ["int", { minExclusive: -9, maxExclusive: -6 }],
    ["int", { pattern: "\\d{5}" }],
    ["long", { minInclusive: "9000000000000000000" }],
    ["decimal", { totalDigits: 3, fractionDigits: 2 }],
    ["decimal", { minExclusive: 0, maxExclusive: "0.01" }],
    ["date", { minExclusive: "2030-01-01", maxExclusive: "2030-02-01" }],
    ["date", { maxInclusive: "1999-12-31" }],
    ["dateTime", { pattern: ".+Z" }],
    ["time", { minInclusive: "08:00:00", maxInclusive: "09:00:00" }],
    ["hexBinary", { length: 2 }],
    ["boolean", { pattern: "0|1" }],
  ];
  await validSamples(parent("R", facets.map(([base, each], index) => restricted(`f${index}`, base, each)).join("")));
});

test("handles choices, recursion, wildcards, abstract things, lists and unions", async () => {
  const [first] = await validSamples(`
    ${parent(
      "R",
      `<xs:element ref="Term"/><xs:element ref="Shape"/>${element("Party", "Party") + element("Sizes", "Sizes") + element("Fixed", "xs:int", 'fixed="7"')}
      <xs:choice maxOccurs="unbounded">${["A", "B", "C", "D"].map((name) => element(name, "xs:int", 'nillable="true"')).join("")}</xs:choice><xs:any namespace="##other" processContents="lax"/>`,
    )}
    <xs:element name="Term"><xs:complexType><xs:choice><xs:element ref="Term" minOccurs="2" maxOccurs="2"/>${element("Atom")}</xs:choice></xs:complexType></xs:element>
    <xs:element name="Shape" type="xs:string" abstract="true"/><xs:element name="Circle" substitutionGroup="Shape"/>
    <xs:complexType name="Party" abstract="true"><xs:sequence>${element("Parent", "Party", 'minOccurs="0"')}</xs:sequence></xs:complexType>
    <xs:complexType name="Firm"><xs:complexContent><xs:extension base="Party"><xs:attribute name="id" type="xs:ID" form="qualified" use="required"/></xs:extension></xs:complexContent></xs:complexType>
    <xs:simpleType name="Sizes"><xs:list><xs:simpleType><xs:union memberTypes="xs:int xs:date"/></xs:simpleType></xs:list></xs:simpleType>`);
  for (const part of ["<A>", "<B>", "<C>", "<D>", "<Parent", "Circle>"]) expect(first).toContain(part);
});

test("a seed always gives the same instance, and seeds differ in values and in shape", async () => {
  const content = parent(
    "R",
    element("Note", "xs:string", 'minOccurs="0"') + element("Line", "xs:int", 'maxOccurs="unbounded"'),
  );
  const samples = await validSamples(content);
  expect(await validSamples(content)).toEqual(samples);
  expect(new Set(samples).size).toBeGreaterThan(15);
  expect(samples[0]).toMatch(/<Note>[^]*<Line>[^]*<Line>/);
  expect(samples.some((sample) => !sample.includes("<Note>"))).toBe(true);
});

test("refuses a schema that has no finite instance", () => {
  const schema = schemaOf(xsd(parent("R", '<xs:element ref="R"/>')));
  expect(() => sampleOf(schema, schema.elements[0]!, 1)).toThrow("no end");
});
