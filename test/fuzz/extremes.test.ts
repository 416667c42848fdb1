// What fuzzing has found: mostly input that nests, chains or multiplies. It works, or is refused by name.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shownProperty } from "../../src/adapters/index.ts";
import { checkFolder, readSeed } from "../../src/applications/index.ts";
import { bindingsText } from "../../src/applications/test-support/bindings.ts";
import { odx } from "../../src/applications/test-support/odx.ts";
import { salesXml } from "../../src/bam/test-support/sales.ts";
import { blocks, defaultLimits, describeFinding, GiB } from "../../src/base/index.ts";
import { scratchFolder } from "../../src/base/test-support/scratch.ts";
import { call, helper } from "../../src/dotnet/test-support/harness.ts";
import { atRoot, run } from "../../src/maps/xslt/test-support/stylesheets.ts";
import { parseFilter, parseScalar } from "../../src/messages/index.ts";
import { processOf, wsdl } from "../../src/orchestrations/bpel/test-support/processes.ts";
import { openTranslator } from "../../src/orchestrations/index.ts";
import { btp, order, shop } from "../../src/pipelines/test-support/artifacts.ts";
import { application } from "../../src/pipelines/test-support/harness.ts";
import { loadSchemaTools, validationFindings, validatorFor } from "../../src/schemas/index.ts";
import { flatXsd } from "../../src/schemas/test-support/flat-files.ts";
import { element, parent, restricted, schemaOf, xsd } from "../../src/schemas/test-support/schemas.ts";
import { masked } from "../../src/sso/index.ts";
import { compileXPath } from "../../src/xml/index.ts";

const times = (count, piece, between = "") => Array.from({ length: count }, (_, index) => piece(index)).join(between);
const nested = (count, before, inside, after) => before.repeat(count) + inside + after.repeat(count);

/** Definitions from `t0` on, each of which uses the next, and an empty last one. */
const chain = (count, tag, content) =>
  `${times(count, (index) => `<xs:${tag} name="t${index}">${content(`t${index + 1}`)}</xs:${tag}>`)}<xs:${tag} name="t${count}"/>`;
const sequence = (content) => `<xs:sequence>${content}</xs:sequence>`;
const flatChain = (count, content) => flatXsd(element("Root", "t0") + chain(count, "complexType", content));

function linked(count, { closed = false } = {}) {
  const activity = (index) => {
    const from = index > 0 || closed ? `<targets><target linkName="l${(index || count) - 1}"/></targets>` : "";
    return `<empty>${from}<sources><source linkName="l${index}"/></sources></empty>`;
  };
  const last = closed ? "" : `<empty><targets><target linkName="l${count - 1}"/></targets></empty>`;
  return `<flow><links>${times(count, (index) => `<link name="l${index}"/>`)}</links>${times(count, activity)}${last}</flow>`;
}

const bpel = (activities) => ({ "p.bpel": processOf(activities), "t.wsdl": wsdl });
const namelessPort = `<ModuleRefCollection><ModuleRef><Services><Service Name="A.Flow"><Ports>
  <Port><SendPortRef Name="Out"/></Port></Ports></Service></Services></ModuleRef></ModuleRefCollection>`;
const stage = '<ProgressStage Name="Sent" ID="sSent" TimeStampAliasRef="aSent"';

async function problemsIn(files) {
  const artifacts = await checkFolder({ folder: scratchFolder(files), environment: {} });
  return artifacts.flatMap(({ findings }) => findings.filter(blocks).map(describeFinding)).join("\n");
}

