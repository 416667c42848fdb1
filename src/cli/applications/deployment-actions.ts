import { existsSync, type Stats } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { loadPackaging, type Bundle, type Package } from "../../applications/index.ts";
import { counted, groupBy, MiB, WaybillError } from "../../base/index.ts";
import {
  collectDeployments,
  deployPackage,
  exportBindings,
  importBindings,
  listDeployments,
  removeRelease,
  rollBack,
  type Download,
  type InputOf,
  type OutputOf,
} from "../../operations/index.ts";
import { call, pagesOf, withCalls } from "../call.ts";
import { printList, type ListFormat } from "../print-list.ts";
import type { TargetOptions } from "../store-option.ts";
import { columns, print, printable } from "../terminal.ts";

interface PreviewOptions extends TargetOptions, ListFormat {
  readonly dryRun?: boolean | undefined;
}

export interface ExportOptions {
  readonly output?: string;
  readonly bindings?: string;
}

export interface DeployOptions
  extends
    PreviewOptions,
    Pick<InputOf<typeof deployPackage>, "env" | "bindings" | "name" | "replace" | "baseFolder" | "overwrite"> {
  readonly digest?: string;
}

export interface RollbackOptions extends PreviewOptions {
  readonly to?: number;
}

export interface BindingOptions extends PreviewOptions {
  readonly application?: string | undefined;
  readonly all?: boolean | undefined;
  readonly assembly?: string | undefined;
  readonly parties?: InputOf<typeof importBindings>["parties"];
}

export type Result = OutputOf<typeof deployPackage>;

const signs = { added: "+", changed: "~", removed: "-" };
const mostLinesOfAKind = 20;

export async function exportBundle(folder: string, { output, bindings }: ExportOptions): Promise<void> {
  const { digestOf, environmentsIn, exportFolder, writePackage } = await loadPackaging();
  const packed = await exportFolder({ folder, bindings, environment: process.env });
  const file = output ?? `${packed.name.replace(/[^\p{L}\p{N}_.-]+/gu, "-")}.waybill`;
  await writeFile(file, writePackage(packed));
  const environments = environmentsIn(packed);
  const scope = environments.length > 0 ? `, for --env ${environments.join(", ")}` : "";
  await print(
    `Wrote ${printable(`${file}: ${counted(packed.files.size, "file")}${scope}`)}.\ndigest ${digestOf(packed)}\n`,
  );
}

export async function deploy(source: string, options: DeployOptions): Promise<void> {
  const { env, name, replace, overwrite, dryRun, url } = options;
  const isFolder = (await found(source)).isDirectory();
  const { writePackage } = await loadPackaging();
  const packed = await (isFolder ? packSource(source, options) : readSource(source, options));
  const input = {
    bundle: writePackage(packed).toString("base64"),
    bindings: packed.bindings,
    secrets: packed.typed && Object.fromEntries(packed.typed),
    baseFolder: options.baseFolder && url === undefined ? resolve(options.baseFolder) : options.baseFolder,
    sourceFolder: isFolder && url === undefined ? resolve(source) : undefined,
    env,
    name,
    replace,
    overwrite,
    dryRun,
  };
  const purpose = dryRun ? "preview" : "deploy";
  await report(await withCalls(options, (callOne) => callOne(deployPackage, input), purpose), options);
}

type Source = Package & { readonly bindings: string | undefined; readonly typed?: Bundle["typed"] };

async function packSource(folder: string, { env, bindings, digest }: DeployOptions): Promise<Source> {
  if (digest === undefined)
    return (await loadPackaging()).packFolder({ folder, env, bindings, environment: process.env });
  throw new WaybillError("usage.digest", { message: "--digest is for a bundle, not a folder.", blame: "usage" });
}

/** `--bindings` names a file on this machine, or else one in the bundle. */
async function readSource(file: string, { bindings, digest }: DeployOptions): Promise<Source> {
  const { checkDigest, readPackage, withBindings } = await loadPackaging();
  const packed = readPackage(await readInput(file), file);
  checkDigest(packed, digest);
  if (bindings === undefined || !existsSync(bindings)) return { ...packed, bindings };
  return { ...withBindings(packed, basename(bindings), await readInput(bindings)), bindings: undefined };
}

