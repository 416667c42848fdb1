import { isDeepStrictEqual } from "node:util";
import {
  activityFromYaml,
  bamSchema,
  byName,
  checkActivity,
  checkView,
  isSameName,
  mergeDefinitions,
  Monitoring,
  noDefinitions,
  viewFromYaml,
  type Activity,
  type BamSettings,
  type Definitions,
  type Mapping,
  type Point,
  type Source,
  type TrackSettings,
  type View,
} from "../../bam/index.ts";
import { didYouMean, type Compiled, type Finding } from "../../base/index.ts";
import { parseSteps } from "../../schemas/index.ts";
import type { Application } from "../application.ts";
import type { Scope } from "../compile/scope.ts";
import { Unit } from "../compile/unit.ts";
import { settingsFile } from "../settings/files.ts";
import { childOf, entriesOf, type Setting } from "../settings/setting.ts";
import { mountOf } from "../sources/mounted-tree.ts";
import { sensitive } from "./bam-files.ts";

type Ports = Pick<Application, "receivePorts" | "sendPorts">;

/** The activities, views and profiles of an application, from its BizTalk files and from `bam` in waybill.yaml. */
export function compileBam(settings: Setting, ports: Ports, scope: Scope): Monitoring {
  const { library, verdicts } = scope;
  const { bam: files } = library;
  const take = <T>({ value, findings }: Compiled<T>): T[] => {
    // A check reports on each file by itself.
    if (verdicts.purpose !== "check") verdicts.findings.push(...findings);
    return value ? [value] : [];
  };
  const isOwn = (path: string): boolean => mountOf(path) === undefined;
  const fromXml = files.definitionPaths.filter(isOwn).flatMap((path) => take(files.definitions(path)));
  const profiles = files.profilePaths.filter(isOwn).flatMap((path) => take(files.profile(path)));
  const implied = { ...noDefinitions, activities: profiles.map(({ activity }) => activity) };

  const written = childOf(settings, "bam");
  const yaml = written && new YamlBam(new Unit("bam", "BAM", written), settings, scope);
  const declared = yaml?.compile(mergeDefinitions([...fromXml, implied]));
  if (yaml) verdicts.admit(yaml.unit);
  const all = [...(declared ? [declared.definitions] : []), ...fromXml, implied];
  const definitions = mergeDefinitions(all);
  const tracked = profiles.flatMap(({ points }) => points);
  if (verdicts.purpose !== "check")
    verdicts.findings.push(
      ...conflictsAmong(all, definitions),
      ...tracked.flatMap((point) => misfitsOf(point, definitions, ports)),
    );
  return new Monitoring(definitions, [...tracked, ...(declared?.points ?? [])]);
}

function conflictsAmong(all: readonly Definitions[], chosen: Definitions): Finding[] {
  return all
    .flatMap(({ activities }) => activities)
    .flatMap(({ name, items, at, isImplied }) => {
      const used = byName(chosen.activities, name)!;
      const isCovered = items.every((item) => used.items.some((other) => isDeepStrictEqual(item, other)));
      if (isImplied || isCovered) return [];
      const message = `${used.at.file} defines the activity ${name} with other items. Keep one of the two.`;
      return { code: "bam.conflict", kind: "invalid", message, symbol: name, ...at };
    });
}

/** Another application may have the port or the definition, so these are only warnings. */
function misfitsOf({ activity, site, mappings, at }: Point, { activities }: Definitions, ports: Ports): Finding[] {
  const { items } = byName(activities, activity)!;
  const problems = mappings
    .filter(({ role, name }) => role === "item" && !byName(items, name))
    .map(({ name }) => `${activity} has no item ${name}, so its values are rejected. Add it to the definition.`);
  if ("port" in site && !byName([...ports.receivePorts, ...ports.sendPorts], site.port))
    problems.push(`The application has no port ${site.port}. It reports to ${activity} once one is deployed.`);
  return problems.map((message) => ({ code: "tracking-profile.misfit", kind: "warning", message, ...at }));
}

class YamlBam {
  readonly unit: Unit;
  readonly #settings: Setting;
  readonly #scope: Scope;

  constructor(unit: Unit, settings: Setting, scope: Scope) {
    this.unit = unit;
    this.#settings = settings;
    this.#scope = scope;
  }

