import { WaybillError, type Isolation, type SqlParameter, type SqlResult, type SqlType } from "../base/index.ts";
import type { Address } from "./address.ts";
import type { Column, Routine, RoutineParameter, Table } from "./catalogue.ts";

/** One connection. It runs one command at a time. */
export interface Connection {
  /** Parameters are written `@name`. There may be several statements. */
  run(text: string, parameters?: readonly SqlParameter[]): Promise<SqlResult>;
  /** Forgets temporary tables and settings. */
  reset(): Promise<unknown>;
  readonly isBroken: boolean;
  close(): void;
}

export interface Argument {
  readonly parameter: RoutineParameter;
  /** The name of the command's parameter that holds its value. For a table that is JSON: a list of objects. */
  readonly variable: string;
  /** The columns of a table that is passed. */
  readonly columns?: readonly string[];
}

/** All that differs between servers. */
export interface Driver {
  connect(address: Address, timeoutMs: number): Promise<Connection>;
  /** The number or state that the server gave as its reason. Undefined if the failure is not its answer. */
  refusalOf(error: unknown): string | undefined;
  isLoginRefusal(error: unknown): boolean;
  quote(name: string): string;
  begin(isolation: Isolation): string;
  readonly commit: string;
  readonly rollBack: string;
  /** The level at which a SELECT and the UPDATE after it see the same rows, and a rival fails before the commit. */
  readonly claimIsolation: Isolation;
  readonly currentSchema: string;
  readonly concatenation: string;
  readonly longText: string;
  /** A condition on a row `c` of INFORMATION_SCHEMA.COLUMNS: the server numbers it. */
  readonly isIdentity: string;
  /** For a row `p` of INFORMATION_SCHEMA.PARAMETERS: the quoted type of its rows, if it takes a table. */
  readonly rowTypeOfParameter: string;
  selectFirst(count: number, rest: string): string;
  /** Its result is the values of the table's identity column, if it has one. */
  insert(table: Table, columns: readonly Column[], values: readonly string[]): string;
  /** A procedure's output parameters come back as outputs, by the names of their variables. */
  call(
    connection: Pick<Connection, "run">,
    routine: Routine,
    given: readonly Argument[],
    values: readonly SqlParameter[],
  ): Promise<SqlResult>;
}

const typeNames: Readonly<Partial<Record<SqlType, RegExp>>> = {
  boolean: /^(bit|boolean)$/,
  byte: /^tinyint$/,
  short: /^smallint$/,
  int: /^int(eger)?$/,
  long: /^bigint$/,
  float: /^real$/,
  double: /^(float|double precision)$/,
  decimal: /^(decimal|numeric|(small)?money)$/,
  dateTime: /^(date|(small)?datetime2?|timestamp without time zone)$/,
  dateTimeOffset: /^(datetimeoffset|timestamp with time zone)$/,
  time: /^time( without time zone)?$/,
  guid: /^(uniqueidentifier|uuid)$/,
  binary: /^((var)?binary|image|timestamp|rowversion|bytea)$/,
  xml: /^xml$/,
};

/** By a name that INFORMATION_SCHEMA gives on either server. */
export function typeNamed(name: string): SqlType {
  return (Object.keys(typeNames) as SqlType[]).find((type) => typeNames[type]!.test(name)) ?? "text";
}

/** A server would drop the offset of a time that is meant for a column without one. */
export function inUtc(dateTime: string): string {
  const [, seconds, fraction = "", zone] = /^\s*(.+T[\d:]+)(\.\d+)?(Z|[+-]\d\d:\d\d)\s*$/.exec(dateTime) ?? [];
  const moment = new Date(`${seconds}${zone}`);
  return Number.isNaN(moment.getTime()) ? dateTime : moment.toISOString().slice(0, 19) + fraction;
}

export function bytesOf({ name, value }: SqlParameter): Buffer {
  if (/^[A-Za-z0-9+/\s]*[=\s]*$/.test(value!)) return Buffer.from(value!, "base64");
  throw new WaybillError("database.bad-value", {
    message: `The value for ${name} is not Base64.`,
    hint: "Write binary data as Base64.",
  });
}
