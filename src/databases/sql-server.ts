import { promisify } from "node:util";
import mssql from "mssql";
import {
  codeOf,
  hasCode,
  WaybillError,
  type SqlParameter,
  type SqlResult,
  type SqlText,
  type SqlType,
} from "../base/index.ts";
import { isOn, type Address } from "./address.ts";
import { bytesOf, inUtc, typeNamed, type Argument, type Connection, type Driver } from "./driver.ts";

const quote = (name: string): string => `[${name.replaceAll("]", "]]")}]`;

type Bound = readonly [type: mssql.ISqlType | (() => mssql.ISqlType), value: unknown];

/** A value that the driver's own type would round, or misread, goes as text for the server to convert. */
export function bind(parameter: SqlParameter): Bound {
  const { type, value, isOutput } = parameter;
  if (type === "binary") return [mssql.VarBinary(mssql.MAX), value === null ? null : bytesOf(parameter)];
  // An output is cut to the length or the scale that it is declared with.
  const isShort = !isOutput && value !== null && value.length <= 4_000;
  const asText: Bound = [mssql.NVarChar(isShort ? 4_000 : mssql.MAX), value];
  const fits = (form: RegExp): boolean => value === null || form.test(value);
  const number = value === null ? null : Number(value);
  if ((type === "int" || type === "short" || type === "byte") && fits(/^-?\d{1,9}$/)) return [mssql.Int, number];
  if (type === "long" && fits(/^-?\d{1,15}$/)) return [mssql.BigInt, number];
  if ((type === "double" || type === "float") && fits(/^-?\d+(\.\d+)?(e[+-]?\d+)?$/i)) return [mssql.Float, number];
  if (type === "boolean" && fits(/^(true|false|0|1)$/)) return [mssql.Bit, value && /true|1/.test(value)];
  if (type === "decimal" && !isOutput && value !== null && value.length <= 15 && fits(/^-?\d+(\.\d+)?$/))
    return [mssql.Decimal(18, value.split(".")[1]?.length ?? 0), number];
  if (type === "dateTime") {
    const moment = value === null ? null : momentOf(inUtc(value));
    if (!Number.isNaN(moment?.getTime())) return [mssql.DateTime2(7), moment];
  }
  return asText;
}

/** The driver carries what is finer than a millisecond beside a Date, in seconds, under one name each way. */
function momentOf(dateTime: string): Date {
  const finer = /\.\d{3}(\d+)$/.exec(dateTime)?.[1] ?? "";
  return Object.defineProperty(new Date(`${dateTime}Z`), "nanosecondDelta", { value: Number(`0.000${finer}`) });
}

function dateTimeText(moment: Date & { nanosecondsDelta?: number }): string {
  const ticks = String(Math.round((moment.nanosecondsDelta ?? 0) * 1e7)).padStart(4, "0");
  return (moment.toISOString().slice(0, -1) + ticks).replace(/\.?0*$/, "");
}

/** The driver divides a decimal's digits as doubles, so only 15 of them can be trusted. */
function decimalText(value: number, scale: number): string {
  const size = Math.abs(value);
  const digits = size.toExponential(14);
  // Up to 2⁵³ the digits are read exactly, and past that they may be a few roundings off.
  const slack = scale <= 22 && size * 10 ** scale <= Number.MAX_SAFE_INTEGER ? 0 : 2 * Number.EPSILON * size;
  if (size >= 1e15 || Math.abs(size - Number(digits)) > slack) {
    throw new WaybillError("database.inexact", {
      message: "A decimal in the result has more than 15 digits, which SQL Server's driver cannot read exactly.",
      hint: "Round it, or cast it to varchar, in the statement or in a view.",
    });
  }
  const [mantissa = "", exponent] = digits.replace(".", "").split("e");
  const wholeDigits = Number(exponent) + 1;
  const point = Math.max(1, wholeDigits);
  const all = ("0".repeat(point - wholeDigits) + mantissa).padEnd(point + scale, "0");
  return `${value < 0 ? "-" : ""}${all.slice(0, point)}${scale === 0 ? "" : "."}${all.slice(point, point + scale)}`;
}

/** The fewest digits that give the same single, as a double would show its error. */
function singleText(value: number): string {
  const forms = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return String(forms.find((form) => Math.fround(form) === value) ?? value);
}

