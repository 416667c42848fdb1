import { expect, test } from "vitest";
import type { NodeStatus } from "../../hosts/index.ts";
import { Rig } from "../../hosts/test-support/rig.ts";
import { aMessage, Driver } from "../../stores/test-support/driver.ts";
import { findInstances, listCauses, RecentAnswers, showOverview, startReporting } from "../index.ts";

test("the overview adds up the nodes, shows a location where it fails, and tells a silent node from a stopped one", async () => {
  const rig = await Rig.open();
  const { clock, store } = rig;
  const startedAt = clock.now();
  let cutOff = "";
  function report(name: string, perSecond: number, status: Partial<NodeStatus>) {
    const counts = () => [
      { kind: "received", service: "Inbox", count: ((clock.now() - startedAt) / 1_000) * perSecond },
    ];
    const node = { status: () => ({ deployment: 1, uncommitted: 0, counts: counts(), ...status }) as NodeStatus };
    const query: typeof store.database.query = (...given) =>
      name === cutOff ? Promise.reject(new Error("cut off")) : store.database.query(...given);
    const database = Object.assign(Object.create(store.database), { query });
    return startReporting({ name, hosts: [], consoleUrl: "http://127.0.0.1:7441", node, database, clock });
  }
  const stopA = await report("a", 10, { locations: [{ name: "Inbox", state: "standby", lastPollAt: startedAt }] });
  const stopB = await report("b", 5, {
    notReady: "The disk is full.",
    locations: [{ name: "Inbox", state: "failing", reason: "Gone." }],
  });
  await clock.run(8_100);
  const overview = await rig.perform(showOverview, {}, "reader");
  expect(overview).toMatchObject({
    rates: { received: 15, sent: 0 },
    services: [{ name: "Inbox", rates: { received: 15 } }],
    nodes: [
      { name: "a", state: "ready" },
      { name: "b", state: "throttled", reason: "The disk is full." },
    ],
    locations: [{ name: "Inbox", node: "b", state: "failing", lastPollAt: new Date(startedAt).toISOString() }],
  });
  expect(overview.history.map(({ received }) => received)).toEqual([15, 15, 15, 15]);

  cutOff = "b";
  await clock.run(12_000);
  expect(await rig.perform(showOverview, {})).toMatchObject({
    rates: { received: 10 },
    nodes: [{ state: "ready" }, { state: "silent" }],
  });
  await Promise.all([stopA(), stopB()]);
  expect((await rig.perform(showOverview, {})).nodes).toMatchObject([{ name: "b", state: "silent" }]);
  const stopHeir = await report("b:2", 0, { locations: [] });
  expect((await rig.perform(showOverview, {})).nodes).toMatchObject([{ name: "b:2", state: "ready" }]);
  await stopHeir();
  const stopC = await report("c", 0, { locations: [] });
  cutOff = "c";
  await stopC();
  await clock.run(601_000);
  expect((await rig.perform(showOverview, {})).nodes).toEqual([]);
});

test("a backlog that is read in many steps is counted and listed once, whichever step a message falls in", async () => {
  const rig = await Rig.open();
  const driver = await Driver.open(rig.store);
  const failed = { queue: "send:Rare%20port", failure: { code: "http.status", reason: "It answered 500." } };
  const messages = Array.from({ length: 6_000 }, (_, index) =>
    aMessage("", "send:A", "held:B:Rare%20port", ...(index % 1_000 === 499 ? [failed] : [])),
  );
  await driver.publish(...messages);
  expect((await rig.perform(showOverview, {})).work).toMatchObject({ waiting: 12_000, suspended: 6 });
  expect((await rig.perform(listCauses, {})).items).toMatchObject([{ service: "Rare port", count: 6 }]);
  const first = await rig.perform(findInstances, { service: "rare PORT", limit: 4 });
  const rest = await rig.perform(findInstances, { service: "rare PORT", cursor: first.next! });
  expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual(
    messages.filter(({ targets }) => targets.length === 3).map(({ id }) => `${id}.3`),
  );
});

test("a costly answer is shared for ten times its cost, and a cheap or failed one is not", async () => {
  let now = 0;
  let asked = 0;
  const recent = new RecentAnswers({ now: () => now } as never);
  const ask = (costMs: number) => recent.get("question", async () => ((now += costMs), ++asked));
  await expect(recent.get("question", () => Promise.reject(new Error("away")))).rejects.toThrow();
  expect([await ask(1), await ask(1), await ask(200), await ask(200)]).toEqual([1, 2, 3, 3]);
  now += 1_800;
  expect(await ask(1)).toBe(4);
});
