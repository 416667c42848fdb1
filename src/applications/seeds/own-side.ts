import { blocks, describeFinding, WaybillError } from "../../base/index.ts";
import { Library } from "../compile/library.ts";
import { Unit } from "../compile/unit.ts";
import { Verdicts } from "../compile/verdicts.ts";
import { ApplicationFolder, type FolderOptions } from "../folder.ts";
import { cannotRun } from "../load.ts";
import { settingsIn } from "../references.ts";
import { childOf, entriesOf, textOf, type Setting } from "../settings/setting.ts";
import { suggestion } from "../settings/suggest.ts";
import type { Workspace } from "../workspace.ts";
import { profileSchema, type Profile } from "./profile-schema.ts";

export interface PublicLocation {
  readonly port: string;
  readonly name: string;
  readonly route: string;
  readonly twoWay: boolean;
}

/** An application as its partners are to see it. */
export interface OwnSide {
  readonly workspace: Workspace;
  readonly settings: Setting;
  readonly library: Library;
  readonly profile: Profile;
  readonly locations: readonly PublicLocation[];
}

/** It needs no store and no secret, as both sides exchange packages before they agree on passwords. */
export async function ownSide(options: FolderOptions): Promise<OwnSide> {
  const folder = new ApplicationFolder(options);
  const { workspace } = folder;
  const layers = [...folder.bindingFiles.map((path) => workspace.bindings(path)), ...workspace.settingsLayers()];
  const settings = settingsIn(layers);
  const written = childOf(settings, "profile");
  const verdicts = new Verdicts("check");
  const library = new Library(workspace);
  await library.declare(settings, verdicts);

  const unit = written && new Unit("profile", "The profile", written);
  const profile = unit?.read(profileSchema);
  const locations = Object.keys(profile?.locations ?? {}).flatMap(
    (name) => publicLocation(name, settings, unit!) ?? [],
  );
  const problems = [...layers, verdicts, unit].flatMap((source) => source?.findings.filter(blocks) ?? []);
  if (problems.length > 0) throw cannotRun(problems.map((one) => describeFinding(workspace.variables.redact(one))));
  if (profile) return { workspace, settings, library, profile, locations };
  throw new WaybillError("seed.no-profile", {
    message: `The application in ${workspace.baseFolder} has no profile.`,
    hint: "Add `profile` to waybill.yaml, with your `name`, your public `url` and the `locations` that partners may use.",
  });
}

function publicLocation(name: string, settings: Setting, profile: Unit): PublicLocation | undefined {
  const all = [...entriesOf(childOf(settings, "receivePorts"))].flatMap(([port, setting]) =>
    [...entriesOf(childOf(setting, "locations"))].flatMap(([location, own]): PublicLocation[] => {
      const route = textOf(own, "adapter")?.toLowerCase() === "http" ? textOf(own, "route") : undefined;
      const twoWay = new Unit(port, port, setting).flag("twoWay") === true;
      return route === undefined ? [] : [{ port, name: location, route, twoWay }];
    }),
  );
  const found = all.find((one) => one.name === name);
  const message = `There is no HTTP receive location "${name}".${suggestion(
    name,
    all.map((one) => one.name),
  )}`;
  if (!found) profile.report("invalid", "seed.not-public", message, "locations", name);
  return found;
}
