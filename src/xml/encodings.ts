import { createRequire } from "node:module";
import type * as IconvLite from "iconv-lite";
import { WaybillError } from "../base/index.ts";
import { describeCodePoint } from "./characters.ts";

export interface ChunkDecoder {
  /** A character that is cut by the end of the chunk comes with the next one. */
  write(bytes: Buffer): string;
  end(): string;
}

/** Bad bytes and missing characters are errors. A byte order mark is neither added nor removed. */
export interface TextEncoding {
  /** As .NET writes it in an XML declaration: `utf-8`, `utf-16`, `windows-1252`. */
  readonly name: string;
  /** Windows' number for it, or 0. */
  readonly codePage: number;
  /** Empty unless it is a Unicode encoding. */
  readonly byteOrderMark: Buffer;
  decode(bytes: Buffer): string;
  decoder(): ChunkDecoder;
  /** `substitute` gives the text to write for a character that the encoding lacks. */
  encode(text: string, substitute?: (codePoint: number) => string): Buffer;
}

function iconv(): typeof IconvLite {
  return createRequire(import.meta.url)("iconv-lite") as typeof IconvLite;
}

function defineEncoding(
  identity: Pick<TextEncoding, "name" | "codePage" | "byteOrderMark" | "encode">,
  open: () => ChunkDecoder,
): TextEncoding {
  const checked = (decode: () => string): string => {
    try {
      return decode();
    } catch (cause) {
      throw badBytes(identity.name, cause);
    }
  };
  const decoder = (): ChunkDecoder => {
    const raw = open();
    return { write: (bytes) => checked(() => raw.write(bytes)), end: () => checked(() => raw.end()) };
  };
  const decode = (bytes: Buffer): string => {
    const whole = decoder();
    return whole.write(bytes) + whole.end();
  };
  return { ...identity, decoder, decode };
}

export function badBytes(encoding: string, cause?: unknown): WaybillError {
  return new WaybillError("encoding.bad-bytes", {
    message: `The text holds bytes that are not valid ${encoding}.`,
    hint: `Save it as ${encoding}, or name the encoding that it really has.`,
    cause,
  });
}

function nativeEncoding(name: string, codePage: number, label: string, encode: (text: string) => Buffer): TextEncoding {
  return defineEncoding({ name, codePage, byteOrderMark: encode("\uFEFF"), encode }, () => {
    const decoder = new TextDecoder(label, { fatal: true, ignoreBOM: true });
    return { write: (bytes) => decoder.decode(bytes, { stream: true }), end: () => decoder.decode() };
  });
}

function iconvEncoding(name: string, codePage: number, label: string, byteOrderMark = Buffer.alloc(0)): TextEncoding {
  let library: typeof IconvLite | undefined;
  const refuse = (codePoint: number): never => {
    throw new WaybillError("encoding.missing-character", {
      message: `The character ${describeCodePoint(codePoint)} cannot be written in ${name}.`,
      hint: "Choose an encoding that has it, such as utf-8, or replace the character first.",
    });
  };
  const encode: TextEncoding["encode"] = (text, substitute = refuse) =>
    (library ??= iconv()).encode(text, label, {
      addBOM: false,
      encodeLegacyChars: true,
      invalidCharHandler: (character) => substitute(character.codePointAt(0)!),
    })!;
  return defineEncoding({ name, codePage, byteOrderMark, encode }, () => {
    const decoder = (library ??= iconv()).getDecoder(label, { fatal: true, stripBOM: false });
    return { write: (bytes) => decoder.write(bytes), end: () => decoder.end() ?? "" };
  });
}

export const utf8 = nativeEncoding("utf-8", 65001, "utf-8", (text) => Buffer.from(text));
export const utf16 = nativeEncoding("utf-16", 1200, "utf-16le", (text) => Buffer.from(text, "utf16le"));
export const utf16be = nativeEncoding("utf-16BE", 1201, "utf-16be", (text) => Buffer.from(text, "utf16le").swap16());
const utf32 = iconvEncoding("utf-32", 12000, "utf32le", Buffer.of(0xff, 0xfe, 0, 0));
const utf32be = iconvEncoding("utf-32BE", 12001, "utf32be", Buffer.of(0, 0, 0xfe, 0xff));

