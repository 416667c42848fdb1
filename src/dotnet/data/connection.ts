import {
  describeError,
  hasCode,
  openSession,
  workInSession,
  type Isolation,
  type Services,
  type SessionWork,
  type SqlResult,
} from "../../base/index.ts";
import { DotNetException, invalidOperation } from "../runtime/exceptions.ts";

const mostHeld = 2;

/** SQL Server's numbers for what code most often tests for, by PostgreSQL's states. */
const errorNumbers: Readonly<Record<string, number>> = {
  "23505": 2627,
  "23503": 547,
  "23514": 547,
  "23502": 515,
  "40001": 1205,
  "40P01": 1205,
  "57014": -2,
  P0001: 50_000,
};

/** A database that nobody has configured is not the code's to catch. */
function throwingSqlException<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const failures = ["unreachable", "refused", "conflict", "bad-value", "no-such-name"];
    if (!hasCode(error, ...failures.map((name) => `database.${name}`))) throw error;
    const exception = new DotNetException("System.Data.SqlClient.SqlException", describeError(error));
    const [, reason = ""] = /\(error (\w+)\)\.$/.exec(exception.message) ?? [];
    exception.details["Number"] = errorNumbers[reason] ?? (Number(reason) || 0);
    throw exception;
  }
}

/**
 * The node's connections that C# holds. Much code leaves closing to the garbage collector, so all are given back when
 * the running code returns, and the oldest when it opens many. One that is still wanted is then taken again.
 */
export class HeldConnections {
  readonly #services: Services;
  readonly #sessions = new Map<SqlConnection, number>();

  constructor(services: Services) {
    this.#services = services;
  }

  sessionOf(connection: SqlConnection): number {
    const held = this.#sessions.get(connection);
    if (held !== undefined) return held;
    const idle = [...this.#sessions.keys()].filter(({ transaction }) => !transaction);
    if (idle.length >= mostHeld) this.release(idle[0]!);
    const session = throwingSqlException(() => this.#services.call(openSession, connection.connectionString));
    if (this.#sessions.size === 0) queueMicrotask(() => this.#sessions.forEach((_, each) => this.release(each)));
    this.#sessions.set(connection, session);
    return session;
  }

  work(connection: SqlConnection, work: SessionWork): SqlResult | undefined {
    const session = this.sessionOf(connection);
    return throwingSqlException(() => this.#services.call(workInSession, { ...work, session }));
  }

  release(connection: SqlConnection): void {
    const session = this.#sessions.get(connection);
    this.#sessions.delete(connection);
    connection.transaction = null;
    if (session !== undefined) this.#services.call(workInSession, { act: "release", session });
  }
}

export class SqlConnection {
  connectionString: string;
  isOpen = false;
  transaction: SqlTransaction | null = null;
  readonly #held: HeldConnections;

  constructor(held: HeldConnections, connectionString: string | null = "") {
    this.#held = held;
    this.connectionString = connectionString ?? "";
  }

  open(): void {
    if (this.isOpen) throw invalidOperation("The connection was not closed. The connection's current state is open.");
    if (!this.connectionString) throw invalidOperation("The ConnectionString property has not been initialized.");
    this.#held.sessionOf(this);
    this.isOpen = true;
  }

  work(work: SessionWork): SqlResult | undefined {
    if (!this.isOpen) throw invalidOperation("This requires an open connection. Its current state is closed.");
    return this.#held.work(this, work);
  }

  /** Opens it for `work`, unless it is open already. */
  opened<T>(work: () => T): T {
    if (this.isOpen) return work();
    this.open();
    try {
      return work();
    } finally {
      this.dispose();
    }
  }

  begin(isolation: Isolation): SqlTransaction {
    if (this.transaction) throw invalidOperation("SqlConnection does not support parallel transactions.");
    this.work({ act: "begin", isolation });
    return (this.transaction = new SqlTransaction(this));
  }

  dispose(): void {
    this.isOpen = false;
    this.#held.release(this);
  }
}

export function completed(): DotNetException {
  return invalidOperation("This SqlTransaction has completed; it is no longer usable.");
}

export class SqlTransaction {
  readonly #connection: SqlConnection;
  #wasEnded = false;

  constructor(connection: SqlConnection) {
    this.#connection = connection;
  }

  /** Null once it has ended. */
  get connection(): SqlConnection | null {
    return this.#connection.transaction === this ? this.#connection : null;
  }

  /** It was rolled back with its connection, and not by the code. */
  get wasAbandoned(): boolean {
    return !this.connection && !this.#wasEnded;
  }

  end(act: "commit" | "rollBack"): void {
    if (!this.connection) throw completed();
    this.#connection.work({ act });
    this.#connection.transaction = null;
    this.#wasEnded = true;
  }

  dispose(): void {
    if (this.connection) this.end("rollBack");
  }
}
