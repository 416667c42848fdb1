import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadFolder } from "../../applications/index.ts";
import { BamUpkeep } from "../../bam/index.ts";
import { salesXml } from "../../bam/test-support/sales.ts";
import { createIds, systemClock } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { openStore } from "../../stores/index.ts";
import { describeOnPostgres } from "../../stores/test-support/postgres-server.ts";
import { bamDefinitions } from "./bam-sights.ts";
import { operations } from "../catalogue.ts";
import { bamAlerts, copyStore, deploy, evaluateBamCondition, perform } from "../index.ts";
import { removeParty, setParty } from "../access/party-operations.ts";

const yaml = `name: shop
bam:
  views:
    Manager: { roles: [reader] }
    Dealers: { activity: Sale, party: Country, columns: { Number: Number } }`;
const day = 86_400_000;

async function open(address = join(scratchFolder(), "store.db")) {
  const store = await openStore(address, "deploy");
  onTestFinished(() => store.close());
  const folder = scratchFolder({ "waybill.yaml": yaml, "Sales.xml": salesXml });
  const { application, bundle, problems } = await loadFolder({ folder, environment: {} });
  expect(problems).toEqual([]);
  await deploy(store, application!, bundle, { sandbox: false, onStart: false });
  const as =
    (role, name = role, party = null) =>
    (operation: string, input = {}) =>
      perform(
        operations.find((one) => one.name === `bam.${operation}`)!,
        input,
        {
          store,
          clock: systemClock,
          newId: createIds(systemClock),
          caller: { name, role, party, via: "local" },
        },
      );
  const call = as("administrator");
  const record = (...events) => call("record", { events: events.map((event) => ({ activity: "Sale", ...event })) });
  const list = async (more = {}) => (await call("instances", { activity: "Sale", ...more })).items;
  const pivot = async (rows, measures, more = {}) =>
    (await call("pivot", { activity: "Sale", view: "Manager", rows, measures, ...more })).cells.map((cell) => [
      ...cell.members,
      ...cell.values,
    ]);
  const sell = () =>
    record(
      ...[
        { Country: "SE", Town: "Lund", Amount: 0.1, Taken: "2025-12-29T10:00:00Z" },
        { Country: "SE", Town: "Lund", Amount: 500, Taken: "2026-01-05T10:00:00Z", Accepted: "2026-01-05T11:30:00Z" },
        { Country: "SE", Town: "Umeå", Amount: 100, Taken: "2026-01-05T10:20:00Z", Declined: "2026-01-05T10:50:00Z" },
        {
          Country: "DK",
          Amount: 1000,
          Taken: "2026-04-01T00:00:00Z",
          Accepted: "2026-04-01T04:00:00Z",
          Sent: "2026-04-02T00:00:00Z",
        },
      ].map((set, at) => ({ id: `s${at}`, begin: true, set: { Number: `N-${at}`, ...set } })),
    );
  return { store, as, call, record, list, pivot, sell, query: (sql: string) => store.database.query(sql) };
}

