import { rivalry, sandboxReceive, type Source } from "../../adapters/index.ts";
import { addToGroup, groupBy } from "../../base/index.ts";
import type { Application, ReceiveLocation, ReceivePort } from "../application.ts";
import { withRecognition } from "../orchestrations/bpel-processes.ts";
import { defaultHost, locationSchema, receivePortSchema } from "../settings/schema.ts";
import { withoutEntriesOf, type Setting } from "../settings/setting.ts";
import { readWithAdapter } from "./endpoints.ts";
import { compileMaps, compilePipelines, refuseReplySettings, type PortMaps } from "./port-pipelines.ts";
import { compileSchedule } from "./schedules.ts";
import type { Scope } from "./scope.ts";
import { operationsAt } from "./surroundings.ts";
import { unitsOf, type Unit } from "./unit.ts";

/** An enabled location, with what other ports must know of it. */
export interface Listener {
  readonly port: string;
  readonly location: ReceiveLocation;
  readonly source: Source | undefined;
  /** How long a caller waits for its reply. */
  readonly waitMs: number | undefined;
}

type Bindings = Pick<Application, "orchestrations" | "portBindings">;

export class ReceivePortCompiler {
  readonly listeners: Listener[] = [];
  /** No location has been left out. */
  complete = true;
  readonly #scope: Scope;
  /** By receive port. Each has only its own, so that no port costs a search through all. */
  readonly #bindings = new Map<string, Bindings>();
  readonly #portsByLocation = new Map<string, string>();
  readonly #bySource = new Map<string, Listener[]>();

  constructor(scope: Scope, bindings: Bindings) {
    this.#scope = scope;
    const byName = new Map(bindings.orchestrations.map((bound) => [bound.orchestration.name, bound]));
    for (const [port, portBindings] of groupBy(bindings.portBindings, ({ boundTo }) => boundTo)) {
      const orchestrations = [...new Set(portBindings.flatMap(({ owner }) => byName.get(owner) ?? []))];
      this.#bindings.set(port, { orchestrations, portBindings });
    }
  }

  async compile(settings: Setting): Promise<ReceivePort[]> {
    const ports = [];
    for (const unit of unitsOf(settings, "receivePorts", "Receive port")) ports.push(await this.#port(unit));
    return ports.filter((port) => port !== undefined);
  }

  async #port(unit: Unit): Promise<ReceivePort | undefined> {
    const port = unit.read(receivePortSchema, withoutEntriesOf(unit.setting, ["locations"]));
    const twoWay = unit.flag("twoWay") === true;
    if (!twoWay) refuseReplySettings(unit);
    const maps = await compileMaps(unit, port, this.#scope);
    const units = unitsOf(unit.setting, "locations", "Receive location");
    const runs = this.#scope.verdicts.admit(unit, units.some(isEnabled));
    const locations = units.flatMap((location) => this.#location(location, unit.name, twoWay, maps) ?? []);
    this.complete &&= runs && locations.length === units.length;
    if (port === undefined || !runs) return undefined;
    return {
      name: unit.name,
      twoWay,
      routeFailedMessages: port.routeFailedMessages,
      trackBodies: port.trackBodies,
      trackProperties: port.trackProperties,
      // Nobody logs in to a sandbox's folders.
      unknownSenders: port.unknownSenders === "accept" || this.#scope.sandbox ? undefined : port.unknownSenders,
      locations,
    };
  }

  #location(unit: Unit, portName: string, twoWay: boolean, portMaps: PortMaps): ReceiveLocation | undefined {
    const scope = this.#scope;
    const { sandbox } = scope;
    const bindings = this.#bindings.get(portName) ?? { orchestrations: [], portBindings: [] };
    const facts = { direction: "receive", twoWay, operations: operationsAt(portName, bindings) } as const;
    const { port: settings, adapter } = readWithAdapter(unit, locationSchema, facts, scope);
    const endpoint =
      sandbox === undefined ? adapter?.definition.endpoint(adapter.settings) : sandboxReceive(sandbox, unit.name);
    const isWeb = endpoint === undefined || endpoint.route !== undefined;
    const host = sandbox === undefined ? scope.hosts.assign(unit, "receive", isWeb) : defaultHost;
    if (!twoWay) refuseReplySettings(unit);
    const pipelines = settings && compilePipelines(unit, { ...settings, portMaps }, "receive", scope);
    const schedule = compileSchedule(unit, settings?.schedule, scope);
    const enabled = sandbox !== undefined || isEnabled(unit);
    const ownSource = adapter?.definition.source?.(adapter.settings, scope.baseFolder);
    const source = enabled ? ownSource : undefined;
    this.#checkRivals(unit, portName, source);
    const issueTickets = sandbox === undefined && settings?.issueTickets === true;
    if (issueTickets && !scope.hosts.all.some(({ name, trusted }) => name === host && trusted)) {
      const message = `Only a trusted host may publish a ticket. Give host "${host}" \`trusted: true\` under \`hosts\`.`;
      unit.add({
        code: "host.untrusted",
        kind: "warning",
        needsOverlay: true,
        message,
        ...unit.placeOf("issueTickets"),
      });
    }
    if (!scope.verdicts.admit(unit, enabled) || !settings || !endpoint || !pipelines) return undefined;

    const location = {
      name: unit.name,
      enabled,
      host,
      endpoint,
      pipelines: { ...pipelines, receive: withRecognition(pipelines.receive, portName, bindings) },
      source: sandbox === undefined ? ownSource : undefined,
      ordered: settings.ordered,
      issueTickets,
      schedule,
    };
    const timeout = adapter?.settings["replyTimeout"];
    const listener = {
      port: portName,
      location,
      source,
      waitMs: twoWay && typeof timeout === "number" ? timeout : undefined,
    };
    if (enabled) this.listeners.push(listener);
    if (source) addToGroup(this.#bySource, source.place, listener);
    return location;
  }

  #checkRivals(unit: Unit, portName: string, source: Source | undefined): void {
    const otherPort = this.#portsByLocation.get(unit.name);
    if (otherPort === undefined) this.#portsByLocation.set(unit.name, portName);
    else unit.report("invalid", "port.name-taken", `Receive port "${otherPort}" has a location of the same name.`);
    if (source === undefined) return;
    for (const other of this.#bySource.get(source.place) ?? []) {
      const problem = rivalry(source, other.source!, other.location.name);
      if (problem) unit.report(problem.kind, problem.code, problem.message);
    }
  }
}

function isEnabled(location: Unit): boolean {
  return location.flag("enabled") !== false;
}
