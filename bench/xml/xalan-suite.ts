// Runs the gold cases of apache/xalan-test: node bench/run.mjs bench/xml/xalan-suite.ts <its tests folder> [--details]
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { describeError, type Sources, WaybillError } from "../../src/base/index.ts";
import { compileStylesheet } from "../../src/maps/xslt/index.ts";
import { detectXmlEncoding, decodeText, readerOf, Token } from "../../src/xml/index.ts";

const [folder, flag] = process.argv.slice(2);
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

/** HTML and text, but for the layout that the standard leaves open. */
function asText(text: string): string {
  return text
    .replace(/^<\?xml .*?\?>/, "")
    .replace(/\s*([<>])\s*/g, "$1")
    .replaceAll("\r\n", "\n")
    .replace(/utf-8|DOCTYPE html/gi, (word) => word.toLowerCase())
    .trim();
}

function comparable(bytes: Buffer, charset: string | undefined, isXml: boolean, indented: boolean): string {
  const text = decodeText(bytes, detectXmlEncoding(bytes, charset));
  try {
    return isXml ? asTree(text, indented) : asText(text);
  } catch {
    return asText(text);
  }
}

async function faultOf(name: string, gold: Buffer): Promise<string | undefined> {
  const file = `${name}.xsl`;
  const { value, findings } = await compileStylesheet({ file, content: sources.read(file) }, { sources });
  if (!value) return findings.map(({ line, message }) => `line ${line}: ${message}`).join(" ");
  try {
    const result = value.transform(sources.read(`${name}.xml`), { keepsSpace: true });
    const { method, indent, encoding } = value.output;
    const isHtml = method === "html" || (!method && /^\s*(<!.*?>\s*)*<html[\s>]/i.test(result.toString()));
    const isXml = !isHtml && method !== "text";
    const [found, wanted] = [result, gold].map((bytes) =>
      comparable(bytes, isXml ? undefined : encoding, isXml, indent === true),
    );
    if (found === wanted) return undefined;
    const from = Math.max([...found].findIndex((character, index) => character !== wanted[index]) - 30, 0);
    return `gave ${JSON.stringify(found.slice(from, from + 100))} for ${JSON.stringify(wanted.slice(from, from + 100))}`;
  } catch (error) {
    if (error instanceof WaybillError) return describeError(error);
    throw new Error(`${name} crashed`, { cause: error });
  }
}

const failed: string[] = [];
let total = 0;
for (const name of paths.filter((path) => path.endsWith(".xsl")).map((path) => path.slice(0, -4))) {
  const gold = join(folder, "conf-gold", `${name}.out`);
  if (!existsSync(gold) || !paths.includes(`${name}.xml`)) continue;
  total++;
  const fault = await faultOf(name, readFileSync(gold));
  if (fault === undefined) continue;
  failed.push(posix.basename(name));
  if (flag === "--details") console.log(`${posix.basename(name)}: ${fault}`);
}
const share = (total - failed.length) / total;
console.log(
  `${total - failed.length} of ${total} pass (${(100 * share).toFixed(1)}%). These differ: ${failed.join(" ")}`,
);
process.exitCode = share >= 0.97 ? 0 : 1;
