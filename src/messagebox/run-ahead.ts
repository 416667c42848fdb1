import type { Clock } from "../base/index.ts";
import type { BatchPlan } from "./batch-plan.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Draft } from "./draft.ts";
import type { Lease } from "./step.ts";

// The batch holds its locks meanwhile.
const longestRunMs = 20;

/**
 * Settles, in the commit that makes them, the leases whose consumers can tell the outcome from memory. A message and the
 * step that takes it then cost one commit, and what only passes between them is never written. Gives the leases that
 * are left to run.
 */
export async function runAhead(draft: Draft, plan: BatchPlan, dispatcher: Dispatcher, clock: Clock): Promise<Lease[]> {
  const left: Lease[] = [];
  let { now } = draft;
  for (const lease of draft.takeLeases()) {
    const foreseen = !plan.isFull && now < draft.now + longestRunMs ? dispatcher.foresee(lease, now) : undefined;
    const step = foreseen && (await foreseen);
    if (foreseen) now = clock.now();
    if (!step) left.push(lease);
    else if (!plan.takeOn(step)) left.push({ ...lease, foreseen: step });
    else if (draft.apply(step)) left.push(lease);
  }
  return left;
}
