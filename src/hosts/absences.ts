import { partKey, type Application, type Footprint, type PortState } from "../applications/index.ts";
import type { WaybillError } from "../base/index.ts";
import type { Subscribers as InstanceSubscribers } from "../instances/index.ts";
import { partsOf, type DeployedApplication } from "../operations/index.ts";
import type { LocationStatus, Subscribers as PortSubscribers } from "../ports/index.ts";

/** An application that this node cannot load. The node runs none of it, but still queues its messages. */
export interface Absence extends DeployedApplication {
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

function recordedSubscribers(absence: Absence): PortSubscribers & InstanceSubscribers {
  const { facts, footprint } = absence;
  const current = new Map(partsOf(absence).map((part) => [partKey(part), part.state]));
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
  return partsOf(absence)
    .filter(({ state, host }) => state === "enabled" && runsHost(host!))
    .map(({ name }) => ({ name, state: "failing", code: absence.cause.code, reason: describeAbsence(absence) }));
}
