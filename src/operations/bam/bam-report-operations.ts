import { z } from "zod";
import { audiences, seesContent } from "../../access/index.ts";
import {
  csvLine,
  csvStart,
  dimensionLevels,
  Instances,
  levelTitles,
  linkTypes,
  pivotOf,
  type Instance,
  type Pivot,
  type Position,
  type Selection,
} from "../../bam/index.ts";
import { hasCode, WaybillError } from "../../base/index.ts";
import { findSight, instancesIn, sightsOf, type NamedSight } from "./bam-sights.ts";
import { defineOperation, download, type OperationContext } from "../operation.ts";
import { instant, label, pageOf, paging } from "../shapes.ts";

const value = z.union([z.string(), z.number()]).nullable();
const figures = z.array(z.number().nullable());
const cells = z.array(z.object({ members: z.array(value), values: figures }));
const commaList = (text: string): z.ZodDefault<z.ZodString> => z.string().max(1_000).default("").describe(text);

const sight = {
  activity: label,
  view: label.optional().describe("Without one, all of the activity for an administrator, and else its first view."),
};
const selection = {
  ...sight,
  key: label.optional().describe("The id of an instance, or the value of one of its keys."),
  where: z.string().max(4_000).optional().describe("A filter, such as `Total > 100 and Received < now-3d`."),
  status: z.enum(["active", "completed"]).optional(),
  withinMs: z.int().min(1).optional().describe("Only the instances that began within this time."),
};
const layout = {
  ...selection,
  rows: commaList("The levels down the side, such as `Region,Stage.1`."),
  columns: commaList("The levels across the top."),
  measures: commaList("Without any, all those of the view."),
};
const instance = z.object({
  id: z.string(),
  begunAt: instant,
  modifiedAt: instant,
  completedAt: instant.nullable(),
  values: z.record(z.string(), value),
});
const place = { activity: z.string(), view: z.string().nullable() };

type Selected = z.output<z.ZodObject<typeof selection>>;

const rowsPerChunk = 1_000;
const matchesPerActivity = 20;
const mostRelated = 100;

function sightsFor({ store, caller }: OperationContext): Promise<NamedSight[]> {
  return sightsOf(store, caller);
}

async function open(input: Selected, context: OperationContext): Promise<[Instances, Selection, NamedSight]> {
  const { activity, view, withinMs, where, status, key } = input;
  const found = findSight(await sightsFor(context), activity, view);
  const now = context.clock.now();
  const since = withinMs === undefined ? undefined : now - withinMs;
  return [await instancesIn(context.store, found), { where, status, key: key?.trim(), now, since }, found];
}

const listViews = defineOperation({
  name: "bam.views",
  summary: "List the views of activities that the caller may read.",
  route: "GET /bam/views",
  roles: audiences.everyone,
  input: z.object({}),
  output: z.object({
    items: z.array(
      z.object({
        ...place,
        columns: z.array(z.object({ name: z.string(), type: z.string(), unit: z.string().optional() })),
        keys: z.array(z.string()),
        measures: z.array(z.object({ name: z.string(), aggregate: z.string(), column: z.string().optional() })),
        dimensions: z.array(
          z.object({ name: z.string(), kind: z.string(), levels: z.array(z.string()), titles: z.array(z.string()) }),
        ),
      }),
    ),
  }),
  audit: false,
  run: async (_, context) => ({
    items: (await sightsFor(context)).map((one) => ({
      activity: one.activity.name,
      view: one.name,
      columns: one.view.columns,
      keys: new Instances(context.store.database, one).keys,
      measures: one.view.measures,
      dimensions: one.view.dimensions.map((dimension) => ({
        ...dimension,
        levels: dimensionLevels(dimension),
        titles: levelTitles(dimension),
      })),
    })),
  }),
});

