import type { Compiled } from "../../base/index.ts";
import type { Orchestration } from "../../orchestrations/index.ts";
import type { Scope } from "../compile/scope.ts";
import type { Unit } from "../compile/unit.ts";
import { settingsFile } from "../settings/files.ts";
import { textOf } from "../settings/setting.ts";
import { joinPath } from "../sources/file-tree.ts";
import type { Outline } from "./outlines.ts";

/** Undefined unless the settings give the orchestration a module. What it calls is built into that. */
export function moduleOutlineOf({ name, setting }: Unit): Outline | undefined {
  const file = textOf(setting, "file");
  return file === undefined ? undefined : { path: joinPath(settingsFile, file), name, line: 1, invokes: [] };
}

/** Compiles an orchestration in TypeScript. `deployed` are those that it can start. */
export async function compileModule(
  { name, path }: Outline,
  deployed: readonly Outline[],
  { library, properties }: Scope,
): Promise<Compiled<Orchestration>> {
  const { messages, pipelines, maps, services, userCode } = library;
  const { value: module, findings } = await userCode.buildOrchestration(path);
  const { linkTypeScript } = await import("../../orchestrations/index.ts");
  const linked =
    module?.blueprints &&
    (await linkTypeScript(
      name,
      { blueprints: module.blueprints, load: module.load },
      {
        messages,
        catalog: library.schemas.catalog,
        pipelines,
        maps,
        services,
        rules: () => library.rules.engine(),
        findProperty: (property) => properties.find(property, settingsFile),
        openBridge: async (from) => (await library.orchestrations.compiler()).bridge(from),
        hasDotNetSources: () => library.sources.paths().some((each) => /\.(btproj|odx|cs|btm)$/i.test(each)),
        isDeployed: (wanted) => deployed.some((other) => other.name === wanted),
        nameOf: (file) => deployed.find((other) => other.path.toLowerCase() === file.toLowerCase())?.name,
      },
    ));
  const all = [...findings, ...(linked?.findings ?? [])];
  userCode.all.push({ value: module, findings: all, role: "orchestration", name });
  return { value: linked?.value && library.orchestrations.watched(linked.value), findings: all };
}
