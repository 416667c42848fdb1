import { RelayedLogger, type Compiled, type Finding } from "../../base/index.ts";
import type { DotNet, TypeDefinition } from "../../dotnet/index.ts";
import type { MapCompiler } from "../../maps/index.ts";
import type { Orchestration, OrchestrationCompiler } from "../../orchestrations/index.ts";
import type { Library } from "../compile/library.ts";
import { distance } from "../sources/project-index.ts";
import { compileProcess, isBpel } from "./bpel-processes.ts";
import { outlinesIn, type Outline } from "./outlines.ts";

/** An application's .odx and .bpel files. The compiler is loaded on first use. */
export class Orchestrations {
  readonly #library: Library;
  readonly #compiled = new Map<string, Promise<Compiled<Orchestration | undefined>>>();
  #outlines: readonly Outline[] | undefined;
  #compiler: Promise<OrchestrationCompiler> | undefined;
  readonly #log = new RelayedLogger();

  constructor(library: Library) {
    this.#library = library;
  }

  get all(): readonly Outline[] {
    return (this.#outlines ??= outlinesIn(this.#library.sources));
  }

  /** Where several files define the name, the nearest to `from` wins. */
  find(name: string, from: string): Outline | undefined {
    const found = this.all.filter((outline) => outline.name === name);
    return found.sort((a, b) => distance(from, a.path) - distance(from, b.path))[0];
  }

  /** A name may be relative to the caller's namespace, or to one around that. */
  invokedBy({ name: caller, invokes, path }: Outline): Outline[] {
    const steps = caller.split(".");
    const prefixes = steps.map((_, index) => steps.slice(0, steps.length - index - 1));
    return invokes.flatMap(
      (name) => prefixes.map((prefix) => this.find([...prefix, name].join("."), path)).find(Boolean) ?? [],
    );
  }

  /** Only a BPEL process can be given another name than its own. */
  compile(path: string, name?: string): Promise<Compiled<Orchestration | undefined>> {
    if (isBpel(path)) return compileProcess(path, name, this.#library.sources);
    if (!this.#compiled.has(path)) this.#compiled.set(path, this.#compile(path));
    return this.#compiled.get(path)!;
  }

  async #compile(path: string): Promise<Compiled<Orchestration | undefined>> {
    const compiler = await this.compiler();
    const { value, findings } = await compiler.compile(path);
    if (!value) return { value, findings };
    const warnings: Finding[] = [];
    for (const { name, at } of await compiler.policiesCalledIn(path))
      for (const found of (await this.#library.rules.catalog()).warningsOnCalling(name))
        warnings.push({ ...found, ...at });
    return { value: this.watched(value), findings: [...findings, ...warnings] };
  }

  compiler(): Promise<OrchestrationCompiler> {
    return (this.#compiler ??= this.#openCompiler());
  }

  /** With what its C# logs and its policies trace going to the step that runs. */
  watched(orchestration: Orchestration): Orchestration {
    const step: Orchestration["step"] = (input, run) => {
      this.#log.target = run.log;
      return orchestration.step(input, run);
    };
    return this.#library.bam.watched(this.#library.rules.traced({ ...orchestration, step }));
  }

  async #openCompiler(): Promise<OrchestrationCompiler> {
    const { sources, loader, schemas, pipelines, maps, userCode } = this.#library;
    const { OrchestrationCompiler } = await import("../../orchestrations/index.ts");
    // A common way to hand a value to a map is to leave it in a static field, so the two must see the same ones.
    let transforms: MapCompiler | undefined;
    const dotNet = async (types: TypeDefinition[]): Promise<DotNet> => {
      const compiler = await maps.compiler();
      const opened = compiler.openDotNet({ types, log: this.#log });
      if (sources.paths().some((path) => /\.cs$/i.test(path))) transforms = compiler.sharing(opened);
      return opened;
    };
    return new OrchestrationCompiler({
      sources,
      loader,
      catalog: schemas.catalog,
      pipelines,
      maps: { find: (name, from) => maps.find(name, from, transforms) },
      services: this.#library.services,
      standIns: userCode.standIns.keys(),
      dotNet,
    });
  }
}
