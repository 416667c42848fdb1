import type { Throttling } from "../applications/index.ts";
import { MiB, type Logger } from "../base/index.ts";
import type { Resources } from "./node-options.ts";

const defaultMemoryShare = 0.8;
const highestHeapShare = 0.85;

const megabytes = (bytes: number): string => `${Math.round(bytes / MiB).toLocaleString("en-US")} MB`;

/** Says why a node takes no input. Only what it has not stored counts: a backlog in the store never throttles. */
export class Throttle {
  readonly #log: Logger;
  #shortage: string | undefined;
  #reported: string | undefined;

  constructor(log: Logger) {
    this.#log = log;
  }

  reason(uncommitted: number, limits: Throttling): string | undefined {
    if (uncommitted < limits.uncommittedMessages) return this.#shortage;
    return `${limits.uncommittedMessages} messages are waiting to be committed (throttling.uncommittedMessages).`;
  }

  update(resources: Resources, uncommitted: number, limits: Throttling): void {
    this.#shortage = shortageOf(resources, limits);
    const reason = this.reason(uncommitted, limits);
    if (reason !== undefined && this.#reported === undefined)
      this.#log.warn({ reason }, `Taking no input for now: ${reason}`);
    if (reason === undefined && this.#reported !== undefined) this.#log.info({}, "Taking input again.");
    this.#reported = reason;
  }
}

function shortageOf(
  { memoryBytes, memoryLimitBytes, heapShare, freeDiskBytes }: Resources,
  limits: Throttling,
): string | undefined {
  if (freeDiskBytes < limits.freeDiskBytes) {
    return `The disk has under ${megabytes(limits.freeDiskBytes)} free (throttling.freeDiskBytes).`;
  }
  const mostBytes = limits.memoryBytes ?? memoryLimitBytes * defaultMemoryShare;
  if (memoryBytes > mostBytes) return `The node uses over ${megabytes(mostBytes)} of memory (throttling.memoryBytes).`;
  return heapShare > highestHeapShare ? "The JavaScript heap is nearly full (--max-old-space-size)." : undefined;
}
