import { layersOfBundle } from "./bundle-layers.ts";
import type { Bundle } from "./bundle.ts";
import { partKey, writtenParts } from "./outline.ts";
import { settingsIn } from "./references.ts";
import type { Setting } from "./settings/setting.ts";
import { withoutAdapterDefaults } from "./settings/spelling.ts";
import { Variables } from "./settings/variables.ts";
import { bundleTree } from "./sources/file-tree.ts";
import { Workspace } from "./workspace.ts";

class Unfilled extends Variables {
  override fillText(text: string): string {
    return text;
  }
}

/** A bundle's settings, merged, with each `${NAME}` left as it is written. */
export function writtenSettings(bundle: Pick<Bundle, "files" | "bindings" | "env">): Setting {
  const workspace = new Workspace(bundleTree(bundle.files), ".", {});
  workspace.variables = new Unfilled({});
  return settingsIn(layersOfBundle(workspace, bundle));
}

/** By `partKey`, what each part sets, in a form in which waybill.yaml and binding files can be compared. */
export function comparableParts(settings: Setting | undefined): Map<string, Setting> {
  return new Map(
    [...writtenParts(settings)].map(([part, setting]) => [
      partKey(part),
      withoutAdapterDefaults(setting, part.kind === "receiveLocation" ? "receive" : "send"),
    ]),
  );
}
