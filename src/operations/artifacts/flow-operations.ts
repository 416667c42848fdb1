import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { partKey, type Application, type PartKind } from "../../applications/index.ts";
import type { Test } from "../../messages/index.ts";
import { subscribersOf } from "../messages/explain-routing.ts";
import { withLoaded } from "./loaded.ts";
import { deployedApplications, findApplication } from "../manifest.ts";
import { defineOperation } from "../operation.ts";
import { label } from "../shapes.ts";

const end = z.string().describe("A part as `kind:name`, `box` for the message box as a whole, or `alerts`.");
const way = z.object({ from: end, to: end });

type Way = z.output<typeof way>;

const box = "box";

/** The properties by which a filter says where its messages come from. */
const origins = new Map<string, PartKind>([
  ["BTS.ReceivePortName", "receivePort"],
  ["BTS.SPName", "sendPort"],
]);

export const showFlow = defineOperation({
  name: "applications.flow",
  summary: "Say which ways messages can take between an application's ports and orchestrations.",
  route: "GET /applications/:name/flow",
  roles: audiences.staff,
  input: z.object({ name: label }),
  output: z.object({ items: z.array(way) }),
  audit: false,
  async run({ name }, context) {
    const all = await deployedApplications(context.store);
    const items = await withLoaded(context, findApplication(all, name), all, ({ application }) => waysIn(application));
    return { items: [...new Map(items.map((one) => [JSON.stringify(one), one])).values()] };
  },
});

const key = (kind: PartKind, name: string): string => partKey({ kind, name });

function waysIn(application: Application): Way[] {
  const { receivePorts, sendPortGroups, portBindings, alerts = [], alertSubscribers } = application;
  const ways = [
    ...receivePorts.flatMap(({ name, locations }) =>
      locations.map((one) => ({ from: key("receiveLocation", one.name), to: key("receivePort", name) })),
    ),
    ...subscribersOf(application).flatMap(({ kind, name, filter }) => {
      const to = key(kind === "activation" || kind === "correlation" ? "orchestration" : kind, name);
      return filter.map((tests) => ({ from: originOf(tests, application), to }));
    }),
    ...application.orchestrations.flatMap(({ orchestration: { name, ports } }) =>
      portBindings
        .filter((bound) => bound.kind !== "receive port")
        .filter((bound) => ports.some((port) => port.owner === bound.owner && port.name === bound.name))
        .map(({ kind, boundTo }) => ({
          from: key("orchestration", name),
          to: key(kind === "group" ? "sendPortGroup" : "sendPort", boundTo),
        })),
    ),
    ...sendPortGroups.flatMap(({ name, members }) =>
      members.map((member) => ({ from: key("sendPortGroup", name), to: key("sendPort", member) })),
    ),
    ...[...alerts.flatMap(({ notify }) => notify), ...(alertSubscribers ? [alertSubscribers] : [])].map(({ port }) => ({
      from: "alerts",
      to: key("sendPort", port),
    })),
  ];
  const intoBox = [
    ...application.orchestrations
      .filter(({ orchestration }) =>
        orchestration.ports.some((one) => one.binding === "direct" && one.direction === "send"),
      )
      .map(({ orchestration }) => key("orchestration", orchestration.name)),
    // Whatever comes in may match a filter that names no port.
    ...(ways.some(({ from }) => from === box) ? receivePorts.map(({ name }) => key("receivePort", name)) : []),
  ];
  return [...ways, ...intoBox.map((from) => ({ from, to: box }))];
}

function originOf(tests: readonly Test[], { receivePorts, sendPorts }: Application): string {
  const test = tests.find(({ property, operator }) => operator === "==" && origins.has(property));
  if (!test) return box;
  const kind = origins.get(test.property)!;
  const wanted = String(test.value);
  // A filter compares in any letter case.
  const port = (kind === "receivePort" ? receivePorts : sendPorts).find(
    ({ name }) => name.toLowerCase() === wanted.toLowerCase(),
  );
  return key(kind, port?.name ?? wanted);
}
