import { findingOf, WaybillError, type Finding } from "../../base/index.ts";
import { artifactOf, describeFinding, type Artifact } from "../artifacts.ts";
import { assemble } from "../assemble.ts";
import { conflictsAmong } from "../bindings/conflicts.ts";
import { Library } from "../compile/library.ts";
import { ApplicationFolder, type FolderOptions } from "../folder.ts";
import { referencesInFolders } from "../load.ts";
import { borrow, type Borrowed } from "../references.ts";
import { mountOf } from "../sources/mounted-tree.ts";
import type { Layer, Workspace } from "../workspace.ts";
import { checkExport } from "./check-module.ts";
import { checkers, kindByName, type Checker } from "./checkers.ts";

const nothingFound: Finding = {
  code: "application.empty",
  kind: "invalid",
  message: "The folder holds no waybill.yaml and no BizTalk artifact. `waybill init` makes a project to start from.",
};

/** Compiles every artifact in a folder, used or not, and says of each whether it runs. It contacts nothing. */
export async function checkFolder(options: Omit<FolderOptions, "sandbox">): Promise<Artifact[]> {
  const folder = new ApplicationFolder(options);
  const { workspace } = folder;
  const artifacts = new Map<string, Artifact>();
  const report = (path: string, kind: string, findings: readonly Finding[]): void => {
    const shown = folder.shownPathOf(path);
    const own = findings.map((finding) => seenFrom(shown, folder.shown(finding)));
    artifacts.set(shown, artifactOf(shown, kind, [...(artifacts.get(shown)?.findings ?? []), ...own]));
  };

  const settings = workspace.settingsLayers(options.env);
  const borrowed = await borrow(workspace, settings, referencesInFolders(options));
  const bindings = folder.bindingFiles.map((path) => workspace.bindings(path));
  const library = new Library(workspace);
  library.referenced = borrowed.settings;
  const { findings, conflicts } = await checkSettings(workspace, library, bindings, settings, borrowed);
  const findingsIn = (path: string): Finding[] => findings.filter(({ file }) => file === path);
  for (const { path } of settings) report(path, "configuration", findingsIn(path));
  for (const { path } of bindings) report(path, "bindings", findingsIn(path));

  for (const module of library.userCode.all) {
    const tried = await findingsOf(() => checkExport(module).then(() => []));
    const path = module.value?.path ?? module.findings[0]?.file;
    if (path !== undefined && mountOf(path) === undefined)
      report(path, module.role, [...module.findings, ...tried.map((finding) => workspace.variables.redact(finding))]);
  }

  const sniffed = new Map(folder.sniffed);
  for (const path of workspace.sources.paths().filter((other) => !other.startsWith("../"))) {
    const kind = kindByName(path) ?? sniffed.get(path);
    if (kind !== undefined && kind !== "bindings")
      report(path, kind, await findingsOf(() => checkers[kind](path, library)));
  }

  const general = artifacts.size === 0 ? [nothingFound] : conflicts;
  if (general.length > 0) report(".", "application", general);
  return [...artifacts.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Binding files are checked together, as they would run. If they conflict, each is checked as `--bindings` would run it. */
async function checkSettings(
  workspace: Workspace,
  library: Library,
  bindings: readonly Layer[],
  settings: readonly Layer[],
  borrowed: Borrowed,
): Promise<{ findings: Finding[]; conflicts: Finding[] }> {
  const isReadable = ({ value }: Layer): boolean => value !== undefined;
  const readable = bindings.filter(isReadable);
  const conflicts = conflictsAmong(readable.map(({ value }) => value!));
  const choices = conflicts.length === 0 ? [readable] : readable.map((layer) => [layer]);
  // An overlay means nothing without the file below it.
  const shared = settings.every(isReadable) ? settings : [];
  const assemblies = [];
  for (const choice of choices)
    assemblies.push(
      await assemble(workspace, [...borrowed.layers, ...choice, ...shared], library, {
        purpose: "check",
        sandbox: undefined,
      }),
    );
  const findings = [borrowed, ...bindings, ...settings, ...assemblies].flatMap((source) => source.findings);
  return { findings, conflicts };
}

/** Not even a fault of our own in one file stops the report. */
async function findingsOf(check: () => ReturnType<Checker>): Promise<readonly Finding[]> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof WaybillError) return [findingOf(error)];
    const message = `Waybill failed on this file, which is a bug: ${String(error)}`;
    return [{ code: "check.failed", kind: "unsupported", message }];
  }
}

/** A finding's line is one of its artifact's. One about another file says so in its message. */
function seenFrom(path: string, finding: Finding): Finding {
  if ((finding.file ?? path) === path) return { ...finding, file: path };
  return { ...finding, file: path, line: undefined, column: undefined, message: describeFinding(finding) };
}