test.each([
  [
    "a chain of derived types",
    { "a.xsd": xsd(chain(10_000, "simpleType", (next) => `<xs:restriction base="${next}"/>`)) },
    /^a.xsd:1:1: The schema nests too deeply/,
  ],
  [
    "groups that double",
    {
      "a.xsd": xsd(
        parent("A", '<xs:group ref="t0"/>') +
          chain(40, "group", (next) => sequence(`<xs:group ref="${next}"/>`.repeat(2))),
      ),
    },
    /^a.xsd:3:\d+: .* more than 200,000 elements/,
  ],
  [
    "flat records that double",
    { "a.xsd": flatChain(40, (next) => sequence(element("A", next) + element("B", next))) },
    /^a.xsd:3:\d+: The layout has more than 200,000 records and fields/,
  ],
  [
    "deep flat records",
    { "a.xsd": flatChain(100, (next) => sequence(element("A", next))) },
    /more than 100 deep at "A"/,
  ],
  [
    "a long BPEL expression",
    bpel(`<wait><for>${times(30_000, () => 1, "+")}</for></wait>`),
    /^p.bpel:2:1: The activity nests too/,
  ],
  ["a long cycle of BPEL links", bpel(linked(1_000, { closed: true })), /^p.bpel:2:\d+: The link l0 is in a cycle/],
  [
    "deep YAML",
    { "waybill.yaml": `x-a: ${nested(10_000, "[", "", "]")}` },
    /^waybill.yaml:1:\d+: Values nest more than 100/,
  ],
  [
    "deep YAML keys",
    { "waybill.yaml": `x-a:\n ${"- ".repeat(20_000)}a\nb: 1` },
    /^waybill.yaml.* nests? (too deeply|more than)/,
  ],
  [
    "YAML that is deep through its aliases",
    { "waybill.yaml": `x-0: &a0 []\n${times(200, (index) => `x-${index + 1}: &a${index + 1} [*a${index}]\n`)}` },
    /^waybill.yaml:101:\d+: Values nest more than 100/,
  ],
  [
    "deep BAM stages",
    { "a.xml": salesXml.replace(`${stage} />`, nested(900, `${stage}>`, "", "</ProgressStage>")) },
    /stages of \w+ nest more than 20 deep/,
  ],
  [
    "a BAM cube that refers to itself",
    { "a.xml": salesXml.replace(/<Cube .*/, '<Cube Name="C" ID="c"><CubeRef>c</CubeRef>') },
    /^a.xml:\d+:\d+: Cube has no ActivityViewRef/,
  ],
  [
    "a BAM alert on a misplaced view",
    { "a.xml": salesXml.replace("</BAMDefinition>", '<ActivityView Name="V" ID="viewSale"/></BAMDefinition>') },
    /^a.xml:\d+:\d+: .*ActivityView stands outside any View/,
  ],
  [
    "a date format that is pages long",
    {
      "a.xsd": flatXsd(
        parent(
          "Root",
          `<xs:element name="Day" type="xs:date"><xs:annotation><xs:appinfo>
            <b:fieldInfo datetime_format="${"yyyyMMdd".repeat(2_000)}"/></xs:appinfo></xs:annotation></xs:element>`,
        ),
      ),
    },
    /^a.xsd:\d+:\d+: The datetime_format has more than 100 characters/,
  ],
  [
    "a number of 60,000 digits in a decision table",
    {
      "a.rules": 'policy P 1.0 fact a: object A n: int table "t.csv"',
      "t.csv": `when a.n,then a.n\n${"1".repeat(60_000)},1`,
    },
    /"1{100}…" is not a number/,
  ],
  [
    "a component whose name has thousands of parts",
    { "a.btp": btp("Receive", { decode: [[`${"A.".repeat(50_000)}B`]] }) },
    /^a.btp:\d+:\d+: .*A\.A\.B/,
  ],
  ["a bound port with no name", { "b.xml": bindingsText({ rest: namelessPort }) }, /^b.xml:10:\d+: Port has no Name/],
])("check refuses %s", async (_, files, message) => {
  expect(await problemsIn(files)).toMatch(message);
});

test.each([
  [
    "attribute groups that double",
    {
      "a.xsd": xsd(
        `<xs:complexType name="A"><xs:attributeGroup ref="t0"/></xs:complexType>${chain(40, "attributeGroup", (next) => `<xs:attributeGroup ref="${next}"/>`.repeat(2))}`,
      ),
    },
  ],
  ["a chain of 1,000 BPEL links", bpel(linked(1_000))],
])("check accepts %s", async (_, files) => {
  expect(await problemsIn(files)).toBe("");
});

