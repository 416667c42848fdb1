import { posix } from "node:path";
import { z } from "zod";
import { audiences } from "../access/index.ts";
import { applicationNamed, loadPackaging, withImport } from "../applications/index.ts";
import { MiB, WaybillError } from "../base/index.ts";
import { deploymentResult, dryRun } from "./application-shapes.ts";
import { amend, bundleOf, type DeploymentResult } from "./deploy-bundle.ts";
import {
  deployedApplications,
  findApplication,
  partsOf,
  type DeployedApplication,
  type RunningPart,
} from "./manifest.ts";
import { defineOperation, download } from "./operation.ts";
import { label } from "./shapes.ts";

const maxRequestBytes = 64 * MiB;

export const importBindings = defineOperation({
  name: "bindings.import",
  summary: "Import a BizTalk binding file: what it names is made or overwritten, and the rest stays.",
  route: "POST /bindings",
  roles: audiences.administrators,
  input: z.object({
    file: z.base64(),
    fileName: label.default("bindings.xml").describe("For errors and the history."),
    application: label.optional().describe("Without it, the default. Of a group's file it takes only its own part."),
    groupLevel: z.boolean().default(false).describe("Give each application that the file names its part."),
    dryRun,
  }),
  output: z.object({ items: z.array(deploymentResult) }),
  audit: ["fileName", "application", "groupLevel", "dryRun"],
  maxRequestBytes,
  async run({ file, fileName, application: name, groupLevel, ...options }, context) {
    const all = await deployedApplications(context.store);
    const ownerOf = (orchestration: string): string | undefined =>
      all.find(({ outline }) => outline.artifacts.some((one) => one.name === orchestration))?.name;
    const shares = (await loadPackaging()).bindingsByApplication(Buffer.from(file, "base64"), fileName, ownerOf);
    const imports = groupLevel
      ? [...shares].map(([owner, bytes]) => ({ name: findApplication(all, owner).name, bytes }))
      : [shareOf(findApplication(all, name), shares, fileName)];

    async function importAll(isTrial: boolean): Promise<DeploymentResult[]> {
      const results = [];
      for (const { name: owner, bytes } of imports) {
        const application = findApplication(await deployedApplications(context.store), owner);
        const how = { summary: `Imported ${fileName} into ${owner}.`, dryRun: isTrial };
        results.push(await amend(application, (files) => withImport(files, bytes, fileName), how, context));
      }
      return results;
    }
    // A fault in the part of one application must leave the others as they are too.
    if (imports.length > 1 && !options.dryRun) await importAll(true);
    return { items: await importAll(options.dryRun) };
  },
});

/** A file that names one application is taken whole, whichever that is. */
function shareOf(
  { name }: DeployedApplication,
  shares: ReadonlyMap<string | undefined, Buffer>,
  file: string,
): { name: string; bytes: Buffer } {
  const named = [...shares].map(([owner = "", bytes]) => ({ name: owner, bytes }));
  const share = named.length === 1 ? named[0] : applicationNamed(name, named);
  if (share) return { name, bytes: share.bytes };
  throw new WaybillError("bindings.other-applications", {
    message: `It holds the bindings of ${named.flatMap((one) => one.name || []).join(", ")}, and none of ${name}.`,
    hint: "Name one of those, or import at the group's level.",
    file,
  });
}

export const exportBindings = defineOperation({
  name: "bindings.export",
  summary: "Get ports and orchestrations as a BizTalk binding file, with no password in it.",
  route: "GET /bindings",
  roles: audiences.administrators,
  input: z.object({
    application: label.optional().describe("Without it, the default."),
    groupLevel: z.boolean().default(false).describe("Those of every application."),
    assembly: label.optional().describe("Only the orchestrations of this assembly, and their ports."),
  }),
  output: download,
  audit: ["application", "groupLevel", "assembly"],
  async run({ application: name, groupLevel, assembly }, context) {
    const all = await deployedApplications(context.store);
    const chosen = groupLevel || assembly !== undefined ? all : [findApplication(all, name)];
    const isWanted = assembly === undefined ? () => true : partsOfAssembly(all, assembly);
    const exported = chosen.map(async (one) => ({
      ...one,
      bundle: await bundleOf(one, context),
      parts: partsOf(one).filter(isWanted),
      portBindings: one.facts.portBindings,
    }));
    const bytes = Buffer.from((await loadPackaging()).writeBindings(await Promise.all(exported)));
    const stem = chosen.length === 1 ? chosen[0]!.name : "Group";
    return { fileName: `${stem}.BindingInfo.xml`, size: bytes.length, chunks: [bytes] };
  },
});

