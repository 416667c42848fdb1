import { systemClock } from "../../base/index.ts";
import { dateStyles, toDateTime } from "../runtime/date-fields.ts";
import { dateKinds, type DateTime } from "../runtime/date-time.ts";
import { dateToXml, readXmlDate } from "../runtime/xml-dates.ts";
import type { Registry } from "../types/registry.ts";
import type { Type } from "../types/type.ts";

/** A simple value as the text of an XML field. */
export interface TextForm {
  readonly parse: (text: string) => unknown;
  readonly format: (value: unknown) => string;
}

/** The .NET type of each XSD type that is not text. */
export const typesByBuiltIn: ReadonlyMap<string | undefined, string> = new Map([
  ...["int", "long", "short", "float", "double", "decimal"].map((name) => [name, name] as const),
  ...["integer", "positiveInteger", "negativeInteger", "nonPositiveInteger", "nonNegativeInteger"].map(
    (name) => [name, "decimal"] as const,
  ),
  ...["dateTime", "date", "time"].map((name) => [name, "System.DateTime"] as const),
  ["boolean", "bool"],
  ["byte", "sbyte"],
  ["unsignedByte", "byte"],
  ["unsignedShort", "ushort"],
  ["unsignedInt", "uint"],
  ["unsignedLong", "ulong"],
]);

/** A field or a property, as a .NET value. */
export interface FieldForm extends TextForm {
  readonly type: Type;
}

/** A time with no zone is taken to be UTC already. */
export function inUtc(date: DateTime): DateTime {
  return date.kind === dateKinds.Local ? date.toUtc() : date.withKind(dateKinds.Utc);
}

const dateForm: TextForm = {
  parse: (text) =>
    readXmlDate(text, (fields) =>
      toDateTime(fields, dateStyles.AssumeUniversal | dateStyles.AdjustToUniversal, systemClock),
    ),
  format: (date) => dateToXml(inUtc(date as DateTime)),
};

/** Undefined for a type that has none. */
export function textFormOf(type: Type, registry: Registry): TextForm | undefined {
  if (type.keyword === "string") return { parse: (text) => text, format: (text) => (text as string | null) ?? "" };
  if (type.name === "System.DateTime") return dateForm;
  const convert = registry.get("System.Xml.XmlConvert");
  const parse = convert
    .members(`To${type.shortName}`)
    .find((one) => one.result === type && one.parameters.length === 1);
  const format = convert
    .members("ToString")
    .find(({ parameters }) => parameters.length === 1 && parameters[0]!.type === type);
  return parse?.native && format?.native && { parse: parse.native(), format: format.native() as TextForm["format"] };
}

export function fieldFormOf(builtIn: string | undefined, registry: Registry): FieldForm {
  const type = registry.get(typesByBuiltIn.get(builtIn) ?? "string");
  const { parse, format } = textFormOf(type, registry)!;
  if (builtIn === "date") return { type, parse, format: (date) => format(date).slice(0, "yyyy-MM-dd".length) };
  if (builtIn === "time") return { type, parse, format: (date) => format(date).slice("yyyy-MM-ddT".length) };
  return { type, parse, format };
}
