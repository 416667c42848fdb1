import { transformSync } from "esbuild";
import { assemble } from "../../src/applications/assemble.ts";
import { createBundle } from "../../src/applications/bundle.ts";
import { checkers, kindByName } from "../../src/applications/check/checkers.ts";
import { Library } from "../../src/applications/compile/library.ts";
import { withoutSecrets } from "../../src/applications/secrets/without-secrets.ts";
import { bundleTree } from "../../src/applications/sources/file-tree.ts";
import { isRulesText, maySniff, sniff } from "../../src/applications/sources/sniff.ts";
import { Workspace } from "../../src/applications/workspace.ts";
import { defaultLimits, groupBy, MiB, silentLogger, type Finding } from "../../src/base/index.ts";
import { parseFilter } from "../../src/messages/index.ts";
import { openTranslator } from "../../src/orchestrations/index.ts";
import { xmlFact } from "../../src/rules/facts/typed-facts.ts";
import { Policy } from "../../src/rules/policy.ts";
import { flatFileOf, loadSchemaTools, validatorFor } from "../../src/schemas/index.ts";
import { parse, writeBytes } from "../../src/schemas/test-support/flat-files.ts";
import { compileXPath, decodeText, parseElement, parseTree } from "../../src/xml/index.ts";
import type { Random } from "../simulation/random.ts";
import { filterGrammar, generate, xpathGrammar } from "./grammars.ts";
import { examplesInDocs, filesIn, shopProject, type Files } from "./seeds.ts";

/** An input that reads without a fault, and what reads it. That may also throw a `WaybillError`. */
export interface Seed {
  readonly path: string;
  readonly content: Buffer;
  readonly read: (content: Buffer) => Promise<readonly Finding[] | void>;
}

/** By the name of a parser, what picks one of its seeds. */
export type Targets = Readonly<Record<string, (random: Random) => Seed>>;

type Use = (library: Library, path: string, workspace: Workspace) => Promise<readonly Finding[] | void>;

const limits = { ...defaultLimits, treeBytes: 4 * MiB };

function open(files: Files) {
  const workspace = new Workspace(bundleTree(files), "/project", {});
  return { workspace, library: new Library(workspace) };
}

/** One file of a project. Each change of it is used with the others as they are. */
function within(files: Files, path: string, use: Use, used = path): Seed {
  async function read(content: Buffer) {
    const { library, workspace } = open(new Map(files).set(path, content));
    return use(library, used, workspace);
  }
  return { path, content: files.get(path)!, read };
}

function kindOf(path: string, content: Buffer) {
  if (isRulesText(path)) return "policy";
  if (/\.xslt?$/i.test(path)) return "map";
  return path === "waybill.yaml" ? "bindings" : (kindByName(path) ?? (maySniff(path) ? sniff(content) : undefined));
}

/** What `waybill check` does with the file, less the net that turns a bug into a finding. */
const check: Use = async (library, path, workspace) => {
  const kind = kindOf(path, workspace.tree.read(path));
  if (kind === undefined) return [];
  if (kind !== "bindings") {
    if (kind === "pipeline") await library.loadComponentClasses();
    return checkers[kind](path, library);
  }
  const layer = path.endsWith(".yaml") ? workspace.yaml(path) : workspace.bindings(path);
  const { findings } = await assemble(workspace, [layer], library, { purpose: "check", sandbox: undefined });
  const files = new Map([[path, layer.bytes!]]);
  if (layer.value)
    withoutSecrets(createBundle({ baseFolder: "/", bindings: undefined, env: undefined, files }), library.adapters);
  return findings;
};

const runMap: Use = async ({ maps, sources }, path) => {
  const { value, findings } = await (await maps.compiler()).compile(path);
  await value?.transform([sources.read("source.xml")], { limits, log: silentLogger });
  return findings;
};

const useSchema: Use = async ({ loader }, path) => {
  const { value: schema, findings } = loader.load(path);
  const root = schema?.documents[0]?.root;
  if (root) {
    const sample = (await loadSchemaTools()).sampleOf(schema, root, 1);
    (await validatorFor(schema)).violations(Buffer.from(sample), limits);
  }
  return findings;
};

const readAndWrite: Use = async ({ loader, sources }, path) => {
  const { value: schema, findings } = loader.load(path);
  const layout = schema?.documents[0] && flatFileOf(schema.documents[0]);
  if (layout)
    await writeBytes(layout, await parse(layout, sources.read("ledger.txt"), { limits, chunkSize: 61 }), { limits });
  return findings;
};

const line = `<S><Id>a</Id><Line Code="A"><Qty>2</Qty><Price>1.5</Price></Line></S>`;

