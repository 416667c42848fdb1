// The Waybill node under trial, and the commands that an operator would run beside it.
import assert from "node:assert";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { start } from "../yardstick/lib/processes.mjs";

const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const app = fileURLToPath(new URL("app", import.meta.url));

/** Empty once the process has ended. */
function aboutProcess(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

const residentBytes = (pid) => 1_024 * Number(/VmRSS:\s*(\d+)/.exec(aboutProcess(pid, "status"))?.[1] ?? 0);

export class Node {
  #options;
  #child;
  #isEnding = false;

  /** `log` is a file's descriptor. */
  constructor(options) {
    this.#options = options;
  }

  async start() {
    const { store, port, env, log } = this.#options;
    const args = [cli, "run", app, "--store", store, "--port", port, "--admin-port", 0];
    this.#child = start(process.execPath, args, { env: { ...process.env, ...env }, log });
    await this.#child.until(({ stdout }) => /^ready/m.test(stdout));
    this.#isEnding = false;
    void this.#child.closed.then(() => assert(this.#isEnding, "The node ended by itself."));
  }

  /** The node alone: its workers must notice by themselves. */
  async kill() {
    this.#isEnding = true;
    process.kill(this.#child.pid, "SIGKILL");
    await this.#child.closed;
  }

  killWorker() {
    const [oldest] = this.#workers();
    if (oldest) process.kill(oldest, "SIGKILL");
  }

  stop() {
    this.#isEnding = true;
    return this.#child.stop();
  }

  /** Spare workers come and go with the load, so it is the largest that would show a leak. */
  memory() {
    return { node: residentBytes(this.#child.pid), worker: Math.max(0, ...this.#workers().map(residentBytes)) };
  }

  command(...words) {
    const args = [cli, ...words, "--store", this.#options.store];
    return spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: Infinity });
  }

  #workers() {
    const { pid } = this.#child;
    const children = (aboutProcess(pid, `task/${pid}/children`).match(/\d+/g) ?? []).map(Number);
    return children.filter((child) => aboutProcess(child, "cmdline").includes("worker.js"));
  }
}
