// Runs the built command on a generated application, and watches its time and memory from outside.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { freePort, killAll, start } from "../yardstick/lib/processes.mjs";

const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const root = mkdtempSync(join(tmpdir(), "waybill-scale-"));
process.on("exit", () => (killAll(), rmSync(root, { recursive: true, force: true })));
process.on("SIGINT", () => process.exit(130));

export const appOf = (name, file = "waybill.yaml") =>
  readFileSync(new URL(`../apps/${name}/${file}`, import.meta.url), "utf8");

export const filesOf = (name) =>
  Object.fromEntries(readdirSync(new URL(`../apps/${name}`, import.meta.url)).map((file) => [file, appOf(name, file)]));

export function folderWith(files) {
  const folder = mkdtempSync(join(root, "app-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export async function serve(folder, env = {}) {
  const port = await freePort();
  const args = [...process.execArgv, cli, "run", "--port", port, "--admin-port", "0"];
  const startedAt = performance.now();
  const child = start(process.execPath, args, { cwd: folder, env: { ...process.env, ...env } });
  await child.until(({ stdout }) => stdout.startsWith("ready"));
  const readyMs = performance.now() - startedAt;
  let peakBytes = 0;
  const watch = setInterval(() => (peakBytes = Math.max(peakBytes, residentBytes(child.pid))), 100);
  return {
    port,
    readyMs,
    /** Of the node and its workers together. */
    peakMegabytes: () => Math.round(peakBytes / 2 ** 20),
    /** It stands still meanwhile, so that its housekeeping takes nothing from the work. */
    async frozenDuring(work) {
      process.kill(child.pid, "SIGSTOP");
      return work().finally(() => process.kill(child.pid, "SIGCONT"));
    },
    stop: () => (clearInterval(watch), child.stop()),
  };
}

export function timeCommand(folder, ...args) {
  const startedAt = performance.now();
  const stdout = execFileSync(process.execPath, [cli, ...args], { cwd: folder });
  return { stdout, ms: performance.now() - startedAt };
}

function residentBytes(pid) {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"))[1]) * 1024;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "latin1").match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + residentBytes(child), own);
  } catch {
    return 0; // It has ended.
  }
}

/** Gives the seconds until `isDone`. */
export async function timeUntil(isDone, everyMs = 100) {
  const startedAt = performance.now();
  while (!(await isDone())) {
    if (performance.now() - startedAt > 900_000) throw new Error("It did not finish in 15 minutes.");
    await sleep(everyMs);
  }
  return (performance.now() - startedAt) / 1000;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const whole = (number) => Math.round(number).toLocaleString("en-US");
