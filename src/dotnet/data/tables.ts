// DataSet and what is in it. These are only in memory.
import { dbNull } from "../library/objects.ts";
import { unbox } from "../runtime/casts.ts";
import { converterTo, convertibles } from "../runtime/convert.ts";
import { badArgument, DotNetException } from "../runtime/exceptions.ts";
import { boxerOf } from "../runtime/objects.ts";
import { toText } from "../runtime/text.ts";
import type { Type } from "../types/type.ts";

export const rowStates = { Detached: 1, Unchanged: 2, Added: 4, Deleted: 8, Modified: 16 };

export function outOfBounds(message: string): DotNetException {
  return new DotNetException("System.IndexOutOfRangeException", message);
}

/** One of ADO.NET's collections, whose items are found by position or by a name in any letter case. */
export class Items<T> implements Iterable<T> {
  readonly typeName: string;
  readonly all: T[] = [];
  readonly #nameOf: (item: T) => string;

  constructor(typeName: string, nameOf: (item: T) => string = () => "") {
    this.typeName = typeName;
    this.#nameOf = nameOf;
  }

  add(item: T): T {
    this.all.push(item);
    return item;
  }

  indexOf(name: string): number {
    const exact = this.all.findIndex((item) => this.#nameOf(item) === name);
    return exact >= 0 ? exact : this.all.findIndex((item) => this.#nameOf(item).toLowerCase() === name.toLowerCase());
  }

  find(name: string): T | null {
    return this.all[this.indexOf(name)] ?? null;
  }

  at(index: number): T {
    if (index in this.all) return this.all[index]!;
    throw outOfBounds(`There is no item at position ${index}.`);
  }

  remove(item: T | null): void {
    const index = this.all.indexOf(item!);
    if (index >= 0) this.all.splice(index, 1);
  }

  [Symbol.iterator](): Iterator<T> {
    return [...this.all].values();
  }
}

export class DataColumn {
  ColumnName: string;
  DataType: Type;
  DefaultValue: unknown = dbNull;

  constructor(name: string, type: Type) {
    this.ColumnName = name;
    this.DataType = type;
  }

  /** A value held as `object`, converted to the column's type. */
  accept(value: unknown): unknown {
    const to = this.DataType.keyword ?? this.DataType.shortName;
    if (value === null || value === dbNull) return dbNull;
    if (to === "string") return toText(value);
    return convertibles.has(to) ? boxerOf(this.DataType)(unbox(converterTo(to, "object")(value))) : value;
  }

  toString(): string {
    return this.ColumnName;
  }
}

export type ColumnKey = string | number | DataColumn;

export class DataRow {
  readonly table: DataTable;
  state = rowStates.Detached;
  /** Values held as `object`, by column. */
  readonly #values = new Map<DataColumn, unknown>();
  #original: ReadonlyMap<DataColumn, unknown> | undefined;

  constructor(table: DataTable) {
    this.table = table;
  }

  get(key: ColumnKey, wantsOriginal = false): unknown {
    const column = this.table.column(key);
    return ((wantsOriginal && this.#original) || this.#values).get(column) ?? column.DefaultValue;
  }

  set(key: ColumnKey, value: unknown): void {
    const column = this.table.column(key);
    const accepted = column.accept(value);
    if (this.state === rowStates.Unchanged) {
      this.#original = new Map(this.#values);
      this.state = rowStates.Modified;
    }
    this.#values.set(column, accepted);
  }

  setAll(values: readonly unknown[]): this {
    if (values.length > this.table.columns.all.length)
      throw badArgument("Input array is longer than the number of columns in this table.");
    for (const [index, value] of values.entries()) if (value !== null) this.set(index, value);
    return this;
  }

  delete(): void {
    if (this.state === rowStates.Added) this.detach();
    else this.state = rowStates.Deleted;
  }

  detach(): void {
    this.table.rows.remove(this);
    this.state = rowStates.Detached;
  }

  acceptChanges(): void {
    this.#original = undefined;
    if (this.state === rowStates.Deleted) this.detach();
    else this.state = rowStates.Unchanged;
  }
}

export class DataTable {
  TableName: string;
  Locale: unknown = null;
  dataSet: DataSet | null = null;
  readonly columns = new Items<DataColumn>("System.Data.DataColumnCollection", (column) => column.ColumnName);
  readonly rows: Items<DataRow> & { table: DataTable } = Object.assign(
    new Items<DataRow>("System.Data.DataRowCollection"),
    { table: this },
  );

  constructor(name: string | null = "") {
    this.TableName = name ?? "";
  }

  column(key: ColumnKey): DataColumn {
    const column =
      typeof key === "number" ? this.columns.at(key) : typeof key === "string" ? this.columns.find(key) : key;
    if (column) return column;
    throw badArgument(`Column '${String(key)}' does not belong to table ${this.TableName}.`);
  }

  addRow(row: DataRow): DataRow {
    if (row.table !== this || row.state !== rowStates.Detached)
      throw badArgument("This row already belongs to a table.");
    row.state = rowStates.Added;
    return this.rows.add(row);
  }

  /** The rows that are not marked as deleted. */
  get liveRows(): DataRow[] {
    return this.rows.all.filter(({ state }) => state !== rowStates.Deleted);
  }

  /** Adds the rows of a result, and those of its columns that it lacks. */
  load(columns: readonly DataColumn[], rows: readonly (readonly unknown[])[]): void {
    const taken = new Set<string>();
    const targets = columns.map(({ ColumnName, DataType }) => {
      let name = ColumnName;
      for (let n = 1; name === "" || taken.has(name.toLowerCase()); n++) name = `${ColumnName || "Column"}${n}`;
      taken.add(name.toLowerCase());
      return this.columns.find(name) ?? this.columns.add(new DataColumn(name, DataType));
    });
    for (const values of rows) {
      const row = new DataRow(this);
      for (const [index, column] of targets.entries()) row.set(column, values[index]);
      this.addRow(row).acceptChanges();
    }
  }

  toString(): string {
    return this.TableName;
  }
}

export class DataSet {
  DataSetName: string;
  Namespace = "";
  Locale: unknown = null;
  readonly tables: Items<DataTable> & { dataSet: DataSet } = Object.assign(
    new Items<DataTable>("System.Data.DataTableCollection", (table) => table.TableName),
    {
      dataSet: this,
    },
  );

  constructor(name = "NewDataSet") {
    this.DataSetName = name;
  }

  addTable(table: DataTable): DataTable {
    table.TableName ||= `Table${this.tables.all.length + 1}`;
    table.dataSet = this;
    return this.tables.add(table);
  }

  /** The table of that name, which is made if it is missing. */
  table(name: string): DataTable {
    return this.tables.find(name) ?? this.addTable(new DataTable(name));
  }
}