test("a path of thousands of steps, and a sample of thousands of columns, are refused", async () => {
  expect(() => compileXPath("//*".repeat(10_000))).toThrow("no more than 1000 steps");
  const inferred = (await loadSchemaTools()).inferSchema(Buffer.from(`a${",".repeat(30_000)}\n`), { name: "a.csv" });
  await expect(inferred).rejects.toThrow("more than 2,000 columns");
});

test("a choice may repeat an alternative thousands of times", async () => {
  const choice = `<xs:choice maxOccurs="2">${'<xs:element ref="Head"/>'.repeat(5_000)}</xs:choice>`;
  const validator = await validatorFor(
    schemaOf(
      xsd(`<xs:element name="Root"><xs:complexType>${choice}</xs:complexType></xs:element>
        <xs:element name="Head" type="xs:string"/><xs:element name="Member" substitutionGroup="Head"/>`),
    ),
  );
  const violations = (count) =>
    validator.violations(Buffer.from(`<Root xmlns="urn:t">${"<Member/>".repeat(count)}</Root>`), defaultLimits).length;
  expect([violations(2), violations(3)]).toEqual([0, 1]);
});

test("validation is refused for thousands of optional elements in a row, but not for as many in short runs", () => {
  const fields = (isRequired) =>
    times(2_001, (index) => `<xs:element name="F${index}" minOccurs="${Number(isRequired(index))}"/>`);
  const findingsOf = (isRequired) => validationFindings(schemaOf(xsd(parent("Root", fields(isRequired)))));
  expect(findingsOf(() => false)).toMatchObject([{ code: "schema.too-large", kind: "unsupported", file: "Main.xsd" }]);
  expect(findingsOf((index) => index === 1_000)).toEqual([]);
});

test("an optional wildcard that stands thousands of times is ambiguous", async () => {
  const schema = schemaOf(xsd(parent("Root", '<xs:any minOccurs="0" maxOccurs="unbounded"/>'.repeat(5_000))));
  await expect(validatorFor(schema)).rejects.toThrow(/breaks a rule of XSD.*not determinist/);
});

test("an xsl:choose may have thousands of branches", async () => {
  const branches = times(5_000, (index) => `<xsl:when test="r &lt;= ${index}">${index}</xsl:when>`);
  const choice = `<xsl:choose>${branches}<xsl:otherwise>none</xsl:otherwise></xsl:choose>`;
  expect(await run(atRoot(choice), "<r>4321</r>")).toBe("4321");
});

test("a filter may have thousands of tests, and a long text", () => {
  const [tests] = parseFilter(`${"A == 1 and ".repeat(20_000)}A == "${"a".repeat(9e6)}"`, (key) => ({ key }));
  expect([tests.length, tests.at(-1).value.length]).toEqual([20_001, 9e6]);
});

// In quadratic time, each of the next three would take many minutes.
test("a promoted number of a million digits is read or refused", () => {
  expect(parseScalar(`${"1".repeat(1e6)}x`, "number")).toBeUndefined();
  expect(parseScalar(`1.${"0".repeat(1e6)}100`, "number")).toBe(`1.${"0".repeat(1e6)}1`);
});

test("a property is demoted into a tag that has a million spaces", async () => {
  const spaces = " ".repeat(1e6);
  const input = order(`<Region${spaces}a="1" />`, ` id=""${spaces}`);
  const { text } = await application({ files: shop }).send("XMLTransmit", input, {
    "urn:props#Id": "7",
    "urn:props#Region": "EU",
  });
  expect(text.replaceAll(spaces, " ")).toContain(order('<Region a="1">EU</Region>', ' id="7" '));
});

