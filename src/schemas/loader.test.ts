import { describe, expect, test } from "vitest";
import { memorySources, projectText } from "../applications/test-support/memory-sources.ts";
import { parseElement } from "../xml/index.ts";
import { elementsIn, parseSteps, SchemaCatalog, SchemaLoader, type ComplexType, type Element } from "./index.ts";
import { annotation, compiled, element, parent, schemaOf, xsd } from "./test-support/schemas.ts";

const childrenOf = (node: Element) => elementsIn((node.type as ComplexType).content);
const namesOf = (nodes: readonly { namespace: string; name: string }[]) =>
  nodes.map(({ namespace, name }) => `${namespace}#${name}`);
const complex = (name: string, content: string) => `<xs:complexType name="${name}">${content}</xs:complexType>`;
const sequence = (content: string) => `<xs:sequence>${content}</xs:sequence>`;
const extension = (base: string, content: string) =>
  `<xs:complexContent><xs:extension base="${base}">${content}</xs:extension></xs:complexContent>`;

describe("the model", () => {
  test("follows imports by Windows path and by .NET name, in UTF-16, and round a cycle", () => {
    const main = xsd(
      `<xs:import namespace="urn:a" schemaLocation=".\\COMMON\\a.XSD"/><xs:import namespace="urn:b" schemaLocation="Shared.B"/>
       ${parent("Root", '<xs:element ref="a:A" maxOccurs="unbounded"/><xs:element ref="c:B"/>')}`,
      "urn:t",
      'xmlns:a="urn:a" xmlns:c="urn:b"',
    );
    const schema = schemaOf(Buffer.from(`\ufeff${main}`, "utf16le"), {
      "common/A.xsd": xsd(`<xs:import namespace="urn:t" schemaLocation="../Main.xsd"/>${element("A")}`, "urn:a"),
      "shared/B.xsd": xsd(element("B", "xs:int"), "urn:b"),
      "shared/Shared.btproj": projectText("Shared", ["B.xsd"]),
    });
    expect(childrenOf(schema.elements[0]!)).toMatchObject([
      { namespace: "urn:a", name: "A", maxOccurs: Infinity },
      { namespace: "urn:b", name: "B", type: { builtIn: "int", primitive: "decimal" } },
    ]);
    expect(schema.documents.map(({ messageType }) => messageType)).toEqual(["urn:t#Root"]);
  });

  test("gives a chameleon include the includer's namespace, and applies form", () => {
    const part = xsd(
      complex("Line", sequence(element("In") + element("Out", "xs:string", 'form="unqualified"'))) +
        element("Part", "Line"),
      "",
      'elementFormDefault="qualified"',
    );
    const [root] = schemaOf(xsd('<xs:include schemaLocation="Part.xsd"/>'), { "Part.xsd": part }).elements;
    expect(namesOf([root!, ...childrenOf(root!)])).toEqual(["urn:t#Part", "urn:t#In", "#Out"]);
  });

  test("a redefinition extends what it replaces", () => {
    const main = xsd(
      `<xs:redefine schemaLocation="Old.xsd">${complex("T", extension("T", sequence(element("New"))))}</xs:redefine>`,
    );
    const [root] = schemaOf(main, {
      "Old.xsd": xsd(complex("T", sequence(element("Old"))) + element("Root", "T")),
    }).elements;
    expect(namesOf(childrenOf(root!))).toEqual(["#Old", "#New"]);
  });

  test("knows recursion, derived types and substitution groups", () => {
    const { elements, components } = schemaOf(
      xsd(`${complex("Node", sequence(element("Child", "Node", 'minOccurs="0"')) + '<xs:attribute name="id" use="required"/>')}
        ${complex("Leaf", extension("Node", '<xs:attribute name="colour" default="green"/>'))}
        ${element("Head", "Node")}<xs:element name="Near" substitutionGroup="Head"/><xs:element name="Far" substitutionGroup="Near"/>`),
    );
    const [head, near] = elements;
    expect(childrenOf(head!)[0]!.type).toBe(head!.type);
    expect(near!.type).toBe(head!.type);
    expect(namesOf(components.substitutes(head!))).toEqual(["urn:t#Near", "urn:t#Far"]);
    expect(components.derivedTypes(head!.type)).toMatchObject([
      { attributes: [{ name: "id", required: true }, { default: "green" }] },
    ]);
  });

  test("parses each file once, and has BizTalk's own schemas and inline ones", () => {
    const sources = memorySources({ "A.xsd": xsd('<xs:include schemaLocation="B.xsd"/>'), "B.xsd": xsd(element("B")) });
    const loader = new SchemaLoader(sources);
    expect(loader.load("A.xsd").value!.file.links[0]!.file).toBe(loader.load("B.xsd").value!.file);
    expect(
      loader.resolve("BTS.soap_envelope_1__1", "A.xsd").value!.documents.map(({ typeName }) => typeName),
    ).toContain("BTS.soap_envelope_1__1+Fault");
    expect(
      namesOf(loader.inline(parseElement(xsd('<xs:include schemaLocation="B.xsd"/>')), "Map.btm").value!.elements),
    ).toEqual(["urn:t#B"]);
  });

  test.each([
    ["schema.unresolved", element("A", "Missing")],
    ["schema.unknown-prefix", element("A", "no:string")],
    ["schema.bad-occurs", parent("A", element("B", "xs:int", 'minOccurs="2"'))],
    ["schema.bad-name", parent("A", element("two words"))],
    ["schema.defined-twice", element("A") + element("A")],
    ["schema.circular", complex("T", extension("U", "")) + complex("U", extension("T", ""))],
    ["schema.circular", '<xs:simpleType name="T"><xs:restriction base="T"/></xs:simpleType>'],
    [
      "schema.circular",
      `<xs:group name="G">${sequence('<xs:group ref="G"/>')}</xs:group>${parent("A", '<xs:group ref="G"/>')}`,
    ],
  ])("reports %s by file and line", (code, content) => {
    const { value, findings } = compiled(xsd(content));
    expect(value).toBeUndefined();
    expect(findings[0]).toMatchObject({ code, kind: "invalid", file: "Main.xsd", line: 3 });
  });

  test("refuses what is not a schema, and never fetches one", () => {
    expect(compiled("<rubbish").findings).toMatchObject([{ kind: "invalid", file: "Main.xsd" }]);
    expect(compiled("<Order/>").findings).toMatchObject([{ code: "schema.not-a-schema" }]);
    expect(
      compiled(xsd('<xs:import namespace="urn:x" schemaLocation="http://example.invalid/x.xsd"/>')).findings,
    ).toMatchObject([{ code: "schema.not-found", kind: "warning" }]);
  });
});

