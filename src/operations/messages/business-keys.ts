// The keys that people know a message by.
import { z } from "zod";
import type { Store } from "../../messagebox/index.ts";
import { keysOfMessage, readTracked, startersOf, type TrackedMessage } from "../../tracking/index.ts";
import { propertyFilter } from "./discretion.ts";

export const businessKey = z.object({ name: z.string(), value: z.string() });

type BusinessKey = z.output<typeof businessKey>;

export function businessKeysOf(message: TrackedMessage): BusinessKey[] {
  return keysOfMessage(message).map(([name, values]) => ({ name, value: values.join(", ") }));
}

export async function withoutSensitive(store: Store): Promise<(message: TrackedMessage) => TrackedMessage> {
  const shown = await propertyFilter(store);
  return (message) => ({
    ...message,
    promoted: shown(Object.entries(message.promoted ?? {})),
    tracked: shown(Object.entries(message.tracked ?? {})),
  });
}

/** For each id, the keys of that message or, for an orchestration's instance, of the message that started it. */
export async function keysOfEach(store: Store, ids: readonly string[]): Promise<BusinessKey[][]> {
  const starters = await startersOf(store.database, ids);
  const discreet = await withoutSensitive(store);
  const messages = await readTracked(store.database, [...new Set(starters)]);
  const keys = new Map(messages.map((message) => [message.id, businessKeysOf(discreet(message))]));
  return starters.map((id) => keys.get(id) ?? []);
}
