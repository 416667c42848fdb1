import { partKey, type Application, type Footprint, type Installed, type PortState } from "../applications/index.ts";
import type { WaybillError } from "../base/index.ts";
import type { Interfaces, Subscribers as InstanceSubscribers } from "../instances/index.ts";
import type { Party } from "../parties/index.ts";
import type { LocationStatus, Subscribers as PortSubscribers } from "../ports/index.ts";

/** An application as a deployment records it. */
export interface Recorded extends Installed {
  readonly facts: Interfaces & { readonly parties: readonly Party[]; readonly sensitive: readonly string[] };
}

/** An application that this node cannot load. The node runs none of it, but still queues its messages. */
export interface Absence extends Recorded {
  readonly footprint: Footprint;
  readonly cause: WaybillError;
}

/** What the other applications share with an absent one, as an application with no parts. */
export function shellOf({ name, outline, facts, footprint }: Absence, loaded: Application): Application {
  return {
    name,
    baseFolder: loaded.baseFolder,
    receivePorts: [],
    sendPorts: [],
    sendPortGroups: [],
    orchestrations: [],
    portBindings: facts.portBindings,
    hosts: outline.hosts,
    parties: facts.parties.map((party) => ({ ...party, storable: party })),
    sensitiveProperties: new Set(facts.sensitive),
    limits: loaded.limits,
    tracking: { keepMs: footprint.keepMs },
    throttling: loaded.throttling,
  };
}

/** Everything that subscribes in a deployment, whether this node runs it or not. */
export function subscribersOf(loaded: Application, absent: readonly Absence[]): PortSubscribers & InstanceSubscribers {
  const all = [loaded, ...absent.map(recordedSubscribers)];
  return {
    sendPorts: all.flatMap(({ sendPorts }): PortSubscribers["sendPorts"] => sendPorts),
    sendPortGroups: all.flatMap(({ sendPortGroups }) => sendPortGroups),
    orchestrations: all.flatMap(({ orchestrations }): InstanceSubscribers["orchestrations"] => orchestrations),
  };
}

function recordedSubscribers({ outline, states, facts, footprint }: Absence): PortSubscribers & InstanceSubscribers {
  const current = new Map(outline.parts.map((part) => [partKey(part), states[partKey(part)] ?? part.state]));
  const stateOf = (part: Parameters<typeof partKey>[0]): PortState => current.get(partKey(part)) as PortState;
  return {
    sendPorts: footprint.sendPorts.map((one) => ({ ...one, state: stateOf({ kind: "sendPort", name: one.name }) })),
    sendPortGroups: footprint.sendPortGroups.map((one) => ({
      ...one,
      state: stateOf({ kind: "sendPortGroup", name: one.name }),
    })),
    orchestrations: facts.contracts.map((orchestration) => ({
      orchestration,
      state: stateOf({ kind: "orchestration", name: orchestration.name }),
    })),
  };
}

export function describeAbsence({ name, cause }: Absence): string {
  return `This node cannot run ${name}, whose messages wait. ${cause.message}`;
}

/** The locations that would be receiving. */
export function failingLocations(
  absence: Absence,
  runsHost: (name: string) => boolean,
): (LocationStatus & { readonly name: string })[] {
  const { outline, states, cause } = absence;
  return outline.parts
    .filter((part) => (states[partKey(part)] ?? part.state) === "enabled" && runsHost(part.host!))
    .map(({ name }) => ({ name, state: "failing", code: cause.code, reason: describeAbsence(absence) }));
}
