import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { odx } from "../src/applications/test-support/odx.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { fixture } from "../src/rules/test-support/policies.ts";
import { openStore } from "../src/stores/index.ts";
import { drop, eventually, instances, startServer, textsIn, waybill } from "./support/waybill.ts";

const policy = (version: string, discount: number) => `policy Discounts ${version}
fact order: xml at "/Order"
  Total: decimal
  Discount: int
rule "Large order"
  when order.Total > 100
  then order.Discount = ${discount}
`;
const order = (total = 250) => `<Order><Total>${total}</Total><Discount>0</Discount></Order>`;
const discountsIn = (folder: string) => textsIn(folder).map((xml) => Number(/<Discount>(\d+)/.exec(xml)![1]));

async function trackedPolicies(cwd: string) {
  const store = await openStore(join(cwd, ".waybill/store.db"), "inspect");
  const events = await store.database.query<{ kind: string; detail: string }>(
    "SELECT kind, detail FROM tracking ORDER BY at, serial",
  );
  await store.close();
  return events.flatMap(({ kind, detail }) =>
    (JSON.parse(detail ?? "{}").policies ?? []).map((trace: object) => ({ kind, ...trace })),
  );
}

test("rules test prints the first fact as changed, and the trace apart from it", async () => {
  const cwd = scratchFolder({ "p.rules": policy("1.0", 5), "order.xml": order(), "cut.xml": "<Order>\n<Total>" });
  const { code, stdout, stderr } = await waybill(["rules", "test", "p.rules", "--fact", "order.xml"], { cwd });
  expect({ code, stdout }).toEqual({ code: 0, stdout: `${order().replace(">0<", ">5<")}\n` });
  expect(stderr).toBe(
    "Discounts 1.0: 1 rule fired.\n1. Large order, on /Order\n     when     order.Total > 100\n     because  Total is 250\n     set      Discount = 5\n",
  );
  expect(await waybill(["rules", "test", "p.rules", "--fact", "cut.xml"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: cut\.xml:2/),
  });
});

test("rules test finds C# and a fact creator beside the policy, and rules convert gives text that runs the same", async () => {
  const cwd = scratchFolder(
    Object.fromEntries(["Shipping.xml", "Shop.cs", "order.xml"].map((name) => [name, fixture(name)])),
  );
  writeFileSync(join(cwd, "Shipping.rules"), (await waybill(["rules", "convert", "Shipping.xml"], { cwd })).stdout);
  for (const file of ["Shipping.xml", "Shipping.rules"]) {
    const { stdout } = await waybill(
      ["rules", "test", file, "--fact", "Shop.Order=order.xml", "--creator", "Shop.Samples"],
      { cwd },
    );
    expect(stdout).toContain('<Label speed="Fast">EU-7</Label>');
  }
});

test("check names what a policy lacks, and only a policy that is called keeps an application from running", async () => {
  const files = {
    "Shipping.xml": fixture("Shipping.xml"),
    "Terms.rules": "# Ours\nvocabulary Terms 1.0\ndefine Most = 5",
  };
  const cwd = scratchFolder({ ...files, "waybill.yaml": "name: shop" });
  const { artifacts } = JSON.parse((await waybill(["check", ".", "--json"], { cwd })).stdout);
  expect(artifacts.slice(0, 2)).toMatchObject([
    {
      kind: "policy",
      status: "needs-code",
      findings: expect.arrayContaining([expect.objectContaining({ symbol: "Shop.Parcel.get_Weight" })]),
    },
    { kind: "vocabulary", status: "runs" },
  ]);
  expect(await waybill(["deploy", "."], { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("warning: Shipping.xml"),
  });
  writeFileSync(join(cwd, "Calls.cs"), 'class Calls { string name = "Shipping"; }');
  expect(await waybill(["deploy", "."], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Shop.Parcel"),
  });
});

/** What BizTalk's designer writes for a Call Rules shape. */
const callRules = `scope {
  Microsoft.RuleEngine.Policy policy_1__; System.Xml.XmlDocument policyParam_1_1__;
  Microsoft.RuleEngine.TypedXmlDocument policyParamAsTXD_1_1__;
  body {
    policyParam_1_1__ = input;
    policyParamAsTXD_1_1__ = new Microsoft.RuleEngine.TypedXmlDocument("Acme.Order", policyParam_1_1__);
    policy_1__ = new Microsoft.RuleEngine.Policy("Discounts");
    policy_1__.Execute(policyParamAsTXD_1_1__);
    construct input { input = policyParamAsTXD_1_1__.Document; }
    policy_1__.Dispose();
  }
}`;

test("BRE-14 BRE-15 Call Rules runs the latest deployed version, also in an instance that was waiting, with no restart", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `
messages: { Order: { type: Order } }
receivePorts: { Input: { locations: { Folder: { adapter: file, folder: in, pipeline: XMLReceive } } } }
sendPorts: { Output: { adapter: file, folder: out } }
orchestrations: { Acme.Flow: { ports: { In: Input, Out: Output } } }`,
    "Discounts.rules": policy("1.0", 5),
    "Flow.odx": odx({
      types: "internal correlationtype ByPort { BTS.ReceivePortName };",
      declarations: "correlation ByPort byPort;",
      body: `activate receive (In.Take, input, initialize byPort);
        while (true) { ${callRules} send (Out.Take, input); receive (In.Take, input, byPort); }`,
    }),
  });
  const elsewhere = scratchFolder({ "next.rules": policy("1.10", 7), "edited.rules": policy("1.10", 8) });
  const rules = (...args: string[]) => waybill(["rules", ...args], { cwd });
  const next = async (expected: number[]) => {
    drop(join(cwd, "in", `${expected.length}.xml`), order());
    await eventually(() => expect(discountsIn(join(cwd, "out"))).toEqual(expected));
  };
  await startServer(["run"], { cwd });
  await next([5]);
  await rules("publish", join(elsewhere, "next.rules"));
  await next([5, 5]);
  expect((await rules("deploy", "Discounts", "1.10")).stdout).toContain("now run 1.10");
  await next([5, 5, 7]);
  expect(await rules("publish", join(elsewhere, "edited.rules"))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot be edited"),
  });

  // With none deployed the instance is suspended, with its policy and document, and goes on when one is.
  await Promise.all(["1.0", "1.10"].map((version) => rules("undeploy", "Discounts", version)));
  drop(join(cwd, "in", "last.xml"), order());
  await eventually(async () =>
    expect((await instances({ cwd }, "--status", "suspended"))[0]?.reason).toContain(
      "No version of the policy Discounts is deployed",
    ),
  );
  await rules("deploy", "Discounts", "1.0");
  await waybill(["instances", "resume", "--all"], { cwd });
  await eventually(() => expect(discountsIn(join(cwd, "out"))).toEqual([5, 5, 7, 5]));

  const traces = await trackedPolicies(cwd);
  expect(traces.map(({ version }) => version)).toEqual(["1.0", "1.0", "1.10", "1.0"]);
  expect(traces[0].fired).toEqual([{ rule: "Large order", facts: ["/Order"], when: "order.Total > 100" }]);
}, 90_000);

