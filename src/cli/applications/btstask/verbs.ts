import { writeFile } from "node:fs/promises";
import { loadPackaging } from "../../../applications/index.ts";
import { WaybillError } from "../../../base/index.ts";
import {
  addApplication,
  exportApplication,
  listApplications,
  makeDefaultApplication,
  removeResource,
  showApplication,
} from "../../../operations/index.ts";
import { list, remove, show } from "../application-actions.ts";
import { call, withCalls } from "../../call.ts";
import { deploy, exportFile, importFile, readInput, report, save } from "../deployment-actions.ts";
import type { TargetOptions } from "../../store-option.ts";
import { columns, print, printable } from "../../terminal.ts";
import type { FlagKind, Flags } from "./flags.ts";
import { addResourceFrom, resourceSpec, resourceTypes } from "./resources.ts";

interface Verb {
  readonly summary: string;
  readonly flags: Readonly<Record<string, FlagKind>>;
  run(flags: Flags, target: TargetOptions): Promise<void>;
}

const group = { Server: "value", Database: "value" } as const;
const inApplication = { ApplicationName: "value", ...group } as const;

const whichStore = "the store is that of --store, --url or WAYBILL_STORE";
const nothingInstalled = "nothing is installed on the nodes, which read everything from the store";

/** Flags that are taken and have no meaning here, by name or by verb and name, each with the reason. */
export const passedOver: Readonly<Record<string, string>> = {
  Server: whichStore,
  Database: whichStore,
  Options: nothingInstalled,
  "AddResource Destination": nothingInstalled,
  ImportTrackingSettings: "a port's tracking is always imported with it",
  "ExportApp GlobalParties": "a bundle holds the parties that its application declares, and ExportParties writes all",
  "ExportApp ResourceSpec": "a bundle holds the whole application",
};

