import { join } from "node:path";
import { styleText } from "node:util";
import type { Artifact, Blocker, Interface, Inventory, Readiness, Status } from "../../../applications/index.ts";
import { blocks, counted, describePlace, type Finding } from "../../../base/index.ts";
import { columns, printable } from "../../terminal.ts";
import { countOf, countsByKind, statuses } from "./words.ts";

type Style = Parameters<typeof styleText>[0];

const colours: Readonly<Record<Status | Readiness, Style>> = {
  runs: "green",
  "needs-code": "yellow",
  "needs-change": "yellow",
  unsupported: "magenta",
  invalid: "red",
  blocked: "red",
};
const statusWidth = Math.max(...statuses.map(({ length }) => length));
// In a longer report, the artifacts that simply run are only counted.
const mostListed = 40;
const mostBlockers = 15;
const mostBlockersInLine = 2;

export function severityOf(finding: Finding): "error" | "warning" {
  return blocks(finding) ? "error" : "warning";
}

function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export function textOf({ artifacts, interfaces, blockers }: Inventory, folder: string): string {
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
  const table = artifacts.length > mostListed ? [kindTable(artifacts)] : [];
  const plan = [...interfaceList(interfaces), ...blockerTable(blockers)];
  return [...lines, "", ...plan, ...table, ...interfaceSummary(interfaces), summaryOf(artifacts)]
    .join("\n")
    .trimStart();
}

function interfaceList(interfaces: readonly Interface[]): string[] {
  const lines = interfaces
    .filter(({ status }) => status !== "runs")
    .map(({ name, status, blockers, steps }) => {
      const causes =
        status === "blocked" ? blockers : [...new Set(steps.flatMap(({ changes }) => changes))].map(withoutRemedy);
      // A change takes a whole sentence.
      const shown = status === "blocked" ? mostBlockersInLine : 1;
      const more = causes.length - shown;
      const reasons = [...causes.slice(0, shown), ...(more > 0 ? [`${more} more`] : [])].join("; ");
      const state = paint(colours[status], status.padEnd("needs-change".length));
      return `  ${state}  ${printable(name)}${reasons && paint("dim", `: ${printable(reasons)}`)}`;
    });
  return lines.length > 0 ? [paint("bold", "Interfaces"), ...lines, ""] : [];
}

function withoutRemedy(change: string): string {
  return change.split(/\.(?: |$)/, 1)[0]!;
}

function blockerTable(blockers: readonly Blocker[]): string[] {
  if (blockers.length === 0) return [];
  const rows = blockers
    .slice(0, mostBlockers)
    .map((blocker) => [blocker.frees, blocker.blocks, blocker.artifacts, blocker.title].map(String));
  const more =
    blockers.length > mostBlockers ? `  and ${blockers.length - mostBlockers} more, in --json or --html\n` : "";
  return [
    paint("bold", "Blockers, in the order that frees interfaces soonest"),
    columns([["frees", "blocks", "files", ""], ...rows], "  ") + more,
  ];
}

function kindTable(artifacts: readonly Artifact[]): string {
  return columns([
    ["", ...statuses],
    ...countsByKind(artifacts).map(([kind, counts]) => [kind, ...counts.map(String)]),
  ]);
}

function interfaceSummary(interfaces: readonly Interface[]): string[] {
  const [running, changing, blocked] = (["runs", "needs-change", "blocked"] as const).map((status) =>
    countOf(interfaces, status),
  );
  if (running === interfaces.length) return [];
  return [
    `Of ${counted(interfaces.length, "interface")}: ${running} ready, ${changing} ready after a change, ${blocked} blocked.`,
  ];
}

function summaryOf(artifacts: readonly Artifact[]): string {
  const running = countOf(artifacts, "runs");
  const warnings = artifacts.flatMap(({ findings }) => findings).filter((finding) => !blocks(finding)).length;
  const total = counted(artifacts.length, "artifact runs", "artifacts run");
  return `${running.toLocaleString("en-US")} of ${total}${warnings === 0 ? "" : `, with ${counted(warnings, "warning")}`}.`;
}