function partsOfAssembly(all: readonly DeployedApplication[], assembly: string): (part: RunningPart) => boolean {
  const wanted = assembly.split(",")[0]!.trim().toLowerCase();
  const artifacts = all
    .flatMap(({ outline }) => outline.artifacts)
    .filter((one) => one.assembly?.toLowerCase() === wanted);
  if (artifacts.length === 0)
    throw new WaybillError("assembly.unknown", {
      message: `No application has a project of the assembly ${assembly}.`,
    });
  const names = new Set(artifacts.map(({ name }) => name));
  const bindings = all.flatMap(({ facts }) => facts.portBindings).filter(({ owner }) => names.has(owner));
  const ports = new Set(bindings.map(({ boundTo }) => boundTo));
  return ({ kind, name, port }) => (kind === "orchestration" ? names.has(name) : ports.has(port ?? name));
}

const resourcePath = label.refine(
  (path) => posix.normalize(path) === path && !/^(\.\.(\/|$)|\/|\.built\/|\.imports\/)|\\|\/$/.test(path),
  "It must be a plain relative path",
);

export const addResource = defineOperation({
  name: "resources.add",
  summary: "Add a file, or the files of a project, to an application.",
  route: "POST /applications/:name/resources",
  roles: audiences.administrators,
  input: z.object({
    name: label,
    resource: resourcePath.describe("The path of the file, or the folder of the project."),
    files: z.array(z.object({ path: resourcePath, content: z.base64() })).min(1),
    overwrite: z.boolean().default(false),
  }),
  output: deploymentResult,
  audit: ["name", "resource", "overwrite"],
  maxRequestBytes,
  async run({ name, resource, files: given, overwrite }, context) {
    const application = findApplication(await deployedApplications(context.store), name);
    const added = new Map(given.map(({ path, content }) => [path, Buffer.from(content, "base64")]));
    const add = (files: Map<string, Buffer>): Map<string, Buffer> => {
      const old = filesOf(resource, files);
      if (old.length > 0 && !overwrite) {
        const message = `${application.name} has ${resource} already.`;
        throw new WaybillError("resource.exists", { message, hint: "Allow it to be overwritten." });
      }
      for (const path of old) files.delete(path);
      // The projects that it refers to come along, but do not replace those that are there.
      return new Map([...added, ...files]);
    };
    return amend(application, add, { summary: `Added ${resource} to ${application.name}.` }, context);
  },
});

export const removeResource = defineOperation({
  name: "resources.remove",
  summary: "Remove a file or a project from an application, unless something uses it.",
  route: "DELETE /applications/:name/resources",
  roles: audiences.administrators,
  input: z.object({
    name: label,
    resource: label.describe("The path of a file or folder, or the name of an assembly."),
  }),
  output: deploymentResult,
  audit: ["name", "resource"],
  async run({ name, resource }, context) {
    const application = findApplication(await deployedApplications(context.store), name);
    const assembly = resource.split(",")[0]!.trim().toLowerCase();
    const ofAssembly = application.outline.artifacts.filter((one) => one.assembly?.toLowerCase() === assembly);
    const remove = (files: Map<string, Buffer>): Map<string, Buffer> => {
      const own = filesOf(resource, files);
      const paths = own.length > 0 ? own : ofAssembly.map(({ path }) => path);
      if (paths.length === 0)
        throw new WaybillError("resource.unknown", { message: `${application.name} has no resource ${resource}.` });
      for (const path of paths) files.delete(path);
      return files;
    };
    return amend(application, remove, { summary: `Removed ${resource} from ${application.name}.` }, context);
  },
});

function filesOf(resource: string, files: ReadonlyMap<string, Buffer>): string[] {
  return [...files.keys()].filter((path) => path === resource || path.startsWith(`${resource}/`));
}

export const bindingOperations = [importBindings, exportBindings, addResource, removeResource];
