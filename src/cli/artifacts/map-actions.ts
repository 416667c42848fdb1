import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import { openLibrary, type OpenLibrary } from "../../applications/index.ts";
import {
  blocks,
  describeError,
  describePlace,
  WaybillError,
  type Compiled,
  type Limits,
  type Logger,
  type Place,
} from "../../base/index.ts";
import type { GivenDatabases } from "../../databases/index.ts";
import { joinParts, type MapRun, type MessageMap } from "../../maps/index.ts";
import { startsLikeXml } from "../../schemas/index.ts";
import { about, read, whole } from "./input-files.ts";
import { Progress } from "../progress.ts";
import { print, printable, sendConsoleToStderr } from "../terminal.ts";

export interface RunOptions {
  readonly out?: string;
  readonly asserts?: boolean;
  readonly database?: GivenDatabases;
}

export async function xslt(file: string): Promise<void> {
  const { maps, path, shown } = await open(file);
  const text = valueOf((await maps.compiler()).xslt(path), shown);
  if (text !== undefined) await print(text);
}

export async function run(
  file: string,
  inputs: readonly string[],
  { out, asserts, database }: RunOptions,
): Promise<void> {
  sendConsoleToStderr();
  const { maps, path, shown, limits, findings } = await open(file, database);
  const compiled = await maps.byFile(path);
  // What is wrong with waybill.yaml matters here only if it keeps the map from running.
  const map = valueOf(
    compiled.value ? compiled : { ...compiled, findings: [...findings.filter(blocks), ...compiled.findings] },
    shown,
  );
  if (map === undefined) return;
  const jobs = map.sourceTypes.length > 1 ? [inputs] : inputs.map((input) => [input]);
  if (out !== undefined) prepareFolder(out, jobs);
  const progress = new Progress(`Mapping ${jobs.length} documents:`, jobs.length);
  const mapRun: MapRun = { limits, asserts, log: logTo(progress) };

  for (const job of jobs) {
    try {
      const results = await transform(map, job, mapRun, shown);
      if (out === undefined) await printResults(results, limits);
      else save(results, join(out, stemOf(job)));
    } catch (error) {
      if (jobs.length === 1 || !(error instanceof WaybillError)) throw error;
      progress.clear();
      console.error(`error: ${error.file === job[0] ? "" : `${job[0]}: `}${describeError(error)}`);
      process.exitCode = 1;
    }
    progress.advance();
  }
  progress.clear();
}

/** Gives a place among the sources the path by which the user knows it. */
type Show = (place: Place) => Place;

interface Opened extends Pick<OpenLibrary, "path" | "limits" | "findings"> {
  readonly maps: OpenLibrary["library"]["maps"];
  readonly shown: Show;
}

async function open(file: string, databases?: GivenDatabases): Promise<Opened> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new WaybillError("file.missing", { message: "There is no such file.", file });
  }
  const { library, path, limits, findings } = await openLibrary(file, process.env, { databases });
  const shown: Show = ({ file: found = path, line, column }) => ({
    file: join(dirname(file), relative(dirname(path), found)),
    line,
    column,
  });
  return { maps: library.maps, path, limits, findings, shown };
}

function valueOf<T>({ value, findings }: Compiled<T>, shown: Show): T | undefined {
  for (const finding of findings) {
    console.error(
      printable(`${blocks(finding) ? "error" : "warning"}: ${describePlace(shown(finding))}: ${finding.message}`),
    );
  }
  if (value === undefined) process.exitCode = 1;
  return value;
}

async function transform(map: MessageMap, files: readonly string[], mapRun: MapRun, shown: Show): Promise<Buffer[]> {
  const inputs: Buffer[] = [];
  for (const file of files) inputs.push(await about(file, () => whole(read(file), mapRun.limits)));
  return about(files.join(", "), async () => {
    try {
      return await map.transform(inputs, mapRun);
    } catch (error) {
      if (!(error instanceof WaybillError) || error.file === undefined) throw error;
      const { code, message, hint, blame, symbol } = error;
      throw new WaybillError(code, { message, hint, blame, symbol, ...shown(error) });
    }
  });
}

/** Several results are printed as BizTalk's Test Map shows them, inside one root. */
async function printResults(results: readonly Buffer[], limits: Limits): Promise<void> {
  const result = results.length === 1 ? results[0]! : joinParts(results, "Output", limits);
  await print(result);
  // Text is printed exactly, and a line feed of one byte would spoil UTF-16.
  if (extensionOf(result) !== "txt" && !result.includes(0) && result.at(-1) !== "\n".charCodeAt(0)) await print("\n");
}

function extensionOf(result: Buffer): string {
  return startsLikeXml(result) ? "xml" : /^[[{]/.test(result.toString("latin1", 0, 1)) ? "json" : "txt";
}

function stemOf([first = "-"]: readonly string[]): string {
  return first === "-" ? "result" : parse(first).name;
}

function prepareFolder(folder: string, jobs: readonly (readonly string[])[]): void {
  const stems = new Set<string>();
  for (const job of jobs) {
    const stem = stemOf(job).toLowerCase();
    const isOwnFolder = job.some((input) => resolve(dirname(input)) === resolve(folder) && input !== "-");
    if (isOwnFolder || stems.has(stem)) {
      throw new WaybillError("usage.output-clash", {
        message: `The result for ${job[0]} could overwrite ${isOwnFolder ? "an input" : "that of another input of the same name"}.`,
        hint: isOwnFolder ? "Give --out a folder of its own." : "Run them separately.",
        blame: "usage",
      });
    }
    stems.add(stem);
  }
  mkdirSync(folder, { recursive: true });
}

function save(results: readonly Buffer[], stem: string): void {
  for (const [index, result] of results.entries()) {
    writeFileSync(`${stem}${results.length > 1 ? `.${index}` : ""}.${extensionOf(result)}`, result);
  }
}

function logTo(progress: Progress): Logger {
  const write = (_: unknown, text: string): void => {
    progress.clear();
    console.error(printable(text));
  };
  return { debug: () => {}, info: write, warn: write, error: write };
}
