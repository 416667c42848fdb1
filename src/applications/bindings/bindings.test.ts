import { join } from "node:path";
import { expect, test } from "vitest";
import { escapeText } from "../../xml/index.ts";
import { bindingsText, filter, propertySchema, receivePort, sendPort, transport } from "../test-support/bindings.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { applicationOf, containing, load } from "../test-support/loading.ts";
import { projectText, utf16 } from "../test-support/memory-sources.ts";

const project = {
  "Schemas/Acme.btproj": projectText("Acme.Props", ["Props.xsd"]),
  "Schemas/Props.xsd": propertySchema,
};
const sending = (body, attributes?) => ({ "b.xml": bindingsText({ sendPorts: [sendPort("P", body, attributes)] }) });
const receiving = (options) => ({ "b.xml": bindingsText({ receivePorts: [receivePort("R", options)] }) });

test("a send port keeps its transports, retries, order, priority, tracking and host", async () => {
  const primary = transport({
    type: "HTTP",
    address: "http://127.0.0.1:9/a",
    rest: `<RetryCount>7</RetryCount><RetryInterval>2</RetryInterval><SendHandler Name="Sending" HostTrusted="true"/>`,
  });
  const rest = `<Tracking>136</Tracking><OrderedDelivery>true</OrderedDelivery><Priority>2</Priority>
    <StopSendingOnFailure>false</StopSendingOnFailure><RouteFailedMessage>true</RouteFailedMessage>
    <ApplicationName>Acme</ApplicationName>`;
  const text = sending(primary + transport({ tag: "SecondaryTransport" }) + rest)["b.xml"];
  const application = await applicationOf({ "Deploy/anything.XML": utf16(text) });
  expect(application.name).toBe("Acme");
  expect(application.hosts).toContainEqual({ name: "Sending", isolated: false, trusted: true });
  expect(application.sendPorts).toMatchObject([
    {
      state: "started",
      host: "Sending",
      priority: 2,
      trackBodies: true,
      routeFailedMessages: true,
      ordering: { by: undefined, stopOnFailure: false },
      primary: { endpoint: { address: "http://127.0.0.1:9/a" }, retry: { count: 7, intervalMs: 120_000 } },
      backup: { endpoint: { transportType: "FILE" } },
    },
  ]);
});

test("MB-07 a filter's names resolve through the project, and its constants take their types", async () => {
  const written = filter(
    [
      ["Acme.Props.Quantity", 3, "10"],
      ["BTS.ReceivePortName", 5, "say &quot;or&quot;"],
    ],
    [["ErrorReport.ErrorType", 6]],
  );
  const application = await applicationOf({ ...project, ...sending(transport({}) + written) });
  expect(application.sendPorts[0].filter).toMatchObject([
    [
      { property: "urn:props#Quantity", operator: ">", type: "number", value: 10 },
      { property: "BTS.ReceivePortName", operator: "!=", value: 'say "or"' },
    ],
    [{ property: "ErrorReport.ErrorType", operator: "exists" }],
  ]);
  expect(application.sensitiveProperties).toContain("urn:props#Pin");
});

test("MB-07 a filter may be elements, or escaped twice", async () => {
  const xml = '<Filter><Group><Statement Property="BTS.SPName" Operator="0" Value="a"/></Group></Filter>';
  for (const inner of [xml, escapeText(escapeText(xml))]) {
    const { sendPorts } = await applicationOf(sending(`${transport({})}<Filter>${inner}</Filter>`));
    expect(sendPorts[0].filter).toMatchObject([[{ property: "BTS.SPName", value: "a" }]]);
  }
});

test("PORT-13 an ordered dynamic port keeps order for each address", async () => {
  const { sendPorts } = await applicationOf(sending("<OrderedDelivery>true</OrderedDelivery>", 'IsStatic="false"'));
  expect(sendPorts[0]).toMatchObject({
    ordering: { by: "BTS.OutboundTransportLocation" },
    primary: { endpoint: expect.any(Function) },
  });
});

test("a two-way web location of 2004 takes its port's send pipeline, and its host is isolated", async () => {
  const application = await applicationOf(
    receiving({
      type: "HTTP",
      address: "/Orders/BTSHTTPReceive.dll",
      twoWay: true,
      location: '<ReceiveHandler Name="Web"><TransportType Name="HTTP" Capabilities="387"/></ReceiveHandler>',
      port: '<TransmitPipeline Name="XMLTransmit"/>',
    }),
  );
  expect(application.receivePorts[0].locations[0].pipelines.send.name).toContain("XMLTransmit");
  expect(application.hosts).toContainEqual({ name: "Web", isolated: true, trusted: false });
});

const window = (from, to, rest = "") =>
  `<ReceiveLocationServiceWindowEnabled>true</ReceiveLocationServiceWindowEnabled>
   <ReceiveLocationFromTime>${from}</ReceiveLocationFromTime><ReceiveLocationToTime>${to}</ReceiveLocationToTime>${rest}`;