export function textOf(value: unknown, type: SqlType | undefined, scale?: number): SqlText {
  if (value === null || value === undefined) return null;
  if (Buffer.isBuffer(value)) return value.toString("base64");
  if (value instanceof Date) {
    const text = dateTimeText(value);
    return type === "time" ? text.slice(11) : type === "dateTimeOffset" ? `${text}+00:00` : text;
  }
  if (typeof value === "number" && type === "decimal") return decimalText(value, scale ?? 4);
  if (typeof value === "number") return type === "float" ? singleText(value) : String(value);
  const text = typeof value === "object" ? JSON.stringify(value) : String(value as string | boolean);
  return type === "guid" ? text.toLowerCase() : text;
}

/** What the driver gives in `arrayRowMode`, which its types do not describe. */
interface ArrayResult {
  /** The joined pieces of a FOR XML result are an object with one value. */
  readonly recordsets: readonly (readonly object[] & {
    readonly columns: readonly { name: string; type?: { declaration?: string }; scale?: number }[];
  })[];
  readonly rowsAffected: readonly number[];
  readonly output: Readonly<Record<string, unknown>>;
}

export function resultOf(result: ArrayResult, parameters: readonly SqlParameter[]): SqlResult {
  const sets = result.recordsets.map((rows) => {
    const described = rows.columns;
    const columns = described.map(({ name, type }) => ({ name, type: typeNamed(type?.declaration ?? "") }));
    const textsOf = (row: object): SqlText[] =>
      Object.values(row).map((value, index) => textOf(value, columns[index]?.type, described[index]?.scale));
    return { columns, rows: rows.map(textsOf) };
  });
  const outputs = parameters
    .filter(({ isOutput }) => isOutput)
    .map(({ name, type }) => [name.toLowerCase(), textOf(result.output[name], type)] as const);
  return { sets, affected: result.rowsAffected, outputs: Object.fromEntries(outputs) };
}

export function configOf(address: Address, timeoutMs: number): mssql.config {
  const { server = "", port, instance, database, user = "", password, options } = address;
  const [name, domain] = user.split("\\").reverse();
  return {
    server,
    port,
    database,
    user: name,
    domain,
    password,
    connectionTimeout: timeoutMs,
    requestTimeout: timeoutMs,
    arrayRowMode: true,
    // The driver has no single connection. This pool never replaces its one, which would lose a transaction unseen.
    pool: { min: 1, max: 1, validate: () => true },
    options: {
      appName: "waybill",
      instanceName: port === undefined ? instance : undefined,
      readOnlyIntent: /^readonly$/i.test(options.get("applicationintent") ?? ""),
      multiSubnetFailover: isOn(options.get("multisubnetfailover")),
      encrypt: isOn(options.get("encrypt") ?? "true"),
      trustServerCertificate: isOn(options.get("trustservercertificate")),
    },
  };
}

type Socket = Parameters<NonNullable<mssql.config["beforeConnect"]>>[0];

class SqlServerConnection implements Connection {
  readonly pool: mssql.ConnectionPool;
  #socket: Socket | undefined;
  #isClosed = false;

