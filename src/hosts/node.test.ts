import { expect, test } from "vitest";
import { WaybillError } from "../base/index.ts";
import type { Session, Store } from "../messagebox/index.ts";
import { deploy } from "../operations/index.ts";
import { application, bundleNamed, messageOf, receiver, transport } from "./test-support/parts.ts";
import { Rig } from "./test-support/rig.ts";

const minute = 60_000;

test("PORT-01 PORT-14 a location takes input only while it is enabled and in its schedule", async () => {
  const rig = await Rig.open();
  const start = rig.clock.now();
  const seen: string[] = [];
  const note = (what: string) => seen.push(`${what} ${Math.round((rig.clock.now() - start) / minute)}`);
  const endpoint = receiver(({ signal }) => {
    note("open");
    signal.addEventListener("abort", () => note("closed"));
  });
  const schedule = {
    opensAt: (now: number) => (now < start + 5 * minute ? Math.max(now, start + 2 * minute) : Infinity),
    closesAt: () => start + 5 * minute,
  };
  await rig.deploy({ location: { endpoint, enabled: false } });
  await rig.deploy({ location: { endpoint, schedule } });
  await rig.clock.run(7 * minute);
  expect(seen).toEqual(["open 2", "closed 5"]);
});

test("PORT-20 a failing location says why, waits longer between tries, and recovers by itself", async () => {
  const rig = await Rig.open();
  const tries: number[] = [];
  const working = receiver(() => {});
  const receive: typeof working.receive = (services) =>
    tries.push(rig.clock.now()) < 4 ? Promise.reject(new Error("The share is gone.")) : working.receive(services);
  await rig.deploy({ location: { endpoint: { ...working, receive } } });
  expect(rig.node.status().locations).toMatchObject([
    { name: "Inbox", state: "failing", reason: "The share is gone." },
  ]);
  await rig.clock.run(minute);
  expect(tries.map((at) => at - tries[0])).toEqual([0, 250, 750, 1_750]);
  expect(rig.node.status().locations).toEqual([{ name: "Inbox", state: "receiving" }]);
});

test("a location whose login is refused tries too seldom to lock the account", async () => {
  const rig = await Rig.open();
  let tries = 0;
  const receive = () => (tries++, Promise.reject(new WaybillError("ftp.login-refused", { message: "No." })));
  await rig.deploy({ location: { endpoint: { ...receiver(() => {}), receive } } });
  await rig.clock.run(2 * minute);
  expect([tries, rig.node.status().locations[0].reason]).toEqual([2, expect.stringContaining("no login is tried")]);
});

test("a polling location runs on one node, and moves to another when that one stops", async () => {
  const rig = await Rig.open();
  await rig.deploy({ location: { endpoint: receiver(() => {}, true) } });
  const second = await rig.addNode();
  await rig.clock.run(5_000);
  expect([rig.node, second].map((node) => node.status().locations[0].state)).toEqual(["receiving", "standby"]);
  await rig.clock.until(rig.node.stop());
  await rig.clock.run(1_100);
  expect(second.status().locations[0].state).toBe("receiving");
});

test("HOST-06 a node that is short of disk or memory pushes back and says why, and a backlog does not count", async () => {
  const rig = await Rig.open();
  const throttling = { uncommittedMessages: 5, memoryBytes: 1e9, freeDiskBytes: 1e6 };
  await rig.deploy({ throttling, sendPorts: [rig.port("Out", { state: "stopped" })] });
  const submitted = Array.from({ length: 50 }, () =>
    rig.inbox.submit({ message: messageOf({}), onFailure: "suspend" }),
  );
  await rig.clock.run(0, () => true);
  expect(rig.inbox.pressure()).toContain("throttling.uncommittedMessages");
  await rig.clock.until(Promise.all(submitted));

  const pressureWith = async (resources: object) => {
    Object.assign(rig.resources, resources);
    await rig.clock.run(1_100);
    return rig.inbox.pressure();
  };
  expect(await pressureWith({ freeDiskBytes: 10 })).toContain("throttling.freeDiskBytes");
  expect(await pressureWith({ freeDiskBytes: 1e9, memoryBytes: 2e9 })).toContain("throttling.memoryBytes");
  expect(await pressureWith({ memoryBytes: 1 })).toBeUndefined();
});

