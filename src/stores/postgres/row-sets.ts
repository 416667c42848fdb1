import { binaryArray, type Column } from "./binary-arrays.ts";

/** Rows that a statement takes as one array for each column, so that its text is the same for any number of them. */
export class RowSet<Row> {
  readonly names: readonly string[];
  readonly #columns: readonly Column<Row>[];

  constructor(columns: Readonly<Record<string, Column<Row>>>) {
    this.names = Object.keys(columns);
    this.#columns = Object.values(columns);
  }

  /** Selects the rows, from the parameters that start at `$first`. */
  selectSql(first: number): string {
    const columns = this.#columns.map(([type], at) => `unnest($${first + at}::${type}[]) AS ${this.names[at]}`);
    return `SELECT ${columns.join(", ")}`;
  }

  /** A column that holds only nulls is sent as null, which the select pads to the length of the others. */
  parameters(rows: readonly Row[]): (Buffer | null)[] {
    return this.#columns.map((column) => binaryArray(rows, column));
  }
}

export const idSet = new RowSet<string>({ id: ["text", (id) => id] });
