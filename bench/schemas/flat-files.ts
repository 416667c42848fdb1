// Flat file to XML beside csv-parse on the same CSV: node bench/run.mjs bench/schemas/flat-files.ts [records]
import { parse } from "csv-parse";
import { parse as parseSync } from "csv-parse/sync";
import { defaultLimits as limits, KiB, MiB } from "../../src/base/index.ts";
import { readFlatFile, writeFlatFile, type FlatFile } from "../../src/schemas/index.ts";
import {
  by,
  chunked,
  field,
  layout,
  lines,
  many,
  positional,
  quoted,
  record,
} from "../../src/schemas/test-support/flat-files.ts";

const records = Number(process.argv[2] ?? 100_000);
const rounds = 3;

const plain = (row: number): string[] => [
  `${100_000 + row}`,
  `SKU-${row % 977}`,
  "Hex bolt M8 zinc",
  `${row % 50}`,
  `${row % 900}.25`,
  "2024-05-17",
  "EU",
  "",
];
const international = (row: number): string[] => [
  `${row}`,
  '"Malmö, Skåne"',
  `"Rör 3/4"" & mutter ${row % 31}"`,
  `"${row % 900},25"`,
  "Größe",
];
const wide = (row: number): string[] => Array.from({ length: 60 }, (_, column) => `${(row * column) % 1_000}`);

function delimited(cells: (row: number) => string[], count: number, root = many): { file: FlatFile; bytes: Buffer } {
  const columns = cells(0).map((_, index) => field(`Column${index}`, cells === international ? quoted : {}));
  const text = Array.from({ length: count }, (_, row) => `${cells(row).join(",")}\r\n`).join("");
  return {
    file: layout(record("File", lines, record("Row", { ...by(","), ...root }, columns))),
    bytes: Buffer.from(text),
  };
}

/** The best of a few rounds, in milliseconds of CPU time. */
async function timed(work: () => unknown): Promise<number> {
  let best = Infinity;
  for (let round = 0; round < rounds; round++) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    best = Math.min(best, (user + system) / 1_000);
  }
  return best;
}

async function toXml(document: FlatFile, chunks: Buffer[], split: boolean, keep?: Buffer[]): Promise<void> {
  for await (const pieces of readFlatFile(chunks, { document, split, limits })) {
    if (keep) for (const piece of pieces) if (piece.role === "document") keep.push(piece.xml);
  }
}

function toArrays(chunks: Buffer[]): Promise<void> {
  if (chunks.length === 1) return Promise.resolve(void parseSync(chunks[0]!));
  return new Promise((resolve, reject) => {
    const parser = parse().on("end", resolve).on("error", reject).resume();
    for (const chunk of chunks) parser.write(chunk);
    parser.end();
  });
}

const results: Record<string, unknown> = {};
const rate = (bytes: number, ms: number): number => Math.round((bytes / MiB / ms) * 10_000) / 10;

async function compare(
  name: string,
  { file, bytes }: { file: FlatFile; bytes: Buffer },
  split = false,
  times = 1,
): Promise<void> {
  const chunks = chunked(bytes, 64 * KiB);
  const repeated = (work: () => Promise<void>) => async (): Promise<void> => {
    for (let time = 0; time < times; time++) await work();
  };
  const ours = await timed(repeated(() => toXml(file, chunks, split)));
  const theirs = await timed(repeated(() => toArrays(chunks)));
  const size = bytes.length * times;
  results[name] = {
    "Waybill MB/s": rate(size, ours),
    "csv-parse MB/s": rate(size, theirs),
    ratio: Math.round((theirs / ours) * 10) / 10,
  };
}

const usual = delimited(plain, records);
await compare("one document", usual);
await compare("a document for each record", delimited(plain, records, { maxOccurs: "1" }), true);
await compare("quotes and accents", delimited(international, records));
await compare("60 short columns", delimited(wide, records / 5));
await compare("files of 2 KB", delimited(plain, 35), false, records / 50);

const widths = [8, 10, 20, 4, 9, 10, 3, 2];
const fixed = layout(
  record(
    "File",
    lines,
    record(
      "Row",
      { ...positional, ...many },
      widths.map((width, index) => field(`Column${index}`, { pos_length: width })),
    ),
  ),
);
const fixedBytes = Buffer.from(
  Array.from(
    { length: records },
    (_, row) =>
      `${plain(row)
        .map((cell, index) => cell.padEnd(widths[index]!))
        .join("")}\r\n`,
  ).join(""),
);
results["positional"] = {
  "Waybill MB/s": rate(fixedBytes.length, await timed(() => toXml(fixed, chunked(fixedBytes, 64 * KiB), false))),
};

const xml: Buffer[] = [];
await toXml(usual.file, [usual.bytes], false, xml);
const writing = await timed(async () => {
  const chunks = writeFlatFile(usual.file, xml, { limits });
  while (!(await chunks.next()).done);
});
results["writing"] = { "Waybill MB/s": rate(usual.bytes.length, writing) };
console.table(results);
