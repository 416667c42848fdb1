import { expect, test } from "vitest";
import { Flags } from "./flags.ts";

const read = (...words: string[]) =>
  new Flags("Import", { Source: "required", Server: "value", Overwrite: "switch", Property: "values" }, words);

test("ADM-09 a flag begins with / or -, is in any case, and may be shortened while it is unique", () => {
  const flags = read('-SO:"C:\\My Files\\a.xml"', "/server:a:b", "–o", "/P:x", "/p:y");
  expect([flags.path("Source"), flags.text("Server"), flags.isOn("Overwrite"), flags.all("Property")]).toEqual([
    "C:/My Files/a.xml",
    "a:b",
    true,
    ["x", "y"],
  ]);
  expect(read("/Source:/srv/a.xml", "/Overwrite:False").isOn("Overwrite")).toBe(false);
});

test.each([
  [["/S:a"], "could be any of /Source, /Server"],
  [["/Sauce:a"], "has no flag /Sauce"],
  [["/Server:a"], "needs /Source"],
  [["/Source:", "a"], "needs a value"],
  [["/Source:a", "b"], "is not a flag"],
  [["/Source:a", "/So:b"], "given twice"],
  [["/Source:a", "/Overwrite:maybe"], "true, false or no value"],
])("ADM-09 %j is a wrong call", (words, message) => {
  expect(() => read(...words)).toThrow(message);
});
