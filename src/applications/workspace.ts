import { basename, resolve } from "node:path";
import { builtInAdapters, type Adapter } from "../adapters/index.ts";
import { findingOf, WaybillError, type Compiled } from "../base/index.ts";
import { decodeText } from "../xml/index.ts";
import { readBindings } from "./bindings/binding-file.ts";
import { expandMaster, isMaster } from "./bindings/master.ts";
import { carriedFile, CarriedSettings } from "./carried/carried-settings.ts";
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
  /** It is made from other files, and its user has no file of this path. */
  readonly isDerived?: boolean;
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
  /** The environment that it is loaded for. Set it before any settings are read. */
  env: string | undefined;
  readonly environment: Environment;
  readonly tree: MountedTree;
  readonly sniff: FileTree["sniff"];
  readonly #layers = new Map<string, Layer>();
  #carried: CarriedSettings | undefined;

  constructor(tree: FileTree, baseFolder: string, environment: Environment, secrets?: ReadonlyMap<string, string>) {
    this.tree = new MountedTree(tree);
    this.sniff = tree.sniff;
    this.environment = environment;
    this.baseFolder = resolve(baseFolder);
    this.sources = new ProjectSources(this.tree);
    this.modules = new Modules(this.sources, this.baseFolder, environment);
    this.variables = new Variables(environment, secrets);
  }

  get carried(): CarriedSettings {
    if (this.#carried === undefined) {
      this.#carried = new CarriedSettings(this.tree, basename(this.baseFolder), this.environment);
      this.variables.supply(this.#carried.secrets);
    }
    return this.#carried;
  }

  /** What BizTalk's own settings files say, waybill.yaml, and the overlay. Something must know of the environment. */
  settingsLayers(): Layer[] {
    const { env } = this;
    const main = findSettingsFile(this.sources);
    const overlay = env === undefined ? undefined : findSettingsFile(this.sources, env);
    if (env !== undefined && overlay === undefined && !this.carried.knows(env)) {
      const message = `There is no waybill.${env}.yaml in ${this.baseFolder}.`;
      throw new WaybillError("settings.unknown-env", {
        message,
        hint: `Create it, as \`waybill stubs --env ${env}\` does, or leave out --env.`,
      });
    }
    return [...this.#carriedLayer(), ...[main, overlay].flatMap((path) => (path === undefined ? [] : this.yaml(path)))];
  }

  #carriedLayer(): Layer[] {
    const { carried, env } = this;
    if (carried.isEmpty) return [];
    const value = this.variables.fill(carried.settingsFor(env));
    return [{ path: carriedFile, bytes: carried.bytes, isDerived: true, value, findings: carried.findingsFor(env) }];
  }

  yaml(path: string): Layer {
    return this.#layer(path, (bytes) => {
      const { value, findings } = readYaml(decodeText(bytes), path);
      return { value: value && this.variables.fill(value), findings };
    });
  }

  bindings(path: string): Layer {
    return this.#layer(path, (written) => {
      const bytes = this.expanded(path, written);
      const read = (adapters: readonly Adapter[]): Compiled<Setting> & { value: Setting } => {
        const { value, findings } = readBindings(bytes, path, { adapters, variables: this.variables });
        return { value: this.variables.fillBindings(value), findings };
      };
      return { ...read(builtInAdapters), valueWith: (adapters) => read(adapters).value };
    });
  }

  /** Takes a layer that has been read elsewhere, so as not to read it again. */
  adopt(layer: Layer): void {
    this.#layers.set(layer.path, layer);
  }

  /** A master binding file with its conditions and settings applied. Any other is as it is. */
  expanded(path: string, written = this.tree.read(path)): Buffer {
    return isMaster(written) ? expandMaster(written, path, this.carried.definitionsFor(path, this.env)) : written;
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
