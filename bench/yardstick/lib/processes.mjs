// Child processes. Each leads its own process group, so a signal also reaches whatever it started.
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./http.mjs";

const running = new Set();
export const killAll = () => running.forEach((child) => child.signal("SIGKILL"));

export async function freePort() {
  const { port, close } = await listen(0, () => {});
  await close();
  return port;
}

/** `log` is the descriptor of a file that is to take its standard error. */
export function start(command, args, { log = "pipe", ...options } = {}) {
  const spawned = spawn(command, args, { ...options, detached: true, stdio: ["ignore", "pipe", log] });
  const child = { pid: spawned.pid, stdout: "", output: "", ended: false };
  running.add(child);
  const keep = (text) => (child.output = (child.output + text).slice(-8000));
  spawned.stdout.on("data", keep).on("data", (text) => child.stdout.length < 1e6 && (child.stdout += text));
  spawned.stderr?.on("data", keep);
  spawned.on("error", (error) => keep(error.message));
  child.closed = new Promise((resolve) => spawned.on("close", resolve)).then(() => {
    child.ended = true;
    running.delete(child);
  });

  child.signal = (signal) => {
    try {
      if (child.pid && !child.ended) process.kill(-child.pid, signal);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  };
  child.stop = async (signal = "SIGTERM") => {
    child.signal(signal);
    const timer = setTimeout(() => child.signal("SIGKILL"), 15_000);
    await child.closed;
    clearTimeout(timer);
  };
  child.until = async (isReady) => {
    for (const limit = Date.now() + 120_000; !(await isReady(child)); await sleep(20)) {
      if (!child.ended && Date.now() < limit) continue;
      await child.stop("SIGKILL");
      throw new Error(`${command} did not become ready:\n${child.output}`);
    }
    return child;
  };
  return child;
}
