import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { applicationNamed, describePart, filterText, loadPackaging, partKinds } from "../../applications/index.ts";
import { WaybillError } from "../../base/index.ts";
import { filterOfIntake } from "../../instances/index.ts";
import { parseQueue, type Store } from "../../messagebox/index.ts";
import { applicationSummary, changeResult, isOn, part, release, settled, summaryOf } from "./application-shapes.ts";
import { change } from "./change.ts";
import { deployBundle } from "./deploy-bundle.ts";
import {
  currentManifest,
  deployedApplications,
  findApplication,
  partsOf,
  type DeployedApplication,
} from "../manifest.ts";
import { defineOperation } from "../operation.ts";
import { allParties } from "../access/party-operations.ts";
import { label } from "../shapes.ts";

export const listApplications = defineOperation({
  name: "applications.list",
  summary: "List the applications, the default first.",
  route: "GET /applications",
  roles: audiences.staff,
  input: z.object({}),
  output: z.object({ items: z.array(applicationSummary) }),
  audit: false,
  async run(_input, { store }) {
    const all = await deployedApplications(store);
    return { items: all.map((one) => summaryOf(one, all)) };
  },
});

export const showApplication = defineOperation({
  name: "applications.show",
  summary: "Show an application with its artifacts, ports and orchestrations.",
  route: "GET /applications/:name",
  roles: audiences.staff,
  input: z.object({ name: label }),
  output: applicationSummary.extend({
    baseFolder: z.string(),
    earlier: z.array(release).describe("What it can be rolled back to, newest first."),
    artifacts: z.array(z.object({ path: z.string(), kind: z.string(), name: z.string().optional() })),
    parts: z.array(part),
    portBindings: z.array(z.object({ owner: z.string(), name: z.string(), kind: z.string(), boundTo: z.string() })),
  }),
  audit: false,
  async run({ name }, { store }) {
    const all = await deployedApplications(store);
    const found = findApplication(all, name);
    return {
      ...summaryOf(found, all),
      baseFolder: found.release.baseFolder,
      earlier: found.earlier,
      artifacts: found.outline.artifacts,
      parts: partsOf(found),
      portBindings: found.facts.portBindings,
    };
  },
});

export const listParts = defineOperation({
  name: "parts.list",
  summary: "List ports, locations, groups and orchestrations, with their states.",
  route: "GET /parts",
  roles: audiences.staff,
  input: z.object({ application: label.optional(), kind: z.enum(partKinds).optional() }),
  output: z.object({ items: z.array(part) }),
  audit: false,
  async run({ application, kind }, { store }) {
    const all = await deployedApplications(store);
    const parts = (application === undefined ? all : [findApplication(all, application)]).flatMap(partsOf);
    return { items: parts.filter((one) => kind === undefined || one.kind === kind) };
  },
});

export const listSubscriptions = defineOperation({
  name: "subscriptions.list",
  summary: "List what enlisted send ports, groups and orchestrations subscribe to.",
  route: "GET /subscriptions",
  roles: audiences.staff,
  input: z.object({}),
  output: z.object({
    items: z.array(
      part.pick({ kind: true, name: true, application: true, state: true }).extend({
        type: z.enum(["filter", "activation", "correlation"]),
        filter: z.string(),
      }),
    ),
  }),
  audit: false,
  async run(_input, { store }) {
    const manifest = await currentManifest(store);
    if (manifest === undefined) return { items: [] };
    const { applications, followers } = manifest;
    const contracts = new Map(applications.flatMap(({ facts }) => facts.contracts).map((one) => [one.name, one]));
    const items = applications.flatMap(partsOf).flatMap((one) => {
      const isEnlisted = one.state !== "unenlisted";
      if (one.kind !== "orchestration")
        return isEnlisted && one.filter ? [{ ...one, type: "filter" as const, filter: one.filter }] : [];
      const activations = isEnlisted ? (contracts.get(one.name)?.activations ?? []) : [];
      const slots = followers.slots.filter(({ orchestration }) => orchestration === one.name);
      return [
        ...activations.map((intake) => ({ type: "activation" as "activation" | "correlation" | "filter", intake })),
        ...slots.map(({ slot }) => ({ type: "correlation" as const, intake: slot })),
      ].map(({ type, intake }) => ({
        ...one,
        type,
        filter: filterText(filterOfIntake(intake, followers.portBindings)),
      }));
    });
    return { items };
  },
});

