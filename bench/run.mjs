// Runs a benchmark that is written in TypeScript against the source: node bench/run.mjs <file.ts> [arguments]
import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [file, ...args] = process.argv.slice(2);
const outfile = fileURLToPath(new URL(`../.cache/bench/${basename(file, ".ts")}.mjs`, import.meta.url));
await build({ entryPoints: [file], outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
const { status } = spawnSync(process.execPath, [...process.execArgv, outfile, ...args], { stdio: "inherit" });
process.exit(status ?? 1);
