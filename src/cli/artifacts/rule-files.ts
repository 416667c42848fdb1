import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { openLibrary, type OpenLibrary } from "../../applications/index.ts";
import { blocks, describeFinding, WaybillError, type Compiled } from "../../base/index.ts";
import type { GivenDatabases } from "../../databases/index.ts";
import {
  Catalog,
  connectionsFor,
  createdFacts,
  describeTrace,
  filesOnDisk,
  mayUseDotNet,
  Policy,
  policyAmong,
  rulesText,
  testPolicy,
  titleOf,
  type RulesFile,
  type Sample,
} from "../../rules/index.ts";
import { decodeText, detectXmlEncoding } from "../../xml/index.ts";
import { about, read, whole } from "./input-files.ts";
import { print, printable, sendConsoleToStderr } from "../terminal.ts";

interface FileOptions {
  readonly vocabulary?: readonly string[];
}

export interface TestOptions extends FileOptions {
  readonly fact?: readonly string[];
  readonly creator?: readonly string[];
  readonly name?: string;
  readonly revision?: string;
  readonly database?: GivenDatabases;
  readonly json?: boolean;
}

export async function convert(file: string, options: FileOptions): Promise<void> {
  const rules = readRules(file, await openLibrary(file), options);
  if (rules) await print(rulesText(rules));
}

export async function test(file: string, options: TestOptions): Promise<void> {
  const { fact: facts = [], creator: creators = [], database: databases } = options;
  if (facts.length + creators.length === 0)
    throw new WaybillError("usage.no-fact", {
      message: "There is nothing to run it on.",
      hint: "Add --fact <file>.",
      blame: "usage",
    });
  sendConsoleToStderr();
  const opened = await openLibrary(file, process.env, { databases });
  const rules = readRules(file, opened, options);
  if (!rules) return;
  const definition = policyAmong(rules.policies, { name: options.name, version: options.revision }, file);
  const others = rules.policies.filter(({ name }) => name !== definition.name && options.name === undefined);
  if (others.length > 0) note(`The file also holds ${others.map(titleOf).join(", ")}. --name chooses.`);

  const { library, path } = opened;
  const embedding = creators.length > 0 || mayUseDotNet(definition) ? await library.rules.embedding() : undefined;
  // The C# that is nearest to the policy wins, so it is compiled at its place among the sources.
  const compiled = Policy.compile({ ...definition, at: { ...definition.at, file: path } }, () => embedding);
  const policy = valueOf(compiled);
  if (!policy) return;
  const samples: Sample[] = [];
  for (const fact of facts) samples.push(await sampleOf(fact));
  const created = creators.flatMap((className) => createdFacts(className, policy, embedding!));
  const given = policy.tables.filter(({ dataSet }) =>
    Object.keys(databases ?? {}).some((name) => name.toLowerCase() === dataSet.toLowerCase()),
  );
  const connections = connectionsFor(given, created, library.services);
  const { results, trace, missingFacts } = testPolicy(policy, samples, [...created, ...connections]);

  const texts = results.map((result) => decodeText(result, detectXmlEncoding(result)));
  if (options.json) return print(`${JSON.stringify({ results: texts, ...trace, missingFacts }, undefined, 2)}\n`);
  for (const line of describeTrace(trace)) note(line);
  for (const missing of missingFacts) note(`There was no fact of ${missing}, so the rules that use it could not fire.`);
  if (results[0]) await print(results[0]);
  if (results[0] && !results[0].includes(0) && !texts[0]!.endsWith("\n")) await print("\n");
}

/** `Shop.Order=order.xml` gives a document its type. */
async function sampleOf(argument: string): Promise<Sample> {
  const [, type, file = argument] = (!existsSync(argument) && /^([^=]+)=(.+)$/s.exec(argument)) || [];
  return { content: await about(file, () => whole(read(file))), type, file };
}

/** Vocabularies are looked for in the files that are given, and then in the application. */
function readRules(
  file: string,
  { library, path }: OpenLibrary,
  { vocabulary = [] }: FileOptions,
): RulesFile | undefined {
  const onDisk = (source: string): string => join(dirname(file), relative(dirname(path), source));
  const catalog = new Catalog(filesOnDisk, () => [...vocabulary, ...library.rules.files.map(onDisk)]);
  const files = [...vocabulary, file].map((one) => valueOf(catalog.read(one)));
  return files.every(Boolean) ? files.at(-1) : undefined;
}

function valueOf<T>({ value, findings }: Compiled<T>): T | undefined {
  for (const finding of findings) note(`${blocks(finding) ? "error" : "warning"}: ${describeFinding(finding)}`);
  if (value === undefined) process.exitCode = 1;
  return value;
}

function note(line: string): void {
  console.error(printable(line));
}
