import { systemClock, type Cancel } from "../base/index.ts";
import type { Connection } from "./driver.ts";

const idleMs = 30_000;

/** Lends connections in turn, and makes new ones in place of those that break. Only one of the drivers can. */
export class Pool {
  readonly #connect: () => Promise<Connection>;
  readonly #idle: { connection: Connection; cancel: Cancel }[] = [];
  readonly #lent = new Set<Connection>();
  readonly #waiting = new Set<() => void>();
  #places: number;
  #isClosed = false;

  constructor(size: number, connect: () => Promise<Connection>) {
    this.#places = size;
    this.#connect = connect;
  }

  async take(patienceMs: number): Promise<Connection> {
    if (this.#places > 0) this.#places--;
    else await this.#wait(patienceMs);
    try {
      if (this.#isClosed) throw new Error("its connections were closed");
      const connection = this.#takeIdle() ?? (await this.#connect());
      this.#lent.add(connection);
      return connection;
    } catch (error) {
      this.#freePlace();
      throw error;
    }
  }

  give(connection: Connection): void {
    this.#lent.delete(connection);
    if (this.#isClosed || connection.isBroken) connection.close();
    else {
      const entry = {
        connection,
        cancel: systemClock.after(idleMs, () => {
          this.#idle.splice(this.#idle.indexOf(entry), 1);
          connection.close();
        }),
      };
      this.#idle.push(entry);
    }
    this.#freePlace();
  }

  /** Work that is under way fails. */
  close(): void {
    this.#isClosed = true;
    for (let idle = this.#takeIdle(); idle; idle = this.#takeIdle()) idle.close();
    for (const connection of this.#lent) connection.close();
  }

  #wait(patienceMs: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const cancel = systemClock.after(patienceMs, () => {
        this.#waiting.delete(wake);
        reject(new Error("all its connections stayed in use"));
      });
      const wake = (): void => (cancel(), resolve());
      this.#waiting.add(wake);
    });
  }

  #freePlace(): void {
    const [next] = this.#waiting;
    if (next && this.#waiting.delete(next)) next();
    else this.#places++;
  }

  #takeIdle(): Connection | undefined {
    const { connection, cancel } = this.#idle.pop() ?? {};
    cancel?.();
    if (!connection?.isBroken) return connection;
    connection.close();
    return this.#takeIdle();
  }
}
