import fc from "fast-check";
import { expect, test } from "vitest";
import { usesOf } from "./uses.ts";

const signatures = (code: string) =>
  usesOf("Vendor.Tax", code).map(
    ({ name, isStatic, parameters, result, sets }) =>
      `${isStatic ? "static " : ""}${sets ? "set " : ""}${result} ${name}${parameters ? `(${parameters.join()})` : ""}`,
  );

test.each([
  [
    'System.Decimal rate; System.Int32 n; rate = Vendor.Tax.For("a,b", n, F(1, 2));',
    ["static decimal For(string,int,object)"],
  ],
  [
    "{ Tax tax = new Tax(true); tax.Reset(); tax.Year = 2020; }",
    ["static Vendor.Tax new(bool)", "void Reset()", "set int Year"],
  ],
  ["string code; if (Vendor.Tax.TryFind(out code)) {}", ["static bool TryFind(out string)"]],
  ["x = Vendor.Tax.Name.Length; // Vendor.Tax.Old()\n Other.Tax.For();", ["static string Name"]],
])("%s", (code, expected) => expect(signatures(code)).toEqual(expected));

test("any text is read", () => {
  const piece = fc.constantFrom("Vendor.Tax", ".F", "(", ")", '"', "new ", " t", "t.", ";", "=", ",", "/*", "out ");
  fc.assert(
    fc.property(fc.array(piece), (pieces) =>
      usesOf("Vendor.Tax", pieces.join("")).every(({ name }) => /^\w+$/.test(name)),
    ),
    { seed: 12 },
  );
});
