import { dayMs, hourMs } from "../../base/index.ts";

/** A measure of a BAM view, or else its rows. */
export interface BamQuestion {
  readonly view: string;
  readonly activity?: string | undefined;
  readonly where?: string | undefined;
  readonly measure?: string | undefined;
  readonly windowMs?: number | undefined;
}

export interface Threshold {
  readonly operator: "<" | "<=" | ">" | ">=" | "==" | "!=";
  readonly value: number;
}

/** A port, location or orchestration. A receive port stands for its locations. */
export interface Watched {
  readonly name: string;
  readonly services: readonly string[];
}

/** Without `at`, each place is watched by itself. */
export type Condition =
  | { readonly kind: "suspended"; readonly at?: Watched; readonly code?: string; readonly atLeast: number }
  | { readonly kind: "backlog"; readonly at?: Watched; readonly atLeast: number; readonly olderThanMs: number }
  | { readonly kind: "silence"; readonly at: Watched; readonly forMs: number; readonly isDue: IsDue }
  | { readonly kind: "noPolls"; readonly at?: Watched; readonly forMs: number }
  | { readonly kind: "bam"; readonly question: BamQuestion; readonly threshold?: Threshold | undefined };

/** Whether traffic was expected all through this time. */
export type IsDue = (from: number, to: number) => boolean;

export interface Recipient {
  readonly port: string;
  /** For a dynamic port. */
  readonly address?: string | undefined;
}

export interface Alert {
  readonly name: string;
  readonly description?: string | undefined;
  readonly condition: Condition;
  readonly notify: readonly Recipient[];
  /** What keeps it from doing all that it should. */
  readonly problem?: string | undefined;
}

const units = Object.entries({ d: dayMs, h: hourMs, min: 60_000, s: 1_000 });

/** In the largest unit of which it has two, or that it is a whole number of. */
export function durationText(ms: number): string {
  const [unit, size] = units.find(([, one]) => ms >= 2 * one || ms === one) ?? ["ms", 1];
  return `${Math.floor(ms / size)} ${unit}`;
}

export function conditionText(condition: Condition): string {
  if (condition.kind === "bam") {
    const { question, threshold } = condition;
    const what = threshold ? `${question.measure} ${threshold.operator} ${threshold.value}` : "A row";
    const within = question.windowMs === undefined ? "" : ` over ${durationText(question.windowMs)}`;
    return `${what} in the view ${question.view}${within}${question.where ? `, where ${question.where}` : ""}`;
  }
  const at = condition.at?.name ?? (condition.kind === "noPolls" ? "any location" : "any place");
  switch (condition.kind) {
    case "suspended":
      return `${condition.atLeast} or more suspended at ${at}${condition.code ? ` with ${condition.code}` : ""}`;
    case "backlog":
      return `${condition.atLeast} or more waiting for ${at}${condition.olderThanMs > 0 ? `, one of them for ${durationText(condition.olderThanMs)}` : ""}`;
    case "silence":
      return `No message at ${at} for ${durationText(condition.forMs)}`;
    case "noPolls":
      return `No good poll at ${at} for ${durationText(condition.forMs)}`;
  }
}