export const verbs: Readonly<Record<string, Verb>> = {
  AddApp: {
    summary: "Adds an empty application.",
    flags: { ApplicationName: "required", Description: "value", Default: "switch", ...group },
    async run(flags, target) {
      const name = flags.text("ApplicationName")!;
      await withCalls(
        target,
        async (callOne) => {
          await callOne(addApplication, { name, description: flags.text("Description") });
          if (flags.isOn("Default")) await callOne(makeDefaultApplication, { name });
        },
        "deploy",
      );
      await print(`Added ${printable(name)}.\n`);
    },
  },
  RemoveApp: {
    summary: "Removes an application that is fully stopped.",
    flags: { ApplicationName: "required", ...group },
    run: (flags, target) => remove(flags.text("ApplicationName")!, target),
  },
  ListApps: { summary: "Lists the applications.", flags: group, run: (_flags, target) => list(target) },
  ListApp: {
    summary: "Lists what an application holds.",
    flags: { ResourceSpec: "value", ...inApplication },
    async run(flags, target) {
      const name = await applicationName(flags, target);
      await show(name, target);
      if (flags.text("ResourceSpec") === undefined) return;
      const { artifacts } = await call(target, showApplication, { name });
      await writeFile(
        flags.path("ResourceSpec"),
        resourceSpec(
          name,
          artifacts.map(({ path }) => path),
        ),
      );
    },
  },
  AddResource: {
    summary: "Adds a project, a binding file, a policy, a BAM definition or another file to an application.",
    flags: {
      Source: "required",
      Type: "value",
      Overwrite: "switch",
      Property: "values",
      Destination: "value",
      Options: "value",
      ...inApplication,
    },
    run: async (flags, target) => addResourceFrom(flags, await applicationName(flags, target), target),
  },
  RemoveResource: {
    summary: "Removes a file or an assembly's artifacts from an application.",
    flags: { Luid: "required", ...inApplication },
    async run(flags, target) {
      const input = { name: await applicationName(flags, target), resource: flags.text("Luid")! };
      await report(await call(target, removeResource, input), target);
    },
  },
  ImportApp: {
    summary: "Deploys a bundle.",
    flags: { Package: "required", Environment: "value", Overwrite: "switch", ...inApplication },
    run: (flags, target) =>
      deploy(flags.path("Package"), {
        ...target,
        name: flags.text("ApplicationName"),
        env: flags.text("Environment"),
        overwrite: flags.isOn("Overwrite"),
      }),
  },
  ExportApp: {
    summary: "Writes an application, as it is deployed, to a bundle.",
    flags: { Package: "required", ResourceSpec: "value", GlobalParties: "switch", ...inApplication },
    async run(flags, target) {
      const name = await applicationName(flags, target);
      await withCalls(target, async (callOne) =>
        save(await callOne(exportApplication, { name }), flags.path("Package")),
      );
    },
  },
  UninstallApp: {
    summary: "Does nothing, as nothing is installed on the nodes.",
    flags: { ApplicationName: "required" },
    run: () => print(`There is nothing to uninstall: ${nothingInstalled}.\n`),
  },
  ListPackage: {
    summary: "Lists the files of a bundle.",
    flags: { Package: "required", ResourceSpec: "value" },
    async run(flags) {
      const { readPackage } = await loadPackaging();
      const { name, files } = readPackage(await readInput(flags.path("Package")), flags.path("Package"));
      await print(columns([[name], ...[...files.keys()].map((path) => [`  ${path}`])]));
      if (flags.text("ResourceSpec"))
        await writeFile(flags.path("ResourceSpec"), resourceSpec(name, [...files.keys()]));
    },
  },
  ListTypes: {
    summary: "Lists the types that AddResource takes.",
    flags: group,
    run: () => print(columns(resourceTypes.map((type) => [`System.BizTalk:${type}`]))),
  },
  ImportBindings: {
    summary: "Makes or overwrites the ports that a binding file names.",
    flags: {
      Source: "required",
      GroupLevel: "switch",
      ImportTrackingSettings: "switch",
      ExcludeParties: "switch",
      ...inApplication,
    },
    run(flags, target) {
      flags.refuseTogether("ApplicationName", "GroupLevel");
      const scope = { application: flags.text("ApplicationName"), all: flags.isOn("GroupLevel") };
      return importFile(flags.path("Source"), {
        ...target,
        ...scope,
        parties: flags.isOn("ExcludeParties") ? "without" : "with",
      });
    },
  },
  ExportBindings: {
    summary: "Writes a binding file, with no password in it.",
    flags: {
      Destination: "required",
      GroupLevel: "switch",
      AssemblyName: "value",
      GlobalParties: "switch",
      ...inApplication,
    },
    run(flags, target) {
      flags.refuseTogether("ApplicationName", "GroupLevel", "AssemblyName");
      const scope = { application: flags.text("ApplicationName"), all: flags.isOn("GroupLevel") };
      return exportFile(flags.path("Destination"), {
        ...target,
        ...scope,
        assembly: flags.text("AssemblyName"),
        parties: flags.isOn("GlobalParties") ? "with" : "without",
      });
    },
  },
  ImportParties: {
    summary: "Imports the parties of a binding file into the default application.",
    flags: { Source: "required", ...group },
    run: (flags, target) => importFile(flags.path("Source"), { ...target, parties: "only" }),
  },
  ExportParties: {
    summary: "Writes the parties to a binding file.",
    flags: { Destination: "required", ...group },
    run: (flags, target) => exportFile(flags.path("Destination"), { ...target, parties: "only" }),
  },
  ImportSettings: groupSettings("Source"),
  ExportSettings: groupSettings("Destination"),
};

function groupSettings(file: string): Verb {
  const hint = "Hosts and throttling are set in waybill.yaml.";
  return {
    summary: `Is refused. ${hint}`,
    flags: { [file]: "value", Map: "value", ...group },
    run: () =>
      Promise.reject(
        new WaybillError("btstask.unsupported", { message: "This command has no meaning in Waybill.", hint }),
      ),
  };
}

async function applicationName(flags: Flags, target: TargetOptions): Promise<string> {
  const name = flags.text("ApplicationName") ?? (await call(target, listApplications, {})).items[0]?.name;
  if (name !== undefined) return name;
  throw new WaybillError("application.unknown", {
    message: "No application is deployed.",
    hint: "Add one with AddApp.",
  });
}
