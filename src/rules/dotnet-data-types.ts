// The facts of Microsoft.RuleEngine that come from System.Data.
import {
  bound,
  type DataRow,
  type DataTable,
  dbNull,
  type SqlConnection,
  type TypeDefinition,
} from "../dotnet/index.ts";
import { DataConnection } from "./facts/data-connection.ts";
import { type Cells, type TableName, TypedDataRow, TypedDataTable } from "./facts/typed-facts.ts";

class RowCells implements Cells {
  readonly row: DataRow;

  constructor(row: DataRow) {
    this.row = row;
  }

  get(column: string): unknown {
    const value = this.row.table.columns.find(column) ? this.row.get(column) : undefined;
    return value === dbNull ? null : value;
  }

  /** Held as `object`, a bare number would be taken for an `int`. */
  set(column: string, value: unknown): void {
    this.row.set(column, typeof value === "number" ? String(value) : value);
  }
}

class TableInMemory extends TypedDataTable {
  readonly source: DataTable;

  constructor(source: DataTable) {
    super(nameOf(source), () => source.liveRows.map((row) => new RowCells(row)));
    this.source = source;
  }
}

function nameOf({ dataSet, TableName }: DataTable): TableName {
  return { dataSet: dataSet?.DataSetName ?? "", table: TableName };
}

const names = {
  "string DataSetName": (self: TableName) => self.dataSet,
  "set string DataSetName": (self: TableName, dataSet: string) => Object.assign(self, { dataSet }),
};

export const dataTypes: readonly TypeDefinition[] = [
  {
    name: "Microsoft.RuleEngine.DataConnection",
    class: DataConnection,
    members: {
      "new(string! dataSetName, string! tableName, System.Data.IDbConnection! connection)": bound(
        ({ services }) =>
          (dataSet: string, table: string, { connectionString }: SqlConnection) =>
            new DataConnection({ dataSet, table }, services, connectionString),
      ),
      "void Update()": (self: DataConnection) => self.update(),
      "string DataTableName": (self: TableName) => self.table,
      ...names,
    },
  },
  {
    name: "Microsoft.RuleEngine.TypedDataTable",
    class: TableInMemory,
    members: {
      "new(System.Data.DataTable! table)": (table: DataTable) => new TableInMemory(table),
      "System.Data.DataTable DataTable": (self: TableInMemory) => self.source,
      ...names,
    },
  },
  {
    name: "Microsoft.RuleEngine.TypedDataRow",
    class: TypedDataRow,
    members: {
      "new(System.Data.DataRow! row)": (row: DataRow) => new TypedDataRow(nameOf(row.table), new RowCells(row)),
      "System.Data.DataRow DataRow": ({ cells }: TypedDataRow) => (cells instanceof RowCells ? cells.row : null),
      "Microsoft.RuleEngine.TypedDataTable Parent": ({ parent }: TypedDataRow) =>
        parent instanceof TableInMemory ? parent : null,
      ...names,
    },
  },
];
