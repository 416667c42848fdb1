import { AsyncLocalStorage } from "node:async_hooks";
import { defineService, didYouMean, hasCode, type Services, WaybillError } from "../base/index.ts";
import type { Embedding } from "../dotnet/index.ts";
import { type Catalog, digestOf } from "./catalog.ts";
import { DataConnection } from "./facts/data-connection.ts";
import { isSameTable, type TableName, TypedDataRow, TypedDataTable } from "./facts/typed-facts.ts";
import { errorOf } from "./faults.ts";
import type { PolicyDefinition } from "./model.ts";
import { type Execution, Policy } from "./policy.ts";
import type { PolicyTrace } from "./trace.ts";

/** With no version, the latest that is deployed at the moment of the call. */
export interface PolicyName {
  readonly name: string;
  readonly version?: string | undefined;
}

/** The definition is left out if it is the one whose digest the caller has. */
export const findDeployedPolicy = defineService<
  PolicyName & { readonly known: string | undefined },
  { readonly digest: string; readonly definition?: PolicyDefinition } | undefined
>("deployed policy", { isSteady: true });

type Found = NonNullable<ReturnType<NonNullable<typeof findDeployedPolicy.signature>>>;

// An orchestration may call policies in a loop.
const mostTraces = 20;

/** Collects the traces of the policies that some work runs, even while other work goes on beside it. */
export class Tracer {
  readonly #traces = new AsyncLocalStorage<PolicyTrace[]>();

  async during<T>(work: () => T | Promise<T>): Promise<{ result: T; traces: readonly PolicyTrace[] }> {
    const traces: PolicyTrace[] = [];
    return { result: await this.#traces.run(traces, work), traces };
  }

  record(execution: Execution): void {
    const traces = this.#traces.getStore();
    if (traces && traces.length < mostTraces) traces.push(execution.trace());
  }
}

export interface EngineOptions {
  readonly services: Services;
  /** Its policies are the deployed ones where there is no node to ask. */
  readonly catalog: Catalog;
  readonly tracer: Tracer;
}

/** Runs deployed policies by name. Objects of C# belong to the program that made them, so each program has its own. */
export class RuleEngine {
  readonly #options: EngineOptions;
  readonly #embedding: () => Embedding | undefined;
  readonly #compiled = new Map<string, { readonly digest: string; readonly policy: Policy }>();
  #hasNode = true;

  constructor(options: EngineOptions, embedding: () => Embedding | undefined) {
    this.#options = options;
    this.#embedding = embedding;
  }

  get catalog(): Catalog {
    return this.#options.catalog;
  }

  policy({ name, version }: PolicyName): Policy {
    const key = `${version ?? "latest"} ${name}`;
    const known = this.#compiled.get(key);
    if (known && !this.#hasNode) return known.policy;
    const found = this.#find({ name, version }, known?.digest);
    if (!found) {
      const names = this.catalog.contents.policies.map((one) => one.name);
      const slip = names.includes(name) ? undefined : didYouMean(name, names);
      throw new WaybillError("rules.not-deployed", {
        message: `${version === undefined ? "No version" : `Version ${version}`} of the policy ${name} is ${version === undefined ? "" : "not "}deployed.`,
        hint: slip ?? "Add its file to the application, or use `waybill rules publish` and `waybill rules deploy`.",
        symbol: name,
      });
    }
    if (!found.definition) return known!.policy;
    const { value: policy, findings } = Policy.compile(found.definition, this.#embedding);
    if (!policy) throw errorOf(findings);
    this.#compiled.set(key, { digest: found.digest, policy });
    return policy;
  }

  execute(policy: Policy, facts: readonly unknown[]): Execution {
    const execution = policy.execute(facts);
    this.#options.tracer.record(execution);
    return execution;
  }

  /** For callers that hold no connections: each table that they do not give is read from its database, and written back. */
  executeConnected(policy: Policy, facts: readonly unknown[]): Execution {
    const connections = connectionsFor(policy.tables, facts, this.#options.services);
    const execution = this.execute(policy, [...facts, ...connections]);
    for (const connection of connections) connection.update();
    return execution;
  }

  #find(wanted: PolicyName, known: string | undefined): Found | undefined {
    const { services, catalog } = this.#options;
    try {
      return services.call(findDeployedPolicy, { ...wanted, known });
    } catch (error) {
      if (!hasCode(error, "service.unavailable")) throw error;
      this.#hasNode = false;
      const definition = catalog.policy(wanted.name, wanted.version);
      return definition && { digest: digestOf(definition), definition };
    }
  }
}

export function connectionsFor(
  tables: readonly TableName[],
  facts: readonly unknown[],
  services: Services,
): DataConnection[] {
  const given = facts.filter((fact) => fact instanceof TypedDataTable || fact instanceof TypedDataRow);
  return tables
    .filter((table) => !given.some((one) => isSameTable(one, table)))
    .map((table) => new DataConnection(table, services));
}
