import { unbox } from "./runtime/casts.ts";
import { converterTo } from "./runtime/convert.ts";
import { DateTime } from "./runtime/date-time.ts";
import { Decimal } from "./runtime/decimal.ts";
import { integerKinds } from "./runtime/integers.ts";
import { Boxed } from "./runtime/objects.ts";
import { toText } from "./runtime/text.ts";
import { dateFromXml, dateToXml } from "./runtime/xml-dates.ts";
import type { Registry } from "./types/registry.ts";
import type { Type } from "./types/type.ts";

/** A parameter or result, as a caller that knows only strings, numbers and booleans sees it. */
export interface PlainType {
  /** Such as `System.Int32`. */
  readonly name: string;
  /** "any" is `System.Object`, which takes any of the others. An "object" crosses as it is. */
  readonly kind: "string" | "number" | "boolean" | "any" | "void" | "object";
}

export type Translate = (value: unknown) => unknown;

export function plainTypeOf(type: Type): PlainType {
  return { name: type.toString(), kind: kindOf(type) };
}

function kindOf({ keyword = "", name, kind }: Type): PlainType["kind"] {
  if (keyword === "string" || keyword === "char" || name === "System.DateTime") return "string";
  if (integerKinds.has(keyword) || ["float", "double", "decimal"].includes(keyword) || kind === "enum") return "number";
  if (keyword === "bool") return "boolean";
  if (keyword === "object") return "any";
  return keyword === "void" ? "void" : "object";
}

/** How a plain value becomes one of this type, as in XslCompiledTransform. Undefined if it needs no change. */
export function fromPlain(type: Type, registry: Registry): Translate | undefined {
  const double = registry.get("double");
  if (type.name === "System.DateTime") return (text) => dateFromXml(text as string);
  if (type.keyword === "object") return (value) => (typeof value === "number" ? new Boxed(double, value) : value);
  if (type.keyword === "char") return converterTo("char", "string");
  return kindOf(type) === "number" && type !== double ? converterTo(type.keyword ?? "int", "double") : undefined;
}

export function toPlain(type: Type): Translate | undefined {
  if (type.keyword === "char") return (code) => String.fromCharCode(code as number);
  const isPlain = ["string", "int", "double", "bool", "void"].includes(type.keyword ?? "") || kindOf(type) === "object";
  return isPlain ? undefined : plainValueOf;
}

function plainValueOf(object: unknown): unknown {
  if (object instanceof Boxed && object.type.keyword === "char") return toText(object);
  const value = unbox(object);
  if (value instanceof DateTime) return dateToXml(value);
  if (value instanceof Decimal) return value.toNumber();
  return typeof value === "bigint" ? Number(value) : value;
}