describe("annotations", () => {
  const property = (name: string, type: string, info = "") =>
    `<xs:element name="${name}" type="xs:${type}">${annotation(`<b:fieldInfo ${info}/>`)}</xs:element>`;
  const others = {
    "Props.xsd": xsd(
      annotation('<b:schemaInfo schema_type="property"/>') +
        property("Total", "decimal") +
        property("Due", "dateTime", 'propSchFieldBase="MessageContextPropertyBase" rootTypeName="DueAt"') +
        property("Pin", "string", 'isSensitive="true"'),
      "urn:p",
    ),
    "Shop.btproj": projectText("Shop", ["Props.xsd", "Main.xsd"]),
  };
  const imports = annotation(`<b:imports><b:namespace prefix="p" uri="urn:p" location="Shop.Props"/>
    <b:namespace prefix="s" uri="http://schemas.microsoft.com/BizTalk/2003/system-properties" location="BTS.bts_system_properties"/></b:imports>`);
  const order = (entries: string) =>
    xsd(
      imports +
        parent(
          "Order",
          element("Sum", "xs:string", 'default="0"') +
            element("From") +
            parent("Line", element("Qty"), 'maxOccurs="9"'),
          "",
          annotation(`<b:properties>${entries}</b:properties>`),
        ),
    );
  const promote = (name: string, xpath: string) => `<b:property name="${name}" xpath="${xpath}"/>`;

  test("CTX-03 CTX-08 CTX-10 a property schema defines typed properties", () => {
    expect(new SchemaLoader(memorySources(others)).load("Props.xsd").value).toMatchObject({
      documents: [],
      properties: [
        {
          key: "urn:p#Total",
          type: "number",
          dotNetName: "Shop.Total",
          base: "MessageDataPropertyBase",
          sensitive: false,
        },
        { key: "urn:p#Due", type: "dateTime", dotNetName: "Shop.DueAt", base: "MessageContextPropertyBase" },
        { key: "urn:p#Pin", sensitive: true },
      ],
    });
  });

  test("CTX-05 CTX-07 promotions and distinguished fields become steps", () => {
    const sum = "/*[local-name()='Order' and namespace-uri()='urn:t']/*[local-name()='Sum' and namespace-uri()='']";
    const entries = `${promote("p:Total", sum) + promote("s:SourceParty", "/Order/From")}<b:property distinguished="true" xpath="/Order/Line[position()='2']/Qty"/>`;
    const { value, findings } = compiled(order(entries), others);
    expect(findings).toEqual([]);
    expect(value!.documents[0]).toMatchObject({
      typeName: "Shop.Main",
      promotions: [
        {
          property: { key: "urn:p#Total", type: "number" },
          default: "0",
          steps: [
            { name: "Order", namespace: "urn:t" },
            { name: "Sum", namespace: "" },
          ],
        },
        { property: { key: "BTS.SourceParty" } },
      ],
      distinguished: [{ steps: [{ name: "Order" }, { name: "Line", position: 2 }, { name: "Qty" }] }],
    });
  });

  test.each([
    ["CTX-04", "schema.field-repeats", promote("p:Total", "/Order/Line/Qty")],
    ["CTX-04", "schema.field-is-record", '<b:property distinguished="true" xpath="/Order/Line[1]"/>'],
    ["CTX-04", "schema.promoted-twice", promote("p:Total", "/Order/Sum") + promote("p:Total", "/Order/From")],
    ["CTX-10", "schema.promotes-sensitive", promote("p:Pin", "/Order/From")],
    ["CTX-05", "schema.unsupported-xpath", promote("p:Total", "//Sum")],
  ])("%s %s", (_, code, entries) => {
    expect(compiled(order(entries), others)).toMatchObject({
      value: undefined,
      findings: [{ code, file: "Main.xsd" }],
    });
  });

  test("PIPE-10 an envelope has a body path, and root_reference picks the root", () => {
    const batch = parent("Batch", element("Body"), "", annotation('<b:recordInfo body_xpath="/Batch/Body"/>'));
    const { documents } = schemaOf(
      xsd(annotation('<b:schemaInfo is_envelope="yes" root_reference="Batch"/>') + element("Other") + batch),
    );
    expect(documents).toMatchObject([{ messageType: "urn:t#Batch", bodyPath: [{ name: "Batch" }, { name: "Body" }] }]);
  });

  test("paths take prefixes, attributes and text(), and nothing that needs a tree", () => {
    expect(parseSteps("/o:Order/*[2]/@id")).toMatchObject([
      { name: "Order", namespace: undefined },
      { name: undefined, position: 2 },
      { attribute: true, name: "id" },
    ]);
    expect(parseSteps("/a/b/text()")).toHaveLength(2);
    for (const path of ["", "a/b", "/a/../b", "/a[b='1']", "/a/@b/c", "/a[last()]", "/a|/b"])
      expect(() => parseSteps(path), path).toThrow("cannot be followed");
  });
});

