import { resolve } from "node:path";
import type { Adapter } from "../adapters/index.ts";
import { blocks, counted, describeFinding, WaybillError, type Finding } from "../base/index.ts";
import type { Application } from "./application.ts";
import { artifactOf, inOrder, type Artifact } from "./artifacts.ts";
import { assemble } from "./assemble.ts";
import { conflictsAmong } from "./bindings/conflicts.ts";
import { layersOfBundle } from "./bundle-layers.ts";
import { createBundle, type Bundle } from "./bundle.ts";
import { changesOf, type Changes } from "./changes.ts";
import { kindByName } from "./check/checkers.ts";
import { Library } from "./compile/library.ts";
import type { CodeHost } from "./compile/user-code.ts";
import { ApplicationFolder, type FolderOptions } from "./folder.ts";
import { outlineOf, type Outline } from "./outline.ts";
import { borrow, settingsIn, type Borrowed, type FindReference } from "./references.ts";
import { applicationNamed } from "./releases.ts";
import type { FindSecrets } from "./secrets/named-secrets.ts";
import { withoutSecrets } from "./secrets/without-secrets.ts";
import { isSettingsFile } from "./settings/files.ts";
import { textOf } from "./settings/setting.ts";
import type { Environment } from "./settings/variables.ts";
import { bundleTree } from "./sources/file-tree.ts";
import { mountOf } from "./sources/mounted-tree.ts";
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
  /** Only for an application that can run. */
  readonly outline: () => Outline;
}

export interface BundleOptions extends CodeHost {
  readonly environment: Environment;
  readonly baseFolder?: string | undefined;
  /** The same as for the folder, or the bundle may lack what a sandbox starts. */
  readonly sandbox?: string | undefined;
  /** Without it, references are found among the bundle's own. */
  readonly findReference?: FindReference | undefined;
}

export interface LoadOptions extends FolderOptions, CodeHost {
  /** Without it, references are found by their `folder`. */
  readonly findReference?: FindReference | undefined;
  /** It is loaded only to learn which files it needs, so it goes as far as it can, and may be meant for any machine. */
  readonly packing?: boolean | undefined;
  /** It is asked only if the settings name a secret. Without it, none has a value. */
  readonly findSecrets?: FindSecrets | undefined;
}

export interface LoadedFolder extends Loaded {
  /** As its settings give it. */
  readonly name: string | undefined;
  readonly changes: Changes;
}

const helperFile = /\.(cs|csproj|wsdl|xslt?)$/i;

/** Throws if the folder or the overlay does not exist. Every other fault is one of the `problems`. */
export async function loadFolder(options: LoadOptions): Promise<LoadedFolder> {
  const { folder, secrets } = await openFolder(options);
  const { workspace, chosenBindings: bindings } = folder;
  const { sources, baseFolder } = workspace;
  const settings = workspace.settingsLayers();
  const borrowed = await borrow(workspace, settings, options.findReference ?? referencesInFolders(options));
  const layers = [...folder.bindingFiles.map((path) => workspace.bindings(path)), ...settings];
  const { application, findings, adapters } = await load(workspace, layers, borrowed, options);

  // Another application, or bindings that are imported later, may use what this one does not.
  for (const path of sources.paths()) if (kindByName(path) ?? helperFile.test(path)) sources.read(path);
  for (const [path, kind] of folder.sniffed) if (kind !== "bindings") sources.read(path);
  const used = [...sources.usedFiles(), ...workspace.modules.files];
  const files = new Map(used.filter(([path]) => mountOf(path) === undefined));
  for (const { path, bytes } of layers) if (bytes !== undefined) files.set(path, bytes);
  const typed = new Map([...workspace.carried.secrets].filter(([name]) => workspace.variables.secretsNamed.has(name)));
  const written = createBundle({
    baseFolder,
    bindings,
    env: options.env,
    files,
    ...(typed.size > 0 ? { typed, secrets: new Map([...(secrets ?? []), ...typed]) } : { secrets }),
    references: borrowed.references,
  });
  const bundle = layers.every(({ value }) => value) ? withoutSecrets(written, adapters) : written;
  const shown = findings.map((finding) => folder.shown(finding));
  const paths = writtenPaths(layers).map((path) => folder.shownPathOf(path));
  const outline = outliner(application, workspace, layers, bundle);
  const name = textOf(settingsIn(layers), "name");
  return { application, ...sortOut(shown, paths), name, bundle, outline, changes: changesOf(folder, bundle) };
}

async function openFolder(options: LoadOptions): Promise<{ folder: ApplicationFolder; secrets?: Bundle["secrets"] }> {
  const folder = new ApplicationFolder(options);
  const { workspace } = folder;
  // Listing the files reads all settings and bindings. The sources are not asked, as references are yet to be mounted.
  workspace.tree.paths();
  const { secretsNamed } = workspace.variables;
  if (secretsNamed.size === 0 || !options.findSecrets) return { folder };
  const secrets = await options.findSecrets([...secretsNamed]);
  return { folder: new ApplicationFolder(options, secrets), secrets };
}

