import type { XmlElement } from "../../xml/index.ts";
import { Placed } from "../settings/setting.ts";
import { isTrue, part, refusal, text } from "./elements.ts";

/** The service window of a transport, or that and the dates of a receive location, whose elements have a `prefix`. */
export function scheduleOf(owner: XmlElement, prefix: "" | "ReceiveLocation"): Placed | undefined {
  const enabled = (name: string): boolean => isTrue(text(owner, `${prefix}${name}Enabled`));
  const moment = (name: string): string | undefined => wallTime(text(owner, prefix + name));
  const hasWindow = enabled("ServiceWindow");
  if (!hasWindow && !enabled("StartDate") && !enabled("EndDate")) return undefined;

  const recurrence = hasWindow ? recurrenceOf(owner) : {};
  if (recurrence instanceof Placed) return recurrence;
  const timeZone = text(owner, "ScheduleTimeZone") ?? "UTC";
  if (hasWindow && timeZone !== "UTC" && text(owner, "ScheduleAutoAdjustToDaylightSaving") === "false")
    return unsupported(owner, "ScheduleAutoAdjustToDaylightSaving", "A schedule that ignores daylight saving");
  const schedule = {
    timeZone,
    ...(hasWindow && { from: moment("FromTime")?.slice(11), to: moment("ToTime")?.slice(11), ...recurrence }),
    start: enabled("StartDate") ? moment("StartDate") : undefined,
    stop: enabled("EndDate") ? moment("EndDate") : undefined,
  };
  return new Placed(schedule, (part(owner, `${prefix}ServiceWindowEnabled`) ?? owner).place);
}

/**
 * Early files give an offset, which is folded into UTC here. 23:59:59 stands for the end of the day, and so on. Text
 * that is no time is left for the schema to refuse.
 */
function wallTime(written: string | undefined): string | undefined {
  if (written === undefined) return undefined;
  const time = new Date(/(Z|[+-]\d\d:\d\d)$/.test(written) ? written : `${written}Z`);
  if (time.getUTCSeconds() === 59) time.setUTCSeconds(60);
  return time.toJSON()?.slice(0, 19) ?? written;
}

function recurrenceOf(owner: XmlElement): object | Placed {
  const type = text(owner, "ScheduleRecurrenceType") ?? "None";
  const flags = (name: string): string[] =>
    text(owner, name)
      ?.split(/\s+/)
      .filter((flag) => flag !== "None") ?? [];
  const shortNames = (name: string): string[] | undefined =>
    flags(name).includes("All") ? undefined : flags(name).map((flag) => flag.slice(0, 3));

  if (type.startsWith("Month")) {
    if (isTrue(text(owner, "ScheduleIsOrdinal")))
      return unsupported(owner, "ScheduleIsOrdinal", "A schedule on the first, second or last weekday of a month");
    const days = flags("ScheduleMonthDays").map((flag) => Number(flag.replace(/^Day/, "")));
    const daysOfMonth = isTrue(text(owner, "ScheduleLastDayOfMonth")) ? [...days, "last"] : days;
    return { months: shortNames("ScheduleMonths"), daysOfMonth };
  }
  if (type !== "None" && (text(owner, "ScheduleRecurrenceInterval") ?? "1") !== "1")
    return unsupported(owner, "ScheduleRecurrenceInterval", "A schedule that passes over days or weeks");
  return type.startsWith("Week") ? { days: shortNames("ScheduleDaysOfWeek") } : {};
}

function unsupported(owner: XmlElement, name: string, what: string): Placed {
  const message = `${what} (${name}) is not supported. Give the port a \`schedule\` in waybill.yaml.`;
  return refusal(part(owner, name)!, "unsupported", "bindings.unsupported-schedule", message);
}
