import type { Clock, NewId } from "../base/index.ts";
import type { Message } from "../messages/index.ts";
import { netActivityChanges, type ActivityChange } from "./activities.ts";
import { Draft } from "./draft.ts";
import { isSendQueue, parseQueue, queueOf } from "./queues.ts";
import { deliveryId, type Delivery } from "./records.ts";
import type { Store } from "./store.ts";

export interface Intervention {
  readonly action: "resume" | "suspend" | "terminate";
  /** Who asked. It is written to tracking. */
  readonly by: string;
  /** Send it even if its port is stopped or outside its service window. */
  readonly urgent?: boolean;
}

interface Surroundings {
  readonly store: Store;
  readonly clock: Clock;
  readonly newId: NewId;
}

export type InterventionResult = "done" | "ended" | "in-progress" | "not-first";

export const interventionsPerBatch = 500;

/** Resumes, suspends or terminates deliveries in one commit, beside any running nodes. Results are in the order given. */
export async function intervene(
  { store, clock, newId }: Surroundings,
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

export interface Substitute {
  readonly original: Message;
  /** Its bodies are in memory, or are those of the original. */
  readonly message: Message;
  readonly queue: string;
  readonly by: string;
}

/** Puts a new message in the place of a suspended one, and gives its id. Undefined if that is no longer suspended there. */
export async function substitute(
  { store, clock, newId }: Surroundings,
  listed: Delivery,
  { original, message, queue, by }: Substitute,
): Promise<string | undefined> {
  const { messageId: from, key, lane } = listed;
  const { service } = parseQueue(listed.queue);
  let messageId: string | undefined;
  await store.commit({
    locks: {
      keys: key === null ? [] : [key],
      subscriptions: [],
      lanes: lane === null ? [] : [lane],
      deliveries: [listed],
    },
    decide(locked) {
      const draft = new Draft(locked, { now: clock.now(), newId, leaseFor: () => null });
      const [delivery] = locked.deliveries;
      messageId = undefined;
      if (!delivery?.reason || delivery.queue !== listed.queue || delivery.lane !== lane) return draft.changes([]);
      messageId = newId();
      // The original goes with its last delivery, so a copy stays, for as long as tracking does, to show what was changed.
      const copyId = newId();
      message.context.write("BTS.MessageID", messageId);
      draft.addMessage(messageId, message, false);
      draft.addMessage(copyId, original, true);
      draft.replace(delivery, messageId, queue);
      draft.events.push(
        { messageId: from, kind: "repaired", service, detail: { by, as: messageId, original: copyId } },
        { messageId, kind: "published", service, detail: { from, by } },
        { messageId: copyId, kind: "repaired", service, detail: { from, by } },
      );
      return draft.changes([]);
    },
  });
  store.notify([queue]);
  return messageId;
}

function subscriptionsOf({ progress }: Delivery): readonly string[] {
  return progress?.instance?.keys ?? [];
}

function apply(draft: Draft, delivery: Delivery, { action, by, urgent }: Intervention): InterventionResult {
  if (draft.isInProgress(delivery)) return "in-progress";
  const queue = parseQueue(delivery.queue);
  if (action === "terminate") draft.end(delivery);
  else if (!draft.isFirst(delivery)) return "not-first";
  else if (action === "suspend") {
    if (delivery.reason === null) draft.hold(delivery, { code: "operator.suspended", reason: `${by} suspended it.` });
    return "done";
  } else draft.release(delivery, urgent && isSendQueue(queue) ? queueOf("urgent", queue.service) : delivery.queue);
  const kind = action === "terminate" ? "terminated" : "resumed";
  const activities = action === "terminate" ? delivery.progress?.instance?.ifTerminated : undefined;
  draft.events.push({ messageId: delivery.messageId, kind, service: queue.service, activities, detail: { by } });
  return "done";
}

/** Stores what another program reports to BAM, in a commit of its own. */
export function commitActivities(
  { store, clock, newId }: Surroundings,
  activities: readonly ActivityChange[],
): Promise<void> {
  return store.commit({
    locks: { keys: [], subscriptions: [], lanes: [], deliveries: [] },
    decide: (locked) => ({
      ...new Draft(locked, { now: clock.now(), newId, leaseFor: () => null }).changes([]),
      activities: netActivityChanges([{ activities }]),
    }),
  });
}