export async function rollback(name: string | undefined, options: RollbackOptions): Promise<void> {
  await report(await call(options, rollBack, { name, to: options.to, dryRun: options.dryRun }), options);
}

export function list(application: string | undefined, options: TargetOptions & ListFormat): Promise<void> {
  return withCalls(options, (callOne) =>
    printList(
      pagesOf((page) => callOne(listDeployments, { application, ...page })),
      options,
      {
        headings: ["DEPLOYMENT", "AT", "BY", "INSTANCES", "CHANGE"],
        cells: ({ version, at, by = "", instances, summary }) => [String(version), at, by, String(instances), summary],
        ifEmpty: "Nothing has been deployed.",
      },
    ),
  );
}

export async function remove(version: number, options: TargetOptions): Promise<void> {
  await call(options, removeRelease, { version });
  await print(`Removed the release of deployment ${version}.\n`);
}

export async function collect(options: TargetOptions): Promise<void> {
  const { deployments, bundles } = await call(options, collectDeployments, {});
  await print(`Collected ${counted(deployments, "deployment")} and ${counted(bundles, "bundle")}.\n`);
}

export async function importFile(path: string, options: BindingOptions): Promise<void> {
  const { application, all: groupLevel, parties, dryRun } = options;
  const file = (await readInput(path)).toString("base64");
  const { items } = await call(options, importBindings, {
    file,
    fileName: basename(path),
    application,
    groupLevel,
    parties,
    dryRun,
  });
  if (options.json) return print(`${JSON.stringify(items, undefined, 2)}\n`);
  for (const result of items) await report(result, options);
}

export function exportFile(path: string | undefined, options: BindingOptions): Promise<void> {
  const { application, all: groupLevel, assembly, parties } = options;
  return withCalls(options, async (callOne) =>
    save(await callOne(exportBindings, { application, groupLevel, assembly, parties }), path),
  );
}

export async function save({ chunks }: Download, path: string | undefined): Promise<void> {
  const bytes = await buffer(Readable.from(chunks));
  if (path === undefined) return print(bytes);
  await writeFile(path, bytes);
  await print(`Wrote ${printable(path)}.\n`);
}

/** What changes, then which deployment is current. */
export async function report(result: Result, { json, dryRun }: PreviewOptions): Promise<void> {
  if (json) return print(`${JSON.stringify(result, undefined, 2)}\n`);
  const { application, version, changed, differences, warnings } = result;
  for (const warning of warnings) console.error(`warning: ${printable(warning)}`);
  const rows = [...groupBy(differences, ({ change, kind }) => `${signs[change]} ${kind}`)].flatMap(([what, all]) =>
    // A preview is whole. A deployment only sums up a long list.
    dryRun || all.length <= mostLinesOfAKind
      ? all.map(({ name, details }) => [what, name, details.join("; ")])
      : [[what, `(${all.length})`, ""]],
  );
  const name = printable(application);
  if (dryRun)
    return print(
      columns(rows) + (changed ? `${name} can be deployed. Nothing was changed.\n` : `${name} is as it is deployed.\n`),
    );
  process.stderr.write(columns(rows));
  await print(`Deployment ${version} of ${name} is current.\n`);
}

export async function readInput(file: string): Promise<Buffer> {
  const { mostPackageBytes } = await loadPackaging();
  const stats = await found(file);
  if (stats.isFile() && stats.size <= mostPackageBytes) return readFile(file);
  const message = stats.isFile() ? `It is larger than ${mostPackageBytes / MiB} MB.` : "This is not a file.";
  throw new WaybillError("file.unreadable", { message, file });
}

function found(file: string): Promise<Stats> {
  return stat(file).catch((cause: unknown) => {
    throw new WaybillError("file.missing", { message: "There is no such file or folder.", file, cause });
  });
}
