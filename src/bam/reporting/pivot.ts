import { WaybillError } from "../../base/index.ts";
import type { Measure } from "../model.ts";
import type { Field } from "./fields.ts";
import { shown, type Instances, type Selection, type Value } from "./instances.ts";

export interface Cell {
  /** A member of each level. Fewer for a total over the rest. */
  readonly members: Value[];
  readonly values: (number | null)[];
}

export interface Pivot {
  readonly cells: Cell[];
  /** The totals for each member of the rows, those for each member of the columns, and that of all. */
  readonly rowTotals: Cell[];
  readonly columnTotals: Cell[];
  readonly total: (number | null)[];
  /** How many instances it is made of. */
  readonly count: number;
}

export interface Layout {
  readonly rows: readonly string[];
  readonly columns: readonly string[];
  readonly measures: readonly string[];
}

/** What a measure has gathered of some rows. Those of two groups add up to that of both. */
interface Tally {
  count: number;
  value: number;
}

const mostCells = 10_000;
const gatherers = { count: "sum", sum: "sum", average: "sum", minimum: "min", maximum: "max" } as const;
const combiners = { sum: (a: number, b: number) => a + b, min: Math.min, max: Math.max };

/** Computes measures from the instances as they stand, so each write shows at once. */
export async function pivotOf(instances: Instances, layout: Layout, selection: Selection): Promise<Pivot> {
  const levels = [...layout.rows, ...layout.columns].map((name) => instances.fields.field(name));
  const measures = layout.measures.map((name) => instances.fields.measure(name));
  const query = talliesSql(levels, measures);

  const split = layout.rows.length;
  const spans = [
    [0, levels.length],
    [0, split],
    [split, levels.length],
    [0, 0],
  ] as const;
  const groups = spans.map(([from, to]) => new Groups(levels.slice(from, to), measures));
  let count = 0;
  for await (const rows of instances.scan<Record<string, Value>>(selection, query)) {
    for (const row of rows) {
      count += Number(row.count);
      const members = levels.map(({ type }, at) => shown(row[`g${at}`]!, type));
      const tallies = measures.map((_, at) => ({ count: Number(row[`n${at}`]), value: Number(row[`v${at}`]) }));
      spans.forEach((span, at) => groups[at]!.add(members.slice(...span), tallies));
    }
  }
  const [cells, rowTotals, columnTotals, all] = groups.map((group) => group.cells()) as [
    Cell[],
    Cell[],
    Cell[],
    Cell[],
  ];
  const total = all[0]?.values ?? measures.map((measure) => resultOf(measure, { count: 0, value: 0 }));
  return { cells, rowTotals, columnTotals, total, count };
}

/** The inner query reads each value out of its row once. Its LIMIT keeps the database from merging the two. */
function talliesSql(
  levels: readonly Field[],
  measures: readonly (Measure & { readonly sql: string })[],
): (rowsSql: string) => string {
  const inner = [
    "1 AS one",
    ...levels.map(({ sql, shortcut }, at) => `${shortcut?.sql ?? sql} AS k${at}`),
    ...measures.map(({ sql }, at) => `${sql} AS m${at}`),
  ].join(", ");
  const outer = [
    "count(*) AS count",
    ...levels.map(({ shortcut }, at) => `${shortcut?.valueSql(`k${at}`) ?? `k${at}`} AS g${at}`),
    ...measures.map(({ aggregate }, at) => `count(m${at}) AS n${at}, ${gatherers[aggregate]}(m${at}) AS v${at}`),
  ].join(", ");
  const grouping = levels.length > 0 ? `GROUP BY ${levels.map((_, at) => `k${at}`).join(", ")}` : "";
  return (rowsSql) => `SELECT ${outer} FROM (SELECT ${inner} ${rowsSql} LIMIT ${2 ** 31}) AS picked ${grouping}`;
}

class Groups {
  readonly #levels: readonly Field[];
  readonly #measures: readonly Measure[];
  readonly #groups = new Map<string, { members: Value[]; tallies: Tally[] }>();

  constructor(levels: readonly Field[], measures: readonly Measure[]) {
    this.#levels = levels;
    this.#measures = measures;
  }

  add(members: Value[], more: readonly Tally[]): void {
    const key = JSON.stringify(members);
    const group = this.#groups.get(key) ?? { members, tallies: more.map(() => ({ count: 0, value: 0 })) };
    if (this.#groups.set(key, group).size > mostCells) throw tooManyCells();
    group.tallies.forEach((tally, at) => {
      const { count, value } = more[at]!;
      if (count === 0) return;
      tally.value = tally.count === 0 ? value : combiners[gatherers[this.#measures[at]!.aggregate]](tally.value, value);
      tally.count += count;
    });
  }

  cells(): Cell[] {
    const cells = [...this.#groups.values()].map(({ members, tallies }) => ({
      members,
      values: tallies.map((tally, at) => resultOf(this.#measures[at]!, tally)),
    }));
    return cells.sort(
      (a, b) => this.#levels.map((level, at) => compare(a.members[at]!, b.members[at]!, level)).find(Boolean) ?? 0,
    );
  }
}

function resultOf({ aggregate }: Measure, { count, value }: Tally): number | null {
  if (aggregate === "count") return count;
  if (count === 0) return null;
  // Sums of cents gather binary dust.
  return Number((aggregate === "average" ? value / count : value).toPrecision(15));
}

/** What has no value comes last. */
function compare(a: Value, b: Value, { members }: Field): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (members) return members.indexOf(String(a)) - members.indexOf(String(b));
  return typeof a === "number" ? a - Number(b) : a.localeCompare(String(b), "en");
}

function tooManyCells(): WaybillError {
  return new WaybillError("bam.too-many-cells", {
    message: `The table would have over ${mostCells.toLocaleString("en-US")} cells.`,
    hint: "Choose coarser levels, a shorter time or a filter.",
  });
}
