import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { btp } from "../../pipelines/test-support/artifacts.ts";
import { loadBundle, loadFolder } from "../load.ts";
import { bindingsText, filter, propertySchema, receivePort, sendPort, transport } from "../test-support/bindings.ts";
import { projectText } from "../test-support/memory-sources.ts";
import { odx } from "../test-support/odx.ts";
import { takeInventory } from "./inventory.ts";

const inventoryOf = (files, environment = {}) => takeInventory({ folder: scratchFolder(files), environment });
const outline = ({ interfaces }) =>
  interfaces.map(({ status, steps, blockers }) => [status, steps.map(({ name }) => name).join(" "), ...blockers]);
const from = (port: string) => filter([["BTS.ReceivePortName", 0, port]]);

test("each interface is traced from its location, and the blocker that frees most comes first", async () => {
  const inventory = await inventoryOf({
    "b.xml": bindingsText({
      receivePorts: [
        receivePort("A", { type: "MSMQ" }),
        receivePort("B", { type: "MSMQ" }),
        receivePort("C", { type: "MSMQ" }),
        receivePort("D", { address: "C:\\In\\*.xml" }),
        receivePort("E"),
      ],
      sendPorts: [
        sendPort("Sap", transport({ type: "WCF-SAP" }) + from("C")),
        sendPort("Copy", transport({}) + from("e")),
        sendPort("ByType", transport({}) + filter([["BTS.MessageType", 0, "urn:a#A"]])),
      ],
    }),
  });
  expect(outline(inventory)).toEqual([
    ["blocked", "ALocation", "Adapter MSMQ"],
    ["blocked", "BLocation", "Adapter MSMQ"],
    ["blocked", "CLocation Sap", "Adapter MSMQ", "Adapter WCF-SAP"],
    ["needs-change", "DLocation"],
    ["runs", "ByType"],
    ["runs", "ELocation Copy"],
  ]);
  expect(inventory.blockers).toMatchObject([
    { title: "Adapter MSMQ", blocks: 3, frees: 2, freesWithThoseAbove: 2, path: "b.xml", line: 9 },
    { title: "Adapter WCF-SAP", blocks: 1, frees: 0, freesWithThoseAbove: 3 },
  ]);
  expect(inventory.interfaces[0].steps[0].details).toContainEqual({ label: "Adapter", text: "MSMQ", isBlocked: true });
});

test("an orchestration that cannot run blocks its interface even while unenlisted, and one with no binding is listed", async () => {
  const inventory = await inventoryOf({
    "Flow.odx": odx({ body: "activate receive (In.Take, input); Vendor.Audit.Note(1); send (Out.Take, input);" }),
    "Loose.odx": odx({ name: "Loose" }),
    "b.xml": bindingsText({ receivePorts: [receivePort("R")], sendPorts: [sendPort("S")] }),
    "waybill.yaml": "orchestrations: { Acme.Flow: { state: unenlisted, ports: { In: R, Out: S } } }",
  });
  expect(outline(inventory)).toEqual([
    ["blocked", "RLocation Acme.Flow S", ".NET class Vendor.Audit"],
    ["needs-change", "Acme.Loose"],
  ]);
  expect(inventory.blockers).toMatchObject([{ status: "needs-code", path: "Flow.odx", frees: 1, artifacts: 1 }]);
});

test("an orchestration with no shapes begins no interface, whether or not it is listed", async () => {
  const empty = (name: string) => `module Acme { internal service ${name} { body () { /* to do */ } } }`;
  const inventory = await inventoryOf({
    "Listed.odx": empty("Listed"),
    "Loose.odx": empty("Loose"),
    "Flow.odx": odx(),
    "waybill.yaml": "orchestrations: { Acme.Listed: {} }",
  });
  expect(outline(inventory)).toEqual([["needs-change", "Acme.Flow"]]);
});

