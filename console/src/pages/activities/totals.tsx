import { Link } from "@tanstack/react-router";
import { RefreshCw } from "lucide-react";
import { useState, type ReactNode } from "react";
import { hrefOf, useApi, type Output } from "../../api.ts";
import {
  Button,
  Card,
  Chart,
  Empty,
  FilterBar,
  Loaded,
  SelectFilter,
  Stat,
  Stats,
  Table,
  useFilters,
} from "../../ui/index.ts";
import type { Selection } from "./activity.tsx";
import { formatFigure } from "./figures.ts";
import { blank, ExportLink, type Value, type View } from "./values.tsx";

type Pivot = Output<"GET /bam/activities/:activity/pivot">;
type Cell = Pivot["cells"][number];

interface Level {
  /** The level, after those above it that it needs to be understood. */
  readonly path: string;
  readonly title: string;
  readonly isTime: boolean;
}

const mostSeries = 8;
const mostColumns = 40;
const mostBars = 200;
// Adding up more instances than this every few seconds would take too much of the store's time.
const mostLive = 20_000;

function levelsOf({ dimensions, columns }: View): Level[] {
  if (dimensions.length === 0)
    return columns
      .filter(({ type }) => type === "text")
      .map(({ name }) => ({ path: name, title: name, isTime: false }));
  return dimensions.flatMap(({ kind, levels, titles }) =>
    levels.map((level, depth) => {
      const path = kind === "data" ? levels.slice(0, depth + 1).join() : level;
      return { path, title: titles[depth]!, isTime: kind === "time" };
    }),
  );
}

const labelOf = (members: readonly Value[]): string => members.map((one) => one ?? "(none)").join(" › ");

/** A pivot table of one measure, and its chart. */
export function Totals({
  view,
  selection,
  filters,
}: {
  view: View;
  selection: Selection;
  filters: ReactNode;
}): ReactNode {
  const [chosen] = useFilters();
  const levels = levelsOf(view);
  const [first, ...others] = levels;
  const down = levels.find(({ path }) => path === chosen.rows) ?? first;
  const input = { ...selection, rows: down?.path, columns: chosen.columns };
  const [live, setLive] = useState(false);
  const pivot = useApi("GET /bam/activities/:activity/pivot", input, { live });
  if (pivot.data && pivot.data.count <= mostLive !== live) setLive(!live);
  const optionsOf = (some: readonly Level[], word: string): [string, string][] =>
    some.map(({ path, title }) => [path, `${word}: ${title}`]);
  const formatOf = (name: string) => (value: number) =>
    formatFigure(
      value,
      view.columns.find((one) => one.name === view.measures.find((measure) => measure.name === name)?.column),
    );
  return (
    <>
      <FilterBar>
        {first && <SelectFilter name="rows" label={`Rows: ${first.title}`} options={optionsOf(others, "Rows")} />}
        {first && <SelectFilter name="columns" label="No columns" options={optionsOf(levels, "Columns")} />}
        {view.measures.length > 1 && (
          <SelectFilter
            name="measure"
            label={view.measures[0]!.name}
            options={view.measures.slice(1).map(({ name }) => name)}
          />
        )}
        {filters}
        <div className="actions">
          {pivot.data && !live && (
            <Button icon={RefreshCw} hint="Refresh" busy={pivot.isFetching} onClick={() => void pivot.refetch()} />
          )}
          <ExportLink href={hrefOf("GET /bam/activities/:activity/pivot.csv", input)} />
        </div>
      </FilterBar>
      <Loaded query={pivot}>
        {(data) => {
          const measure = Math.max(0, data.measures.indexOf(chosen.measure ?? ""));
          const aggregate = view.measures[measure]?.aggregate ?? "count";
          const shown = { pivot: data, measure, formatOf };
          return (
            <>
              <Stats>
                {data.measures.map((name, at) => (
                  <Stat
                    key={name}
                    label={name}
                    value={data.total[at] === null ? "–" : formatOf(name)(data.total[at]!)}
                  />
                ))}
              </Stats>
              {down && data.cells.length === 0 && (
                <Empty title="Nothing to add up">No instance fits the filters.</Empty>
              )}
              {down && data.cells.length > 0 && (
                <>
                  <PivotChart {...shown} level={down} addsUp={aggregate === "count" || aggregate === "sum"} />
                  <PivotTable {...shown} level={down} selection={selection} />
                </>
              )}
            </>
          );
        }}
      </Loaded>
    </>
  );
}

