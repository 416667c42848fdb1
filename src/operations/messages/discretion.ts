// What each caller is shown of a message. Only administrators see its properties, and nobody sees the sensitive ones.
import { seesContent, type Caller } from "../../access/index.ts";
import { shownProperty } from "../../adapters/index.ts";
import { withoutValues, type Store, type TrackingEvent } from "../../messagebox/index.ts";
import type { PropertyValue } from "../../messages/index.ts";
import type { Instance } from "./instances.ts";
import { currentManifest } from "../manifest.ts";

export type Properties = Record<string, PropertyValue>;

/** The facts of an event that tell its way, and nothing of its content. A fact that is not named here is hidden. */
const factsOfTheWay = new Set(
  "as attempt attempts by code documents first from last original reason reply sent sequence shapes took type".split(
    " ",
  ),
);

export function shownReason(reason: string, caller: Caller): string {
  return seesContent(caller) ? reason : withoutValues(reason);
}

export function shownInstance<T extends Instance>(instance: T, caller: Caller): T {
  return { ...instance, reason: instance.reason && shownReason(instance.reason, caller) };
}

/** Gives a function that leaves the secrets out of a list of properties. */
export async function propertyFilter(
  store: Store,
): Promise<(properties: Iterable<readonly [string, PropertyValue]>) => Properties> {
  // Of every deployment, since the message may be older than the current one.
  const sensitive = new Set((await currentManifest(store))?.sensitive);
  return (properties) =>
    Object.fromEntries(
      [...properties]
        .filter(([key]) => !sensitive.has(key))
        .map(([key, value]) => [key, typeof value === "string" ? shownProperty(key, value) : value]),
    );
}

export function shownFacts({ detail }: TrackingEvent, caller: Caller): TrackingEvent["detail"] {
  if (!detail || seesContent(caller)) return detail;
  const facts = Object.entries(detail).filter(([name]) => factsOfTheWay.has(name));
  return Object.fromEntries(
    facts.map(([name, value]) => [name, name === "reason" ? withoutValues(String(value)) : value]),
  );
}
