// Times the receive pipelines alone, with no store: node bench/run.mjs bench/pipelines/pipelines.ts [case…]
// Each case runs in a process of its own, so that the peak of memory is its own.
import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SaxesParser } from "saxes";
import { memorySources } from "../../src/applications/test-support/memory-sources.ts";
import { defaultLimits, GiB, MiB, silentLogger } from "../../src/base/index.ts";
import { bodyOf, Context, FileBody, Spool, type Body } from "../../src/messages/index.ts";
import { PipelineCompiler, type PipelineRequest } from "../../src/pipelines/index.ts";
import { field, lineSchema, shop } from "../../src/pipelines/test-support/artifacts.ts";
import { SchemaCatalog, SchemaLoader } from "../../src/schemas/index.ts";
import { readerOf, Token } from "../../src/xml/index.ts";

const records = Number(process.env.RECORDS ?? 1_000_000);
const folder = mkdtempSync(join(tmpdir(), "waybill-bench-"));
const run = { limits: defaultLimits, log: silentLogger, spool: new Spool(folder, defaultLimits.bodyBytes) };

/** Gives a function that receives a body, and resolves to the number of documents. */
function receiver(use: PipelineRequest["use"]): (body: Body) => Promise<number> {
  const rowFields = field("Id") + field("Name") + field("Region") + field("Total", "decimal");
  const files = { ...shop, "Row.xsd": lineSchema("Row", "R", rowFields, { promoted: { Region: "Region" } }) };
  const sources = memorySources(files);
  const loader = new SchemaLoader(sources);
  const catalog = new SchemaCatalog(Object.keys(files).map((path) => loader.load(path).value!));
  const compiler = new PipelineCompiler({ sources, loader, catalog, baseFolder: folder });
  const from = "waybill.yaml";
  compiler.declare({ name: "Item", format: "json", promote: { Region: "/region" }, from });
  compiler.declare({ name: "Sale", type: "urn:shop#Sale", promote: { Id: "/Sale/Id", Region: "/Sale/Region" }, from });
  const pipeline = compiler.receive({ use, from }).value!;
  const fromPort = ["ReceivePortName", "ReceivePortID", "InboundTransportLocation", "InboundTransportType"];
  const fromLocation = ["ReceiveLocationName", "MessageID", "InterchangeID"];
  const entries = (names: string[]): [string, string][] => names.map((name) => [`BTS.${name}`, name]);
  const context = new Context(entries(fromPort), entries(fromLocation));
  return async (body) => {
    let count = 0;
    const counting = (): undefined => {
      count++;
    };
    await pipeline.receive({ context: context.clone(), parts: [{ name: "body", body }] }, run, counting);
    return count;
  };
}

const region = (n: number): string => ["EU", "US", "APAC"][n % 3]!;
const line = (n: number): string =>
  `<Line sku="A-${n}"><Name>Steel bolt M${n % 20}</Name><Qty>${n % 9}</Qty><Price>1.25</Price></Line>`;
const saleContent = (n: number, lines: number): string =>
  `<Id>${n}</Id><Region>${region(n)}</Region>${Array.from({ length: lines }, (_, index) => line(n + index)).join("")}`;

function generate(start: string, count: number, item: (n: number) => string, end: string): FileBody {
  const path = join(folder, "input");
  const file = openSync(path, "w");
  writeSync(file, start);
  for (let n = 0; n < count; n += 1_000) {
    writeSync(file, Array.from({ length: Math.min(1_000, count - n) }, (_, index) => item(n + index)).join(""));
  }
  writeSync(file, end);
  closeSync(file);
  return new FileBody(path, statSync(path).size);
}

async function saxes(body: Body): Promise<void> {
  const parser = new SaxesParser({ xmlns: true });
  const decoder = new TextDecoder();
  for await (const chunk of body.chunks()) parser.write(decoder.decode(chunk, { stream: true }));
  parser.close();
}

/** In CPU time, which other work on the machine disturbs less than it does the clock. */
async function seconds(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

async function once(use: PipelineRequest["use"], body: Body, peer?: (body: Body) => Promise<void>): Promise<string> {
  const receive = receiver(use);
  let count = 0;
  const taken = await seconds(async () => (count = await receive(body)));
  const peak = Math.round(process.resourceUsage().maxRSS / 1024);
  const ours = `${Math.round(body.size / MiB)} MB, ${count} documents in ${taken.toFixed(2)} s, peak ${peak} MB`;
  const theirs = peer && (await seconds(() => peer(body)));
  return theirs ? `${ours}; saxes ${theirs.toFixed(2)} s (${(theirs / taken).toFixed(1)}×)` : ours;
}

const envelope = (count: number, lines: number): Promise<string> => {
  const start = '<s:Batch xmlns:s="urn:shop"><Sender>North</Sender><Count>0</Count><Items>\n';
  const body = generate(start, count, (n) => `<s:Sale>${saleContent(n, lines)}</s:Sale>\n`, "</Items></s:Batch>");
  return once("XMLReceive", body, saxes);
};

const cases: Record<string, () => Promise<string>> = {
  async order() {
    const bodies = Array.from({ length: 64 }, (_, n) => bodyOf(`<Sale xmlns="urn:shop">${saleContent(n, 24)}</Sale>`));
    const read = ({ bytes }: Body): void => {
      for (const reader = readerOf(bytes!); reader.next() !== Token.EndOfDocument;);
    };
    const microseconds = async (work: (body: Body) => unknown, times: number): Promise<string> => {
      const round = async (): Promise<void> => {
        for (let n = 0; n < times; n++) await work(bodies[n % bodies.length]!);
      };
      const best = Math.min(await seconds(round), await seconds(round), await seconds(round));
      return `${((best * 1e6) / times).toFixed(1)} µs`;
    };
    const ours = await microseconds(receiver("XMLReceive"), 30_000);
    return `${bodies[0]!.size} bytes in ${ours}; the reader alone ${await microseconds(read, 30_000)}; saxes ${await microseconds(saxes, 5_000)}`;
  },
  "envelope-small": () => envelope(records, 2),
  "envelope-2k": () => envelope(records / 10, 24),
  large: () =>
    once(
      "XMLReceive",
      generate('<?xml version="1.0"?><Sale xmlns="urn:shop">', GiB / 80, line, "<Region>EU</Region></Sale>"),
    ),
  "flat-file": () =>
    once(
      [{ flatFileDisassembler: { document: "Row.xsd" } }],
      generate("", records, (n) => `R,${n},Customer ${n},${region(n)},12.50\r\n`, ""),
    ),
  json: () => {
    const item = (n: number): string =>
      `${n > 0 ? "," : ""}{"id":${n},"name":"Customer ${n}","region":"${region(n)}","total":12.50}`;
    return once([{ jsonDisassembler: { split: "/" } }], generate("[", records, item, "]"));
  },
};

try {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases);
  if (names.length === 1) console.log(`${names[0]}: ${await cases[names[0]!]!()}`);
  else for (const name of names) spawnSync(process.execPath, [process.argv[1]!, name], { stdio: "inherit" });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
