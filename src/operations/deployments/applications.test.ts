import { expect, test, vi } from "vitest";
import { odx } from "../../applications/test-support/odx.ts";
import {
  bindingsText,
  filter,
  propertySchema,
  receivePort,
  sendPort,
  transport,
} from "../../applications/test-support/bindings.ts";
import { projectText } from "../../applications/test-support/memory-sources.ts";
import {
  collectDeployments,
  listApplications,
  listDeployments,
  listPolicies,
  listSubscriptions,
  makeDefaultApplication,
  removeApplication,
  removeParty,
  rollBack,
  setParty,
  setPartState,
  showApplication,
  startApplication,
  stopApplication,
} from "../index.ts";
import { openGroup, relay } from "../test-support/group.ts";

const hour = 3_600_000;
const flow = (name: string, ports: string) => ({
  "waybill.yaml": relay(name, { more: `orchestrations: { Acme.Flow: { ports: { ${ports} } } }` }),
  "Flow.odx": odx(),
});

test("ADM-01 the first application is the default, and names and addresses are unique across all", async () => {
  const group = await openGroup();
  await group.deploy(relay("a"));
  await group.deploy(relay("b"));
  expect((await group.call(listApplications, {})).items).toMatchObject([
    { name: "a", isDefault: true, status: "started" },
    { name: "b", isDefault: false },
  ]);
  await expect(group.deploy(relay("a").replace("name: a", "name: c"))).rejects.toThrow(
    'The send port "aOut" of c has a name that a uses too.',
  );
  await expect(group.deploy(relay("c").replace("c/in", "a/in"))).rejects.toThrow('"aFolder" already takes');
  expect(await group.deploy(relay("a").replace("name: a", "name: c"), { replace: "A" })).toMatchObject({ version: 3 });
  expect(await group.facts("application")).toMatchObject({ aOut: "c", bOut: "b" });
});

test("an application with no name of its own stays the same one when its folder has another name", async () => {
  const group = await openGroup();
  for (const out of ["one", "two"]) await group.deploy(relay("a", { out }).replace("name: a", ""));
  expect((await group.call(listApplications, {})).items).toHaveLength(1);
});

test("ADM-01 another application's ports need a reference, and then cannot be taken away", async () => {
  const group = await openGroup();
  const user = flow("user", "In: commonIn, Out: commonOut");
  const referring = { ...user, "waybill.yaml": `${user["waybill.yaml"]}\nreferences: { Common: {} }` };
  await expect(group.deploy(referring)).rejects.toThrow('There is no application "Common" to refer to');
  await group.deploy(relay("common"));
  await expect(group.deploy(user)).rejects.toThrow('is bound to "commonIn", and there is no such receive port');
  await group.deploy(referring);
  await expect(group.deploy(relay("common").replace("commonOut", "renamed"))).rejects.toThrow(
    /user refers to common, and would have 1 problem[^]*"commonOut"/,
  );
  await expect(group.deploy(relay("common", { more: "references: { user: {} }" }))).rejects.toThrow("refers to itself");
  expect((await group.call(listSubscriptions, {})).items).toContainEqual(
    expect.objectContaining({ name: "Acme.Flow", type: "activation", filter: 'BTS.ReceivePortName == "commonIn"' }),
  );
});

test("ADM-03 there are three stops, and ADM-02 a start undoes each but leaves off what waybill.yaml turns off", async () => {
  const group = await openGroup();
  const files = flow("a", "In: aIn, Out: aOut");
  const spare = "  Spare: { adapter: file, folder: spare, state: unenlisted }\norchestrations";
  await group.deploy({ ...files, "waybill.yaml": files["waybill.yaml"].replace("orchestrations", spare) });
  await group.deploy(relay("b"));
  const running = await group.facts("state");
  for (const [how, state] of [
    ["locations", "started"],
    ["all", "stopped"],
    ["full", "unenlisted"],
  ] as const) {
    await group.call(stopApplication, { name: "a", how });
    expect(await group.facts("state")).toEqual({ ...running, aFolder: "disabled", aOut: state, "Acme.Flow": state });
    await group.call(startApplication, { name: "a" });
    expect(await group.facts("state")).toEqual(running);
  }
  expect(await group.call(startApplication, { name: "a" })).toMatchObject({ changed: false });
});

