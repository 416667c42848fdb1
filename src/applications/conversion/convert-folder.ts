import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, isAbsolute, join, posix, relative, resolve } from "node:path";
import { stringify } from "yaml";
import { blocks, WaybillError, type Finding } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";
import type { Artifact } from "../artifacts.ts";
import { createBundle } from "../bundle.ts";
import { checkFolder, surveyFolder, type Survey } from "../check/check-folder.ts";
import { withoutSecrets } from "../secrets/without-secrets.ts";
import { findSettingsFile, settingsFile } from "../settings/files.ts";
import { mergeLayers } from "../settings/layers.ts";
import { plainOf, type Setting } from "../settings/setting.ts";
import type { Environment } from "../settings/variables.ts";
import { readYaml } from "../settings/yaml-file.ts";
import { convertBindings, refusal, tidied, type ConvertedBindings } from "./bindings.ts";
import { convertOrchestrations, odxFilesIn, settingsFor, type ConvertedOrchestration } from "./orchestrations.ts";

export interface ConvertOptions {
  readonly folder: string;
  /** A new or empty folder. */
  readonly out: string;
  readonly bindings?: string | undefined;
  readonly environment: Environment;
}

export interface ConvertedFile {
  readonly path: string;
  readonly kind: "orchestration" | "bindings";
  /** Undefined if it stays as it is. */
  readonly to: string | undefined;
  /** Why it stays, or else what has not been carried over. */
  readonly findings: readonly Finding[];
}

export interface ConvertedFolder {
  readonly files: readonly ConvertedFile[];
  /** The secrets that waybill.yaml names. No password is copied into it. */
  readonly secrets: readonly string[];
  /** What `check` says of the result. */
  readonly artifacts: readonly Artifact[];
}

type Settings = { orchestrations?: Record<string, { ports?: Record<string, string> }> } & Record<string, unknown>;

const notCopied = /^(\.git|\.waybill|node_modules)$/;

/** Makes a copy of an application in which its .odx files are TypeScript and its bindings are waybill.yaml. */
export async function convertFolder({ out, ...options }: ConvertOptions): Promise<ConvertedFolder> {
  checkTarget(options.folder, out);
  const survey = await surveyFolder(options);
  const { library, folder } = survey;
  const bindings = convertBindings(survey);
  const own = ownSettings(survey);
  const effective = mergeLayers([
    ...folder.bindingFiles.flatMap((path) => folder.workspace.bindings(path).value ?? []),
    ...own,
  ]);
  const staying = new Map<string, readonly Finding[]>();
  // The result is checked, and an orchestration whose TypeScript does not pass goes back to being an .odx.
  for (;;) {
    const converted = await convertOrchestrations(library, effective, staying);
    const layers = [
      ...bindings.flatMap(({ settings }) => settings ?? []),
      ...own,
      settingsFor(converted, library, effective),
    ];
    const yaml = yamlOf(layers, converted, survey);
    cpSync(options.folder, out, { recursive: true, filter: (path) => !notCopied.test(basename(path)) });
    copyReferenced(survey, out);
    writeBindings(bindings, yaml, survey, out);
    await writeOrchestrations(converted, survey, out);

    const artifacts = await checkFolder({ folder: out, environment: options.environment });
    const faultOf = ({ module }: ConvertedOrchestration): Finding | undefined =>
      artifacts.find(({ path }) => path === module)?.findings.find(blocks);
    const failed = converted.filter(faultOf);
    for (const each of failed) {
      staying.set(each.path, [
        refusal(`Its TypeScript would not run. ${faultOf(each)!.message}`, each.path, each.line),
      ]);
    }
    if (failed.length > 0) {
      for (const { module } of converted) rmSync(join(out, module));
      continue;
    }
    const files: ConvertedFile[] = [
      ...odxFilesIn(library).map(({ path }) => {
        const to = converted.find((each) => each.path === path)?.module;
        return { path, kind: "orchestration" as const, to, findings: staying.get(path) ?? [] };
      }),
      ...bindings.map(({ path, settings, findings }) => ({
        path: folder.shownPathOf(path),
        kind: "bindings" as const,
        to: settings && settingsFile,
        findings,
      })),
    ];
    return {
      files,
      artifacts,
      secrets: [...new Set(Array.from(yaml.matchAll(/\$\{secret:([^}]+)\}/g), ([, name]) => name!))],
    };
  }
}

