import { mergeDefinitions, Monitoring } from "../bam/index.ts";
import type { Alert } from "../tracking/index.ts";
import type { Application, Host, PortState } from "./application.ts";
import { partKey, type PartKind, type States } from "./outline.ts";
import type { Installed } from "./releases.ts";

/** The application as operators have started and stopped its parts. */
export function withStates(
  application: Application,
  states: States,
  breakpoints: Installed["breakpoints"] = {},
): Application {
  const stateOf = (kind: PartKind, name: string, configured: PortState): PortState =>
    (states[partKey({ kind, name })] as PortState | undefined) ?? configured;
  const isEnabled = (name: string, configured: boolean): boolean => {
    const state = states[partKey({ kind: "receiveLocation", name })];
    return state === undefined ? configured : state === "enabled";
  };
  return {
    ...application,
    receivePorts: application.receivePorts.map((port) => ({
      ...port,
      locations: port.locations.map((one) => ({ ...one, enabled: isEnabled(one.name, one.enabled) })),
    })),
    sendPorts: application.sendPorts.map((one) => ({ ...one, state: stateOf("sendPort", one.name, one.state) })),
    sendPortGroups: application.sendPortGroups.map((one) => ({
      ...one,
      state: stateOf("sendPortGroup", one.name, one.state),
    })),
    orchestrations: application.orchestrations.map((one) => ({
      ...one,
      state: stateOf("orchestration", one.orchestration.name, one.state),
      breakpoints: Object.hasOwn(breakpoints, one.orchestration.name)
        ? breakpoints[one.orchestration.name]!
        : one.breakpoints,
    })),
  };
}

/** The applications of a store as the one that a node runs. The first, the default, says when the node pushes back. */
export function mergeApplications(all: readonly Application[]): Application {
  const first = all[0]!;
  if (all.length === 1) return first;
  const portBindings = all.flatMap((application) => application.portBindings);
  const parties = all.flatMap((application) => application.parties ?? []);
  const monitors = all.flatMap((application) => application.bam ?? []);
  const bam = new Monitoring(
    mergeDefinitions(monitors.map(({ definitions }) => definitions)),
    monitors.flatMap(({ points }) => points),
  );
  const atHome = <Part>(partsOf: (application: Application) => readonly Part[]): (Part & { home: Application })[] =>
    all.flatMap((application) => {
      // An orchestration may call one of another application.
      const home = { ...application, portBindings, parties, bam };
      return partsOf(application).map((part) => ({ ...part, home }));
    });
  return {
    ...first,
    name: all.map(({ name }) => name).join(", "),
    receivePorts: atHome(({ receivePorts }) => receivePorts),
    sendPorts: atHome(({ sendPorts }) => sendPorts),
    sendPortGroups: all.flatMap(({ sendPortGroups }) => sendPortGroups),
    orchestrations: atHome(({ orchestrations }) => orchestrations),
    portBindings,
    parties,
    bam,
    hosts: [...new Map<string, Host>(all.flatMap(({ hosts }) => hosts.map((host) => [host.name, host]))).values()],
    sensitiveProperties: new Set(all.flatMap(({ sensitiveProperties }) => [...sensitiveProperties])),
    alerts: alertsOf(all),
    alertSubscribers: all.find(({ alertSubscribers }) => alertSubscribers)?.alertSubscribers,
    tracking: { keepMs: Math.max(...all.map(({ tracking }) => tracking.keepMs)) },
  };
}

/** A name that an earlier application has too is told apart by its own. */
function alertsOf(all: readonly Application[]): Alert[] {
  const byName = new Map<string, Alert>();
  for (const { name: application, alerts = [] } of all) {
    for (const alert of alerts) {
      const name = byName.has(alert.name) ? `${alert.name} (${application})` : alert.name;
      byName.set(name, { ...alert, name });
    }
  }
  return [...byName.values()];
}
