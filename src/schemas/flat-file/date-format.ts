import { escapeRegExp, WaybillError, type Place } from "../../base/index.ts";

interface Moment {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  fraction: string;
  zone: string;
}

/** One specifier of a .NET custom format: how it looks, and how it is read and written. */
interface Part {
  readonly pattern: string;
  readonly read?: (text: string, moment: Moment) => void;
  readonly write: (moment: Moment) => string;
}

const months = "January February March April May June July August September October November December".split(" ");
const weekdays = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const units = { M: "month", d: "day", H: "hour", m: "minute", s: "second" } as const;
const isoForm = /^(?:(\d{4})-(\d\d)-(\d\d))?T?(?:(\d\d):(\d\d):(\d\d)(?:\.(\d+))?)?(Z|[+-]\d\d:\d\d)?$/;
const lastTwoDigitYear = 2029;
const longestFormat = 100;

const digits = (value: number, width: number): string => String(value).padStart(width, "0");
const dateOf = ({ year, month, day }: Moment): string => `${digits(year, 4)}-${digits(month, 2)}-${digits(day, 2)}`;

function partOf(token: string): Part {
  const width = token.length;
  const letter = token.charAt(0);
  const number = width === 1 ? "\\d\\d?" : "\\d\\d";
  const names = (letter === "M" ? months : weekdays).map((name) => (width === 3 ? name.slice(0, 3) : name));
  if (letter === "d" && width > 2) {
    return { pattern: names.join("|"), write: (moment) => names[new Date(dateOf(moment)).getUTCDay()]! };
  }
  if (letter === "M" && width > 2) {
    return {
      pattern: names.join("|"),
      read: (text, moment) => (moment.month = 1 + names.findIndex((name) => name.toLowerCase() === text.toLowerCase())),
      write: ({ month }) => names[month - 1]!,
    };
  }
  if (Object.hasOwn(units, letter)) {
    const unit = units[letter as keyof typeof units];
    return {
      pattern: number,
      read: (text, moment) => (moment[unit] += Number(text)),
      write: (moment) => digits(moment[unit], width),
    };
  }
  switch (letter) {
    case "y":
      return {
        pattern: width > 2 ? "\\d{4}" : number,
        read: (text, moment) =>
          (moment.year = width > 2 ? Number(text) : lastTwoDigitYear - ((lastTwoDigitYear - Number(text)) % 100)),
        write: ({ year }) => digits(width > 2 ? year : year % 100, width),
      };
    case "h":
      return {
        pattern: number,
        read: (text, moment) => (moment.hour += Number(text) === 12 ? 0 : Number(text)),
        write: ({ hour }) => digits(hour % 12 || 12, width),
      };
    case "t":
      return {
        pattern: width === 1 ? "[AP]" : "[AP]M",
        read: (text, moment) => (moment.hour += /^p/i.test(text) && moment.hour < 12 ? 12 : 0),
        write: ({ hour }) => (hour < 12 ? "AM" : "PM").slice(0, width),
      };
    case "f":
    case "F":
      return {
        pattern: letter === "f" ? `\\d{${width}}` : `\\d{0,${width}}`,
        read: (text, moment) => (moment.fraction = text),
        write: ({ fraction }) => fraction.padEnd(letter === "f" ? width : 0, "0").slice(0, width),
      };
    case "z":
    case "K":
      return {
        pattern: "Z|[+-]\\d\\d?(?::\\d\\d)?|",
        read: (text, moment) =>
          (moment.zone = text
            .toUpperCase()
            .replace(/^(.)(\d)\b/, "$10$2")
            .replace(/^.\d\d$/, "$&:00")),
        write: ({ zone }) => (letter === "K" ? zone : (zone.length > 1 ? zone : "+00:00").slice(0, width > 2 ? 6 : 3)),
      };
    default: {
      const literal = token.replace(/^\\|^(['"])(.*)\1$/, "$2");
      return { pattern: escapeRegExp(literal), write: () => literal };
    }
  }
}

/** Turns a field between its `datetime_format` and ISO 8601. The clock time and zone stay as they are written. */
export class DateFormat {
  readonly format: string;
  readonly #primitive: string;
  readonly #parts: readonly Part[];
  readonly #form: RegExp;

  /** Undefined for a field that is not a date or a time, whose text stays as it is. */
  static of(format: string, primitive: string, place: Place): DateFormat | undefined {
    if (!["date", "time", "dateTime"].includes(primitive)) return undefined;
    if (format.length > longestFormat) {
      const message = `The datetime_format has more than ${longestFormat} characters.`;
      throw new WaybillError("flat-file.unsupported", { message, hint: "Write one like dd/MM/yyyy.", ...place });
    }
    if (format.length > 1) return new DateFormat(format, primitive);
    throw new WaybillError("flat-file.unsupported", {
      message: `The standard format "${format}" depends on a culture.`,
      hint: "Spell it out, as in dd/MM/yyyy.",
      ...place,
    });
  }

  private constructor(format: string, primitive: string) {
    this.format = format;
    this.#primitive = primitive;
    this.#parts = format.match(/([yMdHhmsfFtz])\1*|'[^']*'|"[^"]*"|\\.|[^%]/g)?.map(partOf) ?? [];
    this.#form = new RegExp(`^${this.#parts.map(({ pattern }) => `(${pattern})`).join("")}$`, "i");
  }

  /** Undefined if the text is not a real date or time of this format. */
  toIso(text: string): string | undefined {
    const match = this.#form.exec(text);
    if (match === null) return undefined;
    const moment: Moment = { year: 1, month: 0, day: 0, hour: 0, minute: 0, second: 0, fraction: "", zone: "" };
    if (!this.format.includes("M")) moment.month = 1;
    if (!/(?<!d)dd?(?!d)/.test(this.format)) moment.day = 1;
    this.#parts.forEach((part, index) => part.read?.(match[index + 1]!, moment));
    if (!isReal(moment)) return undefined;
    const { hour, minute, second, fraction, zone } = moment;
    const time = `${digits(hour, 2)}:${digits(minute, 2)}:${digits(second, 2)}${fraction && `.${fraction}`}`;
    if (this.#primitive === "time") return time + zone;
    return this.#primitive === "date" ? dateOf(moment) + zone : `${dateOf(moment)}T${time}${zone}`;
  }

  /** Undefined if the text is not ISO 8601. */
  fromIso(text: string): string | undefined {
    const match = isoForm.exec(text.trim());
    if (match === null || (match[1] ?? match[4]) === undefined) return undefined;
    const [, year = 1, month = 1, day = 1, hour = 0, minute = 0, second = 0, fraction = "", zone = ""] = match;
    const moment = {
      year: +year,
      month: +month,
      day: +day,
      hour: +hour,
      minute: +minute,
      second: +second,
      fraction,
      zone,
    };
    return isReal(moment) ? this.#parts.map((part) => part.write(moment)).join("") : undefined;
  }
}

function isReal(moment: Moment): boolean {
  const date = dateOf(moment);
  return new Date(date).toJSON()?.startsWith(date) && moment.hour < 24 && moment.minute < 60 && moment.second < 60;
}
