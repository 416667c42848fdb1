import { resolve } from "node:path";
import { blocks, type Finding } from "../base/index.ts";
import type { Application } from "./application.ts";
import { artifactOf, inOrder, type Artifact } from "./artifacts.ts";
import { assemble } from "./assemble.ts";
import { conflictsAmong } from "./bindings/conflicts.ts";
import { createBundle, type Bundle } from "./bundle.ts";
import { changesOf, type Changes } from "./changes.ts";
import { Library } from "./compile/library.ts";
import type { CodeHost } from "./compile/user-code.ts";
import { ApplicationFolder, type FolderOptions } from "./folder.ts";
import { isSettingsFile } from "./settings/files.ts";
import type { Environment } from "./settings/variables.ts";
import { bundleTree } from "./sources/file-tree.ts";
import { maySniff, sniff } from "./sources/sniff.ts";
import { Workspace, type Layer } from "./workspace.ts";

export interface Loaded {
  /** Undefined if there are problems, except that a sandbox gets every part that can run. */
  readonly application: Application | undefined;
  /** The files of settings that were used. */
  readonly artifacts: readonly Artifact[];
  /** What stops something that is in use from running. */
  readonly problems: readonly Finding[];
  readonly warnings: readonly Finding[];
  readonly bundle: Bundle;
}

export interface BundleOptions extends CodeHost {
  readonly environment: Environment;
  readonly baseFolder?: string | undefined;
  /** The same as for the folder, or the bundle may lack what a sandbox starts. */
  readonly sandbox?: string | undefined;
}

/** Throws if the folder or the overlay does not exist. Every other fault is one of the `problems`. */
export async function loadFolder(options: FolderOptions & CodeHost): Promise<Loaded & { readonly changes: Changes }> {
  const folder = new ApplicationFolder(options);
  const { workspace, chosenBindings } = folder;
  const layers = layersOf(workspace, folder.bindingFiles, options.env);
  const { application, findings } = await load(workspace, layers, options);
  const files = new Map([...workspace.sources.usedFiles(), ...workspace.modules.files]);
  for (const { path, bytes } of layers) if (bytes !== undefined) files.set(path, bytes);
  const bundle = createBundle({ baseFolder: workspace.baseFolder, bindings: chosenBindings, env: options.env, files });
  const shown = findings.map((finding) => folder.shown(finding));
  const paths = layers.map(({ path }) => folder.shownPathOf(path));
  return { application, ...sortOut(shown, paths), bundle, changes: changesOf(folder, bundle) };
}

export async function loadBundle(bundle: Bundle, options: BundleOptions): Promise<Loaded> {
  const workspace = new Workspace(
    bundleTree(bundle.files),
    options.baseFolder ?? bundle.baseFolder,
    options.environment,
  );
  const found = workspace.sources
    .paths()
    .filter((path) => maySniff(path) && sniff(bundle.files.get(path)!) === "bindings");
  const layers = layersOf(workspace, bundle.bindings === undefined ? found : [bundle.bindings], bundle.env);
  const { application, findings } = await load(workspace, layers, options);
  return {
    application,
    ...sortOut(
      findings,
      layers.map(({ path }) => path),
    ),
    bundle,
  };
}

function layersOf(workspace: Workspace, bindingFiles: readonly string[], env: string | undefined): Layer[] {
  return [...bindingFiles.map((path) => workspace.bindings(path)), ...workspace.settingsLayers(env)];
}

async function load(
  workspace: Workspace,
  layers: readonly Layer[],
  { sandbox, runsUserCode, services, clock }: CodeHost & Pick<BundleOptions, "sandbox">,
): Promise<{ application: Application | undefined; findings: readonly Finding[] }> {
  const conflicts = conflictsAmong(layers.flatMap(({ path, value }) => (isSettingsFile(path) ? [] : (value ?? []))));
  if (conflicts.length > 0) return { application: undefined, findings: conflicts };

  const purpose = sandbox === undefined ? "run" : "sandbox";
  const target = { purpose, sandbox: sandbox && resolve(sandbox) } as const;
  const library = new Library(workspace, { runsUserCode, services, clock });
  const { application, findings } = await assemble(workspace, layers, library, target);
  const all = [
    ...findings,
    ...(library.schemasInUse?.warnings ?? []),
    ...idleness(application, layers, library, workspace),
  ];
  return { application: sandbox === undefined && all.some(blocks) ? undefined : application, findings: all };
}

function idleness(
  application: Application | undefined,
  layers: readonly Layer[],
  { orchestrations }: Library,
  { baseFolder }: Workspace,
): Finding[] {
  if (layers.length === 0 && !application?.orchestrations.length) {
    const hint =
      orchestrations.all.length > 0
        ? "Its orchestrations need one, except in a sandbox, which starts those that `waybill check` says can run."
        : "`waybill init` makes a project to start from.";
    const message = `There is no waybill.yaml and no binding file in ${baseFolder}. ${hint}`;
    return [{ code: "application.empty", kind: "invalid", message }];
  }
  // BizTalk often exports its locations disabled.
  const locations = application?.receivePorts.flatMap((port) => port.locations) ?? [];
  if (locations.length === 0 || locations.some(({ enabled }) => enabled)) return [];
  const message = "Every receive location is disabled, so nothing comes in. Give one `enabled: true` in waybill.yaml.";
  return [{ code: "application.no-input", kind: "warning", message }];
}

function sortOut(
  findings: readonly Finding[],
  paths: readonly string[],
): Pick<Loaded, "artifacts" | "problems" | "warnings"> {
  const ordered = inOrder(findings);
  return {
    artifacts: paths.map((path) =>
      artifactOf(
        path,
        isSettingsFile(path) ? "configuration" : "bindings",
        ordered.filter(({ file }) => file === path),
      ),
    ),
    problems: ordered.filter(blocks),
    warnings: ordered.filter((finding) => !blocks(finding)),
  };
}
