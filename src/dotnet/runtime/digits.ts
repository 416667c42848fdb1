import type { NumberFormat } from "./culture.ts";

/** A number as .NET holds it while formatting: `0.digits × 10^point`. Zero has no digits. */
export interface Digits {
  readonly isNegative: boolean;
  readonly digits: string;
  readonly point: number;
}

/** From JavaScript's text for a number, with or without an exponent. */
export function digitsOf(text: string): Digits {
  const isNegative = text.startsWith("-");
  const exponentAt = text.indexOf("e");
  const mantissa = text.slice(Number(isNegative), exponentAt < 0 ? undefined : exponentAt);
  const dot = mantissa.indexOf(".");
  const all = dot < 0 ? mantissa : mantissa.slice(0, dot) + mantissa.slice(dot + 1);
  let start = 0;
  while (all[start] === "0") start++;
  const point = (dot < 0 ? all.length : dot) - start + (exponentAt < 0 ? 0 : Number(text.slice(exponentAt + 1)));
  return normal(isNegative, all.slice(start), point);
}

function normal(isNegative: boolean, digits: string, point: number): Digits {
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return end === 0 ? { isNegative: false, digits: "", point: 0 } : { isNegative, digits: digits.slice(0, end), point };
}

/** Keeps `count` digits. Half goes up, whatever the digit before it. */
export function rounded(number: Digits, count: number): Digits {
  const { isNegative, digits, point } = number;
  if (count >= digits.length) return number;
  if (count < 0 || digits[count]! < "5") return normal(isNegative, digits.slice(0, Math.max(count, 0)), point);
  let end = count;
  while (digits[end - 1] === "9") end--;
  if (end === 0) return { isNegative, digits: "1", point: point + 1 };
  return { isNegative, digits: digits.slice(0, end - 1) + (Number(digits[end - 1]) + 1), point };
}

export function shifted(number: Digits, places: number): Digits {
  return number.digits ? { ...number, point: number.point + places } : number;
}

export function wholePart({ digits, point }: Digits): string {
  return point > 0 ? digits.slice(0, point).padEnd(point, "0") : "";
}

export function fractionPart({ digits, point }: Digits): string {
  return point >= 0 ? digits.slice(point) : "0".repeat(-point) + digits;
}

/** Whether a group separator follows the digit that has `right` digits after it. */
export function endsGroup(right: number, { NumberGroupSizes: sizes }: NumberFormat): boolean {
  let boundary = 0;
  for (let index = 0; boundary < right; index++) {
    const size = sizes[Math.min(index, sizes.length - 1)];
    if (!size) return false;
    boundary += size;
  }
  return right > 0 && boundary === right;
}

export function exponentText(letter: string, exponent: number, leastDigits: number, showsPlus: boolean): string {
  return letter + (exponent < 0 ? "-" : showsPlus ? "+" : "") + String(Math.abs(exponent)).padStart(leastDigits, "0");
}
