#!/usr/bin/env node
// The parts on their own: fsync, saxes, and whichever SQLite bindings are installed. Medians of five.
import { closeSync, fdatasyncSync, fsyncSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "./lib/front.mjs";
import { order } from "./lib/orders.mjs";

const dir = mkdtempSync(join(tmpdir(), "yardstick-"));
process.on("exit", () => rmSync(dir, { recursive: true }));
const orders = Array.from({ length: 64 }, (_, n) => Buffer.from(order(n)).toString());

function measure(label, unitsPerStep, step) {
  const rates = Array.from({ length: 5 }, () => {
    const start = performance.now();
    let steps = 0;
    while (performance.now() - start < 400) step(steps++);
    return Math.round((steps * unitsPerStep * 1000) / (performance.now() - start));
  }).sort((a, b) => a - b);
  console.log(`${label}: ${rates[2]}/s (${rates[0]}-${rates[4]})`);
}

const fd = openSync(join(dir, "log"), "w");
measure("append 2 KB + fsync", 1, () => (writeSync(fd, orders[0]), fsyncSync(fd)));
measure("overwrite 2 KB + fdatasync", 1, (n) => (writeSync(fd, orders[0], (n % 256) * 2048), fdatasyncSync(fd)));
closeSync(fd);
measure("saxes, orders", 1, (n) => parse(orders[n % 64]));

for (const name of ["better-sqlite3", "libsql", "@photostructure/sqlite"]) {
  const binding = await import(name).catch(() => console.log(`${name}: not installed`));
  if (!binding) continue;
  for (const pageSize of [4096, 16384]) {
    const db = new (binding.DatabaseSync ?? binding.default)(join(dir, `${name.replace("/", "-")}-${pageSize}.db`));
    db.exec(
      `pragma page_size = ${pageSize}; pragma journal_mode = wal; pragma synchronous = full; create table work (path text, body text)`,
    );
    const { version } = db.prepare("select sqlite_version() as version").get();
    const insert = db.prepare("insert into work values (?, ?)");
    measure(`${name} (SQLite ${version}, ${pageSize}-byte pages), 2 KB rows at 64 a commit`, 64, () => {
      db.exec("begin");
      for (const body of orders) insert.run("/eu", body);
      db.exec("commit");
    });
    db.close();
  }
}
