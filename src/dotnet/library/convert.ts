import { unbox } from "../runtime/casts.ts";
import { converterTo, convertibles } from "../runtime/convert.ts";
import type { Provider } from "../runtime/culture.ts";
import { badArgument, badFormat, checkRange, invalidCast } from "../runtime/exceptions.ts";
import { type IntegerKind, integerKinds, tooLargeFor, within } from "../runtime/integers.ts";
import { boxerOf } from "../runtime/objects.ts";
import { formatterOf, toText } from "../runtime/text.ts";
import { bound, enumOf, type Members, type TypeDefinition } from "../types/definition.ts";
import type { Type } from "../types/type.ts";
import { each, optional } from "./members.ts";

const sources = [...convertibles.keys(), "object"];

function conversionsTo([to, name]: readonly [string, string]): Members {
  return each(sources, (from) => {
    const rest = from === "string" || from === "object" || to === "string" ? ["IFormatProvider provider"] : [];
    const body = bound(({ clock, registry }) => {
      if (to !== "string" || from === "string") return converterTo(to, from, clock);
      const write = formatterOf(registry.get(from));
      return (value: unknown, provider: Provider) => write(value, null, provider);
    });
    return optional(`static ${to} To${name}`, [from], rest, body);
  });
}

function checkBase(base: number): void {
  if (![2, 8, 10, 16].includes(base)) throw badArgument("Invalid Base.");
}

function parseInBase(text: string | null, base: number, kind: IntegerKind): unknown {
  checkBase(base);
  if (base === 10 || text === null) return converterTo(kind.keyword, "string")(text);
  const digits = base === 16 ? text.replace(/^0x/i, "") : text;
  if (!/^[\da-f]+$/i.test(digits) || Array.from(digits).some((digit) => parseInt(digit, 16) >= base))
    throw badFormat("Could not find any recognizable digits.");
  const bits = BigInt(`0${{ 2: "b", 8: "o" }[base] ?? "x"}${digits}`);
  if (bits >> BigInt(kind.bits)) throw tooLargeFor(kind.name);
  return within(kind.isSigned ? BigInt.asIntN(kind.bits, bits) : bits, kind);
}

function toBase64(bytes: Uint8Array, breaksLines = 0): string {
  const text = Buffer.from(bytes).toString("base64");
  return breaksLines ? text.replace(/.{76}(?=.)/g, "$&\r\n") : text;
}

export function bytesIn(bytes: Uint8Array, start = 0, count = bytes.length - start): Uint8Array {
  checkRange(start, count, bytes.length, "index");
  return bytes.subarray(start, start + count);
}

// The name in BitConverter, the size, and the name in DataView.
const binaryForms = [
  ["short", "Int16", 2, "Int16"],
  ["ushort", "UInt16", 2, "Uint16"],
  ["char", "Char", 2, "Uint16"],
  ["int", "Int32", 4, "Int32"],
  ["uint", "UInt32", 4, "Uint32"],
  ["long", "Int64", 8, "BigInt64"],
  ["ulong", "UInt64", 8, "BigUint64"],
  ["float", "Single", 4, "Float32"],
  ["double", "Double", 8, "Float64"],
] as const;

export const convertTypes: readonly TypeDefinition[] = [
  {
    name: "System.Convert",
    members: {
      ...each(convertibles, conversionsTo),
      ...each(
        [...integerKinds.values()].filter(({ keyword }) => keyword !== "char"),
        (kind) => ({
          [`static ${kind.keyword} To${kind.name}(string, int fromBase)`]: (text: string | null, base: number) =>
            parseInBase(text, base, kind),
        }),
      ),
      ...each(["byte", "short", "int", "long"], (keyword) => ({
        [`static string ToString(${keyword}, int toBase)`]: (value: number | bigint, base: number) => {
          checkBase(base);
          return (base === 10 ? value : BigInt.asUintN(integerKinds.get(keyword)!.bits, BigInt(value))).toString(base);
        },
      })),
      ...optional("static string ToBase64String", ["byte[]! inArray"], ["Base64FormattingOptions options"], toBase64),
      "static string ToBase64String(byte[]! inArray, int offset, int length)": (
        bytes: Uint8Array,
        start: number,
        count: number,
      ) => toBase64(bytesIn(bytes, start, count)),
      "static byte[] FromBase64String(string! s)": (text: string) => {
        const digits = text.replace(/[ \t\r\n]+/g, "");
        if (digits.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(digits))
          throw badFormat("The input is not a valid Base-64 string.");
        return new Uint8Array(Buffer.from(digits, "base64"));
      },
      "static bool IsDBNull(object)": bound(
        ({ registry }) =>
          (value: unknown) =>
            value === registry.get("DBNull").members("get_Value")[0]!.native!()(),
      ),
      ...optional(
        "static object ChangeType",
        ["object", "Type! conversionType"],
        ["IFormatProvider provider"],
        bound(({ clock }) => (value: unknown, type: Type, provider: Provider) => {
          const to = type.keyword ?? type.shortName;
          if (to === "object" || (value === null && type.acceptsNull)) return value;
          if (value === null || !convertibles.has(to)) throw invalidCast(`Invalid cast to '${type.toString()}'.`);
          return to === "string"
            ? toText(value, null, provider)
            : boxerOf(type)(unbox(converterTo(to, "object", clock)(value, provider)));
        }),
      ),
    },
  },
  enumOf("System.Base64FormattingOptions", "None InsertLineBreaks"),
  {
    name: "System.BitConverter",
    members: {
      "const bool IsLittleEndian": () => true,
      ...optional(
        "static string ToString",
        ["byte[]!"],
        ["int startIndex", "int length"],
        (bytes: Uint8Array, start?: number, count?: number) =>
          Buffer.from(bytesIn(bytes, start, count))
            .toString("hex")
            .toUpperCase()
            .replace(/..(?=.)/g, "$&-"),
      ),
      ...each(binaryForms, ([keyword, name, size, form]) => ({
        [`static byte[] GetBytes(${keyword})`]: (value: never) => {
          const view = new DataView(new ArrayBuffer(size));
          view[`set${form}`](0, value, true);
          return new Uint8Array(view.buffer);
        },
        [`static ${keyword} To${name}(byte[]!, int startIndex)`]: (bytes: Uint8Array, start: number) =>
          new DataView(Uint8Array.from(bytesIn(bytes, start, size)).buffer)[`get${form}`](0, true),
      })),
    },
  },
];
