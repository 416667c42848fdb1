import { posix } from "node:path";
import type { DotNetType, TypeKind } from "../../base/index.ts";
import type { FileTree } from "./file-tree.ts";
import {
  canBeReferenced,
  isProjectFile,
  kindOfFile,
  readProject,
  type Project,
  type ProjectItem,
} from "./project-file.ts";

interface Candidate {
  readonly project: Project;
  readonly item: ProjectItem;
}

export interface TypeName {
  readonly fullName: string;
  readonly assembly: string | undefined;
  readonly version: string | undefined;
}

/** Reads `Name, Assembly, Version=1.0.0.0, …`, and the `Assembly:1.0.0.0:Name` of early binding files. */
export function parseTypeName(text: string): TypeName {
  const early = /^([^:,]+):([\d.]+):([^:,]+)$/.exec(text.trim());
  if (early) return { fullName: early[3]!, assembly: early[1], version: early[2] };
  const [fullName = "", assembly] = text.split(",").map((part) => part.trim());
  return { fullName, assembly, version: /,\s*Version=([\d.]+)/i.exec(text)?.[1] };
}

// The platform's own, and the path that stands for the name of a referenced project.
const neverSought = /^(system|mscorlib|microsoft\.(biztalk|xlangs|csharp|ruleengine|visual\w+))(\.|$)|proj$|^$/;

export function namespaceOf(fullName: string): string {
  return fullName.replace(/\.[^.]*$/, "");
}

function stemOf(path: string): string {
  return posix.parse(path).name.toLowerCase();
}

/** The .NET names that `.btproj` files give to their files. Projects are read on the first question. */
export class ProjectIndex {
  readonly #tree: FileTree;
  readonly #rings: Iterator<readonly string[]>;
  readonly #projects = new Map<string, Project | undefined>();
  readonly #byGuid = new Map<string, Project[]>();
  readonly #byName = new Map<string, Candidate[]>();
  readonly #byPath = new Map<string, Candidate>();
  readonly #referenced = new Map<Project, ReadonlySet<Project>>();
  #nearProjects: (readonly string[])[] | undefined;
  #around: Iterator<readonly string[]> | undefined;

  /** `rings` are lists of files, ever further away. The next is searched for projects only when a name is not found. */
  constructor(tree: FileTree, rings: Iterable<readonly string[]>) {
    this.#tree = tree;
    this.#rings = rings[Symbol.iterator]();
  }

