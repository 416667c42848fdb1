import { statSync } from "node:fs";
import { basename, isAbsolute, posix, resolve } from "node:path";
import { WaybillError, type Finding } from "../base/index.ts";
import { isMaster } from "./bindings/master.ts";
import { typeNamesIn } from "./bindings/type-names.ts";
import { dataFoldersIn } from "./settings/data-folders.ts";
import { isSettingsFile } from "./settings/files.ts";
import type { Environment } from "./settings/variables.ts";
import { Disk, isIgnoredFolder } from "./sources/file-tree.ts";
import { installerRefusal, isInstaller } from "./sources/installers.ts";
import { maySniff, sniffFile, type SniffedKind } from "./sources/sniff.ts";
import { filesAround } from "./sources/sources-around.ts";
import { Workspace, type Layer } from "./workspace.ts";

export interface FolderOptions {
  readonly folder: string;
  /** A binding file to use in place of any in the folder. */
  readonly bindings?: string | undefined;
  /** The name of an overlay, as in `waybill.<env>.yaml`. */
  readonly env?: string | undefined;
  readonly environment: Environment;
  readonly sandbox?: string | undefined;
}

// A folder with more is looked into last, as a binding file may yet say that it holds messages.
const fewFiles = 200;

/** An application's folder on disk. It looks for artifacts everywhere but in the folders where ports keep messages. */
export class ApplicationFolder {
  readonly workspace: Workspace;
  /** The path of the `--bindings` file among the sources. */
  readonly chosenBindings: string | undefined;
  readonly #disk: Disk;
  readonly #outsideBindings: string | undefined;
  readonly #dataFolders = new Set<string>();
  readonly #typeNames = new Set<string>();
  readonly #sniffed = new Map<string, SniffedKind>();

  constructor({ folder, bindings, env, environment, sandbox }: FolderOptions, secrets?: ReadonlyMap<string, string>) {
    const found = statSync(folder, { throwIfNoEntry: false });
    if (found?.isFile() && isInstaller(folder)) throw installerRefusal(folder);
    if (!found?.isDirectory()) {
      const message = found ? "This is a file. Give the folder that holds it." : "There is no such folder.";
      throw new WaybillError("application.no-folder", { message, file: folder });
    }
    const disk = (this.#disk = new Disk(folder));
    const chosen = bindings === undefined ? undefined : disk.pathOf(resolve(bindings));
    // A bundle must not depend on where on the machine an outside file lay.
    const isOutside = chosen !== undefined && (chosen.startsWith("../") || isAbsolute(chosen));
    this.#outsideBindings = isOutside ? bindings : undefined;
    this.chosenBindings = isOutside ? `.bindings/${basename(chosen)}` : chosen;
    if (sandbox !== undefined)
      for (const part of [".", "in", "out"]) this.#dataFolders.add(disk.pathOf(resolve(sandbox, part)));
    const tree = disk.tree(() => this.#scan());
    this.workspace = new Workspace(
      {
        ...tree,
        read: (path) => tree.read(this.fileOf(path)),
        around: () => filesAround(disk),
        namesInUse: () => this.#typeNames,
        sniff: (path) => this.#sniffed.get(path),
      },
      disk.root,
      environment,
      secrets,
    );
    this.workspace.env = env;
  }

  /** The files that go by their root element, in sorted order. */
  get sniffed(): [string, SniffedKind][] {
    return this.workspace.sources.paths().flatMap((path) => {
      const kind = this.#sniffed.get(path);
      return kind === undefined ? [] : [[path, kind]];
    });
  }

  get bindingFiles(): string[] {
    if (this.chosenBindings !== undefined) return [this.chosenBindings];
    return this.sniffed.filter(([, kind]) => kind === "bindings").map(([path]) => path);
  }

  /** The absolute path of one of the sources. */
  fileOf(path: string): string {
    return path === this.chosenBindings && this.#outsideBindings
      ? resolve(this.#outsideBindings)
      : resolve(this.#disk.root, path);
  }

  /** The path of one of the sources as its user knows it. */
  shownPathOf(path: string): string {
    return path === this.chosenBindings && this.#outsideBindings ? this.#disk.pathOf(this.fileOf(path)) : path;
  }

  shown(finding: Finding): Finding {
    return { ...finding, file: finding.file && this.shownPathOf(finding.file) };
  }

  /** Whether a file or folder is, or is inside, one that never holds artifacts. */
  ignores(absolutePath: string): boolean {
    const path = this.#disk.pathOf(absolutePath);
    return this.#holdsMessages(path) || (path !== "." && path.split("/").some(isIgnoredFolder));
  }

  #holdsMessages(path: string): boolean {
    for (let folder = path; !/^(\.|\/|.*\.\.)$/.test(folder); folder = posix.dirname(folder))
      if (this.#dataFolders.has(folder)) return true;
    return false;
  }

  #scan(): string[] {
    // Every overlay counts: a run in another environment may have left its messages here.
    for (const path of this.#disk.list(".").files.filter(isSettingsFile)) this.#learnFolders(this.workspace.yaml(path));
    if (this.chosenBindings !== undefined) this.#learnFromBindings(this.chosenBindings);
    const crowded: string[][] = [];
    const paths = this.#disk.scan(".", {
      skip: (folder) => this.#holdsMessages(folder),
      visit: (files) => {
        const candidates = files.filter(maySniff);
        if (candidates.length > fewFiles) crowded.push(candidates);
        else this.#sniffAll(candidates);
      },
    });
    for (const files of crowded) if (!this.#holdsMessages(posix.dirname(files[0]!))) this.#sniffAll(files);
    return paths.filter((path) => !this.#holdsMessages(posix.dirname(path)));
  }

  #sniffAll(paths: readonly string[]): void {
    for (const path of paths) {
      const kind = sniffFile(this.fileOf(path));
      if (kind !== undefined) this.#sniffed.set(path, kind);
      if (kind === "bindings") this.#learnFromBindings(path);
    }
  }

  /** The settings of a master binding file are only found by the scan that this is part of, so it is read without them. */
  #learnFromBindings(path: string): void {
    const { workspace } = this;
    const unlisted = { paths: () => [], locate: () => undefined, read: (file: string) => workspace.tree.read(file) };
    const apart = new Workspace(unlisted, workspace.baseFolder, workspace.environment);
    apart.variables = workspace.variables;
    const layer = apart.bindings(path);
    if (layer.bytes && !isMaster(layer.bytes)) workspace.adopt(layer);
    this.#learnFolders(layer);
    if (layer.value && (this.chosenBindings ?? path) === path)
      for (const name of typeNamesIn(layer.value)) this.#typeNames.add(name);
  }

  #learnFolders({ value }: Layer): void {
    for (const folder of value ? dataFoldersIn(value, this.#disk.root) : [])
      this.#dataFolders.add(this.#disk.pathOf(folder));
  }
}
