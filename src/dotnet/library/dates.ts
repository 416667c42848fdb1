import type { Clock } from "../../base/index.ts";
import { dateFormatOf, type Provider } from "../runtime/culture.ts";
import { type DateFields, dateStyles, notADate, toDateTime, toDateTimeOffset } from "../runtime/date-fields.ts";
import { readExactDate } from "../runtime/date-parse-exact.ts";
import { readDate } from "../runtime/date-parse.ts";
import { dateKinds, DateTime, DateTimeOffset, daysInMonth, isLeapYear } from "../runtime/date-time.ts";
import { badArgument, badFormat, overflow, tryInto } from "../runtime/exceptions.ts";
import { toText } from "../runtime/text.ts";
import { ticksPer, TimeSpan } from "../runtime/time-span.ts";
import { bound, enumOf, type Members, type Ref, type TypeDefinition } from "../types/definition.ts";
import { comparisons, each, optional, overloads, valueInterfaces } from "./members.ts";
import { formatting } from "./numbers.ts";

type Text = string | null;
const units = Object.entries(ticksPer);
const now = (clock: Clock): DateTime => DateTime.fromEpoch(clock.now());
export const spanOfMinutes = (minutes: number): TimeSpan => TimeSpan.from(minutes, ticksPer.Minute);

function parsing<T>(
  type: string,
  zero: T,
  build: (fields: DateFields | undefined, styles: number, clock: Clock) => T | undefined,
): Members {
  const read = (clock: Clock, text: Text, provider: Provider, styles = 0): T | undefined =>
    text === null ? undefined : build(readDate(text, dateFormatOf(provider)), styles, clock);
  const readExact = (
    clock: Clock,
    text: Text,
    formats: Text | Text[],
    provider: Provider,
    styles = 0,
  ): T | undefined => {
    for (const format of Array.isArray(formats) ? formats : [formats]) {
      const date = build(readExactDate(text ?? "", format ?? "", dateFormatOf(provider), styles), styles, clock);
      if (date) return date;
    }
    return undefined;
  };
  const required = (date: T | undefined): T => {
    if (!date) throw notADate();
    return date;
  };
  const [provider, styles, result] = ["IFormatProvider provider", "DateTimeStyles styles", `out ${type} result`];
  return {
    ...optional(
      `static ${type} Parse`,
      ["string! s"],
      [provider, styles],
      bound(
        ({ clock }) =>
          (text, culture, style) =>
            required(read(clock, text, culture, style)),
      ),
    ),
    [`static bool TryParse(string s, ${result})`]: bound(
      ({ clock }) =>
        (text, into) =>
          tryInto(into, zero, read(clock, text, null)),
    ),
    [`static bool TryParse(string s, ${provider}, ${styles}, ${result})`]: bound(
      ({ clock }) =>
        (text, culture, style, into) =>
          tryInto(into, zero, read(clock, text, culture, style)),
    ),
    ...each(["string", "string[]"], (format) => ({
      ...optional(
        `static ${type} ParseExact`,
        ["string! s", `${format}! format`, provider],
        [styles],
        bound(
          ({ clock }) =>
            (text, formats, culture, style) =>
              required(readExact(clock, text, formats, culture, style)),
        ),
      ),
      [`static bool TryParseExact(string s, ${format} format, ${provider}, ${styles}, ${result})`]: bound(
        ({ clock }) =>
          (text, formats, culture, style, into) =>
            tryInto(into, zero, readExact(clock, text, formats, culture, style)),
      ),
    })),
  };
}

