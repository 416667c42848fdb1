import type { Isolation } from "../../base/index.ts";
import { each, fields, nothing, optional, overloads } from "../library/members.ts";
import { dbNull } from "../library/objects.ts";
import { castTo } from "../runtime/casts.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { bound, enumOf, type Members, type TypeDefinition } from "../types/definition.ts";
import type { Registry } from "../types/registry.ts";
import { XmlCursor } from "../xml/cursor.ts";
import { XmlDocument } from "../xml/nodes.ts";
import { readContent } from "../xml/read-nodes.ts";
import {
  commandTypes,
  directions,
  rowVersions,
  SqlCommand,
  SqlDataAdapter,
  sqlDbTypes,
  SqlParameter,
} from "./command.ts";
import { HeldConnections, SqlConnection, SqlTransaction } from "./connection.ts";
import { rowsAffected, SqlDataReader } from "./reader.ts";
import { namedItemMembers } from "./table-types.ts";
import { outOfBounds, type DataSet, type DataTable, type Items } from "./tables.ts";

const isolations: Readonly<Record<string, readonly [number, Isolation]>> = {
  ReadUncommitted: [256, "readUncommitted"],
  ReadCommitted: [4_096, "readCommitted"],
  RepeatableRead: [65_536, "repeatableRead"],
  Serializable: [1_048_576, "serializable"],
  Snapshot: [16_777_216, "snapshot"],
};
const behaviours = { Default: 0, SingleResult: 1, KeyInfo: 4, SingleRow: 8, SequentialAccess: 16, CloseConnection: 32 };

const numbersOf = (table: Readonly<Record<string, readonly [number, unknown]>>): Record<string, number> =>
  Object.fromEntries(Object.entries(table).map(([name, [number]]) => [name, number]));

/** A member that needs the registry, which it gets first. */
const withTypes = <Rest extends unknown[]>(body: (registry: Registry, ...rest: Rest) => unknown): Members[string] =>
  bound(
    ({ registry }) =>
      (...rest: Rest) =>
        body(registry, ...rest),
  );

interface Family {
  readonly class: TypeDefinition["class"];
  /** Of the interface, from which the classes have them. */
  readonly members: Members;
  readonly constructors?: Members;
  readonly extends?: readonly string[];
}

/** An interface of System.Data, the abstract class that implements it, and SqlClient's own class. */
function family(contract: string, name: string, parts: Family): TypeDefinition[] {
  const { members, constructors } = parts;
  return [
    { name: `System.Data.${contract}`, kind: "interface", supertypes: parts.extends ?? ["IDisposable"], members },
    { name: `System.Data.Common.Db${name}`, supertypes: [contract] },
    { name: `System.Data.SqlClient.Sql${name}`, class: parts.class, supertypes: [`Db${name}`], members: constructors },
  ];
}

function connectionTypes(connect: (registry: Registry, text?: string) => SqlConnection): TypeDefinition[] {
  const begin = (self: SqlConnection, level?: unknown): SqlTransaction =>
    self.begin(Object.values(isolations).find(([number]) => number === level)?.[1] ?? "readCommitted");
  return family("IDbConnection", "Connection", {
    class: SqlConnection,
    constructors: optional("new", [], ["string connectionString"], withTypes(connect)),
    members: {
      "string ConnectionString": (self: SqlConnection) => self.connectionString,
      "set string ConnectionString": (self: SqlConnection, text: string | null) => (self.connectionString = text ?? ""),
      "ConnectionState State": (self: SqlConnection) => Number(self.isOpen),
      "void Open()": (self: SqlConnection) => self.open(),
      "void Close()": (self: SqlConnection) => self.dispose(),
      "SqlCommand CreateCommand()": (self: SqlConnection) => new SqlCommand("", self),
      ...overloads(
        ["", "IsolationLevel iso", "string name"].map((list) => `SqlTransaction BeginTransaction(${list})`),
        begin,
      ),
    },
  });
}

const transactionTypes = family("IDbTransaction", "Transaction", {
  class: SqlTransaction,
  members: {
    "SqlConnection Connection": (self: SqlTransaction) => self.connection,
    "void Commit()": (self: SqlTransaction) => self.end("commit"),
    "void Rollback()": (self: SqlTransaction) => self.end("rollBack"),
  },
});

function executeReader(registry: Registry, self: SqlCommand, behaviour = 0): SqlDataReader {
  const onClose = behaviour & behaviours.CloseConnection ? () => self.connection.dispose() : undefined;
  return new SqlDataReader(self.execute(registry), registry, onClose);
}

