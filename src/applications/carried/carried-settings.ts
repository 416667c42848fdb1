import { posix } from "node:path";
import type { Finding } from "../../base/index.ts";
import { substitute, type Definitions } from "../bindings/master.ts";
import { settingOf, type Setting } from "../settings/setting.ts";
import type { Environment } from "../settings/variables.ts";
import { bundleTree, type FileTree } from "../sources/file-tree.ts";
import { gather, isWithin, type Content, type Deployment, type Gathered } from "./gather.ts";
import { environmentKey } from "./settings-files.ts";

/** A bundle holds this in the place of the files, which have the passwords of every environment. */
export const carriedFile = ".carried.json";

// What the Deployment Framework uses on a developer's machine.
const localNames = ["local", "localdevelopment"];

/** The settings that BizTalk keeps outside its bindings: those of the Deployment Framework, and of BTSNTSvc.exe.config. */
export class CarriedSettings {
  /** The files that they were read from. None in a bundle. */
  readonly paths: readonly string[];
  /** The passwords in those files, by the names that stand for them. */
  readonly secrets: ReadonlyMap<string, string>;
  readonly #content: Content;
  readonly #faults: readonly Finding[];
  readonly #environment: Environment;

  constructor(tree: FileTree, owner: string, environment: Environment = {}) {
    const gathered: Gathered = tree.locate(carriedFile)
      ? {
          content: JSON.parse(tree.read(carriedFile).toString()) as Content,
          paths: [],
          secrets: new Map(),
          findings: [],
        }
      : gather(tree, owner);
    ({ content: this.#content, paths: this.paths, secrets: this.secrets, findings: this.#faults } = gathered);
    this.#environment = environment;
  }

  get isEmpty(): boolean {
    return this.#content.deployments.length + this.#content.hostSettings.length + this.#faults.length === 0;
  }

  get bytes(): Buffer {
    return Buffer.from(JSON.stringify(this.#content));
  }

  /** Each by its shortest name. */
  get environments(): string[] {
    return [
      ...new Set(
        this.#content.deployments.flatMap(({ columns }) => columns.flatMap(({ names }) => names.at(-1) ?? [])),
      ),
    ];
  }

  knows(env: string): boolean {
    return this.#content.deployments.some((deployment) => columnsFor(deployment, env).length > 0);
  }

  /** For a master binding file: those of the project that it lies in, or of the only one. */
  definitionsFor(path: string, env: string | undefined): Definitions {
    const { deployments } = this.#content;
    const around = deployments.filter(({ folder }) => isWithin(folder, path));
    const nearest = around.sort((a, b) => b.folder.length - a.folder.length)[0];
    return this.#definitions(nearest ?? (deployments.length === 1 ? deployments[0] : undefined), env);
  }

  /** As the `settings` and `sso` of waybill.yaml. */
  settingsFor(env: string | undefined): Setting {
    // A placeholder that is left has no value, and is only text.
    const literal = (text: string): string => text.replace(/\$\{(?!secret:)/g, () => "$${");
    const sso = this.#content.deployments.flatMap((deployment) => {
      const definitions = { ...this.#definitions(deployment, env), variable: () => undefined };
      const values = valuesOf(deployment, env).map(
        ([name, value]) => [name, literal(substitute(value, definitions))] as const,
      );
      return deployment.ssoApplication === undefined ? [] : [[deployment.ssoApplication, new Map(values)] as const];
    });
    const settings = new Map(this.#content.hostSettings.map(([name, value]) => [name, literal(value)]));
    return settingOf({ settings, sso: new Map(sso) }, { file: this.paths[0] ?? carriedFile });
  }

  findingsFor(env: string | undefined): Finding[] {
    const [file] = this.paths;
    if (env === undefined || file === undefined || this.environments.length === 0 || this.knows(env))
      return [...this.#faults];
    const message = `No column is for the environment "${env}", so only default values apply. There are ${this.environments.join(", ")}.`;
    return [...this.#faults, { code: "carried.unknown-env", kind: "warning", message, file }];
  }

  #definitions(deployment: Deployment | undefined, env: string | undefined): Definitions {
    const own = deployment
      ? [["CurDir", posix.join(deployment.folder, "..")] as const, ...valuesOf(deployment, env)]
      : [];
    return {
      values: new Map(own.map(([name, value]) => [name.toLowerCase(), value])),
      variable: (name) => (Object.hasOwn(this.#environment, name) ? this.#environment[name] : undefined),
    };
  }
}

export function carriedIn({ files }: { readonly files: ReadonlyMap<string, Buffer> }): CarriedSettings {
  return new CarriedSettings(bundleTree(files), "");
}

function columnsFor({ columns }: Deployment, env: string | undefined): Deployment["columns"] {
  const wanted = env === undefined ? localNames : [environmentKey(env)];
  return columns.filter(({ names }) => names.some((name) => wanted.includes(name)));
}

function valuesOf(deployment: Deployment, env: string | undefined): Content["hostSettings"] {
  const defaults = deployment.columns.filter(({ names }) => names.length === 0);
  return [...defaults, ...columnsFor(deployment, env)].flatMap(({ values }) => values);
}
