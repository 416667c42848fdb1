import { statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, posix, resolve } from "node:path";
import { WaybillError, type Sources } from "../../base/index.ts";
import { isSettingsFile } from "../settings/files.ts";
import { Disk } from "./file-tree.ts";
import { isProjectFile } from "./project-file.ts";
import { ProjectSources } from "./project-sources.ts";

const mostLevelsUp = 8;
const mostLevelsAboveSolution = 2;
const mostFoldersInOneSearch = 3_000;
// A repository that was downloaded as an archive has no .git, but what lies beside it is still not part of it.
const marksTop = /^\.(git|gitattributes|hg|svn|tfignore)$|^licen[cs]e(\.\w+)?$/i;

/**
 * The sources around one file, for a command that is given only that. Their root is the file's folder, and `paths`
 * lists its solution. A name is looked for in the file's project, then its solution, then the folders just above.
 */
export function sourcesAround(file: string): { sources: Sources; path: string } {
  const disk = diskAround(file);
  const folders = foldersAbove(disk);
  const holding = (test: (name: string) => boolean): number =>
    folders.findIndex((folder) => disk.list(folder).files.some(test));

  const project = holding(isProjectFile);
  const marked = holding((name) => /\.slnx?$/i.test(name) || isSettingsFile(name));
  const solution = Math.min(Math.max(marked, project < 0 ? 0 : project + 1), folders.length - 1);
  const scan = (level: number): readonly string[] => {
    const folder = folders[level];
    if (folder === undefined) return disk.list(".").files.toSorted();
    return disk.scan(folder, { mostFolders: mostFoldersInOneSearch });
  };
  const tree = disk.tree(() => scan(solution));

  function* rings(): Iterable<readonly string[]> {
    const home = folders[project] ?? ".";
    yield disk.list(home).files.map((name) => posix.join(home, name));
    yield tree.paths();
    // With no sign of a project, the folders above are nobody's business.
    if (project < 0 && marked < 0) return;
    const last = Math.min(solution + mostLevelsAboveSolution, folders.length - 1);
    for (let level = solution + 1; level <= last; level++) yield scan(level);
  }
  return { sources: new ProjectSources(tree, rings()), path: basename(file) };
}

/** The files of the folders just above an application's, where the projects that it refers to may be. */
export function* filesAround(disk: Disk): Iterable<readonly string[]> {
  for (const folder of foldersAbove(disk).slice(1, 1 + mostLevelsAboveSolution))
    yield disk.scan(folder, { mostFolders: mostFoldersInOneSearch });
}

/** The nearest folder above a file that has a waybill.yaml. */
export function applicationAround(file: string): string | undefined {
  const disk = diskAround(file);
  const folder = foldersAbove(disk).find((above) => disk.list(above).files.some(isSettingsFile));
  return folder && resolve(disk.root, folder);
}

function diskAround(file: string): Disk {
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) return new Disk(dirname(resolve(file)));
  throw new WaybillError("file.missing", { message: "There is no such file.", file });
}

/** The root and its ancestors up to the top of the repository, short of any that holds the user's other work. */
function foldersAbove(disk: Disk): string[] {
  const shared = [homedir(), tmpdir()].map((folder) => resolve(folder));
  const folders: string[] = [];
  for (let folder = "."; folders.length < mostLevelsUp; folder = posix.join(folder, "..")) {
    const absolute = resolve(disk.root, folder);
    if (shared.includes(absolute) || shared.some((other) => dirname(other) === absolute)) break;
    if (dirname(absolute) === absolute) break;
    folders.push(folder);
    const { files, folders: children } = disk.list(folder);
    if ([...children, ...files].some((name) => marksTop.test(name))) break;
  }
  return folders;
}
