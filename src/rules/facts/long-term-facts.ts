import { WaybillError } from "../../base/index.ts";
import { describeFailure } from "../../dotnet/index.ts";
import type { Members } from "../compile/members.ts";
import { type PolicyDefinition, titleOf, type Versioned } from "../model.ts";
import { isSameTable, TypedDataTable } from "./typed-facts.ts";

/** `Microsoft.RuleEngine.RuleSetInfo`. */
export class RuleSetInfo implements Versioned {
  readonly name: string;
  readonly version: string;

  constructor({ name, version }: Versioned) {
    this.name = name;
    this.version = version;
  }
}

/** The engine as a fact retriever sees it. */
export class RetrievedFacts {
  readonly all = new Set<unknown>();

  assert(fact: unknown): void {
    for (const other of fact instanceof TypedDataTable ? this.all : [])
      if (other instanceof TypedDataTable && isSameTable(other, fact as TypedDataTable)) this.all.delete(other);
    this.all.add(fact);
  }
}

const parameters = ["Microsoft.RuleEngine.RuleSetInfo", "Microsoft.RuleEngine.RuleEngine", "object"];

type Callable = (...values: unknown[]) => unknown;

/** What a policy's fact retriever has asserted. It is asked before each run, and may leave them as they are. */
export class LongTermFacts {
  readonly #info: RuleSetInfo;
  readonly #className: string;
  readonly #create: Callable;
  readonly #update: Callable;
  readonly #remove: Callable | undefined;
  readonly #facts = new RetrievedFacts();
  #retriever: unknown;
  #handle: unknown = null;

  static of(definition: PolicyDefinition, members: Members): LongTermFacts | undefined {
    const { factRetriever } = definition;
    return factRetriever === undefined
      ? undefined
      : new LongTermFacts(new RuleSetInfo(definition), factRetriever, members);
  }

  private constructor(info: RuleSetInfo, className: string, members: Members) {
    this.#info = info;
    this.#className = className;
    this.#update = members.callable(className, "UpdateFacts", parameters);
    this.#create = members.callable(className, ".ctor", []);
    const removes = members.type(className).lookup("UpdateFactsAfterExecution").length > 0;
    this.#remove = removes ? members.callable(className, "UpdateFactsAfterExecution", parameters) : undefined;
  }

  before(): Iterable<unknown> {
    this.#ask(this.#update);
    return this.#facts.all;
  }

  after(): void {
    if (this.#remove) this.#ask(this.#remove);
  }

  #ask(method: Callable): void {
    try {
      this.#handle = method(this.#info, this.#facts, this.#handle, (this.#retriever ??= this.#create()));
    } catch (cause) {
      const message = `The fact retriever ${this.#className} of ${titleOf(this.#info)} threw ${describeFailure(cause)}`;
      throw new WaybillError("rules.retriever-failed", { message, symbol: this.#className, cause });
    }
  }
}
