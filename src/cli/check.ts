import { join } from "node:path";
import { styleText } from "node:util";
import { checkFolder, type Artifact, type Status } from "../applications/index.ts";
import { blocks, describePlace, type Finding } from "../base/index.ts";
import { columns, counted, print, printable } from "./terminal.ts";

export interface CheckOptions {
  readonly json?: boolean;
  readonly bindings?: string;
  readonly env?: string;
}

type Style = Parameters<typeof styleText>[0];

const colours: Readonly<Record<Status, Style>> = {
  runs: "green",
  "needs-code": "yellow",
  unsupported: "magenta",
  invalid: "red",
};
const statuses = Object.keys(colours) as Status[];
const statusWidth = Math.max(...statuses.map(({ length }) => length));
// In a longer report, the artifacts that simply run are only counted.
const mostListed = 40;

export async function check(folder: string, { json, bindings, env }: CheckOptions): Promise<void> {
  const artifacts = await checkFolder({ folder, bindings, env, environment: process.env });
  const report = json ? JSON.stringify({ artifacts: artifacts.map(asJson) }, undefined, 2) : asText(artifacts, folder);
  await print(`${report}\n`);
  if (artifacts.some(({ status }) => status !== "runs")) process.exitCode = 1;
}

function severityOf(finding: Finding): "error" | "warning" {
  return blocks(finding) ? "error" : "warning";
}

function asJson({ findings, ...artifact }: Artifact): object {
  return {
    ...artifact,
    findings: findings.map((finding) => {
      const { code, message, line, column, symbol } = finding;
      return { code, severity: severityOf(finding), message, line, column, symbol };
    }),
  };
}

function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

function asText(artifacts: readonly Artifact[], folder: string): string {
  const listed = artifacts.filter(({ findings }) => findings.length > 0 || artifacts.length <= mostListed);
  const lines = listed.flatMap(({ path, kind, status, findings }) => [
    `${paint(colours[status], status.padEnd(statusWidth))}  ${paint("bold", printable(path))} ${paint("dim", `(${kind})`)}`,
    ...findings.map((finding) => {
      // From the working directory, so that a terminal can open it.
      const place = describePlace({ ...finding, file: join(folder, path) });
      const severity = paint(blocks(finding) ? "red" : "yellow", severityOf(finding));
      return `  ${printable(place)}: ${severity}: ${printable(finding.message)} ${paint("dim", `[${finding.code}]`)}`;
    }),
  ]);
  const table = artifacts.length > mostListed ? [countsByKind(artifacts)] : [];
  return [...lines, "", ...table, summaryOf(artifacts)].join("\n").trimStart();
}

function countsByKind(artifacts: readonly Artifact[]): string {
  const count = (kind: string, status: Status): string =>
    String(artifacts.filter((artifact) => artifact.kind === kind && artifact.status === status).length);
  const kinds = [...new Set(artifacts.map(({ kind }) => kind))].sort();
  return columns([["", ...statuses], ...kinds.map((kind) => [kind, ...statuses.map((status) => count(kind, status))])]);
}

function summaryOf(artifacts: readonly Artifact[]): string {
  const running = artifacts.filter(({ status }) => status === "runs").length;
  const warnings = artifacts.flatMap(({ findings }) => findings).filter((finding) => !blocks(finding)).length;
  const total = counted(artifacts.length, "artifact runs", "artifacts run");
  return `${running.toLocaleString("en-US")} of ${total}${warnings === 0 ? "" : `, with ${counted(warnings, "warning")}`}.`;
}
