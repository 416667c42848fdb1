import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { createIds, silentLogger, systemClock, timeOfId, type Clock } from "../base/index.ts";
import { VirtualClock } from "../base/test-support/virtual-clock.ts";
import type { Step, Store, TrackingEvent } from "../messagebox/index.ts";
import { openStore } from "../stores/index.ts";
import { directLink } from "../stores/sqlite/link.ts";
import { sqliteStore } from "../stores/sqlite/sqlite-store.ts";
import { aMessage, Driver, purgeAll } from "../stores/test-support/driver.ts";
import { describeOnPostgres } from "../stores/test-support/postgres-server.ts";
import { stoppedDescendants } from "./descendants.ts";
import { Indexer } from "./indexer.ts";
import { searchTracking, type Search } from "./search.ts";
import { afterEveryId, checkSegment, cutSegment, indexSegment, oldestUnindexed } from "./segments.ts";
import { idsShortenedTo } from "./short-ids.ts";
import { startersOf } from "./starters.ts";

const start = Date.UTC(2027, 0, 1);
const idAt = (time: number) => createIds({ ...systemClock, now: () => time })();
const customers = ["Müller & Söhne", "ÅKESSON", '50% "off"\\now', "a_b"];
const failure = { code: "http.status", reason: "It answered 500." };

function order(n: number, at = start + n) {
  return {
    n,
    id: idAt(at),
    type: n % 7 === 0 ? "Return" : "Order",
    customer: customers[n % 4]!,
    port: n % 3 === 0 ? "Rare port" : "Billing",
    status: n % 500 === 1 ? "suspended" : n % 500 === 2 ? "waiting" : n % 500 === 3 ? "terminated" : "completed",
  };
}

function stepOf({ n, id, type, customer, port, status }: ReturnType<typeof order>): Step {
  const promoted = { "urn:shop#OrderId": n, Customer: customer, ...(n % 900 === 0 && { Tags: ["rush", "gift"] }) };
  const detail = { type: `urn:shop#${type}`, promoted, file: `/in/Order ${n}.xml` };
  const events: TrackingEvent[] = [{ messageId: id, kind: "received", service: "Inbox", detail }];
  if (status === "completed" || status === "terminated")
    return { events: [...events, { messageId: id, kind: status === "completed" ? "sent" : status, service: port }] };
  const target = { queue: `send:${encodeURIComponent(port)}`, failure: status === "suspended" ? failure : undefined };
  return { events, publish: [{ ...aMessage("", target), id }] };
}

async function indexAll({ database }: Store) {
  while (await cutSegment(database, Date.now() + 1e10));
  for (let segment; (segment = await oldestUnindexed(database));) await indexSegment(database, segment);
}

async function find(
  { database }: Store,
  search: Search,
  { limit = 50, most = 120, clock = systemClock, patienceMs = Infinity } = {},
) {
  const numbers: number[] = [];
  for (let cursor: string | null | undefined; cursor !== null && numbers.length < most;) {
    const page = await searchTracking(
      { database, clock },
      search,
      { see: (one) => one },
      { cursor, limit, patienceMs },
    );
    numbers.push(...page.items.map(({ promoted }) => promoted!["urn:shop#OrderId"] as number));
    cursor = page.next;
  }
  return numbers.slice(0, most);
}

const count = async ({ database }: Store, rows: string) =>
  (await database.query<{ count: number }>(`SELECT count(*) AS count FROM ${rows}`))[0]!.count;

