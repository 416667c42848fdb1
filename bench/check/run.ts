// Times `check` on generated applications: node bench/run.mjs bench/check/run.ts [artifacts…]
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { application } from "../deploying/application.ts";

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 4000];
const reportUsage =
  "data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))";

for (const size of sizes) {
  const folder = mkdtempSync(join(tmpdir(), "waybill-check-"));
  for (const [path, content] of Object.entries(application(size / 5, "1"))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  const startedAt = performance.now();
  const command = ["--import", reportUsage, "dist/cli.js", "check", folder, "--html", join(folder, "report.html")];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  const seconds = (performance.now() - startedAt) / 1000;
  rmSync(folder, { recursive: true });
  if (status !== 0) throw new Error(`check failed:\n${stdout}${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr) as NodeJS.ResourceUsage;
  const cpu = (userCPUTime + systemCPUTime) / 1e6;
  console.log(
    `${size} artifacts: ${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${Math.round(maxRSS / 1024)} MB`,
  );
}
