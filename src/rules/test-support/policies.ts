import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { localServices, type ServiceHandler, type Sources } from "../../base/index.ts";
import { openDotNet } from "../../dotnet/index.ts";
import { Catalog } from "../catalog.ts";
import { ruleEngineTypes } from "../dotnet-types.ts";
import { RuleEngine, Tracer } from "../engine.ts";
import type { TypedXmlDocument } from "../facts/typed-facts.ts";
import { errorOf } from "../faults.ts";
import { Policy } from "../policy.ts";

const fixturePath = (name: string): string => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
export const fixture = (name: string): Buffer => readFileSync(fixturePath(name));

function sourcesOf(files: Readonly<Record<string, string | Buffer>>): Sources {
  return {
    paths: () => Object.keys(files),
    read: (path) => Buffer.from(files[path]!),
    findFile: (path) => (path in files ? path : undefined),
    findType: () => undefined,
    typeOf: () => undefined,
  };
}

export function catalogOf(files: Readonly<Record<string, string | Buffer>>): Catalog {
  return new Catalog(sourcesOf(files), () => Object.keys(files).filter((path) => /\.(rules|xml)$/.test(path)));
}

/** What reading and compiling the first file finds, as `line: message`. */
export function faultsIn(text: string, others: Readonly<Record<string, string | Buffer>> = {}): string[] {
  const { value, findings } = catalogOf({ "a.rules": text, ...others }).read("a.rules");
  const all = value?.policies.flatMap((policy) => Policy.compile(policy).findings) ?? findings;
  return all.map(({ line, message }) => `${line}: ${message}`);
}

export function policyOf(text: string, others: Readonly<Record<string, string | Buffer>> = {}): Policy {
  const read = catalogOf({ "a.rules": text, ...others }).read("a.rules");
  const { value, findings } = read.value ? Policy.compile(read.value.policies[0]!) : { ...read, value: undefined };
  if (!value) throw errorOf(findings);
  return value;
}

/** The fixtures as an application: its policies, and the C# that they call. */
export async function openShop(more: Readonly<Record<string, string>> = {}, handlers: ServiceHandler[] = []) {
  const names = readdirSync(fixturePath("")).filter((name) => name !== "order.xml");
  const files = { ...Object.fromEntries(names.map((name) => [name, fixture(name)])), ...more };
  const options = { services: localServices(handlers), catalog: catalogOf(files), tracer: new Tracer() };
  const engine = new RuleEngine(options, () => dotNet.embedding());
  const dotNet = await openDotNet({ ...options, sources: sourcesOf(files), types: ruleEngineTypes(() => engine) });
  const call = (className: string, method: string, ...values: unknown[]): unknown => {
    const { value, findings } = dotNet.findClass(className, {}).value!.methods(method)[0]!.compile();
    if (!value) throw errorOf(findings);
    return value(null, ...values);
  };
  return {
    ...options,
    engine,
    dotNet,
    call,
    policy: (name: string, version?: string) => engine.policy({ name, version }),
  };
}

export function textsIn(document: TypedXmlDocument, name: string): string[] {
  return [...document.node.descendants()].filter((node) => node.name.local === name).map((node) => node.text);
}
