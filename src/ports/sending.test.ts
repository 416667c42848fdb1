import { expect, test } from "vitest";
import { SendFailure } from "../adapters/index.ts";
import { sleep } from "../base/index.ts";
import { jsonPipeline, transport } from "../hosts/test-support/parts.ts";
import { Rig, type Sent } from "../hosts/test-support/rig.ts";

const minute = 60_000;
const inOrder = { by: undefined, stopOnFailure: true };
const refuse = () => {
  throw new Error("The partner is down.");
};
const minutesApart = (attempts: Sent[]) => attempts.map(({ at }) => Math.round((at - attempts[0].at) / minute));

test("PORT-08 a failed send is retried as often as its port says, under the same id, and then suspended", async () => {
  const rig = await Rig.open();
  const primary = transport(rig.partner("Out", refuse), { retry: { count: 3, intervalMs: 5 * minute } });
  await rig.deploy({ sendPorts: [rig.port("Out", { primary })] });
  await rig.submit({ n: 1 });
  expect(await rig.instances()).toMatchObject([
    { status: "waiting", reason: expect.stringMatching(/^The partner is down\. It is tried next at/) },
  ]);
  await rig.clock.run(21 * minute);
  const attempts = rig.sent("Out");
  expect(minutesApart(attempts)).toEqual([0, 5, 10, 15]);
  expect(attempts.map(({ repeat }) => repeat)).toEqual([false, true, true, true]);
  expect(new Set(attempts.map(({ deliveryId, publishedAt }) => `${deliveryId} ${publishedAt}`)).size).toBe(1);
  expect(await rig.instances()).toMatchObject([
    { status: "suspended", service: "Out", reason: "The partner is down." },
  ]);
});

test("PORT-08 a failure in the send pipeline is not retried", async () => {
  const rig = await Rig.open();
  const primary = transport(rig.partner("Out"), { retry: { count: 3, intervalMs: 0 } });
  const pipelines = {
    receive: jsonPipeline(),
    send: { name: "Broken", runsUserCode: false, send: async () => refuse() },
  };
  await rig.deploy({ sendPorts: [rig.port("Out", { primary, pipelines, backup: transport(rig.partner("Out")) })] });
  const { messageId } = await rig.submit({ n: 1 });
  expect([rig.sent("Out"), await rig.history(messageId)]).toEqual([[], ["received Inbox", "suspended Out"]]);
});

test("a partner's Retry-After lengthens the wait, and a permanent failure ends the retries", async () => {
  const rig = await Rig.open();
  const partner = rig.partner("Out", ({ repeat }) => {
    throw new SendFailure("test.no", { message: "No.", retryAfterMs: 2 * minute, permanent: repeat });
  });
  await rig.deploy({
    sendPorts: [rig.port("Out", { primary: transport(partner, { retry: { count: 9, intervalMs: 10 } }) })],
  });
  await rig.submit({ n: 1 });
  await rig.clock.run(5 * minute);
  expect(minutesApart(rig.sent("Out"))).toEqual([0, 2]);
});

test("PORT-09 the backup transport takes over with its own retries, and a resume starts from the primary", async () => {
  const rig = await Rig.open();
  const primary = transport(rig.partner("Primary", refuse), { retry: { count: 1, intervalMs: 100 } });
  const backup = transport(
    rig.partner("Backup", () => (rig.sent("Backup").length <= 3 ? refuse() : undefined)),
    { retry: { count: 2, intervalMs: 100 } },
  );
  await rig.deploy({ sendPorts: [rig.port("Out", { primary, backup })] });
  await rig.submit({ n: 1 });
  await rig.clock.run(500);
  const counts = () => ["Primary", "Backup"].map((name) => rig.sent(name).length);
  expect([counts(), await rig.instances()]).toMatchObject([[2, 3], [{ status: "suspended" }]]);
  await rig.operate("resume");
  expect([counts(), await rig.instances()]).toEqual([[4, 4], []]);
});

test("PORT-10 later messages wait while an earlier one retries", async () => {
  const rig = await Rig.open();
  const partner = rig.partner("Out", ({ content, repeat }) =>
    content.n === 2 && !repeat ? refuse() : sleep(rig.clock, 50),
  );
  await rig.deploy({
    sendPorts: [
      rig.port("Out", { ordering: inOrder, primary: transport(partner, { retry: { count: 1, intervalMs: minute } }) }),
    ],
  });
  await rig.submitEach({ n: 1 }, { n: 2 }, { n: 3 });
  await rig.clock.run(2 * minute);
  expect(rig.numbers("Out")).toEqual([1, 2, 2, 3]);
});

