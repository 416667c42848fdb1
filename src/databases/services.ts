import {
  defineService,
  handlerOf,
  openSession,
  WaybillError,
  workInSession,
  type Caller,
  type ServiceHandler,
  type SessionWork,
  type SqlResult,
  type SqlRows,
  type SqlText,
} from "../base/index.ts";
import { named, type Table } from "./catalogue.ts";
import { safeClause } from "./clauses.ts";
import type { Session } from "./database.ts";
import type { Databases } from "./databases.ts";
import { callRoutine } from "./routines.ts";
import { parseName } from "./sql-text.ts";
import { matching, select, update } from "./tables.ts";

export interface TableRequest {
  /** A name under `databases`, or a connection string. */
  readonly database: string;
  /** Such as `Orders` or `[dbo].[Orders]`. Names match in any letter case. */
  readonly table: string;
}

type Cells = Readonly<Record<string, SqlText>>;

/** The rows that hold all the values of `where`, and the names of the primary key's columns. */
export const selectRows = defineService<
  TableRequest & { readonly where?: Cells; readonly limit?: number },
  SqlRows & { readonly key: readonly string[] }
>("database query");

/** Gives the number of rows that it changed. */
export const updateRows = defineService<TableRequest & { readonly set: Cells; readonly where: Cells }, number>(
  "database update",
);

/** The first row whose `column` holds `value`. The column may also be several, joined as in `A + '|' + B`. */
export const lookUpRow = defineService<TableRequest & { readonly column: string; readonly value: string }, SqlRows>(
  "database lookup",
);

/** Answers all that compiled code may ask of databases. */
export function databaseHandlers(databases: Databases): ServiceHandler[] {
  const onTable = <T>(request: TableRequest, work: (session: Session, table: Table) => Promise<T>): Promise<T> =>
    databases
      .open(request.database)
      .use(async (session) => work(session, await session.table(parseName(request.table))));
  const sessions = new HeldSessions();
  return [
    handlerOf(selectRows, ({ where = {}, limit, ...request }) =>
      onTable(request, async (session, table) => ({
        ...(await select(session, table, {
          limit,
          clause: (values) => matching(table, Object.entries(where), values),
        })),
        key: table.columns.filter(({ isKey }) => isKey).map(({ name }) => name),
      })),
    ),
    handlerOf(updateRows, ({ set, where, ...request }) =>
      onTable(request, (session, table) => update(session, table, Object.entries(set), Object.entries(where))),
    ),
    handlerOf(lookUpRow, ({ column, value, ...request }) =>
      onTable(request, (session, table) =>
        select(session, table, {
          limit: 1,
          clause: (values) =>
            named(table.columns, column)
              ? matching(table, [[column, value]], values)
              : `WHERE ${safeClause(column, table, values, session.driver)} = ${values.add(value)}`,
        }),
      ),
    ),
    handlerOf(openSession, async (reference, caller) => sessions.hold(await databases.open(reference).take(), caller)),
    handlerOf(workInSession, ({ session, ...work }) => sessions.work(session, work)),
  ];
}

/** The connections that C# has open. Those of a worker that ends are given back. */
class HeldSessions {
  readonly #held = new Map<number, { session: Session; busy: Promise<unknown>; unwatch(): void }>();
  #count = 0;

  hold(session: Session, { gone }: Caller): number {
    const id = ++this.#count;
    const release = (): void => void this.work(id, { act: "release" });
    gone.addEventListener("abort", release);
    this.#held.set(id, { session, busy: Promise.resolve(), unwatch: () => gone.removeEventListener("abort", release) });
    if (gone.aborted) release();
    return id;
  }

  work(id: number, work: SessionWork): Promise<SqlResult | undefined> {
    const held = this.#held.get(id);
    if (!held) throw new WaybillError("database.unreachable", { message: "The connection is closed." });
    if (work.act === "release") {
      this.#held.delete(id);
      held.unwatch();
    }
    // A worker may be ended while its command is still running.
    const done = held.busy.then(() => perform(held.session, work));
    held.busy = done.catch(() => {});
    return done;
  }
}

async function perform(session: Session, work: SessionWork): Promise<SqlResult | undefined> {
  if (work.act === "run") return session.run(work.text, work.parameters);
  if (work.act === "call") return callRoutine(session, parseName(work.text), work.parameters);
  if (work.act === "begin") await session.begin(work.isolation);
  else if (work.act === "release") await session.release(true);
  else await session[work.act]();
  return undefined;
}