interface Shown {
  readonly pivot: Pivot;
  readonly level: Level;
  readonly measure: number;
  readonly formatOf: (measure: string) => (value: number) => string;
}

/** Finds the figure where a row and a column meet. */
function crossing({ cells }: Pivot, measure: number): (row: Cell, column: Cell) => number | null {
  const byMembers = new Map(cells.map(({ members, values }) => [JSON.stringify(members), values[measure]]));
  return (row, column) => byMembers.get(JSON.stringify([...row.members, ...column.members])) ?? null;
}

function PivotChart({ pivot, level, measure, formatOf, addsUp }: Shown & { addsUp: boolean }): ReactNode {
  const name = pivot.measures[measure]!;
  const at = crossing(pivot, measure);
  const columns = pivot.columnTotals.slice(0, mostSeries);
  const rows = level.isTime ? pivot.rowTotals.slice(-mostBars) : pivot.rowTotals.slice(0, mostBars);
  const isCut = columns.length < pivot.columnTotals.length || rows.length < pivot.rowTotals.length;
  const notes = [level.isTime && "Times are in UTC.", isCut && "The chart shows only a part of the table."];
  return (
    <Card title={`${name} · ${level.title}`} note={notes.filter(Boolean).join(" ")} padded>
      <Chart
        label={`${name} by ${level.title}`}
        kind={level.isTime && !addsUp ? "line" : "bar"}
        stacked={addsUp && columns.length > 1}
        x="label"
        formatY={formatOf(name)}
        points={rows.map((row) => ({
          label: labelOf(row.members),
          ...Object.fromEntries(columns.map((column, index) => [index, at(row, column)])),
        }))}
        series={columns.map(({ members }, index) => ({ key: String(index), title: labelOf(members) || name }))}
      />
    </Card>
  );
}

function PivotTable({ pivot, level, measure, formatOf, selection }: Shown & { selection: Selection }): ReactNode {
  const [{ hours }] = useFilters();
  const at = crossing(pivot, measure);
  const totals: Cell = { members: [], values: pivot.total };
  const figure = (value: number | null | undefined, of: number): ReactNode =>
    value === null || value === undefined ? blank : formatOf(pivot.measures[of]!)(value);
  const heading = ({ members }: Cell): ReactNode => {
    if (members.length === 0) return <strong>Total</strong>;
    if (members.includes(null)) return <span className="faint">{labelOf(members)}</span>;
    const tests = members.map(
      (one, index) => `${pivot.rows[index]!.replaceAll(" ", "_")} == "${String(one).replaceAll('"', '""')}"`,
    );
    const where = [...(selection.where ? [`(${selection.where})`] : []), ...tests].join(" and ");
    return (
      <Link to="." search={{ view: selection.view, status: selection.status, hours, where }}>
        {labelOf(members)}
      </Link>
    );
  };
  const across = pivot.columns.length > 0 ? pivot.columnTotals.slice(0, mostColumns) : [];
  const isCut = across.length > 0 && across.length < pivot.columnTotals.length;
  return (
    <Card title={isCut ? `The first ${mostColumns} columns` : undefined} note="The export has them all.">
      <Table
        label="Totals"
        rows={[...pivot.rowTotals, totals]}
        keyOf={({ members }) => JSON.stringify(members)}
        columns={[
          { title: level.title, cell: heading },
          ...across.map((column) => ({
            title: labelOf(column.members),
            kind: "number" as const,
            cell: (row: Cell) => figure(row === totals ? column.values[measure] : at(row, column), measure),
          })),
          ...pivot.measures.map(
            (name, index) =>
              (across.length === 0 || index === measure) && {
                title: across.length > 0 ? "Total" : name,
                kind: "number" as const,
                cell: ({ values }: Cell) => figure(values[index], index),
              },
          ),
        ]}
      />
    </Card>
  );
}
