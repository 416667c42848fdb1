import type { Concrete } from "./concrete.ts";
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

export function unescape(text: string): string {
  return text.replace(/\\(u[\da-fA-F]{4}|U00[\da-fA-F]{6}|x[\da-fA-F]{1,4}|.)/g, (_, code: string) =>
    code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (escapes[code] ?? code),
  );
}

/** Projects are written on Windows, so a line end inside a verbatim string is CR LF however the file was saved since. */
export function unquoteVerbatim(text: string): string {
  return text.replaceAll('""', '"').replaceAll("\n", "\r\n");
}

const integerTypes = [
  { type: "int", limit: 2n ** 31n, suffix: /^$/ },
  { type: "uint", limit: 2n ** 32n, suffix: /^u?$/ },
  { type: "long", limit: 2n ** 63n, suffix: /^l?$/ },
  { type: "ulong", limit: 2n ** 64n, suffix: /^/ },
];

export function readLiteral(node: Concrete): Expression | undefined {
  const literal = (type: string, value: Constant): Expression => ({ kind: "literal", at: node.at, type, value });
  const { text } = node;
  switch (node.type) {
    case "null_literal":
      return literal("null", null);
    case "boolean_literal":
      return literal("bool", text === "true");
    case "string_literal":
      return literal("string", unescape(text.slice(1, -1)));
    case "verbatim_string_literal":
      return literal("string", unquoteVerbatim(text.slice(2, -1)));
    case "character_literal":
      return literal("char", unescape(text.slice(1, -1)).charCodeAt(0));
    case "integer_literal": {
      const [, digits, suffix] = /^(.*?)([ul]*)$/.exec(text.toLowerCase().replaceAll("_", ""))!;
      const value = BigInt(digits!);
      const type = integerTypes.find((each) => value < each.limit && each.suffix.test(suffix!))?.type;
      if (!type) return node.unsupported("an integer of over 64 bits");
      return literal(type, type.endsWith("long") ? value : Number(value));
    }
    case "real_literal": {
      const [, digits, suffix] = /^(.*?)([fdm]?)$/.exec(text.toLowerCase().replaceAll("_", ""))!;
      if (suffix === "m") return literal("decimal", digits!);
      return suffix === "f" ? literal("float", Math.fround(Number(digits))) : literal("double", Number(digits));
    }
    default:
      return undefined;
  }
}
