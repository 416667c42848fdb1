import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { firstMissing } from "./compiler/faults.ts";
import { openDotNet } from "./index.ts";
import { library } from "./library/library.ts";
import { call, script, sourcesOf, valueOf } from "./test-support/harness.ts";
import { Registry } from "./types/registry.ts";
import { SourceIndex } from "./types/source-index.ts";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");
const samples = fixture("Samples.cs");
const cases = (fixture("language.txt") + fixture("library.txt"))
  .split("\n")
  .filter((line) => line && !line.startsWith("#"));
const tokensOf = (text) => text.match(/\w+\s*|[^]/g);
const vocabulary = [...new Set(tokensOf(samples + cases.join(" ")))];
const usings = ["System.Collections.Generic", "System.Globalization", "System.Linq", "Samples"];

const edit = fc.tuple(fc.nat(), fc.nat(2), fc.oneof(fc.constant(""), fc.constantFrom(...vocabulary)));
const edits = fc.array(edit, { minLength: 1, maxLength: 2 });

function mutated(text, changes) {
  const tokens = tokensOf(text);
  for (const [at, dropped, added] of changes) tokens.splice(at % tokens.length, dropped, added);
  return tokens.join("");
}

function expectValueOrFindings(dotnet, code) {
  const body = /\breturn\b/.test(code) ? code : `return ${code};`;
  const type = dotnet.script([
    { code: `static T V<T>(T v) { return v; } static CultureInfo Inv; object F() { ${body} }`, file: "a.xsl", usings },
  ]);
  const results = type.value ? type.value.methods("F").map((method) => method.compile()) : [type];
  for (const { value, findings } of results) {
    expect(value === undefined).toBe(findings.length > 0);
    for (const finding of findings) expect(finding.line).toBeGreaterThan(0);
  }
}

test("a mutated function compiles or gives findings", async () => {
  const dotnet = await openDotNet({ sources: sourcesOf({ "Samples.cs": samples }) });
  const property = fc.property(fc.constantFrom(...cases), edits, (code, changes) =>
    expectValueOrFindings(dotnet, mutated(code, changes)),
  );
  fc.assert(property, { seed: 1, numRuns: 1000, unbiased: true });
});

test("mutated classes compile or give findings", async () => {
  const users = cases.filter((code) => /Tools|Square|Point|Bag|Counter|Order|Access|Names|Key/.test(code));
  const property = fc.asyncProperty(edits, fc.subarray(users, { maxLength: 12 }), async (changes, codes) => {
    const dotnet = await openDotNet({ sources: sourcesOf({ "Samples.cs": mutated(samples, changes) }) });
    for (const code of codes) expectValueOrFindings(dotnet, code);
  });
  await fc.assert(property, { seed: 1, numRuns: 60, unbiased: true });
});

test.each([
  ["parentheses", `int F() { return ${"(".repeat(50_000)}1${")".repeat(50_000)}; }`],
  ["a chain of operators", `int F(int a) { return a${" + a".repeat(50_000)}; }`],
  ["generic methods", "void F() { G(1); } void G<T>(T x) { G(new[] { x }); G(Tuple.Create(x)); }"],
  ["constants", "const int A = B, B = A; int F() { return A; }"],
  ["structs", "struct S { S inner; } object F() { return new S(); }"],
])("source that would never end is refused: %s", async (_, code) => {
  const type = (await openDotNet()).script([{ code }]);
  expect((type.value?.methods("F")[0].compile() ?? type).findings).not.toEqual([]);
});

test("lambdas nested 40 deep compile", async () => {
  const type = valueOf(
    (await openDotNet()).script([
      { usings, code: `int F() { return ${"new[] { 1 }.Sum(x => { return ".repeat(40)}x${"; })".repeat(40)}; }` },
    ]),
  );
  expect(call(type, "F")).toBe(1);
});

test("classes that derive from each other do not hang the compiler", async () => {
  const type = await script(
    "class A : B { public override string ToString() { return Nope; } } class B : A { public override string ToString() { return null; } } object F() { return new A(); }",
  );
  expect(type.methods("F")[0].compile().findings).not.toEqual([]);
});

test("every type that the library's signatures name exists", () => {
  const registry = new Registry(library, new SourceIndex(undefined), {}, () => 0);
  const types = library.map(({ name }) => registry.get(name.replace(/(?<=[<,] ?)\w+/g, "int")));
  const used = types.flatMap((type) => [
    ...type.ancestors,
    ...type.allMembers().flatMap((member) => [member.result, ...member.parameters.map((each) => each.type)]),
  ]);
  expect(firstMissing(used)?.name).toBeUndefined();
});