  compile(fromFiles: Definitions): { definitions: Definitions; points: Point[] } | undefined {
    const { unit } = this;
    const written = unit.read(bamSchema);
    if (!written) return undefined;
    const activities = Object.entries(written.activities).map(([name, one]) =>
      activityFromYaml(name, one, unit.placeOf("activities", name)),
    );
    unit.findings.push(...activities.flatMap(checkActivity));
    const points = activities.flatMap((activity) =>
      written.activities[activity.name]!.track.flatMap((track, index) => this.#point(activity, track, index) ?? []),
    );
    const known = { ...fromFiles, activities: [...activities, ...fromFiles.activities] };
    const views = Object.entries(written.views).flatMap(([name, view]) => this.#views(name, view, known));
    unit.findings.push(...views.flatMap((view) => checkView(view, byName(known.activities, view.activity)!)));
    return unit.failed ? undefined : { definitions: { activities, views, alerts: [] }, points };
  }

  #views(name: string, written: BamSettings["views"][string], { activities, views }: Definitions): View[] {
    const { roles, accounts, party, columns, measures, dimensions } = written;
    const path = ["views", name];
    const at = this.unit.placeOf(...path);
    if (written.activity !== undefined) {
      const activity = byName(activities, written.activity);
      if (activity) return [viewFromYaml(name, written, activity, at)];
      return this.#unknown(
        "activity",
        written.activity,
        activities.map((one) => one.name),
        [...path, "activity"],
      );
    }
    const parts = views.filter((view) => isSameName(view.name, name));
    if (parts.length === 0 || Object.keys({ ...columns, ...measures, ...dimensions }).length > 0) {
      this.unit.report("invalid", "settings.missing", `The view ${name} needs \`activity\`.`, ...path);
      return [];
    }
    // Where only some of its activities name a party, partners see only those.
    const hasParty = (view: View): boolean =>
      byName(activities, view.activity)!.items.some((item) => item.name === party);
    return parts.map((view) => ({
      ...view,
      at,
      roles,
      accounts,
      party: hasParty(view) || !parts.some(hasParty) ? party : undefined,
    }));
  }

  #point(activity: Activity, track: TrackSettings, index: number): Point | undefined {
    const { unit } = this;
    const path = ["activities", activity.name, "track", index];
    const { receivePort, sendPort, reply, id } = track;
    if ((receivePort === undefined) === (sendPort === undefined)) {
      unit.report("invalid", "settings.missing", "Name either a `receivePort` or a `sendPort`.", ...path);
      return undefined;
    }
    const [key, port] = receivePort === undefined ? ["sendPort", sendPort!] : ["receivePort", receivePort];
    const ports = [this.#settings, this.#scope.library.referenced].flatMap((one) => [
      ...entriesOf(childOf(one, `${key}s`)).keys(),
    ]);
    if (!ports.includes(port)) this.#unknown("port", port, ports, [...path, key]);
    const items = activity.items.map(({ name }) => name);
    const mappings = Object.entries(track.set).flatMap(([name, from]): Mapping[] =>
      items.includes(name)
        ? this.#mapping("item", name, from, [...path, "set", name])
        : this.#unknown("item", name, items, [...path, "set", name]),
    );
    return {
      activity: activity.name,
      site: { port, direction: (receivePort !== undefined) === reply ? "send" : "receive" },
      mappings: [...mappings, ...(id === undefined ? [] : this.#mapping("id", "", id, [...path, "id"]))],
      life: { begins: track.begin, ends: track.end },
      at: unit.placeOf(...path),
    };
  }

  #mapping(role: Mapping["role"], name: string, from: string, path: readonly PropertyKey[]): Mapping[] {
    const source = this.unit.attempt(path, (): Source => {
      if (from === "now") return { kind: "end" };
      if (from.startsWith("/")) {
        parseSteps(from);
        return { kind: "payload", path: from };
      }
      const { key, sensitive: isSensitive } = this.#scope.properties.find(from, settingsFile);
      if (isSensitive) this.unit.add({ ...sensitive(key), ...this.unit.placeOf(...path) });
      return { kind: "property", key };
    });
    return source ? [{ role, name, source }] : [];
  }

  #unknown(kind: string, name: string, known: readonly string[], path: readonly PropertyKey[]): never[] {
    const message = `There is no ${kind} ${name}. ${didYouMean(name, known) ?? "Add it, or correct the name."}`;
    this.unit.report("invalid", "bam.bad-definition", message, ...path);
    return [];
  }
}
