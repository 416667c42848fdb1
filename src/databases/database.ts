import {
  describeError,
  hasCode,
  LoginGuard,
  systemClock,
  WaybillError,
  type Isolation,
  type SqlParameter,
  type SqlResult,
} from "../base/index.ts";
import type { Address } from "./address.ts";
import { findRoutines, findTable, noSuch, type Routine, type Table } from "./catalogue.ts";
import type { Connection, Driver } from "./driver.ts";
import { Pool } from "./pool.ts";
import type { QualifiedName } from "./sql-text.ts";

export interface DatabaseOptions {
  /** For people, so it holds no login. */
  readonly name: string;
  readonly address: Address;
  readonly poolSize: number;
  /** For connecting, for a turn at the pool, and for each command. */
  readonly timeoutMs: number;
}

const loginRefused = "database.login-refused";

async function loadDriver(kind: Address["kind"]): Promise<Driver> {
  return (await (kind === "postgres" ? import("./postgres.ts") : import("./sql-server.ts"))).driver;
}

/** By PostgreSQL's state or SQL Server's number. */
function codeFor(reason: string): string {
  if (/^(40001|40P01|1205|3960)$/.test(reason)) return "database.conflict";
  return /^(22\w{3}|241|245|248|8114|8115|8169)$/.test(reason) ? "database.bad-value" : "database.refused";
}

/** What is known of a database's tables and routines. A refused command empties it, as one may have changed. */
interface Descriptions {
  readonly tables: Map<string, Table>;
  readonly routines: Map<string, readonly Routine[]>;
}

/** One database, and a pool of connections to it. Nothing is loaded or contacted until it is used. */
export class Database {
  readonly name: string;
  readonly #options: DatabaseOptions;
  readonly #pool: Pool;
  readonly #described: Descriptions = { tables: new Map(), routines: new Map() };
  #driver: Driver | undefined;

  constructor(options: DatabaseOptions) {
    this.name = options.name;
    this.#options = options;
    const logins = new LoginGuard(systemClock);
    this.#pool = new Pool(options.poolSize, () => logins.attempt(() => this.#connect(this.#driver!)));
  }

  /** The caller releases it. */
  async take(): Promise<Session> {
    const driver = (this.#driver ??= await loadDriver(this.#options.address.kind));
    const connection = await this.#pool.take(this.#options.timeoutMs).catch((error: unknown) => {
      throw hasCode(error, loginRefused) ? error : unreachable(this.name, error);
    });
    return new Session(this.name, driver, connection, this.#described, () => this.#pool.give(connection));
  }

  /** A transaction that `work` leaves open is rolled back. */
  async use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const session = await this.take();
    try {
      return await work(session);
    } finally {
      await session.release();
    }
  }

  close(): void {
    this.#pool.close();
  }

  #connect(driver: Driver): Promise<Connection> {
    return driver.connect(this.#options.address, this.#options.timeoutMs).catch((cause: unknown) => {
      if (!driver.isLoginRefusal(cause)) throw cause;
      const message = `The database ${this.name} refused the login: ${sentenceOf(cause)}.`;
      throw new WaybillError(loginRefused, {
        message,
        hint: "Check the user and the password.",
        blame: "environment",
        cause,
      });
    });
  }
}

/** A connection that is lent out. */
export class Session {
  readonly driver: Driver;
  readonly #name: string;
  readonly #connection: Connection;
  readonly #described: Descriptions;
  readonly #giveBack: () => void;
  #inTransaction = false;

  constructor(name: string, driver: Driver, connection: Connection, described: Descriptions, giveBack: () => void) {
    this.driver = driver;
    this.#name = name;
    this.#connection = connection;
    this.#described = described;
    this.#giveBack = giveBack;
  }

  get inTransaction(): boolean {
    return this.#inTransaction;
  }

  /** Parameters are written `@name`. There may be several statements. */
  async run(text: string, parameters?: readonly SqlParameter[]): Promise<SqlResult> {
    try {
      return await this.#connection.run(text, parameters);
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async begin(isolation: Isolation = "readCommitted"): Promise<void> {
    this.#inTransaction = true;
    await this.run(this.driver.begin(isolation));
  }

  async commit(): Promise<void> {
    await this.run(this.driver.commit);
    this.#inTransaction = false;
  }

  async rollBack(): Promise<void> {
    this.#inTransaction = false;
    // Closing the connection rolls back too.
    await this.run(this.driver.rollBack).catch(() => this.#connection.close());
  }

  /** Runs `work` in the transaction that is open, or else in one of its own. */
  async atomically<T>(work: () => Promise<T>, isolation?: Isolation): Promise<T> {
    if (this.#inTransaction) return work();
    await this.begin(isolation);
    const result = await work();
    await this.commit();
    return result;
  }

  /** `isTainted`: users' code has had it, and may have left temporary tables or settings behind. */
  async release(isTainted = false): Promise<void> {
    if (this.#inTransaction) await this.rollBack();
    if (isTainted) await this.#connection.reset().catch(() => this.#connection.close());
    this.#giveBack();
  }

  /** Names match in any letter case. */
  async table(name: QualifiedName): Promise<Table> {
    const key = shown(name);
    const table = this.#described.tables.get(key) ?? (await findTable(this, name));
    if (!table) throw noSuch("table or view", key, `The database ${this.#name}`);
    this.#described.tables.set(key, table);
    return table;
  }

  async routines(name: QualifiedName): Promise<readonly Routine[]> {
    const key = shown(name);
    const routines = this.#described.routines.get(key) ?? (await findRoutines(this, name));
    if (routines.length === 0) throw noSuch("procedure or function", key, `The database ${this.#name}`);
    this.#described.routines.set(key, routines);
    return routines;
  }

  forgetDescriptions(): void {
    this.#described.tables.clear();
    this.#described.routines.clear();
  }

  #explain(error: unknown): WaybillError {
    if (error instanceof WaybillError) return error;
    const reason = this.driver.refusalOf(error);
    if (reason === undefined) {
      this.#connection.close();
      return unreachable(this.#name, error);
    }
    this.forgetDescriptions();
    return new WaybillError(codeFor(reason), {
      message: `The database ${this.#name} refused a command: ${sentenceOf(error)} (error ${reason}).`,
      cause: error,
    });
  }
}

const shown = ({ schema, name }: QualifiedName): string => (schema === undefined ? name : `${schema}.${name}`);
const sentenceOf = (error: unknown): string => describeError(error).replace(/\.$/, "");

function unreachable(name: string, cause: unknown): WaybillError {
  return new WaybillError("database.unreachable", {
    message: `The database ${name} cannot be reached: ${sentenceOf(cause)}.`,
    hint: "Check that it is running, and its address.",
    blame: "environment",
    cause,
  });
}
