import type { PropertyValue, Scalar } from "./context.ts";
import type { Operator, Test } from "./filter.ts";
import type { PropertyType } from "./property-keys.ts";
import { parseScalar } from "./scalars.ts";

export type PropertyTest = (promoted: ReadonlyMap<string, PropertyValue>) => boolean;

/** The form in which values that a filter takes as equal are identical, or undefined if the value is not of the type. */
export function comparable(value: Scalar, type: PropertyType): Scalar | undefined {
  if (type === "text") return String(value).toLowerCase();
  return typeof value === type ? value : parseScalar(String(value), type);
}

const orderings: Readonly<Record<Exclude<Operator, "&" | "exists">, (order: number) => boolean>> = {
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

export function compileTest({ property, operator, type, value }: Test): PropertyTest {
  if (operator === "exists") return (promoted) => promoted.has(property);
  const constant = comparable(value, type) ?? value;
  const compare = type === "number" ? compareNumbers : compareValues;
  const holds = (item: Scalar): boolean => {
    const actual = comparable(item, type);
    if (actual === undefined) return false;
    return operator === "&" ? shareBits(actual, constant) : orderings[operator](compare(actual, constant));
  };
  return (promoted) => {
    const actual = promoted.get(property);
    return typeof actual === "object" ? actual.some(holds) : actual !== undefined && holds(actual);
  };
}

function compareValues<T extends Scalar | bigint>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Numbers that are too long for a double are plain decimal text, and are told apart by their digits. */
function compareNumbers(a: Scalar, b: Scalar): number {
  const order = Number(a) - Number(b);
  if (order !== 0 || a === b) return order;
  const digits = [a, b].map((value) =>
    (typeof value === "string" ? value : value.toLocaleString("en-US", inFull)).split("."),
  );
  const places = Math.max(...digits.map(([, fraction = ""]) => fraction.length));
  const [left, right] = digits.map(([whole, fraction = ""]) => BigInt(whole + fraction.padEnd(places, "0")));
  return compareValues(left!, right!);
}

const inFull: Intl.NumberFormatOptions = { useGrouping: false, maximumSignificantDigits: 21 };

function shareBits(a: Scalar, b: Scalar): boolean {
  return [a, b].every((value) => /^-?\d+$/.test(String(value))) && (BigInt(a) & BigInt(b)) !== 0n;
}
