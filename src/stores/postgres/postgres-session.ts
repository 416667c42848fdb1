import { hasCode } from "../../base/index.ts";
import type { Batch, Claimed, Pulse, Session, Sql, Turn } from "../../messagebox/index.ts";
import { acquireRole, beat, endSession, fenced, releaseRole, silentSessions } from "../sql/sessions.ts";
import { claimedInSql, claimedOf, type ClaimedRow } from "./claims.ts";
import { commitBatch } from "./commit.ts";
import { listenSql, type Notifier } from "./notifier.ts";
import { Pool } from "./pool.ts";
import type { PostgresDatabase } from "./postgres-database.ts";
import type { Server } from "./server.ts";
import { ChangeWriter } from "./write-changes.ts";

// A commit may rightly wait for a frozen node's locks until that node is taken over. A beat waits for nobody.
const commitPatienceMs = 60_000;
const beatPatienceMs = 5_000;
// A takeover runs between beats, so it gives up and tries again rather than let its own node fall silent.
const beginEndingSql = "BEGIN; SET LOCAL lock_timeout = '2s'";

const commitsName = (session: string): string => `waybill ${session} commits`;
const beatsName = (session: string): string => `waybill ${session} beats`;

export interface SessionParts {
  readonly server: Server;
  readonly database: PostgresDatabase;
  readonly notifier: Notifier;
  readonly onClosed: () => void;
}

/** It has two connections of its own, so that a commit that waits for a lock does not make the node look dead. */
export class PostgresSession implements Session {
  readonly id: string;
  readonly #database: PostgresDatabase;
  readonly #commits: Pool;
  /** This one also listens: each beat proves that it still works, and finds what it missed if it had to reconnect. */
  readonly #beats: Pool;
  readonly #writer: ChangeWriter;
  readonly #onClosed: () => void;
  #epoch = 0;
  #wake: ((queues: readonly string[]) => void) | undefined;

  constructor(id: string, { server, database, notifier, onClosed }: SessionParts) {
    this.id = id;
    this.#database = database;
    this.#onClosed = onClosed;
    this.#writer = new ChangeWriter(id);
    this.#commits = new Pool(server, 1, {
      name: commitsName(id),
      patienceMs: commitPatienceMs,
      setupSql: "SET plan_cache_mode = force_generic_plan",
    });
    this.#beats = new Pool(server, 1, {
      name: beatsName(id),
      patienceMs: beatPatienceMs,
      setupSql: listenSql,
      onNotification: (payload) => {
        const queue = notifier.queueIn(payload);
        if (queue !== undefined) this.#wake?.([queue]);
      },
    });
  }

  commit(batch: Batch, turn: Turn): Promise<readonly Claimed[]> {
    return this.#commits.lend((connection) =>
      commitBatch(connection, this.#writer, batch, { ...turn, sessionId: this.id, epoch: this.#epoch }),
    );
  }

  settle(batchNumber: number): Promise<readonly Claimed[] | undefined> {
    return this.#commits.lend(async (connection) => {
      // The server may not know yet that the old connection is dead.
      await terminate(connection, commitsName(this.id));
      // This waits for the batch if it is under way, and bars it if it has not arrived.
      const [session] = await connection.query<{ batch: number }>(
        "UPDATE sessions SET epoch = greatest(epoch, $2) WHERE id = $1 RETURNING batch",
        [this.id, ++this.#epoch],
      );
      if (!session) throw fenced();
      if (session.batch < batchNumber) return undefined;
      return claimedOf(await connection.query<ClaimedRow>(claimedInSql, [this.id, batchNumber]));
    });
  }

  async beat(): Promise<Pulse> {
    try {
      return await beat(this.#beats, this.#database.nowSql, this.id);
    } catch (error) {
      // The other connections would take much longer to find out.
      if (hasCode(error, "store.unreachable"))
        for (const pool of [this.#commits, this.#database]) pool.drop("it does not answer this node's heartbeat");
      throw error;
    }
  }

  async takeOver(silentMs: number): Promise<readonly string[]> {
    const silent = (await silentSessions(this.#beats, this.#database.nowSql, silentMs)).filter((id) => id !== this.id);
    // A frozen node keeps its locks, and no time-out frees them if it stopped halfway through sending a statement.
    for (const name of [...silent.map(commitsName), ...silent.map(beatsName)]) await terminate(this.#beats, name);
    const nodes: (string | undefined)[] = [];
    try {
      for (const id of silent) nodes.push(await this.#end(id));
    } catch (error) {
      if (!hasCode(error, "store.busy")) throw error;
    }
    return nodes.filter((node) => node !== undefined);
  }

  acquireRole(role: string): Promise<boolean> {
    return acquireRole(this.#database, role, this.id);
  }

  releaseRole(role: string): Promise<void> {
    return releaseRole(this.#database, role, this.id);
  }

  listen(wake: (queues: readonly string[]) => void): void {
    this.#wake = wake;
  }

  async close(): Promise<void> {
    await this.#commits.close();
    await terminate(this.#beats, commitsName(this.id));
    await this.#end(this.id);
    await this.disconnect();
  }

  async disconnect(): Promise<void> {
    this.#onClosed();
    await Promise.all([this.#commits.close(), this.#beats.close()]);
  }

  #end(id: string): Promise<string | undefined> {
    return this.#beats.transaction(beginEndingSql, async (sql) => {
      // In the order of a batch's locks, as other nodes may be adding to these lanes.
      await sql.query("SELECT FROM sessions WHERE id = $1 FOR UPDATE", [id]);
      await sql.query("SELECT FROM lanes WHERE owner = $1 ORDER BY id FOR UPDATE", [id]);
      return endSession(sql, id);
    });
  }
}

/** Ends the other connections of that name, where this user has the right to. */
async function terminate(sql: Sql, name: string): Promise<void> {
  await sql.query(
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
     WHERE application_name = $1 AND datname = current_database() AND pid <> pg_backend_pid()
       AND (pg_has_role(usesysid, 'USAGE') OR pg_has_role('pg_signal_backend', 'USAGE'))`,
    [name],
  );
}
