import type { SqlResult, SqlRows } from "../../base/index.ts";
import { invalidOperation } from "../runtime/exceptions.ts";
import type { Registry } from "../types/registry.ts";
import { DataColumn, Items, outOfBounds, type DataTable } from "./tables.ts";
import { dotNetTypeOf, readerFor } from "./values.ts";

export function rowsAffected({ affected }: SqlResult): number {
  return affected.length === 0 ? -1 : affected.reduce((sum, count) => sum + count);
}

/** It walks a result that has been read whole. */
export class SqlDataReader {
  readonly result: SqlResult;
  columns = new Items<DataColumn>("");
  rows: SqlRows["rows"] = [];
  isClosed = false;
  readonly #registry: Registry;
  readonly #onClose: () => void;
  #readers: ReturnType<typeof readerFor>[] = [];
  #set = -1;
  #row = -1;

  constructor(result: SqlResult, registry: Registry, onClose: () => void = () => {}) {
    this.result = result;
    this.#registry = registry;
    this.#onClose = onClose;
    this.nextResult();
  }

  nextResult(): boolean {
    const { columns = [], rows = [] } = this.result.sets[++this.#set] ?? {};
    this.columns = new Items("", (column) => column.ColumnName);
    for (const { name, type } of columns) this.columns.add(new DataColumn(name, dotNetTypeOf(type, this.#registry)));
    this.#readers = columns.map(({ type }) => readerFor(type, this.#registry));
    this.rows = rows;
    this.#row = -1;
    return this.#set < this.result.sets.length;
  }

  read(): boolean {
    if (this.isClosed) throw invalidOperation("Invalid attempt to call Read when reader is closed.");
    return ++this.#row < this.rows.length;
  }

  ordinalOf(key: string | number): number {
    const index = typeof key === "number" ? key : this.columns.indexOf(key);
    if (index in this.#readers) return index;
    throw outOfBounds(String(key));
  }

  /** As it is held by `object`. */
  value(key: string | number): unknown {
    const index = this.ordinalOf(key);
    const row = this.rows[this.#row];
    if (!row || this.isClosed) throw invalidOperation("Invalid attempt to read when no data is present.");
    return this.#readers[index]!(row[index]!);
  }

  /** Takes the rest of this result, and moves to the next. Gives the number of rows. */
  loadInto(table: DataTable): number {
    const rows = this.rows.slice(this.#row + 1).map((row) => row.map((text, index) => this.#readers[index]!(text)));
    table.load(this.columns.all, rows);
    if (!this.nextResult()) this.dispose();
    return rows.length;
  }

  *[Symbol.iterator](): Iterator<SqlDataReader> {
    while (this.read()) yield this;
  }

  dispose(): void {
    if (!this.isClosed) this.#onClose();
    this.isClosed = true;
  }
}
