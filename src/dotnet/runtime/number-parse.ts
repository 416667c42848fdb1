import type { NumberFormat } from "./culture.ts";
import { Decimal } from "./decimal.ts";
import { badFormat } from "./exceptions.ts";
import { integerKinds, tooLargeFor, within } from "./integers.ts";

export const numberStyles = {
  None: 0,
  AllowLeadingWhite: 1,
  AllowTrailingWhite: 2,
  AllowLeadingSign: 4,
  AllowTrailingSign: 8,
  AllowParentheses: 16,
  AllowDecimalPoint: 32,
  AllowThousands: 64,
  AllowExponent: 128,
  AllowCurrencySymbol: 256,
  AllowHexSpecifier: 512,
  Integer: 7,
  HexNumber: 515,
  Number: 111,
  Float: 167,
  Currency: 383,
  Any: 511,
} as const;

export type Numeric = number | bigint | Decimal;

export interface NumberParser {
  /** The styles that `Parse` allows unless it is told. */
  readonly styles: number;
  /** Gives the reason instead of throwing, as `TryParse` often fails and an exception is slow. */
  tryParse(text: string, styles: number, info: NumberFormat): Numeric | "format" | "overflow";
  parse(text: string, styles: number, info: NumberFormat): Numeric;
}

export function numberParser(keyword: string): NumberParser {
  const kind = integerKinds.get(keyword);
  const name = kind?.name ?? { decimal: "Decimal", float: "Single" }[keyword] ?? "Double";
  const tryParse: NumberParser["tryParse"] = (text, styles, info) => {
    if (styles & numberStyles.AllowHexSpecifier && kind) {
      const hex = /^\s*([\da-f]+)\s*$/i.exec(text)?.[1];
      if (!hex) return "format";
      const bits = BigInt(`0x${hex}`);
      return bits >> BigInt(kind.bits)
        ? "overflow"
        : within(kind.isSigned ? BigInt.asIntN(kind.bits, bits) : bits, kind)!;
    }
    const whole = kind && shortWholeNumber(text);
    if (whole !== undefined) return within(whole, kind!) ?? "overflow";
    const plain = scan(text, styles, info);
    if (plain === undefined)
      return (kind || keyword === "decimal" ? undefined : symbolValue(text.trim(), info)) ?? "format";
    if (keyword === "decimal") return Decimal.fromText(plain) ?? "overflow";
    if (!kind) {
      const value = (keyword === "float" ? Math.fround(Number(plain)) : Number(plain)) + 0;
      return Number.isFinite(value) ? value : "overflow";
    }
    if (plain.length < 16 && !(styles & (numberStyles.AllowDecimalPoint | numberStyles.AllowExponent)))
      return within(Number(plain), kind) ?? "overflow";
    const exact = Decimal.fromText(plain);
    return (
      (exact?.compareTo(exact.round(0, "truncate")) === 0 ? within(exact.toInteger(), kind) : undefined) ?? "overflow"
    );
  };
  const floating = keyword === "decimal" ? numberStyles.Number : numberStyles.Float | numberStyles.AllowThousands;
  return {
    styles: kind ? numberStyles.Integer : floating,
    tryParse,
    parse(text, styles, info) {
      const result = tryParse(text, styles, info);
      if (typeof result === "string") throw result === "format" ? badFormat() : tooLargeFor(name);
      return result;
    },
  };
}

/** Most integers in messages are a few digits, which every style and culture reads alike. */
function shortWholeNumber(text: string): number | undefined {
  if (text.length === 0 || text.length > 9) return undefined;
  let value = 0;
  for (let index = 0; index < text.length; index++) {
    const digit = text.charCodeAt(index) - 0x30;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  return value;
}

function symbolValue(text: string, info: NumberFormat): number | undefined {
  if (text === info.NaNSymbol) return NaN;
  if (text === info.PositiveInfinitySymbol) return Infinity;
  return text === info.NegativeInfinitySymbol ? -Infinity : undefined;
}

/** The number as JavaScript writes it, or undefined if the text is not one. */
function scan(text: string, styles: number, info: NumberFormat): string | undefined {
  if (/^\d+$/.test(text)) return text;
  if (styles & numberStyles.AllowDecimalPoint && info.NumberDecimalSeparator === "." && /^\d+\.\d+$/.test(text))
    return text;
  let at = 0;
  let sign: string | undefined;
  let hasCurrency = false;
  const take = (style: number, symbol: string): boolean => {
    // A space stands for a separator that is a no-break space.
    const isThere =
      (styles & style) !== 0 &&
      symbol !== "" &&
      (text.startsWith(symbol, at) || (symbol === "\u00a0" && text[at] === " "));
    if (isThere) at += symbol.length;
    return isThere;
  };
  const takeWhite = (style: number): boolean => /[\t-\r ]/.test(text[at] ?? "") && take(style, text[at]!);
  const takeSign = (style: number): boolean => {
    if (sign !== undefined) return false;
    sign = take(style, info.NegativeSign) ? "-" : take(style, info.PositiveSign) ? "+" : undefined;
    return sign !== undefined;
  };
  const takeCurrency = (): boolean =>
    !hasCurrency && (hasCurrency = take(numberStyles.AllowCurrencySymbol, info.CurrencySymbol));
  const takeDigits = (): string => {
    const start = at;
    while (text[at]! >= "0" && text[at]! <= "9") at++;
    return text.slice(start, at);
  };

  for (;;) {
    if (sign === undefined && take(numberStyles.AllowParentheses, "(")) sign = "(";
    else if (!(
      ((sign === undefined || hasCurrency) && takeWhite(numberStyles.AllowLeadingWhite)) ||
      takeSign(numberStyles.AllowLeadingSign) ||
      takeCurrency()
    ))
      break;
  }
  let whole = takeDigits();
  while (
    whole &&
    !text.startsWith(info.NumberDecimalSeparator, at) &&
    take(numberStyles.AllowThousands, info.NumberGroupSeparator)
  )
    whole += takeDigits();
  const fraction = take(numberStyles.AllowDecimalPoint, info.NumberDecimalSeparator) ? takeDigits() : "";
  if (!whole && !fraction) return undefined;
  const exponent = (styles & numberStyles.AllowExponent && /^e[+-]?\d+/i.exec(text.slice(at))?.[0]) || "";
  at += exponent.length;
  for (;;) {
    if (sign === "(" && take(numberStyles.AllowParentheses, ")")) sign = "-";
    else if (!(
      takeWhite(numberStyles.AllowTrailingWhite) ||
      takeSign(numberStyles.AllowTrailingSign) ||
      takeCurrency()
    ))
      break;
  }
  if (sign === "(" || /[^\0]/.test(text.slice(at))) return undefined;
  return `${sign === "-" ? "-" : ""}${whole || "0"}${fraction && `.${fraction}`}${exponent}`;
}
