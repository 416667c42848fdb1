#!/usr/bin/env node
import { readdirSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { parseArgs } from "node:util";
import { trial } from "./lib/trial.mjs";

const known = readdirSync(new URL("systems", import.meta.url)).map((file) => file.replace(".mjs", ""));
function usage(problem) {
  console.error(`${problem}
usage: node run.mjs --workload route|process --systems a,b,c [--count N] [--rounds N] [--kill N] [--patience SECONDS] [--json]
systems: ${known.join(", ")}`);
  process.exit(2);
}

let args;
try {
  const text = { type: "string" };
  args = parseArgs({
    options: {
      workload: text,
      systems: text,
      count: text,
      rounds: text,
      kill: text,
      patience: text,
      json: { type: "boolean" },
    },
  }).values;
} catch (error) {
  usage(error.message);
}
function integer(name, fallback, min, max) {
  if (args[name] === undefined) return fallback;
  const value = Number(args[name]);
  return Number.isInteger(value) && value >= min && value <= max
    ? value
    : usage(`--${name} must be a whole number from ${min} to ${max}`);
}
const { workload } = args;
const options = {
  workload,
  count: integer("count", undefined, 1, 1e6),
  kill: integer("kill", 0, 0, 100),
  patience: integer("patience", 30, 1, 600),
};
const rounds = integer("rounds", options.kill ? 1 : 3, 1, 100);
if (!["route", "process"].includes(workload)) usage("--workload must be route or process");
const names = [...new Set(args.systems?.split(",") ?? usage("--systems is required"))];
const systems = {};
for (const name of names) {
  if (!known.includes(name)) usage(`unknown system "${name}"`);
  systems[name] = await import(`./systems/${name}.mjs`).catch((error) => usage(error.message));
  if (!systems[name].workloads.includes(workload)) usage(`${name} has no ${workload} workload`);
}
if (statfsSync(tmpdir()).type === 0x01021994)
  usage(`${tmpdir()} is a tmpfs, where fsync does nothing: set TMPDIR to a directory on a disk`);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

const show = (value, digits = 0) => (Number.isFinite(value) ? value.toFixed(digits) : "-");
function describe(row) {
  const timing = options.kill
    ? `kills ${row.kills}  retried ${row.retries}`
    : `p50 ${show(row.p50, 1)} p99 ${show(row.p99, 1)} ms  cpu% ${Object.entries(row.cpu)
        .map(([name, share]) => `${name} ${show(share)}`)
        .join(" ")}`;
  const faults = row.ok ? "" : `  FAILED (wrong ${row.wrong}, unacknowledged ${row.unacknowledged})`;
  return `${timing}  lost ${row.lost}  duplicates ${row.duplicates}${faults}`;
}

function abort(error) {
  console.error(error.message);
  process.exit(2);
}

const trials = [];
for (let round = 1; round <= rounds; round++) {
  for (const name of round % 2 ? names : names.toReversed()) {
    const row = { round, cpu: {}, ...(await trial(name, systems[name], options).catch(abort)) };
    trials.push(row);
    console.error(`round ${round}  ${name.padEnd(22)}${show(row.perSecond).padStart(6)}/s  ${describe(row)}`);
  }
}

function median(values) {
  const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
const summary = names.map((system) => {
  const rows = trials.filter((row) => row.system === system);
  const all = (key) => rows.map((row) => row[key]);
  const sum = (key) => all(key).reduce((total, value) => total + (value ?? 0), 0);
  const ok = rows.every((row) => row.ok);
  return {
    system,
    ok,
    count: rows[0].count,
    perSecond: ok ? median(all("perSecond")) : NaN,
    min: Math.min(...all("perSecond")),
    max: Math.max(...all("perSecond")),
    p50: median(all("p50")),
    p99: median(all("p99")),
    cpu: Object.fromEntries(Object.keys(rows[0].cpu).map((name) => [name, median(rows.map((row) => row.cpu[name]))])),
    ...Object.fromEntries(
      ["lost", "duplicates", "wrong", "unacknowledged", "retries", "kills"].map((key) => [key, sum(key)]),
    ),
  };
});
const best = summary
  .slice(1)
  .filter((row) => row.ok)
  .sort((a, b) => b.perSecond - a.perSecond)[0];
const ratio = summary[0].perSecond / best?.perSecond;

if (args.json) {
  console.log(JSON.stringify({ workload, rounds, ratio, bestOther: best?.system ?? null, summary, trials }));
} else {
  for (const row of summary)
    console.log(
      `${row.system.padEnd(22)}${show(row.perSecond).padStart(6)}/s (${show(row.min)}-${show(row.max)})  ${describe(row)}`,
    );
  const medians = summary.map((row) => `${row.system} ${row.ok ? `${show(row.perSecond)}/s` : "FAILED"}`).join(", ");
  console.log(
    `${workload} medians: ${medians}${Number.isFinite(ratio) ? `; ${names[0]} / ${best.system} = ${show(ratio, 2)}` : ""}`,
  );
}
process.exit(summary.every((row) => row.ok) ? 0 : 1);
