import { resolve } from "node:path";
import { builtInAdapters, type Adapter } from "../adapters/index.ts";
import { findingOf, WaybillError, type Compiled } from "../base/index.ts";
import { decodeText } from "../xml/index.ts";
import { readBindings } from "./bindings/binding-file.ts";
import { Modules } from "./modules/modules.ts";
import { findSettingsFile } from "./settings/files.ts";
import type { Setting } from "./settings/setting.ts";
import { Variables, type Environment } from "./settings/variables.ts";
import { readYaml } from "./settings/yaml-file.ts";
import type { FileTree } from "./sources/file-tree.ts";
import { MountedTree } from "./sources/mounted-tree.ts";
import { ProjectSources } from "./sources/project-sources.ts";

/** A file of settings, read and filled in from the environment. */
export interface Layer extends Compiled<Setting> {
  readonly path: string;
  readonly bytes: Buffer | undefined;
  /** For bindings, which are first read with the built-in adapters alone: the value with the user's too. */
  readonly valueWith?: (adapters: readonly Adapter[]) => Setting;
}

export function valueOf({ value, valueWith }: Layer, adapters?: readonly Adapter[]): Setting {
  return (adapters && valueWith?.(adapters)) ?? value!;
}

/** An application's files, wherever they are kept. Each file of settings is read once. */
export class Workspace {
  readonly baseFolder: string;
  readonly sources: ProjectSources;
  readonly modules: Modules;
  variables: Variables;
  readonly environment: Environment;
  readonly tree: MountedTree;
  readonly sniff: FileTree["sniff"];
  readonly #layers = new Map<string, Layer>();

  constructor(tree: FileTree, baseFolder: string, environment: Environment, secrets?: ReadonlyMap<string, string>) {
    this.tree = new MountedTree(tree);
    this.sniff = tree.sniff;
    this.environment = environment;
    this.baseFolder = resolve(baseFolder);
    this.sources = new ProjectSources(this.tree);
    this.modules = new Modules(this.sources, this.baseFolder, environment);
    this.variables = new Variables(environment, secrets);
  }

  /** waybill.yaml if there is one, and the overlay for `env`, which must exist. */
  settingsLayers(env: string | undefined): Layer[] {
    const main = findSettingsFile(this.sources);
    const overlay = env === undefined ? undefined : findSettingsFile(this.sources, env);
    if (env !== undefined && overlay === undefined) {
      const message = `There is no waybill.${env}.yaml in ${this.baseFolder}.`;
      throw new WaybillError("settings.unknown-env", { message, hint: "Create it, or leave out --env." });
    }
    return [main, overlay].flatMap((path) => (path === undefined ? [] : this.yaml(path)));
  }

  yaml(path: string): Layer {
    return this.#layer(path, (bytes) => {
      const { value, findings } = readYaml(decodeText(bytes), path);
      return { value: value && this.variables.fill(value), findings };
    });
  }

  bindings(path: string): Layer {
    return this.#layer(path, (bytes) => {
      const read = (adapters: readonly Adapter[]): Compiled<Setting> & { value: Setting } => {
        const { value, findings } = readBindings(bytes, path, { adapters, variables: this.variables });
        return { value: this.variables.fillBindings(value), findings };
      };
      return { ...read(builtInAdapters), valueWith: (adapters) => read(adapters).value };
    });
  }

  #layer(path: string, read: (bytes: Buffer) => Omit<Layer, "path" | "bytes">): Layer {
    let layer = this.#layers.get(path);
    if (layer !== undefined) return layer;
    try {
      const bytes = this.tree.read(path);
      layer = { path, bytes, ...read(bytes) };
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      layer = { path, bytes: undefined, value: undefined, findings: [findingOf(error.at({ file: path }))] };
    }
    this.#layers.set(path, layer);
    return layer;
  }
}
