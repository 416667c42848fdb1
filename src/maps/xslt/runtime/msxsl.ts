import { localesFor } from "./sorting.ts";

const xsdDateTime =
  /^(?:(\d{4})(?:-(\d\d)(?:-(\d\d))?)?)?(?:(?:^|T)(\d\d):(\d\d):(\d\d)(?:\.(\d+))?)?(?:Z|([+-])(\d\d):(\d\d))?$/;

/** An XSD date or time, moved to UTC if it has a zone. */
function parseDate(text: string): Date | undefined {
  const match = xsdDateTime.exec(text.trim());
  if (!match || (match[1] ?? match[4]) === undefined) return undefined;
  const [, year = "1904", month = "01", day = "01", hour = "00", minute = "00", second = "00", fraction = "0"] = match;
  const local = new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction.padEnd(3, "0").slice(0, 3)}Z`);
  if (local.getUTCDate() !== Number(day)) return undefined;
  const offsetMinutes = match[8] ? Number(`${match[8]}1`) * (Number(match[9]) * 60 + Number(match[10])) : 0;
  return new Date(local.getTime() - offsetMinutes * 60_000);
}

/** `msxsl:utc` */
export function toUtc(text: string): string {
  return parseDate(text)?.toISOString().slice(0, -1) ?? "";
}

/** `msxsl:format-date` and `msxsl:format-time`, whose pictures are those of Windows. `letters` are the ones in use. */
export function formatDate(letters: string, text: string, picture: string, lang = ""): string {
  const date = parseDate(text);
  if (!date) return "";
  const hour = date.getUTCHours();
  const numbers: Readonly<Record<string, number>> = {
    y: date.getUTCFullYear() % 100,
    M: date.getUTCMonth() + 1,
    d: date.getUTCDate(),
    H: hour,
    h: hour % 12 || 12,
    m: date.getUTCMinutes(),
    s: date.getUTCSeconds(),
  };
  return picture.replace(/'([^']*)'|([a-z])\2*/gi, (run, quoted?: string, letter = "") => {
    if (quoted !== undefined || !letters.includes(letter as string)) return quoted ?? run;
    if (letter === "t") return (hour < 12 ? "AM" : "PM").slice(0, run.length);
    if (run.length < 3 || !"yMd".includes(letter as string)) {
      return String(numbers[letter as string]).padStart(Math.min(run.length, 2), "0");
    }
    if (letter === "y") return String(date.getUTCFullYear());
    const part = { [letter === "M" ? "month" : "weekday"]: run.length === 3 ? "short" : "long" };
    return date.toLocaleDateString(localesFor(lang), { timeZone: "UTC", ...part });
  });
}

/** `msxsl:number`, which knows exponents and XSD's infinities. */
export function xsdNumber(text: string): number {
  const trimmed = text.trim().replace(/^(-?)INF$/, "$1Infinity");
  return /^[+-]?(Infinity|(\d+(?:\.\d*)?|\.\d+)([eE][+-]?\d+)?)$/.test(trimmed) ? Number(trimmed) : NaN;
}
