import type { Clock } from "../../base/index.ts";
import { dateKinds, DateTime, DateTimeOffset, isDate } from "./date-time.ts";
import { badFormat, type DotNetException } from "./exceptions.ts";

export const dateStyles = {
  None: 0,
  AllowLeadingWhite: 1,
  AllowTrailingWhite: 2,
  AllowInnerWhite: 4,
  AllowWhiteSpaces: 7,
  NoCurrentDateDefault: 8,
  AdjustToUniversal: 16,
  AssumeLocal: 32,
  AssumeUniversal: 64,
  RoundtripKind: 128,
} as const;

/** What a parser found in the text of a date. */
export interface DateFields {
  year?: number;
  month?: number;
  day?: number;
  dayOfWeek?: number;
  hour?: number;
  minute?: number;
  second?: number;
  /** The digits after the point. */
  fraction?: string;
  isAfternoon?: boolean;
  offsetMinutes?: number;
  /** The offset was written as Z or GMT. */
  isUtc?: boolean;
}

export function notADate(): DotNetException {
  return badFormat("String was not recognized as a valid DateTime.");
}

export function fullYear(twoDigits: number): number {
  return twoDigits + (twoDigits < 30 ? 2000 : 1900);
}

function wallTime(fields: DateFields, styles: number, clock: Clock): DateTime | undefined {
  let { year, month, day, hour = 0 } = fields;
  const { minute = 0, second = 0, isAfternoon, dayOfWeek, fraction, offsetMinutes = 0 } = fields;
  if (year === undefined) {
    const isTimeOnly = month === undefined && day === undefined;
    const today =
      isTimeOnly && styles & dateStyles.NoCurrentDateDefault ? DateTime.min : DateTime.fromEpoch(clock.now()).toLocal();
    year = today.year;
    if (isTimeOnly) ({ month, day } = today);
  }
  if (isAfternoon === false && hour > 12) return undefined;
  if (isAfternoon !== undefined && hour <= 12) hour = (hour % 12) + (isAfternoon ? 12 : 0);
  if (
    !isDate(year, month ?? 1, day ?? 1) ||
    hour > 23 ||
    minute > 59 ||
    second > 59 ||
    Math.abs(offsetMinutes) > 14 * 60
  )
    return undefined;
  const date = DateTime.of(year, month ?? 1, day ?? 1, hour, minute, second);
  if (dayOfWeek !== undefined && dayOfWeek !== date.dayOfWeek) return undefined;
  return fraction ? new DateTime(date.days, date.time + Math.round(Number(`0.${fraction}`) * 1e7), date.kind) : date;
}

export function toDateTime(fields: DateFields | undefined, styles: number, clock: Clock): DateTime | undefined {
  const wall = fields && wallTime(fields, styles, clock);
  if (!wall) return undefined;
  const offset = fields.offsetMinutes ?? (styles & dateStyles.AssumeUniversal ? 0 : undefined);
  if (offset === undefined && !(styles & dateStyles.AssumeLocal)) return wall;
  const date = offset === undefined ? wall.withKind(dateKinds.Local) : wall.shifted(-offset, dateKinds.Utc);
  return styles & dateStyles.AdjustToUniversal || (styles & dateStyles.RoundtripKind && fields.isUtc)
    ? date.toUtc()
    : date.toLocal();
}

export function toDateTimeOffset(
  fields: DateFields | undefined,
  styles: number,
  clock: Clock,
): DateTimeOffset | undefined {
  const wall = fields && wallTime(fields, styles, clock);
  const date =
    wall && new DateTimeOffset(wall, fields.offsetMinutes ?? (styles & dateStyles.AssumeUniversal ? 0 : undefined));
  return styles & dateStyles.AdjustToUniversal ? date?.toOffset(0) : date;
}

export function offsetOf(sign: string, hours: string, minutes = "0"): number {
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + (Number(minutes) > 59 ? Infinity : Number(minutes))) + 0;
}
