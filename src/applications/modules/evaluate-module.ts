import { randomUUID } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { entryPath } from "../../base/index.ts";
import type { Blueprints } from "../../orchestrations/index.ts";

/** A user's module with its imports. It holds no path of the machine that built it. */
export interface BuiltModule {
  readonly code: string;
  readonly sourceMap: string;
  /** The orchestrations in it, if it was built as one. */
  readonly blueprints?: Blueprints | undefined;
}

/** What built code calls the `waybill` library. */
export const libraryName = "__waybill";

/** Runs a module in this thread, and gives its default export. Stack traces name the user's own files and lines. */
export async function evaluateModule(
  { code, sourceMap }: BuiltModule,
  path: string,
  baseFolder: string,
): Promise<unknown> {
  const urlOf = (file: string): string => pathToFileURL(file).href;
  const prelude = [
    code.includes(libraryName) ? `import * as ${libraryName} from ${JSON.stringify(urlOf(entryPath("index")))};` : "",
    // CommonJS packages require Node's own modules.
    `import { createRequire as __createRequire } from "node:module";`,
    `const require = __createRequire(${JSON.stringify(resolve(baseFolder, path))});`,
  ].join("");
  const located = JSON.stringify({ ...(JSON.parse(sourceMap) as object), sourceRoot: urlOf(join(baseFolder, sep)) });
  const folder = join(tmpdir(), `waybill-module-${randomUUID()}`);
  // With a full disk it runs all the same, though its stack traces then name the built code.
  const url = await writeModule(folder, prelude + code, located).then(urlOf, () => dataUrlOf(prelude + code));
  try {
    process.setSourceMapsEnabled(true);
    return ((await import(/* @vite-ignore */ url)) as { default: unknown }).default;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Node applies source maps only to modules that come from files. */
async function writeModule(folder: string, code: string, sourceMap: string): Promise<string> {
  const file = join(folder, "module.mjs");
  await mkdir(folder, { mode: 0o700 });
  await writeFile(`${file}.map`, sourceMap);
  await writeFile(file, `${code}\n//# sourceMappingURL=module.mjs.map\n`);
  return file;
}

function dataUrlOf(code: string): string {
  return `data:text/javascript;base64,${Buffer.from(`${code}\n//# sourceURL=module.mjs`).toString("base64")}`;
}
