import { expect, test } from "vitest";
import { sleep } from "../base/index.ts";
import { everything, jsonPipeline, messageOf, transport, where, asItIs } from "../hosts/test-support/parts.ts";
import { Rig } from "../hosts/test-support/rig.ts";
import { Context } from "../messages/index.ts";
import { showMessage } from "../operations/index.ts";
import { guidOf } from "./port-properties.ts";

test("MB-01 a message goes to every subscription that it matches, once each, and every hop is tracked", async () => {
  const rig = await Rig.open();
  const twice = [...where({ region: "EU" }), ...everything];
  await rig.deploy({
    sendPorts: [
      rig.port("Europe", { filter: where({ region: "eu" }) }),
      rig.port("Asia", { filter: where({ region: "AS" }) }),
      rig.port("All", { filter: twice }),
    ],
  });
  const { messageId } = await rig.submit({ n: 1, region: "EU" });
  expect(["Europe", "Asia", "All"].map(rig.numbers)).toEqual([[1], [], [1]]);
  expect(await rig.history(messageId)).toEqual(["received Inbox", "sent Europe", "sent All"]);
  expect(await rig.store.reports.message(messageId)).toBeUndefined();
});

test("CTX-12 the engine promotes the port and the transport, and only writes the location", async () => {
  const rig = await Rig.open();
  await rig.deploy({ sendPorts: [rig.port("Out")] });
  const { messageId } = await rig.submit({ n: 1 }, { traceparent: "00-abc-def-01" });
  const [{ message, traceparent }] = rig.sent("Out");
  expect(Object.fromEntries(message.context.promoted)).toEqual({
    n: 1,
    "BTS.ReceivePortName": "In",
    "BTS.ReceivePortID": expect.stringMatching(/^\{[\dA-F-]{36}\}$/),
    "BTS.InboundTransportLocation": "test://in",
    "BTS.InboundTransportType": "TEST",
  });
  expect(Object.fromEntries(message.context.written)).toMatchObject({
    "BTS.ReceiveLocationName": "Inbox",
    "BTS.MessageID": messageId,
  });
  expect(traceparent).toBe("00-abc-def-01");
});

test("MB-08 a port gets what is addressed to it whatever its filter, and without one nothing else", async () => {
  const rig = await Rig.open();
  await rig.deploy({
    sendPorts: [rig.port("Bound", { filter: [] }), rig.port("Picky", { filter: where({ Region: "EU" }) })],
  });
  const to = (port: string, n: number) => ({ n, "BTS.SPTransportID": guidOf("transport", port) });
  await rig.submitEach({ n: 1 }, to("Bound", 2), to("Picky", 3));
  expect(["Bound", "Picky"].map(rig.numbers)).toEqual([[2], [3]]);
});

test("MB-09 a message that matches nothing is suspended with a report, and is routed afresh when resumed", async () => {
  const rig = await Rig.open();
  await rig.deploy({ sendPorts: [rig.port("Out", { filter: where({ region: "EU" }) })] });
  const { messageId, status } = await rig.submit({ n: 1, region: "AS" });
  expect(status).toBe("failed");
  await rig.operate("resume");
  const { instances } = await rig.perform(showMessage, { id: messageId });
  expect(instances).toMatchObject([
    {
      status: "suspended",
      service: "Inbox",
      code: "routing.no-subscriber",
      routingFailureReport: { promoted: { region: "AS" } },
    },
  ]);

  await rig.deploy({ sendPorts: [rig.port("Out")] });
  await rig.operate("resume");
  expect([rig.numbers("Out"), await rig.instances()]).toEqual([[1], []]);
});

test("MB-11 the backlog of a higher priority goes first, but one whose partner hangs holds up nobody", async () => {
  const rig = await Rig.open();
  const slow = (name: string, ms: number) => transport(rig.partner(name, () => sleep(rig.clock, ms)));
  const ports = (state: "stopped" | "started") => [
    rig.port("Low", { state, priority: 9, concurrency: 1, primary: slow("Low", 5) }),
    rig.port("High", { state, priority: 2, concurrency: 1, primary: slow("High", 5) }),
    rig.port("Hung", { state, priority: 1, concurrency: 1, primary: slow("Hung", 1e9) }),
  ];
  await rig.deploy({ sendPorts: ports("stopped") });
  await rig.submit(Array.from({ length: 40 }, (_, n) => ({ n })));
  await rig.deploy({ sendPorts: ports("started") });
  await rig.clock.run(5_000);
  expect(["Hung", "High", "Low"].map((name) => rig.sent(name).length)).toEqual([1, 40, 40]);
  // The last few of High are out of the store, and in hand, by the time that Low starts.
  expect(rig.sent("Low")[0].at).toBeGreaterThanOrEqual(rig.sent("High")[34].at);
});

