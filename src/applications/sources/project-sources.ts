import type { DotNetType, Sources, TypeKind } from "../../base/index.ts";
import { joinPath, type FileTree } from "./file-tree.ts";
import { kindOfFile } from "./project-file.ts";
import { findByFileName, ProjectIndex } from "./project-index.ts";

/** `Sources` over any tree of files. It remembers what was read, which is what a bundle must hold. */
export class ProjectSources implements Sources {
  readonly #tree: FileTree;
  readonly #index: ProjectIndex;
  readonly #used = new Map<string, Buffer>();
  #paths: readonly string[] | undefined;
  /** The artifacts that no project lists. */
  #unlisted: readonly string[] | undefined;

  /** `rings` says where to look for projects; see `ProjectIndex`. */
  constructor(tree: FileTree, rings: Iterable<readonly string[]> = allOf(tree)) {
    this.#tree = tree;
    this.#index = new ProjectIndex(tree, rings);
  }

  /** With the files of referenced projects, which may lie outside the root. */
  paths(): readonly string[] {
    return (this.#paths ??= [...new Set([...this.#tree.paths(), ...this.#index.listedPaths()])].sort());
  }

  read(path: string): Buffer {
    let bytes = this.#used.get(path);
    if (bytes === undefined) this.#used.set(path, (bytes = this.#tree.read(path)));
    return bytes;
  }

  findFile(relativePath: string, from: string): string | undefined {
    return this.#tree.locate(joinPath(from, relativePath));
  }

  findType(kind: TypeKind, typeName: string, from: string): string | undefined {
    const found = this.#index.find(kind, typeName, from);
    if (found !== undefined) return found;
    this.#unlisted ??= this.paths().filter((path) => kindOfFile(path) && this.typeOf(path) === undefined);
    const loose = findByFileName(this.#unlisted, kind, typeName);
    return loose.length === 1 ? loose[0] : undefined;
  }

  typeOf(path: string): DotNetType | undefined {
    return this.#index.typeOf(path);
  }

  /** The files that have been read, with the projects that name them. */
  usedFiles(): Map<string, Buffer> {
    for (const path of this.#index.projectFilesOf(this.#used.keys())) this.read(path);
    return new Map(this.#used);
  }
}

function* allOf(tree: FileTree): Iterable<readonly string[]> {
  yield tree.paths();
}
