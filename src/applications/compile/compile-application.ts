import { basename } from "node:path";
import { builtInAdapters, type Adapter } from "../../adapters/index.ts";
import type { Finding } from "../../base/index.ts";
import { Databases } from "../../databases/index.ts";
import type { Application } from "../application.ts";
import { Exhibits } from "../exhibits.ts";
import { compileBam } from "../bam/compile-bam.ts";
import { deployOrchestrations, type Deployed } from "../orchestrations/deploy-orchestrations.ts";
import { wantedReferences } from "../references.ts";
import { mergeLayers } from "../settings/layers.ts";
import { applicationSchema, generalSchema } from "../settings/schema.ts";
import { entriesOf, keepEntries, withoutEntriesOf, type Setting } from "../settings/setting.ts";
import { loadAdapters } from "./adapters.ts";
import { Advisor } from "./advice.ts";
import { compileAlerts, notifiedPorts } from "./alerts.ts";
import { Hosts } from "./hosts.ts";
import type { Library } from "./library.ts";
import { compileParties } from "./parties.ts";
import { Properties } from "./properties.ts";
import { ReceivePortCompiler } from "./receive-ports.ts";
import type { Scope } from "./scope.ts";
import { compileGroup, compileSendPort } from "./send-ports.ts";
import { Unit, unitsOf } from "./unit.ts";
import { Verdicts, type Purpose } from "./verdicts.ts";

export interface Target {
  readonly purpose: Purpose;
  readonly baseFolder: string;
  readonly sandbox: string | undefined;
}

/** What was written, and what was found in each part of it. */
export interface Review {
  readonly settings: Setting;
  readonly byUnit: Verdicts["byUnit"];
}

/** The settings, with binding files read by these adapters, or else by the built-in ones. */
export type SettingsWith = (adapters?: readonly Adapter[]) => Setting;

const collections = Object.keys(applicationSchema.shape).filter((key) => !(key in generalSchema.shape));

/** The application, with every part of it that can run, and the findings about all its parts. */
export async function compileApplication(
  settingsWith: SettingsWith,
  library: Library,
  { purpose, baseFolder, sandbox }: Target,
): Promise<{ application: Application; findings: Finding[]; review: Review }> {
  const verdicts = new Verdicts(purpose);
  const written = settingsWith();
  const adapters = (library.adapters = await loadAdapters(written, library.userCode, verdicts));
  const settings = adapters.length > builtInAdapters.length ? settingsWith(adapters) : written;
  // Keys that begin with x- are the user's, for YAML anchors.
  const root = new Unit(
    "",
    "The application",
    keepEntries(settings, (key) => !key.startsWith("x-")),
  );
  const general = root.read(applicationSchema, withoutEntriesOf(root.setting, collections)) ?? generalSchema.parse({});
  if (settings.value !== null && entriesOf(settings).size === 0)
    root.report("invalid", "application.empty", "Its settings are empty. `waybill init` shows how they begin.");
  verdicts.admit(root);

  const hosts = new Hosts(
    settings,
    adapters.map(({ name }) => name),
    verdicts,
  );
  await library.declare(settings, verdicts);
  const databases = new Databases(library.databases, { isSandbox: sandbox !== undefined });
  const scope: Scope = {
    databases,
    baseFolder,
    sandbox,
    adapters,
    hosts,
    library,
    properties: new Properties(library),
    verdicts,
  };
  const deployed = await deployOrchestrations(settings, scope);
  const { orchestrations, portBindings, madePorts } = deployed;
  const withMadePorts = settings.value === null ? madePorts : mergeLayers([madePorts, settings]);
  const ports = await compilePorts(withMadePorts, scope, deployed);

  const bam = compileBam(withMadePorts, ports, scope);

  const application = {
    name: general.name ?? basename(baseFolder),
    baseFolder,
    ...ports,
    orchestrations,
    portBindings,
    hosts: hosts.all,
    parties: compileParties(settings, scope),
    databases,
    bam,
    rules: () => library.rules.contents(),
    exhibits: new Exhibits(library),
    sensitiveProperties: scope.properties.sensitive,
    limits: general.limits,
    tracking: { keepMs: general.tracking.keep },
    alerts: compileAlerts(withMadePorts, { ...ports, orchestrations, bam }, scope),
    alertSubscribers: general.alertSubscribers,
    throttling: { memoryBytes: undefined, ...general.throttling },
  };
  return { application, findings: verdicts.findings, review: { settings: withMadePorts, byUnit: verdicts.byUnit } };
}

async function compilePorts(
  settings: Setting,
  scope: Scope,
  { orchestrations, portBindings, namedPorts }: Deployed,
): Promise<Pick<Application, "receivePorts" | "sendPorts" | "sendPortGroups">> {
  const receiving = new ReceivePortCompiler(scope, { orchestrations, portBindings });
  const receivePorts = await receiving.compile(settings);
  const sending = [];
  for (const unit of unitsOf(settings, "sendPorts", "Send port"))
    sending.push({ unit, port: await compileSendPort(unit, scope) });
  const byName = new Map(sending.map(({ unit, port }) => [unit.name, port]));
  const grouping = unitsOf(settings, "sendPortGroups", "Send port group").map((unit) => ({
    unit,
    group: compileGroup(unit, byName, scope),
  }));
  const sendPorts = sending.flatMap(({ port }) => port ?? []);

  // An orchestration, a location that is left out, or an application that it refers to might promote anything.
  const pipelines = [...receivePorts.flatMap(({ locations }) => locations), ...sendPorts].map(
    (owner) => owner.pipelines.receive,
  );
  const byAdapters = receiving.listeners.flatMap(({ location }) => location.endpoint.promotes ?? []);
  const promotions =
    receiving.complete && orchestrations.length === 0 && wantedReferences(settings).length === 0
      ? [...pipelines.map(({ promotes }) => promotes), new Set(byAdapters)]
      : ["unknown" as const];
  const advisor = new Advisor(
    receiving.listeners,
    promotions,
    scope.library.declaredProperties.keys(),
    scope.baseFolder,
  );
  for (const { unit, port } of sending) if (port && port.state !== "unenlisted") advisor.onSendPort(unit, port);
  for (const { unit, group } of grouping)
    if (group && group.state !== "unenlisted") advisor.onFilter(unit, group.filter);
  const fed = new Set([
    ...namedPorts,
    ...notifiedPorts(settings),
    ...grouping.flatMap(({ group }) => group?.members ?? []),
  ]);
  for (const { unit, port } of sending)
    if (port && port.state !== "unenlisted" && !fed.has(port.name)) advisor.onUnbound(unit, port);
  for (const { unit } of [...sending, ...grouping]) scope.verdicts.admit(unit);
  return { receivePorts, sendPorts, sendPortGroups: grouping.flatMap(({ group }) => group ?? []) };
}
