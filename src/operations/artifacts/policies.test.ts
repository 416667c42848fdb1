import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadFolder, runnableOf } from "../../applications/index.ts";
import { createIds, systemClock } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { fixture } from "../../rules/test-support/policies.ts";
import { openStore } from "../../stores/index.ts";
import { describeOnPostgres } from "../../stores/test-support/postgres-server.ts";
import { deploy } from "../deployments/deployment.ts";
import type { InputOf, Operation } from "../operation.ts";
import { perform } from "../perform.ts";
import { policyHandlers } from "./policies.ts";
import {
  listPolicies,
  publishPolicies,
  removePolicy,
  setPolicyState,
  showPolicy,
  testPublishedPolicy,
} from "./policy-operations.ts";

const policy = (version: string, value: string | number = 1, use = "") =>
  `policy P ${version} ${use}\nfact a: object A\n  n: int\nrule R then a.n = ${value}`;
const base64 = (content: string | Buffer) => Buffer.from(content).toString("base64");

function suite(address: () => string | Promise<string>) {
  async function open() {
    const store = await openStore(await address(), "deploy");
    onTestFinished(() => store.close());
    const caller = { name: "admin", role: "administrator", party: null, via: "local" } as const;
    const context = { store, clock: systemClock, newId: createIds(systemClock), caller };
    const call = <O extends Operation>(operation: O, input: InputOf<O>) => perform(operation, input, context);
    const [handler] = policyHandlers(store);
    return {
      call,
      publish: (text: string | Buffer, more = {}) =>
        call(publishPolicies, { file: "p.rules", content: base64(text), ...more }),
      states: async () =>
        (await call(listPolicies, {})).items.map(
          ({ version, state, isCurrent }) => `${version} ${isCurrent ? "current" : state}`,
        ),
      runs: async (version?: string) => {
        const found = await handler!.answer({ name: "P", version }, { gone: new AbortController().signal });
        return (found as { definition: { version: string } } | undefined)?.definition.version;
      },
      deployApplication: async (files: Record<string, string | Buffer>) => {
        const folder = scratchFolder({ "waybill.yaml": "name: shop", ...files });
        const { application, bundle } = runnableOf(await loadFolder({ folder, environment: {} }));
        await deploy(store, application, bundle, { sandbox: false, onStart: false });
      },
    };
  }

  test("BRE-14 a published version cannot be edited, only a deployed one is called, and several may be deployed", async () => {
    const { call, publish, states, runs } = await open();
    await publish(policy("1.9"));
    await publish(`# The same rules, laid out anew\n${policy("1.9")}`);
    await expect(publish(`${policy("3.0")}\n${policy("1.9", 2)}`)).rejects.toThrow(
      "The policy P 1.9 is published, and cannot be edited.",
    );
    expect([await runs(), await runs("1.9")]).toEqual([undefined, undefined]);
    await call(setPolicyState, { name: "P", version: "1.9", state: "deployed" });
    await publish(policy("1.10", 2), { deploy: true });
    expect([await runs(), await runs("1.9"), await states()]).toEqual([
      "1.10",
      "1.9",
      ["1.10 current", "1.9 deployed"],
    ]);
    await expect(call(removePolicy, { name: "P", version: "1.10" })).rejects.toThrow(
      "is deployed, so it cannot be removed",
    );
    await call(setPolicyState, { name: "P", version: "1.10", state: "published" });
    await call(removePolicy, { name: "P", version: "1.10" });
    expect([await runs(), await states()]).toEqual(["1.9", ["1.9 current"]]);
  });

  test("BRE-14 an application's policies are deployed for as long as it brings them", async () => {
    const { deployApplication, runs, states } = await open();
    await deployApplication({ "p.rules": policy("1.0") });
    expect(await runs()).toBe("1.0");
    await expect(deployApplication({ "p.rules": policy("1.0", 2) })).rejects.toMatchObject({
      code: "policy.published",
      file: "p.rules",
    });
    await deployApplication({ "p.rules": policy("2.0", 2) });
    expect(await runs()).toBe("2.0");
    await deployApplication({ "p.rules": policy("1.0") });
    expect([await runs(), await states()]).toEqual(["1.0", ["2.0 published", "1.0 current"]]);
  });

  test("BRE-13 a vocabulary must be published before a policy that uses it, which keeps to that version", async () => {
    const { call, publish } = await open();
    const worded = policy("1.0", "Terms.Most", "use Terms 1.0");
    await expect(publish(worded)).rejects.toThrow('Rule "R": The vocabulary Terms 1.0 is missing.');
    await publish("vocabulary Terms 1.0 define Most = 5 vocabulary Terms 2.0 define Most = 9");
    await publish(worded);
    expect((await call(showPolicy, { name: "P", version: "1.0" })).text).toContain("then a.n = 5");
    expect(
      await call(testPublishedPolicy, { name: "P", version: "1.0", facts: [{ content: '{"n":0}' }] }),
    ).toMatchObject({
      results: ['{"n":5}'],
      fired: [{ rule: "R", changes: ["n = 5"] }],
    });
  });

  test("a policy that calls C# is published only once an application has that C#", async () => {
    const { publish, deployApplication } = await open();
    await expect(publish(fixture("Shipping.xml"))).rejects.toThrow("no source for Shop.Parcel.get_Weight");
    await deployApplication({ "Shop.cs": fixture("Shop.cs") });
    expect((await publish(fixture("Shipping.xml"))).items).toEqual([
      { kind: "policy", name: "Shipping", version: "1.0" },
    ]);
  });
}

describe("policies on SQLite", () => suite(() => join(scratchFolder({}), "store.db")));
describeOnPostgres("policies on PostgreSQL", (server) => suite(async () => server.url(await server.newDatabase())));
