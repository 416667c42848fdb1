import { readdirSync, readFileSync, statSync, type BigIntStats, type Dirent } from "node:fs";
import { isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { codeOf, groupBy, hasCode, WaybillError } from "../../base/index.ts";
import type { SniffedKind } from "./sniff.ts";

/** Files by their path from the application's root. A path may lead out of the root with `..`. */
export interface FileTree {
  /** The files in the folders above, ever further away. */
  readonly around?: () => Iterable<readonly string[]>;
  /** The .NET names that binding files use. Their projects may be among the files `around`. */
  readonly namesInUse?: (() => Iterable<string>) | undefined;
  /** What a file is by its beginning, where that is known without reading it. */
  readonly sniff?: (path: string) => SniffedKind | undefined;
  /** The files that count as part of the application, in sorted order. */
  paths(): readonly string[];
  read(path: string): Buffer;
  /** The real spelling of a file's path, given in any letter case. It may be a file that `paths` leaves out. */
  locate(path: string): string | undefined;
}

/** Files in memory. As on disk, those outside the root or in a dot-folder can be read, but are not listed. */
export function bundleTree(files: ReadonlyMap<string, Buffer>): FileTree {
  const isListed = (path: string): boolean =>
    !path
      .split("/")
      .slice(0, -1)
      .some((step) => step === ".." || isIgnoredFolder(step));
  const paths = [...files.keys()].filter((path) => isListed(path) || /\.(bt|cs)proj$/i.test(path)).sort();
  const spellings = new Map([...files.keys()].map((path) => [path.toLowerCase(), path]));
  return {
    paths: () => paths,
    read(path) {
      const bytes = files.get(path);
      if (bytes === undefined)
        throw new WaybillError("file.missing", { message: "There is no such file.", file: path });
      return bytes;
    },
    locate: (path) => (files.has(path) ? path : spellings.get(path.toLowerCase())),
  };
}

export interface Listing {
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

export interface ScanOptions {
  /** Whether to leave out a folder, given its path from the root. */
  readonly skip?: (folder: string) => boolean;
  /** Sees the files of each folder before those below it are looked at. */
  readonly visit?: (files: readonly string[]) => void;
  /** The scan ends after this many folders, nearest first. */
  readonly mostFolders?: number;
}

/** A folder on disk, each part of which is listed at most once. */
export class Disk {
  readonly root: string;
  readonly #listings = new Map<string, Listing>();
  readonly #spellings = new WeakMap<readonly string[], Map<string, string[]>>();

  constructor(root: string) {
    this.root = resolve(root);
  }

  /** The path from the root of an absolute path. */
  pathOf(absolutePath: string): string {
    return relative(this.root, absolutePath).replaceAll(sep, "/") || ".";
  }

  read(path: string): Buffer {
    try {
      return readFileSync(resolve(this.root, path));
    } catch (cause) {
      if (hasCode(cause, "ENOENT"))
        throw new WaybillError("file.missing", { message: "There is no such file.", file: path, cause });
      const message = `The file cannot be read (${codeOf(cause)}).`;
      throw new WaybillError("file.unreadable", { message, hint: "Check its permissions.", file: path, cause });
    }
  }

  list(folder: string): Listing {
    let listing = this.#listings.get(folder);
    if (listing === undefined) this.#listings.set(folder, (listing = listFolder(resolve(this.root, folder))));
    return listing;
  }

  locate(path: string): string | undefined {
    const steps = (isAbsolute(path) ? this.pathOf(path) : path).split("/");
    let found = ".";
    for (const [index, step] of steps.entries()) {
      const names = step === ".." ? [step] : this.list(found)[index === steps.length - 1 ? "files" : "folders"];
      const name = this.#spelling(names, step);
      if (name === undefined) return undefined;
      found = posix.join(found, name);
    }
    return this.pathOf(resolve(this.root, found));
  }

  /** A folder may hold thousands of files, each of which a project names. */
  #spelling(names: readonly string[], written: string): string | undefined {
    let spellings = this.#spellings.get(names);
    if (spellings === undefined) this.#spellings.set(names, (spellings = groupBy(names, (name) => name.toLowerCase())));
    const alike = spellings.get(written.toLowerCase()) ?? [];
    return alike.includes(written) ? written : alike[0];
  }

  /** The files in and below `start`, leaving out dot-folders, packages, build output and sandboxes. */
  scan(start: string, { skip, visit, mostFolders = Infinity }: ScanOptions = {}): string[] {
    const paths: string[][] = [];
    const queue = [start];
    const visited = new Set<string>();
    for (const folder of queue) {
      if (visited.size >= mostFolders) break;
      if (folder !== start && skip?.(folder)) continue;
      // A link may lead back to a folder that has been seen.
      const identity = identityOf(resolve(this.root, folder));
      if (visited.has(identity)) continue;
      visited.add(identity);

      const listing = this.list(folder);
      if (folder !== start && isSandbox(listing)) continue;
      const prefix = folder === "." ? "" : `${folder}/`;
      const files = listing.files.map((name) => prefix + name);
      visit?.(files);
      paths.push(files);
      for (const name of listing.folders) {
        const child = this.pathOf(resolve(this.root, folder, name));
        if (!isIgnoredFolder(name) && !isBuildOutput(name, listing)) queue.push(child);
      }
    }
    return paths.flat().sort();
  }

  tree(listPaths: () => readonly string[]): FileTree {
    let paths: readonly string[] | undefined;
    return {
      paths: () => (paths ??= listPaths()),
      read: (path) => this.read(path),
      locate: (path) => this.locate(path),
    };
  }
}

export function isIgnoredFolder(name: string): boolean {
  return name === "node_modules" || (name.startsWith(".") && name !== "..");
}

function isBuildOutput(name: string, parent: Listing): boolean {
  return /^(bin|obj)$/i.test(name) && parent.files.some((file) => /\.(bt|cs|vb|btdf)proj$/i.test(file));
}

function isSandbox({ files, folders }: Listing): boolean {
  return folders.includes("in") && folders.includes("out") && files.includes("store.db");
}

function identityOf(folder: string): string {
  const stats = statQuietly(folder);
  return stats?.ino ? `${stats.dev}:${stats.ino}` : folder;
}

function listFolder(folder: string): Listing {
  const files: string[] = [];
  const folders: string[] = [];
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENOTDIR", "EACCES", "EPERM")) throw error;
    entries = [];
  }
  for (const entry of entries) {
    const target = entry.isSymbolicLink() ? statQuietly(join(folder, entry.name)) : entry;
    if (target?.isFile()) files.push(entry.name);
    else if (target?.isDirectory()) folders.push(entry.name);
  }
  return { files, folders };
}

/** Undefined for a link that is broken or loops, or that we may not follow. */
function statQuietly(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

/** The path from the root of the file that `from` names, as Windows or a URL would write it. */
export function joinPath(from: string, relativePath: string): string {
  const path = relativePath.trim().replaceAll("\\", "/");
  return posix.isAbsolute(path) ? posix.normalize(path) : posix.join(posix.dirname(from), path);
}
