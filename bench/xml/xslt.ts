// Parses, transforms and writes, beside Mono's XslCompiledTransform and xsltproc:
//   node bench/run.mjs bench/xml/xslt.ts [the names of some of the stylesheets in maps/]
import { strictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { openDotNet } from "../../src/dotnet/index.ts";
import { compileStylesheet, xpathTypes } from "../../src/maps/xslt/index.ts";
import { decodeText } from "../../src/xml/index.ts";
import { microseconds, order, rounded, rounds } from "./measure.ts";
import { buildMono } from "./mono.ts";

const roundMs = 120;
const mono = buildMono();
const inputs = [
  { size: "2 KB", bytes: order(24), copies: 2000 },
  { size: "5 MB", bytes: order(64_000), copies: 1 },
].map((input) => ({ ...input, path: join(mono.folder, `${input.bytes.length}.xml`) }));
for (const { path, bytes } of inputs) writeFileSync(path, bytes);

/** One process transforms many copies. What a process takes to start and to compile is taken off. */
function xsltprocMicroseconds(file: string, { path, copies }: (typeof inputs)[number]): number {
  const time = (paths: string[]): number => {
    const start = performance.now();
    execFileSync("xsltproc", ["--nonet", file, inputs[0].path, ...paths], { stdio: "ignore" });
    return performance.now() - start;
  };
  const best = (paths: string[]): number => Math.min(time(paths), time(paths));
  return (1000 * (best(Array.from({ length: copies }, () => path)) - best([]))) / copies;
}

const names = process.argv.length > 2 ? process.argv.slice(2) : readdirSync("bench/xml/maps");
const rows = [];
for (const name of names.map((each) => basename(each, ".xsl"))) {
  const file = `bench/xml/maps/${name}.xsl`;
  const dotNet = (): ReturnType<typeof openDotNet> => openDotNet({ types: xpathTypes() });
  const { value: stylesheet, findings } = await compileStylesheet({ file, content: readFileSync(file) }, { dotNet });
  if (!stylesheet) throw new Error(JSON.stringify(findings));
  const monoTimes = mono.run("time", `${rounds}`, `${roundMs}`, file, ...inputs.map(({ path }) => path)).split("\n");
  for (const [index, input] of inputs.entries()) {
    strictEqual(stylesheet.transform(input.bytes).toString(), decodeText(readFileSync(`${input.path}.out`)));
    const ours = microseconds(roundMs, () => stylesheet.transform(input.bytes));
    const xsltproc = stylesheet.callsScripts ? undefined : xsltprocMicroseconds(file, input);
    rows.push({
      map: name,
      input: input.size,
      "Waybill µs": rounded(ours),
      "Mono µs": rounded(Number(monoTimes[index])),
      "× Mono": rounded(Number(monoTimes[index]) / ours),
      ...(xsltproc && { "xsltproc µs": rounded(xsltproc), "× xsltproc": rounded(xsltproc / ours) }),
    });
  }
}
console.table(rows);
