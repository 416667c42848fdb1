import { encodeName, XmlWriter } from "../../xml/index.ts";
import { each, fields, optional, overloads } from "../library/members.ts";
import { dbNull } from "../library/objects.ts";
import { castTo } from "../runtime/casts.ts";
import { invalidCast } from "../runtime/exceptions.ts";
import { boxerOf } from "../runtime/objects.ts";
import { bound, type Members, type TypeDefinition } from "../types/definition.ts";
import type { Type } from "../types/type.ts";
import type { SqlDataReader } from "./reader.ts";
import { DataColumn, DataRow, DataSet, DataTable, rowStates, type ColumnKey, type Items } from "./tables.ts";
import { sqlTextOf } from "./values.ts";

const columnKeys = ["string!", "int", "DataColumn!"];

function itemMembers(item: string): Members {
  return {
    "int Count": (self: Items<unknown>) => self.all.length,
    [`${item} this[int]`]: (self: Items<unknown>, index: number) => self.at(index),
    "void Clear()": (self: Items<unknown>) => void self.all.splice(0),
    "void RemoveAt(int index)": (self: Items<unknown>, index: number) => self.remove(self.at(index)),
    [`void Remove(${item}!)`]: (self: Items<unknown>, one: unknown) => self.remove(one),
  };
}

export function namedItemMembers(item: string): Members {
  return {
    ...itemMembers(item),
    [`${item} this[string!]`]: (self: Items<unknown>, name: string) => self.find(name),
    "bool Contains(string! name)": (self: Items<unknown>, name: string) => self.indexOf(name) >= 0,
    "int IndexOf(string! name)": (self: Items<unknown>, name: string) => self.indexOf(name),
    "void Remove(string! name)": (self: Items<unknown>, name: string) => self.remove(self.find(name)),
  };
}

function xmlOf({ DataSetName, Namespace, tables }: DataSet): string {
  const writer = new XmlWriter({ indent: "  ", newline: "\r\n" });
  writer.start(encodeName(DataSetName), { xmlns: Namespace || undefined });
  for (const row of tables.all.flatMap((table) => table.liveRows)) {
    writer.start(encodeName(row.table.TableName));
    for (const column of row.table.columns) {
      const text = sqlTextOf(row.get(column));
      if (text !== null) writer.element(encodeName(column.ColumnName), text);
    }
    writer.end();
  }
  return writer.end().take();
}

const acceptChanges = ({ rows }: DataTable): void => [...rows].forEach((row) => row.acceptChanges());
const clear = ({ rows }: DataTable): void => void rows.all.splice(0);

const newColumn = bound(
  ({ registry }) =>
    (name: string | null = "", type: Type = registry.get("string")) =>
      new DataColumn(name ?? "", type),
);

const field = bound(({ registry, result }) => {
  const cast = castTo(result, registry);
  return (row: DataRow, key: ColumnKey) => {
    if (row.get(key) !== dbNull) return cast(row.get(key));
    if (result.acceptsNull) return null;
    throw invalidCast(`Cannot cast DBNull.Value to type '${result.toString()}'. Please use a nullable type.`);
  };
});

