import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { didYouMean, localServices, WaybillError } from "../base/index.ts";
import { openDotNet, type TypeDefinition } from "../dotnet/index.ts";
import { Catalog, chosen, type RuleSources } from "./catalog.ts";
import { mayUseDotNet } from "./check.ts";
import { ruleEngineTypes } from "./dotnet-types.ts";
import { type PolicyName, RuleEngine, Tracer } from "./engine.ts";
import { errorOf } from "./faults.ts";
import { type PolicyDefinition, titleOf } from "./model.ts";
import { Policy } from "./policy.ts";

export interface LoadPolicyOptions {
  /** Which policy, if the file holds several. By default, the first. */
  readonly name?: string;
  /** By default, the latest. */
  readonly version?: string;
  /** The files of the vocabularies that it uses. */
  readonly vocabularies?: readonly string[];
  /** The .NET classes that it calls, written in TypeScript. */
  readonly types?: readonly TypeDefinition[];
}

export const filesOnDisk: RuleSources = {
  read(file) {
    if (existsSync(file)) return readFileSync(file);
    throw new WaybillError("file.missing", { message: "There is no such file.", file });
  },
  findFile: (path, from) => [join(dirname(from), path.replaceAll("\\", "/"))].find((file) => existsSync(file)),
};

export async function compileFile(
  file: string,
  { vocabularies = [], types = [], ...wanted }: LoadPolicyOptions,
): Promise<Policy> {
  const catalog = new Catalog(filesOnDisk, () => [file, ...vocabularies]);
  for (const { value, findings } of [...vocabularies, file].map((path) => catalog.read(path)))
    if (!value) throw errorOf(findings);
  const definition = policyAmong(catalog.read(file).value!.policies, wanted, file);
  const options = { services: localServices([]), catalog, tracer: new Tracer() };
  const ownTypes = ruleEngineTypes((embedding) => new RuleEngine(options, () => embedding));
  const dotNet = mayUseDotNet(definition) ? await openDotNet({ types: [...ownTypes, ...types] }) : undefined;
  const { value, findings } = Policy.compile(definition, () => dotNet?.embedding());
  if (!value) throw errorOf(findings);
  return value;
}

/** By default the first of a file's policies, in its latest version. */
export function policyAmong(
  policies: readonly PolicyDefinition[],
  { name = policies[0]?.name, version }: Partial<PolicyName>,
  file: string,
): PolicyDefinition {
  const found = name === undefined ? undefined : chosen(policies, name, version);
  if (found) return found;
  const message = `The file holds no policy${name === undefined ? ", only a vocabulary" : ` ${[name, version].join(" ").trim()}`}.`;
  const hint =
    name &&
    (didYouMean(
      name,
      policies.map((one) => one.name).filter((other) => other !== name),
    ) ??
      `It holds ${policies.map(titleOf).join(", ")}.`);
  throw new WaybillError("rules.no-such-policy", { message, hint, file, symbol: name });
}