function onAStore(address: () => Promise<string | undefined>) {
  test("BAM-01 BAM-02 a row is opened, filled in and completed, as its SQL views show", async () => {
    const { record, query } = await open(await address());
    const rows = (view: string) => query(`SELECT ActivityID AS id, Number AS n, Town AS town FROM bam_Sale_${view}`);
    await record({ id: "a", begin: true });
    await record({ id: "a", set: { number: 4711, Town: "Lund" } });
    await record({ id: "a", set: { Town: null } });
    expect([await rows("Active"), await rows("Completed")]).toEqual([[{ id: "a", n: "4711", town: "Lund" }], []]);
    await record({ id: "a", end: true });
    expect([await rows("Active"), await rows("Completed")]).toEqual([[], [{ id: "a", n: "4711", town: "Lund" }]]);
  });

  test("BAM-03 BAM-04 chained continuations give the same row in any order, and nothing shows before the beginning", async () => {
    const { record, list, query } = await open(await address());
    let round = 0;
    const orders = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });
    await fc.assert(
      fc.asyncProperty(orders, async (order) => {
        const [id, first, second] = ["sale", "first", "second"].map((name) => name + round) as string[];
        round++;
        const events = [
          { id, begin: true, set: { Number: id, Town: "early" }, continuation: first, end: true },
          { id: first, set: { Amount: 5, Town: "middle" }, continuation: second, end: true },
          { id: second, set: { Town: "late" }, related: { activity: "SaleLine", id: "line" } },
          { id: second, end: true, set: { Country: "SE" } },
        ];
        // A token's own reports come in order.
        const ordered = order.map((at) => (at < 2 ? at : order.indexOf(2) < order.indexOf(3) ? at : 5 - at));
        for (const [place, at] of ordered.entries()) {
          await record(events[at]);
          const rows = await list({ key: id });
          expect(rows.map((row) => row.completedAt !== null)).toEqual(ordered.indexOf(0) > place ? [] : [place === 3]);
        }
        expect((await list({ key: id }))[0].values).toMatchObject({ Amount: 5, Town: "late", Country: "SE" });
      }),
      { seed: 3, numRuns: 12 },
    );
    expect(
      await query(
        "SELECT id FROM bam_instances WHERE id NOT LIKE 'sale%' UNION SELECT id FROM bam_links WHERE id NOT LIKE 'sale%'",
      ),
    ).toEqual([]);
  });

  test("tokens that continue each other in a circle harm nothing", async () => {
    const { record, list } = await open(await address());
    await record({ id: "a", continuation: "b" }, { id: "b", continuation: "a" }, { id: "c", begin: true });
    expect((await list()).map(({ id }) => id)).toEqual(["c"]);
  });

  test("BAM-05 related instances are seen from both sides", async () => {
    const { record, call } = await open(await address());
    const line = (id) => ({ activity: "SaleLine", id, begin: true, related: { activity: "sale", id: "a" } });
    await record({ id: "a", begin: true }, line("1"), line("2"));
    const related = async (activity, id) => (await call("instance", { activity, id })).related.map((one) => one.id);
    expect([await related("Sale", "a"), await related("SaleLine", "2")]).toEqual([["1", "2"], ["a"]]);
  });

  test("BAM-06 a view has aliases, groups and durations, and only those granted it read it", async () => {
    const { as, call, sell, list } = await open(await address());
    await sell();
    const [declined] = await list({ view: "manager", where: 'Home_Town == "umeå"' });
    expect(declined.values).toMatchObject({ Value: 100, Decided: "2026-01-05T10:50:00.000Z", Deciding: 0.5 });
    const viewsOf = async (caller) => (await caller("views")).items.map(({ view }) => view);
    expect([await viewsOf(as("reader")), await viewsOf(as("operator", "night"))]).toEqual([["Manager"], []]);
    await expect(as("operator")("instances", { activity: "Sale" })).rejects.toMatchObject({
      code: "bam.activity.unknown",
    });
    await call("adjust-view", { view: "Manager", accounts: ["Night"] });
    expect(await viewsOf(as("operator", "night"))).toEqual(["Manager"]);
    // Number is no column of the view, so nothing may be learnt of it.
    expect((await as("reader")("search", { key: "N-1" })).items).toEqual([]);
    await expect(as("reader")("pivot", { activity: "Sale", rows: "Number" })).rejects.toMatchObject({
      code: "bam.bad-name",
    });
  });

  test("a partner finds, counts and exports its own instances and no others", async () => {
    const { as, sell, record } = await open(await address());
    await sell();
    await record({ id: "s3", related: { activity: "Sale", id: "s0" } });
    const partner = as("partner", "dealer", "dk");
    const activity = "Sale";
    expect((await partner("instances", { activity, where: 'Number exists or Number == "N-0"' })).items).toMatchObject([
      { id: "s3" },
    ]);
    expect((await partner("search", { key: "N-0" })).items).toEqual([]);
    expect((await partner("pivot", { activity })).total).toEqual([1]);
    expect((await partner("instance", { activity, id: "s3" })).related).toEqual([]);
    expect(await text(Readable.from((await partner("export", { activity })).chunks))).toBe(
      "ActivityID,Number,IsComplete\r\ns3,N-3,0\r\n",
    );
    await expect(partner("instance", { activity, id: "s0" })).rejects.toMatchObject({ code: "bam.instance.unknown" });
    await expect(partner("instances", { activity, view: "Manager" })).rejects.toMatchObject({
      code: "bam.view.unknown",
    });
  });

  test("an instance that two partners have reported on under one id is shown to neither", async () => {
    const { as, record } = await open(await address());
    const seen = async (party) =>
      (await as("partner", "dealer", party)("instances", { activity: "Sale" })).items.map(({ id }) => id);
    await record(
      { id: "1001", begin: true, set: { Country: "SE", Number: "Sweden's own" } },
      { id: "1002", begin: true, set: { Country: "DK" } },
      { id: "1003", begin: true, set: { Country: "SE", Number: "Sweden's own" }, continuation: "next" },
    );
    await record(
      { id: "1001", begin: true, set: { Country: "DK" } },
      { id: "1002", set: { Country: "dk" } },
      { id: "next", set: { Country: "DK" } },
    );
    expect([await seen("DK"), await seen("SE")]).toEqual([["1002"], []]);
    expect(await as("administrator")("instance", { activity: "Sale", id: "1001" })).toMatchObject({ references: [] });
  });

  test("a party that is given the name of one that was removed sees none of its instances", async () => {
    const { store, as, sell, record } = await open(await address());
    const caller = { name: "tester", role: "administrator", party: null, via: "local" } as const;
    const context = { store, clock: systemClock, newId: createIds(systemClock), caller };
    const partner = as("partner", "dealer", "dk");
    const seen = async () => (await partner("instances", { activity: "Sale" })).items.map(({ id }) => id);
    await sell();
    await perform(setParty, { name: "DK" }, context);
    expect(await seen()).toEqual(["s3"]);
    await perform(removeParty, { name: "DK" }, context);
    await perform(setParty, { name: "dk" }, context);
    await record({ id: "new", begin: true, set: { Country: "DK" } });
    expect(await seen()).toEqual(["new"]);
    expect((await partner("pivot", { activity: "Sale" })).total).toEqual([1]);
    await expect(partner("instance", { activity: "Sale", id: "s3" })).rejects.toMatchObject({
      code: "bam.instance.unknown",
    });
  });

  test("BAM-07 BAM-08 BAM-09 BAM-10 dimensions group the measures, which follow each write", async () => {
    const { sell, pivot, record, query, call } = await open(await address());
    await sell();
    expect(await pivot("Place.Country,Place.Home Town", "Sales,Revenue,Least,Most,Wait")).toEqual([
      ["DK", null, 1, 1000, 1000, 1000, 4],
      ["SE", "Lund", 2, 500.1, 0.1, 500, 1.5],
      ["SE", "Umeå", 1, 100, 100, 100, 0.5],
    ]);
    const layout = { activity: "Sale", view: "Manager", rows: "place.home_town,When.day", columns: "Size" };
    const csv = await text(Readable.from((await call("export-pivot", { ...layout, measures: "revenue,wait" })).chunks));
    expect(csv.split("\r\n")[0]).toBe("Place by Home Town,When by day,Size,Revenue,Wait (hours)");
    const all = await text(Readable.from((await call("export", { activity: "Sale", view: "Manager" })).chunks));
    expect(all.split("\r\n")[0]).toContain(",Decided,Deciding (hours),");
    const times = "year quarter month week day hour minute".split(" ").map((unit) => `When.${unit}`);
    expect(await pivot(times.join(), "Sales", { where: "Value < 1" })).toEqual([
      ["2025", "2025-Q4", "2025-12", "2026-W01", "2025-12-29", "2025-12-29 10:00", "2025-12-29 10:00", 1],
    ]);
    await record({ id: "old", begin: true, set: { Town: "Then", Taken: "1969-12-31T23:59:30Z" } });
    expect(await pivot("When.day,When.minute", "Sales", { where: 'Home_Town == "Then"' })).toEqual([
      ["1969-12-31", "1969-12-31 23:59", 1],
    ]);
    await query("DELETE FROM bam_instances WHERE id = 'old'");
    expect(await pivot("Size", "Sales")).toEqual([
      ["Small", 1],
      ["Large", 2],
      ["Out of range", 1],
    ]);
    expect(await pivot("State", "Sales")).toEqual([
      ["Open", 1],
      ["Packing", 1],
      ["Sent", 1],
      ["Declined", 1],
    ]);
    await record({ id: "s0", set: { Accepted: "2026-01-01T00:00:00Z" } });
    expect(await pivot("State.2", "Sales")).toEqual([
      ["Accepted", 3],
      ["Declined", 1],
    ]);
    const crossed = await call("pivot", {
      activity: "Sale",
      view: "Manager",
      rows: "Size",
      columns: "Country",
      measures: "Revenue",
    });
    expect([crossed.columnTotals.map(({ values }) => values), crossed.total]).toEqual([[[1000], [600.1]], [1600.1]]);
    const [large] = await query("SELECT Revenue AS revenue FROM bam_Manager_Live_RTAView WHERE Size_range = 'Large'");
    expect(Number(large.revenue)).toBe(600);
  });

  test("lists, totals and exports are whole across slices and pages", async () => {
    const { record, call, pivot } = await open(await address());
    for (const start of [0, 3_000])
      await record(
        ...Array.from({ length: 3_000 }, (_, at) => ({
          id: `s${start + at}`,
          begin: true,
          set: { Amount: start + at },
        })),
      );
    expect(await pivot("", "Sales,Revenue,Least,Most")).toEqual([[6_000, 17_997_000, 0, 5_999]]);
    const csv = await text(Readable.from((await call("export", { activity: "Sale" })).chunks));
    expect(new Set(csv.trim().split("\r\n")).size).toBe(6_001);
    const input = { activity: "Sale", where: "Amount < 2 or Amount > 5998", limit: 2 };
    const first = await call("instances", input);
    const second = await call("instances", { ...input, cursor: first.next });
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(["s5999", "s1", "s0"]);
  });

  test("BAM-11 the conditions of alerts are evaluated, and a disabled alert is not among them", async () => {
    const { store, sell, call } = await open(await address());
    await sell();
    const [big, many] = await bamAlerts(store);
    const times = { now: Date.now(), since: 0 };
    expect((await evaluateBamCondition(store, big!.condition, times)).rows).toMatchObject([{ id: "s1" }]);
    expect((await evaluateBamCondition(store, many!.condition, times)).value).toBe(2);
    const late = { view: "Sale", where: "Taken < now-3d" };
    expect((await evaluateBamCondition(store, late, { now: Date.parse("2026-01-02"), since: 0 })).rows).toMatchObject([
      { id: "s0" },
    ]);
    await call("adjust-alert", { view: "Manager", alert: "BigSale", enabled: false });
    expect((await bamAlerts(store)).map(({ name }) => name)).toEqual(["ManyAccepted"]);
  });

  test("a request with one bad value stores nothing, and odd text is stored as text", async () => {
    const { record, list } = await open(await address());
    await expect(record({ id: "a", begin: true }, { id: "b", set: { Amount: "1,5" } })).rejects.toThrow(
      /Sale b: Amount takes a number/,
    );
    await expect(record({ id: "a", set: { Taken: "01/02/2026" } })).rejects.toThrow(/Taken takes a time/);
    expect(await list()).toEqual([]);
    await record({ id: "o'; --", begin: true, set: { Town: "a\0'\ud800", Number: "å".repeat(5_000) } });
    expect((await list({ key: "o'; --" }))[0].values).toMatchObject({
      Town: "a\uFFFD'\uFFFD",
      Number: "å".repeat(512),
    });
  });

  test("completed instances and stray reports are purged when their time is up, and open ones stay", async () => {
    const { store, record, query } = await open(await address());
    await record(
      { id: "done", begin: true, end: true },
      { id: "open", begin: true, continuation: "token" },
      { id: "stray", end: true },
    );
    const idsAfter = async (days: number) => {
      const upkeep = new BamUpkeep(store.database);
      while (await upkeep.step(await bamDefinitions(store), Date.now() + days * day));
      return (await query("SELECT id FROM bam_instances ORDER BY id")).map(({ id }) => id);
    };
    expect(await idsAfter(179)).toEqual(["done", "open", "stray", "token"]);
    expect(await idsAfter(181)).toEqual(["open", "token"]);
  });
}

