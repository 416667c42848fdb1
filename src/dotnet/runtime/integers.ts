import { divideByZero, type DotNetException, overflow } from "./exceptions.ts";

/** Integers of up to 32 bits, and `char`, are JavaScript numbers. Those of 64 bits are bigints. */
export interface IntegerKind {
  readonly keyword: string;
  /** Its name in `System`. */
  readonly name: string;
  readonly bits: number;
  readonly isSigned: boolean;
  readonly min: number | bigint;
  readonly max: number | bigint;
}

export const integerKinds: ReadonlyMap<string, IntegerKind> = new Map(
  (
    [
      ["sbyte", "SByte", 8, true],
      ["byte", "Byte", 8, false],
      ["short", "Int16", 16, true],
      ["ushort", "UInt16", 16, false],
      ["char", "Char", 16, false],
      ["int", "Int32", 32, true],
      ["uint", "UInt32", 32, false],
      ["long", "Int64", 64, true],
      ["ulong", "UInt64", 64, false],
    ] as const
  ).map(([keyword, name, bits, isSigned]) => {
    const span = 2n ** BigInt(isSigned ? bits - 1 : bits);
    const sized = bits === 64 ? BigInt : Number;
    return [keyword, { keyword, name, bits, isSigned, min: sized(isSigned ? -span : 0n), max: sized(span - 1n) }];
  }),
);

/** A whole number as a value of `kind`, or undefined if it does not fit. */
export function within(value: number | bigint, kind: IntegerKind): number | bigint | undefined {
  if (!(value >= kind.min && value <= kind.max)) return undefined;
  // Adding zero turns -0 into 0.
  return kind.bits === 64 ? BigInt(value) : Number(value) + 0;
}

/** For arithmetic and casts in a checked context. */
export function narrow(value: number | bigint, kind: IntegerKind): number | bigint {
  const result = within(value, kind);
  if (result === undefined) throw overflow();
  return result;
}

/** For conversions that always check. */
export function fit(value: number | bigint, kind: IntegerKind): number | bigint {
  const result = within(value, kind);
  if (result === undefined) throw tooLargeFor(kind.name);
  return result;
}

export function tooLargeFor(name: string): DotNetException {
  const described = { Byte: "an unsigned byte", SByte: "a signed byte", Char: "a character" }[name];
  return overflow(
    `Value was either too large or too small for ${described ?? `${name.startsWith("I") ? "an" : "a"} ${name}`}.`,
  );
}

/** An unchecked cast of a double, before it is cut to size. Out of range it gives what an x64 processor does. */
export function truncate(value: number, kind: IntegerKind): number | bigint {
  if (kind.bits === 64)
    return Math.abs(value) < (kind.isSigned || value < 0 ? 2 ** 63 : 2 ** 64)
      ? BigInt(Math.trunc(value))
      : -(2n ** 63n);
  if (kind.keyword === "uint") return Math.abs(value) < 2 ** 63 ? value : 0;
  return Math.abs(value) < 2 ** 31 ? value : -(2 ** 31);
}

function checkDivision(dividend: number, divisor: number): void {
  if (divisor === 0) throw divideByZero();
  if (divisor === -1 && dividend === -(2 ** 31)) throw overflow();
}

export function divide(dividend: number, divisor: number): number {
  checkDivision(dividend, divisor);
  return dividend / divisor;
}

export function remainder(dividend: number, divisor: number): number {
  checkDivision(dividend, divisor);
  return dividend % divisor;
}

export function divideLong(dividend: bigint, divisor: bigint): bigint {
  if (divisor === 0n) throw divideByZero();
  if (divisor === -1n && dividend === -(2n ** 63n)) throw overflow();
  return dividend / divisor;
}

export function remainderLong(dividend: bigint, divisor: bigint): bigint {
  return dividend - divideLong(dividend, divisor) * divisor;
}

export function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

export function roundAwayFromZero(value: number): number {
  return Math.sign(value) * Math.round(Math.abs(value));
}
