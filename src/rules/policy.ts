import { blocks, type Compiled, type Finding } from "../base/index.ts";
import type { Embedding } from "../dotnet/index.ts";
import { compileNetwork } from "./compile/compile-network.ts";
import { Members } from "./compile/members.ts";
import { LongTermFacts } from "./facts/long-term-facts.ts";
import type { TableName } from "./facts/typed-facts.ts";
import { attempt } from "./faults.ts";
import type { PolicyDefinition, Rule } from "./model.ts";
import { mostDescribed, type Network, type Observer, Session } from "./network/session.ts";
import { Printer } from "./text/printer.ts";
import { describeKind, type Firing, firingDescriber, type PolicyTrace, reasonsOf } from "./trace.ts";

/** What one run did. The facts themselves are changed in place. */
export interface Execution {
  /** The names of the rules that fired, in order. */
  readonly fired: readonly string[];
  /** How many more would have fired, had a rule not halted. */
  readonly waiting: number;
  /** The kinds of fact that rules use and that were not there, so that those rules could not fire. */
  readonly missingFacts: readonly string[];
  /** Its first firings, and never more than 1,000. It holds none of the facts' data. */
  trace(most?: number): PolicyTrace;
}

/** A policy that is ready to run. Its runs share nothing but long-term facts. */
export class Policy {
  readonly definition: PolicyDefinition;
  readonly #network: Network;
  readonly #longTerm: LongTermFacts | undefined;
  readonly #printer = new Printer();
  readonly #conditions = new Map<Rule, string>();

  /** The application's C# is asked for only if the policy uses a .NET class. */
  static compile(
    definition: PolicyDefinition,
    embedding: () => Embedding | undefined = () => undefined,
  ): Compiled<Policy> {
    const members = new Members(embedding, definition.at);
    const compiled = compileNetwork(definition, members);
    const findings: Finding[] = [...compiled.findings];
    const subject = { title: "Its fact retriever", at: definition.at };
    const longTerm = attempt(findings, subject, () => LongTermFacts.of(definition, members));
    return { value: findings.some(blocks) ? undefined : new Policy(compiled.value!, longTerm), findings };
  }

  private constructor(network: Network, longTerm: LongTermFacts | undefined) {
    this.definition = network.definition;
    this.#network = network;
    this.#longTerm = longTerm;
  }

  /** The tables whose rows its rules use. */
  get tables(): TableName[] {
    return this.#network.classes.all.flatMap(({ kind }) => (kind.kind === "row" ? kind : []));
  }

  /** The type names of the objects that they use. */
  get objectTypes(): string[] {
    return this.#network.classes.all.flatMap(({ kind }) => (kind.kind === "object" ? kind.typeName : []));
  }

  execute(facts: readonly unknown[]): Execution {
    return new Run(this.#run(facts, undefined), this);
  }

  /** Runs it, and traces what each rule read and set. */
  explain(facts: readonly unknown[]): { readonly execution: Execution; readonly trace: PolicyTrace } {
    const describe = firingDescriber((rule) => this.conditionOf(rule));
    const fired: Firing[] = [];
    const session = this.#run(facts, (activation) => {
      if (fired.length === mostDescribed) return undefined;
      const changes: string[] = [];
      fired.push({ ...describe(activation), because: reasonsOf(activation), changes });
      return (change) => changes.push(change);
    });
    const execution = new Run(session, this);
    return { execution, trace: { ...execution.trace(0), fired } };
  }

  /** In the text form. */
  conditionOf(rule: Rule): string {
    if (!this.#conditions.has(rule)) this.#conditions.set(rule, this.#printer.expression(rule.condition));
    return this.#conditions.get(rule)!;
  }

  #run(facts: readonly unknown[], observer: Observer | undefined): Session {
    const session = new Session(this.#network, observer);
    if (this.#longTerm) for (const fact of this.#longTerm.before()) session.memory.assert(fact);
    try {
      for (const fact of facts) session.memory.assert(fact);
      session.run();
    } finally {
      this.#longTerm?.after();
    }
    return session;
  }
}

/** Nothing is described until it is asked for. */
class Run implements Execution {
  readonly #session: Session;
  readonly #policy: Policy;

  constructor(session: Session, policy: Policy) {
    this.#session = session;
    this.#policy = policy;
  }

  get fired(): string[] {
    const { firstFired, laterFired } = this.#session;
    const names = firstFired.map(({ production }) => production.rule.name);
    return laterFired ? names.concat(laterFired.names) : names;
  }

  get waiting(): number {
    return this.#session.waiting;
  }

  get missingFacts(): string[] {
    return this.#session.memory.absent.map(({ kind }) => describeKind(kind));
  }

  trace(most = 50): PolicyTrace {
    const { firstFired, laterFired } = this.#session;
    const { name, version } = this.#policy.definition;
    const describe = firingDescriber((rule) => this.#policy.conditionOf(rule));
    const count = firstFired.length + (laterFired?.count ?? 0);
    return { policy: name, version, count, fired: firstFired.slice(0, most).map(describe) };
  }
}
