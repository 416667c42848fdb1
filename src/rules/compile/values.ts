// Values in rules are those of .NET, so that they pass to C# as they are.
import {
  areEqual,
  Boxed,
  compareValues,
  converterTo,
  convertibles,
  dateFromXml,
  DateTime,
  dateToXml,
  Decimal,
  divideByZero,
  integerKinds,
  narrow,
  numberFromXml,
  toText,
} from "../../dotnet/index.ts";
import { WaybillError } from "../../base/index.ts";
import type { Comparison, Operator, ValueType } from "../model.ts";

export type Convert = (value: unknown) => unknown;

const fractions = ["decimal", "float", "double"];

export const same: Convert = (value) => value;

export function isScalar(type: ValueType): boolean {
  return convertibles.has(type);
}

export function isNumeric(type: ValueType): boolean {
  return fractions.includes(type) || (integerKinds.has(type) && type !== "char");
}

/** The type in which two values are compared or combined. Text takes the type of the other. */
export function commonType(a: ValueType, b: ValueType): ValueType | undefined {
  if (isNumeric(a) && isNumeric(b)) {
    const either = (type: string): boolean => a === type || b === type;
    if (either("decimal")) return either("double") || either("float") ? "double" : "decimal";
    return ["double", "float", "ulong", "long"].find(either) ?? (either("uint") ? "long" : "int");
  }
  if (a === b) return a;
  for (const loose of ["object", "string"]) {
    if (a === loose && isScalar(b)) return b;
    if (b === loose && isScalar(a)) return a;
  }
  return isScalar(a) || isScalar(b) ? undefined : "object";
}

/** Reads text as `XmlConvert` does. */
export function parserOf(type: ValueType): (text: string) => unknown {
  if (type === "string" || type === "object") return same;
  const parse = type === "DateTime" ? dateOf : type === "bool" ? booleanOf : numberOf(type);
  return (text) => {
    try {
      return parse(text);
    } catch (cause) {
      // The text may be a message's, which an error never holds.
      const message = `${text.trim() === "" ? "It is empty, which" : "Its text"} is not a valid ${type}.`;
      throw new WaybillError("rules.bad-value", { message, cause });
    }
  };
}

/** Times with a zone are all made local, as `DateTime` compares only what the clock shows. */
function dateOf(text: string): DateTime {
  const date = dateFromXml(text);
  return text.trimEnd().endsWith("Z") ? date.toLocal() : date;
}

function booleanOf(text: string): unknown {
  return text.trim() === "1" || (text.trim() !== "0" && converterTo("bool", "string")(text));
}

function numberOf(type: ValueType): (text: string) => unknown {
  return type === "char" ? converterTo(type, "string") : numberFromXml(type);
}

/** As XML holds it. */
export function textOf(value: unknown): string {
  if (value instanceof Boxed && value.type.keyword === "double") return textOf(value.value);
  if (value instanceof DateTime) return dateToXml(value);
  if (typeof value === "object") return value === null ? "" : toText(value);
  return String(value as string).replace(/^(-?)Infinity$/, typeof value === "number" ? "$1INF" : "$&");
}

/** Undefined if no value of the one type is one of the other. Null stays null. */
export function conversion(from: ValueType, to: ValueType): Convert | undefined {
  if (from === to || (isWhole(from) && (to === "int" || to === "double") && from !== "uint")) return same;
  const convert = scalarConversion(from, to);
  return convert && ((value) => (value === null ? null : convert(value)));
}

function isWhole(type: ValueType): boolean {
  return (integerKinds.get(type)?.bits ?? 64) < 64;
}

function scalarConversion(from: ValueType, to: ValueType): Convert | undefined {
  if (!isScalar(to) || !(isScalar(from) || from === "object")) return undefined;
  if (to === "string") return from === "char" ? (code) => String.fromCharCode(code as number) : textWriter(from);
  const parse = parserOf(to);
  if (from === "string") return parse as Convert;
  if (from !== "object") return from === "DateTime" || to === "DateTime" ? undefined : converterTo(to, from);
  const [fromNumber, fromObject] = [numberConversion(to), converterTo(to, "object")];
  return (value) => {
    if (typeof value === "string") return parse(value);
    if (value instanceof Date) return fromObject(DateTime.fromEpoch(value.getTime()).toLocal());
    return typeof value === "number" ? fromNumber(value) : fromObject(value);
  };
}

