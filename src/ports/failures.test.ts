import { expect, test } from "vitest";
import { WaybillError } from "../base/index.ts";
import { asItIs, jsonPipeline, sender, transport, where } from "../hosts/test-support/parts.ts";
import { Rig } from "../hosts/test-support/rig.ts";
import { mainBody, type Message } from "../messages/index.ts";
import { parseElement } from "../xml/index.ts";

const failedMessages = where({ "ErrorReport.ErrorType": "FailedMessage" });
const promotedOf = ({ context }: Message) => Object.fromEntries(context.promoted);
const failing = (rig: Rig, count = 0) =>
  transport(
    rig.partner("Down", () => {
      throw new Error("It said <no> & \u0001left.");
    }),
    { retry: { count, intervalMs: 10 } },
  );

test("ERR-01 ERR-02 ERR-03 a failed input is suspended as it came, again if the cause remains, and processed when it has gone", async () => {
  const rig = await Rig.open();
  let isStrict = true;
  await rig.deploy({
    location: { pipelines: { receive: jsonPipeline({ isStrict: () => isStrict }), send: asItIs } },
    sendPorts: [rig.port("Out")],
  });
  const { messageId } = await rig.submit({ n: 1, bad: true, "BTS.SuspendAsNonResumable": true });
  const before = await rig.instances();
  await rig.operate("resume");
  expect(await rig.instances()).toEqual(before);
  expect(JSON.parse(await rig.storedBody(messageId))).toMatchObject({ n: 1, bad: true });

  isStrict = false;
  await rig.operate("resume");
  expect(rig.numbers("Out")).toEqual([1]);
  expect((await rig.history(messageId)).map((line) => line.split(" ")[0]).join(" ")).toBe(
    "received suspended resumed suspended resumed reprocessed split",
  );
});

test("ERR-04 a terminated message is gone, and tracking names who ended it", async () => {
  const rig = await Rig.open();
  await rig.deploy({});
  const { messageId } = await rig.submit({ n: 1 });
  await rig.operate("terminate", messageId);
  expect(await rig.instances()).toEqual([]);
  expect((await rig.store.reports.events(messageId)).at(-1)).toMatchObject({
    kind: "terminated",
    detail: { by: "tester" },
  });
});

test("ADP-17 a message that is refused leaves nothing behind, and one that its adapter faulted is not piped", async () => {
  const rig = await Rig.open();
  await rig.deploy({ sendPorts: [rig.port("Out")] });
  expect(await rig.submit({ bad: true }, { onFailure: "refuse" })).toMatchObject({
    status: "refused",
    error: { code: "test.bad" },
  });
  await rig.submit({ n: 1 }, { fault: new WaybillError("file.empty", { message: "Empty." }) });
  expect([rig.sent("Out"), await rig.instances()]).toMatchObject([[], [{ code: "file.empty" }]]);
});

test("ERR-05 ERR-06 ERR-07 ERR-08 an inbound failure is published as an error message, which ordinary subscribers do not get", async () => {
  const rig = await Rig.open();
  const sendPorts = [
    rig.port("Out", { filter: where({ region: "EU" }) }),
    rig.port("Errors", { filter: failedMessages }),
  ];
  await rig.deploy({ port: { routeFailedMessages: true }, sendPorts });
  const { messageId } = await rig.submit({ n: 1, region: "AS", "BTS.MessageType": "urn:a#Order" });
  await rig.submit([{ n: 2, region: "EU" }, { bad: true }]);

  const [unrouted, batch] = rig.sent("Errors");
  expect(promotedOf(unrouted.message)).toEqual({
    "ErrorReport.ErrorType": "FailedMessage",
    "ErrorReport.FailureCode": "0xc0c01680",
    "ErrorReport.FailureCategory": 0,
    "ErrorReport.FailureTime": expect.stringMatching(/^2030-01-01T.*\.\d{7}Z$/),
    "ErrorReport.FailureMessageID": messageId,
    "ErrorReport.FailureInstanceID": `${messageId}.1`,
    "ErrorReport.FailureAdapter": "TEST",
    "ErrorReport.MessageType": "urn:a#Order",
    "ErrorReport.RoutingFailureReportID": expect.any(String),
    "ErrorReport.ReceivePortName": "In",
    "ErrorReport.InboundTransportLocation": "test://in",
  });
  expect(unrouted.message.context.written.get("region")).toBe("AS");
  expect(unrouted.message.context.written.get("ErrorReport.Description")).toMatch(/^Nothing subscribes/);
  expect([batch.content, rig.sent("Out"), await rig.instances()]).toEqual([
    [{ n: 2, region: "EU" }, { bad: true }],
    [],
    [],
  ]);
});

