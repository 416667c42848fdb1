import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { type Bundle, libraryOfBundle, linkedRelease } from "../../applications/index.ts";
import { blocks, describeFinding, MiB, WaybillError, type Finding } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import type { PolicyDefinition, RulesFile, Vocabulary } from "../../rules/index.ts";
import { storedBundle } from "../deployments/deployment.ts";
import { withLoaded } from "./loaded.ts";
import { deployedApplications, findApplication } from "../manifest.ts";
import { defineOperation } from "../operation.ts";
import { bringerOf, definitionOf, isDeployed, publish, publishedIn, removePublished, setDeployed } from "./policies.ts";
import { instant, label } from "../shapes.ts";

const kind = z.enum(["policy", "vocabulary"]);
const versioned = { name: label, version: z.string().regex(/^\d+\.\d+$/, "A version is two numbers, such as 1.0") };
const identity = z.object({ kind, ...versioned });
const anyKind = z.object({ ...versioned, kind: kind.default("policy") });

export const listPolicies = defineOperation({
  name: "policies.list",
  summary: "List the published versions of policies and vocabularies.",
  route: "GET /policies",
  roles: audiences.staff,
  input: z.object({}),
  output: z.object({
    items: z.array(
      identity.extend({
        state: z.enum(["published", "deployed"]),
        isCurrent: z.boolean().describe("It is the one that runs for callers that name no version."),
        application: z.string().nullable().describe("The application that brings it, if one does."),
        publishedAt: instant,
        publishedBy: z.string().nullable(),
      }),
    ),
  }),
  audit: false,
  async run(_input, { store }) {
    const [all, applications] = await Promise.all([publishedIn(store), deployedApplications(store)]);
    const deployed = all.filter((one) => isDeployed(one, applications));
    const items = all.map((one) => ({
      ...one,
      state: deployed.includes(one) ? ("deployed" as const) : ("published" as const),
      isCurrent: deployed.find(({ name }) => name === one.name) === one,
      application: bringerOf(one, applications) ?? null,
    }));
    return { items };
  },
});

export const showPolicy = defineOperation({
  name: "policies.show",
  summary: "Give a published policy or vocabulary in the text form.",
  route: "GET /policies/:name/:version",
  roles: audiences.staff,
  input: anyKind,
  output: z.object({ text: z.string() }),
  audit: false,
  async run(input, { store }) {
    const { definitionText } = await import("../../rules/index.ts");
    return { text: definitionText(await definitionOf(store.database, input)) };
  },
});

export const publishPolicies = defineOperation({
  name: "policies.publish",
  summary: "Publish the policies and vocabularies of a file. A published version never changes.",
  route: "POST /policies",
  roles: audiences.administrators,
  input: z.object({
    file: label.describe("Its name, for errors."),
    content: z.base64().describe("BizTalk's export, or the text form."),
    tables: z.record(z.string(), z.base64()).default({}).describe("Its decision tables, by the paths that it gives."),
    deploy: z.boolean().default(false).describe("Deploy the policies too."),
  }),
  output: z.object({ items: z.array(identity) }),
  audit: ["file", "deploy", "items"],
  maxRequestBytes: 32 * MiB,
  async run({ file, content, tables, deploy }, { store, caller }) {
    const { Catalog } = await import("../../rules/index.ts");
    const files = new Map([...Object.entries(tables), [file, content]]);
    const sources = {
      read: (path: string) => Buffer.from(files.get(path)!, "base64"),
      findFile: (path: string) => (files.has(path) ? path : undefined),
    };
    const vocabularies = (await publishedIn(store)).filter((one) => one.kind === "vocabulary");
    const published = await Promise.all(vocabularies.map((one) => definitionOf<Vocabulary>(store.database, one)));
    const { value, findings } = new Catalog(sources, () => [], published).read(file);
    const faults = (value ? await faultsIn(value, store) : findings).filter(blocks);
    if (!value || faults.length > 0) {
      const message = `${file} cannot be published:${faults.map((fault) => `\n  ${describeFinding(fault)}`).join("")}`;
      throw new WaybillError("policy.cannot-run", { message });
    }
    await publish(store, value, { by: caller.name });
    for (const policy of deploy ? value.policies : []) await setDeployed(store, policy, true);
    const items = [
      ...value.vocabularies.map(({ name, version }) => ({ kind: "vocabulary" as const, name, version })),
      ...value.policies.map(({ name, version }) => ({ kind: "policy" as const, name, version })),
    ];
    return { items };
  },
});

/** A policy runs with the C# of its caller, so some deployed application must have all that it calls. */
async function faultsIn(rules: RulesFile, store: Store): Promise<readonly Finding[]> {
  const faultsWith = async (bundle: Bundle): Promise<Finding[]> => (await libraryOfBundle(bundle)).rules.check(rules);
  let fewest = await faultsWith({ hash: "", baseFolder: ".", bindings: undefined, env: undefined, files: new Map() });
  const applications = await deployedApplications(store);
  for (const application of applications) {
    if (!fewest.some((finding) => finding.kind === "needs-code")) break;
    const findings = await faultsWith(await storedBundle(store, linkedRelease(application, applications)));
    if (findings.length <= fewest.length) fewest = findings;
  }
  return fewest;
}

export const setPolicyState = defineOperation({
  name: "policies.setState",
  summary: "Deploy or undeploy a published version. Running nodes follow at their next call of the policy.",
  route: "PUT /policies/:name/:version/state",
  roles: audiences.administrators,
  input: z.object({ ...versioned, state: z.enum(["published", "deployed"]) }),
  output: z.object({}),
  audit: ["name", "version", "state"],
  async run(input, { store }) {
    await setDeployed(store, input, input.state === "deployed");
    return {};
  },
});

export const removePolicy = defineOperation({
  name: "policies.remove",
  summary: "Remove a version that is not deployed.",
  route: "DELETE /policies/:name/:version",
  roles: audiences.administrators,
  input: anyKind,
  output: z.object({}),
  audit: ["kind", "name", "version"],
  async run(input, { store }) {
    await removePublished(store, input);
    return {};
  },
});

const texts = z.array(z.string());

export const testPublishedPolicy = defineOperation({
  name: "policies.test",
  summary: "Run a published policy on samples, in a worker that is given no database and no SSO store.",
  route: "POST /policies/:name/:version/test",
  roles: audiences.operators,
  input: z.object({
    ...versioned,
    facts: z.array(z.object({ content: z.string().describe("XML or JSON."), type: label.optional() })).min(1),
  }),
  output: z.object({
    results: texts.describe("The samples as changed."),
    count: z.int(),
    fired: z.array(
      z.object({
        rule: z.string(),
        facts: texts,
        when: z.string(),
        after: z.string().optional(),
        because: texts.optional(),
        changes: texts.optional(),
      }),
    ),
    missingFacts: texts,
  }),
  audit: false,
  async run({ facts, ...named }, context) {
    const policy = { ...named, kind: "policy" } as const;
    const definition = await definitionOf<PolicyDefinition>(context.store.database, policy);
    // A local command has no traffic to hold up.
    if (!context.node) return (await import("../../rules/index.ts")).tryPolicy(definition, facts);
    const all = await deployedApplications(context.store);
    const owner = findApplication(all, bringerOf(policy, all));
    return withLoaded(context, owner, all, ({ tryOut }) => tryOut!({ kind: "policy", definition, facts }));
  },
});

export const policyOperations = [
  listPolicies,
  showPolicy,
  publishPolicies,
  setPolicyState,
  removePolicy,
  testPublishedPolicy,
];
