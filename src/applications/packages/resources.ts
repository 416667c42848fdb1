import { readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, posix, resolve } from "node:path";
import { WaybillError } from "../../base/index.ts";
import { bindingFilesIn } from "../bundle-layers.ts";
import { loadFolder } from "../load.ts";
import { isSettingsFile } from "../settings/files.ts";
import { canBeReferenced } from "../sources/project-file.ts";

const mostLevelsUp = 4;

/**
 * The source of a project, given its project file or an assembly that was built from it. The files come in a folder
 * named as the project's is, with the projects that it refers to beside that.
 */
export async function projectResource(
  projectOrAssembly: string,
): Promise<{ resource: string; files: Map<string, Buffer> }> {
  const folder = projectFolderOf(resolve(projectOrAssembly));
  const { bundle } = await loadFolder({ folder, environment: {}, packing: true });
  const bindings = new Set(bindingFilesIn(bundle));
  const sources = [...bundle.files].filter(([path]) => !bindings.has(path) && !isSettingsFile(path));
  const name = basename(folder);
  return { resource: name, files: new Map(sources.map(([path, bytes]) => [posix.join(name, path), bytes])) };
}

/** An assembly is built into bin/Debug or the like, below its project. It need not have been built. */
function projectFolderOf(file: string): string {
  if (canBeReferenced(file) && statSync(file, { throwIfNoEntry: false })?.isFile()) return dirname(file);
  let folder = dirname(file);
  for (
    let level = 0;
    level < mostLevelsUp && extname(file).toLowerCase() === ".dll";
    level++, folder = dirname(folder)
  ) {
    if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() && readdirSync(folder).some(canBeReferenced))
      return folder;
  }
  throw new WaybillError("resource.no-source", {
    message: "Waybill runs source, not assemblies, and no .btproj or .csproj lies above this file.",
    hint: "Name the project file.",
    file,
  });
}