test("PORT-05 PORT-06 an unenlisted port gets nothing, and a stopped one keeps its messages until it starts", async () => {
  const rig = await Rig.open();
  await rig.deploy({
    sendPorts: [rig.port("Stopped", { state: "stopped" }), rig.port("Off", { state: "unenlisted" })],
  });
  await rig.submitEach({ n: 1 }, { n: 2 }, { n: 3 });
  expect((await rig.operate("resume")).done).toBe(0);
  const waiting = await rig.instances();
  expect(waiting.map(({ status, service }) => `${status} ${service}`)).toEqual(Array(3).fill("waiting Stopped"));

  await rig.operate("resume", waiting[1].id);
  expect(rig.numbers("Stopped")).toEqual([2]);
  await rig.deploy({ sendPorts: [rig.port("Stopped"), rig.port("Off")] });
  expect(["Stopped", "Off"].map(rig.numbers)).toEqual([[2, 1, 3], []]);
});

test("PORT-07 a group gives a message to each enlisted member, and again to one whose own filter matches", async () => {
  const rig = await Rig.open();
  const sendPorts = [rig.port("A", { filter: [] }), rig.port("B"), rig.port("C", { state: "unenlisted" })];
  const group = { name: "G", filter: everything, members: ["A", "B", "C"] };
  await rig.deploy({ sendPorts, sendPortGroups: [{ ...group, state: "stopped" }] });
  await rig.submit({ n: 1 });
  expect(["A", "B"].map(rig.numbers)).toEqual([[], [1]]);
  await rig.deploy({ sendPorts, sendPortGroups: [{ ...group, state: "started" }] });
  await rig.submit({ n: 2 });
  expect(["A", "B", "C"].map(rig.numbers)).toEqual([[1, 2], [1, 1, 2, 2], []]);
  expect(new Set(rig.sent("B").map(({ deliveryId }) => deliveryId)).size).toBe(4);
});

test("PORT-10 an ordered port keeps its order across a group that is stopped", async () => {
  const rig = await Rig.open();
  const sendPorts = [
    rig.port("Out", { filter: where({ own: true }), ordering: { by: undefined, stopOnFailure: true } }),
  ];
  const group = { name: "G", filter: where({ own: false }), members: ["Out"] };
  await rig.deploy({ sendPorts, sendPortGroups: [{ ...group, state: "stopped" }] });
  await rig.submit([true, false, true].map((own, n) => ({ own, n })));
  await rig.clock.run(3_000);
  expect(rig.numbers("Out")).toEqual([0]);
  await rig.deploy({ sendPorts, sendPortGroups: [{ ...group, state: "started" }] });
  expect(rig.numbers("Out")).toEqual([0, 1, 2]);
});

test("MSG-05 the documents of one input have their own ids, one interchange id and their numbers", async () => {
  const rig = await Rig.open();
  await rig.deploy({ sendPorts: [rig.port("Out")] });
  const { messageId } = await rig.submit([{ n: 1 }, { n: 2 }]);
  const read = (key: string) => rig.sent("Out").map(({ message }) => message.context.read(key));
  expect(new Set([messageId, ...read("BTS.MessageID")]).size).toBe(3);
  expect([read("BTS.InterchangeID"), read("BTS.InterchangeSequenceNumber")]).toEqual([
    [messageId, messageId],
    [1, 2],
  ]);
});

test.each([3, 1_300])(
  "PIPE-15 of %i documents none is published if one fails, and the input is suspended once",
  async (count) => {
    const rig = await Rig.open();
    let isStrict = true;
    const pipelines = { receive: jsonPipeline({ isStrict: () => isStrict }), send: asItIs };
    await rig.deploy({
      location: { pipelines },
      sendPorts: [rig.port("Out", { ordering: { by: undefined, stopOnFailure: true } })],
    });
    const numbers = Array.from({ length: count }, (_, n) => n);
    await rig.submit(numbers.map((n) => ({ n, bad: n === count - 1 })));
    expect([rig.numbers("Out"), await rig.instances()]).toMatchObject([
      [],
      [{ status: "suspended", reason: "The document is bad." }],
    ]);

    isStrict = false;
    await rig.operate("resume");
    expect([rig.numbers("Out"), await rig.instances()]).toEqual([numbers, []]);
  },
);

