import { z } from "zod";
import { field } from "../../adapters/index.ts";
import type { Place } from "../../base/index.ts";
import {
  aggregates,
  byName,
  itemTypes,
  plainColumns,
  timeUnits,
  type Activity,
  type Column,
  type Dimension,
  type Measure,
  type Stage,
  type View,
} from "../model.ts";

const name = z.string().min(1);
const names = z.array(name).min(1);
const record = <T extends z.ZodType>(entry: T, text: string): z.ZodDefault<z.ZodRecord<z.ZodString, T>> =>
  z.record(z.string(), entry).default({}).describe(text);

const trackSchema = z.strictObject({
  receivePort: field.text("The receive port whose messages report, or whose replies do.").optional(),
  sendPort: field.text("The send port whose messages report once they are sent, or whose replies do.").optional(),
  reply: field.flag("It is the replies of a two-way port that report.").default(false),
  id: field.text("The property or path that gives the instance's id. Without one, the message's id.").optional(),
  begin: field.flag("The message begins the instance.").default(false),
  set: record(name, "For each item: `now`, a property, or a path such as `/Order/Total`."),
  end: field.flag("The message ends the instance.").default(false),
});

const activitySchema = z.strictObject({
  items: record(z.enum(itemTypes), "The type of each item: `text`, `integer`, `decimal` or `milestone`."),
  keys: z.array(name).default([]).describe("The items that people search by. Each gets an index."),
  keep: field.duration("How long an instance is kept once it has completed.").prefault("180d"),
  track: z.array(trackSchema).default([]).describe("The ports that feed it."),
});

const columnSchema = z.union(
  [name, names, z.strictObject({ from: name, to: name, unit: z.enum(["second", "minute", "hour", "day"]) })],
  { error: "Write an item, a list of milestones, or { from, to, unit } with second, minute, hour or day." },
);

const measureSchema = z.union(
  [z.literal("count"), z.partialRecord(z.enum(aggregates).exclude(["count"]), name).refine(hasOneKey)],
  { error: "Write count, or one of sum, average, minimum and maximum with a column, as in { sum: Total }." },
);

type WrittenStage = string | { at: string; stages: Record<string, WrittenStage> };

const stageSchema: z.ZodType<WrittenStage> = z.union([
  name,
  z.strictObject({
    at: name,
    stages: z.record(
      z.string(),
      z.lazy(() => stageSchema),
    ),
  }),
]);

const bounds = z.strictObject({ from: z.number().optional(), to: z.number().optional() });

const dimensionSchema = z.union(
  [
    z.strictObject({ data: names }),
    z.strictObject({ time: name, levels: z.array(z.enum(timeUnits)).min(1) }),
    z.strictObject({ range: name, ranges: z.record(z.string(), bounds) }),
    z.strictObject({ progress: z.record(z.string(), stageSchema) }),
  ],
  { error: "Write { data: [columns] }, { time, levels }, { range, ranges } or { progress: stages }." },
);

const viewSchema = z.strictObject({
  activity: field.text("What it shows. Without one, this only says who reads a view of a BizTalk file.").optional(),
  roles: z
    .array(z.enum(["operator", "reader"]))
    .default([])
    .describe("Who may read it beside administrators."),
  accounts: z.array(name).default([]).describe("More users who may read it."),
  party: field.text("The item that names a party. A partner reads the instances that name its own.").optional(),
  columns: record(columnSchema, "Each is an item, a group of milestones or a duration. Without any, every item."),
  measures: record(measureSchema, "Each is `count`, or a `sum`, `average`, `minimum` or `maximum` of a column."),
  dimensions: record(dimensionSchema, "Each groups by `data`, `time`, a `range` or `progress`."),
});

export const bamSchema = z.strictObject({
  activities: record(activitySchema, "Activities, by name."),
  views: record(viewSchema, "Views, by name."),
});

export type BamSettings = z.output<typeof bamSchema>;
export type TrackSettings = z.output<typeof trackSchema>;

function hasOneKey(value: object): boolean {
  return Object.keys(value).length === 1;
}

export function activityFromYaml(name: string, written: BamSettings["activities"][string], at: Place): Activity {
  const items = Object.entries(written.items).map(([name, type]) => ({ name, type }));
  const indexes = written.keys.map((key) => ({ name: key, items: [byName(items, key)?.name ?? key] }));
  return { name, at, items, indexes, keepMs: written.keep };
}

/** Names that are not found stay as they are written, for `checkView` to report. */
export function viewFromYaml(name: string, written: BamSettings["views"][string], activity: Activity, at: Place): View {
  const own = Object.entries(written.columns).map(([name, column]): Column => {
    if (typeof column === "object" && "from" in column) return { name, type: "duration", ...column };
    const items = [column].flat();
    return { name, type: activity.items.find((item) => item.name === items[0])?.type ?? "text", items };
  });
  const measures = Object.entries(written.measures).map(([name, measure]): Measure => {
    const [aggregate, column] = measure === "count" ? ["count"] : Object.entries(measure)[0]!;
    return { name, aggregate: aggregate as Measure["aggregate"], column };
  });
  const dimensions = Object.entries(written.dimensions).map(([name, one]): Dimension => {
    if ("data" in one) return { name, kind: "data", columns: one.data };
    if ("time" in one) return { name, kind: "time", column: one.time, units: one.levels };
    if ("progress" in one) return { name, kind: "progress", stages: stagesOf(one.progress) };
    const ranges = Object.entries(one.ranges).map(([name, range]) => ({ name, ...range }));
    return { name, kind: "range", column: one.range, ranges };
  });
  const all = { name: "All", measures: measures.map(nameOf), dimensions: dimensions.map(nameOf) };
  return {
    name,
    at,
    activity: activity.name,
    part: activity.name,
    columns: own.length > 0 ? own : plainColumns(activity),
    measures,
    dimensions,
    aggregations: measures.length > 0 ? [all] : [],
    roles: written.roles,
    accounts: written.accounts,
    party: written.party,
  };
}

function nameOf({ name }: { readonly name: string }): string {
  return name;
}

function stagesOf(written: Readonly<Record<string, WrittenStage>>): Stage[] {
  return Object.entries(written).map(([name, stage]) =>
    typeof stage === "string"
      ? { name, column: stage, stages: [] }
      : { name, column: stage.at, stages: stagesOf(stage.stages) },
  );
}
