import { blocks, type Finding } from "../../base/index.ts";
import type { DotNet, Embedding, TypeDefinition } from "../../dotnet/index.ts";
import type { Orchestration } from "../../orchestrations/index.ts";
import type * as RulesModule from "../../rules/index.ts";
import type { Catalog, EngineOptions, RuleEngine, RulesFile } from "../../rules/index.ts";
import { mountOf } from "../sources/mounted-tree.ts";
import { isRulesText, maySniff, type SniffedKind } from "../sources/sniff.ts";
import type { Library } from "./library.ts";

type Opened = typeof RulesModule & { readonly options: EngineOptions };

const callerFile = /\.(odx|cs|btp|[cm]?ts|ya?ml)$/i;

/** An application's policies and vocabularies. The engine is loaded on first use. */
export class Rules {
  readonly #library: Library;
  readonly #sniff: (path: string) => SniffedKind | undefined;
  readonly #engines = new WeakMap<Embedding, RuleEngine>();
  #files: readonly string[] | undefined;
  #opened: Promise<Opened> | undefined;
  #dotNet: Promise<DotNet> | undefined;
  /** Set once compiled code can call a policy. */
  #tracer: EngineOptions["tracer"] | undefined;

  constructor(library: Library, sniff: (path: string) => SniffedKind | undefined) {
    this.#library = library;
    this.#sniff = sniff;
  }

  /** With those of the applications that it refers to. */
  get files(): readonly string[] {
    const holdsRules = (path: string): boolean =>
      isRulesText(path) || (maySniff(path) && /^(policy|vocabulary)$/.test(this.#sniff(path) ?? ""));
    return (this.#files ??= this.#library.sources.paths().filter(holdsRules));
  }

  async catalog(): Promise<Catalog> {
    return (await this.#open()).options.catalog;
  }

  /** What a deployment publishes: all of its own that can be read. */
  async contents(): Promise<RulesFile> {
    if (this.#own.length === 0) return { policies: [], vocabularies: [] };
    const { options, merged } = await this.#open();
    return merged(this.#own.flatMap((path) => options.catalog.read(path).value ?? []));
  }

  /** `Microsoft.RuleEngine`, for each program of C# that the application opens. */
  async types(): Promise<TypeDefinition[]> {
    const opened = await this.#open();
    return opened.ruleEngineTypes((embedding) => this.#engineOf(embedding, opened));
  }

  /** The C# that rules call when their caller is not C# itself. */
  async embedding(): Promise<Embedding> {
    return (await (this.#dotNet ??= this.#library.maps.compiler().then((maps) => maps.openDotNet({})))).embedding();
  }

  async engine(): Promise<RuleEngine> {
    return this.#engineOf(await this.embedding(), await this.#open());
  }

  /** The orchestration, with the traces of the policies that it runs in the results of its steps. */
  traced(orchestration: Orchestration): Orchestration {
    const step: Orchestration["step"] = async (input, run) => {
      if (!this.#tracer) return orchestration.step(input, run);
      const { result, traces } = await this.#tracer.during(() => orchestration.step(input, run));
      return traces.length === 0 ? result : { ...result, policies: traces };
    };
    return orchestration.runsUserCode ? { ...orchestration, step } : orchestration;
  }

  async checkFile(path: string): Promise<readonly Finding[]> {
    const { value, findings } = (await this.catalog()).read(path);
    return value ? [...findings, ...(await this.check(value))] : findings;
  }

  async check(rules: RulesFile): Promise<Finding[]> {
    const { checkRules, mayUseDotNet } = await this.#open();
    const embedding = mayUseDotNet(rules) ? await this.embedding() : undefined;
    return checkRules(rules, () => embedding);
  }

  /** Projects often hold exports that nothing calls. What is wrong with one of those stops nothing. */
  async problems(): Promise<Finding[]> {
    if (this.#own.length === 0) return [];
    const { options, conflictsAmong } = await this.#open();
    const conflicts = conflictsAmong(this.#own.flatMap((path) => options.catalog.read(path).value?.policies ?? []));
    const problems: Finding[] = [];
    for (const path of this.#own) {
      const findings = [...(await this.checkFile(path)), ...conflicts.filter(({ file }) => file === path)];
      const first = findings.find(blocks);
      if (!first || isRulesText(path) || this.#isCalled(path)) problems.push(...findings);
      else problems.push({ ...first, kind: "warning" });
    }
    return problems;
  }

  get #own(): string[] {
    return this.files.filter((path) => mountOf(path) === undefined);
  }

  #isCalled(path: string): boolean {
    const { sources } = this.#library;
    const asciiOf = (file: string): string => sources.read(file).toString("latin1").replaceAll("\0", "");
    const names = Array.from(asciiOf(path).matchAll(/<ruleset\s[^>]*?name="([^"]+)"/g), ([, name]) => name!);
    const callers = names.length > 0 ? sources.paths().filter((file) => callerFile.test(file)) : [];
    return callers
      .map(asciiOf)
      .some((text) => names.some((name) => text.includes(`"${name}"`) || text.includes(`policy: ${name}`)));
  }

  #engineOf(embedding: Embedding, { RuleEngine, options }: Opened): RuleEngine {
    this.#tracer = options.tracer;
    if (!this.#engines.has(embedding)) this.#engines.set(embedding, new RuleEngine(options, () => embedding));
    return this.#engines.get(embedding)!;
  }

  #open(): Promise<Opened> {
    const { sources, services } = this.#library;
    return (this.#opened ??= import("../../rules/index.ts").then((rules) => {
      const catalog = new rules.Catalog(sources, () => this.files);
      return { ...rules, options: { services, catalog, tracer: new rules.Tracer() } };
    }));
  }
}