function checkTarget(folder: string, out: string): void {
  const way = relative(folder, out);
  const isInside = !way.startsWith("..") && !isAbsolute(way);
  if (!isInside && (!existsSync(out) || readdirSync(out).length === 0)) return;
  throw new WaybillError("usage.bad-target", {
    message: isInside ? "It is inside the folder that is being converted." : "It is not empty.",
    hint: "Give --out a new folder beside the application's.",
    file: out,
    blame: "usage",
  });
}

/** waybill.yaml as it is written, with its variables unfilled. */
function ownSettings({ library: { sources } }: Survey): Setting[] {
  const path = findSettingsFile(sources);
  if (path === undefined) return [];
  const { value, findings } = readYaml(decodeText(sources.read(path)), path);
  if (!value) throw new WaybillError(findings[0]!.code, findings[0]!);
  return [value];
}

function yamlOf(
  layers: readonly Setting[],
  converted: readonly ConvertedOrchestration[],
  { folder, library }: Survey,
): string {
  const { baseFolder } = folder.workspace;
  const settings = plainOf(mergeLayers(layers)) as Settings;
  // A port that the orchestration never uses has no declaration in TypeScript.
  for (const { name, ports } of converted) {
    const entry = settings.orchestrations![name]!;
    entry.ports = Object.fromEntries(
      Object.entries(entry.ports ?? {}).filter(([port]) => ports.some((each) => each.name === port)),
    );
  }
  const hasBindings = folder.bindingFiles.length > 0;
  const named = { ...(!hasBindings && { name: basename(baseFolder) }), ...(tidied(settings) as object) };
  const text = stringify(named, { lineWidth: 0, aliasDuplicateObjects: false }).replace(/\n(?=\w+:\n)/g, "\n\n");
  const bundle = createBundle({
    baseFolder,
    bindings: undefined,
    env: undefined,
    files: new Map([[settingsFile, Buffer.from(text)]]),
  });
  return withoutSecrets(bundle, library.adapters).files.get(settingsFile)!.toString();
}

/** The projects outside the folder come along, unless the copy stands where it reaches them too. */
function copyReferenced({ folder }: Survey, out: string): void {
  const { sources } = folder.workspace;
  for (const path of new Set([...sources.paths(), ...sources.usedFiles().keys()]))
    if (path.startsWith("../") && !existsSync(join(out, path)) && existsSync(folder.fileOf(path)))
      cpSync(folder.fileOf(path), join(out, "referenced", path.replace(/^(\.\.\/)+/, "")));
}

/** With `--bindings`, the other binding files go too, as nothing would keep them from being loaded. */
function writeBindings(
  bindings: readonly ConvertedBindings[],
  yaml: string,
  { folder, library }: Survey,
  out: string,
): void {
  for (const [path, kind] of folder.sniffed)
    if (kind === "bindings" && !path.startsWith("../")) rmSync(join(out, path), { force: true });
  for (const { path } of bindings.filter(({ settings }) => !settings))
    cpSync(folder.fileOf(path), join(out, path.replace(/^\.bindings\//, "")));
  writeFileSync(join(out, findSettingsFile(library.sources) ?? settingsFile), yaml);
}

async function writeOrchestrations(
  converted: readonly ConvertedOrchestration[],
  { library }: Survey,
  out: string,
): Promise<void> {
  if (converted.length === 0) return;
  const converter = await (await library.orchestrations.compiler()).converter();
  const paths = converted.map(({ path }) => path);
  const all = library.sources.paths().filter((path) => !path.startsWith("../"));
  const others = all
    .filter((path) => /\.odx$/i.test(path) && !paths.includes(path))
    .map((path) => converter.sourceOf(path));
  const types = converter.typesLeftIn(paths, [...others, ...converted.map(({ text }) => text)]);
  for (const { path, module, text } of converted) {
    writeFileSync(join(out, module), text);
    if (types.has(path)) writeFileSync(join(out, path), types.get(path)!);
    else rmSync(join(out, path));
  }
  const gone = new Set(paths.filter((path) => !types.has(path)).map((path) => path.toLowerCase()));
  for (const project of all.filter((path) => /\.btproj$/i.test(path))) {
    const file = resolve(out, project);
    const isGone = (written: string): boolean =>
      gone.has(posix.join(posix.dirname(project), written.replaceAll("\\", "/")).toLowerCase());
    const item = /[ \t]*<XLang Include="([^"]+)"(?:\s*\/>|>[^]*?<\/XLang>)\r?\n?/g;
    writeFileSync(
      file,
      readFileSync(file, "latin1").replace(item, (whole, path: string) => (isGone(path) ? "" : whole)),
      "latin1",
    );
  }
}
