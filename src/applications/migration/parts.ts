import { addToGroup, blocks, groupBy, type Finding, type Place } from "../../base/index.ts";
import type { Assembly } from "../assemble.ts";
import type { Survey } from "../check/check-folder.ts";
import { titleOf } from "../compile/unit.ts";
import type { Outline } from "../orchestrations/outlines.ts";
import { filterText, writtenParts } from "../outline.ts";
import {
  childOf,
  entriesOf,
  leavesOf,
  placeOf,
  textOf,
  type Setting,
  type SettingFinding,
} from "../settings/setting.ts";
import { parseTypeName } from "../sources/project-index.ts";
import { addressIn, discreet } from "./discretion.ts";

export type StepKind = "receiveLocation" | "orchestration" | "sendPortGroup" | "sendPort";

/** A line about a part, such as its pipeline. */
export interface Detail {
  readonly label: string;
  readonly text: string;
  readonly isBlocked: boolean;
}

/** A location, orchestration, group or port, whether or not it can run. */
export interface Part {
  readonly kind: StepKind;
  readonly name: string;
  readonly place: Place;
  readonly details: readonly Detail[];
  /** What stops it, each at the place of its cause. */
  readonly faults: readonly Finding[];
  /** What it needs in each environment, such as a folder for a Windows path. */
  readonly changes: readonly string[];
  /** The parts that its messages are sure to be offered to. */
  readonly next: Set<Part>;
  /** An orchestration with no shapes. */
  readonly isEmpty: boolean;
}

const kindTitles = {
  receivePort: "Receive port",
  receiveLocation: "Receive location",
  orchestration: "Orchestration",
  sendPortGroup: "Send port group",
  sendPort: "Send port",
} as const;

const namesItsSource =
  /\b(?:BTS|ErrorReport)\.(ReceivePortName|ReceiveLocationName|SPName|SendPortName)\s*==\s*"((?:[^"]|"")*)"/g;

export function findingsOfPart(
  { review }: Assembly,
  kind: keyof typeof kindTitles,
  name: string,
): readonly SettingFinding[] {
  return review?.byUnit.get(titleOf(kindTitles[kind], name)) ?? [];
}

export function isChange({ needsOverlay, code }: SettingFinding): boolean {
  return needsOverlay === true || code === "settings.unset-variable";
}

/** Of a finding about a part, what is to be mended. A part that is switched off is excused, but it still cannot run. */
export function faultIn(finding: SettingFinding): Finding | undefined {
  const cause = finding.cause ?? finding;
  // The orchestration that is called is a part too.
  if (isChange(finding) || cause.code === "orchestration.callee") return undefined;
  if (cause.code === "orchestration.not-found") return { ...cause, kind: "needs-code" };
  return blocks(cause)
    ? { ...cause, file: cause.file ?? finding.file, line: cause.file ? cause.line : finding.line }
    : undefined;
}

/** The parts that one choice of binding files defines, linked as their messages flow. */
export function partsIn(assembly: Assembly, survey: Survey): Part[] {
  const { review, application } = assembly;
  if (review === undefined) return [];
  const { settings } = review;
  const { orchestrations } = survey.library;
  const parts = new Map<string, Part>();
  const settingsOf = new Map<Part, Setting>();
  /** By the name of a receive port. */
  const locations = new Map<string, Part[]>();
  const add = (kind: StepKind, name: string, setting: Setting, port?: string): Part => {
    const findings = [
      ...findingsOfPart(assembly, kind, name),
      ...(port ? findingsOfPart(assembly, "receivePort", port) : []),
    ];
    const owner = port === undefined ? setting : childOf(childOf(settings, "receivePorts"), port)!;
    const part: Part = {
      kind,
      name,
      place: placeOf(setting),
      details: detailsOf(setting, owner, findings, survey),
      faults: findings.flatMap((finding) => faultIn(finding) ?? []),
      changes: findings.filter(isChange).map(({ message }) => discreet(message, survey.folder.workspace.variables)),
      next: new Set(),
      isEmpty: kind === "orchestration" && orchestrations.find(name, placeOf(setting).file ?? "")?.isEmpty === true,
    };
    parts.set(`${kind} ${name.toLowerCase()}`, part);
    settingsOf.set(part, setting);
    if (port !== undefined) addToGroup(locations, port.toLowerCase(), part);
    return part;
  };
  const named = (kind: StepKind, name: string): Part[] => [parts.get(`${kind} ${name.toLowerCase()}`) ?? []].flat();
  const link = (from: readonly Part[], to: readonly Part[]): void => {
    for (const source of from) for (const target of to) if (source !== target) source.next.add(target);
  };
  const subscribe = (part: Part, filter: string): void => {
    for (const [, property, written] of filter.matchAll(namesItsSource)) {
      const name = written!.replaceAll('""', '"');
      const kind = property === "ReceiveLocationName" ? "receiveLocation" : "sendPort";
      link(property === "ReceivePortName" ? (locations.get(name.toLowerCase()) ?? []) : named(kind, name), [part]);
    }
  };

  for (const [{ kind, name, port }, setting] of writtenParts(settings))
    if (kind !== "receivePort") add(kind, name, setting, port);
  const bindings = groupBy(application?.portBindings ?? [], ({ owner }) => owner);
  const compiled = new Map(application?.orchestrations.map(({ orchestration }) => [orchestration.name, orchestration]));
  // It grows as it is walked, by the orchestrations that are only called.
  for (const [part, setting] of settingsOf) {
    subscribe(part, textOf(setting, "filter") ?? "");
    for (const member of textsIn(childOf(setting, "members"))) link([part], named("sendPort", member));
    if (part.kind !== "orchestration") continue;
    for (const { filter } of compiled.get(part.name)?.activations ?? []) subscribe(part, filterText(filter));
    const boundTo = bindings.get(part.name)?.map((binding) => binding.boundTo) ?? [];
    for (const port of [...textsIn(childOf(setting, "ports")), ...boundTo]) {
      link(locations.get(port.toLowerCase()) ?? [], [part]);
      link([part], [...named("sendPort", port), ...named("sendPortGroup", port)]);
    }
    const outline = orchestrations.find(part.name, part.place.file ?? "");
    for (const { name, path, line } of outline ? orchestrations.invokedBy(outline) : [])
      link(
        [part],
        [named("orchestration", name)[0] ?? add("orchestration", name, { value: null, place: { file: path, line } })],
      );
  }
  return [...settingsOf.keys()];
}