function searchSuite(open: () => Promise<Store>) {
  const orders = Array.from({ length: 4_600 }, (_, n) => order(n));
  async function filled() {
    const store = await open();
    onTestFinished(() => store.close());
    const driver = await Driver.open(store);
    await driver.commit(orders.map(stepOf), { now: start });
    return { store, driver };
  }

  test("any search finds what reading every message would, before the index is built and after", async () => {
    const { store } = await filled();
    const maybe = <T>(one: fc.Arbitrary<T>) => fc.option(one, { nil: undefined, freq: 2 });
    const searches = fc.sample(
      fc.record({
        key: maybe(fc.constantFrom(...customers, "17", "4599", "2000")),
        type: maybe(fc.constant("Return")),
        port: maybe(fc.constant("Rare port")),
        status: maybe(fc.constantFrom("suspended", "waiting", "terminated", "completed")),
        from: maybe(fc.integer({ min: start, max: start + 2_500 })),
        to: maybe(fc.integer({ min: start + 1_500, max: start + 5_000 })),
      }),
      { seed: 11, numRuns: 25 },
    );
    for (const isIndexed of [false, true]) {
      if (isIndexed) await indexAll(store);
      expect(await count(store, "tracking_segments WHERE indexed = version")).toBe(isIndexed ? 2 : 0);
      for (const { port, ...search } of searches) {
        const { key, type, status, from = 0, to = Infinity } = search;
        const expected = orders
          .filter((one) => [undefined, one.customer, String(one.n)].includes(key))
          .filter((one) => (type ?? one.type) === one.type && (port ?? one.port) === one.port)
          .filter((one) => (status ?? one.status) === one.status && timeOfId(one.id) >= from && timeOfId(one.id) < to);
        expect(await find(store, { ...search, ports: port && [port] }), JSON.stringify(search)).toEqual(
          expected
            .map(({ n }) => n)
            .reverse()
            .slice(0, 120),
        );
      }
      expect(await find(store, { key: " order 17.XML " })).toEqual([17]);
      expect(await find(store, { key: "åkesson" }, { most: 2 })).toEqual([4597, 4593]);
      expect(await find(store, { key: "17", property: "orderid" })).toEqual([17]);
      expect(await find(store, { key: "17", property: "Customer" })).toEqual([]);
      expect(await find(store, { key: "gift", to: start + 1_000 })).toEqual([900, 0]);
      expect(await find(store, { property: "Tags", type: "urn:shop#Return" })).toEqual([0]);
      expect(await find(store, { key: "a%b" })).toEqual([]);
      expect(await find(store, { key: orders[5]!.id, ids: [orders[5]!.id] })).toEqual([5]);
    }
  });

  test("a search that runs out of time goes on where it stopped, and misses nothing", async () => {
    const { store } = await filled();
    await indexAll(store);
    let now = 0;
    const hurried = { clock: { ...systemClock, now: () => now++ } satisfies Clock, patienceMs: 0, limit: 3 };
    expect(await find(store, { key: "rush" }, hurried)).toEqual([4500, 3600, 2700, 1800, 900, 0]);
    expect(await find(store, { key: "a_b", property: "OrderId" }, hurried)).toEqual([]);
  });

  test("a segment is shorter where its messages wait for many ports", async () => {
    const { store, driver } = await filled();
    const { id } = orders[100]!;
    const queues = Array.from({ length: 8_000 }, (_, at) => `send:Port${at}`);
    await driver.commit([{ publish: [{ ...aMessage("", ...queues), id }] }], { now: start });
    await indexAll(store);
    expect(await count(store, `tracking_segments WHERE after_id = '' AND through_id = '${id}'`)).toBe(1);
    expect(await find(store, { ports: ["Port7999"] })).toEqual([100]);
  });

  test("each message has what stopped further along its own path, and not what an instance sent before it", async () => {
    const store = await open();
    onTestFinished(() => store.close());
    const driver = await Driver.open(store);
    const [early, invoice] = ["Notify", "Billing"].map((port) => aMessage("", { queue: `send:${port}`, failure }));
    const waiting = aMessage("", "send:Archive");
    const [first, late, request, reply, instance] = Array.from({ length: 5 }, (_, n) => idAt(start + n));
    const event = (messageId: string, kind: TrackingEvent["kind"], detail: TrackingEvent["detail"]) =>
      ({ messageId, kind, service: "Flow", detail }) satisfies TrackingEvent;
    const stepOn = (took: string, sent: string[], now: number) =>
      driver.commit([{ events: [event(took, "taken", { by: instance }), event(instance!, "stepped", { sent })] }], {
        now,
      });
    await driver.publish(early!, invoice!, waiting);
    await stepOn(first!, [early!.id], start);
    await stepOn(late!, [request!, waiting.id], start + 1);
    const answered = [event(request!, "sent", { reply }), event(reply!, "failure-routed", { as: invoice!.id })];
    await driver.commit([{ events: answered }], { now: start + 2 });

    const others = Array.from({ length: 30 }, (_, n) => idAt(start + 10 + n));
    const suspendedAfter = async (ids: string[]) =>
      (await stoppedDescendants(store.database, ids)).map(({ suspendedLater }) => suspendedLater);
    const atBilling = { id: invoice!.id, service: "Billing" };
    expect(await suspendedAfter([...others, first!, late!, waiting.id, invoice!.id])).toEqual([
      ...others.map(() => []),
      [{ id: early!.id, service: "Notify" }, atBilling],
      [atBilling],
      [],
      [],
    ]);

    for (let n = 0; n < 30; n++) await stepOn(others[n]!, [], start + 10 + n);
    expect(await suspendedAfter([instance!])).toEqual([[{ id: early!.id, service: "Notify" }, atBilling]]);
  });

  test("a short id finds each message that has it, of any age and node, and an instance what started it", async () => {
    const store = await open();
    onTestFinished(() => store.close());
    const driver = await Driver.open(store);
    const [old, twin, other] = [idAt(start - 2 ** 32), idAt(start), idAt(start + 1)];
    const [unstarted, instance] = [idAt(start), idAt(start + 2)];
    const stepped = (took: string): TrackingEvent => ({
      messageId: instance,
      kind: "stepped",
      service: "Flow",
      detail: { took: [took] },
    });
    const events = [old, twin, other].map((messageId): TrackingEvent => ({
      messageId,
      kind: "received",
      service: "In",
    }));
    await driver.commit(
      [{ events: [...events, stepped(twin)], publish: [{ ...aMessage("", "send:Out"), id: unstarted }] }],
      { now: start },
    );
    await driver.commit([{ events: [stepped(other)] }], { now: start + 5 });

    const { database } = store;
    expect(await idsShortenedTo(database, twin.slice(4, 18).toUpperCase())).toEqual([
      ...[twin, unstarted].sort().reverse(),
      old,
    ]);
    expect(await idsShortenedTo(database, other.slice(4, 18))).toEqual([other]);
    expect(await idsShortenedTo(database, "0000-0000-7000")).toEqual([]);
    expect(await startersOf(database, [instance, other])).toEqual([twin, other]);
  });

  test("F25 the index is purged with tracking, and keeps what is unfinished", async () => {
    const { store, driver } = await filled();
    await indexAll(store);
    const check = async () => {
      for (let before: string | undefined = afterEveryId; before;) before = await checkSegment(store.database, before);
      await indexAll(store);
    };
    const size = async () =>
      (await store.database.query<{ bytes: number }>("SELECT sum(length(postings)) AS bytes FROM tracking_terms"))[0]!
        .bytes;
    const whole = await size();
    await purgeAll(store, start + 10_000);
    expect(await find(store, { key: "17" })).toEqual([]);
    await check();
    expect(await size()).toBeLessThan(whole / 100);
    expect(await find(store, { key: "501" })).toEqual([501]);

    const left = await store.reports.deliveries({ limit: 100 });
    await driver.end(...left.map((delivery) => ({ delivery })));
    await purgeAll(store, start + 10_000);
    await check();
    expect([await count(store, "tracking_segments"), await count(store, "tracking_terms")]).toEqual([0, 0]);
  });
}