/** The text may have several elements at its top. */
function executeXmlReader(registry: Registry, self: SqlCommand): XmlCursor {
  const document = new XmlDocument();
  const text = (self.execute(registry).sets[0]?.rows ?? []).map(([piece]) => piece ?? "").join("");
  for (const node of readContent(text, document)) document.link(node.remove());
  return new XmlCursor(() => document);
}

const commandFamily = family("IDbCommand", "Command", {
  class: SqlCommand,
  constructors: optional(
    "new",
    [],
    ["string cmdText", "SqlConnection connection", "SqlTransaction transaction"],
    (...given: ConstructorParameters<typeof SqlCommand>) => new SqlCommand(...given),
  ),
  members: {
    ...fields("string", "CommandText"),
    ...fields("CommandType", "CommandType"),
    ...fields("int", "CommandTimeout"),
    ...fields("SqlConnection", "Connection"),
    ...fields("SqlTransaction", "Transaction"),
    "SqlParameterCollection Parameters": (self: SqlCommand) => self.parameters,
    "SqlParameter CreateParameter()": () => new SqlParameter(),
    "void Prepare()": nothing,
    "int ExecuteNonQuery()": withTypes((registry, self: SqlCommand) => rowsAffected(self.execute(registry))),
    "object ExecuteScalar()": withTypes((registry, self: SqlCommand) => {
      const reader = executeReader(registry, self);
      return reader.read() ? reader.value(0) : null;
    }),
    ...optional("SqlDataReader ExecuteReader", [], ["CommandBehavior behavior"], withTypes(executeReader)),
    "XmlReader ExecuteXmlReader()": withTypes(executeXmlReader),
  },
});

const withValue = (name: string, Value: unknown): SqlParameter => Object.assign(new SqlParameter(name), { Value });
const withType = (name: string, sqlDbType: number, Size = 0, SourceColumn = ""): SqlParameter =>
  Object.assign(new SqlParameter(name), { sqlDbType, Size, SourceColumn });
const typedParameter = [
  ["string parameterName", "SqlDbType dbType"],
  ["int size", "string sourceColumn"],
] as const;

type Parameters = Items<SqlParameter>;

const parameterTypes: readonly TypeDefinition[] = [
  ...family("IDbDataParameter", "Parameter", {
    class: SqlParameter,
    extends: [],
    constructors: {
      "new()": () => new SqlParameter(),
      "new(string parameterName, object value)": withValue,
      ...optional("new", ...typedParameter, withType),
    },
    members: {
      ...fields("string", "ParameterName SourceColumn"),
      ...fields("object", "Value"),
      ...fields("ParameterDirection", "Direction"),
      ...fields("DataRowVersion", "SourceVersion"),
      ...fields("int", "Size"),
      ...fields("byte", "Precision Scale"),
      ...fields("bool", "IsNullable"),
      "SqlDbType SqlDbType": (self: SqlParameter) => self.sqlDbType ?? sqlDbTypes.NVarChar[0],
      "set SqlDbType SqlDbType": (self: SqlParameter, type: number) => (self.sqlDbType = type),
    },
  }),
  {
    name: "System.Data.SqlClient.SqlParameterCollection",
    supertypes: ["IEnumerable"],
    members: {
      ...namedItemMembers("SqlParameter"),
      "SqlParameter this[string!]": (self: Parameters, name: string) => {
        if (self.indexOf(name) < 0) throw outOfBounds(`There is no SqlParameter with the name '${name}'.`);
        return self.find(name);
      },
      "SqlParameter Add(IDbDataParameter! value)": (self: Parameters, one: SqlParameter) => self.add(one),
      "void AddRange(SqlParameter[]! values)": (self: Parameters, all: SqlParameter[]) => void self.all.push(...all),
      ...overloads(
        ["Add", "AddWithValue"].map((name) => `SqlParameter ${name}(string parameterName, object value)`),
        (self: Parameters, name: string, value: unknown) => self.add(withValue(name, value)),
      ),
      ...optional("SqlParameter Add", ...typedParameter, (self: Parameters, ...given: [string, number]) =>
        self.add(withType(...given)),
      ),
    },
  },
];

const typedValue = bound(({ registry, result }) => {
  const cast = castTo(result, registry);
  return (self: SqlDataReader, index: number) => {
    const value = self.value(index);
    if (value !== dbNull) return cast(value);
    const message = "Data is Null. This method or property cannot be called on Null values.";
    throw new DotNetException("System.Data.SqlTypes.SqlNullValueException", message);
  };
});

const getters = "String Boolean Byte Int16 Int32 Int64 Double Decimal DateTime DateTimeOffset TimeSpan Guid".split(" ");