test("while commits fail nothing is acknowledged, and a send that ended meanwhile is recorded afterwards, not repeated", async () => {
  const rig = await Rig.open();
  let isFull = false;
  const { store } = rig;
  const full = (session: Session): Session => ({
    ...session,
    commit: (batch, turn) =>
      isFull
        ? Promise.reject(new WaybillError("store.failed", { message: "The disk is full." }))
        : session.commit(batch, turn),
  });
  rig.store = { ...store, openSession: async (id, node) => full(await store.openSession(id, node)) } satisfies Store;
  await rig.deploy({
    sendPorts: [
      rig.port("Out", { primary: transport(rig.partner("Out", ({ content }) => void (isFull = content.n === 1))) }),
    ],
  });
  await rig.submit({ n: 1 });
  await expect(rig.submit({ n: 2 })).rejects.toThrow("The disk is full.");
  expect(rig.node.status().notReady).toBe("The disk is full.");

  isFull = false;
  await rig.clock.run(2_000);
  await rig.submit({ n: 3 });
  expect([rig.numbers("Out"), await rig.instances()]).toEqual([[1, 3], []]);
});

test("F25 tracking and kept bodies are purged by age while traffic flows, and those of unfinished work are not", async () => {
  const rig = await Rig.open();
  await rig.deploy({ tracking: { keepMs: 2 * minute }, sendPorts: [rig.port("Out", { trackBodies: true })] });
  const delivered = await rig.submit({ n: 1 });
  const suspended = await rig.submit({ bad: true });
  expect(await rig.storedBody(delivered.messageId)).toBe('{"n":1}');
  for (let n = 0; n < 60; n++) {
    await rig.submit({ n });
    await rig.clock.run(10_000);
  }
  expect(await rig.history(delivered.messageId)).toEqual([]);
  await expect(rig.storedBody(delivered.messageId)).rejects.toMatchObject({ code: "instance.unknown" });
  expect(await rig.history(suspended.messageId)).toEqual(["received Inbox", "suspended Inbox"]);
  // Two events for each message of the last two minutes or so, and the suspended one's.
  expect((await rig.store.reports.books()).trackingEvents).toBeLessThanOrEqual(2 * 14 + 2);
});

test("a deployment that would strand waiting messages is refused, and a resume for a port that has gone is too", async () => {
  const rig = await Rig.open();
  const down = transport(rig.partner("Down", () => Promise.reject(new Error("Down."))));
  await rig.deploy({ sendPorts: [rig.port("Stopped", { state: "stopped" }), rig.port("Down", { primary: down })] });
  await rig.submit({ n: 1 });
  await expect(rig.deploy({})).rejects.toThrow('1 for "Stopped"');
  await rig.deploy({ sendPorts: [rig.port("Stopped")] });
  expect(await rig.operate("resume")).toMatchObject({
    done: 0,
    refused: [{ reason: expect.stringContaining('no longer has "Down"') }],
  });
});

test("an old folder does not roll back running nodes, and a sandbox and a real run never share a store", async () => {
  const rig = await Rig.open();
  await rig.deploy({});
  await rig.deploy({});
  const [old, current] = await rig.store.deployments.history();
  const start = (sandbox: boolean) =>
    deploy(rig.store, application({}), bundleNamed(old.hash), { sandbox, onStart: true });
  expect(await start(false)).toMatchObject({ version: current.version, changed: false });
  await expect(start(true)).rejects.toMatchObject({ code: "deployment.wrong-store" });
  await rig.clock.until(rig.node.stop());
  expect(await start(false)).toMatchObject({ version: 3, after: [{ release: { hash: old.hash } }] });
});
