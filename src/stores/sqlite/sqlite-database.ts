import type { Database, Sql, SqlValue } from "../../messagebox/index.ts";
import type { Link } from "./link.ts";

/** One connection, lent to one transaction at a time. */
export class SqliteDatabase implements Database {
  readonly dialect = "sqlite";
  readonly nowSql = "now_ms()";
  readonly #link: Link;
  #last: Promise<unknown> = Promise.resolve();

  constructor(link: Link) {
    this.#link = link;
  }

  isAmongSql(column: string, parameter: string): string {
    return `${column} IN (SELECT value FROM json_each(${parameter}))`;
  }

  /** Runs `work` when all earlier work has ended. */
  inTurn<T>(work: (link: Link) => Promise<T>): Promise<T> {
    const result = this.#last.then(() => work(this.#link));
    this.#last = result.catch(() => {});
    return result;
  }

  query<Row>(text: string, parameters?: readonly SqlValue[]): Promise<Row[]> {
    return this.inTurn((link) => sqlBy(link, "query").query<Row>(text, parameters));
  }

  snapshot<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.#transaction("BEGIN", work);
  }

  atomically<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.exclusively(work);
  }

  exclusively<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.#transaction("BEGIN IMMEDIATE", work);
  }

  #transaction<T>(begin: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.inTurn(async (link) => {
      const sql = sqlBy(link, "queryInTransaction");
      await link("query", [begin, []]);
      try {
        const result = await work(sql);
        await sql.query("COMMIT");
        return result;
      } catch (error) {
        await link("rollBack", []);
        throw error;
      }
    });
  }
}

function sqlBy(link: Link, method: "query" | "queryInTransaction"): Sql {
  return {
    query: async <Row>(text: string, parameters: readonly SqlValue[] = []) =>
      (await link(method, [text, parameters])).map(withBuffer) as Row[],
  };
}

/** A Buffer that crosses between threads arrives as a plain Uint8Array. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function withBuffer(row: unknown): unknown {
  const cells = row as Record<string, unknown>;
  for (const column in cells) if (cells[column] instanceof Uint8Array) cells[column] = asBuffer(cells[column]);
  return row;
}