const readerTypes: readonly TypeDefinition[] = [
  {
    name: "System.Data.IDataRecord",
    kind: "interface",
    members: {
      ...each(getters, (name) => ({ [`System.${name} Get${name}(int i)`]: typedValue })),
      ...overloads(["float GetFloat(int i)", "T GetFieldValue<T>(int i)"], typedValue),
      ...overloads(
        ["object this[int]", "object this[string!]", "object GetValue(int i)"],
        (self: SqlDataReader, key: string | number) => self.value(key),
      ),
      "bool IsDBNull(int i)": (self: SqlDataReader, index: number) => self.value(index) === dbNull,
      "int FieldCount": (self: SqlDataReader) => self.columns.all.length,
      "int GetOrdinal(string! name)": (self: SqlDataReader, name: string) => self.ordinalOf(name),
      "string GetName(int i)": (self: SqlDataReader, index: number) => self.columns.at(index).ColumnName,
      "Type GetFieldType(int i)": (self: SqlDataReader, index: number) => self.columns.at(index).DataType,
      "int GetValues(object[]! values)": (self: SqlDataReader, values: unknown[]) => {
        const count = Math.min(values.length, self.columns.all.length);
        for (let index = 0; index < count; index++) values[index] = self.value(index);
        return count;
      },
    },
  },
  ...family("IDataReader", "DataReader", {
    class: SqlDataReader,
    extends: ["IDataRecord", "IDisposable", "IEnumerable"],
    members: {
      "bool Read()": (self: SqlDataReader) => self.read(),
      "bool NextResult()": (self: SqlDataReader) => self.nextResult(),
      "bool HasRows": (self: SqlDataReader) => self.rows.length > 0,
      "bool IsClosed": (self: SqlDataReader) => self.isClosed,
      "int RecordsAffected": (self: SqlDataReader) => rowsAffected(self.result),
      "void Close()": (self: SqlDataReader) => self.dispose(),
    },
  }),
];

function adapterTypes(connect: (registry: Registry, text?: string) => SqlConnection): TypeDefinition[] {
  const selecting = (text: string, connection: SqlConnection): SqlDataAdapter =>
    new SqlDataAdapter(new SqlCommand(text, connection));
  return family("IDbDataAdapter", "DataAdapter", {
    class: SqlDataAdapter,
    constructors: {
      ...optional("new", [], ["SqlCommand selectCommand"], (command?: SqlCommand) => new SqlDataAdapter(command)),
      "new(string selectCommandText, SqlConnection selectConnection)": selecting,
      "new(string selectCommandText, string selectConnectionString)": withTypes(
        (registry, text: string, connection: string) => selecting(text, connect(registry, connection)),
      ),
    },
    members: {
      ...fields("SqlCommand", "SelectCommand InsertCommand UpdateCommand DeleteCommand"),
      "int Fill(DataTable! dataTable)": withTypes((registry, self: SqlDataAdapter, table: DataTable) =>
        self.fill(registry, (index) => (index === 0 ? table : undefined)),
      ),
      ...optional(
        "int Fill",
        ["DataSet! dataSet"],
        ["string! srcTable"],
        withTypes((registry, self: SqlDataAdapter, set: DataSet, name: string = "Table") =>
          self.fill(registry, (index) => set.table(`${name}${index || ""}`)),
        ),
      ),
      "int Update(DataTable! dataTable)": withTypes((registry, self: SqlDataAdapter, table: DataTable) =>
        self.update(registry, table),
      ),
      ...optional(
        "int Update",
        ["DataSet! dataSet"],
        ["string! srcTable"],
        withTypes((registry, self: SqlDataAdapter, { tables }: DataSet, name: string = "Table") =>
          self.update(registry, tables.at(tables.indexOf(name))),
        ),
      ),
    },
  });
}

/** System.Data.SqlClient, on the node's databases. */
export function sqlClientTypes(): TypeDefinition[] {
  let held: HeldConnections | undefined;
  const connect = ({ host }: Registry, text?: string): SqlConnection =>
    new SqlConnection((held ??= new HeldConnections(host.services)), text);
  return [
    enumOf("System.Data.ConnectionState", "Closed Open Connecting"),
    { name: "System.Data.CommandType", values: commandTypes },
    { name: "System.Data.CommandBehavior", values: behaviours, isFlags: true },
    { name: "System.Data.ParameterDirection", values: directions },
    { name: "System.Data.DataRowVersion", values: rowVersions },
    { name: "System.Data.IsolationLevel", values: numbersOf(isolations) },
    { name: "System.Data.SqlDbType", values: numbersOf(sqlDbTypes) },
    {
      name: "System.Data.SqlClient.SqlException",
      members: { "int Number": (self: DotNetException) => self.details["Number"] ?? 0 },
    },
    ...connectionTypes(connect),
    ...transactionTypes,
    ...commandFamily,
    ...parameterTypes,
    ...readerTypes,
    ...adapterTypes(connect),
  ];
}
