import type { Artifact, Interface, Readiness, Status, Step } from "../../../applications/index.ts";
import { groupBy } from "../../../base/index.ts";

export const readinessWords: Readonly<Record<Readiness, string>> = {
  runs: "Runs",
  "needs-change": "Runs with a change",
  blocked: "Blocked",
};

export const statusWords: Readonly<Record<Status, string>> = {
  runs: "Runs",
  "needs-code": "Needs code",
  unsupported: "Unsupported",
  invalid: "Invalid",
};

export const stepWords: Readonly<Record<Step["kind"], string>> = {
  receiveLocation: "Receive location",
  orchestration: "Orchestration",
  sendPortGroup: "Send port group",
  sendPort: "Send port",
};

export const statuses = Object.keys(statusWords) as Status[];

export function countOf<T extends Artifact | Interface>(items: readonly T[], status: T["status"]): number {
  return items.filter((item) => item.status === status).length;
}

/** Each kind of artifact, with a count for each of `statuses`. */
export function countsByKind(artifacts: readonly Artifact[]): [string, number[]][] {
  return [...groupBy(artifacts, ({ kind }) => kind)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([kind, own]) => [kind, statuses.map((status) => countOf(own, status))]);
}
