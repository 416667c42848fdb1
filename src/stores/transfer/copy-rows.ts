import { WaybillError } from "../../base/index.ts";
import type { Sql, SqlValue } from "../../messagebox/index.ts";
import { endSession } from "../sql/sessions.ts";
import type { Site } from "./site.ts";
import { tables, type Table } from "./tables.ts";

export interface Transferred {
  readonly from: string;
  readonly to: string;
  readonly deployments: number;
  /** Those that have not ended. */
  readonly deliveries: number;
  readonly trackingEvents: number;
}

/** Called with the number of rows that have just been copied, and the number in the whole store. */
export type OnProgress = (rows: number, total: number) => void;

type Row = Readonly<Record<string, SqlValue | boolean>>;

/** Copies one moment of a store into an empty one, in one transaction. Work that was in progress is waiting in the copy. */
export function copyRows(from: Site, to: Site, onProgress: OnProgress): Promise<Transferred> {
  return from.database.snapshot(async (source) => {
    const totals = await countRows(source);
    if (totals.get("deployments") === 0) throw unused(from.address);
    const total = [...totals.values()].reduce((sum, count) => sum + count);
    await to.database.exclusively(async (target) => {
      await ensureEmpty(target, to.address);
      for (const table of tables) {
        const fullPageSql = insertSql(table, table.rowsPerPage);
        for await (const rows of pagesOf(source, table)) {
          const text = rows.length === table.rowsPerPage ? fullPageSql : insertSql(table, rows.length);
          await target.query(text, valuesOf(rows, table.columns));
          onProgress(rows.length, total);
        }
      }
      const [books] = await source.query<{ opened: number; closed: number }>("SELECT opened, closed FROM books");
      await target.query("UPDATE books SET opened = $1, closed = $2", [books!.opened, books!.closed]);
      await target.query(to.resumeSerialsSql);
      for (const { id } of await target.query<{ id: string }>("SELECT id FROM sessions")) await endSession(target, id);
    });
    return {
      from: from.address,
      to: to.address,
      deployments: totals.get("deployments")!,
      deliveries: totals.get("deliveries")!,
      trackingEvents: totals.get("tracking")!,
    };
  });
}

async function countRows(sql: Sql): Promise<Map<string, number>> {
  const totals = new Map<string, number>();
  for (const { name, whereSql = "true" } of tables) {
    const [found] = await sql.query<{ count: number }>(`SELECT count(*) AS count FROM ${name} WHERE ${whereSql}`);
    totals.set(name, found!.count);
  }
  return totals;
}

async function ensureEmpty(sql: Sql, address: string): Promise<void> {
  for (const { name } of tables) {
    if ((await sql.query(`SELECT 1 FROM ${name} LIMIT 1`)).length === 0) continue;
    throw new WaybillError("store.not-empty", {
      message: `The store ${address} has been used already, and nothing in it is ever overwritten.`,
      hint: "Name a new file or an empty database, and start no node on it until this is done.",
    });
  }
}

function unused(address: string): WaybillError {
  return new WaybillError("store.unused", {
    message: `Nothing has ever been deployed in ${address}, so there is nothing to copy.`,
    hint: "Check its name.",
  });
}

async function* pagesOf(sql: Sql, table: Table): AsyncIterable<readonly Row[]> {
  const { name, key, columns, rowsPerPage, whereSql = "true" } = table;
  const select = (rangeSql: string): string =>
    `SELECT ${columns.join()} FROM ${name} WHERE ${whereSql} AND ${rangeSql} ORDER BY ${key.join()} LIMIT ${rowsPerPage}`;
  const nextPage = select(`(${key.join()}) > ${placeholders(0, key.length)}`);
  let rows = await sql.query<Row>(select("true"));
  while (rows.length > 0) {
    yield rows;
    rows = await sql.query<Row>(nextPage, valuesOf(rows.slice(-1), key));
  }
}

function insertSql({ name, columns }: Table, rowCount: number): string {
  const tuples = Array.from({ length: rowCount }, (_, at) => placeholders(at * columns.length, columns.length));
  return `INSERT INTO ${name} (${columns.join()}) VALUES ${tuples.join()}`;
}

function placeholders(before: number, count: number): string {
  return `(${Array.from({ length: count }, (_, at) => `$${before + at + 1}`).join()})`;
}

/** Both databases take 0 and 1 for a boolean. */
function valuesOf(rows: readonly Row[], columns: readonly string[]): SqlValue[] {
  const values: SqlValue[] = [];
  for (const row of rows) {
    for (const column of columns) {
      const value = row[column] ?? null;
      values.push(typeof value === "boolean" ? Number(value) : value);
    }
  }
  return values;
}
