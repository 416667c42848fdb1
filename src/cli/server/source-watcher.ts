import { existsSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { watch, type FSWatcher } from "chokidar";
import type { Changes } from "../../applications/index.ts";
import { describeError, type Logger } from "../../base/index.ts";

/** Tells of each change that may alter an application. */
export class SourceWatcher {
  readonly #log: Logger;
  readonly #onChange: (path: string) => void;
  #changes: Changes;
  #watcher: FSWatcher | undefined;

  constructor(changes: Changes, log: Logger, onChange: (path: string) => void) {
    this.#changes = changes;
    this.#log = log;
    this.#onChange = onChange;
  }

  /** Begins afresh: chokidar stays with a folder that has been replaced, as by a checkout, and hears no more of it. */
  async restart(): Promise<void> {
    await this.close();
    const watcher = watch(rootsOf(this.#changes), { ignoreInitial: true, ignored: (path) => this.#ignores(path) });
    this.#watcher = watcher;
    watcher.on("all", (_event, path) => {
      if (this.#changes.callsForReload(path)) this.#onChange(path);
    });
    watcher.on("error", (error) => this.#log.warn({}, `Some changes may be missed: ${describeError(error)}`));
    await new Promise<void>((ready) => watcher.once("ready", ready));
  }

  /** Takes in what a new version of the application uses. */
  follow(changes: Changes): void {
    this.#changes = changes;
    this.#watcher?.add([changes.folder, ...changes.outside]);
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
  }

  #ignores(given: string): boolean {
    const path = resolve(given);
    const { folder, outside, ignores } = this.#changes;
    if ([folder, ...outside].some((wanted) => wanted === path || isBelow(wanted, path))) return false;
    return !isBelow(path, folder) || ignores(path);
  }
}

/** An outside file is watched through its folder, as chokidar does not see one come back that it watched by itself. */
function rootsOf({ folder, outside }: Changes): string[] {
  const roots = [...new Set([folder, ...outside.map(nearestFolder)])];
  return roots.filter((root) => !roots.some((other) => isBelow(root, other)));
}

function nearestFolder(path: string): string {
  const folder = dirname(path);
  return folder === path || existsSync(folder) ? folder : nearestFolder(folder);
}

function isBelow(path: string, folder: string): boolean {
  return path !== folder && path.startsWith(join(folder, sep));
}
