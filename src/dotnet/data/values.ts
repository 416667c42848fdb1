// Between a database's values, which are text, and .NET's.
import type { SqlText, SqlType } from "../../base/index.ts";
import { Guid } from "../library/guids.ts";
import { dbNull } from "../library/objects.ts";
import { typeOf, unbox } from "../runtime/casts.ts";
import { converterTo } from "../runtime/convert.ts";
import { invariantCulture } from "../runtime/culture.ts";
import { dateStyles, toDateTimeOffset } from "../runtime/date-fields.ts";
import { DateTime, DateTimeOffset } from "../runtime/date-time.ts";
import { Boxed, boxerOf } from "../runtime/objects.ts";
import { toText } from "../runtime/text.ts";
import { TimeSpan } from "../runtime/time-span.ts";
import { dateFromXml, dateToXml, readXmlDate } from "../runtime/xml-dates.ts";
import type { Registry } from "../types/registry.ts";
import type { Type } from "../types/type.ts";

const typeNames: Readonly<Record<SqlType, string>> = {
  text: "string",
  xml: "string",
  boolean: "bool",
  byte: "byte",
  short: "short",
  int: "int",
  long: "long",
  float: "float",
  double: "double",
  decimal: "decimal",
  dateTime: "DateTime",
  dateTimeOffset: "DateTimeOffset",
  time: "TimeSpan",
  guid: "Guid",
  binary: "byte[]",
};

export const dotNetTypeOf = (type: SqlType, registry: Registry): Type => registry.get(typeNames[type]);

/** The type that a parameter takes from its value. */
export function sqlTypeOf(value: unknown, registry: Registry): SqlType {
  const type = typeOf(value, registry);
  if (type.kind === "enum") return "int";
  return (Object.keys(typeNames) as SqlType[]).find((each) => dotNetTypeOf(each, registry) === type) ?? "text";
}

/** How a column's text becomes a value held as `object`. */
export function readerFor(type: SqlType, registry: Registry): (text: SqlText) => unknown {
  const read = parserFor(type, registry);
  const box = boxerOf(dotNetTypeOf(type, registry));
  return (text) => (text === null ? dbNull : box(read(text)));
}

function parserFor(type: SqlType, { host }: Registry): (text: string) => unknown {
  if (type === "dateTime") return dateFromXml;
  if (type === "dateTimeOffset")
    return (text) => readXmlDate(text, (fields) => toDateTimeOffset(fields, dateStyles.None, host.clock));
  if (type === "time") return (text) => TimeSpan.tryParse(text);
  if (type === "guid") return (text) => Guid.tryParse(text);
  if (type === "binary") return (text) => new Uint8Array(Buffer.from(text, "base64"));
  const convert = converterTo(typeNames[type], "string");
  return (text) => convert(text, invariantCulture);
}

/** A value held as `object`, as a database takes it. A `DateTime` is sent as it reads, whatever its kind. */
export function sqlTextOf(value: unknown): SqlText {
  if (value === null || value === dbNull) return null;
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (value instanceof DateTime) return toText(value, "yyyy-MM-ddTHH:mm:ss.FFFFFFF", invariantCulture);
  if (value instanceof DateTimeOffset) return dateToXml(value);
  if (typeof value === "boolean" || (value instanceof Boxed && value.type.keyword !== "char"))
    return String(unbox(value));
  return toText(value, null, invariantCulture);
}
