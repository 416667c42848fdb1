import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { skips } from "../base/test-support/skipping.ts";
import { generatedCases } from "./test-support/generated-cases.ts";
import { hasMono, runOnMono, runOnWaybill } from "./test-support/mono.ts";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");
const casesIn = (name) =>
  fixture(name)
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));

const isSkipped = skips("C# beside Mono", !hasMono && "Mono is not installed");

describe.skipIf(isSkipped)("against Mono", () => {
  test("every case gives the same value, or the same exception", async () => {
    const cases = [
      ...casesIn("language.txt"),
      ...casesIn("library.txt"),
      ...casesIn("xml.txt"),
      ...casesIn("streams.txt"),
      ...generatedCases(5, 40),
    ];
    const samples = fixture("Samples.cs") + fixture("Serializable.cs") + fixture("Streams.cs");
    const expected = runOnMono(cases, samples);
    const actual = await runOnWaybill(cases, samples);
    const results = cases.map((code, index) => ({ code, mono: expected[index], waybill: actual[index] }));
    expect(results.filter(({ mono, waybill }) => mono !== waybill)).toEqual([]);
  });
});
