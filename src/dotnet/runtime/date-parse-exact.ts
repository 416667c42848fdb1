import type { DateFormat } from "./culture.ts";
import { type DateFields, dateStyles, fullYear, offsetOf } from "./date-fields.ts";
import { expandFormat, tokenEnd } from "./date-format.ts";
import { literalOf } from "./number-picture.ts";

const numberFields = { y: "year", M: "month", d: "day", H: "hour", h: "hour", m: "minute", s: "second" } as const;

/** Reads a date that must be written in one format, for `DateTime.ParseExact`. */
export function readExactDate(
  text: string,
  format: string,
  culture: DateFormat,
  styles: number,
): DateFields | undefined {
  if (!text || !format) return undefined;
  const [expanded, info] = expandFormat(format, culture);
  let [pattern, source] = [expanded, text];
  if (styles & dateStyles.AllowLeadingWhite) [pattern, source] = [pattern.trimStart(), source.trimStart()];
  if (styles & dateStyles.AllowTrailingWhite) [pattern, source] = [pattern.trimEnd(), source.trimEnd()];
  const reader = new Reader(source, info);
  for (let start = 0, end = 0; start < pattern.length; start = end) {
    end = tokenEnd(pattern, start);
    const token = pattern.slice(start, end);
    if (styles & dateStyles.AllowInnerWhite && reader.match(/\s*/y) && token === " ") continue;
    if (token === "." && pattern[end] === "F" && !reader.literal(".")) end = tokenEnd(pattern, end);
    else if (!(token === "." && pattern[end] === "F") && !reader.read(token)) return undefined;
  }
  if (format === "U") reader.fields.offsetMinutes = 0;
  if (/h/.test(pattern.replace(/'[^']*'|\\./g, ""))) reader.fields.isAfternoon ??= false;
  return reader.isAtEnd ? reader.fields : undefined;
}

class Reader {
  readonly fields: DateFields = {};
  private readonly text: string;
  private readonly info: DateFormat;
  private at = 0;

  constructor(text: string, info: DateFormat) {
    this.text = text;
    this.info = info;
  }

  get isAtEnd(): boolean {
    return this.at === this.text.length;
  }

  read(token: string): boolean {
    const { fields, info } = this;
    const letter = token[0]!;
    const count = token.length;
    if (letter === "M" && count > 2) {
      const index =
        count === 3
          ? this.name(info.AbbreviatedMonthNames)
          : (this.name(info.MonthGenitiveNames) ?? this.name(info.MonthNames));
      return this.set("month", index === undefined ? undefined : index + 1);
    }
    if (letter === "d" && count > 2)
      return this.set("dayOfWeek", this.name(count === 3 ? info.AbbreviatedDayNames : info.DayNames));
    if (letter in numberFields) {
      const width = letter === "y" ? count : Math.min(count, 2);
      const digits = this.digits(width, Math.max(width, 2));
      const number = letter === "y" && count <= 2 ? fullYear(Number(digits)) : Number(digits);
      return (
        digits !== undefined &&
        !(letter === "h" && number > 12) &&
        this.set(numberFields[letter as keyof typeof numberFields], number)
      );
    }
    switch (letter) {
      case "f":
      case "F":
        return (fields.fraction = this.digits(letter === "f" ? count : 0, count)) !== undefined;
      case "t": {
        const half = this.name(
          [info.AMDesignator, info.PMDesignator].map((name) => name.slice(0, count === 1 ? 1 : undefined)),
        );
        if (half !== undefined) fields.isAfternoon = half === 1;
        return half !== undefined || info.AMDesignator === "";
      }
      case "z":
        return this.offset(count > 2 ? /([+-])(\d\d?):?(\d\d)/y : /([+-])(\d\d?)/y);
      case "K":
        return this.utc("Z") || this.offset(/([+-])(\d\d?):?(\d\d)/y) || true;
      case "Z":
        return this.utc("Z") || this.utc("GMT");
      case ":":
        return this.literal(info.TimeSeparator);
      case "/":
        return this.literal(info.DateSeparator);
      default:
        return letter === "%" || this.literal(literalOf(token));
    }
  }

  literal(expected: string): boolean {
    const isThere = this.text.startsWith(expected, this.at);
    if (isThere) this.at += expected.length;
    return isThere;
  }

  match(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.text);
    this.at += match?.[0].length ?? 0;
    return match;
  }

  /** A field that the format has twice must have the same value twice. */
  private set(
    name: "dayOfWeek" | (typeof numberFields)[keyof typeof numberFields],
    value: number | undefined,
  ): boolean {
    return value !== undefined && (this.fields[name] ??= value) === value;
  }

  private digits(least: number, most: number): string | undefined {
    const start = this.at;
    while (this.at - start < most && this.text[this.at]! >= "0" && this.text[this.at]! <= "9") this.at++;
    return this.at - start >= least ? this.text.slice(start, this.at) : undefined;
  }

  private name(names: readonly string[]): number | undefined {
    const fitting = names.filter(
      (name) => name && this.text.slice(this.at, this.at + name.length).toLowerCase() === name.toLowerCase(),
    );
    const [longest] = fitting.sort((a, b) => b.length - a.length);
    this.at += longest?.length ?? 0;
    return longest === undefined ? undefined : names.indexOf(longest);
  }

  private utc(mark: string): boolean {
    const isThere = this.literal(mark);
    if (isThere) Object.assign(this.fields, { offsetMinutes: 0, isUtc: true });
    return isThere;
  }

  private offset(pattern: RegExp): boolean {
    const match = this.match(pattern);
    if (match) this.fields.offsetMinutes = offsetOf(match[1]!, match[2]!, match[3]);
    return match !== null;
  }
}