test("half-merged, broken and doubled files, and an installer, still get a whole report", async () => {
  const merged = (text: string) => `<<<<<<< HEAD\n${text}\n=======\n${text}\n>>>>>>> theirs\n`;
  const ports = (type: string) => bindingsText({ receivePorts: [receivePort("R", { type })] });
  const inventory = await inventoryOf({
    "one/Flow.odx": odx(),
    "two/Flow.odx": odx(),
    "two/Other.odx": merged(odx({ name: "Other" })),
    "two/Two.btproj": merged(projectText("Two", ["Gone.xsd"])),
    "dev.xml": ports("FILE"),
    "prod.xml": ports("MSMQ"),
    "test.xml": ports("FILE").replace("<SendPortCollection>", merged("<SendPortCollection>")),
    "Setup.msi": "",
  });
  const codes = inventory.artifacts.map(({ path, findings }) => [path, ...findings.map(({ code }) => code)].join(" "));
  expect(codes).toEqual([
    ". bindings.conflict",
    "Setup.msi package.msi",
    "dev.xml",
    "one/Flow.odx",
    "prod.xml adapter.unsupported",
    "test.xml file.merge-conflict",
    "two/Flow.odx",
    "two/Other.odx file.merge-conflict",
    "two/Two.btproj file.merge-conflict",
  ]);
  expect(outline(inventory)).toEqual([
    ["blocked", "Acme.Other", "Faults in two/Other.odx"],
    ["blocked", "RLocation", "Adapter MSMQ"],
    ["needs-change", "Acme.Flow"],
    ["needs-change", "Acme.Flow"],
  ]);
});

test("a blocker keeps the whole of a message that begins with a name in quotes", async () => {
  const schema =
    '<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:a="urn:a"><element name="A" type="a:B"/></schema>';
  const { blockers } = await inventoryOf({ "A.xsd": schema });
  expect(blockers).toMatchObject([{ title: "Faults in A.xsd", message: expect.stringMatching(/^No type "B"/) }]);
});

test("no secret is in an inventory", async () => {
  const ports = {
    A: { adapter: "http", url: "https://us:barley@a.example/hooks/juniper?key=thistle" },
    B: { adapter: "http", url: "${HOOK}" },
    C: { adapter: "amqp", url: "amqp://us:barley@mq", queue: "q" },
    D: { adapter: "odd", address: "Server=s;Password=barley" },
  };
  const inventory = await inventoryOf(
    { "waybill.yaml": JSON.stringify({ sendPorts: ports }) },
    { HOOK: "https://b.example/nettle" },
  );
  expect(JSON.stringify(inventory)).toContain("https://a.example/");
  expect(JSON.stringify(inventory)).not.toMatch(/barley|juniper|thistle|nettle/);
});

test("a project that only a binding file names is found beside the folder, and goes into the bundle", async () => {
  const port = sendPort("P", transport({}) + filter([["Shared.Quantity", 3, "5"]])).replace(
    "Microsoft.BizTalk.DefaultPipelines.PassThruTransmit",
    "Pipes.Write",
  );
  const repository = scratchFolder({
    "repo/LICENSE": "",
    "repo/app/b.xml": bindingsText({ sendPorts: [port] }),
    "repo/schemas/S.btproj": projectText("Shared", ["Properties.xsd"]),
    "repo/schemas/Properties.xsd": propertySchema,
    "repo/pipes/P.btproj": projectText("Pipes", ["Write.btp"]),
    "repo/pipes/Write.btp": btp("Transmit", {}),
    "repo/other/O.btproj": projectText("Other", ["Properties.xsd"]),
    "repo/other/Properties.xsd": propertySchema,
  });
  const { problems, bundle } = await loadFolder({ folder: join(repository, "repo/app"), environment: {} });
  expect(problems).toEqual([]);
  expect([...bundle.files.keys()].filter((path) => path.includes("other"))).toEqual([]);
  const { application } = await loadBundle(bundle, { environment: {} });
  expect(application.sendPorts[0].filter).toMatchObject([[{ property: "urn:props#Quantity" }]]);
});