const runPolicies: Use = async ({ rules }, path) => {
  const { value, findings } = (await rules.catalog()).read(path);
  const compiled = value?.policies.map((policy) => Policy.compile(policy)) ?? [];
  for (const policy of compiled) policy.value?.execute([xmlFact(line)]);
  return [...findings, ...compiled.flatMap((policy) => policy.findings)];
};

const compileHelper: Use = async ({ maps }) => {
  const dotNet = await (await maps.compiler()).openDotNet({});
  const { value, findings } = dotNet.findClass("Shop.Helper", { file: "Helper.cs" });
  return value?.methods("Everything").flatMap((method) => method.compile().findings) ?? findings;
};

async function translate(content: Buffer) {
  const translator = await openTranslator();
  const text = decodeText(content);
  const translated = translator.translate("flow.ts", text);
  if (translated !== undefined && !parses(translated) && parses(text))
    throw new Error("The translation does not parse.");
  return translator.finish("flow.ts", {}).findings;
}

function parses(code: string) {
  try {
    return Boolean(transformSync(code, { loader: "ts", format: "esm", logLevel: "silent" }));
  } catch {
    return false;
  }
}

function alone(path: string, content: string | Buffer, read: (content: Buffer) => unknown): Seed {
  return { path, content: Buffer.from(content), read: async (changed) => (await read(changed), []) };
}

const oneOf = (seeds: readonly Seed[]) => (random: Random) => random.pick(seeds);

function checked(files: Files, pattern = /./) {
  const paths = [...files.keys()].filter((path) => pattern.test(path) && kindOf(path, files.get(path)!));
  return paths.map((path) => within(files, path, check));
}

export function ownTargets(): Targets {
  const shop = shopProject();
  const process = new Map([...filesIn("examples/bpel"), ["all.bpel", shop.get("all.bpel")!]]);
  const settings = examplesInDocs("yaml").map((text) => new Map(shop).set("waybill.yaml", Buffer.from(text)));
  const flows = ["approval/approve-order", "convoy/fill-van", "saga/book-trip", "scatter-gather/best-quote"];
  const examples = filesIn("examples");
  const tree = parseTree(shop.get("source.xml")!, { dtd: "parse" });
  const infer = (path: string) =>
    alone(path, shop.get(path)!, async (sample) => (await loadSchemaTools()).inferSchema(sample, { name: path }));
  return {
    xml: oneOf(
      [parseTree, parseElement].map((read) =>
        alone("a.xml", shop.get("source.xml")!, (xml) => read(xml, { dtd: "parse" })),
      ),
    ),
    xpath: (random) =>
      alone("xpath.txt", generate(xpathGrammar, random), (text) => compileXPath(String(text)).string(tree)),
    filter: (random) =>
      alone("filter.txt", generate(filterGrammar, random), (text) => parseFilter(String(text), (key) => ({ key }))),
    xsd: oneOf(["Types.xsd", "Types.xsd", "Batch.xsd", "Order.xsd"].map((path) => within(shop, path, useSchema))),
    flat: oneOf(["Ledger.xsd", "ledger.txt"].map((path) => within(shop, path, readAndWrite, "Ledger.xsd"))),
    infer: oneOf(["rates.csv", "ledger.txt", "source.xml"].map(infer)),
    xslt: oneOf([within(shop, "Report.xsl", runMap)]),
    btm: oneOf(
      ["Drawn.btm", "Drawn.btm", "source.xsd", "target.xsd"].map((path) => within(shop, path, runMap, "Drawn.btm")),
    ),
    csharp: oneOf([within(shop, "Helper.cs", compileHelper)]),
    xlang: oneOf(checked(shop, /^Flow/)),
    bpel: oneOf([...checked(process, /\.bpel$/), within(process, "shop.wsdl", check, "sell.bpel")]),
    typescript: oneOf(
      [...flows.map((name) => examples.get(`${name}.ts`)!), shop.get("flow.ts.txt")!].map((content) => ({
        path: "flow.ts",
        content,
        read: translate,
      })),
    ),
    rules: oneOf(["Prices.rules", "rates.csv"].map((path) => within(shop, path, runPolicies, "Prices.rules"))),
    policies: oneOf(checked(filesIn("src/rules/fixtures"))),
    project: oneOf(checked(shop, /\.(btp|btproj)$/)),
    bindings: oneOf(checked(shop, /^Bindings/)),
    yaml: oneOf(settings.map((files) => within(files, "waybill.yaml", check))),
    bam: oneOf([...checked(filesIn("src/bam/fixtures")), ...checked(shop, /\.btt$/)]),
  };
}

/** The artifacts of any folder, by their kind. They are compiled, and never run. */
export function targetsIn(folder: string): Targets {
  const kinds = groupBy(checked(filesIn(folder)), ({ path, content }) => kindOf(path, content)!);
  return Object.fromEntries([...kinds].map(([kind, seeds]) => [kind, oneOf(seeds)]));
}