test.each([
  ["in UTC", window("2000-01-01T08:00:00", "2000-01-01T09:59:59"), "2030-01-01T08:00Z"],
  ["with an offset", window("2004-01-01T08:00:00.0000000-08:00", "2004-01-01T10:00:00-08:00"), "2030-01-01T16:00Z"],
  [
    "weekly in a Windows zone",
    window(
      "2000-01-01T08:00:00",
      "2000-01-01T10:00:00",
      `<ScheduleRecurrenceType>Week</ScheduleRecurrenceType><ScheduleDaysOfWeek>Monday Friday</ScheduleDaysOfWeek>
       <ScheduleTimeZone>FLE Standard Time</ScheduleTimeZone>`,
    ),
    "2030-01-04T06:00Z",
  ],
])("PORT-14 reads a window %s", async (_, location, opens) => {
  const { schedule } = (await applicationOf(receiving({ location }))).receivePorts[0].locations[0];
  expect(schedule.opensAt(Date.UTC(2030, 0, 1))).toBe(Date.parse(opens));
  expect(schedule.closesAt(Date.parse(opens))).toBe(Date.parse(opens) + 7_200_000);
});

test("reads a send port group", async () => {
  const rest = `<DistributionListCollection><DistributionList Name="G"><SendPorts><SendPortRef Name="P"/></SendPorts>
    ${filter([["BTS.SPName", 6]])}</DistributionList></DistributionListCollection>`;
  const { sendPortGroups } = await applicationOf({ "b.xml": bindingsText({ sendPorts: [sendPort("P")], rest }) });
  expect(sendPortGroups).toMatchObject([{ name: "G", members: ["P"], filter: [[{ operator: "exists" }]] }]);
});

const service =
  '<ModuleRefCollection><ModuleRef><Services><Service Name="Acme.Flow" State="Started"/></Services></ModuleRef></ModuleRefCollection>';

test.each([
  [
    "an adapter that Waybill lacks",
    sending(transport({ type: "MSMQ" })),
    "MSMQ",
    "sendPorts: { P: { adapter: file, folder: out } }",
  ],
  ["a Windows path", sending(transport({ address: "C:\\Out\\a.xml" })), "Windows", "sendPorts: { P: { folder: out } }"],
  [
    "a placeholder with no value",
    sending(transport({ address: "${Out}" })),
    "Out is not set",
    "sendPorts: { P: { folder: out, fileName: a.xml } }",
  ],
  [
    "a property with no schema",
    sending(transport({}) + filter([["Gone.Id", 6]])),
    "Gone.Id",
    "sendPorts: { P: { filter: null } }",
  ],
  [
    "a malformed filter",
    sending(`${transport({})}<Filter>&lt;a</Filter>`),
    "malformed",
    "sendPorts: { P: { filter: BTS.SPName exists } }",
  ],
  [
    "an enlisted orchestration",
    { "b.xml": bindingsText({ rest: service }) },
    "Acme.Flow",
    "orchestrations: { Acme.Flow: { state: unenlisted } }",
  ],
])("refuses %s by name, until an overlay mends it", async (_, files, words, overlay) => {
  expect((await load(files)).problems).toEqual([expect.stringMatching(`^b.xml:\\d+:\\d+: .*${words}`)]);
  expect((await load({ ...files, "waybill.prod.yaml": overlay }, { env: "prod" })).problems).toEqual([]);
});

test("a sandbox runs any adapter and any path", async () => {
  const sendPorts = [
    sendPort("A", transport({ type: "MSMQ" })),
    sendPort("B", transport({ address: "C:\\Out\\a.xml" })),
  ];
  const { application, problems } = await load({ "b.xml": bindingsText({ sendPorts }) }, { sandbox: "sandbox" });
  expect(problems).toEqual([]);
  expect(application.sendPorts.map(({ primary }) => primary.endpoint.transportType)).toEqual(["FILE", "FILE"]);
});

test("files that agree add up, and files that conflict are refused until one is chosen", async () => {
  const file = (...sendPorts) => bindingsText({ sendPorts });
  const agreeing = { "a.xml": file(sendPort("P")), "b.xml": file(sendPort("P"), sendPort("Q")) };
  expect((await applicationOf(agreeing)).sendPorts).toHaveLength(2);

  const conflicting = { ...agreeing, "c.xml": file(sendPort("P", transport({ address: "elsewhere/a.xml" }))) };
  for (const options of [{}, { sandbox: "sandbox" }]) {
    expect(await load(conflicting, options)).toMatchObject({
      application: undefined,
      problems: containing("--bindings"),
    });
  }
  const bindings = join(scratchFolder({ "chosen.txt": file(sendPort("Z")) }), "chosen.txt");
  expect((await applicationOf(conflicting, { bindings })).sendPorts).toMatchObject([{ name: "Z" }]);
});

test.each([
  ["0", undefined],
  ["1", "drop"],
  ["2", "suspend"],
])("PORT-19 Authentication %s", async (written, expected) => {
  const { application } = await load(receiving({ port: `<Authentication>${written}</Authentication>` }));
  expect(application!.receivePorts[0].unknownSenders).toBe(expected);
});
