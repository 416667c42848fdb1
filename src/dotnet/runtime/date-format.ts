import { type DateFormat, invariantCulture } from "./culture.ts";
import { dateKinds, type DateTime, DateTimeOffset } from "./date-time.ts";
import { badFormat } from "./exceptions.ts";
import { literalOf } from "./number-picture.ts";

/** The custom pattern that a one-letter format stands for, and the names to use with it. */
export function expandFormat(format: string, info: DateFormat): [pattern: string, info: DateFormat] {
  if (format.length !== 1) return [format, info];
  const {
    ShortDatePattern: shortDate,
    LongDatePattern: longDate,
    ShortTimePattern: shortTime,
    LongTimePattern: longTime,
  } = info;
  const local: Readonly<Record<string, string>> = {
    d: shortDate,
    D: longDate,
    t: shortTime,
    T: longTime,
    f: `${longDate} ${shortTime}`,
    F: `${longDate} ${longTime}`,
    U: `${longDate} ${longTime}`,
    g: `${shortDate} ${shortTime}`,
    G: `${shortDate} ${longTime}`,
    m: info.MonthDayPattern,
    M: info.MonthDayPattern,
    y: info.YearMonthPattern,
    Y: info.YearMonthPattern,
  };
  const pattern = local[format] ?? invariantPatterns[format === "O" || format === "R" ? format.toLowerCase() : format];
  if (!pattern) throw badFormat();
  return [pattern, format in local ? info : invariantCulture.DateTimeFormat];
}

const invariantPatterns: Readonly<Record<string, string>> = {
  o: "yyyy-MM-ddTHH:mm:ss.fffffffK",
  r: "ddd, dd MMM yyyy HH:mm:ss 'GMT'",
  s: "yyyy-MM-ddTHH:mm:ss",
  u: "yyyy-MM-dd HH:mm:ss'Z'",
};

/** Where the run of one letter, the quotation or the escape that starts at `start` ends. */
export function tokenEnd(pattern: string, start: number): number {
  const first = pattern[start]!;
  let end = start + 1;
  if (first === "'" || first === '"') end = pattern.indexOf(first, end) + 1;
  else if (first === "\\") end++;
  else if (first !== "K" && /[a-z]/i.test(first)) while (pattern[end] === first) end++;
  if (end === 0 || end > pattern.length) throw badFormat();
  return end;
}

export function formatDate(value: DateTime | DateTimeOffset, format: string | null, culture: DateFormat): string {
  const offset = value instanceof DateTimeOffset ? value : undefined;
  let date = value instanceof DateTimeOffset ? value.clock : value;
  if (offset && (format === "u" || format === "r" || format === "R")) date = offset.utc;
  else if (format === "U") date = date.toUtc();
  const [standard, info] = expandFormat(format || "G", culture);
  const pattern = offset && !format ? `${standard} zzz` : standard;
  let text = "";
  for (let start = 0, end = 0; start < pattern.length; start = end) {
    end = tokenEnd(pattern, start);
    const letter = pattern[start]!;
    const count = end - start;
    if (letter === "f" || letter === "F") {
      if (count > 7) throw badFormat();
      const digits = String(date.time % 1e7)
        .padStart(7, "0")
        .slice(0, count);
      const shown = letter === "f" ? digits : digits.replace(/0+$/, "");
      text = shown ? text + shown : text.replace(/\.$/, "");
    } else if (letter === "z" || (letter === "K" && (offset || date.kind === dateKinds.Local))) {
      text += offsetText(value.offsetMinutes, letter === "K" ? 3 : count);
    } else text += field(date, letter, count, pattern, info) ?? literalOf(pattern.slice(start, end));
  }
  return text;
}

const padded = (number: number, width: number): string => String(number).padStart(width, "0");

function field(date: DateTime, letter: string, count: number, pattern: string, info: DateFormat): string | undefined {
  const width = Math.min(count, 2);
  switch (letter) {
    case "y":
      return padded(count <= 2 ? date.year % 100 : date.year, count);
    case "M":
      if (count <= 2) return padded(date.month, count);
      if (count === 3) return info.AbbreviatedMonthNames[date.month - 1];
      return (/(?<!d)dd?(?!d)/.test(pattern) ? info.MonthGenitiveNames : info.MonthNames)[date.month - 1];
    case "d":
      return count <= 2
        ? padded(date.day, count)
        : (count === 3 ? info.AbbreviatedDayNames : info.DayNames)[date.dayOfWeek];
    case "H":
      return padded(date.hour, width);
    case "h":
      return padded(date.hour % 12 || 12, width);
    case "m":
      return padded(date.minute, width);
    case "s":
      return padded(date.second, width);
    case "t":
      return (date.hour < 12 ? info.AMDesignator : info.PMDesignator).slice(0, count === 1 ? 1 : undefined);
    case "K":
      return date.kind === dateKinds.Utc ? "Z" : "";
    case "g":
      return "A.D.";
    case ":":
      return info.TimeSeparator;
    case "/":
      return info.DateSeparator;
    default:
      return letter === "%" ? "" : undefined;
  }
}

function offsetText(minutes: number, count: number): string {
  const size = Math.abs(minutes);
  return (
    (minutes < 0 ? "-" : "+") +
    padded(Math.floor(size / 60), Math.min(count, 2)) +
    (count > 2 ? `:${padded(size % 60, 2)}` : "")
  );
}
