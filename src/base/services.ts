export type SqlParameter = string | number | bigint | boolean | Date | Buffer | null;

export interface SqlCommand {
  /** As the user wrote it: an ADO.NET or OLE DB connection string, a URL, or the name of one in the settings. */
  readonly connection: string;
  /** SQL with `@name` parameters, or the name of a procedure. */
  readonly text: string;
  readonly isProcedure?: boolean | undefined;
  readonly parameters?: Readonly<Record<string, SqlParameter>> | undefined;
}

export interface SqlTable {
  readonly columns: readonly string[];
  /** A decimal, or an integer that a double cannot hold, is text. */
  readonly rows: readonly (readonly SqlParameter[])[];
}

export interface SqlResult {
  readonly tables: readonly SqlTable[];
  readonly rowsAffected: number;
}

/** Compiled code is synchronous, so these block. They are called only in a worker or a one-shot command. */
export interface Databases {
  execute(command: SqlCommand): SqlResult;
  /** The rows of `table` whose `column` equals `value`, or all of them. Names are quoted for the database. */
  select(
    connection: string,
    table: string,
    where?: { readonly column: string; readonly value: SqlParameter },
  ): SqlTable;
}

/** How maps, rules and orchestrations reach beyond their message. One is made for each loaded application. */
export interface Services {
  readonly databases: Databases;
  /** A value under `settings` in waybill.yaml, as `ConfigurationManager.AppSettings` gives it. */
  setting(name: string): string | undefined;
}
