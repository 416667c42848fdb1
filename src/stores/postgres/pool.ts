import type { Sql, SqlValue } from "../../messagebox/index.ts";
import { Connection, type ConnectionOptions } from "./connection.ts";
import { storeError, type Server } from "./server.ts";

interface Borrower {
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Lends connections in turn, and makes new ones in place of those that break. Unlike the driver's pool it can fail all
 * its work at once, which is what a server that has frozen calls for.
 */
export class Pool implements Sql {
  readonly #server: Server;
  readonly #options: ConnectionOptions;
  readonly #idle: Connection[] = [];
  readonly #lent = new Set<Connection>();
  readonly #waiting: Borrower[] = [];
  #places: number;
  #isClosed = false;

  constructor(server: Server, size: number, options: ConnectionOptions) {
    this.#server = server;
    this.#places = size;
    this.#options = options;
  }

  query<Row>(text: string, parameters?: readonly SqlValue[]): Promise<Row[]> {
    return this.lend((connection) => connection.query<Row>(text, parameters));
  }

  transaction<T>(beginSql: string, work: (sql: Sql) => Promise<T>, patienceMs?: number): Promise<T> {
    return this.lend(async (connection) => {
      connection.patienceMs = patienceMs ?? connection.patienceMs;
      await connection.query(beginSql);
      const result = await work(connection);
      await connection.commit();
      return result;
    });
  }

  /** If `work` fails, its transaction is rolled back. */
  async lend<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    if (this.#places > 0) this.#places--;
    else await new Promise<void>((resolve, reject) => this.#waiting.push({ resolve, reject }));
    const known = this.#takeIdle();
    const connection = known ?? new Connection(this.#server);
    this.#lent.add(connection);
    try {
      if (this.#isClosed) throw this.#failure("the store was closed");
      if (!known) await connection.open(this.#options);
      connection.patienceMs = this.#options.patienceMs;
      return await work(connection).catch(async (error: unknown) => {
        await connection.rollBack();
        throw error;
      });
    } finally {
      this.#lent.delete(connection);
      this.#idle.push(connection);
      const next = this.#waiting.shift();
      if (next) next.resolve();
      else this.#places++;
    }
  }

  /** Fails all the work that is under way or waiting. Later work gets new connections. */
  drop(why: string): void {
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure(why));
    for (const connection of [...this.#lent, ...this.#idle.splice(0)]) connection.destroy(why);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const idle = this.#idle.splice(0).filter((connection) => !connection.isBroken);
    this.drop("the store was closed");
    await Promise.all(idle.map((connection) => connection.close()));
  }

  #takeIdle(): Connection | undefined {
    const connection = this.#idle.pop();
    return connection?.isBroken ? this.#takeIdle() : connection;
  }

  #failure(why: string): Error {
    return storeError(this.#server, new Error(why));
  }
}
