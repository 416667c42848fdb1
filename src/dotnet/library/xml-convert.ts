import { decodeName, encodeName } from "../../xml/index.ts";
import { converterTo } from "../runtime/convert.ts";
import { invariantCulture } from "../runtime/culture.ts";
import { dateStyles, notADate, toDateTime, toDateTimeOffset } from "../runtime/date-fields.ts";
import { readExactDate } from "../runtime/date-parse-exact.ts";
import { dateKinds, type DateTime } from "../runtime/date-time.ts";
import { badFormat } from "../runtime/exceptions.ts";
import { integerKinds } from "../runtime/integers.ts";
import { formatterOf, toText } from "../runtime/text.ts";
import { ticksPer, TimeSpan } from "../runtime/time-span.ts";
import { dateFromXml, dateToXml, readXmlDate } from "../runtime/xml-dates.ts";
import { numberFromXml } from "../runtime/xml-numbers.ts";
import { bound, enumOf, type Members, type TypeDefinition } from "../types/definition.ts";
import { each, overloads } from "./members.ts";

const numbers = [
  ...[...integerKinds.values()].filter(({ keyword }) => keyword !== "char"),
  { keyword: "decimal", name: "Decimal" },
  { keyword: "double", name: "Double" },
  { keyword: "float", name: "Single" },
];

function numberMembers({ keyword, name }: { keyword: string; name: string }): Members {
  const isFloating = keyword === "double" || keyword === "float";
  return {
    [`static ${keyword} To${name}(string! s)`]: numberFromXml(keyword),
    [`static string ToString(${keyword})`]: bound(({ registry }) => {
      const write = formatterOf(registry.get(keyword));
      return (value: unknown) =>
        Object.is(value, -0)
          ? "-0"
          : write(value, isFloating ? "R" : null, invariantCulture).replace("Infinity", "INF");
    }),
  };
}

/** By `XmlDateTimeSerializationMode`. A time of no kind is given the kind, and is not moved. */
function inMode(date: DateTime, mode: number): DateTime {
  if (mode >= 2) return mode === 2 ? date.withKind(dateKinds.Unspecified) : date;
  if (date.kind === dateKinds.Unspecified) return date.withKind(mode === 0 ? dateKinds.Local : dateKinds.Utc);
  return mode === 0 ? date.toLocal() : date.toUtc();
}

function durationFromXml(text: string): TimeSpan {
  const match =
    /^(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d+))?S)?)?$/.exec(
      text.trim(),
    );
  if (!match) throw badFormat(`The string '${text}' is not a valid TimeSpan value.`);
  const [years, months, days, hours, minutes, seconds] = match.slice(2, 8).map((part) => Number(part || 0)) as [
    number,
    number,
    number,
    number,
    number,
    number,
  ];
  const whole = TimeSpan.of(
    (years + Math.floor(months / 12)) * 365 + (months % 12) * 30 + days,
    hours,
    minutes,
    seconds,
  );
  const ticks = whole.ticks + BigInt((match[8] ?? "").padEnd(7, "0").slice(0, 7));
  return new TimeSpan(match[1] ? -ticks : ticks);
}

function durationToXml(span: TimeSpan): string {
  const size = span.abs();
  const part = (count: number, letter: string): string => (count ? count + letter : "");
  const time =
    part(size.part(ticksPer.Hour, 24), "H") +
    part(size.part(ticksPer.Minute, 60), "M") +
    part(Number(size.format("s\\.FFFFFFF")), "S");
  return `${span.ticks < 0n ? "-" : ""}P${part(size.part(ticksPer.Day), "D") + (time && `T${time}`) || "T0S"}`;
}

export const xmlConvertTypes: readonly TypeDefinition[] = [
  {
    name: "System.Xml.XmlConvert",
    members: {
      ...each(numbers, numberMembers),
      "static bool ToBoolean(string! s)": (text: string) => {
        if (!/^(true|false|1|0)$/.test(text.trim()))
          throw badFormat(`The string '${text}' is not a valid Boolean value.`);
        return /true|1/.test(text);
      },
      "static char ToChar(string! s)": converterTo("char", "string"),
      "static string ToString(bool)": String,
      "static string ToString(char)": (code: number) => String.fromCharCode(code),
      "static string ToString(Guid)": (guid: unknown) => toText(guid),
      "static DateTime ToDateTime(string! s)": (text: string) => {
        const date = dateFromXml(text);
        return date.kind === dateKinds.Utc ? date.toLocal() : date;
      },
      "static DateTime ToDateTime(string! s, XmlDateTimeSerializationMode)": (text: string, mode: number) =>
        inMode(dateFromXml(text), mode),
      "static DateTime ToDateTime(string! s, string! format)": bound(({ clock }) => (text: string, format: string) => {
        const date = toDateTime(
          readExactDate(text.trim(), format, invariantCulture.DateTimeFormat, dateStyles.None),
          dateStyles.None,
          clock,
        );
        if (!date) throw notADate();
        return date;
      }),
      "static DateTimeOffset ToDateTimeOffset(string! s)": bound(
        ({ clock }) =>
          (text: string) =>
            readXmlDate(text, (fields) => toDateTimeOffset(fields, dateStyles.None, clock)),
      ),
      "static string ToString(DateTime)": (date: DateTime) =>
        toText(date, "yyyy-MM-ddTHH:mm:ss.fffffffzzz", invariantCulture),
      "static string ToString(DateTime, XmlDateTimeSerializationMode)": (date: DateTime, mode: number) =>
        dateToXml(inMode(date, mode)),
      "static string ToString(DateTimeOffset)": (date: DateTime) => dateToXml(date).replace("+00:00", "Z"),
      ...overloads(
        ["DateTime", "DateTimeOffset"].map((type) => `static string ToString(${type}, string format)`),
        (date: unknown, format: string | null) => toText(date, format, invariantCulture),
      ),
      "static TimeSpan ToTimeSpan(string! s)": durationFromXml,
      "static string ToString(TimeSpan)": durationToXml,
      "static string EncodeName(string)": (name: string | null) => name && encodeName(name, true),
      "static string EncodeLocalName(string)": (name: string | null) => name && encodeName(name),
      "static string DecodeName(string)": (name: string | null) => name && decodeName(name),
      "static bool IsXmlChar(char)": (code: number) =>
        code === 9 || code === 10 || code === 13 || (code >= 32 && code < 0xd800) || (code >= 0xe000 && code <= 0xfffd),
    },
  },
  enumOf("System.Xml.XmlDateTimeSerializationMode", "Local Utc Unspecified RoundtripKind"),
];