/** What `DateTime` and `DateTimeOffset` share, given the way from each to its time on the wall and back. */
function calendarMembers<T>(
  type: string,
  wall: (self: T) => DateTime,
  like: (self: T, date: DateTime) => T,
  instant: (self: T) => DateTime,
): Members {
  const moved =
    (move: (date: DateTime, amount: never) => DateTime) =>
    (self: T, amount: never): T =>
      like(self, move(wall(self), amount));
  return {
    ...comparisons(type),
    ...formatting(type),
    "int Year": (self: T) => wall(self).year,
    "int Month": (self: T) => wall(self).month,
    "int Day": (self: T) => wall(self).day,
    "int Hour": (self: T) => wall(self).hour,
    "int Minute": (self: T) => wall(self).minute,
    "int Second": (self: T) => wall(self).second,
    "int Millisecond": (self: T) => Math.floor(wall(self).time / 1e4) % 1000,
    "int DayOfYear": (self: T) => wall(self).dayOfYear,
    "DayOfWeek DayOfWeek": (self: T) => wall(self).dayOfWeek,
    "long Ticks": (self: T) => wall(self).ticks,
    "DateTime Date": (self: T) => wall(self).date,
    "TimeSpan TimeOfDay": (self: T) => new TimeSpan(BigInt(wall(self).time)),
    ...each(units, ([unit, ticks]) => ({
      [`${type} Add${unit}s(double)`]: moved((date, count: number) => date.add(count, ticks)),
    })),
    [`${type} AddMonths(int months)`]: moved((date, count: number) => date.addMonths(count)),
    [`${type} AddYears(int)`]: moved((date, count: number) => date.addMonths(count * 12)),
    [`${type} AddTicks(long)`]: moved((date, ticks: bigint) => date.addTicks(ticks)),
    ...overloads(
      [`${type} Add(TimeSpan)`, `static ${type} operator +(${type}, TimeSpan)`],
      moved((date, span: TimeSpan) => date.addTicks(span.ticks)),
    ),
    ...overloads(
      [`${type} Subtract(TimeSpan)`, `static ${type} operator -(${type}, TimeSpan)`],
      moved((date, span: TimeSpan) => date.addTicks(-span.ticks)),
    ),
    ...overloads(
      [`TimeSpan Subtract(${type})`, `static TimeSpan operator -(${type}, ${type})`],
      (a: T, b: T) => new TimeSpan(instant(a).ticks - instant(b).ticks),
    ),
  };
}

const day = ["int year", "int month", "int day"];
const time = [...day, "int hour", "int minute", "int second"].join(", ");
const automationEpoch = DateTime.of(1899, 12, 30);
const fileEpoch = DateTime.of(1601, 1, 1, 0, 0, 0, 0, dateKinds.Utc);
const itself = (date: DateTime): DateTime => date;

const dateTimeMembers: Members = {
  ...calendarMembers("DateTime", itself, (_, date) => date, itself),
  ...parsing("DateTime", DateTime.min, toDateTime),
  ...overloads(
    [
      `new(${day.join(", ")})`,
      `new(${time})`,
      `new(${time}, int millisecond)`,
      `new(${time}, int millisecond, DateTimeKind kind)`,
    ],
    (...parts: [number, number, number]) => DateTime.of(...parts),
  ),
  [`new(${time}, DateTimeKind kind)`]: (year, month, date, hour, minute, second, kind) =>
    DateTime.of(year, month, date, hour, minute, second, 0, kind),
  [`new(${day.join(", ")}, Calendar calendar)`]: (year, month, date) => DateTime.of(year, month, date),
  ...optional("new", ["long ticks"], ["DateTimeKind kind"], (ticks: bigint, kind = 0) =>
    DateTime.min.withKind(kind).addTicks(ticks),
  ),
  "static DateTime MinValue": () => DateTime.min,
  "static DateTime MaxValue": () => DateTime.max,
  "static DateTime UtcNow": bound(
    ({ clock }) =>
      () =>
        now(clock),
  ),
  "static DateTime Now": bound(
    ({ clock }) =>
      () =>
        now(clock).toLocal(),
  ),
  "static DateTime Today": bound(
    ({ clock }) =>
      () =>
        now(clock).toLocal().date,
  ),
  "static int DaysInMonth(int year, int month)": daysInMonth,
  "static bool IsLeapYear(int year)": isLeapYear,
  "static DateTime SpecifyKind(DateTime, DateTimeKind kind)": (date: DateTime, kind: number) => date.withKind(kind),
  "DateTimeKind Kind": (date: DateTime) => date.kind,
  "DateTime ToLocalTime()": (date: DateTime) => date.toLocal(),
  "DateTime ToUniversalTime()": (date: DateTime) => date.toUtc(),
  ...each(Object.entries({ ShortDate: "d", LongDate: "D", ShortTime: "t", LongTime: "T" }), ([name, format]) => ({
    [`string To${name}String()`]: (date: DateTime) => toText(date, format),
  })),
  "double ToOADate()": (date: DateTime) => {
    const days = date.days - automationEpoch.days;
    return date.days === 0
      ? date.time / ticksPer.Day
      : (days * 864e5 + (days < 0 ? -1 : 1) * Math.floor(date.time / 1e4)) / 864e5;
  },
  "static DateTime FromOADate(double)": (days: number) =>
    automationEpoch.add(Math.trunc(days) + Math.abs(days % 1), ticksPer.Day),
  "long ToFileTime()": (date: DateTime) => date.toUtc().ticks - fileEpoch.ticks,
  "long ToFileTimeUtc()": (date: DateTime) =>
    (date.kind === dateKinds.Local ? date.toUtc() : date).ticks - fileEpoch.ticks,
  "static DateTime FromFileTimeUtc(long)": (ticks: bigint) => fileEpoch.addTicks(ticks),
  "static DateTime FromFileTime(long)": (ticks: bigint) => fileEpoch.addTicks(ticks).toLocal(),
};

