export type SqlValue = string | number | Buffer | null;

/** Runs SQL that both databases understand, with parameters written `$1`, `$2`. Integers come back as numbers. */
export interface Sql {
  query<Row = never>(text: string, parameters?: readonly SqlValue[]): Promise<Row[]>;
}

/** What the shared queries need of a database. */
export interface Database extends Sql {
  /** For the few expressions that the two do not share. */
  readonly dialect: "sqlite" | "postgres";
  /** An expression for the database's clock, in milliseconds since 1970. */
  readonly nowSql: string;
  /** A test that `column` is one of the texts in a parameter, which is a JSON array. */
  isAmongSql(column: string, parameter: string): string;
  /** Reads that all see one moment. */
  snapshot<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** All or nothing, beside whatever else is being written. */
  atomically<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** A transaction during which no batch can commit. */
  exclusively<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
}
