import { createRequire } from "node:module";
import { dateKinds, DateTime, DateTimeOffset, localOffsetAt, offsetOfWallTime } from "../runtime/date-time.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { bound, type Members, type TypeDefinition } from "../types/definition.ts";
import { spanOfMinutes } from "./dates.ts";
import { overloads } from "./members.ts";

class Zone {
  readonly id: string;
  /** Minutes east of UTC. */
  readonly offsetAt: (epochMs: number) => number;
  /** The kind of the times that it gives. */
  readonly kind: number;

  constructor(id: string, offsetAt: Zone["offsetAt"], kind: number) {
    this.id = id;
    this.offsetAt = offsetAt;
    this.kind = kind;
  }

  /** A time of no kind is read as this zone's own. */
  toUtc(date: DateTime): DateTime {
    return date.kind === dateKinds.Unspecified
      ? date.shifted(-offsetOfWallTime(date.epochMs, this.offsetAt), dateKinds.Utc)
      : date.toUtc();
  }

  fromUtc(date: DateTime): DateTime {
    return date.shifted(this.offsetAt(date.epochMs), this.kind);
  }

  offsetOf(date: DateTime): number {
    return this.offsetAt(this.toUtc(date).epochMs);
  }

  standardOffset(year: number): number {
    return Math.min(...[1, 7].map((month) => this.offsetAt(DateTime.of(year, month, 1).epochMs)));
  }
}

const utc = new Zone("UTC", () => 0, dateKinds.Utc);
const local = new Zone("Local", localOffsetAt, dateKinds.Local);

function loadZone(id: string): Zone {
  if (id === "UTC") return utc;
  const { findIana } = createRequire(import.meta.url)("windows-iana") as typeof import("windows-iana");
  const [timeZone] = findIana(id, "001");
  if (!timeZone)
    throw new DotNetException(
      "System.TimeZoneNotFoundException",
      `The time zone ID '${id}' was not found on the local computer.`,
    );
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const offsetAt = (epochMs: number): number => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(epochMs)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  };
  return new Zone(id, offsetAt, dateKinds.Unspecified);
}

/** A member whose string arguments are the Windows ids of zones. */
function withZones(body: (...values: never[]) => unknown): Members[string] {
  return bound(() => {
    const zones = new Map<string, Zone>();
    const zoneOf = (id: string): Zone => zones.get(id) ?? zones.set(id, loadZone(id)).get(id)!;
    return (...values: unknown[]) =>
      body(...(values.map((value) => (typeof value === "string" ? zoneOf(value) : value)) as never[]));
  });
}

const between = (date: DateTime, from: Zone, to: Zone): DateTime => to.fromUtc(from.toUtc(date));
const fromLocal = (date: DateTime, to: Zone): DateTime => between(date, local, to);
const offsetIn = (date: DateTimeOffset, to: Zone): DateTimeOffset => date.toOffset(to.offsetAt(date.utc.epochMs));

const zoneMembers: Members = {
  "TimeSpan GetUtcOffset(DateTime)": (self: Zone, date: DateTime) => spanOfMinutes(self.offsetOf(date)),
  "bool IsDaylightSavingTime(DateTime)": (self: Zone, date: DateTime) =>
    self.offsetOf(date) > self.standardOffset(date.year),
};

export const timeZoneTypes: readonly TypeDefinition[] = [
  {
    name: "System.TimeZoneInfo",
    class: Zone,
    members: {
      ...zoneMembers,
      "static TimeZoneInfo Utc": () => utc,
      "static TimeZoneInfo Local": () => local,
      "static TimeZoneInfo FindSystemTimeZoneById(string! id)": withZones((zone: Zone) => zone),
      ...overloads(["string Id", "string StandardName"], (self: Zone) => self.id),
      "TimeSpan BaseUtcOffset": bound(
        ({ clock }) =>
          (self: Zone) =>
            spanOfMinutes(self.standardOffset(DateTime.fromEpoch(clock.now()).year)),
      ),
      "TimeSpan GetUtcOffset(DateTimeOffset)": (self: Zone, date: DateTimeOffset) =>
        spanOfMinutes(self.offsetOf(date.utc)),
      "static DateTime ConvertTimeFromUtc(DateTime, TimeZoneInfo!)": (date: DateTime, to: Zone) =>
        between(date, utc, to),
      ...overloads(
        ["", ", TimeZoneInfo!"].map((zone) => `static DateTime ConvertTimeToUtc(DateTime${zone})`),
        (date: DateTime, from: Zone = local) => from.toUtc(date),
      ),
      "static DateTime ConvertTime(DateTime, TimeZoneInfo!)": fromLocal,
      "static DateTime ConvertTime(DateTime, TimeZoneInfo!, TimeZoneInfo!)": between,
      "static DateTimeOffset ConvertTime(DateTimeOffset, TimeZoneInfo!)": offsetIn,
      "static DateTime ConvertTimeBySystemTimeZoneId(DateTime, string!)": withZones(fromLocal),
      "static DateTime ConvertTimeBySystemTimeZoneId(DateTime, string!, string!)": withZones(between),
      "static DateTimeOffset ConvertTimeBySystemTimeZoneId(DateTimeOffset, string!)": withZones(offsetIn),
    },
  },
  {
    name: "System.TimeZone",
    members: {
      ...zoneMembers,
      "static TimeZone CurrentTimeZone": () => local,
      "DateTime ToLocalTime(DateTime)": (_, date: DateTime) => date.toLocal(),
      "DateTime ToUniversalTime(DateTime)": (_, date: DateTime) => date.toUtc(),
    },
  },
];
