import { toLower, toUpper } from "../runtime/collation.ts";
import { converterTo } from "../runtime/convert.ts";
import { outOfRange, tryInto } from "../runtime/exceptions.ts";
import { enumOf, type Ref, type TypeDefinition } from "../types/definition.ts";
import { each, optional, overloads, valueInterfaces } from "./members.ts";

export function isWhiteSpace(code: number): boolean {
  return code <= 32
    ? code === 32 || (code >= 9 && code <= 13)
    : code >= 0x85 && /\p{White_Space}/u.test(String.fromCharCode(code));
}

const classes: Readonly<Record<string, RegExp>> = {
  Digit: /\p{Nd}/u,
  Number: /\p{N}/u,
  Letter: /\p{L}/u,
  LetterOrDigit: /[\p{L}\p{Nd}]/u,
  Upper: /\p{Lu}/u,
  Lower: /\p{Ll}/u,
  Punctuation: /\p{P}/u,
  Symbol: /\p{S}/u,
  Separator: /\p{Z}/u,
  Control: /\p{Cc}/u,
  WhiteSpace: /\p{White_Space}/u,
  Surrogate: /[\ud800-\udfff]/,
  HighSurrogate: /[\ud800-\udbff]/,
  LowSurrogate: /[\udc00-\udfff]/,
};

// In the order of the enum UnicodeCategory.
const categories = Object.entries({
  UppercaseLetter: "Lu",
  LowercaseLetter: "Ll",
  TitlecaseLetter: "Lt",
  ModifierLetter: "Lm",
  OtherLetter: "Lo",
  NonSpacingMark: "Mn",
  SpacingCombiningMark: "Mc",
  EnclosingMark: "Me",
  DecimalDigitNumber: "Nd",
  LetterNumber: "Nl",
  OtherNumber: "No",
  SpaceSeparator: "Zs",
  LineSeparator: "Zl",
  ParagraphSeparator: "Zp",
  Control: "Cc",
  Format: "Cf",
  Surrogate: "Cs",
  PrivateUse: "Co",
  ConnectorPunctuation: "Pc",
  DashPunctuation: "Pd",
  OpenPunctuation: "Ps",
  ClosePunctuation: "Pe",
  InitialQuotePunctuation: "Pi",
  FinalQuotePunctuation: "Pf",
  OtherPunctuation: "Po",
  MathSymbol: "Sm",
  CurrencySymbol: "Sc",
  ModifierSymbol: "Sk",
  OtherSymbol: "So",
  OtherNotAssigned: "Cn",
});

function categoryFinder(): (code: number) => number {
  const pattern = new RegExp(categories.map(([, code]) => `(\\p{${code}})`).join("|"), "u");
  return (code) => pattern.exec(String.fromCharCode(code))!.findLastIndex((group) => group !== undefined) - 1;
}

const categoryMember = { "static UnicodeCategory GetUnicodeCategory(char)": { bind: categoryFinder } };

export const characterTypes: readonly TypeDefinition[] = [
  {
    name: "System.Char",
    kind: "struct",
    zero: 0,
    supertypes: valueInterfaces("char"),
    members: {
      "const char MinValue": () => 0,
      "const char MaxValue": () => 0xffff,
      ...overloads(
        ["string ToString()", "string ToString(IFormatProvider)", "static string ToString(char)"],
        (code: number) => String.fromCharCode(code),
      ),
      "int CompareTo(char)": (a: number, b: number) => a - b,
      "bool Equals(char)": (a: number, b: number) => a === b,
      "static char Parse(string! s)": converterTo("char", "string"),
      "static bool TryParse(string, out char)": (text: string | null, result: Ref<number>) =>
        tryInto(result, 0, text?.length === 1 ? text.charCodeAt(0) : undefined),
      ...each(Object.entries(classes), ([name, pattern]) => ({
        [`static bool Is${name}(char)`]: (code: number) => pattern.test(String.fromCharCode(code)),
        [`static bool Is${name}(string! s, int index)`]: (text: string, index: number) => {
          if (index < 0 || index >= text.length) throw outOfRange("index");
          return pattern.test(text[index]!);
        },
      })),
      ...each(Object.entries({ Upper: toUpper, Lower: toLower }), ([name, change]) => {
        const body = (code: number): number => change(String.fromCharCode(code)).charCodeAt(0);
        return {
          ...optional(`static char To${name}`, ["char"], ["CultureInfo"], body),
          [`static char To${name}Invariant(char)`]: body,
        };
      }),
      "static double GetNumericValue(char)": (code: number) => (code >= 48 && code <= 57 ? code - 48 : -1),
      "static string ConvertFromUtf32(int)": (code: number) => {
        if (code < 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) throw outOfRange("utf32");
        return String.fromCodePoint(code);
      },
      "static int ConvertToUtf32(string! s, int index)": (text: string, index: number) => {
        if (index < 0 || index >= text.length) throw outOfRange("index");
        return text.codePointAt(index);
      },
      ...categoryMember,
    },
  },
  { name: "System.Globalization.CharUnicodeInfo", members: categoryMember },
  enumOf("System.Globalization.UnicodeCategory", categories.map(([name]) => name).join(" ")),
];