const inMemory = async (now = Date.now) => sqliteStore(":memory:", await directLink(":memory:", now));

describe("search on SQLite", () => searchSuite(inMemory));
describeOnPostgres("search on PostgreSQL", (server) =>
  searchSuite(async () => openStore(server.url(await server.newDatabase()), "deploy")),
);

describe("the indexer", () => {
  async function running() {
    const clock = new VirtualClock();
    const store = await inMemory(clock.now);
    const driver = await Driver.open(store);
    const { database } = store;
    const indexer = new Indexer({ database, roles: driver.session, clock, log: silentLogger, keepMs: () => 1e9 });
    const stopping = new AbortController();
    void indexer.run(stopping.signal);
    onTestFinished(() => (stopping.abort(), store.close()));
    const begun = clock.now();
    const commit = async (numbers: number[], isTold = true) => {
      const steps = numbers.map((n) => stepOf(order(n, begun + Math.floor(n / 100))));
      await driver.commit(steps, { now: clock.now() });
      if (isTold) indexer.committed(steps.flatMap(({ events }) => events!));
    };
    await commit(Array.from({ length: 2_100 }, (_, n) => n).filter((n) => n !== 17));
    return { clock, store, indexer, commit, indexed: () => count(store, "tracking_segments WHERE indexed = version") };
  }

  test("finds a message that commits after its neighbours have been indexed", async () => {
    const { clock, store, commit, indexed } = await running();
    await clock.run(6_500);
    expect(await indexed()).toBe(1);
    await commit([17]);
    await clock.run(1_000);
    expect([await find(store, { key: "17" }), await indexed()]).toEqual([[17], 1]);
  });

  test("finds it in the end even if its node died before it could tell", async () => {
    const { clock, store, commit } = await running();
    await clock.run(6_500);
    await commit([17], false);
    await clock.run(12_000);
    expect(await find(store, { key: "17" })).toEqual([17]);
  });

  test("yields to heavy traffic for a minute, while searches still find everything", async () => {
    const { clock, store, indexer, indexed } = await running();
    const traffic = Array<TrackingEvent>(2_000).fill({ messageId: "", kind: "sent", service: "Out" });
    async function beBusy(seconds: number) {
      for (let left = seconds; left > 0; left--) {
        indexer.committed(traffic);
        await clock.run(1_000);
      }
    }
    await beBusy(50);
    expect([await find(store, { key: "18" }), await indexed()]).toEqual([[18], 0]);
    await beBusy(15);
    expect(await indexed()).toBe(1);
  });
});
