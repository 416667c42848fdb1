// Bindings of the community's Scheduled Task adapter.
import { xsiNamespace, type XmlElement } from "../../xml/index.ts";
import type { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import { xmlOption } from "../wcf/configuration.ts";

const ordinals: Readonly<Record<string, string>> = { First: "#1", Second: "#2", Third: "#3", Fourth: "#4", Last: "#L" };

/** `Monday Friday` as `MON,FRI`. Undefined for `None`. */
function listOf(flags: string | undefined): string | undefined {
  const names = flags?.split(/[\s,]+/).filter((name) => name && name !== "None") ?? [];
  const groups: Readonly<Record<string, string>> = { All: "*", Weekday: "MON-FRI", Weekend: "SAT,SUN" };
  return names.map((name) => groups[name] ?? name.slice(0, 3).toUpperCase()).join(",") || undefined;
}

/** The day, month and weekday of a pattern, if cron can say them. */
function daysOf(schedule: XmlElement): string | undefined {
  const text = (name: string): string | undefined => schedule.child(name)?.text.trim();
  const [interval, weekdays] = [Number(text("Interval") ?? 0), listOf(text("ScheduledDays"))];
  const type = schedule.attribute("type", xsiNamespace);
  if (type === "DaySchedule" && interval === 1) return "* * *";
  if (type === "DaySchedule" ? interval === 0 : type === "WeekSchedule" && interval === 1)
    return weekdays && `* * ${weekdays}`;
  const months = listOf(text("ScheduledMonths"));
  if (type !== "MonthSchedule" || months === undefined) return undefined;
  if (Number(text("Day")) > 0) return `${text("Day")} ${months} *`;
  const [weekday = "", ordinal] = [listOf(text("WeekDay")), ordinals[text("Ordinal") ?? ""]];
  return ordinal && /^\w{3}$/.test(weekday) ? `* ${months} ${weekday}${ordinal}` : undefined;
}

export function scheduledTaskOptions(_address: string, options: BindingOptions): WrittenSettings {
  const unsupported = (key: string, symbol: string, message: string): void =>
    options.report({ code: "adapter.unsupported-option", kind: "unsupported", key, symbol, message });
  options.ignore("uri", "name", "suspend");
  const [schedule, task] = [xmlOption(options, "Schedule"), xmlOption(options, "task")];
  const [, hour, minute] = /T(\d\d):(\d\d)/.exec(schedule?.child("StartTime")?.text ?? "") ?? [];
  const days = schedule && hour !== undefined ? daysOf(schedule) : undefined;
  if (days === undefined)
    unsupported("cron", "Schedule", "Its schedule is not a daily, weekly or monthly one. Set cron in an overlay.");
  const body = task?.descendants("XmlString")[0]?.text;
  if (body === undefined) {
    const name = task?.child("qualifiedname")?.text.split(",")[0] ?? "task";
    unsupported(
      "body",
      name,
      `The task ${name} is not supported. Set body in an overlay, and have a port do its work.`,
    );
  }
  return {
    cron: days && `${Number(minute)} ${Number(hour)} ${days}`,
    // It kept its server's time.
    timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    startOn: schedule?.child("StartDate")?.text.trim().slice(0, 10),
    body,
  };
}
