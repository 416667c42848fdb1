import { posix } from "node:path";
import { builtPathOf, sourcePathOf } from "../modules/built-paths.ts";
import { isSettingsFile } from "../settings/files.ts";
import { bundleTree, type FileTree } from "./file-tree.ts";
import { maySniff } from "./sniff.ts";

const mountsFolder = "../@";

/** The application that a file belongs to, if that is one which is referred to. */
export function mountOf(path: string): string | undefined {
  const source = sourcePathOf(path) ?? path;
  return source.startsWith(mountsFolder) ? source.slice(mountsFolder.length).split("/")[0] : undefined;
}

/** An application's own files and, beside its root, those of the applications that it refers to. */
export class MountedTree implements FileTree {
  readonly around: NonNullable<FileTree["around"]>;
  readonly namesInUse: FileTree["namesInUse"];
  readonly #own: FileTree;
  readonly #files = new Map<string, Buffer>();
  readonly #listed: string[] = [];
  #mounted = bundleTree(this.#files);

  constructor(own: FileTree) {
    this.#own = own;
    this.namesInUse = own.namesInUse;
    this.around = own.around ?? (() => []);
  }

  /** Call it before the first `paths`. It gives the folder where the other application's root now is. */
  mount(name: string, files: ReadonlyMap<string, Buffer>): string {
    const root = posix.join(mountsFolder + encodeURIComponent(name), roomAbove(files.keys()));
    for (const [path, bytes] of files) {
      const source = sourcePathOf(path);
      this.#files.set(source === undefined ? posix.join(root, path) : builtPathOf(posix.join(root, source)), bytes);
    }
    // Its bindings, policies and settings stay its own.
    const shared = bundleTree(files)
      .paths()
      .filter((path) => !maySniff(path) && !isSettingsFile(path));
    this.#listed.push(...shared.map((path) => posix.join(root, path)));
    this.#mounted = bundleTree(this.#files);
    return root;
  }

  paths(): readonly string[] {
    return this.#listed.length === 0 ? this.#own.paths() : [...this.#listed, ...this.#own.paths()].sort();
  }

  read(path: string): Buffer {
    return this.#holderOf(path).read(path);
  }

  locate(path: string): string | undefined {
    return this.#holderOf(path).locate(path);
  }

  #holderOf(path: string): FileTree {
    return mountOf(path) === undefined ? this.#own : this.#mounted;
  }
}

/** Folders to put a root in, so that none of these paths leads out of the outermost. */
export function roomAbove(paths: Iterable<string>): string {
  let steps = 0;
  for (const path of paths) steps = Math.max(steps, /^(\.\.\/)*/.exec(path)![0].length / "../".length);
  return Array.from({ length: steps }, () => "_").join("/");
}
