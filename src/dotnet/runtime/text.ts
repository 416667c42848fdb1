import type { Type } from "../types/type.ts";
import { dateFormatOf, numberFormatOf, type Provider } from "./culture.ts";
import { formatDate } from "./date-format.ts";
import { DateTime, DateTimeOffset } from "./date-time.ts";
import { Decimal } from "./decimal.ts";
import { badFormat } from "./exceptions.ts";
import { integerKinds } from "./integers.ts";
import { formatDecimal, formatFloating, formatInteger } from "./number-format.ts";
import { Anonymous, type Behaviour, Boxed, itemType, type Marked } from "./objects.ts";

export type Formatter = (value: unknown, format: string | null, provider: Provider) => string;

interface Formattable extends Behaviour {
  format?(format: string | null): string;
  "ToString/2"?(self: unknown, format: string | null, provider: Provider): string;
}

/** The text of a value held as `object`. Null has none. */
export function toText(value: unknown, format: string | null = null, provider: Provider = null): string {
  if (typeof value === "string") return value;
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") return formatNumber(value, "long", format, provider);
  if (typeof value === "number") return formatNumber(value, (value | 0) === value ? "int" : "double", format, provider);
  if (value instanceof Boxed) return formatterOf(value.type)(value.value, format, provider);
  if (value instanceof Decimal) return formatDecimal(value, format, numberFormatOf(provider));
  if (value instanceof DateTime || value instanceof DateTimeOffset)
    return formatDate(value, format, dateFormatOf(provider));
  const own = value as Formattable;
  if (format && own["ToString/2"]) return own["ToString/2"](own, format, provider);
  return own["ToString/0"] ? (own["ToString/0"](own) ?? "") : (own.format?.(format) ?? inheritedText(own));
}

/** The text of an object whose class in C# does not override `ToString`, or calls `base.ToString()`. */
export function inheritedText(value: object): string {
  if (value instanceof Anonymous && value.constructor === Anonymous) {
    const parts = value.shape.map(
      ({ name, box }, index) => (name ? `${name} = ` : "") + toText(box(value.values[index])),
    );
    return value.shape[0]?.name ? `{ ${parts.join(", ")} }` : `(${parts.join(", ")})`;
  }
  if (value instanceof Uint8Array) return "System.Byte[]";
  if (Array.isArray(value)) return `${(value as Marked)[itemType]?.toString() ?? "System.Object"}[]`;
  if (value.toString !== Object.prototype.toString) return (value as { toString(): string }).toString();
  return (value as Behaviour).sourceType?.toString() ?? (value as Behaviour).typeName ?? "System.Object";
}

function formatNumber(value: number | bigint, keyword: string, format: string | null, provider: Provider): string {
  const kind = integerKinds.get(keyword);
  if (!kind) return formatFloating(value as number, keyword === "float", format, numberFormatOf(provider));
  return format || provider ? formatInteger(value, kind, format, numberFormatOf(provider)) : String(value);
}

/** How to write values whose type is known, and which are therefore not boxed. */
export function formatterOf({ withoutNullable: type }: Type): Formatter {
  const { keyword = "" } = type;
  const orEmpty =
    (write: (value: number, format: string | null, provider: Provider) => string): Formatter =>
    (value, format, provider) =>
      value === null ? "" : write(value as number, format, provider);
  if (type.kind === "enum") return orEmpty((value, format) => formatEnum(type, value, format));
  if (type.kind === "array") return orEmpty(() => type.toString());
  if (keyword === "char") return orEmpty((code) => String.fromCharCode(code));
  if (integerKinds.has(keyword) || keyword === "float" || keyword === "double")
    return orEmpty((value, format, provider) => formatNumber(value, keyword, format, provider));
  return toText;
}

export function textWriterOf(type: Type): (value: unknown) => string {
  const formatter = formatterOf(type);
  return (value) => formatter(value, null, null);
}

function formatEnum(type: Type, value: number, format: string | null): string {
  const letter = (format || "G").toUpperCase();
  if (letter === "D" || letter === "X") return formatNumber(value, "int", letter === "X" ? "X8" : null, null);
  if (letter !== "G" && letter !== "F")
    throw badFormat('Format String can be only "G", "g", "X", "x", "F", "f", "D" or "d".');
  for (const [name, each] of type.enumValues) if (each === value) return name;
  if (!type.isFlags && letter !== "F") return String(value);
  const names: string[] = [];
  let rest = value;
  for (const [name, bits] of [...type.enumValues].sort((a, b) => b[1] - a[1])) {
    if (bits === 0 || (rest & bits) !== bits) continue;
    names.unshift(name);
    rest &= ~bits;
  }
  return rest === 0 && names.length > 0 ? names.join(", ") : String(value);
}

export function align(text: string, width: number): string {
  return width < 0 ? text.padEnd(-width) : text.padStart(width);
}

/** `String.Format` */
export function formatComposite(format: string, values: readonly unknown[], provider: Provider): string {
  return format.replace(
    /\{\{|\}\}|\{(\d+) *(?:, *(-?\d+) *)?(?::((?:[^{}]|\{\{|\}\})*))?\}|[{}]/g,
    (found, index?: string, width?: string, itemFormat?: string) => {
      if (found.length === 1) throw badFormat();
      if (index === undefined) return found[0]!;
      if (Number(index) >= values.length) {
        throw badFormat(
          "Index (zero based) must be greater than or equal to zero and less than the size of the argument list.",
        );
      }
      const text = toText(values[Number(index)], itemFormat?.replace(/([{}])\1/g, "$1") ?? null, provider);
      return width ? align(text, Number(width)) : text;
    },
  );
}
