import { nearest, WaybillError, type SqlText, type SqlType } from "../base/index.ts";
import type { Session } from "./database.ts";
import { typeNamed } from "./driver.ts";
import type { QualifiedName } from "./sql-text.ts";

interface Named {
  readonly name: string;
  /** As it is written in a statement. */
  readonly sql: string;
}

export interface Column extends Named {
  readonly type: SqlType;
  readonly isKey: boolean;
}

/** A table or a view. */
export interface Table extends Named {
  readonly columns: readonly Column[];
  readonly identity: Column | undefined;
}

export interface RoutineParameter {
  /** Without its `@`. */
  readonly name: string;
  readonly type: SqlType;
  readonly isInput: boolean;
  readonly isOutput: boolean;
  /** If it takes a table, the type of that as it is written in a statement. */
  readonly rowType: string | undefined;
}

/** A procedure or a function. */
export interface Routine extends Named {
  readonly isProcedure: boolean;
  readonly returns: "rows" | "value" | "nothing";
  readonly parameters: readonly RoutineParameter[];
}

type Row = readonly SqlText[];

/** The one with exactly this name, or else with the name in another letter case. */
export function named<T extends { readonly name: string }>(all: readonly T[], name: string): T | undefined {
  return all.find((each) => each.name === name) ?? all.find((each) => each.name.toLowerCase() === name.toLowerCase());
}

export function noSuch(
  what: string,
  name: string,
  owner: string,
  others: readonly { name: string }[] = [],
): WaybillError {
  const meant = nearest(
    name,
    others.map((each) => each.name),
  );
  return new WaybillError("database.no-such-name", {
    message: `${owner} has no ${what} ${JSON.stringify(name.slice(0, 128))}.`,
    hint: meant ? `Did you mean ${meant}?` : "Check the name, and that the login has rights to it.",
    symbol: name,
  });
}

export function columnOf({ name: table, columns }: Table, name: string): Column {
  const column = named(columns, name);
  if (column) return column;
  throw noSuch("column", name, `The table ${table}`, columns);
}

/** The rows about one thing, whose first two cells are its schema and name. `dbo` also stands for the default schema. */
async function describe(
  session: Session,
  { schema = "dbo", name }: QualifiedName,
  query: (condition: (schemaColumn: string, nameColumn: string) => string) => string,
): Promise<Row[]> {
  const inDefault = schema.toLowerCase() === "dbo" ? ` , LOWER(${session.driver.currentSchema})` : "";
  const text = query(
    (schemaColumn, nameColumn) =>
      `LOWER(${nameColumn}) = LOWER(@name) AND LOWER(${schemaColumn}) IN (LOWER(@schema)${inDefault})`,
  );
  const { sets } = await session.run(text, [
    { name: "schema", value: schema },
    { name: "name", value: name },
  ]);
  const { rows } = sets[0]!;
  const likeness = (row: Row): number => Number(row[1] === name) * 2 + Number(row[0] === schema);
  const [best] = rows.toSorted((a, b) => likeness(b) - likeness(a));
  return rows.filter((row) => row[0] === best![0] && row[1] === best![1]);
}

function nameOf({ driver }: Session, [schema, name]: Row): Named {
  return { name: name!, sql: `${driver.quote(schema!)}.${driver.quote(name!)}` };
}

export async function findTable(session: Session, wanted: QualifiedName): Promise<Table | undefined> {
  const { driver } = session;
  const rows = await describe(
    session,
    wanted,
    (condition) => `
      SELECT c.TABLE_SCHEMA, c.TABLE_NAME, c.COLUMN_NAME, c.DATA_TYPE, CASE WHEN ${driver.isIdentity} THEN 1 END,
        (SELECT 1 FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS t JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE k
          ON k.CONSTRAINT_NAME = t.CONSTRAINT_NAME AND k.TABLE_SCHEMA = t.TABLE_SCHEMA AND k.TABLE_NAME = t.TABLE_NAME
          WHERE t.CONSTRAINT_TYPE = 'PRIMARY KEY' AND t.TABLE_SCHEMA = c.TABLE_SCHEMA AND t.TABLE_NAME = c.TABLE_NAME
            AND k.COLUMN_NAME = c.COLUMN_NAME)
      FROM INFORMATION_SCHEMA.COLUMNS c WHERE ${condition("c.TABLE_SCHEMA", "c.TABLE_NAME")} ORDER BY c.ORDINAL_POSITION`,
  );
  const columns = rows.map((row) => ({
    name: row[2]!,
    sql: driver.quote(row[2]!),
    type: typeNamed(row[3]!),
    isKey: row[5] !== null,
  }));
  return (
    rows[0] && { ...nameOf(session, rows[0]), columns, identity: columns[rows.findIndex((row) => row[4] !== null)] }
  );
}

/** Several if the name is overloaded. */
export async function findRoutines(session: Session, wanted: QualifiedName): Promise<Routine[]> {
  const rows = await describe(
    session,
    wanted,
    (condition) => `
      SELECT r.ROUTINE_SCHEMA, r.ROUTINE_NAME, r.SPECIFIC_NAME, r.ROUTINE_TYPE, r.DATA_TYPE,
        p.PARAMETER_NAME, p.PARAMETER_MODE, p.DATA_TYPE, ${session.driver.rowTypeOfParameter}
      FROM INFORMATION_SCHEMA.ROUTINES r LEFT JOIN INFORMATION_SCHEMA.PARAMETERS p
        ON p.SPECIFIC_SCHEMA = r.SPECIFIC_SCHEMA AND p.SPECIFIC_NAME = r.SPECIFIC_NAME AND p.ORDINAL_POSITION > 0
      WHERE ${condition("r.ROUTINE_SCHEMA", "r.ROUTINE_NAME")} ORDER BY p.ORDINAL_POSITION`,
  );
  return [...new Map(rows.map((row) => [row[2], row])).values()].map((head) => ({
    ...nameOf(session, head),
    isProcedure: head[3] === "PROCEDURE",
    returns: head[4] === null || head[4] === "void" ? "nothing" : head[4] === "TABLE" ? "rows" : "value",
    parameters: rows
      .filter((row) => row[2] === head[2] && row[5])
      .map((row) => ({
        name: row[5]!.replace(/^@/, ""),
        type: typeNamed(row[7]!),
        isInput: row[6] !== "OUT",
        isOutput: row[6] !== "IN",
        rowType: row[8] ?? undefined,
      })),
  }));
}
