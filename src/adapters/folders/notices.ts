import { codeOf, describeError, type Logger } from "../../base/index.ts";

/** Warns of each file's trouble once, not on every scan. */
export class Notices {
  readonly #log: Logger;
  readonly #given = new Map<string, string>();

  constructor(log: Logger) {
    this.#log = log;
  }

  warn(name: string, error: unknown): void {
    const code = codeOf(error);
    if (this.#given.get(name) === code) return;
    this.#given.set(name, code);
    this.#log.warn({ code, file: name }, describeError(error));
  }

  /** Forgets the files that have gone. */
  keepOnly(names: readonly string[]): void {
    if (this.#given.size === 0) return;
    const present = new Set(names);
    for (const name of this.#given.keys()) if (!present.has(name)) this.#given.delete(name);
  }
}
