import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { isWorkbook, loadBundle, notDeployedCode, workbookRefusal, createBundle } from "../../applications/index.ts";
import {
  alertKey,
  byName,
  definitionXmlOf,
  eraseActivity,
  forgetAdjustments,
  lossesBetween,
  noDefinitions,
  readDefinitionXml,
  readProfile,
  withoutDefinition,
  type Definitions,
} from "../../bam/index.ts";
import { MiB, WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { deploymentResult } from "../deployments/application-shapes.ts";
import { definitionsIn, findNamed } from "./bam-sights.ts";
import { noteOf } from "../deployments/change.ts";
import { amend, bundleOf } from "../deployments/deploy-bundle.ts";
import { referencesAmong } from "../deployments/deployment.ts";
import { deployedApplications, findApplication, type DeployedApplication } from "../manifest.ts";
import { defineOperation, download, type OperationContext } from "../operation.ts";
import { instant, label } from "../shapes.ts";

type Files = Map<string, Buffer>;
type Result = Awaited<ReturnType<typeof amend>>;

const upload = {
  file: label.regex(/^[^./\\][^/\\]*$/, "It must be a plain file name"),
  content: z.base64(),
  application: label.optional().describe("Without one, that which has what the file defines, or else the default."),
};

const pathsOf = ({ outline }: DeployedApplication, kind: string): string[] =>
  outline.artifacts.filter((one) => one.kind === kind).map(({ path }) => path);

function refusal(code: string, message: string, hint: string): WaybillError {
  return new WaybillError(`bam.${code}`, { message, hint });
}

function ownerOf(all: readonly DeployedApplication[], { activities }: Definitions): DeployedApplication | undefined {
  return all.find(({ facts }) => facts.bam?.activities.some((one) => !one.isImplied && byName(activities, one.name)));
}

/** Takes activities and views out of an application's definition files. A file that is left with none goes. */
function takeOut(files: Files, application: DeployedApplication, { activities, views }: Definitions): Files {
  const unwanted = [
    ...views.map(({ name }) => ["View", name] as const),
    ...activities.map(({ name }) => ["Activity", name] as const),
  ];
  for (const path of pathsOf(application, "bam")) {
    const has = readDefinitionXml(files.get(path)!, path);
    const own = unwanted.filter(([kind, name]) =>
      byName<{ name: string }>(kind === "View" ? has.views : has.activities, name),
    );
    const orphan = has.views.find((view) => byName(activities, view.activity) && !byName(views, view.name));
    if (orphan) throw refusal("in-use", `The view ${orphan.name} shows ${orphan.activity}.`, "Remove the view first.");
    if (has.activities.every(({ name }) => byName(activities, name))) files.delete(path);
    else
      files.set(
        path,
        own.reduce((bytes, [kind, name]) => withoutDefinition(bytes, path, kind, name), files.get(path)!),
      );
  }
  return files;
}

function refuseYaml(application: DeployedApplication, { activities, views }: Definitions): void {
  const other = [...activities, ...views].find(({ at }) => !pathsOf(application, "bam").includes(at.file ?? ""));
  if (other)
    throw refusal("not-xml", `${other.name} comes from ${other.at.file}.`, "Change it there, and deploy that.");
}

/** The deployed activities and views that have these names. */
function counterparts(deployed: Definitions, { activities, views }: Definitions): Definitions {
  return {
    activities: deployed.activities.filter(({ name, isImplied }) => !isImplied && byName(activities, name)),
    views: deployed.views.filter(({ name }) => byName(views, name)),
    alerts: deployed.alerts.filter(({ condition }) => byName(views, condition.view)),
  };
}

async function remove(gone: Definitions, application: DeployedApplication, context: OperationContext): Promise<Result> {
  const { database } = context.store;
  const names = [...new Set([...gone.activities, ...gone.views].map(({ name }) => name))].join(", ");
  const edit = (files: Files): Files => {
    for (const path of pathsOf(application, "tracking-profile")) {
      const { name } = readProfile(files.get(path)!, path).activity;
      if (byName(gone.activities, name)) throw refusal("in-use", `${path} feeds ${name}.`, "Remove the profile first.");
    }
    return takeOut(files, application, gone);
  };
  const result = await amend(application, edit, { summary: `Removed the BAM definitions ${names}.` }, context);
  for (const { name } of gone.activities) {
    await eraseActivity(database, name);
    await forgetAdjustments(database, "activity", name);
  }
  for (const { name } of gone.views) await forgetAdjustments(database, "view", name);
  for (const alert of gone.alerts) await forgetAdjustments(database, "alert", alertKey(alert));
  return result;
}

export const applyBamDefinition = defineOperation({
  name: "bam.apply-definition",
  summary: "Deploy, update or remove what a BizTalk definition file holds. Removing erases the activities' data.",
  route: "POST /bam/definitions",
  roles: audiences.administrators,
  input: z.object({ ...upload, action: z.enum(["deploy", "update", "remove"]) }),
  output: deploymentResult,
  audit: ["file", "action", "application"],
  maxRequestBytes: 16 * MiB,
  async run({ file, content, action, application: chosen }, context) {
    if (isWorkbook(file)) throw workbookRefusal(file);
    const bytes = Buffer.from(content, "base64");
    const given = readDefinitionXml(bytes, file);
    const all = await deployedApplications(context.store);
    const existing = counterparts(definitionsIn(all), given);
    const [first] = [...existing.activities, ...existing.views];
    if (action === "deploy" && first)
      throw refusal("exists", `${first.name} is deployed already.`, "Use update-all, or remove it first.");
    if (action !== "deploy" && !first)
      throw refusal("definition.unknown", `Nothing in ${file} is deployed.`, "Use deploy-all.");
    const application = ownerOf(all, given) ?? findApplication(all, chosen);
    if (action === "remove") return remove(existing, application, context);

    refuseYaml(application, { ...existing, views: [] });
    const losses = lossesBetween(existing, given);
    if (losses.length > 0) throw refusal("would-lose", losses.join(" "), "An update may only add items.");
    const edit = (files: Files): Files => {
      // The views that the old file had of these activities go with them.
      const { views } = definitionsIn([application]);
      takeOut(files, application, {
        ...existing,
        views: views.filter((view) => byName(existing.activities, view.activity)),
      });
      const stem = file.replace(/\.xml$/i, "");
      let path = `${stem}.xml`;
      for (let copy = 2; files.has(path); copy++) path = `${stem}-${copy}.xml`;
      return files.set(path, bytes);
    };
    return amend(
      application,
      edit,
      { summary: `${action === "deploy" ? "Deployed" : "Updated"} the BAM definitions of ${file}.` },
      context,
    );
  },
});

export const removeBamDefinition = defineOperation({
  name: "bam.remove-definition",
  summary: "Remove a view of a BizTalk definition file, or an activity with all its data.",
  route: "DELETE /bam/definitions/:kind/:name",
  roles: audiences.administrators,
  input: z.object({ kind: z.enum(["activity", "view"]), name: label }),
  output: deploymentResult,
  audit: ["kind", "name"],
  async run({ kind, name }, context) {
    const all = await deployedApplications(context.store);
    const deployed = definitionsIn(all);
    const wanted =
      kind === "view"
        ? { views: [findNamed(kind, deployed.views, name)] }
        : { activities: [findNamed(kind, deployed.activities, name)] };
    const [one] = wanted.views ?? wanted.activities;
    const application = all.find(({ facts }) =>
      [...(facts.bam?.activities ?? []), ...(facts.bam?.views ?? [])].includes(one!),
    )!;
    refuseYaml(application, { ...noDefinitions, ...wanted });
    return remove(counterparts(deployed, { ...noDefinitions, ...wanted }), application, context);
  },
});

export const applyTrackingProfile = defineOperation({
  name: "bam.apply-profile",
  summary: "Apply a tracking profile in the place of any other for its activity, or remove it.",
  route: "POST /bam/profiles",
  roles: audiences.administrators,
  input: z.object({ ...upload, remove: z.boolean().default(false) }),
  output: deploymentResult,
  audit: ["file", "remove", "application"],
  maxRequestBytes: 16 * MiB,
  async run({ file, content, remove: isRemoval, application: chosen }, context) {
    const bytes = Buffer.from(content, "base64");
    const { activity, points } = readProfile(bytes, file);
    const all = await deployedApplications(context.store);
    const watched = points.map(({ site }) => ("port" in site ? site.port : site.orchestration));
    const holder = all.find(({ outline }) =>
      [...outline.parts, ...outline.artifacts].some(({ name = "" }) => watched.includes(name)),
    );
    const application = findApplication(all, chosen ?? holder?.name);
    const path = `${activity.name}.btt`;
    const edit = (files: Files): Files => {
      const old = pathsOf(application, "tracking-profile").filter((one) =>
        byName([activity], readProfile(files.get(one)!, one).activity.name),
      );
      if (isRemoval && old.length === 0)
        throw refusal("profile.unknown", `No profile of ${activity.name} is applied.`, "There is nothing to remove.");
      for (const one of old) files.delete(one);
      return isRemoval ? files : files.set(path, bytes);
    };
    if (!isRemoval) await refuseUndeployed(application, edit, path, context);
    const summary = `${isRemoval ? "Removed" : "Applied"} the BAM tracking profile of ${activity.name}.`;
    return amend(application, edit, { summary }, context);
  },
});

/** In a folder, a profile that names what is not there is only a warning. */
async function refuseUndeployed(
  application: DeployedApplication,
  edit: (files: Files) => Files,
  path: string,
  context: OperationContext,
): Promise<void> {
  const { store } = context;
  const bundle = await bundleOf(application, context);
  const findReference = referencesAmong(store, await deployedApplications(store));
  const trial = createBundle({ ...bundle, files: edit(new Map(bundle.files)) });
  const { warnings } = await loadBundle(trial, { environment: process.env, findReference });
  const missing = warnings.find(({ code, file }) => code === notDeployedCode && file === path);
  if (missing)
    throw new WaybillError(notDeployedCode, { message: missing.message, hint: "The profile was not applied." });
}

async function definitionFiles(store: Store): Promise<Files> {
  const found: Files = new Map();
  for (const application of await deployedApplications(store)) {
    const paths = pathsOf(application, "bam");
    const files = paths.length > 0 ? await store.deployments.files(application.release.hash) : undefined;
    for (const path of paths) found.set(`${application.name}/${path}`, files!.get(path)!);
  }
  return found;
}

export const exportBamDefinitions = defineOperation({
  name: "bam.export-definitions",
  summary: "Give the deployed BizTalk definition files as one.",
  route: "GET /bam/definitions.xml",
  roles: audiences.administrators,
  input: z.object({}),
  output: download,
  audit: false,
  run: async (_, { store }) => ({
    fileName: "BamDefinition.xml",
    chunks: [Buffer.from(definitionXmlOf(await definitionFiles(store)))],
  }),
});

export const listBamChanges = defineOperation({
  name: "bam.changes",
  summary: "List the deployments that `bm` and `bttdeploy` have made.",
  route: "GET /bam/changes",
  roles: audiences.administrators,
  input: z.object({}),
  output: z.object({
    items: z.array(z.object({ version: z.int(), at: instant, summary: z.string(), by: z.string().optional() })),
  }),
  audit: false,
  run: async (_, { store }) => ({
    items: (await store.deployments.log())
      .map((one) => ({ ...one, ...noteOf(one) }))
      .filter(({ action, summary }) => action === "amend" && summary.includes(" the BAM ")),
  }),
});

export const bamFileOperations = [
  applyBamDefinition,
  removeBamDefinition,
  applyTrackingProfile,
  exportBamDefinitions,
  listBamChanges,
];
