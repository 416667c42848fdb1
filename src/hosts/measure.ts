import { statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import type { Resources } from "./node-options.ts";

export async function measureMachine(folders: readonly string[]): Promise<Resources> {
  const disks = await Promise.all(folders.map((folder) => statfs(folder)));
  const heap = getHeapStatistics();
  return {
    memoryBytes: process.memoryUsage.rss(),
    memoryLimitBytes: Math.min(process.constrainedMemory() || Infinity, totalmem()),
    heapShare: heap.used_heap_size / heap.heap_size_limit,
    freeDiskBytes: Math.min(...disks.map(({ bavail, bsize }) => bavail * bsize)),
  };
}
