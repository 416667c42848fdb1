import { type DateFormat, invariantCulture } from "./culture.ts";
import { type DateFields, fullYear, offsetOf } from "./date-fields.ts";
import { daysInMonth } from "./date-time.ts";

const isoPattern = /^(\d{4})-(\d\d)-(\d\d)(?:T(\d\d):(\d\d):(\d\d))?$/;
const timePattern = /(?:(?<=-\d\d)T)?(?<!\d)(\d{1,2}) ?: ?(\d{1,2})(?: ?: ?(\d{1,2})(?:[.,](\d+))?)?(?![\d:])/i;
const offsetPattern = /([+-])(\d\d?)(?::?(\d\d))?(?!\d)/;
const longestText = 200;

/** Reads a date in any of the forms that `DateTime.Parse` takes. */
export function readDate(source: string, info: DateFormat): DateFields | undefined {
  const iso = isoPattern.exec(source);
  if (iso)
    return {
      year: +iso[1]!,
      month: +iso[2]!,
      day: +iso[3]!,
      hour: +(iso[4] ?? 0),
      minute: +(iso[5] ?? 0),
      second: +(iso[6] ?? 0),
    };
  let text = source.trim().replace(/\s+/g, " ").toLowerCase();
  if (text.length > longestText) return undefined;
  const fields: DateFields = {};
  const take = (pattern: RegExp, from = 0): RegExpExecArray | null => {
    const match = pattern.exec(text.slice(from));
    if (match) text = `${text.slice(0, from + match.index)} ${text.slice(from + match.index + match[0].length)}`;
    return match;
  };

  // An offset follows the time, or a whole date, as in XML's `2001-02-03+01:00`.
  const afterDate = /^\d{4}-\d\d-\d\d(?=[+-]\d\d:\d\d$)/.test(text) ? take(offsetPattern, 10) : null;
  const time = take(timePattern) ?? take(/(?<![\d/.-])(\d{1,2})(?= ?[ap]m\b)/);
  if (time)
    Object.assign(fields, { hour: +time[1]!, minute: +(time[2] ?? 0), second: +(time[3] ?? 0), fraction: time[4] });
  const isDateFirst = time && /\d/.test(text.slice(0, time.index));
  const offset =
    afterDate ?? (isDateFirst || (time && !/\d[-/.]\d/.test(text)) ? take(offsetPattern, time.index) : null);
  if (offset) fields.offsetMinutes = offsetOf(offset[1]!, offset[2]!, offset[3]);

  if (/[^\p{L}\p{M}\d ,./-]/u.test(text)) return undefined;
  for (const word of text.match(/[\p{L}\p{M}]+/gu) ?? []) if (!readWord(word, fields, info)) return undefined;
  const numbers = text.match(/\d+/g) ?? [];
  if (numbers.length === 0 && fields.month === undefined) return time ? fields : undefined;
  return readNumbers(numbers, fields, info) ? fields : undefined;
}

function readWord(word: string, fields: DateFields, culture: DateFormat): boolean {
  if (word === "z" || word === "gmt") {
    fields.isUtc = fields.offsetMinutes === undefined;
    fields.offsetMinutes ??= 0;
    return true;
  }
  const indexIn = (...lists: (readonly string[])[]): number =>
    Math.max(...lists.map((names) => names.findIndex((name) => name.toLowerCase().replace(/\.$/, "") === word)));
  for (const info of [culture, invariantCulture.DateTimeFormat]) {
    const month = indexIn(info.MonthNames, info.MonthGenitiveNames, info.AbbreviatedMonthNames);
    const day = indexIn(info.DayNames, info.AbbreviatedDayNames);
    const half = indexIn([info.AMDesignator, info.PMDesignator]);
    if (month >= 0 && fields.month === undefined) fields.month = month + 1;
    else if (day >= 0) fields.dayOfWeek = day;
    else if (half >= 0) fields.isAfternoon = half === 1;
    else continue;
    return true;
  }
  // Such as the "de" of "3 de febrero".
  return culture.LongDatePattern.match(/'[^']*'/g)?.some((quoted) => quoted.slice(1, -1).trim() === word) ?? false;
}

function readNumbers(numbers: readonly string[], fields: DateFields, info: DateFormat): boolean {
  const cultureOrder = [...new Set(info.ShortDatePattern.match(/[yMd]/g))].join("");
  const yearAt = numbers.findIndex((number) => number.length > 2);
  let order: string;
  if (fields.month !== undefined) {
    const lastDay = daysInMonth(fullYear(Number(numbers[1])), fields.month);
    if (numbers.length === 1) order = yearAt === 0 || Number(numbers[0]) > 31 ? "y" : "d";
    else order = yearAt === 0 || (yearAt < 0 && (cultureOrder === "yMd" || Number(numbers[0]) > lastDay)) ? "yd" : "dy";
  } else if (numbers.length === 2) order = yearAt < 0 ? cultureOrder.replace("y", "") : yearAt === 0 ? "yM" : "My";
  else order = yearAt === 0 ? "yMd" : yearAt < 0 ? cultureOrder : `${cultureOrder.replace("y", "")}y`;
  if (order.length !== numbers.length || (!order.includes("d") && fields.hour !== undefined)) return false;
  return numbers.every((number, index) => {
    if (order[index] === "y") fields.year = number.length > 2 ? Number(number) : fullYear(Number(number));
    else fields[order[index] === "M" ? "month" : "day"] = Number(number);
    return order[index] === "y" || number.length <= 2;
  });
}
