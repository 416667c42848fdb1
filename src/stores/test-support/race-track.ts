import type pg from "pg";
import { expect, onTestFinished, vi } from "vitest";
import { silentLogger, systemClock } from "../../base/index.ts";
import { MessageBox, type Step } from "../../messagebox/index.ts";
import { openStore } from "../open-store.ts";
import { Driver, newId } from "./driver.ts";
import type { PostgresServer } from "./postgres-server.ts";
import { proxyTo } from "./proxy.ts";

/** A batch's tracking events tell this trigger what to do to it, when all its work is done and it is about to commit. */
const triggerSql = `
  CREATE FUNCTION interfere() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    IF NEW.service = 'gate' THEN PERFORM pg_advisory_xact_lock_shared(7, 1), pg_advisory_xact_lock_shared(7, 2); END IF;
    IF NEW.service = 'disguise' THEN PERFORM set_config('application_name', 'disguised', false); END IF;
    IF NEW.service = 'refusal' THEN RAISE 'refused'; END IF;
    RETURN NULL;
  END $$;
  CREATE CONSTRAINT TRIGGER interfere AFTER INSERT ON tracking INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION interfere()`;

const marker = (service: string): Step => ({ events: [{ messageId: "", kind: "sent", service }] });
/** Its batch stops just short of committing, with all its locks, while the gate is shut. */
export const gate = marker("gate");
/** Its connection can no longer be found by its name. */
export const disguise = marker("disguise");
/** Its batch fails. */
export const refusal = marker("refusal");

export const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 5 });

/** An empty store with two nodes, and the means to force the order of what they do. Its books are checked at the end. */
export async function raceTrack(server: PostgresServer) {
  const database = await server.newDatabase();
  const proxy = await proxyTo(server.port);
  const stores = [
    await openStore(server.url(database, undefined, proxy.port), "serve"),
    await openStore(server.url(database), "serve"),
  ];
  const clients: pg.Client[] = [];
  const connect = async () => clients[clients.push(await server.connect(database)) - 1];
  const admin = await connect();
  const sql = async (text: string, ...values: unknown[]) => (await admin.query(text, values)).rows;
  await sql(triggerSql);
  onTestFinished(async () => {
    await Promise.all(clients.map((client) => client.end()));
    const { faults, opened, closed, held } = await stores[1].reports.books();
    await Promise.all(stores.map((store) => store.close()));
    expect([faults, held.waiting + held.active + held.suspended]).toEqual([[], opened - closed]);
  });

  const awaited = () =>
    sql(
      `SELECT l.classid, l.objid FROM pg_locks l JOIN pg_stat_activity USING (pid)
       WHERE NOT granted AND datname = current_database()`,
    );
  /** Resolves, with what they wait for, once this many connections wait for locks. */
  const waiters = (count: number) =>
    until(async () => {
      const locks = await awaited();
      expect(locks).toHaveLength(count);
      return locks;
    });
  const shutGate = () => sql("SELECT pg_advisory_lock(7, 1)");
  const openGate = () => sql("SELECT pg_advisory_unlock(7, 1)");

  return {
    /** Its connections go through `proxy`. */
    a: await Driver.open(stores[0], "a"),
    b: await Driver.open(stores[1], "b"),
    storeOfA: stores[0],
    store: stores[1],
    proxy,
    connect,
    sql,
    waiters,
    shutGate,
    openGate,
    fallSilent: ({ session }: Pick<Driver, "session">) =>
      sql("UPDATE heartbeats SET at = 0 WHERE session = $1", session.id),

    /** `first` goes as far as the gate. `second` must then come to wait for it, and both go on. */
    collide: async <A, B>(first: () => Promise<A>, second: () => Promise<B>) => {
      await shutGate();
      const one = first();
      await waiters(1);
      const other = second();
      await waiters(2);
      await openGate();
      return Promise.all([one, other]);
    },

    /** `first` goes as far as the gate, and `second` must run to its end meanwhile. */
    overtake: async <A, B>(first: () => Promise<A>, second: () => Promise<B>) => {
      await shutGate();
      const one = first();
      await waiters(1);
      const other = await second();
      await openGate();
      return [await one, other] as const;
    },

    /** A real message box on a new session, whose connections go through `proxy`. */
    openBox: async () => {
      const [store] = stores;
      const session = await store.openSession(newId(), { name: "box", hosts: [] });
      const box: MessageBox = new MessageBox({
        store,
        session,
        newId,
        clock: systemClock,
        log: silentLogger,
        routes: { version: 0, match: () => [] },
        onMoved: async () => {},
        onLost: () => box.close(),
        onCommitted() {},
      });
      onTestFinished(() => box.close());
      return { box, session };
    },
  };
}
