export type Cancel = () => void;

/** Time is passed in, so that tests and the simulation can move it. */
export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  after(delayMs: number, action: () => void): Cancel;
  /** Runs `action` once the input and output that is ready now has been handled. */
  soon(action: () => void): void;
}

export const hourMs = 3_600_000;
export const dayMs = 24 * hourMs;

/** The units in which users write a duration. */
export const millisecondsPer = { ms: 1, s: 1_000, m: 60_000, h: hourMs, d: dayMs } as const;

// Node fires a longer timer after 1 ms.
const longestTimerMs = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  after(delayMs, action) {
    let timer: NodeJS.Timeout;
    const wait = (leftMs: number): void => {
      timer =
        leftMs > longestTimerMs
          ? setTimeout(wait, longestTimerMs, leftMs - longestTimerMs)
          : setTimeout(action, leftMs);
    };
    wait(delayMs);
    return () => clearTimeout(timer);
  },
  soon(action) {
    setImmediate(action);
  },
};

/** Resolves after the delay, or as soon as `signal` aborts. Never rejects. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(delayMs, wake);
    signal?.addEventListener("abort", wake);
  });
}

/** A wait that doubles with each failure in a row. */
export function backoffMs(failures: number, firstMs: number, longestMs: number): number {
  return Math.min(longestMs, firstMs * 2 ** Math.min(failures - 1, 30));
}

/** Waits for `work`, but no longer than `limitMs`. True if it ended in time. */
export async function within(clock: Clock, limitMs: number, work: Promise<unknown>): Promise<boolean> {
  const ended = new AbortController();
  await Promise.race([work.finally(() => ended.abort()), sleep(clock, limitMs, ended.signal)]);
  return ended.signal.aborted;
}
