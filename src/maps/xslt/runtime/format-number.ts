import { WaybillError } from "../../../base/index.ts";
import { groupDigits, inDigitsOf } from "./numbering.ts";

/** The attributes of `xsl:decimal-format`. */
export const defaultSymbols = {
  "decimal-separator": ".",
  "grouping-separator": ",",
  infinity: "Infinity",
  "minus-sign": "-",
  NaN: "NaN",
  percent: "%",
  "per-mille": "\u2030",
  "zero-digit": "0",
  digit: "#",
  "pattern-separator": ";",
};
export type DecimalSymbols = Readonly<typeof defaultSymbols>;

interface Picture {
  prefix: string;
  suffix: string;
  fewestWhole: number;
  fewestFraction: number;
  mostFraction: number;
  groupSize: number;
  /** The power of ten that a percent or per-mille sign multiplies by. */
  shift: number;
}

/** Like .NET, it takes the number's first 15 digits, and rounds halves away from zero. */
export function numberFormatter(pattern: string, symbols: DecimalSymbols): (number: number) => string {
  const pictures = parsePictures(pattern, symbols);
  const positive = pictures[0]!;
  const negative = pictures[1] ?? { ...positive, prefix: symbols["minus-sign"] + positive.prefix };
  return (number) => {
    if (Number.isNaN(number)) return symbols.NaN;
    if (!Number.isFinite(number)) return (number < 0 ? symbols["minus-sign"] : "") + symbols.infinity;
    let picture = number < 0 ? negative : positive;
    const scaled = scaledDigits(Math.abs(number), picture.shift + picture.mostFraction);
    if (scaled === "") picture = positive;
    const digits = scaled.padStart(picture.fewestWhole + picture.mostFraction, "0");
    const point = digits.length - picture.mostFraction;
    let end = digits.length;
    while (end > point + picture.fewestFraction && digits[end - 1] === "0") end--;
    const zero = symbols["zero-digit"];
    const whole = groupDigits(
      inDigitsOf(zero, digits.slice(0, point)),
      picture.groupSize,
      symbols["grouping-separator"],
    );
    const fraction = end > point ? symbols["decimal-separator"] + inDigitsOf(zero, digits.slice(point, end)) : "";
    return picture.prefix + whole + fraction + picture.suffix;
  };
}

/** The digits of `number` times ten to the `power`, rounded to a whole number. Zero has none. */
function scaledDigits(number: number, power: number): string {
  const product = number * 10 ** power;
  const nearest = Math.round(product);
  // Well away from a half, the error of the multiplication cannot change how it rounds.
  if (product < 1e11 && Math.abs(product - nearest) < 0.499) return nearest === 0 ? "" : String(nearest);
  const [mantissa, exponent] = number.toExponential(14).split("e") as [string, string];
  const digits = mantissa.replace(".", "");
  const kept = Number(exponent) + 1 + power;
  if (number !== 0 && kept >= digits.length) return digits.padEnd(kept, "0");
  const rounded = kept < 0 ? 0 : Number(digits.slice(0, kept)) + (digits.charAt(kept) >= "5" ? 1 : 0);
  return rounded === 0 ? "" : String(rounded);
}

function parsePictures(pattern: string, symbols: DecimalSymbols): Picture[] {
  const parts = pattern.split(symbols["pattern-separator"]);
  const fail = (fault: string): never => {
    throw new WaybillError("xslt.number-format", {
      message: `The number format "${pattern.slice(0, 80)}" ${fault}.`,
      hint: 'Write it like "#,##0.00", with the symbols of its xsl:decimal-format.',
    });
  };
  if (parts.length > 2) fail("has more than two parts");
  return parts.filter((part, index) => index === 0 || part !== "").map((part) => parsePicture(part, symbols, fail));
}

function parsePicture(text: string, symbols: DecimalSymbols, fail: (fault: string) => never): Picture {
  const picture = {
    prefix: "",
    suffix: "",
    fewestWhole: 0,
    fewestFraction: 0,
    mostFraction: 0,
    groupSize: -1,
    shift: 0,
  };
  let part: "prefix" | "whole" | "fraction" | "suffix" = "prefix";
  let digitCount = 0;
  let isQuoted = false;
  for (const character of text) {
    const isZero = character === symbols["zero-digit"];
    const isDigit = isZero || character === symbols.digit;
    const isNumeric =
      isDigit || character === symbols["decimal-separator"] || character === symbols["grouping-separator"];
    if (character === "'" && !isNumeric) isQuoted = !isQuoted;
    else if (isQuoted || !isNumeric || part === "suffix") {
      if (part !== "prefix") part = "suffix";
      if (!isQuoted) picture.shift += character === symbols.percent ? 2 : character === symbols["per-mille"] ? 3 : 0;
      picture[part] += character;
    } else if (character === symbols["decimal-separator"]) {
      part = part === "fraction" ? fail("has two decimal separators") : "fraction";
    } else if (part === "fraction") {
      if (isZero && picture.fewestFraction++ < picture.mostFraction) fail("has a zero after an optional decimal");
      if (isDigit) picture.mostFraction++;
    } else {
      part = "whole";
      if (isZero) picture.fewestWhole++;
      else if (isDigit && picture.fewestWhole > 0) fail("has an optional digit after a zero");
      if (!isDigit || picture.groupSize >= 0) picture.groupSize = isDigit ? picture.groupSize + 1 : 0;
    }
    if (isDigit && !isQuoted) digitCount++;
  }
  return digitCount > 0 ? picture : fail("has no digits");
}
