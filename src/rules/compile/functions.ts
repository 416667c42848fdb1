import { type DateTime, type Decimal, Regex } from "../../dotnet/index.ts";
import type { ValueType } from "../model.ts";

export interface BuiltIn {
  readonly parameters: readonly ValueType[];
  readonly result: ValueType;
  /** Makes the function for one place in a policy, where it may keep what it has prepared. */
  readonly make: () => (...values: never[]) => unknown;
}

function ofDate(result: ValueType, part: (date: DateTime) => unknown): BuiltIn {
  return { parameters: ["DateTime"], result, make: () => part };
}

function ofPattern(result: ValueType, use: (regex: Regex, input: string) => unknown): BuiltIn {
  const make = (): ((input: string | null, pattern: string) => unknown) => {
    let regex: Regex | undefined;
    return (input, pattern) => use(regex?.pattern === pattern ? regex : (regex = new Regex(pattern, 0)), input ?? "");
  };
  return { parameters: ["string", "string"], result, make };
}

/** Halves go away from zero, as in a spreadsheet. */
function round(value: Decimal, places: number): Decimal {
  if (places < 0) throw new Error("round needs a number of places that is 0 or more.");
  return value.round(places, "away");
}

/** By their names in the text form. BizTalk's are the same in lower case. */
export const builtIns: ReadonlyMap<string, BuiltIn> = new Map([
  ["match", ofPattern("bool", (regex, input) => regex.match(input).text !== undefined)],
  ["findFirst", ofPattern("string", (regex, input) => regex.match(input).toString())],
  ["power", { parameters: ["double", "double"], result: "double", make: () => Math.pow }],
  ["round", { parameters: ["decimal", "int"], result: "decimal", make: () => round }],
  ["year", ofDate("int", (date) => date.year)],
  ["month", ofDate("int", (date) => date.month)],
  ["day", ofDate("int", (date) => date.day)],
  ["dayOfWeek", ofDate("int", (date) => date.dayOfWeek)],
  ["dayOfYear", ofDate("int", (date) => date.dayOfYear)],
  ["hour", ofDate("int", (date) => date.hour)],
  ["minute", ofDate("int", (date) => date.minute)],
  ["second", ofDate("int", (date) => date.second)],
  ["date", ofDate("DateTime", (date) => date.date)],
]);
