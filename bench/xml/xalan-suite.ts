// Runs the gold cases of apache/xalan-test: node bench/run.mjs bench/xml/xalan-suite.ts <its tests folder>
// Each case also runs on Mono's XslCompiledTransform, to tell our faults from places where .NET differs from Xalan.
/// <reference types="node" />
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { type Sources, WaybillError } from "../../src/base/index.ts";
import { compileStylesheet, type OutputSettings } from "../../src/maps/xslt/index.ts";
import { detectXmlEncoding, decodeText, readerOf, Token } from "../../src/xml/index.ts";
import { buildMono } from "./mono.ts";

const folder = process.argv[2];
const paths = readdirSync(join(folder, "conf"), { recursive: true, encoding: "utf8" }).sort();
const sources: Sources = {
  paths: () => paths,
  read: (path) => readFileSync(join(folder, "conf", path)),
  findFile: (name, from) => paths.find((path) => path === posix.join(posix.dirname(from), name)),
  findType: () => undefined,
  typeOf: () => undefined,
};

/** XML as its names and values, whatever its prefixes and the order of its attributes. */
function asTree(text: string, indented: boolean): string {
  const reader = readerOf(`<all>${text.replace(/^<\?xml .*?\?>|<!DOCTYPE[^>]*>/g, "").trim()}</all>`);
  let tree = "";
  for (let token = reader.next(); token !== Token.EndOfDocument; token = reader.next()) {
    if (token === Token.StartElement) {
      const attributes = Array.from({ length: reader.attributeCount }, (_, index) => {
        const { namespace, local } = reader.attributeName(index);
        return ` {${namespace}}${local}="${reader.attributeValue(index)}"`;
      });
      tree += `<{${reader.name.namespace}}${reader.name.local}${attributes.sort().join("")}>`;
    } else if (token === Token.EndElement) tree += "</>";
    else if (token === Token.Text || token === Token.CData) tree += reader.text();
    else tree += `<!${token === Token.Comment ? "" : reader.name.local} ${reader.text()}>`;
  }
  return indented ? tree.replace(/\s*([<>])\s*/g, "$1") : tree;
}

const htmlEntities: Record<string, string> = { nbsp: "\xA0", copy: "©", Egrave: "È", oacute: "ó" };

/** HTML and text, but for the layout and spelling that the standard leaves open. */
function asText(text: string): string {
  return text
    .replace(/^<\?xml .*?\?>/, "")
    .replace(/[ \t\r\n]*(<|\/?>)[ \t\r\n]*/g, "$1")
    .replace(/&#(x?\w+);/g, (_, number: string) => `&#${Number(`0${number}`)};`)
    .replace(/&(\w+);/g, (entity, name: string) => htmlEntities[name] ?? entity)
    .replace(/charset=[\w-]+|DOCTYPE html/gi, (word) => word.toLowerCase())
    .replaceAll("\r\n", "\n")
    .trim();
}

function comparable(bytes: Buffer, { method, encoding, indent = false }: OutputSettings): string {
  const isHtml = method === "html" || (!method && /^\s*(<!.*?>\s*)*<html[\s>]/i.test(bytes.toString()));
  const isXml = !isHtml && method !== "text";
  const text = decodeText(bytes, detectXmlEncoding(bytes, isXml ? undefined : encoding));
  try {
    return isXml ? asTree(text, indent) : asText(text);
  } catch {
    return asText(text);
  }
}

/** A few cases have a file of `name=value` lines. */
function parametersOf(name: string): Record<string, string> {
  const lines = paths.includes(`${name}.param`) ? sources.read(`${name}.param`).toString() : "";
  return Object.fromEntries([...lines.matchAll(/^(\w+)=(\S*)/gm)].map(([, key, value]) => [key, value]));
}

async function outcomeOf(name: string, gold: Buffer, dotNet: Buffer | undefined): Promise<string> {
  const file = `${name}.xsl`;
  const { value } = await compileStylesheet({ file, content: sources.read(file) }, { sources });
  let result: Buffer | undefined;
  try {
    result = value?.transform(sources.read(`${name}.xml`), { keepsSpace: true, parameters: parametersOf(name) });
  } catch (error) {
    if (!(error instanceof WaybillError)) throw new Error(`${name} crashed`, { cause: error });
  }
  if (!value || !result) return dotNet ? "is refused, but runs on .NET" : "is refused, as on .NET";
  const matches = (other: Buffer | undefined): boolean =>
    other !== undefined && comparable(result, value.output) === comparable(other, value.output);
  if (matches(gold)) return matches(dotNet) ? "passes" : "passes, but .NET differs";
  return matches(dotNet) ? "gives what .NET gives" : "differs from both";
}

const goldOf = (name: string): string => join(folder, "conf-gold", `${name}.out`);
const names = paths
  .flatMap((path) => (path.endsWith(".xsl") ? path.slice(0, -4) : []))
  .filter((name) => existsSync(goldOf(name)) && paths.includes(`${name}.xml`));
const mono = buildMono();
const monoResultOf = (name: string): string => join(mono.folder, `${posix.basename(name)}.out`);
mono.run(
  "run",
  ...names.flatMap((name) => [
    join(folder, "conf", `${name}.xsl`),
    join(folder, "conf", `${name}.xml`),
    monoResultOf(name),
  ]),
);

const namesByOutcome = new Map<string, string[]>();
for (const name of names) {
  const dotNet = existsSync(monoResultOf(name)) ? readFileSync(monoResultOf(name)) : undefined;
  const outcome = await outcomeOf(name, readFileSync(goldOf(name)), dotNet);
  namesByOutcome.set(outcome, [...(namesByOutcome.get(outcome) ?? []), posix.basename(name)]);
}
console.log(`Of ${names.length} cases:`);
for (const [outcome, found] of namesByOutcome) {
  console.log(`${found.length} ${outcome}${outcome === "passes" ? "" : `: ${found.join(" ")}`}`);
}
