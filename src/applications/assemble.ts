import type { Finding } from "../base/index.ts";
import type { Application } from "./application.ts";
import { compileApplication, type Review, type SettingsWith, type Target } from "./compile/compile-application.ts";
import type { Library } from "./compile/library.ts";
import { mergeLayers } from "./settings/layers.ts";
import { valueOf, type Layer, type Workspace } from "./workspace.ts";

export interface Assembly {
  /** Undefined if a file could not be read at all. Otherwise it holds every part that can run. */
  readonly application: Application | undefined;
  readonly findings: readonly Finding[];
  readonly review?: Review;
}

/** Lays files of settings over one another, in order, and compiles the result. */
export async function assemble(
  workspace: Workspace,
  layers: readonly Layer[],
  library: Library,
  target: Omit<Target, "baseFolder">,
): Promise<Assembly> {
  const { baseFolder } = workspace;
  const read = layers.flatMap(({ findings }) => findings);
  if (layers.some(({ value }) => value === undefined)) return { application: undefined, findings: read };

  const settingsWith: SettingsWith = (adapters) => mergeLayers(layers.map((layer) => valueOf(layer, adapters)));
  const { application, findings, review } = await compileApplication(settingsWith, library, { ...target, baseFolder });
  const all = [...read, ...findings];
  return { application, review, findings: all.map((finding) => workspace.variables.redact(finding)) };
}
