import { statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import { keepHeapSmall, MiB } from "../base/index.ts";
import type { Resources } from "./node-options.ts";

// A small application routes in less than this, at full speed.
const roomyBytes = 230 * MiB;

/** Also makes a node that has grown large collect its garbage sooner. */
export async function measureMachine(folders: readonly string[]): Promise<Resources> {
  const disks = await Promise.all(folders.map((folder) => statfs(folder)));
  const heap = getHeapStatistics();
  const memoryBytes = process.memoryUsage.rss();
  keepHeapSmall(memoryBytes > roomyBytes);
  return {
    memoryBytes,
    memoryLimitBytes: Math.min(process.constrainedMemory() || Infinity, totalmem()),
    heapShare: heap.used_heap_size / heap.heap_size_limit,
    freeDiskBytes: Math.min(...disks.map(({ bavail, bsize }) => bavail * bsize)),
  };
}
