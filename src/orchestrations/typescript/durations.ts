import { millisecondsPer } from "../../base/index.ts";

export const durationHint = 'Write a number and a unit (ms, s, m, h or d), such as "5m".';

export function parseDuration(text: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(text) ?? [];
  return unit === undefined ? undefined : Number(amount) * millisecondsPer[unit as keyof typeof millisecondsPer];
}

export function millisecondsOf(duration: unknown): number {
  const ms = typeof duration === "string" ? parseDuration(duration) : duration;
  if (typeof ms === "number" && Number.isFinite(ms)) return Math.max(ms, 0);
  throw new TypeError(`${String(duration)} is not a duration. ${durationHint}`);
}

/** A date, or the end of a duration that begins now. */
export function timeOf(time: unknown, now: number): number {
  return time instanceof Date && !Number.isNaN(time.getTime()) ? time.getTime() : now + millisecondsOf(time);
}
