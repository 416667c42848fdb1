import { layersOfBundle } from "./bundle-layers.ts";
import type { Bundle } from "./bundle.ts";
import { settingsIn } from "./references.ts";
import type { Setting } from "./settings/setting.ts";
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
