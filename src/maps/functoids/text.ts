import { isWhiteSpace } from "../../dotnet/index.ts";
import { integerOf, numberOf } from "./numbers.ts";

export function left(text: string, count: string): string {
  return text.slice(0, Math.max(integerOf(count) ?? 0, 0));
}

export function right(text: string, count: string): string {
  const length = integerOf(count) ?? 0;
  return length > 0 ? text.slice(-length) : "";
}

/** Positions count from 1, and both are included. */
export function extract(text: string, first: string, last: string): string {
  const start = integerOf(first) ?? 0;
  const end = integerOf(last) ?? 0;
  return start >= 1 && end >= start ? text.slice(start - 1, end) : "";
}

export function find(text: string, wanted: string): number {
  return wanted === "" ? 0 : text.indexOf(wanted) + 1;
}

export function trimLeft(text: string): string {
  let start = 0;
  while (start < text.length && isWhiteSpace(text.charCodeAt(start))) start++;
  return text.slice(start);
}

export function trimRight(text: string): string {
  let end = text.length;
  while (end > 0 && isWhiteSpace(text.charCodeAt(end - 1))) end--;
  return text.slice(0, end);
}

export function characterOf(code: string): string {
  const number = integerOf(code) ?? 0;
  return number >= 1 && number <= 127 ? String.fromCharCode(number) : "";
}

export function codeOf(text: string): string {
  return text === "" ? "" : String(text.charCodeAt(0));
}

/** Below zero if the first is less. Two numbers go by value, and anything else by character code. */
export function compare(first: string, second: string): number {
  const x = numberOf(first);
  const y = x === undefined ? undefined : numberOf(second);
  if (x !== undefined && y !== undefined) return x === y ? 0 : x - y;
  return first === second ? 0 : first < second ? -1 : 1;
}

export function isTrue(text: string): boolean {
  if (text === "true" || text === "false") return text === "true";
  return trimLeft(trimRight(text)).toLowerCase() === "true" || (numberOf(text) ?? 0) > 0;
}
