import { expect, test } from "vitest";
import type { BoundOrchestration } from "../applications/index.ts";
import { everything, messageOf, transport, where } from "../hosts/test-support/parts.ts";
import { Rig } from "../hosts/test-support/rig.ts";
import { scripted, type Flow } from "../hosts/test-support/scripted-orchestration.ts";
import { collectDeployments } from "../operations/index.ts";

/** Gathers up to `size` messages of a key, or those that come a second apart, and sends their numbers. */
const gather =
  (size: number, label = "") =>
  (flow: Flow) => {
    const numbers = [flow.first.n];
    for (let next; numbers.length < size && (next = flow.next(1_000));) numbers.push(next.n);
    flow.send({ out: true, n: label + numbers.join(" ") });
  };

async function start(script: (flow: Flow) => void, more?: Partial<BoundOrchestration>) {
  const rig = await Rig.open();
  const deploy = (next: typeof script, changes?: typeof more) =>
    rig.deploy({
      orchestrations: [scripted("Gather", everything, next, changes)],
      sendPorts: [rig.port("Out", { filter: where({ out: true }) })],
    });
  await deploy(script, more);
  return { rig, deploy };
}

const named = (...names: string[]) => names.map((n) => ({ n, key: n[0] }));

test("ORC-19 ORC-22 messages with one key go to one instance, also when they are published in one commit", async () => {
  const { rig } = await start(gather(9));
  await rig.submit(named("a1", "b1", "a2"));
  await rig.submitEach(...named("b2", "a3"));
  expect(await rig.instances()).toMatchObject(
    Array(2).fill({
      status: "waiting",
      service: "Gather",
      reason: expect.stringMatching(/^Waiting. Its timer fires at \d{4}-/),
    }),
  );
  await rig.clock.run(1_500);
  expect([rig.numbers("Out").map(String).sort(), await rig.instances()]).toEqual([["a1 a2 a3", "b1 b2"], []]);
});

test("ORC-23 F12 what an instance leaves unread starts the next, in order, however long the backlog", async () => {
  const { rig, deploy } = await start(gather(7), { state: "stopped" });
  const all = Array.from({ length: 300 }, (_, n) => `a${n}`);
  await rig.submit(named(...all));
  await deploy(gather(7));
  await rig.clock.run(1_500);
  expect([rig.numbers("Out").join(" "), rig.sent("Out").length, await rig.instances()]).toEqual([
    all.join(" "),
    43,
    [],
  ]);
});

test("F13 the backlog of a stopped convoy waits, and one instance then gets it in order", async () => {
  const { rig, deploy } = await start(gather(9), { state: "stopped" });
  await rig.submitEach(...named("a1", "a2", "a3", "a4"));
  const waiting = await rig.instances();
  expect(waiting).toMatchObject(Array(4).fill({ status: "waiting", reason: "Its orchestration is stopped." }));
  await rig.operate("terminate", waiting[0].id);
  await deploy(gather(9));
  await rig.clock.run(1_500);
  expect(rig.numbers("Out")).toEqual(["a2 a3 a4"]);
});

test("ORC-43 F24 an instance finishes on the version that it started with, and new keys start the new one", async () => {
  const { rig, deploy } = await start(gather(2, "old "));
  await rig.submit(named("a1"));
  await deploy(gather(2, "new "));
  await rig.submitEach(...named("a2", "b1", "b2"));
  expect(rig.numbers("Out")).toEqual(["old a1 a2", "new b1 b2"]);
  await rig.submit(named("c1"));
  await expect(rig.deploy({})).rejects.toThrow('1 for "Gather"');
});

test("a bundle is kept for as long as an instance runs it, however many deployments follow", async () => {
  const patient = (label: string) => (flow: Flow) => flow.send({ out: true, n: `${label} ${flow.next(86_400_000).n}` });
  const { rig, deploy } = await start(patient("old"));
  const { hash } = await rig.store.deployments.current();
  const isKept = async () => (await rig.store.deployments.files(hash)).size > 0;
  await rig.submit(named("a1"));
  for (let count = 0; count < 12; count++) await deploy(patient("new"));
  await rig.clock.until(rig.node.stop());
  await rig.clock.run(2 * 3_600_000);
  rig.node = await rig.addNode();
  expect(await rig.perform(collectDeployments, {})).toEqual({ deployments: 11, bundles: 1 });
  expect(await isKept()).toBe(true);
  await rig.submit(named("a2"));
  expect(rig.numbers("Out")).toEqual(["old a2"]);
  await rig.perform(collectDeployments, {});
  expect(await isKept()).toBe(false);
});

test("PORT-05 MB-02 the instances of an unenlisted orchestration run to their end", async () => {
  const { rig, deploy } = await start(gather(9));
  await rig.submit(named("a1"));
  await deploy(gather(9), { state: "unenlisted" });
  await rig.submitEach(...named("a2"));
  await rig.clock.run(1_500);
  expect([rig.numbers("Out"), await rig.instances()]).toEqual([["a1 a2"], []]);
});

test("ORC-10 a message that was stored before the deadline wins, even if the node comes late", async () => {
  const { rig, deploy } = await start(gather(9));
  await rig.submit(named("a1"));
  await deploy(gather(9), { state: "stopped" });
  await rig.submit(named("a2"));
  await rig.clock.run(60_000);
  await deploy(gather(9));
  await rig.clock.run(1_500);
  expect(rig.numbers("Out")).toEqual(["a1 a2"]);
});

