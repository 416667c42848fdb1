import { currencyNegativePatterns, currencyPositivePatterns, type NumberFormat } from "./culture.ts";
import type { Decimal } from "./decimal.ts";
import { type Digits, digitsOf, endsGroup, exponentText, fractionPart, rounded, shifted, wholePart } from "./digits.ts";
import { badFormat } from "./exceptions.ts";
import type { IntegerKind } from "./integers.ts";
import { formatCustom } from "./number-picture.ts";

interface Standard {
  readonly letter: string;
  readonly isUpper: boolean;
  readonly precision: number | undefined;
}

function standardOf(format: string | null): Standard | undefined {
  if (!format) return { letter: "G", isUpper: true, precision: undefined };
  if (!/^[a-z]\d{0,2}$/i.test(format)) return undefined;
  const letter = format[0]!.toUpperCase();
  return { letter, isUpper: letter === format[0], precision: format.length > 1 ? Number(format.slice(1)) : undefined };
}

export function formatInteger(
  value: number | bigint,
  kind: IntegerKind,
  format: string | null,
  info: NumberFormat,
): string {
  const standard = standardOf(format);
  if (standard?.letter === "X") {
    const hex = BigInt.asUintN(kind.bits, BigInt(value))
      .toString(16)
      .padStart(standard.precision ?? 0, "0");
    return standard.isUpper ? hex.toUpperCase() : hex;
  }
  if (standard?.letter === "D" || (standard?.letter === "G" && !standard.precision)) {
    return (
      (value < 0 ? info.NegativeSign : "") + String(value < 0 ? -value : value).padStart(standard.precision ?? 0, "0")
    );
  }
  return formatDigits(digitsOf(String(value)), format, standard, 0, info);
}

export function formatDecimal(value: Decimal, format: string | null, info: NumberFormat): string {
  const standard = standardOf(format);
  if (standard?.letter !== "G" || standard.precision !== undefined)
    return formatDigits(digitsOf(value.toString()), format, standard, 29, info);
  return value.toString().replace(".", info.NumberDecimalSeparator).replace("-", info.NegativeSign);
}

/** As .NET Framework does it: a double has 15 digits and a float 7, unless the format asks for more. */
export function formatFloating(value: number, isFloat: boolean, format: string | null, info: NumberFormat): string {
  if (Number.isNaN(value)) return info.NaNSymbol;
  if (!Number.isFinite(value)) return value > 0 ? info.PositiveInfinitySymbol : info.NegativeInfinitySymbol;
  if (
    !format &&
    !isFloat &&
    info.NumberDecimalSeparator === "." &&
    info.NegativeSign === "-" &&
    Math.abs(value) >= 1e-4
  ) {
    const shortest = String(value);
    if (shortest.length <= 15 && Math.abs(value) < 1e15) return shortest;
  }
  const usual = isFloat ? 7 : 15;
  let standard = standardOf(format);
  const asked = standard?.precision ?? 0;
  let count =
    (standard?.letter === "E" && asked >= usual) || (standard?.letter === "G" && asked > usual) ? usual + 2 : usual;
  if (standard?.letter === "R") {
    const back = Number(value.toExponential(usual - 1));
    count = (isFloat ? Math.fround(back) : back) === value ? usual : usual + 2;
    standard = { letter: "G", isUpper: true, precision: count };
  }
  return formatDigits(digitsOf(value.toExponential(count - 1)), format, standard, usual, info);
}

function formatDigits(
  number: Digits,
  format: string | null,
  standard: Standard | undefined,
  generalDigits: number,
  info: NumberFormat,
): string {
  if (!standard) return formatCustom(number, format!, info);
  const { letter, precision } = standard;
  const exponentLetter = standard.isUpper ? "E" : "e";
  const laidOut = (
    source: Digits,
    places: number,
    positive: string,
    negative: string,
    groupSeparator: string,
    decimalSeparator = info.NumberDecimalSeparator,
  ): string => {
    const result = rounded(source, source.point + places);
    const text =
      grouped(wholePart(result) || "0", groupSeparator, info) +
      (places > 0 ? decimalSeparator + fractionPart(result).padEnd(places, "0") : "");
    const parts: Readonly<Record<string, string>> = {
      n: text,
      "-": info.NegativeSign,
      $: info.CurrencySymbol,
      "%": info.PercentSymbol,
    };
    const pattern = result.isNegative ? negative : positive;
    return pattern === "n" ? text : pattern.replace(/[n$%-]/g, (symbol) => parts[symbol]!);
  };
  switch (letter) {
    case "F":
      return laidOut(number, precision ?? info.NumberDecimalDigits, "n", "-n", "");
    case "N":
      return laidOut(
        number,
        precision ?? info.NumberDecimalDigits,
        "n",
        ["(n)", "-n", "- n", "n-", "n -"][info.NumberNegativePattern]!,
        info.NumberGroupSeparator,
      );
    case "C": {
      const [positive, negative] = [
        currencyPositivePatterns[info.CurrencyPositivePattern]!,
        currencyNegativePatterns[info.CurrencyNegativePattern]!,
      ];
      return laidOut(
        number,
        precision ?? info.CurrencyDecimalDigits,
        positive,
        negative,
        info.CurrencyGroupSeparator,
        info.CurrencyDecimalSeparator,
      );
    }
    case "P": {
      const pattern = ["n %", "n%", "%n", "% n"][info.PercentPositivePattern]!;
      return laidOut(shifted(number, 2), precision ?? 2, pattern, `-${pattern}`, info.NumberGroupSeparator);
    }
    case "E":
    case "G": {
      const count = letter === "E" ? (precision ?? 6) + 1 : precision || generalDigits;
      const result = rounded(number, count);
      const exponent = result.digits ? result.point - 1 : 0;
      if (letter === "G" && exponent < count && exponent > -5)
        return laidOut(result, Math.max(0, result.digits.length - result.point), "n", "-n", "");
      const mantissa = laidOut(
        shifted(result, -exponent),
        (letter === "E" ? count : result.digits.length) - 1,
        "n",
        "-n",
        "",
      );
      return mantissa + exponentText(exponentLetter, exponent, letter === "E" ? 3 : 2, true);
    }
    default:
      throw badFormat("Format specifier was invalid.");
  }
}

function grouped(digits: string, separator: string, info: NumberFormat): string {
  if (!separator || digits.length <= info.NumberGroupSizes[0]!) return digits;
  return Array.from(digits, (digit, index) =>
    endsGroup(digits.length - index - 1, info) ? digit + separator : digit,
  ).join("");
}
