// Streams 1 GB of each shape through the reader, and reports the memory that it took:
//   node bench/run.mjs bench/xml/memory.ts [records|text|cdata|names]...
import { Token, XmlReader } from "../../src/xml/index.ts";
import { order, rounded } from "./measure.ts";

const totalBytes = 2 ** 30;
const records = order(800);
const prose = Buffer.from("Smörgås &amp; ] sill\r\n".repeat(2800));
const distinctNames = (count: number): Buffer =>
  Buffer.from(
    Array.from({ length: 500 }, (_, index) => `<n${count}_${index}>${"x".repeat(100)}</n${count}_${index}>`).join(""),
  );

const shapes: Record<string, readonly [open: string, chunk: (count: number) => Buffer, close: string]> = {
  records: ["<a>", () => records, "</a>"],
  text: ["<a>", () => prose, "</a>"],
  cdata: ["<a><![CDATA[", () => prose, "]]></a>"],
  names: ["<a>", distinctNames, "</a>"],
};

for (const shape of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(shapes)) {
  const [open, chunkOf, close] = shapes[shape];
  const reader = new XmlReader().write(Buffer.from(open));
  const start = performance.now();
  for (let count = 0, fed = 0; reader.next() !== Token.EndOfDocument;) {
    if (reader.token !== Token.NeedInput) continue;
    const chunk = Buffer.from(chunkOf(count++));
    if ((fed += chunk.length) < totalBytes) reader.write(chunk);
    else reader.finish(Buffer.from(close));
  }
  const seconds = rounded((performance.now() - start) / 1000);
  console.log(
    `${shape}: ${seconds} s, at most ${Math.round(process.resourceUsage().maxRSS / 1024)} MB resident so far`,
  );
}
