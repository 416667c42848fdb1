import type { Place } from "../../base/index.ts";
import type { Token } from "./lexer.ts";
import type { Constant, Expression } from "./tree.ts";

const escapes: Readonly<Record<string, string>> = {
  0: "\0",
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** The text that the inside of a string literal stands for. */
export function decodeString(text: string, isVerbatim: boolean): string {
  // Projects are written on Windows, so a line end inside a verbatim string is CR LF however the file was saved since.
  if (isVerbatim) return text.replaceAll('""', '"').replaceAll("\n", "\r\n");
  return text.replace(/\\(u[\da-fA-F]{4}|U000[\da-fA-F]{5}|x[\da-fA-F]{1,4}|.)/g, (_, code: string) =>
    code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (escapes[code] ?? code),
  );
}

const integerTypes = [
  { type: "int", limit: 2n ** 31n, suffix: /^$/ },
  { type: "uint", limit: 2n ** 32n, suffix: /^u?$/ },
  { type: "long", limit: 2n ** 63n, suffix: /^l?$/ },
  { type: "ulong", limit: 2n ** 64n, suffix: /^/ },
];

export function literalOf({ kind, text }: Token, at: Place): Expression | undefined {
  const literal = (type: string, value: Constant): Expression => ({ kind: "literal", at, type, value });
  if (kind === "string")
    return literal("string", decodeString(text.slice(text.indexOf('"') + 1, -1), text.startsWith("@")));
  if (kind === "character") return literal("char", decodeString(text.slice(1, -1), false).charCodeAt(0));
  if (kind === "word" && text === "null") return literal("null", null);
  if (kind === "word" && (text === "true" || text === "false")) return literal("bool", text === "true");
  if (kind !== "number") return undefined;

  const plain = text.toLowerCase().replaceAll("_", "");
  const integer = /^(0x[\da-f]+|0b[01]+|\d+)([ul]*)$/.exec(plain);
  if (integer) {
    const value = BigInt(integer[1]!);
    const type = integerTypes.find(({ limit, suffix }) => value < limit && suffix.test(integer[2]!))?.type;
    return type
      ? literal(type, type.endsWith("long") ? value : Number(value))
      : { kind: "unsupported", at, what: "an integer of over 64 bits" };
  }
  if (plain.endsWith("m")) return literal("decimal", plain.slice(0, -1));
  return plain.endsWith("f") ? literal("float", Math.fround(parseFloat(plain))) : literal("double", parseFloat(plain));
}
