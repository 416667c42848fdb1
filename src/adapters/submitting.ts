import { backoffMs, sleep } from "../base/index.ts";
import type { ReceiveServices, Submission } from "./adapter.ts";

/**
 * Offers a message until the store has it, and gives false if the location stops first. `submission` makes it afresh for
 * each attempt, with the same receipt. It throws if the message is one that can never be stored.
 */
export async function submitUntilStored(services: ReceiveServices, submission: () => Submission): Promise<boolean> {
  const { clock, signal } = services;
  for (let failures = 1; ; failures++) {
    // The node reports its own trouble with the store.
    const outcome = await services.submit(submission()).catch(() => undefined);
    if (outcome?.status === "refused") throw outcome.error;
    if (outcome) return true;
    await sleep(clock, backoffMs(failures, 50, 5_000), signal);
    if (signal.aborted) return false;
  }
}