// The mark of UTF-32 begins with that of UTF-16, so it comes first.
const unicodeEncodings = [utf8, utf32, utf32be, utf16, utf16be];

const numbered = (prefix: string, base: number, numbers: number[]): [number, string][] =>
  numbers.map((number) => [base + number, `${prefix}${number}`]);

/** A code page, its name, then other names for it. */
const codePages: readonly (readonly [number, string, ...string[]])[] = [
  [1200, "utf-16", "utf-16le", "unicode", "ucs-2", "iso-10646-ucs-2"],
  [1201, "utf-16BE", "unicodeFFFE", "bigEndianUnicode"],
  [12000, "utf-32", "utf-32le"],
  [20127, "us-ascii", "ascii", "ansi_x3.4-1968", "iso646-us"],
  [28591, "iso-8859-1", "latin1", "l1", "iso_8859-1:1987", "ibm819"],
  [932, "shift_jis", "sjis", "windows-31j"],
  [936, "gb2312"],
  [949, "ks_c_5601-1987"],
  [950, "big5"],
  [10000, "macintosh"],
  [20866, "koi8-r"],
  [21866, "koi8-u"],
  [50220, "iso-2022-jp"],
  [51932, "euc-jp"],
  [51949, "euc-kr"],
  [54936, "gb18030"],
  [65000, "utf-7"],
  ...numbered("iso-8859-", 28590, [2, 3, 4, 5, 6, 7, 8, 9, 13, 15]),
  ...numbered("windows-", 0, [874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258]),
  ...numbered("ibm", 0, [437, 737, 775, 850, 852, 855, 857, 860, 861, 862, 863, 864, 865, 866, 869]),
];

const simplified = (label: string): string => label.toLowerCase().replace(/[^a-z0-9]/g, "");

const encodingsByLabel = new Map<string, TextEncoding>();
for (const [codePage, name, ...aliases] of codePages) {
  // iconv-lite follows browsers in taking the names us-ascii and iso-8859-1 for windows-1252. Their numbers are exact.
  const label = codePage < 50000 ? `cp${codePage}`.replace("cp10000", name) : name;
  const encoding =
    unicodeEncodings.find((known) => known.codePage === codePage) ?? iconvEncoding(name, codePage, label);
  for (const alias of [`${codePage}`, `cp${codePage}`, name, ...aliases])
    encodingsByLabel.set(simplified(alias), encoding);
}
for (const encoding of unicodeEncodings) {
  for (const label of [encoding.name, `${encoding.codePage}`]) encodingsByLabel.set(simplified(label), encoding);
}

/** The encoding with this name, in any letter case, or with this Windows code page number. */
export function findEncoding(label: string | number): TextEncoding {
  if (label === "utf-8" || label === "UTF-8") return utf8;
  const name = String(label);
  const known = encodingsByLabel.get(simplified(name));
  if (known) return known;
  if (!/^(base64|hex|binary)$/.test(simplified(name)) && iconv().encodingExists(name)) {
    return iconvEncoding(name.toLowerCase(), 0, name);
  }
  throw new WaybillError("encoding.unknown", {
    message: `The encoding "${name.slice(0, 40)}" is not supported.`,
    hint: "Use a name such as utf-8, utf-16, windows-1252 or iso-8859-1, or a Windows code page number.",
    symbol: name.slice(0, 40),
  });
}

/** The encoding whose byte order mark the bytes begin with. Give it four bytes or more, if there are that many. */
export function encodingOfMark(bytes: Buffer): TextEncoding | undefined {
  if (bytes[0]! < 0xef && bytes[0] !== 0) return undefined;
  return unicodeEncodings.find(({ byteOrderMark }) => byteOrderMark.every((byte, index) => bytes[index] === byte));
}

/** A whole text. A byte order mark beats `encoding`, and is removed. */
export function decodeText(bytes: Buffer, encoding: TextEncoding = utf8): string {
  const marked = encodingOfMark(bytes);
  return marked ? marked.decode(bytes.subarray(marked.byteOrderMark.length)) : encoding.decode(bytes);
}
