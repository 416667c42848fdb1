import { createHash } from "node:crypto";

/** The files that an application needs, as they are written. It never holds a value from the environment. */
export interface Bundle {
  /** Of `bindings`, `env` and `files`. */
  readonly hash: string;
  /** Where it was loaded from. Relative paths in adapter settings start here, unless a node says otherwise. */
  readonly baseFolder: string;
  /** The file among `files` that `--bindings` chose. */
  readonly bindings: string | undefined;
  readonly env: string | undefined;
  readonly files: Map<string, Buffer>;
  /** The applications that it refers to, directly or not. They are loaded with it, and are no part of its hash. */
  readonly references?: readonly Reference[] | undefined;
  /** The values of the secrets that it names. They are only ever in memory, and no part of its hash. */
  readonly secrets?: ReadonlyMap<string, string> | undefined;
  /** Those among them that were typed in its files, and have yet to be put in the secret store. */
  readonly typed?: ReadonlyMap<string, string> | undefined;
}

export interface Reference {
  readonly name: string;
  readonly bundle: Bundle;
}

export function createBundle(content: Omit<Bundle, "hash">): Bundle {
  const files = new Map([...content.files].sort(([a], [b]) => (a < b ? -1 : 1)));
  return { ...content, files, hash: hashOf(files, [content.bindings, content.env]) };
}

export function hashOf(files: ReadonlyMap<string, Buffer>, choices: readonly (string | undefined)[]): string {
  const hash = createHash("sha256").update(JSON.stringify(choices));
  for (const path of [...files.keys()].sort())
    hash.update(JSON.stringify([path, files.get(path)!.length])).update(files.get(path)!);
  return hash.digest("hex");
}
