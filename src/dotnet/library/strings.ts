import { inRange } from "../runtime/arrays.ts";
import { compareBy, comparisonNames, folded, toLower, toUpper } from "../runtime/collation.ts";
import type { Provider } from "../runtime/culture.ts";
import { badArgument, checkRange, outOfRange } from "../runtime/exceptions.ts";
import { charsOf, textOfChars } from "../runtime/objects.ts";
import { formatComposite, textWriterOf, toText } from "../runtime/text.ts";
import { bound, enumOf, type Members, type TypeDefinition } from "../types/definition.ts";
import { isWhiteSpace } from "./characters.ts";
import { each, optional, overloads } from "./members.ts";

type Text = string | null;
const ordinal = 4;

export function substring(text: string, start: number, length = text.length - start): string {
  if (start < 0) throw outOfRange("startIndex", "StartIndex cannot be less than zero.");
  if (start > text.length) throw outOfRange("startIndex", "startIndex cannot be larger than length of string.");
  if (length < 0) throw outOfRange("length", "Length cannot be less than zero.");
  if (start + length > text.length)
    throw outOfRange("length", "Index and length must refer to a location within the string.");
  return text.slice(start, start + length);
}

export function insert(text: string, start: number, added: string): string {
  checkRange(start, 0, text.length);
  return text.slice(0, start) + added + text.slice(start);
}

export function remove(text: string, start: number, count: number): string {
  checkRange(start, count, text.length);
  return text.slice(0, start) + text.slice(start + count);
}

export function replace(text: string, old: string, replacement: Text): string {
  if (old === "") throw badArgument("String cannot be of zero length.", "oldValue");
  return text.includes(old) ? text.split(old).join(replacement ?? "") : text;
}

export function repeat(code: number, count: number): string {
  if (count < 0) throw outOfRange("count", "Count cannot be less than zero.");
  return String.fromCharCode(code).repeat(count);
}

