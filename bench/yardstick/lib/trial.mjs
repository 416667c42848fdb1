// One trial: a fresh server and system, a warm-up, the gentle phase, then the burst (with kills, only the burst).
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { watchCpu } from "./cpu.mjs";
import { HOST } from "./http.mjs";
import { Load } from "./load.mjs";
import { freePort, killAll, start } from "./processes.mjs";
import * as servers from "./servers.mjs";

const DEFAULTS = {
  route: { count: 30_000, rate: 200, gentle: 600 },
  process: { count: 20_000, rate: 20, gentle: 100 },
};
const CHILD = fileURLToPath(new URL("child.mjs", import.meta.url));

const directories = new Set();
function remove(dir) {
  rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
  directories.delete(dir);
}
process.on("exit", () => (killAll(), directories.forEach(remove)));

function launch(name, system, { workload, store, port, sinkPort }) {
  const SINK_URL = `http://${HOST}:${sinkPort}`;
  const child = system.command
    ? start(...system.command({ workload, store, port }), { env: { ...process.env, SINK_URL } })
    : start(process.execPath, [CHILD, name, workload, store, port], {
        env: { PATH: process.env.PATH, NODE_ENV: "production", SINK_URL },
      });
  return child.until(({ stdout }) => /^ready/m.test(stdout));
}

export async function trial(name, system, { workload, count, kill, patience }) {
  const { rate, gentle } = DEFAULTS[workload];
  count ??= system.count ?? DEFAULTS[workload].count;
  const dir = mkdtempSync(join(tmpdir(), "yardstick-"));
  directories.add(dir);
  chmodSync(dir, 0o711); // PostgreSQL may run as another user
  const load = new Load(workload, patience * 1000);
  let server, child;

  async function measure() {
    if (!(await load.run(Math.ceil(count / 10))).complete) return {};
    const { complete, p50, p99 } = await load.run(gentle, rate);
    if (!complete) return {};
    const cpu = watchCpu({ node: child.pid, server: server.pid });
    const { perSecond } = await load.run(count);
    return { perSecond, p50, p99, cpu: cpu() };
  }

  async function survive(setup) {
    let kills = 0;
    let restarting, failure;
    load.onProgress = () => {
      const progress = (load.acknowledged + load.delivered) / (2 * count);
      if (restarting || kills === kill || progress < (kills + 1) / (kill + 1)) return;
      kills++;
      restarting = child
        .stop("SIGKILL")
        .then(async () => {
          child = await launch(name, system, setup);
          restarting = undefined;
        })
        .catch((error) => (failure = error));
    };
    const { perSecond } = await load.run(count);
    load.onProgress = () => {};
    await Promise.resolve(restarting);
    if (failure) throw failure;
    return { perSecond, kills };
  }

  try {
    server = await servers[system.server](dir);
    const setup = { workload, store: server.store, sinkPort: await load.openSink(), port: await freePort() };
    child = await launch(name, system, setup);
    load.connect(setup.port);
    const figures = await (kill ? survive(setup) : measure());
    const verdict = load.verdict();
    const ok = !verdict.lost && !verdict.wrong && !verdict.unacknowledged;
    if (!ok && child.output.trim() !== "ready") console.error(child.output);
    return { system: name, count, ok, ...figures, ...verdict };
  } finally {
    load.orders?.close();
    load.approvals?.close();
    await child?.stop();
    await load.close();
    await server?.stop();
    remove(dir);
  }
}