const search = defineOperation({
  name: "bam.search",
  summary: "Find instances of any activity by id or business key.",
  route: "GET /bam/search",
  roles: audiences.everyone,
  input: z.object({ key: label }),
  output: z.object({ items: z.array(instance.extend(place)) }),
  audit: false,
  async run({ key }, context) {
    const found = new Map<string, Instance & { activity: string; view: string | null }>();
    for (const one of await sightsFor(context)) {
      const instances = await instancesIn(context.store, one);
      for (const match of await instances.list({ key: key.trim(), now: 0 }, matchesPerActivity)) {
        const identity = `${one.activity.name}\n${match.id}`;
        if (!found.has(identity)) found.set(identity, { ...match, activity: one.activity.name, view: one.name });
      }
    }
    return { items: [...found.values()] };
  },
});

const listBamInstances = defineOperation({
  name: "bam.instances",
  summary: "List the instances of an activity, newest first.",
  route: "GET /bam/activities/:activity/instances",
  roles: audiences.everyone,
  input: z.object({ ...selection, ...paging }),
  output: pageOf(instance),
  audit: false,
  async run({ cursor, limit, ...input }, context) {
    const [instances, selected] = await open(input, context);
    const items = await instances.list(selected, limit, cursor === undefined ? undefined : positionOf(cursor));
    const last = items[limit - 1];
    return { items, next: last ? `${last.begunAt}.${Buffer.from(last.id).toString("base64url")}` : null };
  },
});

function positionOf(cursor: string): Position {
  const [, time, id] = /^(\d{1,15})\.([\w-]+)$/.exec(cursor) ?? [];
  if (id !== undefined) return [Number(time), Buffer.from(id, "base64url").toString().replaceAll("\0", "")];
  throw new WaybillError("operation.bad-input", { message: "cursor: It is not the `next` of an earlier page." });
}

const showInstance = defineOperation({
  name: "bam.instance",
  summary: "Show one instance of an activity, with its related instances and messages.",
  route: "GET /bam/activities/:activity/instance",
  roles: audiences.everyone,
  input: z.object({ ...sight, id: label }),
  output: instance.extend({
    ...place,
    messages: z.array(z.string()).describe("The messages and orchestration instances that reported on it."),
    related: z.array(instance.extend(place)),
    references: z.array(z.object({ type: z.string(), name: z.string(), data: z.string() })),
    rejections: z.array(z.object({ item: z.string(), reason: z.string(), value: z.string().nullable() })),
  }),
  audit: false,
  async run({ activity, view, id }, context) {
    const { store, caller } = context;
    const sights = await sightsFor(context);
    const own = findSight(sights, activity, view);
    const instances = await instancesIn(store, own);
    const found = await instances.get(id);
    const links = await instances.links(id);
    const related = [];
    for (const { name, data } of links.filter(({ type }) => type === linkTypes.related).slice(0, mostRelated)) {
      const others = sights.filter((one) => one.activity.name === name);
      const other = others.find((one) => one.name === own.name) ?? others[0];
      const row = other && (await new Instances(store.database, other).get(data).catch(ifUnknown));
      if (row) related.push({ ...row, activity: name, view: other.name });
    }
    const isStaff = caller.role !== "partner";
    const rejected = seesContent(caller) ? links.filter(({ type }) => type === linkTypes.rejected) : [];
    return {
      ...found,
      activity: own.activity.name,
      view: own.name,
      messages: isStaff ? found.messages : [],
      related,
      references: links.filter(({ type }) => isStaff && type !== linkTypes.related && type !== linkTypes.rejected),
      rejections: rejected.map(({ name, data, longData }) => ({ item: name, reason: data, value: longData })),
    };
  },
});

function ifUnknown(error: unknown): undefined {
  if (!hasCode(error, "bam.instance.unknown")) throw error;
  return undefined;
}

