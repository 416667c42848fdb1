import { readFile, realpath } from "node:fs/promises";
import { relative, sep } from "node:path";
import type { Plugin } from "esbuild";
import type { Compiled } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";
import { buildModule } from "./build-module.ts";
import type { BuiltModule } from "./evaluate-module.ts";

/** As `buildModule`, with each `orchestration(…)` in the module and its imports compiled on the way. */
export async function buildOrchestration(
  path: string,
  baseFolder: string,
): Promise<Compiled<BuiltModule & { inputs: string[] }>> {
  const translator = await (await import("../../orchestrations/index.ts")).openTranslator();
  const root = await realpath(baseFolder);
  const translating: Plugin = {
    name: "orchestrations",
    setup(build) {
      build.onLoad({ filter: /\.(m?ts|mjs|js)$/, namespace: "file" }, async ({ path: file }) => {
        const own = relative(root, file).replaceAll(sep, "/");
        const isPackage = own.includes("node_modules/");
        const contents = isPackage ? undefined : translator.translate(own, decodeText(await readFile(file)));
        return contents === undefined ? undefined : { contents, loader: "ts" };
      });
    },
  };
  const { value: built, findings } = await buildModule(path, root, [translating]);
  if (!built) return { value: undefined, findings };

  const isOwn = (file: string): boolean => !/node_modules\/|^running:/.test(file);
  const imports = Object.entries(built.metafile.inputs)
    .filter(([file]) => isOwn(file))
    .map(([file, input]): [string, Record<string, string>] => {
      // An import of types alone is listed as external, though nothing is loaded for it.
      const loaded = input.imports.filter(
        (each) => !each.path.startsWith("running:") && !(each.external && /^(\.|waybill$)/.test(each.path)),
      );
      return [file, Object.fromEntries(loaded.map((each) => [each.original ?? each.path, each.path]))];
    });
  const { value: blueprints, findings: faults } = translator.finish(path, Object.fromEntries(imports));
  return { value: blueprints && { ...built, blueprints }, findings: [...findings, ...faults] };
}