test.each([4, 1_300])(
  "PIPE-16 of %i recoverable documents, each that fails or matches nothing is suspended alone",
  async (count) => {
    const rig = await Rig.open();
    let isStrict = true;
    const location = {
      pipelines: { receive: jsonPipeline({ recoverable: true, isStrict: () => isStrict }), send: asItIs },
    };
    await rig.deploy({ location, sendPorts: [rig.port("Out", { filter: where({ wanted: true }) })] });
    await rig.submit(Array.from({ length: count }, (_, n) => ({ n, bad: n === 1, wanted: n !== 2 })));
    expect(rig.sent("Out")).toHaveLength(count - 2);
    expect((await rig.instances()).map(({ code }) => code)).toEqual(["test.bad", "routing.no-subscriber"]);

    isStrict = false;
    await rig.deploy({ location, sendPorts: [rig.port("Out")] });
    await rig.operate("resume");
    const resumed = rig
      .sent("Out")
      .slice(-2)
      .map(({ content, message }) => [content.n, message.context.read("BTS.InterchangeSequenceNumber")]);
    expect(resumed).toEqual(
      expect.arrayContaining([
        [1, 2],
        [2, 3],
      ]),
    );
  },
);

test("a large body is staged, shared by its subscribers, and swept after the last", async () => {
  const rig = await Rig.open();
  await rig.deploy({ sendPorts: [rig.port("A"), rig.port("B", { state: "stopped" })] });
  const filler = "x".repeat(3_000_000);
  await rig.submit({ n: 1, filler });
  await rig.clock.run(5_000);
  await rig.deploy({ sendPorts: [rig.port("A"), rig.port("B")] });
  expect(["A", "B"].map((name) => rig.sent(name)[0].content.filler === filler)).toEqual([true, true]);
  await rig.clock.run(5_000);
  const { id } = rig.sent("A")[0].message.parts[0].body as unknown as { id: string };
  expect(await rig.store.bodies.readChunk(id, 0)).toBeUndefined();
});

test("a repeat of a receipt is acknowledged, and not published again", async () => {
  const rig = await Rig.open();
  await rig.deploy({ sendPorts: [rig.port("Out")] });
  const receipt = { key: "k", keepMs: 60_000 };
  const first = await rig.submit({ n: 1 }, { receipt });
  expect(await rig.submit({ n: 1 }, { receipt })).toEqual({ status: "repeat", messageId: first.messageId });
  rig.inbox.forget("k");
  await rig.submit({ n: 2 }, { receipt });
  expect(rig.numbers("Out")).toEqual([1, 2]);
});

test.each([true, false])("HOST-04 the sender's identity is kept only by a trusted host (%s)", async (trusted) => {
  const rig = await Rig.open();
  await rig.deploy({ hosts: [{ name: "default", isolated: false, trusted }], sendPorts: [rig.port("Out")] });
  await rig.submit(
    {},
    { message: messageOf({}, new Context().write("BTS.WindowsUser", "acme").write("BTS.SourcePartyID", "p1")) },
  );
  const { context } = rig.sent("Out")[0].message;
  expect([context.read("BTS.WindowsUser"), context.read("BTS.SourcePartyID")]).toEqual(
    trusted ? ["acme", "p1"] : [undefined, "s-1-5-7"],
  );
});

test("CTX-10 a sensitive property is never shown", async () => {
  const rig = await Rig.open();
  await rig.deploy({ sensitiveProperties: new Set(["Pin"]), sendPorts: [rig.port("Out", { state: "stopped" })] });
  const context = new Context().write("Pin", "s3cret").write("HTTP.Password", "s3cret").write("Note", "plain");
  const { messageId } = await rig.submit({}, { message: messageOf({}, context) });
  const shown = JSON.stringify(await rig.perform(showMessage, { id: messageId }));
  expect([shown.includes("plain"), shown.includes("s3cret")]).toEqual([true, false]);
});
