import { DateFormat } from "../flat-file/date-format.ts";

export interface ValueType {
  readonly builtIn: string;
  /** For dates that are not written as ISO 8601. */
  readonly format?: string;
  /** Some of the values are empty. */
  readonly blanks?: boolean;
  /** Why values that look like numbers or dates stay text. */
  readonly doubt?: string;
}

const zone = "(Z|[+-]\\d\\d:\\d\\d)?";
const time = "([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d+)?";

// A leading zero or plus marks a code or a telephone number, and a long run of digits an identifier.
const forms: readonly (readonly [string, RegExp])[] = [
  ["boolean", /^(true|false)$/],
  ["int", /^-?(0|[1-9]\d{0,8})$/],
  ["decimal", /^-?(0|[1-9]\d{0,11})(\.\d+)?$/],
  ["date", new RegExp(`^\\d{4}-\\d\\d-\\d\\d${zone}$`)],
  ["dateTime", new RegExp(`^\\d{4}-\\d\\d-\\d\\dT${time}${zone}$`)],
  ["time", new RegExp(`^${time}${zone}$`)],
];

const dateOrders = ["/", ".", "-"].flatMap((mark) =>
  ["dd MM yyyy", "MM dd yyyy", "yyyy MM dd", "d M yyyy", "M d yyyy", "dd MMM yyyy", "d MMM yyyy"].map((order) =>
    order.replaceAll(" ", mark),
  ),
);
const dateFormats = [...dateOrders, "d MMM yyyy", "d MMMM yyyy", "MMM d, yyyy", "MMMM d, yyyy"].filter(
  (format) => !/^MM?\./.test(format),
);
const timeFormats = ["", " HH:mm:ss", " HH:mm", " H:mm:ss", " H:mm", " h:mm:ss tt", " h:mm tt", " HH:mm:ss.fff"];
const localNumber = /^[-(]?\p{Sc}?\s?-?\d[\d.,'\s]*\s?[\p{Sc}%]?[-)]?$/u;

/** The narrowest XSD type that holds every value as it is written. */
export function xsdTypeOf(written: Iterable<string>): ValueType {
  const all = new Set(Array.from(written, (value) => value.trim()));
  const blanks = all.delete("");
  const values = [...all];
  const [builtIn] =
    forms.find(([name, form]) =>
      values.every((value) => form.test(value) && (!name.startsWith("date") || isRealDate(value))),
    ) ?? [];
  return builtIn === undefined || values.length === 0 ? { builtIn: "string" } : { builtIn, blanks };
}

/** The same for a column of a flat file, whose dates may have a format of their own. */
export function columnTypeOf(written: readonly string[]): ValueType {
  const plain = xsdTypeOf(written);
  const values = [...new Set(written.map((value) => value.trim()))].filter(Boolean);
  if (plain.builtIn !== "string" || values.length === 0) return plain;

  const readings = /\d{4}/.test(values[0]!) ? dateReadings(values) : [];
  const [first] = readings;
  const rival = readings.find(({ format }) => format[0] !== first!.format[0]);
  if (first && rival)
    return {
      ...plain,
      doubt: `its dates could be ${first.format} or ${rival.format}. Give it the type xs:${first.builtIn} and one of those as its datetime_format`,
    };
  if (first) return { ...first, blanks: written.some((value) => value.trim() === "") };
  const local = values.every((value) => localNumber.test(value)) && values.some((value) => /[,\p{Sc}%]/u.test(value));
  return local ? { ...plain, doubt: "its numbers are not written as XML writes them. Convert them in a map" } : plain;
}

function dateReadings(values: readonly string[]): { builtIn: string; format: string }[] {
  const candidates = dateFormats.flatMap((date) =>
    timeFormats.map((clock) => ({ builtIn: clock === "" ? "date" : "dateTime", format: date + clock })),
  );
  return candidates.filter(({ builtIn, format }) => {
    const dates = DateFormat.of(format, builtIn, {})!;
    return values.every((value) => dates.toIso(value) !== undefined);
  });
}

/** Whether a cell is data of any kind other than text, and so not a column's name. */
export function looksLikeValue(cell: string): boolean {
  return /\d/.test(cell) && /^[^\p{L}]*(T[^\p{L}]*Z?)?$/u.test(cell);
}

function isRealDate(value: string): boolean {
  return Boolean(new Date(value.slice(0, 10)).toJSON()?.startsWith(value.slice(0, 10))) && !value.startsWith("0000");
}
