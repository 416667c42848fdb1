import { expect, test } from "vitest";
import { bindingsText, receivePort, sendPort } from "../test-support/bindings.ts";
import { applicationOf, load } from "../test-support/loading.ts";
import { odx } from "../test-support/odx.ts";

const ports = `
receivePorts:
  Input: { locations: { Folder: { adapter: file, folder: in } } }
  Calls: { twoWay: true, locations: { Web: { adapter: http, route: /calls } } }
sendPorts:
  Output: { adapter: file, folder: out }
sendPortGroups:
  All: { members: [Output] }
`;
const files = (entry: string, flow = odx(), more = {}) => ({
  "waybill.yaml": `${ports}orchestrations:\n  Acme.Flow: ${entry}`,
  "Any name.odx": flow,
  ...more,
});
const bindingsOf = ({ portBindings }) => portBindings.map(({ name, kind, boundTo }) => `${name}: ${kind} ${boundTo}`);

test("waybill.yaml binds an .odx, and a send port needs no filter", async () => {
  const { application, warnings } = await load(files("{ maxInstances: 2, ports: { In: Input, Out: All } }"));
  expect(application.orchestrations).toMatchObject([{ state: "started", host: "default", maxInstances: 2 }]);
  expect(bindingsOf(application)).toEqual(["In: receive port Input", "Out: group All"]);
  expect(warnings).toEqual([]);
});

test("a slip in the name of a policy is warned of", async () => {
  const flow = odx({
    body: `activate receive (In.Take, input); scope atomic transaction Rules { Microsoft.RuleEngine.Policy policy;
      body { policy = new Microsoft.RuleEngine.Policy("Discount"); } } send (Out.Take, input);`,
  }).replace("service Flow", "service longrunning transaction Flow");
  const policy = { "Discounts.rules": "policy Discounts 1.0\n" };
  const { warnings } = await load(files("{ ports: { In: Input, Out: All } }", flow, policy));
  expect(warnings).toEqual([expect.stringMatching(/no policy Discount\. Did you mean "Discounts"/)]);
});

test("a send port with no filter, group or orchestration is warned of", async () => {
  const { warnings } = await load("sendPorts: { Idle: { adapter: file, folder: out } }");
  expect(warnings).toEqual([expect.stringContaining('Send port "Idle": No message reaches it.')]);
});

test.each([
  ["UTF-8 with a mark and CR LF", (text: string) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
  ["UTF-16", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian UTF-16", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("an .odx in %s is found by its name", async (_, save) => {
  const flow = save(`// internal service Decoy\n${odx()}`);
  const { orchestrations } = await applicationOf({ "Flow.ODX": flow }, { sandbox: "box" });
  expect(orchestrations.map(({ orchestration }) => orchestration.name)).toEqual(["Acme.Flow"]);
});

test("a binding file gives the state, the host and the ports", async () => {
  const rest = `<ModuleRefCollection><ModuleRef><Services><Service Name="Acme.Flow" State="Enlisted"><Ports>
    <Port Name="In"><SendPortRef xsi:nil="true"/><ReceivePortRef Name="R"/></Port>
    <Port Name="Out"><SendPortRef Name="S"/></Port></Ports><Host Name="Processing"/>
    </Service></Services></ModuleRef></ModuleRefCollection>`;
  const bindings = bindingsText({ receivePorts: [receivePort("R")], sendPorts: [sendPort("S")], rest });
  const application = await applicationOf({ "b.xml": bindings, "Flow.odx": odx() });
  expect(application.orchestrations).toMatchObject([{ state: "stopped", host: "Processing" }]);
  expect(bindingsOf(application)).toEqual(["In: receive port R", "Out: send port S"]);
});

test.each([
  ["{ In: Input }", "Port Out is not bound"],
  ["{ In: Output, Out: Output }", 'Port In receives, so it needs a receive port, and "Output" is a send port'],
  ["{ In: Calls, Out: Output }", 'Port In is one-way, and receive port "Calls" is two-way'],
  ["{ In: Input, Out: Outpt }", "there is no such send port. Did you mean"],
  ["{ In: Input, Out: Output, Ot: Output }", "It has no port Ot"],
])("the ports %s are refused by name", async (bound, words) => {
  const { application, problems } = await load(files(`{ ports: ${bound} }`));
  expect(problems).toEqual([expect.stringMatching(`^waybill.yaml:\\d+:\\d+: Orchestration "Acme.Flow": .*${words}`)]);
  expect(application).toBeUndefined();
});

test("a port that the designer specified, or a dynamic one, needs no binding", async () => {
  const flow = odx({
    inBinding: 'PhysicalBinding("FILE", "file://drop/*.xml", typeof(Microsoft.BizTalk.DefaultPipelines.XMLReceive))',
    outBinding: "PhysicalBinding(typeof(Microsoft.BizTalk.DefaultPipelines.XMLTransmit))",
  }).replace("port uses", "port uses dynamic");
  const application = await applicationOf(files("{}", flow));
  expect(bindingsOf(application)).toEqual(["In: receive port Acme.Flow.In", "Out: send port Acme.Flow.Out"]);
  expect(application.sendPorts.find(({ name }) => name === "Acme.Flow.Out").primary.endpoint).toBeTypeOf("function");
});

test("what is started is deployed with its caller, which cannot run without it", async () => {
  const caller = odx({ body: "activate receive (In.Take, input); exec Child (); send (Out.Take, input);" });
  const child = (body: string) => ({ "Child.odx": `module Acme { internal service Child { body () { ${body} } } }` });
  const entry = "{ ports: { In: Input, Out: Output } }";
  const { orchestrations } = await applicationOf(files(entry, caller, child('terminate "done";')));
  expect(orchestrations.map(({ orchestration, state }) => `${orchestration.name} ${state}`)).toEqual([
    "Acme.Flow started",
    "Acme.Child started",
  ]);
  const { application } = await load(files(entry, caller, child("Absent.Helper.Run();")), { sandbox: "box" });
  expect(application.orchestrations).toEqual([]);
});

test("a sandbox starts an .odx that nothing lists or binds, and `run` says that it does not", async () => {
  const application = await applicationOf({ "Flow.odx": odx() }, { sandbox: "box" });
  expect(bindingsOf(application)).toEqual(["In: receive port In", "Out: send port Out"]);
  expect(application.receivePorts[0].locations[0].pipelines.receive.promotes).toContain("BTS.MessageType");
  const { warnings } = await load({ "waybill.yaml": ports, "Flow.odx": odx() });
  expect(warnings).toEqual([expect.stringMatching(/^Flow.odx:4.*It does not run/)]);
});

test("a breakpoint at no shape is warned of", async () => {
  const entry = "{ breakpoints: [send at line 9, sand at line 9], ports: { In: Input, Out: All } }";
  const { warnings } = await load(files(entry));
  expect(warnings).toEqual([expect.stringMatching(/no shape "sand at line 9" to stop at. Did you mean/)]);
});

test("a folder of orchestrations with no settings is pointed to the sandbox", async () => {
  const { problems } = await load({ "Flow.odx": odx() });
  expect(problems).toEqual([expect.stringContaining("Its orchestrations need one, except in a sandbox")]);
});
