// npm run simulate -- [--from 1] [--seeds 10000], or --seed N to hear one run in full.
import { parseArgs } from "node:util";
import { simulate } from "./simulation.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { from: text, seeds: text, seed: text } });
const from = Number(values.seed ?? values.from ?? 1);
const seeds = values.seed ? 1 : Number(values.seeds ?? 10_000);

let failed = 0;
for (let seed = from; seed < from + seeds; seed++) {
  const { violations } = await simulate(seed, { narrate: values.seed ? console.log : undefined });
  if (violations.length > 0) console.log(`seed ${seed} (${++failed}): ${violations.slice(0, 3).join(" ")}`);
  if (process.stderr.isTTY && seed % 100 === 0) process.stderr.write(`${seed - from + 1} of ${seeds}\r`);
}
console.log(`${seeds - failed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
