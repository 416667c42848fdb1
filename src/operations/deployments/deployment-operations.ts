import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { applicationNamed, loadPackaging } from "../../applications/index.ts";
import { MiB, WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { changeResult, deploymentResult, dryRun, settled } from "./application-shapes.ts";
import { change, noteOf, replacing } from "./change.ts";
import { collect } from "./collection.ts";
import { bundleOf, deployBundle } from "./deploy-bundle.ts";
import { deployedApplications, findApplication, manifestOf, type DeployedApplication } from "../manifest.ts";
import { defineOperation, download } from "../operation.ts";
import { instant, label, pageOf, paging } from "../shapes.ts";

export const deployPackage = defineOperation({
  name: "deployments.deploy",
  summary: "Deploy a bundle that `waybill export` made, at once on every node.",
  route: "POST /deployments",
  roles: audiences.administrators,
  input: z.object({
    bundle: z.base64(),
    name: label.optional().describe("Deploy it under this name, rather than its own."),
    env: label.optional(),
    bindings: label.optional().describe("The one of its binding files to use."),
    baseFolder: z.string().optional().describe("Where relative paths start. Without it, where they did before."),
    sourceFolder: z.string().optional().describe("The folder that it was just made from, if the nodes can see that."),
    replace: label.optional().describe("The application whose place it takes, if that has another name."),
    secrets: z.record(z.string(), z.string()).optional().describe("The passwords that were typed in its files."),
    overwrite: z.boolean().default(true).describe("If false, an application that has content is not replaced."),
    dryRun,
  }),
  output: deploymentResult,
  audit: ["application", "env", "replace", "dryRun", "version", "changed"],
  maxRequestBytes: 256 * MiB,
  async run({ bundle, env, bindings, baseFolder, sourceFolder, overwrite, secrets = {}, ...options }, context) {
    const { bundleFor, readPackage, withName } = await loadPackaging();
    const packed = readPackage(Buffer.from(bundle, "base64"));
    const old = applicationNamed(
      options.replace ?? options.name ?? packed.name,
      await deployedApplications(context.store),
    );
    if (old && !overwrite && old.outline.artifacts.length + old.outline.parts.length > 0) {
      const message = `${old.name} has artifacts already.`;
      throw new WaybillError("application.exists", { message, hint: "Allow them to be overwritten." });
    }
    const folder = baseFolder ?? sourceFolder ?? old?.release.baseFolder ?? process.cwd();
    const chosen = bundleFor(options.name === undefined ? packed : withName(packed, options.name), {
      env,
      bindings,
      baseFolder: folder,
    });
    return deployBundle(
      { ...chosen, typed: new Map(Object.entries(secrets)) },
      { ...options, fallbackName: packed.name, moves: baseFolder !== undefined },
      context,
    );
  },
});

export const rollBack = defineOperation({
  name: "deployments.rollBack",
  summary: "Go back to an application's release before the current one. Instances finish on their own.",
  route: "POST /deployments/rollback",
  roles: audiences.administrators,
  input: z.object({
    name: label.optional().describe("Without it, the application that was deployed last."),
    to: z.int().min(1).optional().describe("The deployment that brought the release to go back to."),
    dryRun,
  }),
  output: deploymentResult,
  audit: ["application", "to", "dryRun", "version"],
  async run({ name, to, ...options }, context) {
    const all = await deployedApplications(context.store);
    const application = findApplication(all, name ?? (await lastDeployed(all, context.store)));
    const { release, earlier } = application;
    const index = to === undefined ? 0 : earlier.findIndex(({ version }) => version === to);
    const target = earlier[index];
    if (target === undefined) {
      throw new WaybillError("deployment.no-earlier", {
        message: `${application.name} has no earlier release${to === undefined ? "" : ` from deployment ${to}`}.`,
        hint: earlier.length > 0 ? `It has those of ${earlier.map(({ version }) => version).join(", ")}.` : undefined,
      });
    }
    const summary = `Rolled ${application.name} back to its release of deployment ${target.version}.`;
    const amends = { release, summary, restores: { release: target, earlier: earlier.slice(index + 1) } };
    const bundle = await bundleOf({ ...application, release: target }, context);
    return deployBundle(bundle, { ...options, name: application.name, moves: true, amends }, context);
  },
});

export const listDeployments = defineOperation({
  name: "deployments.list",
  summary: "List every change to the applications, newest first.",
  route: "GET /deployments",
  roles: audiences.staff,
  input: z.object({ application: label.optional(), ...paging }),
  output: pageOf(
    z.object({
      version: z.int(),
      at: instant,
      by: z.string().optional(),
      action: z.string(),
      application: z.string(),
      summary: z.string(),
      instances: z.int().describe("The instances of orchestrations that began under it, and still run."),
    }),
  ),
  audit: false,
  async run({ application, cursor, limit }, { store: { deployments } }) {
    const counts = new Map<number, number>();
    for (const { version, count } of await deployments.instances())
      counts.set(version, (counts.get(version) ?? 0) + count);
    const wanted = (await deployments.log())
      .map((entry) => ({ ...entry, ...noteOf(entry), instances: counts.get(entry.version) ?? 0 }))
      .filter((entry) => application === undefined || entry.application.toLowerCase() === application.toLowerCase())
      .filter(({ version }) => cursor === undefined || version < Number(cursor))
      .reverse();
    const items = wanted.slice(0, limit);
    return { items, next: wanted.length > limit ? String(items.at(-1)!.version) : null };
  },
});

export const removeRelease = defineOperation({
  name: "deployments.remove",
  summary: "Give up an earlier release that has no instances, so that it is collected.",
  route: "DELETE /deployments/:version",
  roles: audiences.administrators,
  input: z.object({ version: z.int().min(1).describe("The deployment that brought it.") }),
  output: changeResult,
  audit: ["version"],
  async run({ version }, context) {
    const { store, caller } = context;
    const changed = await change(
      store,
      async (all) => {
        const owner = all.find(({ earlier }) => earlier.some((release) => release.version === version));
        if (owner === undefined) {
          const message = `Deployment ${version} brought no release that an application could be rolled back to.`;
          throw new WaybillError("deployment.unknown", { message, hint: "`waybill apps show <name>` lists them." });
        }
        const count = await instancesOfRelease(store, version);
        if (count > 0) {
          throw new WaybillError("deployment.in-use", {
            message: `The release of deployment ${version} still has instances (${count}).`,
            hint: "Let them finish, or terminate them.",
          });
        }
        const earlier = owner.earlier.filter((release) => release.version !== version);
        const summary = `Removed the release of deployment ${version}.`;
        return {
          applications: replacing(all, owner.name, { ...owner, earlier }),
          action: "remove",
          application: owner.name,
          summary,
        };
      },
      { by: caller.name },
    );
    return settled(changed, context);
  },
});

export const collectDeployments = defineOperation({
  name: "deployments.collect",
  summary: "Drop the old deployments and bundles that nothing needs, as each deployment does.",
  route: "POST /deployments/collect",
  roles: audiences.administrators,
  input: z.object({}),
  output: z.object({ deployments: z.int(), bundles: z.int() }),
  audit: ["deployments", "bundles"],
  run: (_input, { store }) => collect(store),
});

export const exportApplication = defineOperation({
  name: "applications.export",
  summary: "Get an application as it is deployed, as a bundle with no password in it.",
  route: "GET /applications/:name/bundle",
  roles: audiences.administrators,
  input: z.object({ name: label }),
  output: download,
  audit: ["name"],
  async run({ name }, context) {
    const application = findApplication(await deployedApplications(context.store), name);
    const { writePackage } = await loadPackaging();
    const bytes = writePackage({ name: application.name, files: (await bundleOf(application, context)).files });
    return { fileName: `${application.name}.waybill`, size: bytes.length, chunks: [bytes] };
  },
});

export const deploymentOperations = [
  deployPackage,
  rollBack,
  listDeployments,
  removeRelease,
  collectDeployments,
  exportApplication,
];

/** So that a second rollback goes on with the application of the first. */
async function lastDeployed(all: readonly DeployedApplication[], { deployments }: Store): Promise<string | undefined> {
  const brought = (await deployments.log()).filter(({ hash }) => hash !== "").map((entry) => noteOf(entry).application);
  return brought.findLast((name) => applicationNamed(name, all));
}

/** A release runs under every deployment until its application gets another. */
async function instancesOfRelease({ deployments }: Store, releaseVersion: number): Promise<number> {
  let total = 0;
  for (const { queue, version, count } of await deployments.instances()) {
    const deployment = await deployments.get(version);
    const owner = deployment && manifestOf(deployment).applications.find(({ facts }) => facts.queues.includes(queue));
    if (owner?.release.version === releaseVersion) total += count;
  }
  return total;
}
