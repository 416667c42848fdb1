import { dayMs } from "../../base/index.ts";
import type { Schedule } from "../application.ts";
import { type TimeZone } from "./time-zone.ts";

/** All times are wall times of `zone`. */
export interface ScheduleRules {
  readonly zone: TimeZone;
  readonly start: number | undefined;
  readonly stop: number | undefined;
  /** From midnight. A window whose end is not after its beginning ends on the next day. */
  readonly window: { readonly fromMs: number; readonly toMs: number } | undefined;
  /** Whether the window opens on a day, which is given as its midnight. Without this it opens every day. */
  readonly opensOn: ((day: Date) => boolean) | undefined;
}

interface Span {
  readonly from: number;
  readonly to: number;
}

// Long enough to reach a 29 February.
const horizonDays = 8 * 366;

export function createSchedule(rules: ScheduleRules): Schedule {
  const { zone, opensOn } = rules;
  const start = rules.start === undefined ? -Infinity : zone.instantOf(rules.start);
  const stop = rules.stop === undefined ? Infinity : zone.instantOf(rules.stop);
  const { fromMs, toMs } = rules.window ?? { fromMs: 0, toMs: 0 };
  const endMs = toMs > fromMs ? toMs : toMs + dayMs;
  const wholeDays = endMs - fromMs === dayMs;

  /** The first open span that ends after `now`. */
  function spanAfter(now: number): Span {
    if (wholeDays && opensOn === undefined) return { from: -Infinity, to: Infinity };
    const opens = (day: number): boolean => opensOn?.(new Date(day)) ?? true;
    const yesterday = (Math.floor(zone.wallOf(now) / dayMs) - 1) * dayMs;
    const horizon = yesterday + horizonDays * dayMs;
    for (let day = yesterday; day < horizon; day += dayMs) {
      if (!opens(day)) continue;
      const from = zone.instantOf(day + fromMs);
      while (wholeDays && day < horizon && opens(day + dayMs)) day += dayMs;
      const to = zone.instantOf(day + endMs);
      if (to > now && to > from) return { from, to };
    }
    return { from: Infinity, to: Infinity };
  }

  // Ports ask for each message, and time zone arithmetic is slow.
  let last = { askedAt: Infinity, from: 0, to: 0 };
  function span(now: number): Span {
    if (now < last.askedAt || now >= last.to) last = { askedAt: now, ...spanAfter(now) };
    return last;
  }

  return {
    opensAt(now) {
      const earliest = Math.max(now, start);
      const opening = Math.max(earliest, span(earliest).from);
      return opening < stop ? opening : Infinity;
    },
    closesAt: (now) => Math.min(span(now).to, stop),
  };
}
