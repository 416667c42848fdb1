import type { SqlRows, SqlText } from "../base/index.ts";
import { columnOf, type Column, type Table } from "./catalogue.ts";
import { Values } from "./clauses.ts";
import type { Session } from "./database.ts";

/** Values by column name, in any letter case. */
export type Cells = Iterable<readonly [string, SqlText]>;

/** SQL Server takes 2,100 parameters and 1,000 rows in one statement. */
const mostValues = 2_000;
const mostRows = 1_000;

function typed(table: Table, cells: Cells): [Column, SqlText][] {
  return Array.from(cells, ([name, value]) => [columnOf(table, name), value]);
}

/** A WHERE clause that all the cells must meet, or nothing if there are none. */
export function matching(table: Table, cells: Cells, values: Values): string {
  const tests = typed(table, cells).map(([{ sql, type }, value]) =>
    value === null ? `${sql} IS NULL` : `${sql} = ${values.add(value, type)}`,
  );
  return tests.length === 0 ? "" : `WHERE ${tests.join(" AND ")}`;
}

export interface Selection {
  /** Without them, all. */
  readonly columns?: readonly Column[] | undefined;
  readonly limit?: number | undefined;
  /** Writes what follows the table's name. */
  clause(values: Values): string;
}

export async function select(session: Session, table: Table, selection: Selection): Promise<SqlRows> {
  const { columns, limit } = selection;
  const values = new Values();
  const rest = `${columns?.map(({ sql }) => sql).join(", ") ?? "*"} FROM ${table.sql} ${selection.clause(values)}`;
  const text = limit === undefined ? `SELECT ${rest}` : session.driver.selectFirst(Math.trunc(limit), rest);
  return (await session.run(text, values.all)).sets[0]!;
}

/** All the rows or none. Gives the values of the identity column, if there is one. */
export async function insert(session: Session, table: Table, rows: readonly Cells[]): Promise<SqlText[]> {
  const statements: { columns: Column[]; lists: string[]; values: Values }[] = [];
  for (const cells of rows.map((row) => typed(table, row))) {
    let last = statements.at(-1);
    const isAlike =
      last?.columns.length === cells.length && cells.every(([column], at) => column === last!.columns[at]);
    if (
      !last ||
      !isAlike ||
      cells.length === 0 ||
      last.lists.length >= Math.min(mostRows, Math.floor(mostValues / cells.length))
    )
      statements.push((last = { columns: cells.map(([column]) => column), lists: [], values: new Values() }));
    last.lists.push(`(${cells.map(([{ type }, value]) => last.values.add(value, type)).join(", ")})`);
  }
  const runAll = async (): Promise<SqlText[]> => {
    const identities: SqlText[] = [];
    for (const { columns, lists, values } of statements) {
      const { sets } = await session.run(session.driver.insert(table, columns, lists), values.all);
      if (table.identity) identities.push(...sets.at(-1)!.rows.flat());
    }
    return identities;
  };
  return statements.length > 1 ? session.atomically(runAll) : runAll();
}

/** Gives the number of rows that it changed. */
export function update(session: Session, table: Table, set: Cells, where: Cells): Promise<number> {
  const values = new Values();
  const changes = typed(table, set).map(([{ sql, type }, value]) => `${sql} = ${values.add(value, type)}`);
  return change(session, `UPDATE ${table.sql} SET ${changes.join(", ")} ${matching(table, where, values)}`, values);
}

export function remove(session: Session, table: Table, where: Cells): Promise<number> {
  const values = new Values();
  return change(session, `DELETE FROM ${table.sql} ${matching(table, where, values)}`, values);
}

async function change(session: Session, text: string, values: Values): Promise<number> {
  // The counts of its triggers come first.
  return (await session.run(text, values.all)).affected.at(-1) ?? 0;
}
