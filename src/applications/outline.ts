import type { Source } from "../adapters/index.ts";
import type { Sources } from "../base/index.ts";
import type { Filter } from "../messages/index.ts";
import type { Application, Host, PortState } from "./application.ts";
import { kindByName } from "./check/checkers.ts";
import { footprintOf, type Footprint } from "./footprint.ts";
import { wantedReferences } from "./references.ts";
import { isSettingsFile } from "./settings/files.ts";
import { childOf, entriesOf, textOf, type Setting } from "./settings/setting.ts";
import { maySniff, sniff } from "./sources/sniff.ts";

export const partKinds = ["receivePort", "receiveLocation", "sendPort", "sendPortGroup", "orchestration"] as const;
export const partStates = ["enabled", "disabled", "started", "stopped", "unenlisted"] as const;

export type PartKind = (typeof partKinds)[number];
export type PartState = PortState | "enabled" | "disabled";

/** By `partKey`. */
export type States = Readonly<Record<string, PartState>>;

/** A port, location, group or orchestration. */
export interface Part {
  readonly kind: PartKind;
  readonly name: string;
  /** As it is configured. A receive port has none. */
  readonly state?: PartState | undefined;
  /** It is configured off and has faults, so it was not compiled. */
  readonly cannotRun?: boolean | undefined;
  /** waybill.yaml itself turns it off. A binding file only says how things stood at its export. */
  readonly keptOff?: boolean | undefined;
  readonly host?: string | undefined;
  readonly twoWay?: boolean | undefined;
  /** The receive port of a location. */
  readonly port?: string | undefined;
  readonly adapter?: string | undefined;
  readonly address?: string | undefined;
  readonly source?: Source | undefined;
  readonly pipeline?: string | undefined;
  readonly maps?: readonly string[] | undefined;
  readonly filter?: string | undefined;
  readonly members?: readonly string[] | undefined;
  /** It holds work back even when it is started: by a schedule, or a cap on its instances. */
  readonly paced?: boolean | undefined;
}

export interface OutlinedArtifact {
  readonly path: string;
  readonly kind: string;
  /** Its .NET name, if a project gives it one. */
  readonly name?: string | undefined;
  readonly assembly?: string | undefined;
}

/** What can be told of an application without compiling it. It holds no value from the environment. */
export interface Outline {
  /** Its settings give its name, rather than its folder. */
  readonly isNamed: boolean;
  readonly description?: string | undefined;
  readonly references: readonly string[];
  readonly hosts: readonly Host[];
  readonly parts: readonly Part[];
  readonly artifacts: readonly OutlinedArtifact[];
  readonly footprint?: Footprint | undefined;
}

/** What an application was compiled from. */
export interface Written {
  readonly settings: Setting;
  readonly sources: Sources;
  readonly files: ReadonlyMap<string, Buffer>;
  /** Puts `${NAME}` back in the place of its value. */
  readonly hide: (text: string) => string;
}

export const partTitles: Readonly<Record<PartKind, string>> = {
  receivePort: "receive port",
  receiveLocation: "receive location",
  sendPort: "send port",
  sendPortGroup: "send port group",
  orchestration: "orchestration",
};

export function partKey({ kind, name }: Pick<Part, "kind" | "name">): string {
  return `${kind}:${name}`;
}

export function describePart({ kind, name }: Pick<Part, "kind" | "name">): string {
  return `${partTitles[kind]} "${name}"`;
}

/** In the language of waybill.yaml. */
export function filterText(filter: Filter): string {
  const constant = (value: unknown): string =>
    typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : String(value);
  return filter
    .map((tests) =>
      tests
        .map(({ property, operator, value }) =>
          operator === "exists" ? `${property} exists` : `${property} ${operator} ${constant(value)}`,
        )
        .join(" and "),
    )
    .join(" or ");
}