export const addApplication = defineOperation({
  name: "applications.add",
  summary: "Add an empty application, to import bindings or add resources into.",
  route: "POST /applications",
  roles: audiences.administrators,
  input: z.object({ name: label, description: z.string().max(4_000).optional() }),
  output: changeResult,
  audit: ["name"],
  async run({ name, description }, context) {
    if (applicationNamed(name, await deployedApplications(context.store)))
      throw new WaybillError("application.exists", { message: `There is an application "${name}" already.` });
    const { bundleFor, withName } = await loadPackaging();
    const empty = withName({ files: new Map() }, name, description);
    return deployBundle(
      bundleFor(empty, { baseFolder: process.cwd(), bindings: undefined, env: undefined }),
      {},
      context,
    );
  },
});

export const makeDefaultApplication = defineOperation({
  name: "applications.makeDefault",
  summary: "Make an application the one that is meant when none is named.",
  route: "POST /applications/:name/default",
  roles: audiences.administrators,
  input: z.object({ name: label }),
  output: changeResult,
  audit: ["name"],
  async run({ name }, context) {
    const changed = await change(
      context.store,
      (all) => {
        const found = findApplication(all, name);
        if (found === all[0]) return undefined;
        const applications = [found, ...all.filter((one) => one !== found)];
        return { applications, action: "default", application: found.name, summary: `Made ${found.name} the default.` };
      },
      { by: context.caller.name },
    );
    return settled(changed, context);
  },
});

export const removeApplication = defineOperation({
  name: "applications.remove",
  summary: "Remove an application that is fully stopped, and that nothing depends on.",
  route: "DELETE /applications/:name",
  roles: audiences.administrators,
  input: z.object({ name: label }),
  output: changeResult,
  audit: ["name"],
  async run({ name }, context) {
    const { store, caller } = context;
    const changed = await change(
      store,
      async (all) => {
        const found = findApplication(all, name);
        const obstacles = await obstaclesToRemoving(store, found, all);
        if (obstacles.length > 0) {
          const message = `${found.name} cannot be removed:${obstacles.map((one) => `\n  ${one}`).join("")}`;
          throw new WaybillError("application.in-use", { message });
        }
        const applications = all.filter((one) => one !== found);
        return { applications, action: "remove", application: found.name, summary: `Removed ${found.name}.` };
      },
      { by: caller.name },
    );
    return settled(changed, context);
  },
});

async function obstaclesToRemoving(
  store: Store,
  application: DeployedApplication,
  all: readonly DeployedApplication[],
): Promise<string[]> {
  const obstacles = all
    .filter(({ outline }) => outline.references.some((name) => applicationNamed(name, [application])))
    .map(({ name }) => `${name} refers to it.`);
  if (application === all[0]) obstacles.push("It is the default. Choose another with `waybill apps default <name>`.");
  const parts = partsOf(application);
  const running = parts.find(isOn) ?? parts.find(({ kind, state }) => kind === "orchestration" && state === "stopped");
  if (running)
    obstacles.push(`Its ${describePart(running)} is ${running.state}. \`waybill apps stop --full\` ends that.`);
  for (const { name, sendPorts, declaredBy } of await allParties(store)) {
    const used = parts.find(({ kind, name: port }) => kind === "sendPort" && sendPorts.includes(port));
    // A party that only this application declares goes with it.
    const goesWithIt = declaredBy.length === 1 && declaredBy[0] === application.name;
    if (used && !goesWithIt) obstacles.push(`The party "${name}" uses its ${describePart(used)}.`);
  }
  const queues = new Set(application.facts.queues);
  for (const { queue, status, count } of await store.reports.backlog())
    if (queues.has(queue)) obstacles.push(`"${parseQueue(queue).service}" has ${status} instances (${count}).`);
  return obstacles;
}

export const applicationOperations = [
  listApplications,
  showApplication,
  listParts,
  listSubscriptions,
  addApplication,
  makeDefaultApplication,
  removeApplication,
];