function textWriter(from: ValueType): Convert {
  if (from !== "float") return (value) => textOf(value instanceof Date ? value.toISOString() : value);
  return (value) => textOf(Number((value as number).toPrecision(7)));
}

function numberConversion(to: ValueType): Convert {
  const convert = converterTo(to, "double");
  if (to !== "decimal") return convert;
  return (value) => (Number.isSafeInteger(value) ? Decimal.fromInteger(value as number) : convert(value));
}

/** As TypeScript and JSON hold it. */
export function plainOf(value: unknown): unknown {
  if (value instanceof Decimal) return Number(value.toString());
  if (value instanceof DateTime) return dateToXml(value);
  if (value instanceof Boxed) return plainOf(value.value);
  return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export type Order = (a: unknown, b: unknown) => number;

/** NaN for values that have no order, such as null. */
export function orderOf(type: ValueType): Order {
  if (isNumeric(type) && type !== "decimal")
    return (a, b) => (a === null || b === null ? NaN : a! < b! ? -1 : a! > b! ? 1 : a === b ? 0 : NaN);
  return (a, b) => (a === null || b === null ? NaN : compareValues(a, b));
}

export function comparer(operator: Comparison, type: ValueType): (a: unknown, b: unknown) => boolean {
  const order = orderOf(type);
  const isPrimitive = isScalar(type) && keyMaker(type) === same;
  const equals = isPrimitive ? (a: unknown, b: unknown) => a === b : areEqual;
  switch (operator) {
    case "==":
      return type === "decimal" ? (a, b) => a === b || order(a, b) === 0 : equals;
    case "!=":
      return (a, b) => !equals(a, b);
    case "<":
      return (a, b) => order(a, b) < 0;
    case "<=":
      return (a, b) => order(a, b) <= 0;
    case ">":
      return (a, b) => order(a, b) > 0;
    case ">=":
      return (a, b) => order(a, b) >= 0;
  }
}

/** Makes the key under which equal values meet in a `Map`. */
export function keyMaker(type: ValueType): Convert {
  return type === "decimal" || type === "DateTime" ? (value) => (value as Decimal | null)?.key() ?? null : same;
}

type Calculate<T> = Readonly<Record<Operator, (a: T, b: T) => T>>;

const nonZero = <T extends number | bigint>(divisor: T): T => {
  if (!divisor) throw divideByZero();
  return divisor;
};

const floating: Calculate<number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};

const exact: Calculate<Decimal> = {
  "+": (a, b) => a.add(b),
  "-": (a, b) => a.subtract(b),
  "*": (a, b) => a.multiply(b),
  "/": (a, b) => a.divide(b),
  "%": (a, b) => a.remainder(b),
};

/** Integers divide as in C#, and fail where they would overflow. */
export function calculator(operator: Operator, type: ValueType): ((a: never, b: never) => unknown) | undefined {
  if (type === "string")
    return operator === "+" ? (a: string | null, b: string | null) => (a ?? "") + (b ?? "") : undefined;
  if (!isNumeric(type)) return undefined;
  if (type === "decimal") return exact[operator];
  // JavaScript's operators take bigints as they take numbers.
  const calculate = floating[operator];
  const kind = integerKinds.get(type);
  if (!kind) return type === "float" ? (a: number, b: number) => Math.fround(calculate(a, b)) : calculate;
  const divides = operator === "/" || operator === "%";
  return (a: number, b: number) => {
    const result = calculate(a, divides ? nonZero(b) : b);
    return narrow(kind.bits === 64 ? result : Math.trunc(result), kind);
  };
}

/** For a trace. */
export function shown(value: unknown): string {
  return typeof value === "string" || value === null ? JSON.stringify(value) : textOf(value);
}
