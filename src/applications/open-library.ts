import { statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { defaultLimits, type Finding, type Limits, type Sources } from "../base/index.ts";
import { testDatabases, type GivenDatabases } from "../databases/index.ts";
import { Library } from "./compile/library.ts";
import type { CodeHost } from "./compile/user-code.ts";
import { Modules } from "./modules/modules.ts";
import { settingsFile } from "./settings/files.ts";
import type { Setting } from "./settings/setting.ts";
import type { Environment } from "./settings/variables.ts";
import { applicationAround, sourcesAround } from "./sources/sources-around.ts";

export interface OpenLibrary {
  /** Its `pipelines` know the message types and modules of waybill.yaml. */
  readonly library: Library;
  readonly sources: Sources;
  /** Among the sources: the file that was given, or waybill.yaml for a folder. */
  readonly path: string;
  /** Those of waybill.yaml. */
  readonly settings?: Setting;
  readonly limits: Limits;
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
    return { library, sources, path, limits: defaultLimits, findings: [] };
  }

  // Only this needs the adapters and the settings, which take a third of a command's time to load.
  const { libraryOfFolder } = await import("./declared-library.ts");
  const opened = await libraryOfFolder(folder, environment, host);
  declare(opened.library.databases);
  return { ...opened, path: isFolder ? settingsFile : relative(folder, folderOrFile).replaceAll(sep, "/") };
}
