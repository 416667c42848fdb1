import { toLower, toUpper } from "../runtime/collation.ts";
import {
  cloneOf,
  Culture,
  currentCulture,
  DateFormat,
  dateFormatOf,
  invariantCulture,
  loadCulture,
  NumberFormat,
  numberFormatOf,
} from "../runtime/culture.ts";
import { DateTime, daysInMonth, isLeapYear } from "../runtime/date-time.ts";
import { invalidOperation, outOfRange } from "../runtime/exceptions.ts";
import { ticksPer } from "../runtime/time-span.ts";
import { bound, enumOf, type TypeDefinition } from "../types/definition.ts";
import { each, fields, optional, overloads } from "./members.ts";

const localeIds: Readonly<Record<number, string>> = {
  127: "",
  1029: "cs-CZ",
  1030: "da-DK",
  1031: "de-DE",
  1033: "en-US",
  1035: "fi-FI",
  1036: "fr-FR",
  1040: "it-IT",
  1041: "ja-JP",
  1043: "nl-NL",
  1044: "nb-NO",
  1045: "pl-PL",
  1046: "pt-BR",
  1049: "ru-RU",
  1053: "sv-SE",
  2052: "zh-CN",
  2057: "en-GB",
  2070: "pt-PT",
  3081: "en-AU",
  3082: "es-ES",
};

function cultureFinder(): (name: string | number) => Culture {
  const loaded = new Map<string | number, Culture>();
  return (name) => {
    if (!loaded.has(name)) loaded.set(name, loadCulture(typeof name === "number" ? (localeIds[name] ?? "?") : name));
    return loaded.get(name)!;
  };
}

const newCulture = bound(() => {
  const find = cultureFinder();
  return (name: string | number) => cloneOf(find(name));
});

function checkWritable(self: object): void {
  if (Object.isFrozen(self)) throw invalidOperation("Instance is read-only.");
}

function namesOfType(sample: object, test: (value: unknown) => boolean): string {
  return Object.entries(sample)
    .flatMap(([name, value]) => (test(value) ? [name] : []))
    .join(" ");
}

function nameAt(names: readonly string[], index: number): string {
  if (names[index] === undefined) throw outOfRange("value");
  return names[index];
}

function weekOfYear(date: DateTime, rule: number, firstDay: number): number {
  const intoWeek = (date.dayOfWeek - firstDay + 7) % 7;
  // The days of the year's first week, whole or not, that lie in the year before.
  const daysBefore = (((intoWeek - date.dayOfYear + 1) % 7) + 7) % 7;
  const counts = daysBefore === 0 || rule === 0 || (rule === 2 && daysBefore <= 3);
  const week = Math.floor((date.dayOfYear - 1 + daysBefore) / 7) + Number(counts);
  return week > 0 ? week : weekOfYear(DateTime.of(date.year - 1, 12, 31), rule, firstDay);
}

