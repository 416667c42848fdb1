import type { Application, SubscribingPort } from "../applications/index.ts";
import { keyOf, queueOf, SubscriptionIndex, type Routes, type Subscription, type Target } from "../messagebox/index.ts";
import { comparable, type Context, type Filter } from "../messages/index.ts";
import { answeredToken, guidOf, sessionOfToken } from "./port-properties.ts";

export interface Subscribers extends Pick<Application, "sendPortGroups"> {
  readonly sendPorts: readonly SubscribingPort[];
}

type Subscriber = readonly ((context: Context) => Target)[];

/** Adds, to those of orchestrations, the subscriptions of send ports, of groups and of callers that wait for replies. */
export function compileRoutes(
  { sendPorts, sendPortGroups }: Subscribers,
  version: number,
  matchInstances: Routes["match"],
): Routes {
  const enlisted = new Map(sendPorts.filter(({ state }) => state !== "unenlisted").map((port) => [port.name, port]));
  const subscriptions: Subscription<Subscriber>[] = [];
  for (const port of enlisted.values()) {
    const filter = orAddressed(port.filter, "BTS.SPTransportID", guidOf("transport", port.name));
    subscriptions.push({ filter, subscriber: [targetFor(port, queueOf("send", port.name))] });
  }
  for (const { name, state, filter, members } of sendPortGroups) {
    if (state === "unenlisted") continue;
    const subscriber = members
      .flatMap((member) => enlisted.get(member) ?? [])
      .map((port) =>
        targetFor(port, state === "started" ? queueOf("send", port.name) : queueOf("held", port.name, name)),
      );
    subscriptions.push({ filter: orAddressed(filter, "BTS.SPGroupID", guidOf("group", name)), subscriber });
  }
  const index = new SubscriptionIndex(subscriptions);
  return {
    version,
    match(context) {
      const targets = [...matchInstances(context)];
      for (const subscriber of index.match(context)) for (const target of subscriber) targets.push(target(context));
      const token = answeredToken(context);
      if (token !== undefined) targets.push({ queue: queueOf("reply", sessionOfToken(token)) });
      return targets;
    },
  };
}

function orAddressed(filter: Filter, property: string, value: string): Filter {
  return [...filter, [{ property, operator: "==", type: "text", value }]];
}

function targetFor({ name, ordering, trackBodies: keep }: SubscribingPort, queue: string): Subscriber[number] {
  const by = ordering?.by;
  if (by === undefined) {
    const target = { queue, keep, key: ordering && keyOf("order", name) };
    return () => target;
  }
  // Messages without the property share one lane.
  return (context) => ({ queue, keep, key: keyOf("order", name, String(comparable(context.text(by) ?? "", "text"))) });
}

/** Every queue that the application would work through if all its ports were started. */
export function queuesOf({ receivePorts, sendPorts, sendPortGroups, orchestrations }: Application): Set<string> {
  const named = (kinds: readonly Parameters<typeof queueOf>[0][], name: string): string[] =>
    kinds.map((kind) => queueOf(kind, name));
  return new Set([
    ...orchestrations.flatMap(({ orchestration }) =>
      named(["start", "instance", "arrival", "unread"], orchestration.name),
    ),
    ...receivePorts.flatMap(({ locations }) => locations.flatMap(({ name }) => named(["receive", "batch"], name))),
    ...sendPorts.flatMap(({ name, twoWay }) =>
      named(twoWay ? ["send", "urgent", "response", "response-batch"] : ["send", "urgent"], name),
    ),
    ...sendPortGroups.flatMap(({ name, members }) => members.map((member) => queueOf("held", member, name))),
  ]);
}
