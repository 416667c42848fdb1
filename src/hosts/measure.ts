import { statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import type { Resources } from "./node-options.ts";

export async function measureMachine(folder: string): Promise<Resources> {
  const { bavail, bsize } = await statfs(folder);
  const heap = getHeapStatistics();
  return {
    memoryBytes: process.memoryUsage.rss(),
    memoryLimitBytes: Math.min(process.constrainedMemory() || Infinity, totalmem()),
    heapShare: heap.used_heap_size / heap.heap_size_limit,
    freeDiskBytes: bavail * bsize,
  };
}
