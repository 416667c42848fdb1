import type { Cancel } from "../../base/index.ts";
import type { ReceiveServices } from "../adapter.ts";

/** A server that is slow to answer must not hold up the node's start, or its stop. */
const patienceMs = 3_000;

/**
 * The `receive` of a location that polls a server. `poll` calls `polled`, which also says that the location is ready,
 * and gives up its connections when `cut` aborts.
 */
export function watchServer(
  poll: (services: ReceiveServices, cut: AbortSignal) => Promise<void>,
): (services: ReceiveServices) => Promise<void> {
  let hasRun = false;
  return async (services) => {
    const { clock, signal } = services;
    if (signal.aborted) return;
    const cut = new AbortController();
    const timers: Cancel[] = hasRun ? [] : [clock.after(patienceMs, () => services.ready())];
    const cutSoon = (): void => void timers.push(clock.after(patienceMs, () => cut.abort()));
    signal.addEventListener("abort", cutSoon);
    hasRun = true;
    try {
      await poll(services, cut.signal);
    } finally {
      signal.removeEventListener("abort", cutSoon);
      for (const cancel of timers) cancel();
      cut.abort();
    }
  };
}
