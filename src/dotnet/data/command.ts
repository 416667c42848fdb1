import type { SqlParameter as Sent, SqlResult, SqlType } from "../../base/index.ts";
import { dbNull } from "../library/objects.ts";
import { DotNetException, invalidOperation } from "../runtime/exceptions.ts";
import type { Registry } from "../types/registry.ts";
import { completed, type SqlConnection, type SqlTransaction } from "./connection.ts";
import { rowsAffected, SqlDataReader } from "./reader.ts";
import { Items, rowStates, type DataRow, type DataTable } from "./tables.ts";
import { readerFor, sqlTextOf, sqlTypeOf } from "./values.ts";

export const commandTypes = { Text: 1, StoredProcedure: 4 };
export const directions = { Input: 1, Output: 2, InputOutput: 3, ReturnValue: 6 };
export const rowVersions = { Original: 256, Current: 512 };

/** The members of `SqlDbType`, each with its number and what it holds. */
export const sqlDbTypes = {
  BigInt: [0, "long"],
  Binary: [1, "binary"],
  Bit: [2, "boolean"],
  Char: [3, "text"],
  DateTime: [4, "dateTime"],
  Decimal: [5, "decimal"],
  Float: [6, "double"],
  Image: [7, "binary"],
  Int: [8, "int"],
  Money: [9, "decimal"],
  NChar: [10, "text"],
  NText: [11, "text"],
  NVarChar: [12, "text"],
  Real: [13, "float"],
  UniqueIdentifier: [14, "guid"],
  SmallDateTime: [15, "dateTime"],
  SmallInt: [16, "short"],
  SmallMoney: [17, "decimal"],
  Text: [18, "text"],
  Timestamp: [19, "binary"],
  TinyInt: [20, "byte"],
  VarBinary: [21, "binary"],
  VarChar: [22, "text"],
  Xml: [25, "xml"],
  Date: [31, "dateTime"],
  Time: [32, "time"],
  DateTime2: [33, "dateTime"],
  DateTimeOffset: [34, "dateTimeOffset"],
} as const satisfies Record<string, readonly [number, SqlType]>;

export class SqlParameter {
  ParameterName: string;
  /** Null leaves the parameter out, where `DBNull.Value` sends NULL. */
  Value: unknown = null;
  Direction = directions.Input;
  Size = 0;
  Precision = 0;
  Scale = 0;
  IsNullable = false;
  SourceColumn = "";
  SourceVersion = rowVersions.Current;
  sqlDbType: number | undefined;

  constructor(name: string | null = "") {
    this.ParameterName = name ?? "";
  }

  get name(): string {
    return this.ParameterName.replace(/^@/, "");
  }

  get isOutput(): boolean {
    return this.Direction === directions.Output || this.Direction === directions.InputOutput;
  }

  typeIn(registry: Registry): SqlType {
    const declared = Object.values(sqlDbTypes).find(([number]) => number === this.sqlDbType);
    return declared?.[1] ?? (this.Value === null ? "text" : sqlTypeOf(this.Value, registry));
  }

  sent(registry: Registry): Sent {
    const type = this.typeIn(registry);
    const text = this.Direction === directions.Output ? null : sqlTextOf(this.Value);
    const value = type === "text" && this.Size > 0 ? (text?.slice(0, this.Size) ?? null) : text;
    return { name: this.name, type, value, isOutput: this.isOutput };
  }
}

export class SqlCommand {
  CommandText: string | null;
  CommandType = commandTypes.Text;
  CommandTimeout = 30;
  Connection: SqlConnection | null;
  Transaction: SqlTransaction | null;
  readonly parameters = new Items<SqlParameter>(
    "System.Data.SqlClient.SqlParameterCollection",
    (parameter) => parameter.ParameterName,
  );

  constructor(
    text: string | null = "",
    connection: SqlConnection | null = null,
    transaction: SqlTransaction | null = null,
  ) {
    this.CommandText = text;
    this.Connection = connection;
    this.Transaction = transaction;
  }

  get connection(): SqlConnection {
    if (!this.Connection) throw invalidOperation("The Connection property has not been initialized.");
    return this.Connection;
  }

  execute(registry: Registry): SqlResult {
    if (!this.CommandText) throw invalidOperation("The CommandText property has not been initialized.");
    if (this.Transaction?.wasAbandoned) throw completed();
    const isSent = (each: SqlParameter): boolean =>
      each.Direction !== directions.ReturnValue && (each.isOutput || each.Value !== null);
    const result = this.connection.work({
      act: this.CommandType === commandTypes.StoredProcedure ? "call" : "run",
      text: this.CommandText,
      parameters: this.parameters.all.filter(isSent).map((each) => each.sent(registry)),
    })!;
    for (const parameter of this.parameters) {
      const output = result.outputs[parameter.name.toLowerCase()] ?? null;
      if (parameter.Direction === directions.ReturnValue) parameter.Value = result.returnValue ?? 0;
      else if (parameter.isOutput) parameter.Value = readerFor(parameter.typeIn(registry), registry)(output);
    }
    return result;
  }
}

export class SqlDataAdapter {
  SelectCommand: SqlCommand | null;
  InsertCommand: SqlCommand | null = null;
  UpdateCommand: SqlCommand | null = null;
  DeleteCommand: SqlCommand | null = null;

  constructor(select: SqlCommand | null = null) {
    this.SelectCommand = select;
  }

  /** `tableFor` gives the table for each result, or none to stop. Gives the number of rows in the first. */
  fill(registry: Registry, tableFor: (index: number) => DataTable | undefined): number {
    const command = required(this.SelectCommand, "SelectCommand");
    const reader = new SqlDataReader(
      command.connection.opened(() => command.execute(registry)),
      registry,
    );
    for (const index of reader.result.sets.keys()) {
      const table = tableFor(index);
      if (table) reader.loadInto(table);
    }
    return reader.result.sets[0]?.rows.length ?? 0;
  }

  /** Writes back the rows that have changed, and gives their number. */
  update(registry: Registry, table: DataTable): number {
    const changed = table.rows.all.filter(({ state }) => state !== rowStates.Unchanged);
    for (const row of changed) this.#write(registry, row);
    return changed.length;
  }

  #write(registry: Registry, row: DataRow): void {
    const { Added, Deleted } = rowStates;
    const name = row.state === Added ? "InsertCommand" : row.state === Deleted ? "DeleteCommand" : "UpdateCommand";
    const command = required(this[name], name);
    for (const each of command.parameters)
      if (each.SourceColumn)
        each.Value = row.get(each.SourceColumn, each.SourceVersion === rowVersions.Original) ?? dbNull;
    if (rowsAffected(command.connection.opened(() => command.execute(registry))) === 0 && row.state !== Added) {
      const message = `Concurrency violation: the ${name} affected 0 of the expected 1 records.`;
      throw new DotNetException("System.Data.DBConcurrencyException", message);
    }
    row.acceptChanges();
  }
}

function required(command: SqlCommand | null, name: string): SqlCommand {
  if (!command) throw invalidOperation(`The ${name} property has not been initialized.`);
  return command;
}
