import type { Pins } from "../../sso/index.ts";
import { layersOfBundle } from "../bundle-layers.ts";
import { createBundle, type Bundle } from "../bundle.ts";
import { carriedFile } from "../carried/carried-settings.ts";
import { isSettingsFile } from "../settings/files.ts";
import { maySniff } from "../sources/sniff.ts";
import { bundleTree } from "../sources/file-tree.ts";
import { Workspace } from "../workspace.ts";

export const pinsFile = ".secrets.json";

/** Reads those of the names that have a value. */
export type FindSecrets = (names: readonly string[]) => Promise<ReadonlyMap<string, string>>;

/** What its settings name as `${secret:NAME}`, and its bindings have stars for. */
export function secretsNamedIn(bundle: Bundle): string[] {
  const mayName = ([path, bytes]: [string, Buffer]): boolean =>
    (isSettingsFile(path) || maySniff(path) || path === bundle.bindings || path === carriedFile) &&
    /\$\{secret:|\*{6}/.test(bytes.toString("latin1").replaceAll("\0", ""));
  if (![...bundle.files].some(mayName)) return [];
  const workspace = new Workspace(bundleTree(bundle.files), bundle.baseFolder, {});
  layersOfBundle(workspace, bundle);
  return [...workspace.variables.secretsNamed];
}

export function pinsOf({ files }: Bundle): Pins {
  return JSON.parse(files.get(pinsFile)?.toString() ?? "{}") as Pins;
}

/** The pins are a file, so that a changed password makes another bundle, though the bundle does not hold it. */
export function withPins(bundle: Bundle, pins: Pins): Bundle {
  const files = new Map(bundle.files);
  const sorted = Object.entries(pins).sort(([a], [b]) => (a < b ? -1 : 1));
  if (sorted.length > 0) files.set(pinsFile, Buffer.from(JSON.stringify(Object.fromEntries(sorted))));
  else files.delete(pinsFile);
  return createBundle({ ...bundle, files });
}
