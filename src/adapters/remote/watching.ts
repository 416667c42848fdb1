import { sleep, type Cancel } from "../../base/index.ts";
import type { ReceiveServices } from "../adapter.ts";
import { LoginRefused } from "./faults.ts";

/** A server that is slow to answer must not hold up the node's start, or its stop. */
const patienceMs = 3_000;

/**
 * The `receive` of a location that polls a server. `poll` calls `polled`, which also says that the location is ready,
 * and gives up its connections when `cut` aborts.
 */
export function watchServer(
  pollEveryMs: number,
  poll: (services: ReceiveServices, cut: AbortSignal) => Promise<void>,
): (services: ReceiveServices) => Promise<void> {
  let notBefore: number | undefined;
  return async (services) => {
    const { clock, signal } = services;
    if (notBefore !== undefined) await sleep(clock, Math.max(0, notBefore - clock.now()), signal);
    if (signal.aborted) return;
    const cut = new AbortController();
    const timers: Cancel[] = notBefore === undefined ? [clock.after(patienceMs, () => services.ready())] : [];
    const cutSoon = (): void => void timers.push(clock.after(patienceMs, () => cut.abort()));
    signal.addEventListener("abort", cutSoon);
    notBefore = 0;
    try {
      await poll(services, cut.signal);
    } catch (error) {
      // The engine starts a location again within seconds, and so many wrong logins would lock the account.
      if (error instanceof LoginRefused) notBefore = clock.now() + pollEveryMs;
      throw error;
    } finally {
      signal.removeEventListener("abort", cutSoon);
      for (const cancel of timers) cancel();
      cut.abort();
    }
  };
}
