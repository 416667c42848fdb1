import { setFlagsFromString } from "node:v8";
import { MiB } from "./limits.ts";

// A small application routes in less than this, at full speed.
const roomyBytes = 215 * MiB;
// For an application that starts with more, collecting sooner would cost more than it saved.
const smallStartBytes = 160 * MiB;

/** On a machine with much memory, V8 lets garbage reach four times what is in use. This trades some speed for memory. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=50");
}

/** Makes that trade once a process that started small has outgrown its room. */
export function watchHeap(): void {
  if (residentBytes() > smallStartBytes) return;
  const watch = setInterval(() => {
    if (residentBytes() < roomyBytes) return;
    keepHeapSmall();
    clearInterval(watch);
  }, 250).unref();
}

/** Linux tells it through a file, so it is unknown while the process has no descriptor left. */
function residentBytes(): number {
  try {
    return process.memoryUsage.rss();
  } catch {
    return 0;
  }
}
