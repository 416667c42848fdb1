import { expect, test } from "vitest";
import type { ReceiveServices } from "../adapters/index.ts";
import { WaybillError } from "../base/index.ts";
import { listAlerts, listIncidents, searchMessages, startReporting } from "../operations/index.ts";
import type { Condition } from "../tracking/index.ts";
import * as parts from "./test-support/parts.ts";
import { Rig, type Layout } from "./test-support/rig.ts";

const minute = 60_000;
const at = (name: string) => ({ name, services: [name] });

async function watching(condition: Condition, layout: (rig: Rig) => Layout) {
  const rig = await Rig.open();
  const deploy = ({ sendPorts = [], ...rest }: Layout) =>
    rig.deploy({
      alerts: [{ name: "Trouble", condition, notify: [{ port: "OnCall" }] }],
      sendPorts: [...sendPorts, rig.port("OnCall", { filter: [] })],
      ...rest,
    });
  await deploy(layout(rig));
  return { rig, deploy, told: () => rig.sent("OnCall").map(({ content }) => content.text) };
}

function failing(rig: Rig, name: string, isDown: () => boolean) {
  const partner = rig.partner(name, () => {
    if (isDown()) throw new WaybillError("http.status", { message: "It answered 500 to the secret." });
  });
  return parts.sendPort(name, parts.transport(partner));
}

test("suspensions are told once, however many follow and whichever node watches, and once more when they are gone", async () => {
  let isDown = true;
  const { rig, told } = await watching({ kind: "suspended", atLeast: 1 }, (its) => ({
    sendPorts: [failing(its, "Billing", () => isDown)],
  }));
  await rig.submit({ n: 1 });
  await rig.clock.run(6_000);
  const raised = "Trouble. 1 message is suspended at Billing: http.status.";
  expect(told()).toEqual([raised]);
  expect((await rig.perform(listAlerts, {}, "reader")).items).toMatchObject([{ status: "raised", open: 1 }]);

  await rig.submitEach({ n: 2 }, { n: 3 });
  await rig.addNode({ name: "second" });
  await rig.clock.run(11_000);
  await rig.clock.until(rig.node.stop());
  // As if the first node had died between publishing the notice and noting that it had.
  await rig.store.database.query("UPDATE incidents SET told = 'nothing'");
  await rig.clock.run(11_000);
  expect(told()).toEqual([raised]);

  isDown = false;
  await rig.operate("resume");
  await rig.clock.run(minute);
  expect(told()).toEqual([raised, expect.stringMatching(/^Cleared: Trouble\. It is over, after \d+ s\./)]);
  const { items } = await rig.perform(listIncidents, {}, "reader");
  expect(items).toMatchObject([{ alert: "Trouble", subject: "Billing", clearedAt: expect.any(String) }]);
  expect((await rig.perform(searchMessages, { key: items[0]!.id })).items).toMatchObject([
    { destinations: ["OnCall"] },
    { status: "completed" },
  ]);

  isDown = true;
  await rig.submit({ n: 4 });
  await rig.clock.run(6_000);
  expect(told()).toHaveLength(3);
});

test("a backlog is told when it is large and old enough, and does not flap at its limit", async () => {
  const stopped = (rig: Rig) => ({ sendPorts: [rig.port("Out", { state: "stopped" })] });
  const { rig, deploy, told } = await watching(
    { kind: "backlog", at: at("Out"), atLeast: 4, olderThanMs: minute },
    stopped,
  );
  await rig.submitEach({ n: 1 }, { n: 2 }, { n: 3 }, { n: 4 });
  await rig.clock.run(50_000);
  expect(told()).toEqual([]);
  await rig.clock.run(20_000);
  expect(told()).toEqual([expect.stringMatching(/4 messages are waiting for Out, the oldest for 6\d s/)]);
  await rig.operate("terminate", (await rig.instances())[0]!.id);
  await rig.clock.run(minute);
  expect(told()).toHaveLength(1);
  await deploy({ sendPorts: [rig.port("Out")] });
  await rig.clock.run(10_000);
  expect(told()[1]).toMatch(/^Cleared/);
});

test("silence is told only when traffic was due, and ends with a message", async () => {
  let isDue = false;
  const { rig, told } = await watching(
    { kind: "silence", at: at("Inbox"), forMs: minute, isDue: () => isDue },
    (its) => ({
      sendPorts: [its.port("Out")],
    }),
  );
  await rig.clock.run(2 * minute);
  await rig.submit({ n: 1 });
  isDue = true;
  await rig.clock.run(50_000);
  expect(told()).toEqual([]);
  await rig.clock.run(20_000);
  isDue = false;
  await rig.clock.run(minute);
  expect(told()).toEqual([expect.stringContaining("Inbox has had no message for")]);
  await rig.submit({ n: 2 });
  await rig.clock.run(6_000);
  expect(told()[1]).toMatch(/^Cleared/);
});

test("F18 a location whose polls have stopped is told of, though it says that it is receiving", async () => {
  let poller!: ReceiveServices;
  const endpoint = parts.receiver((services) => void (poller = services), true);
  const { rig, deploy, told } = await watching({ kind: "noPolls", forMs: minute }, () => ({ location: { endpoint } }));
  const { node, store, clock } = rig;
  const stopReporting = await startReporting({
    name: "a",
    hosts: [],
    consoleUrl: "",
    node,
    database: store.database,
    clock,
  });
  for (let polls = 0; polls < 4; polls++) {
    poller.polled();
    await clock.run(30_000);
  }
  expect(told()).toEqual([]);
  await clock.run(40_000);
  expect(node.status().locations).toMatchObject([{ state: "receiving" }]);
  expect(told()).toEqual([expect.stringContaining("Inbox has had no good poll for")]);
  poller.polled();
  await clock.run(10_000);
  await deploy({ location: { endpoint, enabled: false } });
  await clock.run(3 * minute);
  expect(told()).toEqual([expect.any(String), expect.stringMatching(/^Cleared/)]);
  await stopReporting();
});

test("an alert that is removed ends its incident in silence", async () => {
  const layout = (rig: Rig) => ({ sendPorts: [failing(rig, "Billing", () => true)] });
  const { rig, deploy, told } = await watching({ kind: "suspended", atLeast: 1 }, layout);
  await rig.submit({ n: 1 });
  await rig.clock.run(6_000);
  await deploy({ ...layout(rig), alerts: [] });
  await rig.clock.run(6_000);
  expect(told()).toHaveLength(1);
  expect((await rig.perform(listAlerts, {})).items).toEqual([]);
  expect((await rig.perform(listIncidents, { status: "open" })).items).toEqual([]);
});
