import { memorySources } from "../../applications/test-support/memory-sources.ts";
import { SchemaLoader } from "../loader.ts";

export const attributesOf = (attributes: Record<string, unknown>) =>
  Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}="${String(value).replace(/[<&"\t\r\n]/g, (c) => `&#${c.charCodeAt(0)};`)}"`)
    .join("");

/** A schema in `namespace`, which is also its default namespace. */
export const xsd = (content: string, namespace = "urn:t", more = "") =>
  `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:b="http://schemas.microsoft.com/BizTalk/2003"
    ${namespace && `xmlns="${namespace}" targetNamespace="${namespace}"`} ${more}>\n${content}</xs:schema>`;

export const annotation = (content: string) => `<xs:annotation><xs:appinfo>${content}</xs:appinfo></xs:annotation>`;

export const element = (name: string, type = "xs:string", more = "") =>
  `<xs:element name="${name}" type="${type}" ${more}/>`;

export const parent = (name: string, children: string, more = "", notes = "") =>
  `<xs:element name="${name}" ${more}>${notes}<xs:complexType><xs:sequence>${children}</xs:sequence></xs:complexType></xs:element>`;

export const restricted = (name: string, base: string, facets: Record<string, unknown>) =>
  `<xs:element name="${name}"><xs:simpleType><xs:restriction base="xs:${base}">${Object.entries(facets)
    .flatMap(([facet, values]) => [values].flat().map((value) => `<xs:${facet}${attributesOf({ value })}/>`))
    .join("")}</xs:restriction></xs:simpleType></xs:element>`;

type Files = Record<string, string | Buffer>;

/** Compiles `main` as Main.xsd, among the other files. */
export const compiled = (main: string | Buffer, others: Files = {}) =>
  new SchemaLoader(memorySources({ "Main.xsd": main, ...others })).load("Main.xsd");

export function schemaOf(main: string | Buffer, others: Files = {}) {
  const { value, findings } = compiled(main, others);
  if (value === undefined) throw new Error(JSON.stringify(findings));
  return value;
}