test("C# may hold a word of a million letters", async () => {
  const source = `public class A { public static int F() { return "${"a".repeat(1e6)}".Length; } }`;
  expect(call(await helper({ "A.cs": source }, "A"), "F")).toBe(1e6);
});

test("a pattern that is too large to run is an ArgumentException", async () => {
  const source = `using System; using System.Text.RegularExpressions;
    public class A { public static string F() {
      try { return "" + Regex.IsMatch("a", new string('a', 100000)); } catch (ArgumentException) { return "refused"; }
    } }`;
  expect(call(await helper({ "A.cs": source }, "A"), "F")).toBe("refused");
});

test("a password is found after a million spaces", () => {
  const padding = " ".repeat(1e6);
  expect(masked("note", `${padding}pwd =${padding}abc;x`).replaceAll(padding, "_")).toBe("_pwd =_******;x");
});

test("a credential is hidden after a million characters that nearly hold one", () => {
  const [tag, slashes] = [`<${"a".repeat(1e6)}`, "/".repeat(1e6)];
  expect(shownProperty("WCF.InboundHeaders", `${tag}<Token a="1">abc</Token>`).slice(tag.length)).toBe(
    '<Token a="1">…</Token>',
  );
  expect(shownProperty("WCF.To", `${slashes}?key=a@b`).slice(slashes.length)).toBe("?…");
  expect(shownProperty("WCF.To", `https://a:b${slashes}@host/path`)).toBe("https://…@host/path");
});

test("a type is found in an .odx that repeats it 20,000 times", async () => {
  const types = "internal porttype FlowPort { oneway Take { System.Xml.XmlDocument }; };".repeat(20_000);
  const body = "activate receive (In.Take, input); send (Out.Give, input);";
  expect(await problemsIn({ "Flow.odx": odx({ types, body }) })).toMatch(/^Flow.odx:\d+:\d+: .*Give.*$/);
});

test("an XPath that is too long for the stack is refused", () => {
  expect(() => compileXPath(times(30_000, () => 1, "+"))).toThrow("The XPath nests too deeply");
});

test("a TypeScript orchestration that is too deep for the stack is refused", async () => {
  const translator = await openTranslator();
  translator.translate("a.ts", `import { orchestration } from "waybill"; ${nested(10_000, "(", "1", ")")}`);
  expect(translator.finish("a.ts", {}).findings).toMatchObject([{ code: "limit.too-deep", file: "a.ts" }]);
});

test("no schema is inferred from a sample that is too deep for the stack", async () => {
  const { inferSchema } = await loadSchemaTools();
  const sample = Buffer.from(nested(20_000, "[", "", "]"));
  await expect(inferSchema(sample, { name: "a.json" })).rejects.toThrow("The sample nests too deeply");
});

test("a sample is made in spite of facets that nothing meets, and refused for a huge length", async () => {
  const { sampleOf } = await loadSchemaTools();
  const sample = (base, facets) => {
    const schema = schemaOf(xsd(restricted("A", base, facets), ""));
    return sampleOf(schema, schema.elements[0], 1);
  };
  expect(sample("double", { minExclusive: "1e999" })).toBe("<A>0</A>\n");
  expect(() => sample("string", { length: 999_999_999 })).toThrow('A value of "A" would be too long');
});

test("the elements of wildcards count towards the size of a sample", async () => {
  const { sampleOf } = await loadSchemaTools();
  const any = '<xs:any minOccurs="600000" maxOccurs="unbounded" processContents="skip"/>';
  const schema = schemaOf(
    xsd(`<xs:element name="A"><xs:complexType>${sequence(any + any)}</xs:complexType></xs:element>`, ""),
  );
  expect(() => sampleOf(schema, schema.elements[0], 1)).toThrow("too large, at an xs:any");
});

test("a seed package of gigabytes is refused without being read", async () => {
  const file = join(scratchFolder({ "a.seed": "" }), "a.seed");
  truncateSync(file, 3 * GiB);
  await expect(readSeed(file)).rejects.toThrow("It is over 64 MB");
});
