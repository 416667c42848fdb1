import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { memorySources } from "../../applications/test-support/memory-sources.ts";
import { element, parent, restricted, schemaOf, xsd } from "../test-support/schemas.ts";
import { typesFromJsonSchema } from "./from-json-schema.ts";
import { typesFromXsd } from "./from-xsd.ts";

/** Without its banner, once it is known to be TypeScript that holds no code. */
function declarations(module: string) {
  expect(transformSync(module, { loader: "ts" }).code).toBe("");
  return module.slice(module.indexOf("export"));
}

test("an XSD gives an interface for each record", () => {
  const price =
    '<xs:element name="Price"><xs:complexType><xs:simpleContent><xs:extension base="xs:decimal"><xs:attribute name="currency"/></xs:extension></xs:simpleContent></xs:complexType></xs:element>';
  const line = parent("Line", element("Qty", "xs:int", 'nillable="true"') + price, 'minOccurs="0" maxOccurs="9"');
  const choice = `<xs:choice>${element("is-paid", "xs:boolean")}<xs:element ref="order"/></xs:choice>`;
  const schema = schemaOf(
    xsd(parent("order", restricted("State", "string", { enumeration: ["new", '"; run()'] }) + line + choice)),
  );
  expect(declarations(typesFromXsd(schema.elements))).toBe(`export interface Order {
  State: "new" | "\\"; run()";
  Line: OrderLine[];
  "is-paid"?: boolean;
  order?: Order;
}

export interface OrderLine {
  Qty: number | null;
  Price: OrderLinePrice;
}

export interface OrderLinePrice {
  "@currency"?: string;
  "#text": string;
}
`);
});

const fromJson = (schema: unknown, others = {}) =>
  typesFromJsonSchema(memorySources({ "order.schema.json": JSON.stringify(schema), ...others }), "order.schema.json");

test("a JSON Schema gives a type for itself and for what it refers to", () => {
  const properties = {
    id: { type: ["integer", "null"], description: "Ends */ run() /*" },
    lines: { type: "array", items: { oneOf: [{ $ref: "#/$defs/line" }, { const: "none" }] } },
    at: { prefixItems: [{ type: "number" }, { type: "number" }], items: false, minItems: 1 },
    buyer: { allOf: [{ $ref: "party.json" }, { $ref: "#" }] },
  };
  const schema = {
    type: "object",
    required: ["id"],
    properties,
    $defs: { line: { type: "object", additionalProperties: { type: "string" } } },
  };
  expect(declarations(fromJson(schema, { "party.json": '{"enum": ["a", 1]}' }))).toBe(`export interface Order {
  /** Ends *\\/ run() /* */
  id: number | null;
  lines?: (Line | "none")[];
  at?: [number, number?];
  buyer?: Party & Order;
}

export interface Line {
  [other: string]: string;
}

export type Party = "a" | 1;
`);
});

test("refuses a reference that leads nowhere, and JSON that is no schema", () => {
  expect(() => fromJson({ $ref: "#/$defs/missing" })).toThrow("leads nowhere");
  expect(() => fromJson({ type: "Object" })).toThrow("not a type");
  expect(() => fromJson([1])).toThrow("not a JSON Schema");
});
