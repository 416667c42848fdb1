import { findingOf, WaybillError, type Finding } from "../../base/index.ts";
import { SchemaLoader } from "../../schemas/index.ts";
import { artifactOf, describeFinding, type Artifact } from "../artifacts.ts";
import { assemble } from "../assemble.ts";
import { conflictsAmong } from "../bindings/conflicts.ts";
import type { Library } from "../compile/library.ts";
import { ApplicationFolder, type FolderOptions } from "../folder.ts";
import { tryModule } from "../modules/try-module.ts";
import type { Layer, Workspace } from "../workspace.ts";
import { checkers, kindByName, type Checker } from "./checkers.ts";

/** Compiles every artifact in a folder, used or not, and says of each whether it runs. It contacts nothing. */
export async function checkFolder(options: Omit<FolderOptions, "sandbox">): Promise<Artifact[]> {
  const folder = new ApplicationFolder(options);
  const { workspace } = folder;
  const { sources } = workspace;
  const schemas = new SchemaLoader(sources);
  const bindings = folder.bindingFiles.map((path) => workspace.bindings(path));
  const settings = workspace.settingsLayers(options.env);
  const { library, findings, conflicts } = await checkSettings(workspace, bindings, settings, schemas);

  const about =
    (kind: string) =>
    ({ path }: Layer) =>
      artifactOf(
        folder.shownPathOf(path),
        kind,
        findings.filter(({ file }) => file === path).map((finding) => folder.shown(finding)),
      );
  const artifacts = [...settings.map(about("configuration")), ...bindings.map(about("bindings"))];

  for (const [path, { kind, module }] of new Map(library.userModules.map((used) => [used.module.path, used]))) {
    const found = await tryModule(module, workspace.baseFolder, options.environment);
    artifacts.push(
      artifactOf(
        path,
        kind,
        found.map((finding) => workspace.variables.redact(finding)),
      ),
    );
  }

  const sniffed = new Map(folder.sniffed);
  for (const path of sources.paths()) {
    const kind = kindByName(path) ?? sniffed.get(path);
    if (kind === undefined || kind === "bindings") continue;
    const found = await runChecker(checkers[kind], path, { sources, schemas, library });
    artifacts.push(
      artifactOf(
        path,
        kind,
        found.map((finding) => seenFrom(path, finding)),
      ),
    );
  }

  const general = [...conflicts, ...(artifacts.length === 0 ? [nothingFound] : [])];
  if (general.length > 0)
    artifacts.push(
      artifactOf(
        ".",
        "application",
        general.map((finding) => seenFrom(".", finding)),
      ),
    );
  return artifacts.sort((a, b) => (a.path < b.path ? -1 : 1));
}

const nothingFound: Finding = {
  code: "application.empty",
  kind: "invalid",
  message: "The folder holds no waybill.yaml and no BizTalk artifact. `waybill init` makes a project to start from.",
};

/** Binding files are checked together, as they would run. If they conflict, each is checked as `--bindings` would run it. */
async function checkSettings(
  workspace: Workspace,
  bindings: readonly Layer[],
  settings: readonly Layer[],
  schemas: SchemaLoader,
): Promise<{ library: Library; findings: Finding[]; conflicts: Finding[] }> {
  const readable = (layers: readonly Layer[]): Layer[] => layers.filter(({ value }) => value !== undefined);
  const conflicts = conflictsAmong(bindings.flatMap(({ value }) => value ?? []));
  const choices = conflicts.length === 0 ? [readable(bindings)] : readable(bindings).map((layer) => [layer]);
  // An overlay means nothing without the file below it.
  const shared = readable(settings).length === settings.length ? settings : [];
  const assemblies = [];
  for (const choice of choices)
    assemblies.push(
      await assemble(workspace, [...choice, ...shared], schemas, { purpose: "check", sandbox: undefined }),
    );
  const findings = [...bindings, ...settings, ...assemblies].flatMap((source) => source.findings);
  return { library: assemblies[0]!.library, findings, conflicts };
}

/** Not even a fault of our own in one file stops the report. */
async function runChecker(checker: Checker, ...args: Parameters<Checker>): Promise<readonly Finding[]> {
  try {
    return await checker(...args);
  } catch (error) {
    if (error instanceof WaybillError) return [findingOf(error)];
    return [
      {
        code: "check.failed",
        kind: "unsupported",
        message: `Waybill failed on this file, which is a bug: ${String(error)}`,
      },
    ];
  }
}

/** A finding's line is one of its artifact's. One about another file says so in its message. */
function seenFrom(path: string, finding: Finding): Finding {
  if ((finding.file ?? path) === path) return { ...finding, file: path };
  return { ...finding, file: path, line: undefined, column: undefined, message: describeFinding(finding) };
}
