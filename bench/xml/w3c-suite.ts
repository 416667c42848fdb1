// Runs the W3C XML conformance suite: node bench/run.mjs bench/xml/w3c-suite.ts <folder that holds xmlconf.xml>
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, describeError, WaybillError } from "../../src/base/index.ts";
import { parseElement, Token, type XmlElement, XmlReader } from "../../src/xml/index.ts";

/** Cases where Waybill differs by design. docs/xml.md gives the reasons. */
const byDesign = new Set(["rmt-e2e-61", "rmt-e3e-13", "hst-lhs-007", "hst-lhs-008"]);

const escapes: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const escaped = (text: string): string => text.replace(/[&<>"\t\n\r]/g, (c) => escapes[c] ?? `&#${c.charCodeAt(0)};`);

function canonicalTag(reader: XmlReader): string {
  const attributes = reader.declaredNamespaces().map(({ prefix, uri }) => [prefix ? `xmlns:${prefix}` : "xmlns", uri]);
  for (let index = 0; index < reader.attributeCount; index++) {
    attributes.push([reader.attributeName(index).qualified, reader.attributeValue(index)]);
  }
  attributes.sort(([a], [b]) => (a < b ? -1 : 1));
  return `<${reader.name.qualified}${attributes.map(([name, value]) => ` ${name}="${escaped(value)}"`).join("")}>`;
}

/** James Clark's canonical form, which the suite's outputs are in. */
function canonical(bytes: Buffer, chunkBytes: number): string {
  const reader = new XmlReader({ dtd: "parse" });
  let output = "";
  for (let fed = 0, token = reader.next(); token !== Token.EndOfDocument; token = reader.next()) {
    if (token === Token.NeedInput) {
      const chunk = bytes.subarray(fed, (fed += chunkBytes));
      if (fed < bytes.length) reader.write(chunk);
      else reader.finish(chunk);
    } else if (token === Token.StartElement) output += canonicalTag(reader);
    else if (token === Token.EndElement) output += `</${reader.name.qualified}>`;
    else if (token === Token.Text || token === Token.CData) output += escaped(reader.text());
    else if (token === Token.ProcessingInstruction) output += `<?${reader.name.qualified} ${reader.text()}?>`;
  }
  return output;
}

function reasonToSkip(test: XmlElement): string | undefined {
  if (test.attribute("VERSION") === "1.1" || test.attribute("RECOMMENDATION")?.endsWith("1.1")) return "XML 1.1";
  if (test.attribute("EDITION")?.includes("5") === false) return "only for editions 1 to 4";
  if (test.attribute("NAMESPACE") === "no") return "only for readers without namespaces";
  if (test.attribute("TYPE") === "error") return "either outcome is allowed";
  return undefined;
}

function faultOf(test: XmlElement, folder: string, chunkBytes: number): string | undefined {
  const wellFormed = test.attribute("TYPE") !== "not-wf";
  try {
    const output = canonical(readFileSync(join(folder, test.attribute("URI")!)), chunkBytes);
    if (!wellFormed) return "accepted";
    const outputFile = test.attribute("OUTPUT");
    // The second canonical form lists notations and the DTD's instructions first. The reader reports neither.
    const expected =
      outputFile && readFileSync(join(folder, outputFile), "utf8").replace(/^[^]*?<!DOCTYPE[^]*?\]>\n/, "");
    return expected && expected !== output ? `gave ${output}` : undefined;
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return wellFormed ? `${codeOf(error)} ${describeError(error)}` : undefined;
  }
}

const suite = process.argv[2];
const tally = new Map<string, number>();
for (const [, catalogue] of readFileSync(join(suite, "xmlconf.xml"), "utf8").matchAll(
  /<!ENTITY\s+\S+\s+SYSTEM\s+"(.*?)"/g,
)) {
  const text = readFileSync(join(suite, catalogue), "utf8").replace(/<\?xml .*?\?>/, "");
  for (const test of parseElement(`<all>${text}</all>`).descendants("TEST")) {
    const id = test.attribute("ID")!;
    let outcome = reasonToSkip(test);
    if (!outcome) {
      const folder = join(suite, dirname(catalogue));
      const fault = faultOf(test, folder, Infinity) ?? faultOf(test, folder, 1);
      if (!fault) outcome = "passed";
      else if ((test.attribute("ENTITIES") ?? "none") !== "none") outcome = "needs an external entity or DTD";
      else outcome = byDesign.has(id) ? "differs by design" : "FAILED";
      if (outcome === "FAILED") console.log(`${id} ${test.attribute("URI")}: ${fault}`);
    }
    tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
  }
}
console.table(Object.fromEntries(tally));
process.exitCode = tally.has("FAILED") ? 1 : 0;
