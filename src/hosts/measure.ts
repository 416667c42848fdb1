import { statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import { keepHeapSmall, MiB } from "../base/index.ts";
import type { Resources } from "./node-options.ts";

// A small application routes in less than this, at full speed.
const roomyBytes = 230 * MiB;

/**
 * Gives a function that measures the machine. It also makes a node that has outgrown its room collect garbage sooner,
 * unless the application itself is that large, when doing so would cost more than it saved.
 */
export function machineMeter(folder: string): () => Promise<Resources> {
  let startedSmall: boolean | undefined;
  return async () => {
    const { bavail, bsize } = await statfs(folder);
    const heap = getHeapStatistics();
    const memoryBytes = process.memoryUsage.rss();
    startedSmall ??= memoryBytes < roomyBytes / 1.5;
    keepHeapSmall(startedSmall && memoryBytes > roomyBytes);
    return {
      memoryBytes,
      memoryLimitBytes: Math.min(process.constrainedMemory() || Infinity, totalmem()),
      heapShare: heap.used_heap_size / heap.heap_size_limit,
      freeDiskBytes: bavail * bsize,
    };
  };
}