test("ERR-08 ERR-09 a send failure makes one error message, after its last retry", async () => {
  const rig = await Rig.open();
  await rig.deploy({
    sendPorts: [
      rig.port("Out", { primary: failing(rig, 2), routeFailedMessages: true }),
      rig.port("Errors", { filter: failedMessages }),
    ],
  });
  await rig.submit({ n: 1 });
  await rig.clock.run(1_000);
  expect([rig.sent("Down").length, rig.numbers("Errors"), await rig.instances()]).toEqual([3, [1], []]);
  const promoted = promotedOf(rig.sent("Errors")[0].message);
  expect(promoted).toMatchObject({
    "ErrorReport.SendPortName": "Out",
    "ErrorReport.OutboundTransportLocation": "test://Down",
  });
  expect(promoted).not.toHaveProperty(["ErrorReport.ReceivePortName"]);
});

test("ERR-09 the original is suspended if nothing takes its error message, and an error message does not go round for ever", async () => {
  const rig = await Rig.open();
  const out = rig.port("Out", { primary: failing(rig), routeFailedMessages: true });
  await rig.deploy({ sendPorts: [out] });
  await rig.submit({ n: 1 });
  await rig.deploy({ sendPorts: [out, { ...out, name: "Errors", filter: failedMessages }] });
  await rig.submit({ n: 2 });
  expect([rig.numbers("Down"), await rig.instances()]).toMatchObject([
    [1, 2, 2, 2],
    [{ service: "Out" }, { service: "Errors" }],
  ]);
});

test("ERR-10 ERR-11 ERR-12 a send that asks for it publishes an ACK or a NACK", async () => {
  const rig = await Rig.open();
  const notices: Message[] = [];
  const filter = [[{ property: "BTS.AckType", operator: "exists", type: "text", value: "" } as const]];
  const listener = rig.port("Notices", {
    filter,
    primary: transport(sender(async ({ message }) => void notices.push(message))),
  });
  await rig.deploy({ sendPorts: [rig.port("Good"), rig.port("Bad", { primary: failing(rig) }), listener] });
  await rig.submit({ n: 1 });
  const { messageId } = await rig.submit({ n: 2, "BTS.AckRequired": true });

  const [ack, nack] = ["ACK", "NACK"].map((type) =>
    notices.find(({ context }) => context.read("BTS.AckType") === type)!,
  );
  expect(notices).toHaveLength(2);
  expect(promotedOf(ack)).toEqual({
    "BTS.AckType": "ACK",
    "BTS.AckID": messageId,
    "BTS.AckOwnerID": `${messageId}.1`,
    "BTS.AckSendPortID": expect.any(String),
    "BTS.AckSendPortName": "Good",
    "BTS.AckOutboundTransportLocation": "test://Good",
    "BTS.AckReceivePortID": expect.any(String),
    "BTS.AckReceivePortName": "In",
    "BTS.AckInboundTransportLocation": "test://in",
  });
  expect(promotedOf(nack)).toMatchObject({
    "BTS.AckSendPortName": "Bad",
    "BTS.AckFailureCode": expect.stringMatching(/^0x[\da-f]{8}$/),
  });
  const detail = parseElement(mainBody(nack).bytes!).child("Body")!.child("Fault")!.child("detail")!.child("NACK")!;
  expect(detail.namespace).toBe("http://schema.microsoft.com/BizTalk/2003/NACKMessage.xsd");
  expect(detail.child("ErrorDescription")!.text).toBe("It said <no> &  left.");
});
