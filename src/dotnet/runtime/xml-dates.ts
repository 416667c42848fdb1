import { systemClock } from "../../base/index.ts";
import { invariantCulture } from "./culture.ts";
import { type DateFields, dateStyles, toDateTime } from "./date-fields.ts";
import { formatDate } from "./date-format.ts";
import { readExactDate } from "./date-parse-exact.ts";
import type { DateTime, DateTimeOffset } from "./date-time.ts";
import { badFormat } from "./exceptions.ts";

const info = invariantCulture.DateTimeFormat;
const formats = [
  "yyyy-MM-ddTHH:mm:ss.FFFFFFFK",
  "yyyy-MM-ddK",
  "HH:mm:ss.FFFFFFFK",
  "yyyy-MMK",
  "yyyyK",
  "--MM-ddK",
  "---ddK",
  "--MMK",
];

export function readXmlDate<T>(text: string, build: (fields: DateFields | undefined) => T | undefined): T {
  const trimmed = text.trim().replace(/(?<=\.\d{7})\d+/, "");
  for (const format of formats) {
    const date = build(readExactDate(trimmed, format, info, dateStyles.None));
    if (date) return date;
  }
  throw badFormat(`The string '${text}' is not a valid AllXsd value.`);
}

export function dateFromXml(text: string): DateTime {
  return readXmlDate(text, (fields) => toDateTime(fields, dateStyles.RoundtripKind, systemClock));
}

export function dateToXml(date: DateTime | DateTimeOffset): string {
  return formatDate(date, formats[0]!, info);
}
