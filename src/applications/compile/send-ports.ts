import { dynamicEndpoints, faultsOfFixed, sandboxSend } from "../../adapters/index.ts";
import type { Ordering, PortState, SendPort, SendPortGroup, Transport } from "../application.ts";
import {
  defaultHost,
  groupSchema,
  sendPortSchema,
  transportSchema,
  type SendPortSettings,
  type TransportSettings,
} from "../settings/schema.ts";
import { childOf, entriesOf, keepEntries, textOf } from "../settings/setting.ts";
import { suggestion } from "../settings/suggest.ts";
import { affiliateLogin } from "./affiliate-login.ts";
import { readWithAdapter, type Configured } from "./endpoints.ts";
import { compileMaps, compilePipelines, refuseReplySettings } from "./port-pipelines.ts";
import { compileSchedule } from "./schedules.ts";
import type { Scope } from "./scope.ts";
import { surroundingsOf } from "./surroundings.ts";
import { Unit } from "./unit.ts";

export async function compileSendPort(whole: Unit, scope: Scope): Promise<SendPort | undefined> {
  const twoWay = whole.flag("twoWay") === true;
  const unit = new Unit(
    whole.name,
    whole.title,
    keepEntries(whole.setting, (key) => key !== "backup"),
  );
  const { port, adapter } =
    unit.flag("dynamic") === true
      ? { port: readDynamic(unit), adapter: undefined }
      : readWithAdapter(unit, sendPortSchema, { direction: "send", twoWay }, scope);
  const filter = scope.properties.filterOf(unit);
  const host = scope.sandbox === undefined ? scope.hosts.assign(unit, "send", false) : defaultHost;
  if (!twoWay) refuseReplySettings(unit);
  const portMaps = await compileMaps(unit, port, scope);
  const primary = port && compileTransport(unit, port, adapter, scope);
  const pipelines = port && compilePipelines(unit, { ...port, portMaps }, "send", scope);
  const ordering = port && orderingOf(unit, port, scope);
  whole.findings.push(...unit.findings);
  const backup = compileBackup(whole, twoWay, scope);
  if (!scope.verdicts.admit(whole, isEnlisted(whole)) || !port || !primary || !pipelines) return undefined;

  const { routeFailedMessages, trackBodies, trackProperties, priority, concurrency } = port;
  const state = stateIn(scope, port.state);
  return {
    name: unit.name,
    twoWay,
    routeFailedMessages,
    trackBodies,
    trackProperties,
    state,
    host,
    filter,
    priority,
    primary,
    backup,
    pipelines,
    ordering,
    concurrency,
  };
}

/** `ports` holds every send port's name, with the port if it can run. */
export function compileGroup(
  unit: Unit,
  ports: ReadonlyMap<string, SendPort | undefined>,
  scope: Scope,
): SendPortGroup | undefined {
  const group = unit.read(groupSchema);
  const filter = scope.properties.filterOf(unit);
  if (ports.has(unit.name)) unit.report("invalid", "port.name-taken", "A send port has the same name.");
  const borrowed = entriesOf(childOf(scope.library.referenced, "sendPorts"));
  for (const [index, member] of (group?.members ?? []).entries()) {
    if (!ports.has(member) && !borrowed.has(member))
      unit.report(
        "invalid",
        "group.unknown-member",
        `There is no send port "${member}".${suggestion(member, [...ports.keys()])}`,
        "members",
        index,
      );
  }
  const members = [...new Set(group?.members)].filter((member) => ports.get(member) ?? borrowed.has(member));
  if (isEnlisted(unit) && group?.members.every((member) => ports.get(member)?.state === "unenlisted"))
    unit.report("warning", "group.no-members", "It has no enlisted member, so it sends nothing.", "members");
  if (!scope.verdicts.admit(unit, isEnlisted(unit)) || !group) return undefined;
  return { name: unit.name, state: stateIn(scope, group.state), filter, members };
}

function isEnlisted(unit: Unit): boolean {
  return textOf(unit.setting, "state") !== "unenlisted";
}

function stateIn(scope: Scope, state: PortState): PortState {
  return scope.sandbox === undefined ? state : "started";
}

function readDynamic(unit: Unit): SendPortSettings | undefined {
  const port = unit.read(sendPortSchema);
  if (port?.adapter !== undefined)
    unit.report(
      "invalid",
      "port.dynamic",
      "A dynamic port takes no `adapter`: each message's address chooses one.",
      "adapter",
    );
  if (port?.affiliateApplication !== undefined)
    unit.report("invalid", "port.dynamic", "A dynamic port cannot log in through SSO.", "affiliateApplication");
  return port;
}

function compileTransport(
  unit: Unit,
  settings: TransportSettings & Partial<Pick<SendPortSettings, "dynamic" | "adapters">>,
  adapter: Configured<"send"> | undefined,
  scope: Scope,
): Transport | undefined {
  const schedule = compileSchedule(unit, settings.schedule, scope);
  if (settings.adapters) {
    const faults = settings.dynamic ? faultsOfFixed(scope.adapters, settings.adapters) : ["It needs `dynamic: true`."];
    for (const fault of faults) unit.report("invalid", "port.adapters", fault, "adapters");
  }
  const isFromEnvironment = (key: string): boolean => childOf(unit.setting, key)?.filled === true;
  const real = (): Transport["endpoint"] | undefined =>
    settings.dynamic
      ? dynamicEndpoints(scope.adapters, settings.adapters, surroundingsOf(scope, unit.placeOf().file ?? ""))
      : adapter?.definition.endpoint(adapter.settings, isFromEnvironment);
  const endpoint = scope.sandbox === undefined ? real() : sandboxSend(scope.sandbox, unit.name);
  const login = affiliateLogin(settings.affiliateApplication, adapter?.settings, (withLogin) =>
    adapter!.definition.endpoint(withLogin, isFromEnvironment),
  );
  return (
    endpoint && {
      endpoint,
      login,
      retry: { count: settings.retry.count, intervalMs: settings.retry.interval },
      schedule,
    }
  );
}

function compileBackup(port: Unit, twoWay: boolean, scope: Scope): Transport | undefined {
  const setting = childOf(port.setting, "backup");
  if (setting === undefined || setting.value === null) return undefined;
  const unit = new Unit(port.name, `${port.title}, backup`, setting);
  const { port: settings, adapter } = readWithAdapter(unit, transportSchema, { direction: "send", twoWay }, scope);
  const transport = settings && compileTransport(unit, settings, adapter, scope);
  port.findings.push(...unit.findings);
  return scope.sandbox === undefined ? transport : undefined;
}

function orderingOf(unit: Unit, { ordered }: SendPortSettings, scope: Scope): Ordering | undefined {
  if (typeof ordered === "boolean") return ordered ? { by: undefined, stopOnFailure: true } : undefined;
  const { by, stopOnFailure } = ordered;
  const from = unit.placeOf("ordered", "by").file ?? "";
  return { by: by && unit.attempt(["ordered", "by"], () => scope.properties.find(by, from).key), stopOnFailure };
}
