import { expect, test } from "vitest";
import { blocks } from "../../src/base/index.ts";
import { Random } from "../simulation/random.ts";
import { ownTargets } from "./targets.ts";
import { caseOf, faultOf } from "./trial.ts";

const targets = ownTargets();
const numbers = Array.from({ length: 25 }, (_, index) => index + 1);
// The manual's examples name files that are not there, and a grammar knows no types.
const sound = Object.keys(targets).filter((target) => !["yaml", "xpath", "filter"].includes(target));

test.each(sound)("the seeds of %s are read to the end", async (target) => {
  for (const { read, content } of new Set(numbers.map((number) => targets[target](new Random(number)))))
    expect((await read(content))?.filter(blocks) ?? []).toEqual([]);
});

test.each(Object.keys(targets))("damaged input for %s gives a result or a clear error", async (target) => {
  for (const number of numbers)
    expect(await faultOf(caseOf(targets, target, number, 5_000)), `case ${number}`).toBeUndefined();
});

test.each([
  ["thrown", () => Promise.reject(new TypeError("No."))],
  ["passed on as a finding", async () => [{ message: "Maximum call stack size exceeded" }]],
])("an error of JavaScript is a fault when it is %s", async (_, read) => {
  expect(await faultOf({ content: Buffer.alloc(0), read })).toBeDefined();
});
