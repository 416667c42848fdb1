import { type Clock, systemClock } from "../../base/index.ts";
import { dateFormatOf, numberFormatOf, type Provider } from "./culture.ts";
import { dateStyles, notADate, toDateTime } from "./date-fields.ts";
import { readDate } from "./date-parse.ts";
import { DateTime } from "./date-time.ts";
import { Decimal } from "./decimal.ts";
import { argumentNotNull, badFormat, invalidCast } from "./exceptions.ts";
import { fit, integerKinds, roundToEven } from "./integers.ts";
import { numberParser } from "./number-parse.ts";
import { Boxed } from "./objects.ts";

export type Converter = (value: unknown, provider?: Provider) => unknown;

/** The types that `Convert` converts between, by keyword, with their names. */
export const convertibles: ReadonlyMap<string, string> = new Map([
  ...[...integerKinds.values()].map(({ keyword, name }) => [keyword, name] as const),
  ["float", "Single"],
  ["double", "Double"],
  ["decimal", "Decimal"],
  ["bool", "Boolean"],
  ["DateTime", "DateTime"],
  ["string", "String"],
]);

export function tryParseBoolean(text: string | null): boolean | undefined {
  const word = text?.trim().toLowerCase();
  return word === "true" || word === "false" ? word === "true" : undefined;
}

/** What `Convert.ToX` does, for any X but String. `from` may be "object". */
export function converterTo(to: string, from: string, clock: Clock = systemClock): Converter {
  if (from === to) return (value) => value;
  if (from === "object") return fromObject(to, clock);
  if (from === "string") return fromText(to, clock);
  const kind = integerKinds.get(to);
  const isInteger = (keyword: string): boolean => integerKinds.has(keyword);
  if (
    to === "DateTime" ||
    from === "DateTime" ||
    (to === "char" && !isInteger(from)) ||
    (from === "char" && !isInteger(to))
  ) {
    return () => {
      throw invalidCast(`Invalid cast from '${convertibles.get(from)}' to '${convertibles.get(to)}'.`);
    };
  }
  if (from === "bool") return (value) => converterTo(to, "int")(Number(value));
  if (to === "bool") return (value) => (value instanceof Decimal ? value.units !== 0n : Number(value) !== 0);
  if (to === "decimal")
    return (value) =>
      isInteger(from)
        ? Decimal.fromInteger(value as number)
        : Decimal.fromDouble(value as number, from === "float" ? 7 : 15);
  if (!kind) {
    const toDouble = (value: unknown): number => (value instanceof Decimal ? value.toNumber() : Number(value));
    return to === "float" ? (value) => Math.fround(toDouble(value)) : toDouble;
  }
  if (from === "decimal") return (value) => fit((value as Decimal).round(0, "even").units, kind);
  return isInteger(from) ? (value) => fit(value as number, kind) : (value) => fit(roundToEven(value as number), kind);
}

function fromText(to: string, clock: Clock): Converter {
  if (to === "char") {
    return (text) => {
      if (argumentNotNull(text as string, "value").length !== 1)
        throw badFormat("String must be exactly one character long.");
      return (text as string).charCodeAt(0);
    };
  }
  if (to === "bool") {
    return (text) => {
      const value = text !== null && tryParseBoolean(text as string);
      if (value === undefined) throw badFormat("String was not recognized as a valid Boolean.");
      return value;
    };
  }
  if (to === "DateTime") {
    return (text, provider) => {
      const date =
        text === null
          ? DateTime.min
          : toDateTime(readDate(text as string, dateFormatOf(provider)), dateStyles.None, clock);
      if (!date) throw notADate();
      return date;
    };
  }
  const parser = numberParser(to);
  return (text, provider) => parser.parse((text as string | null) ?? "0", parser.styles, numberFormatOf(provider));
}

function fromObject(to: string, clock: Clock): Converter {
  const converters = new Map([...convertibles.keys()].map((from) => [from, converterTo(to, from, clock)]));
  const natives: Readonly<Record<string, string>> = {
    string: "string",
    number: "int",
    bigint: "long",
    boolean: "bool",
  };
  return (value, provider) => {
    if (value === null) return to === "DateTime" ? DateTime.min : converters.get("int")!(0);
    if (value instanceof Boxed) return converters.get(value.type.keyword ?? "int")!(value.value);
    const from = value instanceof Decimal ? "decimal" : value instanceof DateTime ? "DateTime" : natives[typeof value];
    if (!from) throw invalidCast("Object must implement IConvertible.");
    return converters.get(from)!(value, provider);
  };
}
