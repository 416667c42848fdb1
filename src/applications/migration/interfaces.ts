import type { Finding } from "../../base/index.ts";
import type { Detail, Part, StepKind } from "./parts.ts";

/** One that `needs-change` runs once it has the addresses and secrets of its new environment. */
export type Readiness = "runs" | "needs-change" | "blocked";

export interface Step {
  readonly kind: StepKind;
  readonly name: string;
  readonly status: Readiness;
  readonly path: string | undefined;
  readonly line: number | undefined;
  readonly details: readonly Detail[];
  /** Their titles. */
  readonly blockers: readonly string[];
  readonly changes: readonly string[];
  /** The places in `steps` of those that it hands messages to. */
  readonly next: readonly number[];
}

/** The way that messages take from one entrance. Its first step gives it its name. */
export interface Interface {
  readonly name: string;
  readonly status: Readiness;
  readonly blockers: readonly string[];
  readonly steps: readonly Step[];
}

export interface Naming {
  readonly blockerOf: (fault: Finding) => string;
  readonly shownPathOf: (path: string) => string;
}

/** Each location begins an interface. So does a subscriber that nothing is known to lead to, as it goes by content. */
export function interfacesAmong(parts: readonly Part[], naming: Naming): Interface[] {
  // No message enters by an empty orchestration. One with faults is still listed, for its blockers.
  const entrances = parts.filter(({ isEmpty, faults }) => !isEmpty || faults.length > 0);
  const followers = new Set(entrances.flatMap(({ next }) => [...next]));
  const covered = new Set<Part>();
  const interfaces: Interface[] = [];
  // The second round finds the circles.
  for (const first of [...entrances.filter((part) => !followers.has(part)), ...entrances]) {
    if (covered.has(first)) continue;
    const reached = new Set([first]);
    for (const part of reached) {
      covered.add(part);
      for (const next of part.next) reached.add(next);
    }
    interfaces.push(interfaceOf([...reached], naming));
  }
  return interfaces;
}

function interfaceOf(parts: readonly Part[], { blockerOf, shownPathOf }: Naming): Interface {
  const places = new Map(parts.map((part, place) => [part, place]));
  const steps = parts.map(({ kind, name, place, details, faults, changes, next }): Step => {
    const blockers = [...new Set(faults.map(blockerOf))];
    return {
      kind,
      name,
      status: readinessOf(blockers, changes),
      path: place.file && shownPathOf(place.file),
      line: place.line,
      details,
      blockers,
      changes: [...new Set(changes)],
      next: [...next].map((part) => places.get(part)!),
    };
  });
  const blockers = [...new Set(steps.flatMap((step) => step.blockers))];
  const changes = steps.flatMap((step) => step.changes);
  return { name: steps[0]!.name, status: readinessOf(blockers, changes), blockers, steps };
}

function readinessOf(blockers: readonly string[], changes: readonly string[]): Readiness {
  return blockers.length > 0 ? "blocked" : changes.length > 0 ? "needs-change" : "runs";
}
