import { blocks, type Compiled, type Finding, type Place } from "../../base/index.ts";
import { orchestrationOf } from "../engine/step.ts";
import { shapesIn, type Scope } from "../model.ts";
import type { Orchestration } from "../orchestration.ts";
import { initializedIn, uninitializedUses } from "../uninitialized.ts";
import type { Defined } from "./odx-files.ts";
import { inShape, Refusal, refusal, unusable } from "./refusal.ts";
import { lowerService } from "./services.ts";
import { Build, report } from "./site.ts";
import { lowerBlock } from "./statements.ts";
import { nodesIn, type DefinitionOf } from "./syntax.ts";
import { Toolkit, type OrchestrationCompilerOptions } from "./toolkit.ts";

type Service = Defined<DefinitionOf<"service">>;

/** Compiles .odx files to the process model. */
export class XlangCompiler {
  readonly toolkit: Toolkit;
  readonly #built = new Map<Service, Promise<{ build: Build; root: Scope | undefined }>>();

  static async open(options: OrchestrationCompilerOptions): Promise<XlangCompiler> {
    return new XlangCompiler(await Toolkit.open(options));
  }

  private constructor(toolkit: Toolkit) {
    this.toolkit = toolkit;
  }

  async compile(path: string): Promise<Compiled<Orchestration>> {
    const file = this.toolkit.files.open(path);
    const [service, another] = file.definitions.filter((each): each is Service => each.syntax.kind === "service");
    if (!service || file.findings.length > 0) return { value: undefined, findings: file.findings };
    if (another)
      return {
        value: undefined,
        findings: refusal("syntax", "An .odx holds one orchestration. Move this one out.", another.syntax.at).findings,
      };

    const { build, root } = await this.#build(service);
    const findings = [...build.findings];
    for (const { target, site, at } of build.started.values()) {
      const started = await this.#build(target);
      const faults = started.build.findings;
      if (target !== service && faults.some(blocks))
        report(site, unusable("orchestration", target.fullName, faults, at), findings);
      if (started.root && shapesIn(started.root).some((shape) => shape.kind === "receive" && shape.activates)) {
        const message = `${target.fullName} is activated by a message, so it cannot be started. Send it one instead.`;
        report(site, refusal("activation", message, at, target.fullName), findings);
      }
    }
    if (!root || findings.some(blocks)) return { value: undefined, findings: distinct(findings) };
    const { language } = this.toolkit;
    const process = {
      name: service.fullName,
      ports: [...build.ports.values()],
      root,
      variables: build.named,
      language,
      runsUserCode: build.runsUserCode,
    };
    return { value: orchestrationOf(process), findings: distinct(findings) };
  }

  /** Those that it names with a literal, as a Call Rules shape does. */
  policiesCalledIn(path: string): { name: string; at: Place }[] {
    const { files, embedding } = this.toolkit;
    return [...nodesIn(files.open(path).definitions.map(({ syntax }) => syntax))].flatMap((node) => {
      const isPolicy = node.kind === "new" && embedding.typeText(node.type) === "Microsoft.RuleEngine.Policy";
      const first = isPolicy ? node.arguments[0]?.value : undefined;
      return first?.kind === "literal" ? { name: String(first.value), at: node.at } : [];
    });
  }

  #build(service: Service): Promise<{ build: Build; root: Scope | undefined }> {
    if (!this.#built.has(service)) {
      const build = new Build(this.toolkit, lowerBlock);
      const root = rootOf(service, build);
      this.#built.set(
        service,
        Promise.all(build.pending).then(() => ({ build, root })),
      );
    }
    return this.#built.get(service)!;
  }
}

function rootOf(service: Service, build: Build): Scope | undefined {
  try {
    const root = lowerService(service, build);
    // A shape that was refused may be the one that initializes a set.
    if (!build.findings.some(blocks)) checkCorrelations(root, build);
    return root;
  } catch (error) {
    const cause =
      error instanceof RangeError
        ? refusal("syntax", "It is nested too deeply. Split it up.", service.syntax.at)
        : error;
    if (!(cause instanceof Refusal)) throw error;
    build.findings.push(...cause.findings);
    return undefined;
  }
}

function checkCorrelations(root: Scope, { findings, givenSets, lentSets }: Build): void {
  const anywhere = initializedIn(root);
  for (const { shape, set } of uninitializedUses(root)) {
    // A called orchestration may be told by an argument whether its caller has initialized the set yet.
    if (givenSets.has(set.variable) || (lentSets.has(set.variable) && anywhere.has(set.variable))) continue;
    const message = `It follows the correlation set ${set.name}, which nothing before it initializes. Initialize the set in an earlier send or receive.`;
    findings.push(...refusal("uninitialized-correlation", inShape(shape.name, message), shape.at, set.name).findings);
  }
}

function distinct(findings: readonly Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}
