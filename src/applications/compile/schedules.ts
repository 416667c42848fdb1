import { dayMs } from "../../base/index.ts";
import type { Schedule } from "../application.ts";
import { createSchedule } from "../schedules/schedule.ts";
import { TimeZone } from "../schedules/time-zone.ts";
import { months, weekdays, type ScheduleSettings } from "../settings/schedule-schema.ts";
import type { Scope } from "./scope.ts";
import type { Unit } from "./unit.ts";

/** In a sandbox every port is always open. */
export function compileSchedule(
  unit: Unit,
  settings: ScheduleSettings | undefined,
  scope: Scope,
): Schedule | undefined {
  const zone = settings && unit.attempt(["schedule", "timeZone"], () => new TimeZone(settings.timeZone));
  if (settings === undefined || zone === undefined || scope.sandbox !== undefined) return undefined;
  const { from, to, start, stop } = settings;
  const window = from === undefined || to === undefined ? undefined : { fromMs: from % dayMs, toMs: to % dayMs };
  return createSchedule({ zone, start, stop, window, opensOn: dayTest(settings) });
}

function dayTest({ days, daysOfMonth, months: openMonths }: ScheduleSettings): ((day: Date) => boolean) | undefined {
  if (!days && !daysOfMonth && !openMonths) return undefined;
  return (day) => {
    const isLast = new Date(day.getTime() + dayMs).getUTCDate() === 1;
    return (
      (days?.includes(weekdays[day.getUTCDay()]!) ?? true) &&
      (openMonths?.includes(months[day.getUTCMonth()]!) ?? true) &&
      (daysOfMonth?.some((wanted) => (wanted === "last" ? isLast : wanted === day.getUTCDate())) ?? true)
    );
  };
}
