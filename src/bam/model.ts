import { dayMs, hourMs, type Place } from "../base/index.ts";

/** The activities, views and alerts of an application, from BizTalk's XML and from YAML alike. It is plain data. */
export interface Definitions {
  readonly activities: readonly Activity[];
  readonly views: readonly View[];
  readonly alerts: readonly Alert[];
}

export const noDefinitions: Definitions = { activities: [], views: [], alerts: [] };

export const itemTypes = ["text", "integer", "decimal", "milestone"] as const;

export type ItemType = (typeof itemTypes)[number];

interface Defined {
  readonly name: string;
  readonly at: Place;
}

export interface Item {
  readonly name: string;
  readonly type: ItemType;
}

export interface Index {
  readonly name: string;
  readonly items: readonly string[];
}

export interface Activity extends Defined {
  readonly items: readonly Item[];
  readonly indexes: readonly Index[];
  /** How long an instance is kept once it has completed. */
  readonly keepMs: number;
  /** Nothing defines it, so its items are those that a tracking profile lists. */
  readonly isImplied?: boolean;
}

export const durationUnits = { second: 1_000, minute: 60_000, hour: hourMs, day: dayMs } as const;

export const defaultKeepMs = 180 * durationUnits.day;

export type DurationUnit = keyof typeof durationUnits;

export type Column =
  /** With several items it is a milestone group: the first of them that has a value. */
  | { readonly name: string; readonly type: ItemType; readonly items: readonly string[] }
  | {
      readonly name: string;
      readonly type: "duration";
      readonly from: string;
      readonly to: string;
      readonly unit: DurationUnit;
    };

export const aggregates = ["count", "sum", "average", "minimum", "maximum"] as const;

export interface Measure {
  readonly name: string;
  readonly aggregate: (typeof aggregates)[number];
  /** Undefined for a count, which counts instances. */
  readonly column?: string | undefined;
}

export const timeUnits = ["year", "quarter", "month", "week", "day", "hour", "minute"] as const;

export type TimeUnit = (typeof timeUnits)[number];

export interface Range {
  readonly name: string;
  readonly from?: number | undefined;
  readonly to?: number | undefined;
}

export interface Stage {
  readonly name: string;
  readonly column: string;
  readonly stages: readonly Stage[];
}

export type Dimension = { readonly name: string } & (
  | { readonly kind: "data"; readonly columns: readonly string[] }
  | { readonly kind: "time"; readonly column: string; readonly units: readonly TimeUnit[] }
  | { readonly kind: "range"; readonly column: string; readonly ranges: readonly Range[] }
  | { readonly kind: "progress"; readonly stages: readonly Stage[] }
);

/** A choice of measures and dimensions that has a name, and an SQL view. */
export interface Aggregation {
  readonly name: string;
  readonly measures: readonly string[];
  readonly dimensions: readonly string[];
  /** It counts the instances that began within this time. Without it, all that are kept. */
  readonly windowMs?: number | undefined;
}

/** What one view shows of one activity. A view of several activities is several of these with one name. */
export interface View extends Defined {
  readonly activity: string;
  /** BizTalk's name for this part of the view, which its SQL view bears. */
  readonly part: string;
  readonly columns: readonly Column[];
  readonly measures: readonly Measure[];
  readonly dimensions: readonly Dimension[];
  readonly aggregations: readonly Aggregation[];
  /** Who may read it beside administrators. */
  readonly roles: readonly string[];
  readonly accounts: readonly string[];
  /** The item that names a party. A partner may read the instances in which it names its own. */
  readonly party?: string | undefined;
}

/** The instances of a view that pass a filter, or a measure of them. */
export interface Condition {
  readonly view: string;
  readonly activity?: string | undefined;
  readonly where?: string | undefined;
  readonly measure?: string | undefined;
  /** Only the instances that began within this time. */
  readonly windowMs?: number | undefined;
}

export type Comparison = "<" | "<=" | ">" | ">=" | "==" | "!=";

export interface Subscription {
  readonly type: "email" | "file";
  readonly account: string;
  readonly address?: string | undefined;
}

export interface Alert extends Defined {
  readonly message: string;
  readonly enabled: boolean;
  readonly condition: Condition;
  readonly threshold?: { readonly operator: Comparison; readonly value: number } | undefined;
  readonly subscriptions: readonly Subscription[];
}

/** As in SQL Server, letter case does not tell names apart. */
export function isSameName(a: string, b: string): boolean {
  return a === b || a.toLowerCase() === b.toLowerCase();
}

export function byName<T extends { readonly name: string }>(all: readonly T[], name: string): T | undefined {
  return all.find((one) => one.name === name) ?? all.find((one) => isSameName(one.name, name));
}

/** Every item under its own name. */
export function plainColumns({ items }: Pick<Activity, "items">): Column[] {
  return items.map(({ name, type }) => ({ name, type, items: [name] }));
}

/** Where several define a name, the first wins, but a definition wins over what a profile implies. */
export function mergeDefinitions(all: readonly Definitions[]): Definitions {
  const activities = all.flatMap((one) => one.activities);
  return {
    activities: distinct(
      activities.toSorted((a, b) => Number(a.isImplied ?? 0) - Number(b.isImplied ?? 0)),
      ({ name }) => name,
    ),
    views: distinct(
      all.flatMap((one) => one.views),
      ({ name, activity }) => `${name}\n${activity}`,
    ),
    alerts: distinct(
      all.flatMap((one) => one.alerts),
      alertKey,
    ),
  };
}

export function alertKey({ name, condition }: Alert): string {
  return `${condition.view}/${name}`;
}

export function distinct<T>(all: readonly T[], keyOf: (one: T) => string): T[] {
  const firsts = new Map<string, T>();
  for (const one of all) if (!firsts.has(keyOf(one).toLowerCase())) firsts.set(keyOf(one).toLowerCase(), one);
  return [...firsts.values()];
}
