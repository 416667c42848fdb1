import type { Sources } from "../../base/index.ts";
import { Disk } from "../sources/file-tree.ts";
import { ProjectSources } from "../sources/project-sources.ts";

export function folderSources(folder: string): Sources {
  const disk = new Disk(folder);
  return new ProjectSources(disk.tree(() => disk.scan(".")));
}
