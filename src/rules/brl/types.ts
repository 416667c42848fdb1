import type { XmlElement } from "../../xml/index.ts";
import { type Refusal, refusal } from "../faults.ts";
import { type Constant, constant, type ValueType } from "../model.ts";

const spellings: Readonly<Record<ValueType, string>> = {
  string: "string",
  bool: "bool boolean",
  char: "char",
  sbyte: "sbyte",
  byte: "byte unsignedbyte",
  short: "short int16",
  ushort: "ushort uint16 unsignedshort",
  int: "int int32 integer",
  uint: "uint uint32 unsignedint",
  long: "long int64",
  ulong: "ulong uint64 unsignedlong",
  float: "float single",
  double: "double",
  decimal: "decimal",
  DateTime: "datetime date",
  "System.TimeSpan": "timespan",
  "System.Guid": "guid",
  object: "object",
  void: "void",
};

const byLowerCase = new Map(
  Object.entries(spellings).flatMap(([type, names]) => names.split(" ").map((name) => [name, type] as const)),
);

/** A simple type, by any of the names that .NET, XML Schema and BizTalk have for it. */
export function simpleType(name: string): ValueType | undefined {
  return byLowerCase.get(name.replace(/^System\./, "").toLowerCase());
}

/** The name may be assembly-qualified, or that of a nullable. */
export function typeNamed(name: string): ValueType {
  const bare = name
    .replace(/^System\.Nullable`1\[+/, "")
    .split(/[,\]]/)[0]!
    .trim();
  return simpleType(bare) ?? bare;
}

/** An element such as `<int>5</int>`. Undefined if it is none. */
export function literalOf(element: XmlElement): Constant | undefined {
  if (element.is("null")) return constant(typeNamed(element.attribute("type") ?? "object"), null);
  const type = element.is("object") ? undefined : simpleType(element.local);
  if (type === undefined) return undefined;
  const text = type === "string" || type === "char" ? element.text : element.text.trim();
  return constant(type, type === "bool" ? text.toLowerCase() : text);
}

/** The class of an element that holds its name, as an attribute or a child, and perhaps its namespace. */
export function classNameOf(element: XmlElement): string {
  const part = (name: string): string | undefined => (element.attribute(name) ?? element.child(name)?.text)?.trim();
  const [namespace, name] = [part("namespace"), part("class") ?? part("classname") ?? required(element, "class")];
  return typeNamed(namespace && !name.startsWith(`${namespace}.`) ? `${namespace}.${name}` : name);
}

export function required(element: XmlElement, attribute: string): string {
  const value = element.attribute(attribute);
  if (value !== undefined) return value;
  throw malformed(element, `<${element.local}> has no ${attribute}`);
}

export function wholeNumber(element: XmlElement, attribute: string, fallback = 0): number {
  const text = element.attribute(attribute) ?? String(fallback);
  if (/^\s*[+-]?\d+\s*$/.test(text)) return Number(text);
  throw malformed(element, `The ${attribute} "${text}" is not a whole number`);
}

export function malformed({ place }: XmlElement, what: string): Refusal {
  return refusal("malformed", `${what}. Export it from BizTalk again.`, place);
}

export function unsupported({ place, local }: XmlElement, what = `<${local}>`): Refusal {
  const message = `${what} is not supported. Put it in a helper class, or rewrite the rule.`;
  return refusal("unsupported", message, { ...place, kind: "unsupported", symbol: local });
}

/** Its children, less the labels that the Composer shows. */
export function partsOf(element: XmlElement): XmlElement[] {
  return element.children.filter(({ local }) => local !== "vocabularylink" && local !== "formatstring");
}