test("ADM-02 an application does not start while an orchestration is unbound", async () => {
  const group = await openGroup();
  const service = `<ModuleRefCollection><ModuleRef><Services><Service Name="Acme.Flow" State="Unenlisted"/></Services></ModuleRef></ModuleRefCollection>`;
  const bindings = bindingsText({ receivePorts: [receivePort("In")], rest: service });
  await group.deploy({ "Flow.odx": odx(), "bindings.xml": bindings }, { name: "a" });
  await expect(group.call(startApplication, { name: "a" })).rejects.toThrow('orchestration "Acme.Flow"');
  await expect(
    group.call(setPartState, { kind: "orchestration", name: "Acme.Flow", state: "started" }),
  ).rejects.toThrow("unbound");
  await group.call(startApplication, { name: "a", orchestrations: false });
});

test("what an operator sets outlives a deployment, until the configuration of that part changes", async () => {
  const group = await openGroup();
  await group.deploy(relay("a"));
  await group.call(setPartState, { kind: "sendPort", name: "aOut", state: "unenlisted" });
  await group.deploy(relay("a", { out: "elsewhere" }));
  expect(await group.facts("state")).toMatchObject({ aOut: "unenlisted" });
  await group.deploy(relay("a", { port: "state: stopped" }));
  expect(await group.facts("state")).toMatchObject({ aOut: "stopped" });
  await expect(group.call(setPartState, { kind: "sendPort", name: "aOut", state: "enabled" })).rejects.toThrow(
    "started, stopped",
  );
  await expect(group.call(setPartState, { kind: "sendPort", name: "aOt", state: "started" })).rejects.toMatchObject({
    hint: expect.stringContaining("aOut"),
  });
});

test("changes that are made at the same moment all take effect", async () => {
  const group = await openGroup();
  const names = ["a", "b", "c"];
  await Promise.all(names.map((name) => group.deploy(relay(name))));
  await Promise.all(names.map((name) => group.call(stopApplication, { name })));
  expect((await group.call(listApplications, {})).items.map(({ status }) => status)).toEqual(Array(3).fill("stopped"));
});

test("ADM-12 an application is not removed while it runs, is the default, is referred to, is enlisted or serves a party", async () => {
  const group = await openGroup();
  await group.deploy(flow("a", "In: aIn, Out: aOut"));
  await group.deploy(relay("b", { more: "references: { a: {} }" }));
  const remove = () => group.call(removeApplication, { name: "a" });
  await expect(remove()).rejects.toThrow(/b refers to it[^]*is the default[^]*"aFolder" is enabled/);
  await group.deploy(relay("b"));
  await group.call(makeDefaultApplication, { name: "b" });
  await group.call(stopApplication, { name: "a" });
  await expect(remove()).rejects.toThrow('orchestration "Acme.Flow" is stopped');
  await group.call(stopApplication, { name: "a", how: "full" });
  await group.call(setParty, { name: "Contoso", sendPorts: ["aOut"] });
  await expect(remove()).rejects.toThrow('The party "Contoso" uses its send port "aOut"');
  await group.call(removeParty, { name: "Contoso" });
  await remove();
  expect((await group.call(listApplications, {})).items).toMatchObject([{ name: "b", isDefault: true }]);
});

test("a preview says what would change and changes nothing, and the same content changes nothing", async () => {
  const group = await openGroup();
  await group.deploy(relay("a"));
  expect(await group.deploy(relay("a"))).toMatchObject({ version: 1, changed: false, differences: [] });
  const next = relay("a", { out: "elsewhere", port: "priority: 1", more: "tracking: { keep: 1d }" }).replace(
    "aFolder",
    "New",
  );
  const { version, differences } = await group.deploy(next, { dryRun: true });
  expect(differences.map(({ change, kind, name, details }) => [change, kind, name, ...details].join("|"))).toEqual([
    "removed|receive location|aFolder",
    "changed|send port|aOut|address: out/%MessageID%.xml → elsewhere/%MessageID%.xml|folder|priority",
    "added|receive location|New",
    "changed|setting|tracking",
    "changed|file|waybill.yaml",
  ]);
  expect([version, (await group.store.deployments.log()).length]).toEqual([1, 1]);
});