describe("the catalog", () => {
  function catalogOf(files: Record<string, string>) {
    const sources = memorySources(files);
    const loader = new SchemaLoader(sources);
    return new SchemaCatalog(
      sources.paths().flatMap((path) => (path.endsWith(".xsd") ? loader.load(path).value! : [])),
      sources,
    );
  }
  const version = (number: string) => ({
    [`v${number}/Order.xsd`]: xsd(element("Order") + element("Return")),
    [`v${number}/Shop.btproj`]: projectText("Shop", ["Order.xsd"]).replace(
      "<PropertyGroup>",
      `$&<AssemblyVersion>${number}</AssemblyVersion>`,
    ),
  });

  test("PIPE-06 the highest version wins, and a name can ask for another", () => {
    const catalog = catalogOf({ ...version("1.9.0.0"), ...version("1.10.0.0") });
    expect(catalog.byMessageType("urn:t#Order")!.strongName).toBe("Shop.Order+Order, Shop, Version=1.10.0.0");
    expect(catalog.byTypeName("Shop.Order+Return, Shop, Version=1.9.0.0, Culture=neutral")).toMatchObject({
      messageType: "urn:t#Return",
      version: "1.9.0.0",
    });
    expect(catalog.allByTypeName("Shop.Order")).toMatchObject([{ version: "1.10.0.0" }, { version: "1.10.0.0" }]);
    expect(catalog.byMessageType("urn:t#Other")).toBeUndefined();
  });

  test("PIPE-06 two schemas for one message type are an error, unless one includes the other", () => {
    expect(() =>
      catalogOf({ "A.xsd": xsd(element("Order")), "B.xsd": xsd(element("Order")) }).byMessageType("urn:t#Order"),
    ).toThrow("A.xsd, B.xsd");
    const including = catalogOf({
      "A.xsd": xsd('<xs:include schemaLocation="B.xsd"/>'),
      "B.xsd": xsd(element("Order")),
    });
    expect(including.byMessageType("urn:t#Order")!.schema!.path).toBe("B.xsd");
  });

  test("a declared type counts as deployed, with or without a schema", () => {
    const catalog = catalogOf({ "A.xsd": xsd(element("Order")) });
    const promotions = [
      { xpath: "/Order", steps: parseSteps("/Order"), property: { key: "Text", type: "text" as const } },
    ];
    for (const messageType of ["urn:t#Order", "Note"]) catalog.declare({ messageType, promotions });
    expect(catalog.byMessageType("urn:t#Order")).toMatchObject({ promotions, schema: { path: "A.xsd" } });
    expect(catalog.byMessageType("Note")).toMatchObject({ promotions, schema: undefined });
  });
});
