import { posix } from "node:path";
import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { MiB, WaybillError } from "../../base/index.ts";
import { deploymentResult } from "./application-shapes.ts";
import { amend } from "./deploy-bundle.ts";
import { deployedApplications, findApplication } from "../manifest.ts";
import { defineOperation } from "../operation.ts";
import { label } from "../shapes.ts";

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
  maxRequestBytes: 64 * MiB,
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

export const resourceOperations = [addResource, removeResource];