function atOffset(date: DateTime, offset: TimeSpan): DateTimeOffset {
  const minutes = Number(offset.ticks) / ticksPer.Minute;
  if (!Number.isInteger(minutes)) throw badArgument("Offset must be specified in whole minutes.", "offset");
  if (date.kind !== dateKinds.Unspecified && minutes !== date.offsetMinutes)
    throw badArgument("The UTC Offset of the dateTime parameter does not match the offset argument.", "offset");
  return new DateTimeOffset(date, minutes);
}

const offsetMembers: Members = {
  ...calendarMembers<DateTimeOffset>(
    "DateTimeOffset",
    (self) => self.clock,
    (self, date) => new DateTimeOffset(date, self.offsetMinutes),
    (self) => self.utc,
  ),
  ...parsing("DateTimeOffset", DateTimeOffset.min, toDateTimeOffset),
  ...overloads(
    ["new(DateTime)", "static DateTimeOffset operator implicit(DateTime)"],
    (date: DateTime) => new DateTimeOffset(date),
  ),
  "new(DateTime, TimeSpan offset)": atOffset,
  "new(long ticks, TimeSpan offset)": (ticks: bigint, offset: TimeSpan) =>
    atOffset(DateTime.min.addTicks(ticks), offset),
  ...overloads([`new(${time}, TimeSpan offset)`, `new(${time}, int millisecond, TimeSpan offset)`], (...parts) =>
    atOffset(DateTime.of(...(parts.slice(0, -1) as [number, number, number])), parts.at(-1)),
  ),
  "static DateTimeOffset MinValue": () => DateTimeOffset.min,
  "static DateTimeOffset MaxValue": () => new DateTimeOffset(DateTime.max, 0),
  "static DateTimeOffset UtcNow": bound(
    ({ clock }) =>
      () =>
        new DateTimeOffset(now(clock)),
  ),
  "static DateTimeOffset Now": bound(
    ({ clock }) =>
      () =>
        new DateTimeOffset(now(clock).toLocal()),
  ),
  "DateTime DateTime": (self: DateTimeOffset) => self.clock,
  "DateTime UtcDateTime": (self: DateTimeOffset) => self.utc,
  "DateTime LocalDateTime": (self: DateTimeOffset) => self.utc.toLocal(),
  "long UtcTicks": (self: DateTimeOffset) => self.utc.ticks,
  "TimeSpan Offset": (self: DateTimeOffset) => spanOfMinutes(self.offsetMinutes),
  "DateTimeOffset ToOffset(TimeSpan)": (self: DateTimeOffset, offset: TimeSpan) =>
    self.toOffset(offset.part(ticksPer.Minute)),
  "DateTimeOffset ToUniversalTime()": (self: DateTimeOffset) => self.toOffset(0),
  "DateTimeOffset ToLocalTime()": (self: DateTimeOffset) => new DateTimeOffset(self.utc.toLocal()),
  ...each(Object.entries({ Seconds: 1000, Milliseconds: 1 }), ([unit, ms]) => ({
    [`long ToUnixTime${unit}()`]: (self: DateTimeOffset) => BigInt(Math.floor(self.utc.epochMs / ms)),
    [`static DateTimeOffset FromUnixTime${unit}(long)`]: (count: bigint) =>
      new DateTimeOffset(DateTime.fromEpoch(Number(count) * ms)),
  })),
};

function requiredSpan(span: TimeSpan | string): TimeSpan {
  if (span instanceof TimeSpan) return span;
  if (span === "format") throw badFormat("String was not recognized as a valid TimeSpan.");
  throw overflow(
    "The TimeSpan could not be parsed because at least one of the numeric components is out of range or contains too many digits.",
  );
}

