import type { Compiled, Sources } from "../../base/index.ts";
import { settingsFile } from "../settings/files.ts";
import type { Environment } from "../settings/variables.ts";
import { joinPath } from "../sources/file-tree.ts";
import { buildModule } from "./build-module.ts";
import { buildOrchestration } from "./build-orchestration.ts";
import { builtPathOf } from "./built-paths.ts";
import { evaluateModule, type BuiltModule } from "./evaluate-module.ts";
import { lookAlike } from "./outline.ts";
import { tryModule } from "./try-module.ts";
import { unwrittenIn } from "./unwritten.ts";

/** A user's TypeScript or JavaScript, compiled but not yet run. */
export interface UserModule {
  readonly path: string;
  readonly blueprints?: BuiltModule["blueprints"];
  /** Evaluates it on the first call, and gives its default export. Call it only where users' code may run. */
  readonly load: () => Promise<unknown>;
  /** Evaluates it in a thread that then ends, and gives an inert look-alike of its default export. */
  readonly inspect: () => Promise<unknown>;
}

/** An application's modules. From a folder they are built; a bundle holds them built, and not their sources. */
export class Modules {
  /** What was built, as files for a bundle. */
  readonly files = new Map<string, Buffer>();
  /** The files that they were built from. */
  readonly inputs = new Set<string>();
  readonly #sources: Sources;
  readonly #baseFolder: string;
  readonly #environment: Environment;
  readonly #compiled = new Map<string, Promise<Compiled<UserModule>>>();

  constructor(sources: Sources, baseFolder: string, environment: Environment) {
    this.#environment = environment;
    this.#sources = sources;
    this.#baseFolder = baseFolder;
  }

  /** `written` is its path as waybill.yaml gives it. */
  compile(written: string, isOrchestration = false): Promise<Compiled<UserModule>> {
    const path = joinPath(settingsFile, written);
    if (!this.#compiled.has(path)) this.#compiled.set(path, this.#compile(path, isOrchestration));
    return this.#compiled.get(path)!;
  }

  async #compile(path: string, isOrchestration: boolean): Promise<Compiled<UserModule>> {
    const stored = builtPathOf(path);
    const { value: built, findings } = this.#sources.findFile(stored, settingsFile)
      ? { value: JSON.parse(this.#sources.read(stored).toString()) as BuiltModule, findings: [] }
      : await this.#build(path, isOrchestration);
    if (built === undefined) return { value: undefined, findings };
    const { code, sourceMap, blueprints } = built;
    this.files.set(stored, Buffer.from(JSON.stringify({ code, sourceMap, blueprints })));
    const unwritten = unwrittenIn(built, path);
    if (unwritten.length > 0) return { value: undefined, findings: unwritten };
    const baseFolder = this.#baseFolder;
    let evaluated: Promise<unknown> | undefined;
    let inspected: Promise<unknown> | undefined;
    const value: UserModule = {
      path,
      blueprints,
      load: () => (evaluated ??= evaluateModule(built, path, baseFolder)),
      inspect: () => (inspected ??= tryModule({ built, path, baseFolder }, this.#environment).then(lookAlike)),
    };
    return { value, findings };
  }

  async #build(path: string, isOrchestration: boolean): Promise<Compiled<BuiltModule>> {
    const file = this.#sources.findFile(path, settingsFile);
    if (file === undefined)
      return {
        value: undefined,
        findings: [{ code: "file.missing", kind: "invalid", message: `There is no file ${path}.` }],
      };
    const compiled = await (isOrchestration ? buildOrchestration : buildModule)(file, this.#baseFolder);
    for (const input of compiled.value?.inputs ?? [file]) this.inputs.add(input);
    return compiled;
  }
}
