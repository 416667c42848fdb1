import type { Finding, FindingKind } from "../base/index.ts";

export type Status = "runs" | Exclude<FindingKind, "warning">;

/** A file that `check` reports on. */
export interface Artifact {
  readonly path: string;
  readonly kind: string;
  readonly status: Status;
  readonly findings: readonly Finding[];
}

const gravestFirst = ["invalid", "unsupported", "needs-code"] as const;

export function artifactOf(path: string, kind: string, findings: readonly Finding[]): Artifact {
  const status = gravestFirst.find((grave) => findings.some((finding) => finding.kind === grave)) ?? "runs";
  return { path, kind, status, findings: inOrder(findings) };
}

/** By file and place, each once. */
export function inOrder(findings: readonly Finding[]): Finding[] {
  const distinct = new Map(
    findings.map((finding) => [[finding.file, finding.line, finding.column, finding.message].join("\n"), finding]),
  );
  return [...distinct.values()].sort(
    ({ file = "", line = 0, column = 0 }, other) =>
      Number(file > (other.file ?? "")) - Number(file < (other.file ?? "")) ||
      line - (other.line ?? 0) ||
      column - (other.column ?? 0),
  );
}
