import type { Adapter } from "../adapters/index.ts";
import { importedOver } from "./bindings/imports.ts";
import type { Bundle } from "./bundle.ts";
import { mergeLayers } from "./settings/layers.ts";
import type { Setting } from "./settings/setting.ts";
import { bundleTree } from "./sources/file-tree.ts";
import { maySniff, sniff } from "./sources/sniff.ts";
import { valueOf, type Layer, type Workspace } from "./workspace.ts";

/** Binding files that were imported after the deployment are kept here, numbered in the order of their import. */
const importsFolder = ".imports/";

export function importsIn({ files }: Pick<Bundle, "files">): string[] {
  return [...files.keys()].filter((path) => path.startsWith(importsFolder)).sort();
}

/** The files, with a binding file as the last import. An earlier import of the same bytes has no say any more. */
export function withImport(files: Bundle["files"], bytes: Buffer, fileName = "bindings.xml"): Bundle["files"] {
  const imports = importsIn({ files });
  const last = imports.at(-1);
  if (last !== undefined && files.get(last)!.equals(bytes)) return files;
  const number = String(Number(last?.split("/")[1] ?? 0) + 1).padStart(6, "0");
  const kept = [...files].filter(([path, other]) => !(imports.includes(path) && other.equals(bytes)));
  return new Map([...kept, [`${importsFolder}${number}/${fileName.replace(/[/\\:]|^\.+$/g, "_")}`, bytes]]);
}

export function bindingFilesIn({ files }: { readonly files: ReadonlyMap<string, Buffer> }): string[] {
  return bundleTree(files)
    .paths()
    .filter((path) => maySniff(path) && sniff(files.get(path)!) === "bindings");
}

/** A bundle's files of settings, in the order in which they are laid over one another. */
export function layersOfBundle(workspace: Workspace, bundle: Pick<Bundle, "files" | "bindings" | "env">): Layer[] {
  workspace.env = bundle.env;
  const bindingFiles = bundle.bindings === undefined ? bindingFilesIn(bundle) : [bundle.bindings];
  const deployed = [...bindingFiles.map((path) => workspace.bindings(path)), ...workspace.settingsLayers()];
  const imports = importsIn(bundle).map((path) => workspace.bindings(path));
  const all = [...deployed, ...imports];
  if (imports.length === 0 || all.some(({ value }) => value === undefined)) return all;
  // An import replaces what it defines, where other layers merge, so the result is given as one layer.
  const valueWith = (adapters?: readonly Adapter[]): Setting =>
    imports.reduce(
      (base, layer) => importedOver(base, valueOf(layer, adapters)),
      mergeLayers(deployed.map((layer) => valueOf(layer, adapters))),
    );
  return [{ ...imports.at(-1)!, value: valueWith(), valueWith, findings: all.flatMap(({ findings }) => findings) }];
}