/** The orchestrations that no binding file lists, and that none of `bound` calls. */
export function unboundParts(bound: readonly Part[], { library: { orchestrations }, findings }: Survey): Part[] {
  const listed = new Set(
    bound
      .filter(({ kind }) => kind === "orchestration")
      .map(({ name, place }) => orchestrations.find(name, place.file ?? "")),
  );
  const partOf = ({ name, path, line, isEmpty = false }: Outline): Part => ({
    kind: "orchestration",
    name,
    place: { file: path, line },
    details: [],
    faults: findings.get(path)!.filter(blocks),
    changes: [
      `Orchestration "${name}": No binding file lists it. Export its bindings, or bind it under \`orchestrations\` in waybill.yaml.`,
    ],
    next: new Set(),
    isEmpty,
  });
  const unbound = orchestrations.all.filter((outline) => findings.has(outline.path) && !listed.has(outline));
  const parts = new Map(unbound.map((outline) => [outline, partOf(outline)]));
  for (const [outline, part] of parts)
    for (const callee of orchestrations.invokedBy(outline))
      if (callee !== outline && parts.has(callee)) part.next.add(parts.get(callee)!);
  return [...parts.values()];
}

function textsIn(setting: Setting | undefined): string[] {
  return setting ? leavesOf(setting).flatMap(([, { value }]) => (typeof value === "string" ? value : [])) : [];
}

/** `owner` holds the maps: for a location that is its receive port. */
function detailsOf(
  setting: Setting,
  owner: Setting,
  findings: readonly SettingFinding[],
  { folder }: Survey,
): Detail[] {
  const { variables } = folder.workspace;
  const faulty = findings.filter(faultIn);
  const isAt = ({ place }: Setting): boolean =>
    faulty.some(({ file, line, column }) => file === place.file && line === place.line && column === place.column);
  const detail = (label: string, text: string | undefined, ...at: (Setting | undefined)[]): Detail[] =>
    text ? [{ label, text, isBlocked: at.some((each) => each && isAt(each)) }] : [];
  const pipeline = (label: string, key: string): Detail[] =>
    detail(
      label,
      shortName(textOf(setting, key) ?? (childOf(setting, key) && "A list of components")),
      childOf(setting, key),
      childOf(setting, `${key}Data`),
    );
  const maps = (label: string, key: string): Detail[] =>
    (childOf(owner, key) ? leavesOf(childOf(owner, key)!) : []).flatMap(([, map]) =>
      detail(label, shortName(typeof map.value === "string" ? map.value : undefined), map),
    );
  const filter = textOf(setting, "filter");
  const isOff = /^(false|0)$/i.test(String(childOf(setting, "enabled")?.value as string));
  const state = isOff ? "disabled" : textOf(setting, "state");
  const transport = [
    ...detail(
      "Adapter",
      textOf(setting, "adapter") ?? (entriesOf(setting).has("dynamic") ? "dynamic" : ""),
      childOf(setting, "adapter"),
    ),
    ...detail("Address", addressIn(setting, variables)),
  ];
  const inward = [...pipeline("Pipeline", "pipeline"), ...maps("Map", "maps")];
  const reply = [...pipeline("Reply", "replyPipeline"), ...maps("Reply map", "replyMaps")];
  return [
    ...detail("Filter", filter && discreet(filter, variables), childOf(setting, "filter")),
    ...(owner === setting
      ? [...maps("Map", "maps"), ...pipeline("Pipeline", "pipeline"), ...transport]
      : [...transport, ...inward]),
    ...reply,
    ...detail("State", state === "started" ? "" : state),
  ];
}

/** A .NET name without its namespace and assembly. A path stays as it is. */
function shortName(name: string | undefined): string | undefined {
  if (name === undefined || /\.(btp|btm|xslt?)$/i.test(name)) return name;
  return parseTypeName(name).fullName.split(".").at(-1);
}
