import type { Clock, NewId } from "../base/index.ts";
import { Draft } from "./draft.ts";
import { isSendQueue, parseQueue, queueOf } from "./queues.ts";
import { deliveryId, type Delivery } from "./records.ts";
import type { Store } from "./store.ts";

export interface Intervention {
  readonly action: "resume" | "terminate";
  /** Who asked. It is written to tracking. */
  readonly by: string;
  /** Send it even if its port is stopped or outside its service window. */
  readonly urgent?: boolean;
}

export type InterventionResult = "done" | "ended" | "in-progress" | "not-first";

export const interventionsPerBatch = 500;

/** Resumes or terminates deliveries in one commit, beside any running nodes. Results are in the order given. */
export async function intervene(
  { store, clock, newId }: { store: Store; clock: Clock; newId: NewId },
  deliveries: readonly Delivery[],
  intervention: Intervention,
): Promise<InterventionResult[]> {
  let results: InterventionResult[] = [];
  let queues: Iterable<string> = [];
  const subscriptions = new Set(deliveries.flatMap(subscriptionsOf));
  const keys = new Set(deliveries.flatMap(({ key }) => key ?? []));
  const lanes = new Set(deliveries.flatMap(({ lane }) => lane ?? []));
  await store.commit({
    locks: { keys: [...keys], subscriptions: [...subscriptions], lanes: [...lanes], deliveries },
    decide(locked) {
      const draft = new Draft(locked, { now: clock.now(), newId, leaseFor: () => null });
      const current = new Map(locked.deliveries.map((delivery) => [deliveryId(delivery), delivery]));
      results = deliveries.map(deliveryId).map((id) => {
        const delivery = current.get(id);
        current.delete(id);
        if (!delivery) return "ended";
        // An instance that has moved on since it was listed has keys that are not locked.
        return subscriptionsOf(delivery).every((key) => subscriptions.has(key))
          ? apply(draft, delivery, intervention)
          : "in-progress";
      });
      queues = draft.due;
      return draft.changes([]);
    },
  });
  store.notify(queues);
  return results;
}

function subscriptionsOf({ progress }: Delivery): readonly string[] {
  return progress?.instance?.keys ?? [];
}

function apply(draft: Draft, delivery: Delivery, { action, by, urgent }: Intervention): InterventionResult {
  if (draft.isInProgress(delivery)) return "in-progress";
  const queue = parseQueue(delivery.queue);
  if (action === "terminate") draft.end(delivery);
  else if (!draft.isFirst(delivery)) return "not-first";
  else draft.release(delivery, urgent && isSendQueue(queue) ? queueOf("urgent", queue.service) : delivery.queue);
  const kind = action === "terminate" ? "terminated" : "resumed";
  draft.events.push({ messageId: delivery.messageId, kind, service: queue.service, detail: { by } });
  return "done";
}