  find(kind: TypeKind, typeName: string, from: string): string | undefined {
    const wanted = parseTypeName(typeName);
    const key = nameKey(kind, wanted.fullName);
    while (!this.#byName.has(key) && this.#widen());
    const candidates = this.#byName.get(key) ?? [];
    if (candidates.length <= 1) return candidates[0]?.item.path;
    const ranked = candidates.map((candidate) => ({ candidate, rank: this.#rank(candidate, wanted, from) }));
    ranked.sort((a, b) => compareRanks(a.rank, b.rank) || (a.candidate.item.path < b.candidate.item.path ? -1 : 1));
    return ranked[0]!.candidate.item.path;
  }

  typeOf(path: string): DotNetType | undefined {
    const found = this.#entryOf(path);
    if (found === undefined) return undefined;
    return { fullName: found.item.fullName, assembly: found.project.assembly, version: found.project.version };
  }

  /** The files that the nearest projects, and those that they refer to, list. */
  listedPaths(): Iterable<string> {
    if (this.#projects.size === 0) this.#widen();
    return [...this.#byPath.keys(), ...[...this.#projects.values()].flatMap((project) => project?.codeFiles ?? [])];
  }

  /** The project files without which questions about `paths` would be answered differently. */
  projectFilesOf(paths: Iterable<string>): string[] {
    const owners = new Set([...paths].flatMap((path) => this.#byPath.get(path)?.project ?? []));
    const all = new Set([...owners].flatMap((owner) => [owner, ...this.#referencesOf(owner)]));
    return [...all].flatMap((project) => project.files);
  }

  #entryOf(path: string): Candidate | undefined {
    if (this.#projects.size === 0) this.#widen();
    return this.#byPath.get(path);
  }

  #widen(): boolean {
    const ring = this.#rings.next();
    if (ring.done) return false;
    this.#include(ring.value.filter(isProjectFile));
    this.#includeDefiners([...(this.#tree.namesInUse?.() ?? [])]);
    this.#referenced.clear();
    return true;
  }

  /** A binding file names the types of other applications with no reference to their projects. The nearest counts. */
  #includeDefiners(names: readonly string[]): void {
    const keysOf = (project: Project | undefined): string[] =>
      (project?.items ?? []).flatMap(({ kind, fullName }) =>
        kind === "schema" ? [fullName, `${namespaceOf(fullName)}.*`] : fullName,
      );
    const defined = new Set([...this.#projects.values()].flatMap(keysOf));
    const wanted = new Set(names.filter((name) => !defined.has(name) && !neverSought.test(name.toLowerCase())));
    for (const files of wanted.size > 0 ? this.#projectRings() : []) {
      for (const path of files.filter((file) => isProjectFile(file) && !this.#projects.has(file))) {
        if (keysOf(readProject(this.#tree, path)).filter((key) => wanted.delete(key)).length > 0) this.#include([path]);
        if (wanted.size === 0) return;
      }
    }
  }

  #include(queue: string[]): void {
    for (const path of queue) {
      if (this.#projects.has(path)) continue;
      const read = readProject(this.#tree, path);
      const project = read && { ...read, referencedPaths: [...read.referencedPaths, ...this.#buildersOf(read)] };
      this.#projects.set(path, project);
      if (project === undefined) continue;
      this.#add(project);
      queue.push(...project.referencedPaths);
    }
  }

  /** A reference to an installed assembly gives no path, so it leads to the nearest project of the assembly's name. */
  #buildersOf({ path, referencedPaths, referencedAssemblies }: Project): string[] {
    const found = new Set(referencedPaths.map(stemOf));
    const wanted = [...referencedAssemblies].filter((name) => !found.has(name) && !neverSought.test(name));
    return wanted.flatMap((assembly) => {
      for (const files of this.#projectRings()) {
        const builders = files.filter((file) => stemOf(file) === assembly);
        if (builders.length > 0) return builders.sort((a, b) => distance(path, a) - distance(path, b))[0]!;
      }
      return [];
    });
  }

  *#projectRings(): Iterable<readonly string[]> {
    this.#nearProjects ??= [this.#tree.paths().filter(canBeReferenced)];
    yield* this.#nearProjects;
    this.#around ??= this.#tree.around?.()[Symbol.iterator]();
    for (let ring = this.#around?.next(); ring && !ring.done; ring = this.#around!.next()) {
      this.#nearProjects.push(ring.value.filter(canBeReferenced));
      yield this.#nearProjects.at(-1)!;
    }
  }

  #add(project: Project): void {
    if (project.guid !== undefined) append(this.#byGuid, project.guid, project);
    for (const item of project.items) {
      const candidate = { project, item };
      append(this.#byName, nameKey(item.kind, item.fullName), candidate);
      const rival = this.#byPath.get(item.path);
      if (rival === undefined || distance(project.path, item.path) < distance(rival.project.path, item.path))
        this.#byPath.set(item.path, candidate);
    }
  }

  #referencesOf(project: Project): ReadonlySet<Project> {
    const known = this.#referenced.get(project);
    if (known !== undefined) return known;
    const reached = new Set([project]);
    for (const current of reached) {
      const byPath = current.referencedPaths.map((path) => this.#projects.get(path));
      // A copied solution keeps its GUIDs.
      const byGuid = current.referencedGuids.map((guid) => nearest(this.#byGuid.get(guid) ?? [], current.path));
      for (const other of [...byPath, ...byGuid]) if (other !== undefined) reached.add(other);
    }
    this.#referenced.set(project, reached);
    return reached;
  }

  /** Lower is better, and earlier entries count for more. */
  #rank({ project, item }: Candidate, wanted: TypeName, from: string): number[] {
    const owner = this.#entryOf(from)?.project;
    const assembly = project.assembly.toLowerCase();
    const preferences = [
      item.fullName === wanted.fullName,
      assembly === wanted.assembly?.toLowerCase(),
      wanted.version !== undefined && project.version === wanted.version,
      project === owner,
      owner !== undefined && this.#referencesOf(owner).has(project),
      owner?.referencedAssemblies.has(assembly) === true,
    ];
    return [...preferences.map((holds) => (holds ? 0 : 1)), distance(from, item.path)];
  }
}

/** For files that were copied without their project: those whose name ends the type's. */
export function findByFileName(paths: readonly string[], kind: TypeKind, typeName: string): string[] {
  const wanted = `.${parseTypeName(typeName).fullName.toLowerCase()}`;
  return paths.filter(
    (path) => kindOfFile(path) === kind && wanted.endsWith(`.${posix.parse(path).name.toLowerCase()}`),
  );
}

/** How far apart two files are. A step up counts for more than any number of steps down. */
export function distance(from: string, to: string): number {
  const start = from.split("/").slice(0, -1);
  const end = to.split("/").slice(0, -1);
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  const down = end.slice(shared).filter((step) => step !== "..").length;
  return (start.length + end.length - 2 * shared - down) * 1000 + down;
}

function nearest(projects: readonly Project[], from: string): Project | undefined {
  return projects.toSorted((a, b) => distance(from, a.path) - distance(from, b.path))[0];
}

function compareRanks(a: readonly number[], b: readonly number[]): number {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index < 0 ? 0 : a[index]! - b[index]!;
}

function nameKey(kind: TypeKind, fullName: string): string {
  return `${kind} ${fullName.toLowerCase()}`;
}

function append<T>(lists: Map<string, T[]>, key: string, value: T): void {
  const list = lists.get(key);
  if (list === undefined) lists.set(key, [value]);
  else list.push(value);
}