describe("on SQLite", () => onAStore(async () => undefined));
describeOnPostgres("on PostgreSQL", (server) => {
  const address = async () => server.url(await server.newDatabase());
  onAStore(address);

  test("what many connections report on the same instances at once all arrives", async () => {
    const { record, query } = await open(await address());
    const ids = Array.from({ length: 200 }, (_, at) => `s${at}`);
    const reports = [{ begin: true }, { set: { Town: "Lund" } }, { set: { Amount: 1 } }, { end: true }];
    await Promise.all(
      reports.map((report, at) => record(...(at % 2 ? ids.toReversed() : ids).map((id) => ({ id, ...report })))),
    );
    expect(await query("SELECT count(*) FROM bam_Sale_Completed WHERE Town = 'Lund' AND Amount = 1")).toEqual([
      { count: 200 },
    ]);
  });

  test("a store that is copied to SQLite keeps its instances, and gets its SQL views", async () => {
    const [from, to] = [await address(), join(scratchFolder(), "copy.db")];
    await (await open(from)).sell();
    await copyStore(from, to, () => {});
    const copy = await openStore(to, "deploy");
    onTestFinished(() => copy.close());
    await new BamUpkeep(copy.database).step(await bamDefinitions(copy), Date.now());
    expect(await copy.database.query("SELECT sum(Amount) AS total FROM bam_Sale_Active")).toEqual([{ total: 1600.1 }]);
  });
});
