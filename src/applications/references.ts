import { posix } from "node:path";
import type { Finding } from "../base/index.ts";
import { layersOfBundle } from "./bundle-layers.ts";
import type { Reference } from "./bundle.ts";
import { mergeLayers } from "./settings/layers.ts";
import { childOf, entriesOf, keepEntries, mapEntries, placeOf, textOf, type Setting } from "./settings/setting.ts";
import { bundleTree } from "./sources/file-tree.ts";
import { Workspace, type Layer } from "./workspace.ts";

/** An entry under `references`. */
export interface WantedReference {
  readonly name: string;
  readonly folder: string | undefined;
}

/** Gives the application of that name followed by those that it refers to, or nothing if there is none. */
export type FindReference = (wanted: WantedReference) => Promise<readonly Reference[]> | readonly Reference[];

/** What an application takes from those that it refers to. */
export interface Borrowed {
  readonly references: readonly Reference[];
  /** Their message types, maps, modules and hosts, as a layer to lie under its own. */
  readonly layers: readonly Layer[];
  /** All their settings, for the ports that it may bind to. */
  readonly settings: Setting;
  readonly findings: readonly Finding[];
}

/** What is shared by name, each with the key that holds a path. A module is a path itself. */
const sharedKeys: ReadonlyMap<string, string | undefined> = new Map([
  ["messages", "schema"],
  ["maps", "file"],
  ["components", undefined],
  ["standIns", undefined],
  ["adapters", undefined],
  ["hosts", undefined],
]);

export function wantedReferences(own: Setting): WantedReference[] {
  return [...entriesOf(childOf(own, "references"))].map(([name, entry]) => ({ name, folder: textOf(entry, "folder") }));
}

/** Mounts the applications that `layers` refer to. Call it before anything lists the workspace's sources. */
export async function borrow(workspace: Workspace, layers: readonly Layer[], find: FindReference): Promise<Borrowed> {
  const own = settingsIn(layers);
  const references = new Map<string, Reference>();
  const findings: Finding[] = [];
  for (const wanted of wantedReferences(own)) {
    const found = await find(wanted);
    for (const reference of found) references.set(reference.name, reference);
    if (found.length === 0) findings.push(notFound(wanted.name, own));
  }
  const mounted = [...references.values()].map(({ name, bundle }) => {
    const theirs = new Workspace(bundleTree(bundle.files), bundle.baseFolder, workspace.environment);
    return { root: workspace.tree.mount(name, bundle.files), settings: settingsIn(layersOfBundle(theirs, bundle)) };
  });
  return {
    references: [...references.values()],
    layers: mounted.map(({ root, settings }) => ({
      path: root,
      bytes: undefined,
      value: sharedPart(settings, root, own),
      findings: [],
    })),
    settings: mergeLayers(mounted.map(({ settings }) => settings)),
    findings,
  };
}

export function settingsIn(layers: readonly Layer[]): Setting {
  return mergeLayers(layers.flatMap(({ value }) => value ?? []));
}

/** With paths that lead into `root`, and without what `own` defines for itself. */
function sharedPart(settings: Setting, root: string, own: Setting): Setting {
  const moved = (path: Setting): Setting =>
    typeof path.value === "string" ? { ...path, value: posix.join(root, path.value.replaceAll("\\", "/")) } : path;
  const shared = keepEntries(settings, (key) => sharedKeys.has(key));
  return mapEntries(shared, (collection, entries) => {
    const pathKey = sharedKeys.get(collection);
    return mapEntries(
      keepEntries(entries, (name) => childOf(childOf(own, collection), name) === undefined),
      (_name, entry) =>
        pathKey === undefined
          ? moved(entry)
          : mapEntries(entry, (key, child) => (key === pathKey ? moved(child) : child)),
    );
  });
}

function notFound(name: string, own: Setting): Finding {
  const message =
    `There is no application "${name}" to refer to. Deploy it first or, for \`check\` and a sandbox, ` +
    "give its `folder`.";
  return { code: "reference.not-found", kind: "invalid", message, symbol: name, ...placeOf(own, "references", name) };
}
