import { badArgument } from "./exceptions.ts";

// The property names are .NET's, because the library shows them to C# as they are.
export class NumberFormat {
  NumberDecimalSeparator = ".";
  NumberGroupSeparator = ",";
  NumberDecimalDigits = 2;
  CurrencyDecimalSeparator = ".";
  CurrencyGroupSeparator = ",";
  CurrencyDecimalDigits = 2;
  CurrencySymbol = "¤";
  CurrencyPositivePattern = 0;
  CurrencyNegativePattern = 0;
  NumberNegativePattern = 1;
  PercentPositivePattern = 0;
  PercentSymbol = "%";
  NegativeSign = "-";
  PositiveSign = "+";
  NaNSymbol = "NaN";
  PositiveInfinitySymbol = "Infinity";
  NegativeInfinitySymbol = "-Infinity";
  NumberGroupSizes = [3];
}

const months = "January February March April May June July August September October November December ".split(" ");
const days = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export class DateFormat {
  ShortDatePattern = "MM/dd/yyyy";
  LongDatePattern = "dddd, dd MMMM yyyy";
  ShortTimePattern = "HH:mm";
  LongTimePattern = "HH:mm:ss";
  MonthDayPattern = "MMMM dd";
  YearMonthPattern = "yyyy MMMM";
  DateSeparator = "/";
  TimeSeparator = ":";
  AMDesignator = "AM";
  PMDesignator = "PM";
  MonthNames = months;
  /** As they are written beside a day. */
  MonthGenitiveNames = months;
  AbbreviatedMonthNames = months.map((name) => name.slice(0, 3));
  DayNames = days;
  AbbreviatedDayNames = days.map((name) => name.slice(0, 3));
  FirstDayOfWeek = 0;
  CalendarWeekRule = 0;
}

export class Culture {
  readonly name: string;
  NumberFormat = new NumberFormat();
  DateTimeFormat = new DateFormat();

  constructor(name: string) {
    this.name = name;
  }

  key(): string {
    return `culture ${this.name}`;
  }

  toString(): string {
    return this.name;
  }
}

export type Provider = Culture | NumberFormat | DateFormat | null | undefined;

// Where Windows differs from the Unicode data that Node has: short date, long date, long time, and day with month.
const windowsPatterns: Readonly<Record<string, string>> = {
  "en-US": "M/d/yyyy|dddd, MMMM d, yyyy|h:mm:ss tt|MMMM d",
  "en-GB": "dd/MM/yyyy|dd MMMM yyyy|HH:mm:ss|d MMMM",
  "en-AU": "d/MM/yyyy|dddd, d MMMM yyyy|h:mm:ss tt|d MMMM",
  "en-NZ": "d/MM/yyyy|dddd, d MMMM yyyy|h:mm:ss tt|d MMMM",
  "de-DE": "dd.MM.yyyy|dddd, d. MMMM yyyy|HH:mm:ss|d. MMMM",
  "de-AT": "dd.MM.yyyy|dddd, d. MMMM yyyy|HH:mm:ss|d. MMMM",
  "de-CH": "dd.MM.yyyy|dddd, d. MMMM yyyy|HH:mm:ss|d. MMMM",
  "es-ES": "dd/MM/yyyy|dddd, d' de 'MMMM' de 'yyyy|H:mm:ss|d' de 'MMMM",
  "it-IT": "dd/MM/yyyy|dddd d MMMM yyyy|HH:mm:ss|d MMMM",
  "nl-BE": "d/MM/yyyy|dddd d MMMM yyyy|H:mm:ss|d MMMM",
  "da-DK": "dd-MM-yyyy|d. MMMM yyyy|HH:mm:ss|d. MMMM",
  "nb-NO": "dd.MM.yyyy|dddd d. MMMM yyyy|HH:mm:ss|d. MMMM",
  "sv-SE": "yyyy-MM-dd|'den 'd MMMM yyyy|HH:mm:ss|'den 'd MMMM",
  "pl-PL": "dd.MM.yyyy|dddd, d MMMM yyyy|HH:mm:ss|d MMMM",
  "ja-JP": "yyyy/MM/dd|yyyy'年'M'月'd'日'|H:mm:ss|M'月'd'日'",
};

