import { counted } from "../../base/index.ts";
import { compare, type Cause, type Comparison, type Example, type Report } from "../../comparison/index.ts";
import type { GivenDatabases } from "../../databases/index.ts";
import { byComponent } from "./pipeline-settings.ts";
import { Progress } from "../progress.ts";
import { print, printable } from "../terminal.ts";

interface Options extends Omit<Comparison, "through" | "inputs" | "expected"> {
  readonly timeout?: number;
  readonly json?: boolean;
  readonly database?: GivenDatabases;
}

const mostShown = 30;

export function throughMap(map: string, inputs: string, expected: string, options: Options): Promise<void> {
  return run({ map, database: options.database }, inputs, expected, options);
}

export function throughPipeline(
  pipeline: string,
  inputs: string,
  expected: string,
  { app, set, ...options }: Options & { app?: string; set: Record<string, string> },
): Promise<void> {
  return run({ pipeline, app, settings: byComponent(set), database: options.database }, inputs, expected, options);
}

export function throughApplication(
  application: string,
  inputs: string,
  expected: string,
  {
    bindings,
    env,
    replies,
    order,
    ...options
  }: Options & { bindings?: string; env?: string; replies?: string; order?: string },
): Promise<void> {
  return run(
    { application, bindings, env, replies, order: order?.split(",").map((name) => name.trim()) },
    inputs,
    expected,
    options,
  );
}

export async function run(
  through: Comparison["through"],
  inputs: string,
  expected: string,
  { json, timeout, ...options }: Options,
): Promise<void> {
  let progress: Progress | undefined;
  const onStage = (name: string, files: number): (() => void) => {
    progress?.clear();
    const stage = (progress = new Progress(`${name} ${counted(files, "file")}:`, files));
    return () => stage.advance();
  };
  const timeoutMs = timeout && timeout * 1000;
  const report = await compare({ ...options, through, inputs, expected, timeoutMs, onStage }).finally(() =>
    progress?.clear(),
  );
  await print(json ? `${JSON.stringify(report, undefined, 2)}\n` : textOf(report));
  if (report.causes.length > 0) process.exitCode = 1;
}

function textOf({ causes, same, different, missing, extra, failed }: Report): string {
  const counts = { different, "with no output": missing, "not in the archive": extra, failed };
  const faults = Object.entries(counts).filter(([, count]) => count > 0);
  const totals = [["the same", same] as const, ...faults].map(([what, count]) => counted(count, what, what));
  const hasCause = (name: string): boolean => causes.some(({ cause }) => cause === name);
  return [
    ...causes.slice(0, mostShown).map(causeText),
    causes.length > mostShown && `${counted(causes.length - mostShown, "more cause")}: --json lists them all.\n`,
    hasCause("id") && "--ignore-ids leaves out ids that are made anew in each run.",
    hasCause("timestamp") && "--ignore-times leaves out timestamps.",
    `${totals.join(", ")}.\n`,
  ]
    .filter(Boolean)
    .join("\n");
}

function causeText({ cause, path, files, places, examples }: Cause): string {
  const extent = `${counted(files, "file")}${places > files ? `, ${counted(places, "place")}` : ""}`;
  const heading = [cause, path, `(${extent})`].filter(Boolean).join("  ");
  return [heading, ...examples.map((example) => `  ${exampleText(example, cause, path)}`), ""]
    .map(printable)
    .join("\n");
}

function exampleText({ file, output, path, expected, actual }: Example, cause: string, general: string): string {
  if (cause === "failed") return `${file}: ${actual}`;
  const values = Object.entries({ expected, got: actual }).filter(([, text]) => text !== undefined);
  const place = [output === undefined || output === file ? file : `${file} (${output})`, path !== general && path];
  const said = values.map(([word, text]) => `${word} ${JSON.stringify(text)}`).join(", ");
  return [place.filter(Boolean).join(" "), said].filter(Boolean).join(": ");
}
