import { createHash, createHmac } from "node:crypto";
import { Encoding } from "../runtime/encoding.ts";
import { textOfChars, charsOf } from "../runtime/objects.ts";
import type { Members, TypeDefinition } from "../types/definition.ts";
import { dispatched, type Stream } from "../runtime/streams.ts";
import { bytesIn } from "./convert.ts";
import { each, nothing, optional, overloads } from "./members.ts";

// `Default` is the code page of a Western Windows server, whatever this server's locale is.
const named = {
  UTF8: "utf-8",
  Unicode: "utf-16",
  BigEndianUnicode: "utf-16BE",
  UTF32: "utf-32",
  ASCII: "us-ascii",
  Default: "windows-1252",
};
const textOf = (source: string | number[]): string => (typeof source === "string" ? source : textOfChars(source));
const byteRanges = ["byte[]! bytes", "byte[]! bytes, int index, int count"];

interface Hasher {
  hash(bytes: Uint8Array): Buffer;
}

function hashTypes(name: string): TypeDefinition[] {
  const make = (): Hasher => ({ hash: (bytes) => createHash(name).update(bytes).digest() });
  const type = (typeName: string, base: string, members: Members): TypeDefinition => ({
    name: `System.Security.Cryptography.${typeName}`,
    supertypes: [base],
    members,
  });
  return [
    type(name, "HashAlgorithm", { [`static ${name} Create()`]: make }),
    ...["Managed", "CryptoServiceProvider"].map((suffix) => type(name + suffix, name, { "new()": make })),
    type(`HMAC${name}`, "HashAlgorithm", {
      "new(byte[]! key)": (key: Uint8Array): Hasher => ({
        hash: (bytes) => createHmac(name, key).update(bytes).digest(),
      }),
    }),
  ];
}

export const encodingTypes: readonly TypeDefinition[] = [
  {
    name: "System.Text.Encoding",
    class: Encoding,
    members: {
      ...each(Object.entries(named), ([property, name]) => ({
        [`static Encoding ${property}`]: () => new Encoding(name),
      })),
      ...overloads(
        ["static Encoding GetEncoding(string! name)", "static Encoding GetEncoding(int codepage)"],
        (name: string | number) => new Encoding(name),
      ),
      "static byte[] Convert(Encoding! srcEncoding, Encoding! dstEncoding, byte[]! bytes)": (
        from: Encoding,
        to: Encoding,
        bytes: Uint8Array,
      ) => to.encode(from.decode(bytes)),
      ...each(["string! s", "char[]! chars"], (source) => ({
        [`byte[] GetBytes(${source})`]: (self: Encoding, text: string | number[]) => self.encode(textOf(text)),
        [`int GetByteCount(${source})`]: (self: Encoding, text: string | number[]) => self.encode(textOf(text)).length,
      })),
      ...each(byteRanges, (range) => ({
        [`string GetString(${range})`]: (self: Encoding, bytes: Uint8Array, start?: number, count?: number) =>
          self.decode(bytesIn(bytes, start, count)),
        [`char[] GetChars(${range})`]: (self: Encoding, bytes: Uint8Array, start?: number, count?: number) =>
          charsOf(self.decode(bytesIn(bytes, start, count))),
      })),
      "byte[] GetPreamble()": (self: Encoding) => self.preamble.slice(),
      "int CodePage": (self: Encoding) => self.strict.codePage,
      ...overloads(["string WebName", "string BodyName", "string HeaderName"], (self: Encoding) => self.strict.name),
    },
  },
  {
    name: "System.Text.UTF8Encoding",
    supertypes: ["Encoding"],
    members: optional(
      "new",
      [],
      ["bool encoderShouldEmitUTF8Identifier"],
      (hasPreamble = false) => new Encoding("utf-8", hasPreamble),
    ),
  },
  { name: "System.Text.ASCIIEncoding", supertypes: ["Encoding"], members: { "new()": () => new Encoding("us-ascii") } },
  {
    name: "System.Text.UnicodeEncoding",
    supertypes: ["Encoding"],
    members: overloads(
      ["new()", "new(bool bigEndian, bool byteOrderMark)"],
      (isBigEndian = false, hasPreamble = true) => new Encoding(isBigEndian ? "utf-16BE" : "utf-16", hasPreamble),
    ),
  },
  {
    name: "System.Security.Cryptography.HashAlgorithm",
    supertypes: ["IDisposable"],
    members: {
      ...overloads(
        byteRanges.map((range) => `byte[] ComputeHash(${range})`),
        (self: Hasher, bytes: Uint8Array, start?: number, count?: number) =>
          new Uint8Array(self.hash(bytesIn(bytes, start, count))),
      ),
      "byte[] ComputeHash(Stream! inputStream)": (self: Hasher, stream: Stream) =>
        new Uint8Array(self.hash(dispatched(stream).read())),
      "void Clear()": nothing,
    },
  },
  ...["MD5", "SHA1", "SHA256", "SHA384", "SHA512"].flatMap(hashTypes),
];