function setPatterns(format: DateFormat, [shortDate, longDate, longTime, monthDay]: readonly string[]): void {
  format.ShortDatePattern = shortDate!;
  format.LongDatePattern = longDate!;
  format.LongTimePattern = longTime!;
  format.ShortTimePattern = longTime!.replace(/.ss/, "");
  format.MonthDayPattern = monthDay!;
  format.YearMonthPattern = "MMMM yyyy";
  format.DateSeparator = /[^dMy]+/.exec(shortDate!)![0];
}

function american(): Culture {
  const culture = new Culture("en-US");
  culture.NumberFormat.CurrencySymbol = "$";
  culture.NumberFormat.PercentPositivePattern = 1;
  setPatterns(culture.DateTimeFormat, windowsPatterns["en-US"]!.split("|"));
  return culture;
}

function readOnly(culture: Culture): Culture {
  Object.freeze(culture.NumberFormat);
  Object.freeze(culture.DateTimeFormat);
  return Object.freeze(culture);
}

export const invariantCulture = readOnly(new Culture(""));
/** Fixed, so that no result depends on the server's locale. */
export const currentCulture = readOnly(american());

export function numberFormatOf(provider: Provider): NumberFormat {
  if (provider instanceof Culture) return provider.NumberFormat;
  return provider instanceof NumberFormat ? provider : currentCulture.NumberFormat;
}

export function dateFormatOf(provider: Provider): DateFormat {
  if (provider instanceof Culture) return provider.DateTimeFormat;
  return provider instanceof DateFormat ? provider : currentCulture.DateTimeFormat;
}

export function cloneOf<T extends object>(original: T): T {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(original)), original);
  return original instanceof Culture
    ? Object.assign(copy, {
        NumberFormat: cloneOf(original.NumberFormat),
        DateTimeFormat: cloneOf(original.DateTimeFormat),
      })
    : copy;
}

/** Slow, as it asks `Intl`, so callers keep the result. */
export function loadCulture(name: string): Culture {
  if (name === "") return invariantCulture;
  if (name.toLowerCase() === "en-us") return currentCulture;
  // Intl would fall back on the server's locale for a name that it does not know.
  const [known] = /^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2})?$/i.test(name)
    ? Intl.DateTimeFormat.supportedLocalesOf(name)
    : [];
  if (!known) throw badArgument("Culture is not supported.", "name", "System.Globalization.CultureNotFoundException");
  const { language, region = "" } = new Intl.Locale(known).maximize();
  const culture = new Culture(known);
  loadNumbers(culture.NumberFormat, known, region);
  loadDates(culture.DateTimeFormat, known, windowsPatterns[`${language}-${region}`]?.split("|"));
  return readOnly(culture);
}

const currencies: Readonly<Record<string, string>> = {
  GB: "GBP",
  CH: "CHF",
  SE: "SEK",
  NO: "NOK",
  DK: "DKK",
  PL: "PLN",
  CZ: "CZK",
  HU: "HUF",
  RU: "RUB",
  TR: "TRY",
  BR: "BRL",
  IN: "INR",
  JP: "JPY",
  CN: "CNY",
  KR: "KRW",
  ZA: "ZAR",
  US: "USD",
  CA: "CAD",
  AU: "AUD",
  NZ: "NZD",
  MX: "MXN",
  SG: "SGD",
};
const euroRegions = "AT BE CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK";

export const currencyPositivePatterns = ["$n", "n$", "$ n", "n $"];
export const currencyNegativePatterns =
  "($n)|-$n|$-n|$n-|(n$)|-n$|n-$|n$-|-n $|-$ n|n $-|$ n-|$ -n|n- $|($ n)|(n $)".split("|");

