import { defineService } from "./services.ts";

/** What a column or a parameter holds, whichever server it is on. */
export type SqlType =
  | "text"
  | "xml"
  | "boolean"
  | "byte"
  | "short"
  | "int"
  | "long"
  | "float"
  | "double"
  | "decimal"
  | "dateTime"
  | "dateTimeOffset"
  | "time"
  | "guid"
  | "binary";

/** Text as XML Schema writes it (`true`, `2024-07-12T10:35:08`, Base64), so that no digit is lost on the way. */
export type SqlText = string | null;

export interface SqlColumn {
  readonly name: string;
  readonly type: SqlType;
}

export interface SqlRows {
  readonly columns: readonly SqlColumn[];
  readonly rows: readonly (readonly SqlText[])[];
}

export interface SqlParameter {
  /** Without its `@`. */
  readonly name: string;
  readonly value: SqlText;
  /** Without one it is text, which the server converts. */
  readonly type?: SqlType | undefined;
  readonly isOutput?: boolean;
}

export interface SqlResult {
  readonly sets: readonly SqlRows[];
  /** How many rows each statement changed. */
  readonly affected: readonly number[];
  /** Output parameters, by their names in lower case. */
  readonly outputs: Readonly<Record<string, SqlText>>;
  /** What a procedure returned. */
  readonly returnValue?: number;
}

export type Isolation = "readUncommitted" | "readCommitted" | "repeatableRead" | "serializable" | "snapshot";

export type SessionWork =
  | { readonly act: "run" | "call"; readonly text: string; readonly parameters: readonly SqlParameter[] }
  | { readonly act: "begin"; readonly isolation: Isolation }
  | { readonly act: "commit" | "rollBack" | "release" };

/** Takes a connection, by a database's name or connection string, and gives the number to work on it by. */
export const openSession = defineService<string, number>("database connection");

/** `run` and `call` have a result. `release` rolls back whatever is not committed. */
export const workInSession = defineService<SessionWork & { readonly session: number }, SqlResult | undefined>(
  "database command",
);
