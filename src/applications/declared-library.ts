import { defaultLimits, type Limits } from "../base/index.ts";
import { layersOfBundle } from "./bundle-layers.ts";
import type { Bundle } from "./bundle.ts";
import { Library } from "./compile/library.ts";
import { Unit } from "./compile/unit.ts";
import type { CodeHost } from "./compile/user-code.ts";
import { Verdicts } from "./compile/verdicts.ts";
import { ApplicationFolder } from "./folder.ts";
import type { OpenLibrary } from "./open-library.ts";
import { borrow, settingsIn } from "./references.ts";
import { generalSchema } from "./settings/schema.ts";
import { childOf, keepEntries, type Setting } from "./settings/setting.ts";
import type { Environment } from "./settings/variables.ts";
import { bundleTree } from "./sources/file-tree.ts";
import { Workspace } from "./workspace.ts";

/** An application's folder without its ports. */
export async function libraryOfFolder(
  folder: string,
  environment: Environment,
  host: CodeHost,
): Promise<Omit<OpenLibrary, "path">> {
  const { workspace } = new ApplicationFolder({ folder, environment });
  const own = workspace.settingsLayers();
  const borrowed = await borrow(workspace, own, async (wanted) =>
    (await import("./load.ts")).referencesInFolders({ folder, environment })(wanted),
  );
  const layers = [...borrowed.layers, ...own];
  const library = new Library(workspace, host);
  const verdicts = new Verdicts("check");
  const settings = settingsIn(layers);
  await library.declare(settings, verdicts);
  const limits = limitsIn(settings, verdicts);
  return {
    library,
    sources: workspace.sources,
    settings,
    limits,
    findings: [...layers, verdicts]
      .flatMap(({ findings }) => findings)
      .map((finding) => workspace.variables.redact(finding)),
  };
}

function limitsIn(settings: Setting, verdicts: Verdicts): Limits {
  if (childOf(settings, "limits") === undefined) return defaultLimits;
  const root = new Unit(
    "",
    "The application",
    keepEntries(settings, (key) => key === "limits"),
  );
  const general = root.read(generalSchema);
  verdicts.admit(root);
  return general?.limits ?? defaultLimits;
}

/** A deployed application without its ports, to check something against its C# and stand-ins. */
export async function libraryOfBundle(bundle: Bundle): Promise<Library> {
  const workspace = new Workspace(bundleTree(bundle.files), bundle.baseFolder, process.env);
  const library = new Library(workspace);
  const settings = settingsIn(layersOfBundle(workspace, bundle));
  await library.declare(settings, new Verdicts("check"));
  return library;
}