/** A duration is a bare number in a file, so the heading of its column, or of a measure of it, gives the unit. */
function headingOf(name: string, { columns, measures }: NamedSight["view"]): string {
  const measure = measures.find((one) => one.name === name);
  const column = columns.find((one) => one.name === (measure ? measure.column : name));
  return column?.type === "duration" && measure?.aggregate !== "count" ? `${name} (${column.unit}s)` : name;
}

async function pivot(
  input: z.output<z.ZodObject<typeof layout>>,
  context: OperationContext,
): Promise<Pivot & Record<"rows" | "columns" | "measures" | "titles", string[]>> {
  const [instances, selected, { view }] = await open(input, context);
  const namesIn = (list: string): string[] => list.split(",").flatMap((name) => name.trim() || []);
  const choices = [namesIn(input.measures), view.measures.map(({ name }) => name), ["Count"]];
  const chosen = {
    rows: namesIn(input.rows),
    columns: namesIn(input.columns),
    measures: choices.find((one) => one.length > 0)!,
  };
  const levels = [...chosen.rows, ...chosen.columns].map((name) => instances.fields.field(name));
  const titles = [
    ...levels.map(({ title, name }) => title ?? name),
    ...chosen.measures.map((name) => headingOf(instances.fields.measure(name).name, view)),
  ];
  return { ...chosen, titles, ...(await pivotOf(instances, chosen, selected)) };
}

const showPivot = defineOperation({
  name: "bam.pivot",
  summary: "Compute the measures of a view, grouped by levels of its dimensions.",
  route: "GET /bam/activities/:activity/pivot",
  roles: audiences.everyone,
  input: z.object(layout),
  output: z.object({
    rows: z.array(z.string()),
    columns: z.array(z.string()),
    measures: z.array(z.string()),
    cells,
    rowTotals: cells,
    columnTotals: cells,
    total: figures,
    count: z.int().describe("How many instances it is made of."),
  }),
  audit: false,
  run: pivot,
});

const exportPivot = defineOperation({
  name: "bam.export-pivot",
  summary: "Give the cells of a pivot table as CSV.",
  route: "GET /bam/activities/:activity/pivot.csv",
  roles: audiences.everyone,
  input: z.object(layout),
  output: download,
  audit: ["activity", "view"],
  async run(input, context) {
    const { titles, cells } = await pivot(input, context);
    const lines = [titles, ...cells.map(({ members, values }) => [...members, ...values])];
    const text = csvStart + lines.map(csvLine).join("");
    return { fileName: `${input.view ?? input.activity} totals.csv`, chunks: [Buffer.from(text)] };
  },
});

export const exportBamInstances = defineOperation({
  name: "bam.export",
  summary: "Give the instances of an activity as CSV.",
  route: "GET /bam/activities/:activity/instances.csv",
  roles: audiences.everyone,
  input: z.object(selection),
  output: download,
  audit: ["activity", "view"],
  async run(input, context) {
    const [instances, selected, { view }] = await open(input, context);
    const names = view.columns.map(({ name }) => name);
    // Before the download begins, so that a bad filter is an error and not a broken file.
    let page = await instances.list(selected, rowsPerChunk);
    async function* chunks(): AsyncIterable<Buffer> {
      yield Buffer.from(
        csvStart + csvLine(["ActivityID", ...names.map((name) => headingOf(name, view)), "IsComplete"]),
      );
      while (page.length > 0) {
        const lines = page.map(({ id, values, completedAt }) =>
          csvLine([id, ...names.map((name) => values[name]!), Number(completedAt !== null)]),
        );
        yield Buffer.from(lines.join(""));
        const last = page[rowsPerChunk - 1];
        page = last ? await instances.list(selected, rowsPerChunk, [last.begunAt, last.id]) : [];
      }
    }
    return { fileName: `${view.name}.csv`, chunks: chunks() };
  },
});

export const bamReportOperations = [
  listViews,
  search,
  listBamInstances,
  showInstance,
  showPivot,
  exportPivot,
  exportBamInstances,
];
