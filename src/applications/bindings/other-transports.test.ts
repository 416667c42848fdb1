import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { escapeText } from "../../xml/index.ts";
import { bindingsText, receivePort, sendPort, transport } from "../test-support/bindings.ts";
import { applicationOf, load } from "../test-support/loading.ts";

test("ADP-30 an overlay points an MSMQ port at a broker, as its finding says", async () => {
  const options = "<CustomProps><serialProcessing>true</serialProcessing></CustomProps>";
  const location = `<ReceiveLocationTransportTypeData>${options}</ReceiveLocationTransportTypeData>`;
  const files = { "b.xml": bindingsText({ receivePorts: [receivePort("In", { type: "MSMQ", location })] }) };
  expect((await load(files)).problems).toEqual([expect.stringMatching(/MSMQ adapter is not supported.*adapter: amqp/)]);
  const overlay =
    "receivePorts: { In: { locations: { InLocation: { adapter: amqp, url: 'amqp://u:p@mq', queue: q } } } }";
  const { receivePorts } = await applicationOf({ ...files, "waybill.prod.yaml": overlay }, { env: "prod" });
  expect(receivePorts[0].locations[0].endpoint.address).toBe("amqp://mq/q");
  expect(receivePorts[0].locations[0].ordered).toBe(true);
});

test("a Scheduled Task's nested options reach its adapter", async () => {
  const config = `<config><Schedule xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="DaySchedule">
    <StartTime>1900-01-01T03:00:00</StartTime><Interval>1</Interval></Schedule>
    <task><XmlStringArguments><XmlString>go</XmlString></XmlStringArguments></task></config>`;
  const data = escapeText(`<CustomProps><AdapterConfig vt="8">${escapeText(config)}</AdapterConfig></CustomProps>`);
  const location = `<ReceiveLocationTransportTypeData>${data}</ReceiveLocationTransportTypeData>`;
  const { receivePorts } = await applicationOf({
    "b.xml": bindingsText({ receivePorts: [receivePort("In", { type: "Schedule", location })] }),
  });
  expect(receivePorts[0].locations[0].endpoint.address).toContain("schedule://0 3 * * *");
});

test("a port of the NULL adapter takes its messages and delivers them nowhere", async () => {
  const options = "<name>unwanted</name><logMessages>false</logMessages>";
  const port = sendPort("P", transport({ type: "nulladapter", address: "null://unwanted", options }));
  const { sendPorts } = await applicationOf({ "b.xml": bindingsText({ sendPorts: [port] }) });
  const sender = await sendPorts[0].primary.endpoint.open({});
  expect(await sender.send({})).toBeUndefined();
});

const page = readFileSync(new URL("../../../docs/adapters.md", import.meta.url), "utf8");
const [, example] = /```ts\n(\/\/ adapters\/log[^]*?)```/.exec(page)!;

test.each(["LogAdapter", "FILE", "WCF-Custom"])("a user's adapter takes over the transport type %s", async (type) => {
  const files = (options: string) => ({
    "b.xml": bindingsText({ sendPorts: [sendPort("P", transport({ type, options }))] }),
    "waybill.yaml": "adapters: { log: log.ts }",
    "log.ts": example.replace("LogAdapter", type),
  });
  const { sendPorts } = await applicationOf(files("<level>0</level>"));
  expect(sendPorts[0].primary.endpoint).toMatchObject({ address: "log://" });
  expect((await load(files("<Novel>1</Novel>"))).problems).toEqual([expect.stringContaining("option Novel is not")]);
});
