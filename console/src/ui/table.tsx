import { ArrowDown, ArrowUp } from "lucide-react";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import { useFilters } from "./filters.tsx";

export interface Column<Row> {
  /** Empty for a column of buttons. */
  readonly title: string;
  readonly cell: (row: Row) => ReactNode;
  /** `wide` shares the room that is left, and cuts its text to fit; `wrap` shares it, and breaks lines. */
  readonly kind?: "number" | "wide" | "wrap" | "actions";
  /** Lets the user sort by it. Leave it out where the table holds only some pages of a list. */
  readonly sortBy?: (row: Row) => string | number;
}

export interface Selection {
  readonly keys: ReadonlySet<string>;
  readonly onChange: (keys: ReadonlySet<string>) => void;
}

interface TableProps<Row> {
  /** Its name, for screen readers. */
  readonly label: string;
  /** One that is `false` is left out. */
  readonly columns: readonly (Column<Row> | false)[];
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string;
  readonly selection?: Selection | undefined;
  /** Shown in its place when there are no rows. */
  readonly empty?: ReactNode;
}

/** A click on a row, or Enter, follows the first link in it. */
export function Table<Row>({ label, rows, keyOf, selection, empty, ...props }: TableProps<Row>): ReactNode {
  const [{ sort }, setFilters] = useFilters();
  if (rows.length === 0 && empty) return empty;
  const columns = props.columns.filter((column) => column !== false);
  const isDescending = sort?.startsWith("-") ?? false;
  const sorted = columns.find(({ title, sortBy }) => sortBy && title === sort?.replace(/^-/, ""));
  const shown = sorted ? rows.toSorted(comparing(sorted.sortBy!, isDescending)) : rows;
  const widths = `${100 / columns.filter(({ kind }) => kind === "wide" || kind === "wrap").length}%`;

  function heading(column: Column<Row>): ReactNode {
    const { title, sortBy, kind } = column;
    if (!sortBy) return title;
    const descends = column === sorted ? !isDescending : kind === "number";
    return (
      <button onClick={() => setFilters({ sort: descends ? `-${title}` : title })}>
        {title}
        {column === sorted && (isDescending ? <ArrowDown /> : <ArrowUp />)}
      </button>
    );
  }

  return (
    <div className="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {selection && (
              <th data-kind="tick">
                <Tick label="Select all" keys={rows.map(keyOf)} selection={selection} />
              </th>
            )}
            {columns.map((column, index) => (
              <th
                key={index}
                data-kind={column.kind}
                style={column.kind === "wide" || column.kind === "wrap" ? { width: widths } : undefined}
                aria-sort={column === sorted ? (isDescending ? "descending" : "ascending") : undefined}
              >
                {heading(column)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={keyOf(row)} data-row tabIndex={-1} onClick={onRowClick} onKeyDown={onRowKey}>
              {selection && (
                <td data-kind="tick">
                  <Tick label="Select" keys={[keyOf(row)]} selection={selection} />
                </td>
              )}
              {columns.map(({ kind, cell }, index) => (
                <td key={index} data-kind={kind}>
                  {kind === "actions" ? <div className="actions">{cell(row)}</div> : cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Tick({ label, keys, selection }: { label: string; keys: string[]; selection: Selection }): ReactNode {
  const isTicked = keys.every((key) => selection.keys.has(key));
  const these = new Set(keys);
  const toggle = (): void =>
    selection.onChange(
      new Set(isTicked ? [...selection.keys].filter((key) => !these.has(key)) : [...selection.keys, ...keys]),
    );
  return <input type="checkbox" aria-label={label} checked={isTicked} onChange={toggle} />;
}

function comparing<Row>(valueOf: (row: Row) => string | number, isDescending: boolean): (a: Row, b: Row) => number {
  return (a, b) => {
    const [first, second] = isDescending ? [valueOf(b), valueOf(a)] : [valueOf(a), valueOf(b)];
    return typeof first === "string" ? first.localeCompare(String(second)) : first - Number(second);
  };
}

function onRowClick({ target, currentTarget }: MouseEvent<HTMLElement>): void {
  const isOnControl = (target as Element).closest("a, button, dialog, [data-kind=tick], [data-kind=actions]");
  if (!isOnControl && getSelection()?.isCollapsed) currentTarget.querySelector("a")?.click();
}

function onRowKey({ key, target, currentTarget }: KeyboardEvent<HTMLElement>): void {
  if (target !== currentTarget) return;
  if (key === "Enter") currentTarget.querySelector("a")?.click();
  if (key === "x") currentTarget.querySelector("input")?.click();
}
