// npm run bench [-- name...]: repeats the figures of docs/performance.md, one benchmark at a time.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const yardstick = (workload, systems) => ["bench/yardstick/run.mjs", "--workload", workload, "--systems", systems];
const typeScript = (file, ...more) => ["bench/run.mjs", `bench/${file}.ts`, ...more];
const scale = (...cases) => cases.map((name) => ["bench/scale/run.mjs", name]);

/** `peers` is a folder with a package.json of its own. */
const benchmarks = {
  route: {
    peers: "bench/yardstick",
    runs: [yardstick("route", "waybill-sqlite,rabbitmq"), yardstick("route", "waybill-postgres,graphile-worker")],
  },
  process: {
    peers: "bench/yardstick",
    runs: [
      yardstick("process", "waybill-sqlite,waybill-sqlite-bam,waybill-typescript,ceiling-rows-sqlite,dbos"),
      yardstick("process", "waybill-postgres,waybill-postgres-bam,ceiling-rows-postgres,dbos"),
    ],
  },
  xml: { runs: [typeScript("xml/reader"), typeScript("pipelines/pipelines")] },
  maps: { peers: "bench/maps", runs: [typeScript("maps/compare")] },
  "flat-files": { runs: [typeScript("schemas/flat-files")] },
  rules: { peers: "bench/rules", runs: [typeScript("rules/compare")] },
  paths: { runs: [["bench/paths/file-to-file.mjs"], ["bench/paths/whole-path.mjs"]] },
  start: { runs: scale("start", "one-shot") },
  size: { runs: scale("subscriptions", "backlog", "waiting-instances", "singleton", "large-xml", "large-batch") },
  adapters: { runs: ["servers", "web-services", "databases-and-queues"].map((name) => typeScript(`adapters/${name}`)) },
  operating: {
    runs: ["deploying/run", "check/run", "tracking/search", "console/run", "bam/reports"].map((one) => typeScript(one)),
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
const unknown = names.find((name) => !benchmarks[name]);
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Name some of: ${Object.keys(benchmarks).join(", ")}.`);
  process.exit(2);
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const succeeds = (program, args) => spawnSync(program, args, { stdio: "inherit" }).status === 0;
const failed = [];
for (const name of names) {
  const { peers, runs } = benchmarks[name];
  if (peers && !existsSync(`${peers}/node_modules`))
    succeeds("npm", ["install", "--no-package-lock", "--prefix", peers]);
  for (const args of runs) {
    console.log(`\n## ${name}: node ${args.join(" ")}`);
    if (!succeeds(process.execPath, args)) failed.push(args.join(" "));
  }
}
for (const command of failed) console.error(`This did not finish: node ${command}`);
process.exitCode = failed.length > 0 ? 1 : 0;
