import { systemClock, WaybillError, type Clock } from "../../base/index.ts";
import { parseDate, toLower, toUpper } from "../../dotnet/index.ts";
import type { CodeType } from "../../xml/index.ts";
import type { MapRun } from "../map.ts";
import type { ExtensionFunction, ExtensionRun } from "../xslt/index.ts";
import { cumulativeFunctions } from "./cumulative.ts";
import { addDays, now } from "./dates.ts";
import { binaryFunctions, foldingFunctions, numberOf, roundNumber, unaryFunctions } from "./numbers.ts";
import { characterOf, codeOf, compare, extract, find, isTrue, left, right, trimLeft, trimRight } from "./text.ts";

type Call = ExtensionFunction["call"];

function ofStrings(count: number, result: CodeType, call: Call): ExtensionFunction {
  return { parameters: Array.from({ length: count }, () => "string"), result, isPure: true, call };
}

function ofManyStrings(result: CodeType, call: Call): ExtensionFunction {
  return { ...ofStrings(1, result, call), variadic: true };
}

function comparing(holds: (order: number) => boolean): ExtensionFunction {
  return ofStrings(2, "boolean", (first: string, second: string) => holds(compare(first, second)));
}

function eachOf(
  calls: Record<string, Call>,
  define: (call: Call) => ExtensionFunction,
): Record<string, ExtensionFunction> {
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, define(call)]));
}

const runOf = (run: ExtensionRun): MapRun => run.options.host as MapRun;
const clockOf = (run: ExtensionRun): Clock => runOf(run).clock ?? systemClock;
/** The clock is read once, so that all the dates and times of one message agree. */
const startOf = (run: ExtensionRun): string => now(clockOf(run));

function concatenate(...texts: string[]): string {
  let joined = "";
  for (const text of texts) joined += text;
  return joined;
}

function check({ asserts }: MapRun, condition: string, message: string, value: string): string {
  if (!asserts || isTrue(condition)) return value;
  throw new WaybillError("map.assertion", { message: `An assertion failed: ${message}` });
}

/** The standard functoids, under the names of BizTalk's own functions, which users' inline XSLT also calls. */
export const standardFunctions: Readonly<Record<string, ExtensionFunction>> = {
  StringConcat: ofManyStrings("string", concatenate),
  StringFind: ofStrings(2, "number", find),
  StringLeft: ofStrings(2, "string", left),
  StringRight: ofStrings(2, "string", right),
  StringSubstring: ofStrings(3, "string", extract),
  StringSize: ofStrings(1, "number", (text: string) => text.length),
  StringLowerCase: ofStrings(1, "string", toLower),
  StringUpperCase: ofStrings(1, "string", toUpper),
  StringTrimLeft: ofStrings(1, "string", trimLeft),
  StringTrimRight: ofStrings(1, "string", trimRight),
  ConvertAsc: ofStrings(1, "string", codeOf),
  ConvertChr: ofStrings(1, "string", characterOf),

  ...eachOf(foldingFunctions, (call) => ofManyStrings("string", call)),
  ...eachOf(unaryFunctions, (call) => ofStrings(1, "string", call)),
  ...eachOf(binaryFunctions, (call) => ofStrings(2, "string", call)),
  MathRound: { ...ofStrings(2, "string", roundNumber), required: 1 },
  ...cumulativeFunctions,

  LogicalEq: comparing((order) => order === 0),
  LogicalNe: comparing((order) => order !== 0),
  LogicalGt: comparing((order) => order > 0),
  LogicalGte: comparing((order) => order >= 0),
  LogicalLt: comparing((order) => order < 0),
  LogicalLte: comparing((order) => order <= 0),
  LogicalAnd: ofManyStrings("boolean", (...texts: string[]) => texts.every(isTrue)),
  LogicalOr: ofManyStrings("boolean", (...texts: string[]) => texts.some(isTrue)),
  LogicalNot: ofStrings(1, "boolean", (text: string) => !isTrue(text)),
  LogicalIsString: ofStrings(1, "boolean", (text: string) => text !== ""),
  LogicalIsNumeric: ofStrings(1, "boolean", (text: string) => numberOf(text) !== undefined),
  LogicalExistence: { parameters: ["boolean"], result: "boolean", isPure: true, call: (exists: boolean) => exists },
  LogicalIsDate: {
    ...ofStrings(1, "boolean", (clock: Clock, text: string) => parseDate(text, clock) !== undefined),
    state: clockOf,
  },

  DateAddDays: { ...ofStrings(2, "string", addDays), state: clockOf },
  DateCurrentDate: { ...ofStrings(0, "string", (start: string) => start.slice(0, 10)), state: startOf },
  DateCurrentTime: { ...ofStrings(0, "string", (start: string) => start.slice(11)), state: startOf },
  DateCurrentDateTime: { ...ofStrings(0, "string", (start: string) => start), state: startOf },

  Assert: { ...ofStrings(3, "string", check), isPure: false, state: runOf },
};
