// CPU time from Linux's /proc. Elsewhere only the driver's own share is known.
import { existsSync, readFileSync, readdirSync } from "node:fs";

const TICKS = 100;

function sample(roots) {
  const { user, system } = process.cpuUsage();
  const seconds = { driver: (user + system) / 1e6 };
  if (!existsSync("/proc/stat")) return seconds;
  const table = readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => {
      try {
        const fields = readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").pop().split(" ").map(Number);
        return { pid: Number(pid), parent: fields[1], ticks: fields[11] + fields[12] + fields[13] + fields[14] };
      } catch {
        return []; // it ended meanwhile
      }
    });
  const tree = (pid) =>
    table.reduce((sum, row) => sum + (row.pid === pid ? row.ticks : row.parent === pid ? tree(row.pid) : 0), 0);
  for (const [name, pid] of Object.entries(roots)) seconds[name] = pid ? tree(pid) / TICKS : 0;
  const [usr, nice, sys, , , irq, softirq] = readFileSync("/proc/stat", "latin1").split(/\s+/, 8).slice(1).map(Number);
  seconds.other = (usr + nice + sys + irq + softirq) / TICKS - Object.values(seconds).reduce((a, b) => a + b);
  return seconds;
}

/** Starts a stopwatch. Reading it gives percent of one core for the driver, each process tree, and all else. */
export function watchCpu(roots) {
  const before = sample(roots);
  const start = performance.now();
  return () => {
    const elapsed = (performance.now() - start) / 1000;
    return Object.fromEntries(
      Object.entries(sample(roots)).map(([name, s]) => [name, Math.max(0, (100 * (s - before[name])) / elapsed)]),
    );
  };
}