test("each rollback goes one release further back, leaves other applications alone, and is in the history", async () => {
  const group = await openGroup();
  await group.deploy(relay("b"));
  for (const out of ["one", "two", "three", "four"]) await group.deploy(relay("a", { out }));
  const address = async () => (await group.facts("address")).aOut.split("/")[0];
  await group.call(rollBack, {});
  expect(await address()).toBe("three");
  await expect(group.call(rollBack, { to: 5 })).rejects.toMatchObject({ hint: "It has those of 3, 2." });
  await group.call(rollBack, { name: "a", to: 2 });
  expect(await address()).toBe("one");
  await expect(group.call(rollBack, {})).rejects.toThrow("a has no earlier release");
  expect(await group.call(listDeployments, { application: "A", limit: 2 })).toMatchObject({
    items: [
      { version: 7, action: "rollback", by: "tester", summary: "Rolled a back to its release of deployment 2." },
      { version: 6, action: "rollback" },
    ],
    next: "6",
  });
});

test("old bundles are collected, but for those that a rollback can reach", async () => {
  const group = await openGroup();
  for (let count = 1; count <= 13; count++) await group.deploy(relay("a", { out: `out${count}` }));
  expect(await group.call(collectDeployments, {})).toEqual({ deployments: 0, bundles: 0 });
  group.pass(2 * hour);
  expect(await group.call(collectDeployments, {})).toEqual({ deployments: 12, bundles: 2 });
  expect((await group.call(listDeployments, {})).items).toHaveLength(13);
  await group.call(rollBack, { to: 3 });
  expect(await group.facts("address")).toMatchObject({ aOut: "out3/%MessageID%.xml" });
});

test("no value from the environment is stored, not even a part of one", async () => {
  vi.stubEnv("PARTNER", "https://user:hunter2@partner.example/inbox");
  vi.stubEnv("DROP", "/mnt/dropzone");
  vi.stubEnv("REGION", "antarctica");
  const group = await openGroup();
  await group.deploy(`name: a
receivePorts: { In: { locations: { Drop: { adapter: file, folder: "\${DROP}/in" } } } }
sendPorts: { Out: { adapter: http, url: "\${PARTNER}", filter: 'BTS.MessageType == "\${REGION}"' } }`);
  vi.unstubAllEnvs();
  const seen = [
    await group.store.deployments.current(),
    await group.call(showApplication, { name: "a" }),
    await group.exported(),
  ];
  expect(JSON.stringify(seen)).not.toMatch(/hunter2|partner\.example|dropzone|antarctica/);
  expect(await group.facts("address")).toEqual({ Drop: "${DROP}/in/*.xml", Out: "${PARTNER}" });
});

test("ADM-03 a full stop undeploys an application's policies, and a deployment that is refused publishes none", async () => {
  const group = await openGroup();
  const files = (name: string, version: string) => ({
    "waybill.yaml": relay("a").replace("name: a", `name: ${name}`),
    "p.rules": `policy P ${version}`,
  });
  const policies = async () =>
    (await group.call(listPolicies, {})).items.map(({ version, state }) => `${version} ${state}`);
  await group.deploy(files("a", "1.0"));
  await expect(group.deploy(files("rival", "2.0"))).rejects.toMatchObject({ code: "deployment.conflict" });
  await group.call(stopApplication, { name: "a", how: "full" });
  expect(await policies()).toEqual(["1.0 published"]);
  await group.call(startApplication, { name: "a" });
  expect(await policies()).toEqual(["1.0 deployed"]);
});

test("a project with no ports is deployed under a name, for others to refer to", async () => {
  const group = await openGroup();
  const project = { "Props.xsd": propertySchema, "Acme.btproj": projectText("Acme", ["Props.xsd"]) };
  await expect(group.deploy(project)).rejects.toThrow("no waybill.yaml");
  await group.deploy(project, { name: "Schemas" });
  await group.deploy({
    "waybill.yaml": "references: { Schemas: {} }",
    "bindings.xml": bindingsText({ sendPorts: [sendPort("P", transport({}) + filter([["Acme.Quantity", 0, "1"]]))] }),
  });
  expect((await group.call(listApplications, {})).items).toMatchObject([
    { status: "no ports" },
    { references: ["Schemas"] },
  ]);
});