function loadNumbers(format: NumberFormat, locale: string, region: string): void {
  const partOf = (parts: Intl.NumberFormatPart[], type: string): string =>
    parts.find((part) => part.type === type)!.value.replace("\u202f", "\u00a0");
  const plain = new Intl.NumberFormat(locale, { numberingSystem: "latn" }).formatToParts(1234567.5);
  format.NumberDecimalSeparator = format.CurrencyDecimalSeparator = partOf(plain, "decimal");
  format.NumberGroupSeparator = format.CurrencyGroupSeparator = partOf(plain, "group");
  if (region === "IN") format.NumberGroupSizes = [3, 2];
  format.PercentPositivePattern = /\s/.test(new Intl.NumberFormat(locale, { style: "percent" }).format(1)) ? 0 : 1;
  const money = new Intl.NumberFormat(locale, {
    style: "currency",
    currency: currencies[region] ?? (euroRegions.includes(region) ? "EUR" : "XXX"),
  });
  const symbols: Readonly<Record<string, string>> = { currency: "$", integer: "n", minusSign: "-", literal: " " };
  const patternOf = (amount: number): string =>
    money
      .formatToParts(amount)
      .map((part) => symbols[part.type] ?? "")
      .join("");
  format.CurrencySymbol = partOf(money.formatToParts(1), "currency");
  format.CurrencyDecimalDigits = money.resolvedOptions().maximumFractionDigits!;
  format.CurrencyPositivePattern = Math.max(0, currencyPositivePatterns.indexOf(patternOf(1)));
  format.CurrencyNegativePattern = Math.max(0, currencyNegativePatterns.indexOf(patternOf(-1)));
}

function loadDates(format: DateFormat, locale: string, patterns: readonly string[] | undefined): void {
  const formatter = (options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
    new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC", calendar: "gregory", numberingSystem: "latn" });
  const monthNames = (options: Intl.DateTimeFormatOptions): string[] => {
    const names = formatter(options);
    const nameOf = (date: number): string =>
      options.day ? names.formatToParts(date).find((part) => part.type === "month")!.value : names.format(date);
    return months.map((name, month) => name && nameOf(Date.UTC(2001, month, 1)));
  };
  const dayNames = (weekday: "long" | "short"): string[] =>
    days.map((_, day) => formatter({ weekday }).format(Date.UTC(2001, 6, day + 1)));
  const unpointed = (names: string[]): string[] =>
    locale.startsWith("fr") ? names : names.map((name) => name.replace(/\.$/, ""));
  const patternOf = (options: Intl.DateTimeFormatOptions): string => {
    const parts = formatter(options).formatToParts(Date.UTC(2001, 1, 3, 4, 5, 6));
    const letters: Readonly<Record<string, string>> = {
      year: "y",
      month: "M",
      day: "d",
      minute: "m",
      second: "s",
      hour: parts.some(({ type }) => type === "dayPeriod") ? "h" : "H",
    };
    const fieldOf = ({ type, value }: Intl.DateTimeFormatPart): string => {
      if (type === "literal") return /\p{L}/u.test(value) ? `'${value}'` : value.replace("\u202f", " ");
      if (type === "weekday" || type === "dayPeriod") return type === "weekday" ? "dddd" : "tt";
      return (letters[type] ?? "").repeat(/\D/.test(value) ? 4 : value.length);
    };
    return parts.map(fieldOf).join("");
  };
  format.MonthNames = monthNames({ month: "long" });
  format.MonthGenitiveNames = monthNames({ month: "long", day: "numeric" }).map((name, month) =>
    /^\d/.test(name) ? format.MonthNames[month]! : name,
  );
  format.AbbreviatedMonthNames = unpointed(monthNames({ month: "short" })).map((name) =>
    locale.startsWith("en") ? name.slice(0, 3) : name,
  );
  format.DayNames = dayNames("long");
  format.AbbreviatedDayNames = unpointed(dayNames("short"));
  setPatterns(
    format,
    patterns ?? [
      patternOf({}),
      patternOf({ dateStyle: "full" }),
      patternOf({ timeStyle: "medium" }),
      patternOf({ month: "long", day: "numeric" }),
    ],
  );
  if (!locale.startsWith("en") && !format.LongTimePattern.includes("t")) format.AMDesignator = format.PMDesignator = "";
  type Week = { firstDay: number; minimalDays?: number };
  const withWeek = new Intl.Locale(locale) as { weekInfo?: Week; getWeekInfo?(): Week };
  const { firstDay, minimalDays = firstDay === 1 ? 4 : 1 } = withWeek.getWeekInfo?.() ?? withWeek.weekInfo!;
  format.FirstDayOfWeek = firstDay % 7;
  format.CalendarWeekRule = minimalDays === 4 ? 2 : 0;
}