  constructor(config: mssql.config) {
    const beforeConnect = (socket: Socket): void => void (this.#socket = socket);
    this.pool = new mssql.ConnectionPool({ ...config, beforeConnect }).on("error", () => this.close());
  }

  get isBroken(): boolean {
    return this.#isClosed || this.#socket?.closed === true;
  }

  async run(text: string, parameters: readonly SqlParameter[] = []): Promise<SqlResult> {
    const request = this.pool.request();
    for (const parameter of parameters)
      request[parameter.isOutput ? "output" : "input"](parameter.name, ...bind(parameter));
    // `query` runs inside sp_executesql, which no transaction or temporary table may outlive.
    const result = await (parameters.length === 0 ? request.batch(text) : request.query(text));
    return resultOf(result as unknown as ArrayResult, parameters);
  }

  reset(): Promise<unknown> {
    return promisify(this.#socket!.reset.bind(this.#socket))();
  }

  close(): void {
    this.#isClosed = true;
    this.pool.close().catch(() => {});
  }
}

/** The statements that fill a table variable from JSON. */
function tableVariable({ parameter, variable, columns }: Argument): string[] {
  if (!columns || !parameter.rowType) return [];
  const paths = columns.map(
    (name) => `${quote(name)} nvarchar(max) N'$.${JSON.stringify(name).replaceAll("'", "''")}'`,
  );
  const source = `SELECT * FROM OPENJSON(@${variable}) WITH (${paths.join(", ")})`;
  const filling = `INSERT INTO @${variable}_rows (${columns.map(quote).join(", ")}) ${source}`;
  return [`DECLARE @${variable}_rows ${parameter.rowType}`, ...(columns.length > 0 ? [filling] : [])];
}

const returned = "returned";
const usualIsolation = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";

export const driver: Driver = {
  async connect(address, timeoutMs) {
    const connection = new SqlServerConnection(configOf(address, timeoutMs));
    try {
      await connection.pool.connect();
      // The driver's first connection is only a trial. This makes the one that stays.
      await connection.run("SELECT 1");
    } catch (error) {
      connection.close();
      throw error;
    }
    return connection;
  },
  refusalOf: (error) =>
    error instanceof mssql.RequestError && ["EREQUEST", "EPARAM"].includes(codeOf(error))
      ? String(error.number ?? 0)
      : undefined,
  isLoginRefusal: (error) => hasCode(error, "ELOGIN"),
  quote,
  begin: (isolation) => `SET TRANSACTION ISOLATION LEVEL ${isolation.replace(/[A-Z]/, " $&")}; BEGIN TRANSACTION`,
  commit: `COMMIT; ${usualIsolation}`,
  // Some errors end the transaction by themselves.
  rollBack: `IF @@TRANCOUNT > 0 ROLLBACK; ${usualIsolation}`,
  claimIsolation: "serializable",
  currentSchema: "SCHEMA_NAME()",
  concatenation: "+",
  longText: "nvarchar(max)",
  isIdentity:
    "COLUMNPROPERTY(OBJECT_ID(QUOTENAME(c.TABLE_SCHEMA) + '.' + QUOTENAME(c.TABLE_NAME)), c.COLUMN_NAME, 'IsIdentity') = 1",
  rowTypeOfParameter:
    "CASE WHEN p.DATA_TYPE = 'table type' THEN QUOTENAME(p.USER_DEFINED_TYPE_SCHEMA) + '.' + QUOTENAME(p.USER_DEFINED_TYPE_NAME) END",
  selectFirst: (count, rest) => `SELECT TOP ${count} ${rest}`,
  insert({ sql, identity }, columns, values) {
    const names = columns.length === 0 ? "" : `(${columns.map((column) => column.sql).join(", ")})`;
    const rows = columns.length === 0 ? "DEFAULT VALUES" : `VALUES ${values.join(", ")}`;
    if (!identity) return `INSERT INTO ${sql} ${names} ${rows}`;
    // OUTPUT needs INTO on a table with triggers.
    const insert = `INSERT INTO ${sql} ${names} OUTPUT inserted.${identity.sql} INTO @ids ${rows}`;
    const allowing = columns.includes(identity) ? `SET IDENTITY_INSERT ${sql} ON; ` : "";
    return `DECLARE @ids TABLE (id bigint); ${allowing}${insert}; SELECT id FROM @ids ORDER BY id`;
  },
  async call(connection, { sql, isProcedure, returns, parameters }, given, values) {
    const before = given.flatMap(tableVariable);
    const valueOf = ({ variable, columns }: Argument): string => `@${variable}${columns ? "_rows" : ""}`;
    if (!isProcedure) {
      const inOrder = parameters.map((parameter) => given.find((each) => each.parameter === parameter));
      const call = `${sql}(${inOrder.map((argument) => (argument ? valueOf(argument) : "DEFAULT")).join(", ")})`;
      return connection.run([...before, `SELECT ${returns === "rows" ? "* FROM " : ""}${call}`].join("; "), values);
    }
    const list = given.map(
      (each) => `@${each.parameter.name} = ${valueOf(each)}${each.parameter.isOutput ? " OUTPUT" : ""}`,
    );
    const result = await connection.run([...before, `EXEC @${returned} = ${sql} ${list.join(", ")}`].join("; "), [
      ...values,
      { name: returned, type: "int", value: null, isOutput: true },
    ]);
    return { ...result, returnValue: Number(result.outputs[returned]) };
  },
};
