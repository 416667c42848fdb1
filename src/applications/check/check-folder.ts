import { blocks, describeFinding, findingOf, groupBy, WaybillError, type Finding } from "../../base/index.ts";
import { artifactOf, type Artifact } from "../artifacts.ts";
import { assemble, type Assembly } from "../assemble.ts";
import { workbookRefusal } from "../bam/bam-files.ts";
import { conflictsAmong } from "../bindings/conflicts.ts";
import { Library } from "../compile/library.ts";
import { ApplicationFolder, type FolderOptions } from "../folder.ts";
import { referencesInFolders } from "../load.ts";
import { borrow, type Borrowed } from "../references.ts";
import { installerRefusal, isInstaller } from "../sources/installers.ts";
import { mountOf } from "../sources/mounted-tree.ts";
import type { Layer, Workspace } from "../workspace.ts";
import { checkExport } from "./check-module.ts";
import { checkers, kindByName, type Checker } from "./checkers.ts";
import { withoutRepeats } from "./repeats.ts";

export type CheckOptions = Omit<FolderOptions, "sandbox">;

/** All that checking a folder has found. */
export interface Survey {
  readonly folder: ApplicationFolder;
  readonly library: Library;
  readonly artifacts: readonly Artifact[];
  /** By the path of each file that is checked by itself, with the places where they really are. */
  readonly findings: ReadonlyMap<string, readonly Finding[]>;
  /** One for each choice of binding files. */
  readonly assemblies: readonly Assembly[];
}

const nothingFound: Finding = {
  code: "application.empty",
  kind: "invalid",
  message: "The folder holds no waybill.yaml and no BizTalk artifact. `waybill init` makes a project to start from.",
};

export async function checkFolder(options: CheckOptions): Promise<readonly Artifact[]> {
  return (await surveyFolder(options)).artifacts;
}

/** Compiles every artifact in a folder, used or not, and says of each whether it runs. It contacts nothing. */
export async function surveyFolder(options: CheckOptions): Promise<Survey> {
  const folder = new ApplicationFolder(options);
  const { workspace } = folder;
  const artifacts = new Map<string, Artifact>();
  const alone = new Map<string, readonly Finding[]>();
  const report = (path: string, kind: string, findings: readonly Finding[]): void => {
    const shown = folder.shownPathOf(path);
    const own = findings.map((finding) => seenFrom(shown, folder.shown(finding)));
    artifacts.set(shown, artifactOf(shown, kind, [...(artifacts.get(shown)?.findings ?? []), ...own]));
  };
  const reportAlone = (path: string, kind: string, found: readonly Finding[]): void => {
    const findings = mergeConflictIn(workspace, path, found) ?? found;
    alone.set(
      path,
      findings.map((finding) => ({ ...finding, file: finding.file ?? path })),
    );
    report(path, kind, findings);
  };

  const settings = workspace.settingsLayers();
  const borrowed = await borrow(workspace, settings, referencesInFolders(options));
  const bindings = folder.bindingFiles.map((path) => workspace.bindings(path));
  const library = new Library(workspace);
  library.referenced = borrowed.settings;
  const { assemblies, conflicts } = await checkSettings(workspace, library, bindings, settings, borrowed);
  const byFile = groupBy(
    [borrowed, ...bindings, ...settings, ...assemblies].flatMap((source) => source.findings),
    ({ file }) => file,
  );
  const layers = [
    ...settings.filter(({ isDerived }) => !isDerived).map((layer) => ({ ...layer, kind: "configuration" })),
    ...bindings.map((layer) => ({ ...layer, kind: "bindings" })),
  ];
  for (const { path, value, kind } of layers) if (!value) reportAlone(path, kind, byFile.get(path) ?? []);
  for (const path of workspace.carried.paths) reportAlone(path, "settings", byFile.get(path) ?? []);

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
      reportAlone(path, kind, await findingsOf(() => checkers[kind](path, library)));
    else if (isInstaller(path)) report(path, "package", [findingOf(installerRefusal(path), "unsupported")]);
  }

  for (const path of library.bam.workbooksAmong(workspace.sources.paths().filter((one) => !one.startsWith("../"))))
    report(path, "bam-workbook", [findingOf(workbookRefusal(path), "unsupported")]);

  const brief = withoutRepeats(alone, (path) => folder.shownPathOf(path));
  for (const { path, value, kind } of layers) if (value) report(path, kind, brief(byFile.get(path) ?? []));

  const general = artifacts.size === 0 ? [nothingFound] : conflicts;
  if (general.length > 0) report(".", "application", general);
  const sorted = [...artifacts.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  return { folder, library, artifacts: sorted, findings: alone, assemblies };
}

/** Binding files are checked together, as they would run. If they conflict, each is checked as `--bindings` would run it. */
async function checkSettings(
  workspace: Workspace,
  library: Library,
  bindings: readonly Layer[],
  settings: readonly Layer[],
  borrowed: Borrowed,
): Promise<{ assemblies: Assembly[]; conflicts: Finding[] }> {
  const isReadable = ({ value }: Layer): boolean => value !== undefined;
  const readable = bindings.filter(isReadable);
  const conflicts = conflictsAmong(readable.map(({ value }) => value!));
  const choices = conflicts.length === 0 ? [readable] : readable.map((layer) => [layer]);
  // An overlay means nothing without the file below it.
  const shared = settings.every(isReadable) ? settings : [];
  const assemblies: Assembly[] = [];
  for (const choice of choices) {
    const layers = [...borrowed.layers, ...choice, ...shared];
    try {
      assemblies.push(await assemble(workspace, layers, library, { purpose: "check", sandbox: undefined }));
    } catch (error) {
      const findings = [...choice, ...shared].map(({ path }) => seenFrom(path, findingAbout(error)));
      assemblies.push({ application: undefined, findings });
    }
  }
  return { assemblies, conflicts };
}

/** Not even a fault of our own in one file stops the report. */
async function findingsOf(check: () => ReturnType<Checker>): Promise<readonly Finding[]> {
  try {
    return await check();
  } catch (error) {
    return [findingAbout(error)];
  }
}

function findingAbout(error: unknown): Finding {
  if (error instanceof WaybillError) return findingOf(error);
  const message = `Waybill failed on this file, which is a bug: ${String(error)}`;
  return { code: "check.failed", kind: "unsupported", message };
}

/** What a parser makes of a merge's markers would only mislead. */
function mergeConflictIn({ tree }: Workspace, path: string, findings: readonly Finding[]): Finding[] | undefined {
  if (!findings.some((finding) => blocks(finding) && !finding.code.startsWith("file."))) return undefined;
  const text = tree.read(path).toString("latin1").replaceAll("\0", "");
  const marker = /^\W{0,3}<{7} /m.exec(text);
  if (marker === null || !/^={7}\r?$/m.test(text)) return undefined;
  const line = text.slice(0, marker.index + marker[0].length).split("\n").length;
  const message = "The file holds the markers of an unfinished merge. Resolve the conflict.";
  return [{ code: "file.merge-conflict", kind: "invalid", message, file: path, line }];
}

/** A finding's line is one of its artifact's. One about another file says so in its message. */
function seenFrom(path: string, finding: Finding): Finding {
  if ((finding.file ?? path) === path) return { ...finding, file: path };
  return { ...finding, file: path, line: undefined, column: undefined, message: describeFinding(finding) };
}