test("PORT-11 a message that finally fails holds up its own key and no other, and a resume starts from it", async () => {
  const rig = await Rig.open();
  const partner = rig.partner("Out", ({ content, repeat }) => (content.n === "a1" && !repeat ? refuse() : undefined));
  await rig.deploy({
    sendPorts: [rig.port("Out", { ordering: { by: "key", stopOnFailure: true }, primary: transport(partner) })],
  });
  await rig.submitEach(...["a1", "b1", "a2", "b2"].map((n) => ({ n, key: n[0] })));
  expect(rig.numbers("Out")).toEqual(["a1", "b1", "b2"]);
  expect((await rig.instances()).map(({ status }) => status)).toEqual(["suspended", "waiting"]);
  await rig.operate("resume");
  expect(rig.numbers("Out").slice(3)).toEqual(["a1", "a2"]);
});

test("PORT-12 without stopOnFailure the rest go on, and the skipped message is sent late when resumed", async () => {
  const rig = await Rig.open();
  const partner = rig.partner("Out", ({ content, repeat }) => (content.n === 1 && !repeat ? refuse() : undefined));
  await rig.deploy({
    sendPorts: [rig.port("Out", { ordering: { by: undefined, stopOnFailure: false }, primary: transport(partner) })],
  });
  await rig.submit([{ n: 1 }, { n: 2 }, { n: 3 }]);
  await rig.operate("resume");
  expect([rig.numbers("Out"), await rig.instances()]).toEqual([[1, 2, 3, 1], []]);
});

test("PORT-13 PORT-16 a dynamic port sends to each message's address, in order for each", async () => {
  const rig = await Rig.open();
  const partners = { a: rig.partner("a", () => sleep(rig.clock, minute)), b: rig.partner("b") };
  const ordering = { by: "BTS.OutboundTransportLocation", stopOnFailure: true };
  await rig.deploy({
    sendPorts: [rig.port("Out", { ordering, primary: transport((address) => partners[address as "a" | "b"]) })],
  });
  await rig.submitEach(...["a", "b", "a", "b"].map((to, n) => ({ n, "BTS.OutboundTransportLocation": to })), { n: 9 });
  expect(["a", "b"].map(rig.numbers)).toEqual([[0], [1, 3]]);
  await rig.clock.run(2 * minute);
  expect([rig.numbers("a"), await rig.instances()]).toMatchObject([[0, 2], [{ code: "send.no-address" }]]);
});

test.each([false, true])(
  "PORT-15 outside the service window messages wait, and use no retries (backup: %s)",
  async (hasBackup) => {
    const rig = await Rig.open();
    const opens = rig.clock.now() + 20 * minute;
    const schedule = { opensAt: (now: number) => Math.max(now, opens), closesAt: () => Infinity };
    const backup = hasBackup ? transport(rig.partner("Backup")) : undefined;
    await rig.deploy({
      sendPorts: [rig.port("Out", { primary: transport(rig.partner("Out"), { schedule }), backup })],
    });
    await rig.submitEach({ n: 1 }, { n: 2 });
    await rig.clock.run(21 * minute);
    expect(
      rig.sent("Out").map(({ content, at, repeat }) => [content.n, Math.round((at - opens) / 1_000), repeat]),
    ).toEqual([
      [1, 0, false],
      [2, 0, false],
    ]);
    expect(rig.sent("Backup")).toEqual([]);
  },
);

test("a partner that hangs takes its port's places and no others, and a stop frees them without using a retry", async () => {
  const rig = await Rig.open();
  const hung = rig.port("Hung", {
    concurrency: 3,
    primary: transport(rig.partner("Hung", () => new Promise(() => {}))),
  });
  await rig.deploy({ sendPorts: [hung, rig.port("Out")] });
  await rig.submit(Array.from({ length: 200 }, (_, n) => ({ n })));
  expect(["Hung", "Out"].map((name) => rig.sent(name).length)).toEqual([3, 200]);
  await rig.clock.until(rig.node.stop(), 10_000);
  expect(await rig.instances("waiting")).toHaveLength(200);
});

test("what a port has sent of its backlog is marked as sent, though the next send hangs and no other commit comes", async () => {
  const rig = await Rig.open();
  const hangAt = 10;
  const partner = rig.partner("Out", ({ content }) => sleep(rig.clock, content.n === hangAt ? minute : 1));
  await rig.deploy({ sendPorts: [rig.port("Out", { primary: transport(partner), concurrency: 1 })] });
  await rig.submit(Array.from({ length: 30 }, (_, n) => ({ n })));
  await rig.clock.run(500);
  expect([rig.sent("Out").length, (await rig.instances()).length]).toEqual([hangAt + 1, 30 - hangAt]);
  await rig.clock.run(2 * minute);
});
