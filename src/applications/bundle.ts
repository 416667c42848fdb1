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
}

export function createBundle(content: Omit<Bundle, "hash">): Bundle {
  const files = new Map([...content.files].sort(([a], [b]) => (a < b ? -1 : 1)));
  const hash = createHash("sha256").update(JSON.stringify([content.bindings, content.env]));
  for (const [path, bytes] of files) hash.update(JSON.stringify([path, bytes.length])).update(bytes);
  return { ...content, files, hash: hash.digest("hex") };
}