export const tableTypes: readonly TypeDefinition[] = [
  { name: "System.Data.DataRowState", values: rowStates, isFlags: true },
  {
    name: "System.Data.DataSet",
    class: DataSet,
    supertypes: ["IDisposable"],
    members: {
      ...optional("new", [], ["string! dataSetName"], (name?: string) => new DataSet(name)),
      ...fields("string", "DataSetName Namespace"),
      ...fields("CultureInfo", "Locale"),
      "DataTableCollection Tables": (self: DataSet) => self.tables,
      "string GetXml()": xmlOf,
      "void Clear()": (self: DataSet) => self.tables.all.forEach(clear),
      "void AcceptChanges()": (self: DataSet) => self.tables.all.forEach(acceptChanges),
      "bool HasChanges()": ({ tables }: DataSet) =>
        tables.all.some(({ rows }) => rows.all.some(({ state }) => state !== rowStates.Unchanged)),
    },
  },
  {
    name: "System.Data.DataTableCollection",
    supertypes: ["IEnumerable"],
    members: {
      ...namedItemMembers("DataTable"),
      "void Add(DataTable! table)": (self: DataSet["tables"], table: DataTable) => void self.dataSet.addTable(table),
      ...optional("DataTable Add", [], ["string name"], (self: DataSet["tables"], name?: string) =>
        self.dataSet.addTable(new DataTable(name)),
      ),
    },
  },
  {
    name: "System.Data.DataTable",
    class: DataTable,
    supertypes: ["IDisposable"],
    members: {
      ...optional("new", [], ["string tableName"], (name?: string) => new DataTable(name)),
      ...fields("string", "TableName"),
      ...fields("CultureInfo", "Locale"),
      "DataSet DataSet": (self: DataTable) => self.dataSet,
      "DataColumnCollection Columns": (self: DataTable) => self.columns,
      "DataRowCollection Rows": (self: DataTable) => self.rows,
      "DataRow NewRow()": (self: DataTable) => new DataRow(self),
      "DataRow[] Select()": (self: DataTable) => self.liveRows,
      "IEnumerable<DataRow> AsEnumerable()": (self: DataTable) => self.liveRows,
      "void Load(IDataReader! reader)": (self: DataTable, reader: SqlDataReader) => void reader.loadInto(self),
      "void Clear()": clear,
      "void AcceptChanges()": acceptChanges,
    },
  },
  {
    name: "System.Data.DataColumn",
    class: DataColumn,
    members: {
      ...optional("new", [], ["string columnName", "Type! dataType"], newColumn),
      ...fields("string", "ColumnName"),
      ...fields("Type", "DataType"),
      ...fields("object", "DefaultValue"),
    },
  },
  {
    name: "System.Data.DataColumnCollection",
    supertypes: ["IEnumerable"],
    members: {
      ...namedItemMembers("DataColumn"),
      "void Add(DataColumn! column)": (self: Items<DataColumn>, column: DataColumn) => void self.add(column),
      ...optional(
        "DataColumn Add",
        ["string! columnName"],
        ["Type! type"],
        bound((binding) => {
          const make = newColumn.bind(binding);
          return (self: Items<unknown>, name: string, type?: Type) => self.add(make(name, type));
        }),
      ),
    },
  },
  {
    name: "System.Data.DataRowCollection",
    supertypes: ["IEnumerable"],
    members: {
      ...itemMembers("DataRow"),
      "void Add(DataRow! row)": ({ table }: DataTable["rows"], row: DataRow) => void table.addRow(row),
      "DataRow Add(params object[] values)": ({ table }: DataTable["rows"], values: unknown[]) =>
        table.addRow(new DataRow(table).setAll(values)),
    },
  },
  {
    name: "System.Data.DataRow",
    class: DataRow,
    members: {
      ...each(columnKeys, (key) => ({
        [`object this[${key}]`]: (self: DataRow, column: ColumnKey) => self.get(column),
        [`set object this[${key}]`]: (self: DataRow, column: ColumnKey, value: unknown) => self.set(column, value),
        [`bool IsNull(${key})`]: (self: DataRow, column: ColumnKey) => self.get(column) === dbNull,
        [`T Field<T>(${key})`]: field,
        [`void SetField<T>(${key}, T)`]: bound(({ typeArguments }) => {
          const box = boxerOf(typeArguments.at(-1)!);
          return (self: DataRow, column: ColumnKey, value: unknown) => self.set(column, box(value));
        }),
      })),
      "object[] ItemArray": (self: DataRow) => self.table.columns.all.map((column) => self.get(column)),
      "set object[] ItemArray": (self: DataRow, values: unknown[]) => self.setAll(values),
      "DataTable Table": (self: DataRow) => self.table,
      "DataRowState RowState": (self: DataRow) => self.state,
      "void Delete()": (self: DataRow) => self.delete(),
      "void AcceptChanges()": (self: DataRow) => self.acceptChanges(),
      ...overloads(["void BeginEdit()", "void EndEdit()"], () => {}),
    },
  },
];
