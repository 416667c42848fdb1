import { expect, test } from "vitest";
import { loadPackaging } from "../../applications/index.ts";
import { bindingsText, filter, receivePort, sendPort, transport } from "../../applications/test-support/bindings.ts";
import { projectText, utf16 } from "../../applications/test-support/memory-sources.ts";
import { odx } from "../../applications/test-support/odx.ts";
import { addApplication, exportApplication, listParties, rollBack } from "../index.ts";
import { openGroup, relay } from "../test-support/group.ts";

const of = (application: string) => `<ApplicationName>${application}</ApplicationName>`;
const sending = (name: string, folder: string, rest = "") =>
  sendPort(name, transport({ address: `${folder}/x.xml` }) + rest);
const fromPort = (name: string) => filter([["BTS.ReceivePortName", 0, name]]);

test("ADM-04 an import makes and overwrites what it names, merges locations, and can be rolled back", async () => {
  const group = await openGroup();
  await group.deploy(relay("a", { port: "priority: 1" }));
  const sendPorts = [sending("aOut", "first"), sending("Other", "other", fromPort("aIn"))];
  await group.importing(bindingsText({ sendPorts, receivePorts: [receivePort("aIn")] }));
  expect(await group.facts("address")).toEqual({
    aFolder: "a/in/*.xml",
    aInLocation: "in/*.xml",
    aOut: "first/x.xml",
    Other: "other/x.xml",
  });
  expect(Object.keys(await group.facts("filter"))).toEqual(["Other"]);
  expect(await group.exported()).not.toContain("Priority");

  const last = utf16(bindingsText({ sendPorts: [sending("aOut", "second")] }));
  await group.importing(last);
  expect(await group.facts("address")).toMatchObject({ aOut: "second/x.xml", Other: "other/x.xml" });
  expect(await group.importing(last)).toMatchObject({ items: [{ changed: false }] });
  await group.call(rollBack, {});
  expect(await group.facts("address")).toMatchObject({ aOut: "first/x.xml" });
});

test.each([
  [
    "a pipeline",
    { sendPorts: [sending("P", "out").replace("Microsoft.BizTalk.DefaultPipelines.PassThruTransmit", "Acme.Gone")] },
  ],
  ["a map", { sendPorts: [sending("P", "out", '<Transforms><Transform FullName="Acme.Gone"/></Transforms>')] }],
  ["a host", { sendPorts: [sendPort("P", transport({ rest: '<SendHandler Name="Acme.Gone"/>' }))] }],
  [
    "an orchestration, even if that is unenlisted",
    {
      rest: '<ModuleRefCollection><ModuleRef><Services><Service Name="Acme.Gone" State="Unenlisted"/></Services></ModuleRef></ModuleRefCollection>',
    },
  ],
])("ADM-05 an import that lacks %s says which, and changes nothing", async (_what, content) => {
  const group = await openGroup();
  await group.deploy(relay("a"));
  await expect(group.importing(bindingsText(content), { fileName: "Orders.xml" })).rejects.toThrow(
    /Orders\.xml:\d+[^]*Acme\.Gone/,
  );
  expect(await group.store.deployments.log()).toHaveLength(1);
});

test("ADM-05 a host has one trust level in all applications", async () => {
  const group = await openGroup();
  await group.deploy(relay("a", { more: "hosts: { Sending: { trusted: true } }" }));
  await group.call(addApplication, { name: "b" });
  const handled = sendPort("P", transport({ rest: '<SendHandler Name="Sending" HostTrusted="false"/>' }));
  await expect(group.importing(bindingsText({ sendPorts: [handled] }), { application: "b" })).rejects.toThrow(
    'Host "Sending" is trusted in only one',
  );
});

test("ADM-16 an application takes its own part of a group's file, or the whole of another application's", async () => {
  const group = await openGroup();
  for (const name of ["a", "b", "c"]) await group.call(addApplication, { name });
  const both = bindingsText({ sendPorts: [sending("A", "out", of("a")), sending("B", "out", of("b"))] });
  await group.importing(both, { application: "b" });
  await group.importing(bindingsText({ sendPorts: [sending("C", "out", of("elsewhere"))] }), { application: "c" });
  expect(await group.facts("application")).toEqual({ B: "b", C: "c" });
  await expect(group.importing(both, { application: "c" })).rejects.toThrow("bindings of a, b, and none of c");

  const faulty = bindingsText({ sendPorts: [sending("A", "out", of("a")), sending("C", "out", of("b"))] });
  await expect(group.importing(faulty, { groupLevel: true })).rejects.toThrow('"C"');
  expect(await group.facts("application")).toEqual({ B: "b", C: "c" });
  await group.importing(both, { groupLevel: true });
  expect(await group.facts("application")).toEqual({ A: "a", B: "b", C: "c" });
});