function trim(text: string, codes: readonly number[] | null, trimsStart: boolean, trimsEnd: boolean): string {
  const isTrimmed = codes?.length ? (code: number): boolean => codes.includes(code) : isWhiteSpace;
  let start = 0;
  let end = text.length;
  if (trimsStart) while (start < end && isTrimmed(text.charCodeAt(start))) start++;
  if (trimsEnd) while (end > start && isTrimmed(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

function split(
  text: string,
  separators: readonly (Text | number)[] | null,
  limit: number,
  removesEmpty: number,
): string[] {
  if (limit < 0) throw outOfRange("count", "Count cannot be less than zero.");
  const texts = (separators ?? [])
    .map((each) => (typeof each === "number" ? String.fromCharCode(each) : each))
    .filter(Boolean) as string[];
  if (texts.length === 1 && limit === Infinity)
    return removesEmpty ? text.split(texts[0]!).filter(Boolean) : text.split(texts[0]!);
  const lengthAt = (index: number): number =>
    separators?.length
      ? (texts.find((each) => text.startsWith(each, index))?.length ?? 0)
      : Number(isWhiteSpace(text.charCodeAt(index)));
  const parts: string[] = [];
  let start = 0;
  for (let index = 0; index < text.length && limit > 1;) {
    const length = lengthAt(index);
    const isDropped = removesEmpty && index === start;
    if (length > 0 && !isDropped && parts.length === limit - 1) break;
    if (length > 0 && !isDropped) parts.push(text.slice(start, index));
    index += length || 1;
    if (length > 0) start = index;
  }
  return limit === 0 || (removesEmpty && start === text.length) ? parts : [...parts, text.slice(start)];
}

function indexOf(text: string, sought: string, start = 0, count = text.length - start): number {
  checkRange(start, count, text.length);
  const index = text.indexOf(sought, start);
  return index + sought.length > start + count ? -1 : index;
}

function lastIndexOf(text: string, sought: string, start = text.length - 1, count = start + 1): number {
  if (text === "") return sought === "" ? 0 : -1;
  checkRange(start, 0, text.length);
  if (count < 0 || count > start + 1) throw outOfRange("count");
  const index = text.slice(0, start + 1).lastIndexOf(sought, Math.min(start, text.length - 1));
  return index > start - count ? index : -1;
}

function searches([name, search]: [string, typeof indexOf]): Members {
  const range = ["int startIndex", "int count"];
  const byComparison = (text: string, sought: string, ...rest: number[]): number => {
    const comparison = rest.pop()!;
    return search(folded(text, comparison), folded(sought, comparison), ...rest);
  };
  return {
    ...optional(`int ${name}`, ["string!"], range, search),
    ...optional(`int ${name}`, ["char"], range, (text: string, code: number, start?: number, count?: number) => {
      if (search === lastIndexOf && text !== "" && start === text.length) throw outOfRange("startIndex");
      return search(text, String.fromCharCode(code), start, count);
    }),
    ...overloads(
      [0, 1, 2].map(
        (length) => `int ${name}(${["string!", ...range.slice(0, length), "StringComparison"].join(", ")})`,
      ),
      byComparison,
    ),
    ...optional(
      `int ${name}Any`,
      ["char[]! anyOf"],
      range,
      (text: string, codes: number[], start?: number, count?: number) => {
        const found = codes
          .map((code) => search(text, String.fromCharCode(code), start, count))
          .filter((index) => index >= 0);
        return found.length === 0 ? -1 : (search === indexOf ? Math.min : Math.max)(...found);
      },
    ),
  };
}

function pad(method: "padStart" | "padEnd"): (text: string, width: number, code?: number) => string {
  return (text, width, code = 32) => {
    if (width < 0) throw outOfRange("totalWidth", "Non-negative number required.");
    return text[method](width, String.fromCharCode(code));
  };
}

const join = (separator: Text, values: readonly unknown[]): string =>
  values.map((value) => toText(value)).join(separator ?? "");
const joinSequence = bound(({ typeArguments: [type] }) => {
  const write = textWriterOf(type!);
  return (separator: Text, values: Iterable<unknown>) =>
    Array.from(values, (value) => write(value)).join(separator ?? "");
});
const equals = (a: Text, b: Text, comparison = ordinal): boolean =>
  a === b || (a !== null && b !== null && folded(a, comparison) === folded(b, comparison));
const comparePart = (
  a: Text,
  startA: number,
  b: Text,
  startB: number,
  length: number,
  comparison: number | boolean = 0,
): number =>
  compareBy(a?.slice(startA, startA + length) ?? null, b?.slice(startB, startB + length) ?? null, Number(comparison));

const stringMembers: Members = {
  "new(char c, int count)": repeat,
  "new(char[])": (codes: number[] | null) => textOfChars(codes ?? []),
  "new(char[]!, int startIndex, int length)": (codes: number[], start: number, length: number) =>
    substring(textOfChars(codes), start, length),
  "const string Empty": () => "",
  "int Length": (text: string) => text.length,
  "char this[int]": (text: string, index: number) => text.charCodeAt(inRange(index, text.length)),
  ...overloads(
    [
      "string ToString()",
      "string ToString(IFormatProvider)",
      "object Clone()",
      "static string Copy(string! str)",
      "static string Intern(string! str)",
    ],
    (text: string) => text,
  ),
  "static bool IsNullOrEmpty(string)": (text: Text) => text === null || text === "",
  "static bool IsNullOrWhiteSpace(string)": (text: Text) => text === null || trim(text, null, true, false) === "",
  ...optional("string Substring", ["int startIndex"], ["int length"], substring),
  "string Insert(int startIndex, string!)": insert,
  "string Remove(int startIndex, int count)": remove,
  "string Remove(int startIndex)": (text: string, start: number) => {
    if (start >= text.length) throw outOfRange("startIndex", "startIndex must be less than length of string.");
    return substring(text, 0, start);
  },
  "string Replace(string! oldValue, string newValue)": replace,
  "string Replace(char oldChar, char newChar)": (text: string, old: number, code: number) =>
    replace(text, String.fromCharCode(old), String.fromCharCode(code)),
  "string Trim()": (text: string) => trim(text, null, true, true),
  "string Trim(params char[])": (text: string, codes: number[] | null) => trim(text, codes, true, true),
  "string TrimStart(params char[])": (text: string, codes: number[] | null) => trim(text, codes, true, false),
  "string TrimEnd(params char[])": (text: string, codes: number[] | null) => trim(text, codes, false, true),
  ...optional("string PadLeft", ["int totalWidth"], ["char paddingChar"], pad("padStart")),
  ...optional("string PadRight", ["int totalWidth"], ["char paddingChar"], pad("padEnd")),
  ...overloads(["string ToUpper()", "string ToUpper(CultureInfo)", "string ToUpperInvariant()"], toUpper),
  ...overloads(["string ToLower()", "string ToLower(CultureInfo)", "string ToLowerInvariant()"], toLower),
  ...optional("string Normalize", [], ["NormalizationForm"], (text: string, form = 1) =>
    text.normalize(["NFC", "NFD", "", "", "NFKC", "NFKD"][form - 1]),
  ),
  "bool Contains(string!)": (text: string, sought: string) => text.includes(sought),
  ...each(["startsWith", "endsWith"] as const, (method) => {
    const head = `bool ${method[0]!.toUpperCase()}${method.slice(1)}`;
    const test = (text: string, sought: string, comparison: number | boolean = 0): boolean =>
      folded(text, Number(comparison))[method](folded(sought, Number(comparison)));
    return overloads(
      [`${head}(string!)`, `${head}(string!, StringComparison)`, `${head}(string!, bool, CultureInfo)`],
      test,
    );
  }),
  ...each(Object.entries({ IndexOf: indexOf, LastIndexOf: lastIndexOf }), searches),
  "string[] Split(params char[] separator)": (text: string, codes: number[] | null) => split(text, codes, Infinity, 0),
  "string[] Split(char[] separator, int count)": (text: string, codes: number[] | null, limit: number) =>
    split(text, codes, limit, 0),
  ...each(["char[]", "string[]"], (type) => ({
    [`string[] Split(${type} separator, StringSplitOptions options)`]: (
      text: string,
      separators: Text[] | null,
      options: number,
    ) => split(text, separators, Infinity, options),
    [`string[] Split(${type} separator, int count, StringSplitOptions options)`]: split,
  })),
  ...optional("char[] ToCharArray", [], ["int startIndex", "int length"], (text: string, start = 0, length?: number) =>
    charsOf(substring(text, start, length)),
  ),
  "void CopyTo(int, char[]! destination, int, int)": (
    text: string,
    start: number,
    target: number[],
    at: number,
    count: number,
  ) => {
    checkRange(at, count, target.length, "destinationIndex");
    charsOf(substring(text, start, count)).forEach((code, index) => (target[at + index] = code));
  },
  ...optional("bool Equals", ["string"], ["StringComparison"], equals),
  ...optional("static bool Equals", ["string", "string"], ["StringComparison"], equals),
  ...overloads(
    [
      "int CompareTo(string)",
      ...["", ", bool ignoreCase", ", bool ignoreCase, CultureInfo culture", ", StringComparison comparisonType"].map(
        (rest) => `static int Compare(string, string${rest})`,
      ),
    ],
    (a: Text, b: Text, comparison: number | boolean = 0) => compareBy(a, b, Number(comparison)),
  ),
  "static int Compare(string, string, CultureInfo, CompareOptions)": (a: Text, b: Text, _: unknown, options: number) =>
    compareBy(a, b, (options >= 1 << 28 ? ordinal : 0) + Number((options & 0x10000001) !== 0)),
  ...overloads(
    ["", ", bool", ", bool, CultureInfo", ", StringComparison"].map(
      (rest) => `static int Compare(string, int, string, int, int${rest})`,
    ),
    comparePart,
  ),
  "static int CompareOrdinal(string, string)": (a: Text, b: Text) => compareBy(a, b, ordinal),
  "static string Format(string! format, params object[]! args)": (format: string, values: unknown[]) =>
    formatComposite(format, values, null),
  "static string Format(string! format, object arg0)": (format: string, value: unknown) =>
    formatComposite(format, [value], null),
  "static string Format(IFormatProvider provider, string! format, params object[]! args)": (
    provider: Provider,
    format: string,
    values: unknown[],
  ) => formatComposite(format, values, provider),
  ...overloads(
    [
      "static string Join(string separator, params string[]!)",
      "static string Join(string separator, params object[]! values)",
    ],
    join,
  ),
  "static string Join(string separator, string[]!, int startIndex, int count)": (
    separator: Text,
    values: Text[],
    start: number,
    count: number,
  ) => {
    checkRange(start, count, values.length);
    return join(separator, values.slice(start, start + count));
  },
  "static string Join<T>(string separator, IEnumerable<T>! values)": joinSequence,
  ...overloads(
    ["static string Concat(params string[]! values)", "static string Concat(params object[]! args)"],
    (values: unknown[]) => join("", values),
  ),
  "static string Concat<T>(IEnumerable<T>! values)": bound((binding) => joinSequence.bind(binding).bind(null, "")),
};

export const stringTypes: readonly TypeDefinition[] = [
  {
    name: "System.String",
    supertypes: [
      "IEnumerable<char>",
      "IComparable",
      "IComparable<string>",
      "IEquatable<string>",
      "IConvertible",
      "ICloneable",
    ],
    members: stringMembers,
  },
  enumOf("System.StringComparison", comparisonNames),
  enumOf("System.StringSplitOptions", "None RemoveEmptyEntries"),
  { name: "System.Text.NormalizationForm", values: { FormC: 1, FormD: 2, FormKC: 5, FormKD: 6 } },
  {
    name: "System.Globalization.CompareOptions",
    values: { None: 0, IgnoreCase: 1, OrdinalIgnoreCase: 1 << 28, Ordinal: 1 << 30 },
    isFlags: true,
  },
];
