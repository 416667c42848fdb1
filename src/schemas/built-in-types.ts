import { xsdNamespace } from "../xml/index.ts";
import { type ComplexType, type Facets, type SimpleType, type Type, type Wildcard } from "./model.ts";

export const anySimpleType: SimpleType = {
  kind: "simple",
  name: { namespace: xsdNamespace, name: "anySimpleType" },
  base: undefined,
  builtIn: "anySimpleType",
  primitive: "anySimpleType",
  facets: {},
  itemType: undefined,
  memberTypes: undefined,
};

const anything: Wildcard = {
  kind: "any",
  namespaces: [],
  negated: true,
  processContents: "lax",
  minOccurs: 0,
  maxOccurs: Infinity,
};

export const anyType: ComplexType = {
  kind: "complex",
  name: { namespace: xsdNamespace, name: "anyType" },
  base: undefined,
  derivation: undefined,
  abstract: false,
  mixed: true,
  content: { kind: "sequence", particles: [anything], groupName: undefined, info: {}, minOccurs: 1, maxOccurs: 1 },
  text: undefined,
  attributes: [],
  anyAttribute: anything,
};

const primitives =
  `string boolean decimal float double duration dateTime time date gYearMonth gYear gMonthDay gDay gMonth
  hexBinary base64Binary anyURI QName NOTATION`.split(/\s+/);

const signed = (bits: bigint): Facets => ({
  minInclusive: String(-(2n ** (bits - 1n))),
  maxInclusive: String(2n ** (bits - 1n) - 1n),
});
const unsigned = (bits: bigint): Facets => ({ maxInclusive: String(2n ** bits - 1n) });

const derived: readonly (readonly [name: string, base: string, facets?: Facets])[] = [
  ["normalizedString", "string"],
  ["token", "normalizedString"],
  ["language", "token"],
  ["NMTOKEN", "token"],
  ["Name", "token"],
  ["NCName", "Name"],
  ["ID", "NCName"],
  ["IDREF", "NCName"],
  ["ENTITY", "NCName"],
  ["NMTOKENS", "NMTOKEN"],
  ["IDREFS", "IDREF"],
  ["ENTITIES", "ENTITY"],
  ["integer", "decimal", { fractionDigits: 0 }],
  ["nonPositiveInteger", "integer", { maxInclusive: "0" }],
  ["negativeInteger", "nonPositiveInteger", { maxInclusive: "-1" }],
  ["long", "integer", signed(64n)],
  ["int", "long", signed(32n)],
  ["short", "int", signed(16n)],
  ["byte", "short", signed(8n)],
  ["nonNegativeInteger", "integer", { minInclusive: "0" }],
  ["positiveInteger", "nonNegativeInteger", { minInclusive: "1" }],
  ["unsignedLong", "nonNegativeInteger", unsigned(64n)],
  ["unsignedInt", "unsignedLong", unsigned(32n)],
  ["unsignedShort", "unsignedInt", unsigned(16n)],
  ["unsignedByte", "unsignedShort", unsigned(8n)],
];

function defineBuiltIns(): ReadonlyMap<string, Type> {
  const types = new Map([["anySimpleType", anySimpleType]]);
  const define = (name: string, base: SimpleType, primitive: string, facets?: Facets): void => {
    const identity = { name: { namespace: xsdNamespace, name }, builtIn: name, primitive };
    types.set(name, { ...base, ...identity, base, facets: { ...base.facets, ...facets } });
  };
  for (const name of primitives) define(name, anySimpleType, name);
  for (const [name, base, facets] of derived) define(name, types.get(base)!, types.get(base)!.primitive, facets);
  return new Map<string, Type>([...types, ["anyType", anyType]]);
}

export const builtInTypes = defineBuiltIns();