test("MB-10 a send that nothing subscribes to fails in the sender, and the others are published once", async () => {
  const { rig } = await start((flow) => {
    const results = [flow.send({ out: true, n: 1 }), flow.send({}), flow.send({ out: true, n: 2 }), flow.send({})];
    flow.send({ out: true, n: results.join(" ") });
  });
  await rig.submit(named("a1"));
  expect(rig.numbers("Out")).toEqual([1, 2, "true false true false"]);
});

test("MB-09 a message whose instance does not exist is a routing failure", async () => {
  const { rig } = await start(gather(2), { state: "unenlisted" });
  expect(await rig.submit(named("a1"), { onFailure: "refuse" })).toMatchObject({
    status: "refused",
    error: { code: "routing.no-subscriber" },
  });
  await rig.submit(named("a1"));
  expect(await rig.instances()).toMatchObject([{ status: "suspended", service: "Inbox" }]);
});

test("ORC-13 a suspended instance keeps its messages and goes on when resumed; a terminated one passes them on", async () => {
  const { rig } = await start((flow) => {
    flow.suspend();
    gather(9)(flow);
  });
  await rig.submitEach(...named("a1", "a2", "b1", "b2"));
  const [a, b] = await rig.instances("suspended");
  await rig.operate("resume", a.id);
  await rig.operate("terminate", b.id);
  await rig.operate("resume");
  await rig.clock.run(1_500);
  expect([rig.numbers("Out"), await rig.instances()]).toEqual([["a1 a2", "b2"], []]);
});

test("ORC-03 F16 a reply finds its instance behind any backlog, and a request that fails is not left to be sent again", async () => {
  const rig = await Rig.open();
  const partner = rig.partner("Service", ({ content }) =>
    content.n === "b1" ? Promise.reject(new Error("Down.")) : messageOf({ n: "reply" }),
  );
  const script = (flow: Flow) => {
    const reply = flow.ask({ ask: true, n: flow.first.n });
    let count = 0;
    while (flow.next(1_000)) count++;
    flow.send({ out: true, n: `${reply?.n ?? "failed"} ${count}` });
  };
  await rig.deploy({
    orchestrations: [scripted("Ask", everything, script)],
    sendPorts: [
      rig.port("Service", {
        filter: where({ ask: true }),
        twoWay: true,
        primary: transport(partner, { retry: { count: 3, intervalMs: 10 } }),
      }),
      rig.port("Out", { filter: where({ out: true }) }),
    ],
  });
  await rig.submit(named("b1", ...Array.from({ length: 200 }, (_, n) => `a${n}`)));
  await rig.clock.run(2_000);
  expect([rig.numbers("Out").map(String).sort(), rig.sent("Service").length, await rig.instances()]).toEqual([
    ["failed 0", "reply 199"],
    5,
    [],
  ]);
});

test("a message that breaks the first step is suspended alone, and is offered to that orchestration alone when resumed", async () => {
  const rig = await Rig.open();
  let isBroken = true;
  const script = (flow: Flow) => (isBroken && flow.first.n === "a1" ? JSON.parse("{") : gather(1)(flow));
  await rig.deploy({
    orchestrations: [scripted("Gather", everything, script)],
    sendPorts: [rig.port("Out", { filter: where({ out: true }) }), rig.port("Audit")],
  });
  await rig.submit(named("a1", "a2"));
  expect([rig.numbers("Out"), await rig.instances()]).toMatchObject([
    ["a2"],
    [{ status: "suspended", service: "Gather" }],
  ]);
  isBroken = false;
  await rig.operate("resume");
  expect(["Out", "Audit"].map(rig.numbers)).toEqual([
    ["a2", "a1"],
    ["a1", "a2"],
  ]);
});

test("an orchestration never has more live instances than its cap", async () => {
  const { rig } = await start(gather(9), { maxInstances: 2 });
  await rig.submit(named("a1", "b1", "c1", "d1", "e1", "e2"));
  const held = (await rig.instances()).filter(({ reason }) => reason?.includes("maxInstances"));
  expect(held).toHaveLength(4);
  await rig.clock.run(5_000);
  const [first] = rig.sent("Out");
  expect(rig.sent("Out").map(({ content, at }) => `${content.n} at ${Math.round((at - first.at) / 1_000)}`)).toEqual([
    "a1 at 0",
    "b1 at 0",
    "c1 at 1",
    "d1 at 1",
    "e1 e2 at 2",
  ]);
});

test("a large message that an instance holds lasts as long as the instance, and tracking links the two", async () => {
  const { rig } = await start((flow) => void flow.next());
  const { messageId } = await rig.submit({ n: "a1", key: "a", filler: "x".repeat(600_000) });
  await rig.clock.run(5_000);
  const [instance] = await rig.instances();
  expect((await rig.store.reports.events(messageId)).at(-1)).toMatchObject({
    kind: "taken",
    detail: { by: instance.messageId },
  });
  await rig.submit(named("a2"));
  expect([await rig.history(instance.messageId), await rig.instances()]).toEqual([
    ["stepped Gather", "completed Gather"],
    [],
  ]);
});
