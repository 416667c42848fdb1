import { expect, test } from "vitest";
import { sabotages, type Rule } from "./sabotage.ts";
import { simulate } from "./simulation.ts";

test.each([1, 2, 3])(
  "the promises hold through crashes, pauses, lost writes and failing partners (set %i)",
  async (set) => {
    for (let seed = set * 50 - 49; seed <= set * 50; seed++) {
      expect((await simulate(seed)).violations, `npm run simulate -- --seed ${seed}`).toEqual([]);
    }
  },
);

test("a seed replays exactly", async () => {
  const traces: string[] = [];
  for (const seed of [7, 8, 7, 8]) traces.push((await simulate(seed)).trace);
  expect(traces.slice(0, 2)).toEqual(traces.slice(2));
  expect(traces[0]).not.toBe(traces[1]);
});

const symptoms: Record<Rule, RegExp> = {
  "a stale owner cannot commit": /^Published twice/,
  "a receipt is read in the commit": /^Published twice/,
  "nothing is acknowledged until its outcome is known": /^Lost/,
  "an ordering key is read under its lock": /^Out of order/,
};

test.each(Object.keys(sabotages) as Rule[])("without the rule that %s, the ledger sees the harm", async (rule) => {
  let seen: string | undefined;
  for (let seed = 1; seed <= 400 && seen === undefined; seed++) {
    seen = (await simulate(seed, { without: rule })).violations.find((violation) => symptoms[rule].test(violation));
  }
  expect(seen).toBeDefined();
});
