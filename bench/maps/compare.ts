// Parses, transforms and writes with .btm files, beside Mono's XslCompiledTransform, xsltproc and SaxonJS:
//   npm install --prefix bench/maps
//   node bench/run.mjs bench/maps/compare.ts [.btm files, or the names of some of the maps in examples.ts]
// Where a map has its build output (.btm.cs) beside it, Mono runs BizTalk's own XSLT from there.
import { strictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, resolve } from "node:path";
import { sourcesAround } from "../../src/applications/index.ts";
import { defaultLimits, KiB, MiB, silentLogger } from "../../src/base/index.ts";
import { translateMap } from "../../src/maps/btm/translate.ts";
import { MapCompiler } from "../../src/maps/index.ts";
import { SchemaLoader } from "../../src/schemas/index.ts";
import { decodeText, parseElement, type XmlElement } from "../../src/xml/index.ts";
import { microseconds, rounded } from "../xml/measure.ts";
import { buildMono } from "../xml/mono.ts";
import { writeExamples } from "./examples.ts";
import { inputOf } from "./inputs.ts";
import { withoutExtensions, withScript } from "./peer-stylesheets.ts";

const roundMs = 100;
const sizes = { "2 KB": 2 * KiB, "500 KB": MiB / 2, "5 MB": 5 * MiB };
const mono = buildMono();
const require = createRequire(resolve("bench/maps/package.json"));
const saxon = require("saxon-js") as { transform(options: object): { principalResult: string } };

function saved(name: string, content: string | Buffer): string {
  writeFileSync(join(mono.folder, name), content);
  return join(mono.folder, name);
}

function elapsedMs(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** One process transforms many copies. What it takes to start and to compile is taken off. */
function xsltprocMicroseconds(stylesheet: string, input: string, bytes: number): number {
  const copies = Math.ceil((2 * MiB) / bytes);
  const run = (count: number): number =>
    elapsedMs(() =>
      execFileSync("xsltproc", ["--nonet", stylesheet, saved("none.xml", "<none/>"), ...Array(count).fill(input)], {
        stdio: "ignore",
      }),
    );
  return (1000 * (Math.min(run(copies), run(copies)) - run(0))) / copies;
}

/** Compiled ahead, as Saxonica advises. A large input is run once, after the small one has warmed it up. */
function saxonOf(stylesheet: string): (input: Buffer) => number {
  const compiled = `${stylesheet}.sef.json`;
  execFileSync(process.execPath, [require.resolve("xslt3"), `-xsl:${stylesheet}`, `-export:${compiled}`, "-nogo"]);
  const stylesheetInternal: unknown = JSON.parse(readFileSync(compiled, "utf8"));
  return (input) => {
    const run = (): unknown =>
      saxon.transform({ stylesheetInternal, sourceText: input.toString(), destination: "serialized" });
    return input.length < MiB / 4 ? microseconds(roundMs, run) : 1000 * elapsedMs(run);
  };
}

function biztalkXslt(map: string): string | undefined {
  if (!existsSync(`${map}.cs`)) return undefined;
  const constant = /_strMap = @"(?:<\?xml.*?\?>)?([^]*?[^"](?:"")*)";/.exec(decodeText(readFileSync(`${map}.cs`)));
  return constant?.[1].replaceAll('""', '"');
}

/** Whatever the prefixes and the indentation. */
function contentOf({ namespace, local, attributes, children, text }: XmlElement): string {
  const inside = children.length > 0 ? children.map(contentOf).join("") : text;
  return `<${namespace} ${local} ${attributes.map((each) => `${each.local}=${each.value}`).join(" ")}>${inside}</>`;
}

async function compare(file: string): Promise<object[]> {
  const { sources, path } = sourcesAround(file);
  const loader = new SchemaLoader(sources);
  const compiler = new MapCompiler({ sources, loader });
  const { value: map, findings } = await compiler.compile(path);
  if (!map) throw new Error(JSON.stringify(findings));
  const xslt = compiler.xslt(path).value!;
  const forMono = saved("mono.xsl", biztalkXslt(file) ?? withScript(xslt));
  const plain = withoutExtensions(xslt);
  const portable = plain && saved("plain.xsl", plain);
  const saxonMicroseconds = portable ? saxonOf(portable) : undefined;

  return Object.entries(sizes).map(([size, bytes]) => {
    const input = inputOf(translateMap(path, sources, loader).value!.source, bytes);
    const run = (): Buffer => (map.transform([input], { limits: defaultLimits, log: silentLogger }) as Buffer[])[0];
    const ours = microseconds(roundMs, run);
    const row = {
      map: basename(file, ".btm").slice(0, 24),
      KB: rounded(input.length / KiB),
      µs: rounded(ours),
      "µs/KB": rounded((KiB * ours) / input.length),
    };
    // The middle size only shows whether time is linear.
    if (size === "500 KB") return row;
    const inputFile = saved("input.xml", input);
    const monoMicroseconds = Number(mono.run("time", "3", `${roundMs}`, forMono, inputFile));
    strictEqual(
      contentOf(parseElement(run())) === contentOf(parseElement(readFileSync(`${inputFile}.out`))),
      true,
      "Mono's result differs",
    );
    return {
      ...row,
      "× Mono": rounded(monoMicroseconds / ours),
      ...(portable && { "× xsltproc": rounded(xsltprocMicroseconds(portable, inputFile, input.length) / ours) }),
      ...(saxonMicroseconds && { "× SaxonJS": rounded(saxonMicroseconds(input) / ours) }),
    };
  });
}

const examples = writeExamples(mono.folder);
const chosen = process.argv.slice(2).map((name) => examples.find((file) => basename(file, ".btm") === name) ?? name);
const rows = [];
for (const file of chosen.length > 0 ? chosen : examples) rows.push(...(await compare(file)));
console.table(rows);
