import type { Database } from "../../messagebox/index.ts";
import type { Item, TimeUnit } from "../model.ts";

/** The few expressions in which the two databases differ. Times are milliseconds since 1970, and are shown in UTC. */
export interface Dialect {
  /** An item of the row's `data`. One that was stored as another type is null. */
  item(item: Item): string;
  /** The year, month or other unit in which a time lies, as text that sorts. */
  period(time: string, unit: TimeUnit): string;
  /** A time as reporting tools take it. */
  timestamp(time: string): string;
  /** Now, for a view, which other programs read. */
  readonly now: string;
  /** Text as a value for a JSON column. */
  json(text: string): string;
  /** An identifier as a query without quotes finds it. */
  folded(name: string): string;
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

// Reporting tools read the views with their own SQLite, which before 3.46 gives null for %F, %R, %G or %V.
const sqlitePeriods = {
  year: "%Y",
  month: "%Y-%m",
  day: "%Y-%m-%d",
  hour: "%Y-%m-%d %H:00",
  minute: "%Y-%m-%d %H:%M",
};

const postgresPeriods: Readonly<Record<TimeUnit, string>> = {
  year: "YYYY",
  quarter: 'YYYY-"Q"Q',
  month: "YYYY-MM",
  week: 'IYYY-"W"IW',
  day: "YYYY-MM-DD",
  hour: "YYYY-MM-DD HH24:00",
  minute: "YYYY-MM-DD HH24:MI",
};

const strftime = (format: string, time: string, modifiers = ""): string =>
  `strftime('${format}', ${time} / 1000.0, 'unixepoch'${modifiers})`;

function sqlitePeriod(time: string, unit: TimeUnit): string {
  if (unit === "quarter") return `(${strftime("%Y", time)} || '-Q' || ((${strftime("%m", time)} + 2) / 3))`;
  if (unit !== "week") return strftime(sqlitePeriods[unit], time);
  // An ISO week belongs to the year of its Thursday.
  const ofThursday = (format: string): string => strftime(format, time, ", '-3 days', 'weekday 4'");
  return `(${ofThursday("%Y")} || '-W' || printf('%02d', (${ofThursday("%j")} + 6) / 7))`;
}

export const dialects: Readonly<Record<Database["dialect"], Dialect>> = {
  sqlite: {
    item({ name, type }) {
      const value = `json_extract(data, ${literal(`$."${storedKey({ name, type })}"`)})`;
      return type === "text" ? value : `CAST(${value} AS ${type === "decimal" ? "REAL" : "INTEGER"})`;
    },
    period: sqlitePeriod,
    timestamp: (time) => strftime("%Y-%m-%d %H:%M:%f", time),
    now: "(strftime('%s', 'now') * 1000)",
    json: (text) => text,
    folded: (name) => name,
  },
  postgres: {
    item({ name, type }) {
      const value = `(data ->> ${literal(storedKey({ name, type }))})`;
      return type === "text" ? value : `CAST(${value} AS ${type === "decimal" ? "numeric" : "bigint"})`;
    },
    period: (time, unit) => `to_char(to_timestamp(${time} / 1000.0) AT TIME ZONE 'UTC', '${postgresPeriods[unit]}')`,
    timestamp: (time) => `to_timestamp(${time} / 1000.0)`,
    now: "(extract(epoch FROM now()) * 1000)",
    json: (text) => `CAST(${text} AS jsonb)`,
    // PostgreSQL folds only ASCII, and keeps 63 bytes.
    folded: (name) =>
      Buffer.from(name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()))
        .toString("utf8", 0, 63)
        .replace(/\uFFFD+$/, ""),
  },
};

/** An item is stored under its name and type, so a change of type can never make an old value unreadable as the new one. */
export function storedKey({ name, type }: Item): string {
  return `${name}:${type[0]}`;
}
