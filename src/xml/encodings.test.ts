import { expect, test } from "vitest";
import { characterReference, decodeText, findEncoding, utf16 } from "./index.ts";

test("finds an encoding by any of its names, or by its code page", () => {
  expect([1252, "1252", "Windows-1252", "CP1252"].map((label) => findEncoding(label).name)).toEqual(
    Array(4).fill("windows-1252"),
  );
  expect([65001, "UTF8", "unicode", 1201, "Latin1"].map((label) => findEncoding(label).codePage)).toEqual([
    65001, 65001, 1200, 1201, 28591,
  ]);
  for (const label of ["klingon", "base64", 37]) expect(() => findEncoding(label)).toThrow("is not supported");
});

test.each([
  437, 850, 874, 932, 936, 949, 950, 1250, 1258, 10000, 20127, 20866, 21866, 28605, 50220, 51932, 51949, 54936, 65000,
])("code page %i reads what it writes", (codePage) => {
  const encoding = findEncoding(codePage);
  expect(encoding.decode(encoding.encode("Order 1"))).toBe("Order 1");
});

test("F2 0x80 is the euro sign in windows-1252, and not in ISO 8859-1", () => {
  expect(findEncoding(1252).decode(Buffer.of(0x80, 0xf6))).toBe("€ö");
  expect(findEncoding("iso-8859-1").decode(Buffer.of(0x80, 0xf6))).toBe("\x80ö");
});

test("a character that the encoding lacks is an error, unless a substitute is given", () => {
  const latin1 = findEncoding("iso-8859-1");
  expect(() => latin1.encode("5 €")).toThrow("U+20AC cannot be written in iso-8859-1");
  expect(latin1.encode("€😀", characterReference).toString()).toBe("&#x20AC;&#x1F600;");
});

test("decodes a character that is cut between chunks, and refuses one that is cut short", () => {
  const shiftJis = findEncoding(932);
  const decoder = shiftJis.decoder();
  expect(decoder.write(Buffer.of(0x82)) + decoder.write(Buffer.of(0xa0)) + decoder.end()).toBe("あ");
  expect(() => shiftJis.decode(Buffer.of(0x82))).toThrow("not valid shift_jis");
});

test("a byte order mark beats the given encoding, and is removed", () => {
  expect(decodeText(utf16.encode("\uFEFFö"), findEncoding(1252))).toBe("ö");
});
