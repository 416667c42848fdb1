import { createRequire } from "node:module";

/** Where the build put `<name>.entry.ts`, for starting it as a thread or a process. */
export function entryPath(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}.js`);
}
