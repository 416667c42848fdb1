// Files of 2 KB through `waybill run`, beside a bare loop that reads, writes, syncs and deletes.
// node bench/paths/file-to-file.mjs [files] [rounds]
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { folderWith, median, serve, whole } from "../scale/harness.mjs";
import { order } from "../yardstick/lib/orders.mjs";
import { filesIn, secondsToWrite } from "./folders.mjs";

const [count = 20_000, rounds = 3] = process.argv.slice(2).map(Number);
const settleMs = 1_100;
const settings = `
name: files
receivePorts:
  In: { locations: { Folder: { adapter: file, folder: in } } }
sendPorts:
  Out: { filter: BTS.ReceivePortName == "In", adapter: file, folder: out }
`;

const movers = {
  "bare loop"(folder) {
    const startedAt = performance.now();
    for (const name of filesIn(join(folder, "in"))) {
      fs.writeFileSync(join(folder, "out", name), fs.readFileSync(join(folder, "in", name)), { flush: true });
      fs.unlinkSync(join(folder, "in", name));
    }
    return (performance.now() - startedAt) / 1000;
  },

  async Waybill(folder) {
    const server = await serve(folder);
    const seconds = await secondsToWrite(join(folder, "out"), count);
    await server.stop();
    return seconds;
  },
};

async function rateOf(move) {
  const orders = Array.from({ length: count }, (_, n) => [`in/order-${n}.xml`, order(n)]);
  const folder = folderWith({ "waybill.yaml": settings, ...Object.fromEntries(orders) });
  fs.mkdirSync(join(folder, "out"));
  await sleep(settleMs);
  const seconds = await move(folder);
  const [left, moved] = ["in", "out"].map((side) => filesIn(join(folder, side)).length);
  if (left !== 0 || moved !== count) throw new Error(`${moved} files were moved, and ${left} left.`);
  fs.rmSync(folder, { recursive: true });
  return count / seconds;
}

const rates = { "bare loop": [], Waybill: [] };
for (let round = 0; round < rounds; round++)
  for (const [name, move] of Object.entries(movers)) rates[name].push(await rateOf(move));
const [bare, ours] = Object.values(rates).map(median);
console.log(`FILE to FILE: Waybill ${whole(ours)}/s, bare loop ${whole(bare)}/s, ratio ${(ours / bare).toFixed(2)}`);
