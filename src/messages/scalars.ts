import type { Scalar } from "./context.ts";
import type { PropertyType } from "./property-keys.ts";

const numberForm = /^[+-]?(\d+(?:\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const dateTimeForm = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:\.(\d+))?)?(Z|[+-]\d\d:?\d\d)?$/;
const exactDigits = 15;

/** The value that a context holds for `text` of the given type, or undefined if the text is not of that type. */
export function parseScalar(text: string, type: PropertyType): Scalar | undefined {
  switch (type) {
    case "text":
      return text;
    case "number":
      return parseNumber(text.trim());
    case "boolean":
      return /^\s*(true|1)\s*$/i.test(text) ? true : /^\s*(false|0)\s*$/i.test(text) ? false : undefined;
    case "dateTime":
      return parseDateTime(text.trim());
  }
}

function parseNumber(text: string): Scalar | undefined {
  if (!numberForm.test(text)) return undefined;
  const value = Number(text);
  if (!Number.isFinite(value)) return undefined;
  if (text.length <= exactDigits || /e/i.test(text)) return value;
  const [whole = "", fraction = ""] = text.replace(/^[+-]?0*/, "").split(".");
  const digits = `${whole || "0"}.${fraction}`.replace(/\.?(?<!0)0*$/, "");
  const plain = value < 0 ? `-${digits}` : digits;
  return String(value) === plain || digits.replace(/^[0.]+|\./g, "").length <= exactDigits ? value : plain;
}

/** A value with no zone is in the server's local time. */
function parseDateTime(text: string): string | undefined {
  const [, date, minutes = "00:00", seconds = ":00", fraction = "", zone = ""] = dateTimeForm.exec(text) ?? [];
  // Date reads 30 February as a day in March.
  if (date === undefined || new Date(date).toJSON()?.slice(0, 10) !== date) return undefined;
  const utc: string | null = new Date(`${date}T${minutes}${seconds}${zone}`).toJSON();
  return utc === null ? undefined : `${utc.slice(0, -4)}${fraction.slice(0, 7).padEnd(7, "0")}Z`;
}
