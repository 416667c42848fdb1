import { expect, test } from "vitest";
import { sleep } from "../base/index.ts";
import { messageOf, transport, where } from "../hosts/test-support/parts.ts";
import { Rig, type Sent } from "../hosts/test-support/rig.ts";
import type { Message } from "../messages/index.ts";

const service = (rig: Rig, answer: (sent: Sent) => Promise<Message> | Message) =>
  rig.port("Service", { twoWay: true, primary: transport(rig.partner("Service", answer)) });

test("PORT-17 PORT-18 CTX-13 a service's reply reaches its own caller, and other subscribers too", async () => {
  const rig = await Rig.open();
  const doubler = service(
    rig,
    async ({ content }) => (await sleep(rig.clock, 100 / Number(content.n)), messageOf({ n: Number(content.n) * 2 })),
  );
  await rig.deploy({
    port: { twoWay: true },
    sendPorts: [doubler, rig.port("Audit", { filter: where({ "BTS.SPName": "Service" }) })],
  });
  expect(await rig.request({ n: 1 })).toMatchObject({ status: "replied", reply: { n: 2 } });
  expect(await rig.request({ n: 5 })).toMatchObject({ status: "replied", reply: { n: 10 } });
  await rig.clock.run(10);
  expect([rig.numbers("Audit"), await rig.instances()]).toEqual([[2, 10], []]);
});

test("a caller times out with the message's id, and the late reply is suspended and can be routed elsewhere", async () => {
  const rig = await Rig.open();
  const slow = service(rig, async () => (await sleep(rig.clock, 5_000), messageOf({ n: 2 })));
  await rig.deploy({ port: { twoWay: true }, sendPorts: [slow] });
  expect(await rig.request({ n: 1 }, 1_000)).toMatchObject({
    status: "timeout",
    messageId: rig.sent("Service")[0].messageId,
  });
  await rig.clock.run(5_000);
  expect(await rig.instances()).toMatchObject([{ status: "suspended", code: "reply.no-caller" }]);

  await rig.deploy({
    port: { twoWay: true },
    sendPorts: [slow, rig.port("Late", { filter: where({ "BTS.SPName": "Service" }) })],
  });
  await rig.operate("resume");
  expect([rig.numbers("Late"), await rig.instances()]).toEqual([[2], []]);
});

test("a caller hears at once that the service has failed, and the request is suspended", async () => {
  const rig = await Rig.open();
  const down = service(rig, () => {
    throw new Error("Down.");
  });
  await rig.deploy({ port: { twoWay: true }, sendPorts: [down] });
  const before = rig.clock.now();
  expect(await rig.request({ n: 1 })).toMatchObject({ status: "fault" });
  await rig.clock.run(10);
  expect([rig.clock.now() - before, await rig.instances()]).toMatchObject([
    10,
    [{ service: "Service", reason: "Down." }],
  ]);
});

test("a reply that fails in its pipeline is suspended, and the request is not sent again", async () => {
  const rig = await Rig.open();
  await rig.deploy({ sendPorts: [service(rig, () => messageOf({ bad: true }))] });
  await rig.submit({ n: 1 });
  await rig.operate("resume");
  expect([rig.numbers("Service"), await rig.instances()]).toMatchObject([
    [1],
    [{ service: "Service", code: "test.bad" }],
  ]);
});

test("a caller hears at once that the reply has failed in its pipeline", async () => {
  const rig = await Rig.open();
  await rig.deploy({ port: { twoWay: true }, sendPorts: [service(rig, () => messageOf({ bad: true }))] });
  expect(await rig.request({ n: 1 })).toMatchObject({ status: "fault" });
  await rig.clock.run(10);
  expect(await rig.instances()).toMatchObject([{ service: "Service", status: "suspended", code: "test.bad" }]);
});

test("ADP-17 a loop-back request is its own reply, and is not published", async () => {
  const rig = await Rig.open();
  await rig.deploy({ port: { twoWay: true }, sendPorts: [rig.port("Out")] });
  expect(await rig.request({ n: 1 }, 1_000, { loopBack: true })).toMatchObject({ status: "replied", reply: { n: 1 } });
  await rig.clock.run(10);
  expect([rig.numbers("Out"), await rig.instances()]).toEqual([[], []]);
});

test("HOST-01 a request on one host is answered through a send on another, and waits while that one is not running", async () => {
  const rig = await Rig.open();
  await rig.deploy({
    hostsOfNode: ["default"],
    port: { twoWay: true },
    sendPorts: [{ ...service(rig, () => messageOf({ n: 2 })), host: "back" }],
  });
  expect(await rig.request({ n: 1 }, 3_000)).toMatchObject({ status: "timeout" });
  expect(await rig.instances()).toMatchObject([{ status: "waiting" }]);
  await rig.addNode({ hosts: ["back"] });
  expect(await rig.request({ n: 1 })).toMatchObject({ status: "replied", reply: { n: 2 } });
});