export async function loadBundle(bundle: Bundle, options: BundleOptions): Promise<Loaded> {
  const workspace = new Workspace(
    bundleTree(bundle.files),
    options.baseFolder ?? bundle.baseFolder,
    options.environment,
    bundle.secrets,
  );
  const { references = [] } = bundle;
  const layers = layersOfBundle(workspace, bundle);
  const amongOwn: FindReference = ({ name }) => (applicationNamed(name, references) ? references : []);
  const borrowed = await borrow(workspace, layers, options.findReference ?? amongOwn);
  const { application, findings } = await load(workspace, layers, borrowed, options);
  const paths = writtenPaths(layers);
  return {
    application,
    ...sortOut(findings, paths),
    bundle: { ...bundle, references: borrowed.references },
    outline: outliner(application, workspace, layers, bundle),
  };
}

/** Finds each reference in its `folder`. `within` holds the folders that are being loaded, to end a circle. */
export function referencesInFolders(options: LoadOptions, within: readonly string[] = []): FindReference {
  const { environment, sandbox, findSecrets } = options;
  const chain = [...within, resolve(options.folder)];
  return async ({ name, folder: written }) => {
    const folder = written && resolve(options.folder, written.replaceAll("\\", "/"));
    if (!folder || chain.includes(folder)) return [];
    const theirs = { folder, environment, sandbox, findSecrets };
    const { bundle } = await loadFolder({ ...theirs, findReference: referencesInFolders(theirs, chain) });
    return [{ name, bundle }, ...(bundle.references ?? [])];
  };
}

/** Throws, naming every problem, unless there is something to run. */
export function runnableOf<T extends Loaded>(loaded: T, subject?: string): T & { readonly application: Application } {
  const { application, problems } = loaded;
  if (application) return { ...loaded, application };
  throw cannotRun(
    problems.map((problem) => describeFinding(problem)),
    subject,
  );
}

export function cannotRun(problems: readonly string[], subject = "The application has"): WaybillError {
  const list = problems.map((problem) => `\n  ${problem}`).join("");
  return new WaybillError("application.cannot-run", {
    message: `${subject} ${counted(problems.length, "problem")}:${list}`,
  });
}

function outliner(
  application: Application | undefined,
  { sources, variables }: Workspace,
  layers: readonly Layer[],
  { files }: Bundle,
): () => Outline {
  const hide = (message: string): string => variables.redact({ code: "", kind: "warning", message }).message;
  return () => outlineOf(application!, { settings: settingsIn(layers), sources, files, hide });
}

async function load(
  workspace: Workspace,
  layers: readonly Layer[],
  borrowed: Borrowed,
  { sandbox, packing, runsUserCode, services, clock }: CodeHost & Pick<LoadOptions, "sandbox" | "packing">,
): Promise<{ application: Application | undefined; findings: readonly Finding[]; adapters?: readonly Adapter[] }> {
  const conflicts = conflictsAmong(layers.flatMap(({ path, value }) => (isSettingsFile(path) ? [] : (value ?? []))));
  const obstacles = [...conflicts, ...borrowed.findings];
  if (obstacles.length > 0 && !packing) return { application: undefined, findings: obstacles };

  const purpose = packing ? "check" : sandbox === undefined ? "run" : "sandbox";
  const target = { purpose, sandbox: sandbox && resolve(sandbox) } as const;
  const library = new Library(workspace, { runsUserCode, services, clock });
  library.referenced = borrowed.settings;
  const { application, findings } = await assemble(workspace, [...borrowed.layers, ...layers], library, target);
  const all = [
    ...obstacles,
    ...findings,
    ...(library.schemasInUse?.warnings ?? []),
    // A worker gets each policy from its node, which has checked them.
    ...(services ? [] : await library.rules.problems()),
    ...idleness(application, layers, library, workspace),
  ];
  const runs = sandbox !== undefined || !all.some(blocks);
  return { application: runs ? application : undefined, findings: all, adapters: library.adapters };
}

function writtenPaths(layers: readonly Layer[]): string[] {
  return layers.filter(({ isDerived }) => !isDerived).map(({ path }) => path);
}

function idleness(
  application: Application | undefined,
  layers: readonly Layer[],
  { orchestrations }: Library,
  { baseFolder }: Workspace,
): Finding[] {
  if (writtenPaths(layers).length === 0 && !application?.orchestrations.length) {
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
  const message =
    "Every receive location is disabled, so nothing comes in until `waybill ports enable` or `enabled: true` switches one on.";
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