export function outlineOf(application: Application, written?: Written): Outline {
  const { settings, hide = String } = written ?? {};
  const compiled = new Map(compiledParts(application).map((part) => [partKey(part), part]));
  const parts = new Map(compiled);
  for (const [named, setting] of writtenParts(settings)) {
    const off = named.kind === "receiveLocation" ? "disabled" : "unenlisted";
    const state = named.kind === "receivePort" ? undefined : off;
    const part: Part = compiled.get(partKey(named)) ?? { ...named, state, cannotRun: true };
    const switchedBy = (childOf(setting, "state") ?? childOf(setting, "enabled"))?.place.file;
    const maps = childOf(setting, "maps")?.value;
    parts.set(partKey(part), {
      ...part,
      keptOff: (part.state !== "started" && part.state !== "enabled" && isSettingsFile(switchedBy ?? "")) || undefined,
      adapter: textOf(setting, "adapter") ?? part.adapter,
      address: addressOf(part, setting, hide),
      filter: textOf(setting, "filter"),
      maps: Array.isArray(maps) ? maps.map(({ value }: Setting) => String(value as string)) : undefined,
    });
  }
  return {
    isNamed: settings === undefined || textOf(settings, "name") !== undefined,
    description: textOf(settings, "description"),
    references: settings ? wantedReferences(settings).map(({ name }) => name) : [],
    hosts: application.hosts,
    parts: [...parts.values()].map(({ filter, source, ...part }) => ({
      ...part,
      filter: filter && hide(filter),
      source: source && { place: hide(source.place), mask: source.mask && hide(source.mask) },
    })),
    artifacts: written ? artifactsIn(written.files, written.sources) : [],
    footprint: footprintOf(application, settings, hide),
  };
}

/** An adapter may show a part of a value from the environment, such as the host of a URL. That is not kept either. */
function addressOf({ address }: Part, setting: Setting, hide: Written["hide"]): string | undefined {
  if (address === undefined || hide(address) !== address) return address && hide(address);
  const host = URL.canParse(address) ? new URL(address).host : "";
  const filled = [...entriesOf(setting).values()]
    .filter((child) => child.filled)
    .map(({ value }) => String(value as string));
  const source = filled.find((value) => host !== "" && value.includes(host) && !hide(value).includes(host));
  return source === undefined ? address : /\$\{.*?\}/.exec(hide(source))![0];
}

function compiledParts({ receivePorts, sendPorts, sendPortGroups, orchestrations }: Application): Part[] {
  return [
    ...receivePorts.flatMap(({ name: port, twoWay, locations }): Part[] => [
      { kind: "receivePort", name: port, twoWay },
      ...locations.map(({ name, enabled, host, endpoint, source, pipelines }): Part => ({
        kind: "receiveLocation",
        name,
        state: enabled ? "enabled" : "disabled",
        host,
        port,
        adapter: endpoint.transportType,
        address: endpoint.address,
        source,
        pipeline: pipelines.receive.name,
      })),
    ]),
    ...sendPorts.map(({ name, state, host, twoWay, filter, pipelines, primary: { endpoint, schedule } }): Part => ({
      kind: "sendPort",
      name,
      state,
      host,
      twoWay,
      ...(typeof endpoint === "object" && { adapter: endpoint.transportType, address: endpoint.address }),
      pipeline: pipelines.send.name,
      filter: filterText(filter),
      paced: schedule && true,
    })),
    ...sendPortGroups.map(({ name, state, filter, members }): Part => ({
      kind: "sendPortGroup",
      name,
      state,
      filter: filterText(filter),
      members,
    })),
    ...orchestrations.map(({ orchestration: { name }, state, host, maxInstances }): Part => ({
      kind: "orchestration",
      name,
      state,
      host,
      paced: maxInstances !== undefined || undefined,
    })),
  ];
}

/** Each part that the settings define, with its own. */
export function* writtenParts(
  settings: Setting | undefined,
): Iterable<[Pick<Part, "kind" | "name" | "port">, Setting]> {
  for (const kind of partKinds.filter((each) => each !== "receiveLocation")) {
    for (const [name, setting] of entriesOf(childOf(settings, `${kind}s`))) {
      yield [{ kind, name }, setting];
      for (const [location, own] of entriesOf(childOf(setting, "locations")))
        yield [{ kind: "receiveLocation", name: location, port: name }, own];
    }
  }
}

function artifactsIn(files: ReadonlyMap<string, Buffer>, sources: Sources): OutlinedArtifact[] {
  return [...files].flatMap(([path, bytes]) => {
    const kind = kindByName(path) ?? (maySniff(path) ? sniff(bytes) : undefined);
    const type = sources.typeOf(path);
    return kind === undefined ? [] : { path, kind, name: type?.fullName, assembly: type?.assembly };
  });
}