test("what is not a binding file is refused by its name", async () => {
  const group = await openGroup();
  await group.deploy(relay("a"));
  for (const text of ["", "<Order/>", "<BindingInfo>"])
    await expect(group.importing(text, { fileName: "x.xml" })).rejects.toMatchObject({ file: "x.xml" });
});

const everything = {
  "Acme.btproj": projectText("Acme", ["Flow.odx"]),
  "Flow.odx": odx(),
  "bindings.xml": bindingsText({
    sendPorts: [sendPort("Old", transport({ options: '<CopyMode vt="19">2</CopyMode>' }) + fromPort("In"))],
  }),
  "waybill.yaml": `name: a
hosts: { Web: { isolated: true }, Work: { trusted: true } }
receivePorts:
  In:
    routeFailedMessages: true
    locations:
      Folder: { adapter: file, folder: in, mask: "*.csv", pipeline: XMLReceive, schedule: { from: "08:00", to: "17:00", timeZone: UTC } }
      Web: { adapter: http, route: /in, runOn: Web, enabled: false }
sendPorts:
  Old: { folder: moved }
  Out:
    adapter: http
    url: http://127.0.0.1:9/<a>&b
    filter: BTS.MessageType == "a""b" or (BTS.RetryCount > 1 and BTS.ReceivePortName exists)
    retry: { count: 7, interval: 30s }
    ordered: { by: BTS.MessageType }
    concurrency: 3
    state: stopped
    backup: { adapter: file, folder: backup, fileName: "%MessageID%.bak" }
  Anywhere: { dynamic: true }
sendPortGroups:
  Both: { members: [Old, Out], filter: BTS.ReceivePortName == "In" }
orchestrations:
  Acme.Flow: { ports: { In: In, Out: Both }, runOn: Work, maxInstances: 5 }
`,
};

test("ADM-10 exported bindings are BizTalk's, and importing them changes no setting", async () => {
  const group = await openGroup();
  await group.deploy(everything);
  const exported = await group.exported();
  for (const text of [
    "<Address>moved/%MessageID%.xml</Address>",
    "CopyMode",
    "<RetryCount>7</RetryCount>",
    '<DistributionListRef Name="Both"',
    '<ModuleRef Name="Acme">',
  ])
    expect(exported).toContain(text);
  const { items } = await group.importing(exported);
  expect(items[0].differences.filter(({ kind }) => kind !== "file")).toEqual([]);

  await group.importing(exported.replace("<Address>moved/", "<Address>edited/"));
  expect(await group.facts("address")).toMatchObject({ Old: "edited/%MessageID%.xml" });
  const ofAssembly = await group.exported({ assembly: "Acme, Version=1.0.0.0" });
  expect([/Name="Folder"/.test(ofAssembly), /Name="Anywhere"/.test(ofAssembly)]).toEqual([true, false]);
});

test("ADM-10 parties are imported and exported with the ports, without them, or alone", async () => {
  const group = await openGroup();
  await group.deploy(relay("a", { more: "parties: { Contoso: { aliases: { Duns: '1' }, sendPorts: [aOut] } }" }));
  expect(await group.exported()).not.toContain("Contoso");
  expect(await group.exported({ parties: "only" })).not.toContain("<SendPort ");
  const edited = (await group.exported({ parties: "with" })).replaceAll("Duns", "Gln").replace(">out/", ">moved/");
  const now = async () => [(await group.call(listParties, {})).items[0].aliases, (await group.facts("address")).aOut];
  await group.importing(edited, { parties: "without" });
  expect(await now()).toEqual([{ Duns: ["1"] }, "moved/%MessageID%.xml"]);
  await group.importing(edited.replace(">moved/", ">again/"), { parties: "only" });
  expect(await now()).toEqual([{ Gln: ["1"] }, "moved/%MessageID%.xml"]);
});

test("ADM-07 neither bindings nor a bundle are exported with a password, wherever it was typed", async () => {
  const group = await openGroup();
  const login =
    '<Username vt="8">me</Username><Password vt="8">hunter2</Password><AuthenticationScheme vt="8">Basic</AuthenticationScheme>';
  const web = (name: string) =>
    sendPort(name, transport({ type: "HTTP", address: "http://127.0.0.1:9/", options: login }));
  await group.deploy({
    "waybill.yaml":
      "name: a\nsendPorts: { Typed: { adapter: http, url: 'http://127.0.0.1:9/', user: me, password: hunter2 } }",
    "bindings.xml": bindingsText({ sendPorts: [web("Bound")] }),
  });
  await group.importing(bindingsText({ sendPorts: [web("Imported")] }));
  const [archive] = (await group.call(exportApplication, { name: "a" })).chunks as Buffer[];
  const exported = await group.exported();
  const texts = [exported, ...(await loadPackaging()).readPackage(archive).files.values()].map(String);
  expect(texts.length).toBeGreaterThan(3);
  expect(texts.join()).not.toContain("hunter2");
  await group.importing(exported);
});
