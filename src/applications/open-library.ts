import { statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import type { Finding, Sources } from "../base/index.ts";
import { testDatabases, type GivenDatabases } from "../databases/index.ts";
import { layersOfBundle } from "./bundle-layers.ts";
import type { Bundle } from "./bundle.ts";
import { Library } from "./compile/library.ts";
import type { CodeHost } from "./compile/user-code.ts";
import { Verdicts } from "./compile/verdicts.ts";
import { ApplicationFolder } from "./folder.ts";
import { referencesInFolders } from "./load.ts";
import { Modules } from "./modules/modules.ts";
import { borrow } from "./references.ts";
import { settingsFile } from "./settings/files.ts";
import { mergeLayers } from "./settings/layers.ts";
import type { Setting } from "./settings/setting.ts";
import type { Environment } from "./settings/variables.ts";
import { bundleTree } from "./sources/file-tree.ts";
import { applicationAround, sourcesAround } from "./sources/sources-around.ts";
import { Workspace } from "./workspace.ts";

export interface OpenLibrary {
  /** Its `pipelines` know the message types and modules of waybill.yaml. */
  readonly library: Library;
  readonly sources: Sources;
  /** Among the sources: the file that was given, or waybill.yaml for a folder. */
  readonly path: string;
  /** Those of waybill.yaml. */
  readonly settings?: Setting;
  readonly findings: readonly Finding[];
}

/** An application without its ports, for a command that runs one pipeline or map. A file need not be in an application. */
export async function openLibrary(
  folderOrFile: string,
  environment: Environment = process.env,
  { databases = {}, ...given }: CodeHost & { readonly databases?: GivenDatabases | undefined } = {},
): Promise<OpenLibrary> {
  const { services, declare } = testDatabases(databases, given.services);
  const host = { runsUserCode: true, ...given, services };
  const isFolder = statSync(folderOrFile, { throwIfNoEntry: false })?.isDirectory() === true;
  const folder = isFolder ? folderOrFile : applicationAround(folderOrFile);
  if (folder === undefined) {
    const { sources, path } = sourcesAround(folderOrFile);
    const baseFolder = dirname(resolve(folderOrFile));
    const library = new Library({ sources, baseFolder, modules: new Modules(sources, baseFolder, environment) }, host);
    if (/\.btp$/i.test(path)) await library.loadComponentClasses();
    return { library, sources, path, findings: [] };
  }

  const { workspace } = new ApplicationFolder({ folder, environment });
  const own = workspace.settingsLayers();
  const borrowed = await borrow(workspace, own, referencesInFolders({ folder, environment }));
  const layers = [...borrowed.layers, ...own];
  const library = new Library(workspace, host);
  const verdicts = new Verdicts("check");
  const settings = mergeLayers(layers.flatMap(({ value }) => value ?? []));
  await library.declare(settings, verdicts);
  declare(library.databases);
  return {
    library,
    sources: workspace.sources,
    settings,
    path: isFolder ? settingsFile : relative(folder, folderOrFile).replaceAll(sep, "/"),
    findings: [...layers, verdicts]
      .flatMap(({ findings }) => findings)
      .map((finding) => workspace.variables.redact(finding)),
  };
}

/** A deployed application without its ports, to check something against its C# and stand-ins. */
export async function libraryOfBundle(bundle: Bundle): Promise<Library> {
  const workspace = new Workspace(bundleTree(bundle.files), bundle.baseFolder, process.env);
  const library = new Library(workspace);
  const settings = mergeLayers(layersOfBundle(workspace, bundle).flatMap(({ value }) => value ?? []));
  await library.declare(settings, new Verdicts("check"));
  return library;
}