test("pipelines and TypeScript orchestrations call policies, which dev lets one edit", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `
messages: { Order: { type: Order } }
receivePorts:
  Input: { locations: { Folder: { adapter: file, folder: in, pipeline: [xmlDisassembler, { rules: { policy: Routing } }] } } }
sendPorts:
  Review: { filter: Lane == "review", adapter: file, folder: review, pipeline: [{ rules: { policy: Discounts, version: "1.0" } }] }
  Output: { adapter: file, folder: out }
orchestrations: { Flow: { file: flow.ts, ports: { In: Input, Out: Output } } }`,
    "Discounts.rules": policy("1.0", 5),
    "Routing.rules": `policy Routing 1.0
fact order: xml at "/Order" Total: decimal
fact context: row Message Context Lane: string
table "lanes.csv"

policy Loyalty 1.0
fact order: xml at "/Order" Discount: int
fact customer: object Customer years: int isThanked: bool
rule Loyal then order.Discount = customer.years customer.isThanked = true`,
    "lanes.csv": "when order.Total >;then context.Lane\n200,5;review\n",
    "flow.ts": `import { orchestration } from "waybill";
export default orchestration(async (flow) => {
  const order = await flow.receive("In", "Order");
  const [priced, { Customer }] = await flow.rules("Loyalty", order, { Customer: { years: 3, isThanked: false } });
  if (Customer.isThanked) await flow.send("Out", priced);
});`,
  });
  const server = await startServer(["dev"], { cwd });
  drop(join(cwd, "in", "1.xml"), order());
  await eventually(() => expect(["review", "out"].map((name) => discountsIn(join(cwd, name)))).toEqual([[5], [3]]));
  await eventually(async () =>
    expect((await trackedPolicies(cwd)).map(({ kind, policy: name }) => `${kind} ${name}`).sort()).toEqual([
      "completed Loyalty",
      "received Routing",
      "sent Discounts",
    ]),
  );

  writeFileSync(join(cwd, "Discounts.rules"), readFileSync(join(cwd, "Discounts.rules"), "utf8").replace("= 5", "= 6"));
  await eventually(async () =>
    expect((await waybill(["rules", "show", "Discounts", "1.0"], { cwd })).stdout, server.log()).toContain("= 6"),
  );
  drop(join(cwd, "in", "2.xml"), order());
  await eventually(() => expect(discountsIn(join(cwd, "review"))).toEqual([5, 6]));
}, 90_000);

test("a long loop keeps little of its firings, and an endless one over many facts is named in a small heap", async () => {
  const facts = 'fact order: xml at "/Order" Turn: int fact line: xml at "/Order/Line" Size: int';
  const cwd = scratchFolder({
    "wide.rules": `policy Wide 1.0 ${facts}
rule "Line" priority 5 when order.Turn >= 0 and line.Size > 0 then line.Size = 1
rule "Again" when order.Turn >= 0 then order.Turn = order.Turn + 1 update order`,
    "long.rules": `policy Long 1.0 loop limit 4294967295 ${facts}
rule "Again" when order.Turn < 1000000 then order.Turn = order.Turn + 1 update order`,
    "order.xml": `<Order><Turn>0</Turn>${"<Line><Size>1</Size></Line>".repeat(15)}</Order>`,
  });
  const where = { cwd, env: { NODE_OPTIONS: "--max-old-space-size=100" } };
  const run = (file: string) => waybill(["rules", "test", file, "--fact", "order.xml"], where);
  expect((await run("wide.rules")).stderr).toMatch(/passed its maximum loop depth of 65536.*"Again"/);
  expect((await run("long.rules")).stdout).toContain("<Turn>1000000</Turn>");
}, 120_000);
