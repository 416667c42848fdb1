// One flat file in, a map for each record, an orchestration with rules and BAM, and a file out for each.
// node bench/paths/whole-path.mjs [records...]
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { filesOf, folderWith, serve, whole } from "../scale/harness.mjs";
import { filesIn, secondsToWrite } from "./folders.mjs";

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [5_000, 50_000];
const rowOf = (n) => `${n},Customer ${n % 311},${(n * 37) % 1_000},A note on order ${n}\r\n`;

for (const count of sizes) {
  const rows = Array.from({ length: count }, (_, n) => rowOf(n));
  const folder = folderWith({ ...filesOf("whole-path"), "orders.next": rows.join("") });
  const server = await serve(folder);
  renameSync(join(folder, "orders.next"), join(folder, "in", "orders.csv"));
  const out = join(folder, "out");
  const seconds = await secondsToWrite(out, count);
  await server.stop();
  const brief = filesIn(out).filter((name) => readFileSync(join(out, name), "utf8").includes(">brief<")).length;
  const small = rows.filter((row) => Number(row.split(",")[2]) < 100).length;
  if (brief !== small) throw new Error(`The rules changed ${brief} orders, and should have changed ${small}.`);
  const rate = `${whole(count / seconds)}/s`;
  console.log(`${whole(count)} records in ${seconds.toFixed(1)} s (${rate}); ${server.peakMegabytes()} MB at the most`);
}