function trySpan(span: TimeSpan | string, result: Ref<TimeSpan>): boolean {
  return tryInto(result, TimeSpan.zero, span instanceof TimeSpan ? span : undefined);
}

const spanMembers: Members = {
  ...comparisons("TimeSpan"),
  ...formatting("TimeSpan"),
  "new(long ticks)": (ticks: bigint) => new TimeSpan(ticks),
  "new(int hours, int minutes, int seconds)": (hours, minutes, seconds) => TimeSpan.of(0, hours, minutes, seconds),
  ...optional(
    "new",
    ["int days", "int hours", "int minutes", "int seconds"],
    ["int milliseconds"],
    (...parts: [number, number, number, number]) => TimeSpan.of(...parts),
  ),
  "static TimeSpan Zero": () => TimeSpan.zero,
  "static TimeSpan MinValue": () => new TimeSpan(-(2n ** 63n)),
  "static TimeSpan MaxValue": () => new TimeSpan(2n ** 63n - 1n),
  "static TimeSpan FromTicks(long)": (ticks: bigint) => new TimeSpan(ticks),
  "long Ticks": (self: TimeSpan) => self.ticks,
  ...each(units.entries(), ([index, [unit, ticks]]) => ({
    [`const long TicksPer${unit}`]: () => BigInt(ticks),
    [`static TimeSpan From${unit}s(double)`]: (count: number) => TimeSpan.from(count, ticks),
    [`int ${unit}s`]: (self: TimeSpan) => self.part(ticks, (units[index + 1]?.[1] ?? Infinity) / ticks),
    // .NET Framework multiplies by the reciprocal, which can show in the last digit.
    [`double Total${unit}s`]: (self: TimeSpan) => Number(self.ticks) * (1 / ticks),
  })),
  ...overloads(
    ["TimeSpan Add(TimeSpan)", "static TimeSpan operator +(TimeSpan, TimeSpan)"],
    (a: TimeSpan, b: TimeSpan) => new TimeSpan(a.ticks + b.ticks),
  ),
  ...overloads(
    ["TimeSpan Subtract(TimeSpan)", "static TimeSpan operator -(TimeSpan, TimeSpan)"],
    (a: TimeSpan, b: TimeSpan) => new TimeSpan(a.ticks - b.ticks),
  ),
  ...overloads(
    ["TimeSpan Negate()", "static TimeSpan operator -(TimeSpan)"],
    (self: TimeSpan) => new TimeSpan(-self.ticks),
  ),
  "TimeSpan Duration()": (self: TimeSpan) => self.abs(),
  ...optional("static TimeSpan Parse", ["string! input"], ["IFormatProvider"], (text: string) =>
    requiredSpan(TimeSpan.tryParse(text)),
  ),
  "static TimeSpan ParseExact(string! input, string! format, IFormatProvider)": (text: string, format: string) =>
    requiredSpan(TimeSpan.tryParseExact(text, format)),
  ...overloads(
    ["", "IFormatProvider, "].map((provider) => `static bool TryParse(string, ${provider}out TimeSpan)`),
    (text: Text, ...rest: Ref<TimeSpan>[]) => trySpan(TimeSpan.tryParse(text ?? ""), rest.at(-1)!),
  ),
  "static bool TryParseExact(string, string! format, IFormatProvider, out TimeSpan)": (
    text: Text,
    format: string,
    _,
    result: Ref<TimeSpan>,
  ) => trySpan(TimeSpan.tryParseExact(text ?? "", format), result),
};

export const dateTypes: readonly TypeDefinition[] = [
  {
    name: "System.DateTime",
    kind: "struct",
    class: DateTime,
    zero: DateTime.min,
    supertypes: valueInterfaces("DateTime"),
    members: dateTimeMembers,
  },
  {
    name: "System.DateTimeOffset",
    kind: "struct",
    class: DateTimeOffset,
    zero: DateTimeOffset.min,
    supertypes: valueInterfaces("DateTimeOffset"),
    members: offsetMembers,
  },
  {
    name: "System.TimeSpan",
    kind: "struct",
    class: TimeSpan,
    zero: TimeSpan.zero,
    supertypes: valueInterfaces("TimeSpan"),
    members: spanMembers,
  },
  enumOf("System.DayOfWeek", "Sunday Monday Tuesday Wednesday Thursday Friday Saturday"),
  { name: "System.DateTimeKind", values: dateKinds },
  { name: "System.Globalization.DateTimeStyles", values: dateStyles, isFlags: true },
];
