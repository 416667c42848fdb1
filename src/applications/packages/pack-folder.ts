import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { describeFinding, type Finding } from "../../base/index.ts";
import type { FolderOptions } from "../folder.ts";
import { cannotRun, loadFolder } from "../load.ts";
import { environmentOf } from "../settings/files.ts";
import { missingSecretCode } from "../settings/variables.ts";
import type { Package } from "./package-file.ts";

export interface Packed extends Package {
  /** The path in the package of the `--bindings` file. */
  readonly bindings: string | undefined;
  /** The passwords that were taken out of its files. They go with a deployment, and never into a package. */
  readonly typed: ReadonlyMap<string, string> | undefined;
  /** What would stop it from running in any place. */
  readonly problems: readonly Finding[];
}

/** These leave too little of the application to judge the rest by. */
const settledAtDeployment = ["bindings.conflict", "reference.not-found"];

/** The files that a folder needs in one environment. */
export async function packFolder(options: FolderOptions): Promise<Packed> {
  const { bundle, problems, name } = await loadFolder({ ...options, packing: true });
  const canBeJudged = !problems.some(({ code }) => settledAtDeployment.includes(code));
  return {
    name: name ?? basename(bundle.baseFolder),
    files: bundle.files,
    bindings: bundle.bindings,
    typed: bundle.typed,
    problems: canBeJudged
      ? problems.filter(({ code }) => code !== "settings.unset-variable" && code !== missingSecretCode)
      : [],
  };
}

/** The files that a folder needs in all its environments. waybill.yaml need not be whole by itself if it has overlays. */
export async function exportFolder(options: Omit<FolderOptions, "env">): Promise<Package> {
  const main = await packFolder(options);
  const files = new Map(main.files);
  const environments = readdirSync(options.folder).flatMap((name) => environmentOf(name) ?? []);
  if (environments.length === 0) refuseProblems(main, "The application has");
  for (const env of environments) {
    const packed = await packFolder({ ...options, env });
    refuseProblems(packed, `With --env ${env}, the application has`);
    for (const [path, bytes] of packed.files) files.set(path, bytes);
  }
  return { name: main.name, files };
}

function refuseProblems({ problems }: Packed, subject: string): void {
  if (problems.length > 0) throw cannotRun(problems.map(describeFinding), subject);
}
