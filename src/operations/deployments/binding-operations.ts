import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { applicationNamed, cannotRun, loadPackaging, withImport } from "../../applications/index.ts";
import { describePlace, didYouMean, MiB, WaybillError, type Place } from "../../base/index.ts";
import { deploymentResult, dryRun } from "./application-shapes.ts";
import { amend, bundleOf, type DeploymentResult } from "./deploy-bundle.ts";
import {
  deployedApplications,
  findApplication,
  partsOf,
  type DeployedApplication,
  type RunningPart,
} from "../manifest.ts";
import { defineOperation, download } from "../operation.ts";
import { allParties } from "../access/party-operations.ts";
import { label } from "../shapes.ts";

/** Every BizTalk group is made with these. */
const standardHosts = ["BizTalkServerApplication", "BizTalkServerIsolatedHost"];

const parties = z.enum(["with", "without", "only"]).describe("Whether the parties go with the ports, or alone.");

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
    parties: parties.default("with"),
    dryRun,
  }),
  output: z.object({ items: z.array(deploymentResult) }),
  audit: ["fileName", "application", "groupLevel", "dryRun"],
  maxRequestBytes: 64 * MiB,
  async run({ file, fileName, application: name, groupLevel, ...options }, context) {
    const all = await deployedApplications(context.store);
    const ownerOf = (orchestration: string): string | undefined =>
      all.find(({ outline }) => outline.artifacts.some((one) => one.name === orchestration))?.name;
    const { bindingsByApplication, hostsNamedIn, selectParties } = await loadPackaging();
    const whole = Buffer.from(file, "base64");
    const wanted = options.parties === "with" ? whole : selectParties(whole, fileName, options.parties);
    const shares = bindingsByApplication(wanted, fileName, ownerOf);
    const imports = groupLevel
      ? [...shares].map(([owner, bytes]) => ({ name: findApplication(all, owner).name, bytes }))
      : [shareOf(findApplication(all, name), shares, fileName)];
    for (const { bytes } of imports) requireHosts(hostsNamedIn(bytes, fileName), all);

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

/** A port on a host that no node has been told to run would stand still, and nothing would say so. */
function requireHosts(named: ReadonlyMap<string, Place>, all: readonly DeployedApplication[]): void {
  const known = [...standardHosts, ...all.flatMap(({ outline }) => outline.hosts.map(({ name }) => name))];
  const missing = [...named].flatMap(([name, place]) => {
    const hint = didYouMean(name, known) ?? "Name it under `hosts` in a waybill.yaml, and deploy that first.";
    return known.includes(name) ? [] : `${describePlace(place)}: No application has the host "${name}". ${hint}`;
  });
  if (missing.length > 0) throw cannotRun(missing, "The bindings have");
}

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
    parties: parties.default("without"),
  }),
  output: download,
  audit: ["application", "groupLevel", "assembly"],
  async run({ application: name, groupLevel, assembly, ...options }, context) {
    const all = await deployedApplications(context.store);
    const chosen = groupLevel || assembly !== undefined ? all : [findApplication(all, name)];
    const isWanted = assembly === undefined ? () => true : partsOfAssembly(all, assembly);
    const exported = (options.parties === "only" ? [] : chosen).map(async (one) => ({
      ...one,
      bundle: await bundleOf(one, context),
      parts: partsOf(one).filter(isWanted),
      portBindings: one.facts.portBindings,
    }));
    const withThem = options.parties === "without" ? [] : await allParties(context.store);
    const bytes = Buffer.from((await loadPackaging()).writeBindings(await Promise.all(exported), withThem));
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

export const bindingOperations = [importBindings, exportBindings];
