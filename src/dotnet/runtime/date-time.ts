import { outOfRange } from "./exceptions.ts";
import { ticksPer } from "./time-span.ts";

export const dateKinds = { Unspecified: 0, Utc: 1, Local: 2 } as const;

const daysTo1970 = 719_162;
const daysTo10000 = 3_652_059;
const msPerDay = 86_400_000;
const ticksPerDay = BigInt(ticksPer.Day);

export function isLeapYear(year: number): boolean {
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

export function daysInMonth(year: number, month: number): number {
  if (month < 1 || month > 12) throw outOfRange("month", "Month must be between one and twelve.");
  return month === 2 ? 28 + Number(isLeapYear(year)) : 30 + ((month + (month >> 3)) & 1);
}

export function isDate(year: number, month: number, day: number): boolean {
  return year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
}

// Both directions count years from March, which puts the leap day last.
function daysOf(year: number, month: number, day: number): number {
  const years = month > 2 ? year : year - 1;
  const leapDays = Math.floor(years / 4) - Math.floor(years / 100) + Math.floor(years / 400);
  return years * 365 + leapDays + Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day - 307;
}

/** Days and ticks apart, so that both are exact as plain numbers. */
export class DateTime {
  static readonly min = new DateTime(0, 0, 0);
  static readonly max = new DateTime(daysTo10000 - 1, ticksPer.Day - 1, 0);
  /** Since 1 January of the year 1. */
  readonly days: number;
  /** Ticks since midnight. */
  readonly time: number;
  readonly kind: number;
  readonly year: number;
  readonly month: number;
  readonly day: number;

  /** `time` may run over into other days. */
  constructor(days: number, time: number, kind: number) {
    const carried = Math.floor(time / ticksPer.Day);
    this.days = days + carried;
    this.time = time - carried * ticksPer.Day;
    this.kind = kind;
    if (!(this.days >= 0 && this.days < daysTo10000)) throw unrepresentable();
    const era = Math.floor((this.days + 306) / 146_097);
    const ofEra = this.days + 306 - era * 146_097;
    const years = Math.floor(
      (ofEra - Math.floor(ofEra / 1460) + Math.floor(ofEra / 36_524) - Math.floor(ofEra / 146_096)) / 365,
    );
    const ofYear = ofEra - (365 * years + Math.floor(years / 4) - Math.floor(years / 100));
    const months = Math.floor((5 * ofYear + 2) / 153);
    this.day = ofYear - Math.floor((153 * months + 2) / 5) + 1;
    this.month = ((months + 2) % 12) + 1;
    this.year = era * 400 + years + Number(this.month <= 2);
  }

  static of(
    year: number,
    month: number,
    day: number,
    hour = 0,
    minute = 0,
    second = 0,
    millisecond = 0,
    kind = 0,
  ): DateTime {
    if (!isDate(year, month, day))
      throw outOfRange(null, "Year, Month, and Day parameters describe an un-representable DateTime.");
    if (Math.min(hour, minute, second) < 0 || hour > 23 || minute > 59 || second > 59) {
      throw outOfRange(null, "Hour, Minute, and Second parameters describe an un-representable DateTime.");
    }
    if (millisecond < 0 || millisecond > 999)
      throw outOfRange("millisecond", "Valid values are between 0 and 999, inclusive.");
    return new DateTime(daysOf(year, month, day), ((hour * 60 + minute) * 60 + second) * 1e7 + millisecond * 1e4, kind);
  }

  /** From JavaScript's milliseconds since 1970. */
  static fromEpoch(ms: number): DateTime {
    const days = Math.floor(ms / msPerDay);
    return new DateTime(daysTo1970 + days, Math.floor(ms - days * msPerDay) * 1e4, dateKinds.Utc);
  }

  get epochMs(): number {
    return (this.days - daysTo1970) * msPerDay + Math.floor(this.time / 1e4);
  }

  get ticks(): bigint {
    return BigInt(this.days) * ticksPerDay + BigInt(this.time);
  }

  get hour(): number {
    return Math.floor(this.time / ticksPer.Hour);
  }

  get minute(): number {
    return Math.floor(this.time / ticksPer.Minute) % 60;
  }

  get second(): number {
    return Math.floor(this.time / ticksPer.Second) % 60;
  }

  get dayOfWeek(): number {
    return (this.days + 1) % 7;
  }

  get dayOfYear(): number {
    return this.days - daysOf(this.year, 1, 1) + 1;
  }

  get date(): DateTime {
    return new DateTime(this.days, 0, this.kind);
  }

  withKind(kind: number): DateTime {
    return new DateTime(this.days, this.time, kind);
  }

  addTicks(ticks: bigint): DateTime {
    return new DateTime(this.days + Number(ticks / ticksPerDay), this.time + Number(ticks % ticksPerDay), this.kind);
  }

  /** To the nearest millisecond, as .NET Framework does. */
  add(count: number, ticksPerUnit: number): DateTime {
    const ms = Math.trunc(count * (ticksPerUnit / 1e4) + (count >= 0 ? 0.5 : -0.5));
    return new DateTime(this.days + Math.trunc(ms / msPerDay), this.time + (ms % msPerDay) * 1e4, this.kind);
  }

  addMonths(count: number): DateTime {
    const months = this.year * 12 + this.month - 1 + count;
    const [year, month] = [Math.floor(months / 12), (months % 12) + 1];
    if (year < 1 || year > 9999) throw unrepresentable();
    return new DateTime(daysOf(year, month, Math.min(this.day, daysInMonth(year, month))), this.time, this.kind);
  }

  /** Moves between zones, stopping at the ends of the range rather than throwing. */
  shifted(minutes: number, kind: number): DateTime {
    const time = this.time + minutes * ticksPer.Minute;
    const days = this.days + Math.floor(time / ticksPer.Day);
    if (days < 0 || days >= daysTo10000) return (days < 0 ? DateTime.min : DateTime.max).withKind(kind);
    return new DateTime(this.days, time, kind);
  }

  toLocal(): DateTime {
    return this.kind === dateKinds.Local ? this : this.shifted(localOffsetAt(this.epochMs), dateKinds.Local);
  }

  toUtc(): DateTime {
    return this.kind === dateKinds.Utc ? this : this.shifted(-this.offsetMinutes, dateKinds.Utc);
  }

  /** A time that is not UTC is taken to be in the server's zone. */
  get offsetMinutes(): number {
    return this.kind === dateKinds.Utc ? 0 : offsetOfWallTime(this.epochMs, localOffsetAt);
  }

  compareTo(other: DateTime): number {
    return Math.sign(this.days - other.days || this.time - other.time);
  }

  key(): string {
    return `date ${this.days} ${this.time}`;
  }
}

export class DateTimeOffset {
  static readonly min = new DateTimeOffset(DateTime.min, 0);
  /** The time on the wall. */
  readonly clock: DateTime;
  readonly offsetMinutes: number;

  constructor(clock: DateTime, offsetMinutes: number = clock.offsetMinutes) {
    if (Math.abs(offsetMinutes) > 14 * 60) throw outOfRange("offset", "Offset must be within plus or minus 14 hours.");
    this.clock = clock.withKind(dateKinds.Unspecified);
    this.offsetMinutes = offsetMinutes;
  }

  get utc(): DateTime {
    return this.clock.shifted(-this.offsetMinutes, dateKinds.Utc);
  }

  toOffset(minutes: number): DateTimeOffset {
    return new DateTimeOffset(this.utc.shifted(minutes, dateKinds.Unspecified), minutes);
  }

  compareTo(other: DateTimeOffset): number {
    return this.utc.compareTo(other.utc);
  }

  key(): string {
    return `offset ${this.utc.key()}`;
  }
}

/** Minutes east of UTC in the server's zone. */
export function localOffsetAt(epochMs: number): number {
  return Math.round(-new Date(epochMs).getTimezoneOffset()) + 0;
}

/** A time that is skipped or repeated when clocks change counts as standard time. */
export function offsetOfWallTime(wallMs: number, offsetAt: (epochMs: number) => number): number {
  const offsets = [offsetAt(wallMs - msPerDay), offsetAt(wallMs + msPerDay)].sort((a, b) => a - b);
  return (
    offsets.find((offset) => offsets[0] === offsets[1] || offsetAt(wallMs - offset * 60_000) === offset) ?? offsets[0]!
  );
}

function unrepresentable(): Error {
  return outOfRange("value", "The added or subtracted value results in an un-representable DateTime.");
}
