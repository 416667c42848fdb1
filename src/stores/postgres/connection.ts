import pg from "pg";
import { systemClock, type Cancel, type WaybillError } from "../../base/index.ts";
import type { Sql, SqlValue } from "../../messagebox/index.ts";
import { rolledBack } from "../sql/sessions.ts";
import { storeError, type Server } from "./server.ts";

export interface Statement {
  readonly text: string;
  readonly values?: SqlValue[];
  /** A named statement is planned once for each connection. */
  readonly name?: string;
}

export type Outcome = PromiseSettledResult<pg.QueryResult>;

export interface ConnectionOptions {
  /** What `pg_stat_activity` calls it. */
  readonly name: string;
  /** How long the server may take to answer before the connection is given up. */
  readonly patienceMs: number;
  /** Runs on each new connection. */
  readonly setupSql?: string;
  readonly onNotification?: (payload: string) => void;
}

const connectMs = 5_000;
const goodbyeMs = 200;

/**
 * A queue table is empty when it is analysed and has a million rows a minute later, so statistics mislead: with the other
 * scans off, a plan made for the empty table still goes through the index. Unlike a bitmap scan, that also marks dead entries.
 */
const settingsSql = `
  SET search_path = waybill; SET default_transaction_isolation = 'read committed';
  SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; SET max_parallel_workers_per_gather = 0;
  SET bytea_output = hex; SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = '15s';
  SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'`;

/** One connection to the server. Once it has broken it stays broken. */
export class Connection implements Sql {
  patienceMs = connectMs;
  isBroken = false;

  readonly #server: Server;
  readonly #client: pg.Client;

  constructor(server: Server) {
    this.#server = server;
    this.#client = new pg.Client({ connectionString: server.url, pipeline: true, keepAlive: true });
    this.#client.setTypeParser(pg.types.builtins.INT8, Number);
    // As SQLite gives it.
    this.#client.setTypeParser(pg.types.builtins.JSONB, String);
    this.#client.on("error", () => (this.isBroken = true));
  }

  async open({ name, setupSql = "", onNotification }: ConnectionOptions): Promise<void> {
    this.#client.on("notification", ({ payload = "" }) => onNotification?.(payload));
    const cancel = this.#setDeadline();
    try {
      await this.#client.connect();
      await this.#client.query(`SET application_name = ${pg.escapeLiteral(name)}; ${settingsSql}; ${setupSql}`);
    } catch (error) {
      this.destroy("it could not be set up");
      throw this.errorFor(error);
    } finally {
      cancel();
    }
  }

  async query<Row>(text: string, parameters: readonly SqlValue[] = []): Promise<Row[]> {
    return (await this.#run({ text, values: [...parameters] })).rows as Row[];
  }

  /** After a failed statement, COMMIT succeeds and answers ROLLBACK. */
  async commit(): Promise<void> {
    if ((await this.#run({ text: "COMMIT" })).command !== "COMMIT") throw rolledBack();
  }

  /** Sends the statements together, and gives the outcome of each. */
  async send(statements: readonly Statement[]): Promise<Outcome[]> {
    const { stream } = this.#client.connection;
    const cancel = this.#setDeadline();
    stream.cork();
    const answers = statements.map((statement) => this.#client.query(statement));
    stream.uncork();
    const outcomes = await Promise.allSettled(answers);
    cancel();
    if (outcomes.some(callsForAnotherConnection)) this.destroy("the server ended it");
    return outcomes;
  }

  /** Ends the transaction that a failure left open, if there is one. */
  async rollBack(): Promise<void> {
    if (!this.isBroken) await this.send([{ text: "ROLLBACK" }]);
  }

  errorFor(error: unknown): WaybillError {
    return storeError(this.#server, error);
  }

  /** Fails whatever waits on the connection. */
  destroy(why: string): void {
    this.isBroken = true;
    this.#client.connection.stream.destroy(new Error(why));
  }

  async close(): Promise<void> {
    const cancel = systemClock.after(goodbyeMs, () => this.destroy("the store was closed"));
    await this.#client.end();
    cancel();
  }

  async #run(statement: Statement): Promise<pg.QueryResult> {
    const [outcome] = await this.send([statement]);
    if (outcome!.status === "rejected") throw this.errorFor(outcome!.reason);
    return outcome!.value;
  }

  #setDeadline(): Cancel {
    const { patienceMs } = this;
    let cancel = systemClock.after(patienceMs, () => {
      // If it is this process that stood still, the answer is waiting to be read.
      cancel = systemClock.after(50, () => this.destroy(`it gave no answer in ${patienceMs / 1_000} s`));
    });
    return () => cancel();
  }
}

/** After a failover the old primary may be a standby, and only a new connection can find the new one. */
function callsForAnotherConnection(outcome: Outcome): boolean {
  if (outcome.status === "fulfilled") return false;
  const error: unknown = outcome.reason;
  return !(error instanceof pg.DatabaseError) || /^(57P|25006)/.test(error.code ?? "");
}