const titleCase = (text: string): string =>
  text.replace(/\p{L}[\p{L}\p{M}\p{N}']*/gu, (word) =>
    /\p{Ll}/u.test(word) ? toUpper(word[0]!) + toLower(word.slice(1)) : word,
  );
const isText = (value: unknown): boolean => typeof value === "string";
const { NumberFormat: numbers, DateTimeFormat: dates } = invariantCulture;

export const cultureTypes: readonly TypeDefinition[] = [
  {
    name: "System.Globalization.CultureInfo",
    class: Culture,
    supertypes: ["IFormatProvider"],
    members: {
      ...optional("new", ["string! name"], ["bool useUserOverride"], newCulture),
      ...optional("new", ["int culture"], ["bool useUserOverride"], newCulture),
      "static CultureInfo CreateSpecificCulture(string! name)": newCulture,
      ...overloads(
        ["string! name", "int culture"].map((parameter) => `static CultureInfo GetCultureInfo(${parameter})`),
        bound(cultureFinder),
      ),
      "static CultureInfo InvariantCulture": () => invariantCulture,
      ...overloads(
        ["CurrentCulture", "CurrentUICulture", "InstalledUICulture"].map((name) => `static CultureInfo ${name}`),
        () => currentCulture,
      ),
      "string Name": (self: Culture) => self.name,
      "string TwoLetterISOLanguageName": (self: Culture) => self.name.split("-")[0] || "iv",
      ...fields("NumberFormatInfo", "NumberFormat", checkWritable),
      ...fields("DateTimeFormatInfo", "DateTimeFormat", checkWritable),
      ...overloads(["Calendar Calendar", "TextInfo TextInfo"], () => ({})),
      "object Clone()": cloneOf,
    },
  },
  {
    name: "System.Globalization.NumberFormatInfo",
    class: NumberFormat,
    supertypes: ["IFormatProvider"],
    members: {
      "new()": () => new NumberFormat(),
      "static NumberFormatInfo InvariantInfo": () => numbers,
      "static NumberFormatInfo CurrentInfo": () => currentCulture.NumberFormat,
      "static NumberFormatInfo GetInstance(IFormatProvider)": numberFormatOf,
      ...fields("string", namesOfType(numbers, isText), checkWritable),
      ...fields("int", namesOfType(numbers, Number.isInteger), checkWritable),
      ...fields("int[]", "NumberGroupSizes", checkWritable),
      "object Clone()": cloneOf,
    },
  },
  {
    name: "System.Globalization.DateTimeFormatInfo",
    class: DateFormat,
    supertypes: ["IFormatProvider"],
    members: {
      "new()": () => new DateFormat(),
      "static DateTimeFormatInfo InvariantInfo": () => dates,
      "static DateTimeFormatInfo CurrentInfo": () => currentCulture.DateTimeFormat,
      "static DateTimeFormatInfo GetInstance(IFormatProvider)": dateFormatOf,
      ...fields("string", namesOfType(dates, isText), checkWritable),
      ...fields("string[]", namesOfType(dates, Array.isArray), checkWritable),
      ...fields("DayOfWeek", "FirstDayOfWeek", checkWritable),
      ...fields("CalendarWeekRule", "CalendarWeekRule", checkWritable),
      "string FullDateTimePattern": (self: DateFormat) => `${self.LongDatePattern} ${self.LongTimePattern}`,
      "string SortableDateTimePattern": () => "yyyy'-'MM'-'dd'T'HH':'mm':'ss",
      "string UniversalSortableDateTimePattern": () => "yyyy'-'MM'-'dd HH':'mm':'ss'Z'",
      "string RFC1123Pattern": () => "ddd, dd MMM yyyy HH':'mm':'ss 'GMT'",
      ...each(["", "Abbreviated"] as const, (form) => ({
        [`string Get${form}MonthName(int)`]: (self: DateFormat, month: number) =>
          nameAt(self[`${form}MonthNames`], month - 1),
        [`string Get${form}DayName(DayOfWeek)`]: (self: DateFormat, day: number) =>
          nameAt(self[`${form}DayNames`], day),
      })),
      "Calendar Calendar": () => ({}),
      "object Clone()": cloneOf,
    },
  },
  {
    name: "System.Globalization.Calendar",
    members: {
      "int GetWeekOfYear(DateTime, CalendarWeekRule, DayOfWeek)": (_, date, rule, firstDay) =>
        weekOfYear(date, rule, firstDay),
      ...each(
        Object.entries({ Year: "year", Month: "month", DayOfMonth: "day", DayOfYear: "dayOfYear" } as const),
        ([name, part]) => ({ [`int Get${name}(DateTime)`]: (_, date: DateTime) => date[part] }),
      ),
      "DayOfWeek GetDayOfWeek(DateTime)": (_, date: DateTime) => date.dayOfWeek,
      "int GetDaysInMonth(int, int)": (_, year, month) => daysInMonth(year, month),
      "int GetDaysInYear(int)": (_, year) => 365 + Number(isLeapYear(year)),
      "bool IsLeapYear(int)": (_, year) => isLeapYear(year),
      "DateTime AddDays(DateTime, int)": (_, date: DateTime, count: number) => date.add(count, ticksPer.Day),
      "DateTime AddWeeks(DateTime, int)": (_, date: DateTime, count: number) => date.add(count * 7, ticksPer.Day),
      "DateTime AddMonths(DateTime, int)": (_, date: DateTime, count: number) => date.addMonths(count),
    },
  },
  { name: "System.Globalization.GregorianCalendar", supertypes: ["Calendar"], members: { "new()": () => ({}) } },
  enumOf("System.Globalization.CalendarWeekRule", "FirstDay FirstFullWeek FirstFourDayWeek"),
  {
    name: "System.Globalization.TextInfo",
    members: each(Object.entries({ ToTitleCase: titleCase, ToUpper: toUpper, ToLower: toLower }), ([name, change]) => ({
      [`string ${name}(string! str)`]: (_, text: string) => change(text),
    })),
  },
  {
    name: "System.Threading.Thread",
    members: {
      "static Thread CurrentThread": () => ({}),
      ...overloads(["CultureInfo CurrentCulture", "CultureInfo CurrentUICulture"], () => currentCulture),
    },
  },
];
