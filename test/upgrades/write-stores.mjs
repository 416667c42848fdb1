// Writes this version's stores, with work left unfinished, to fixtures/<version>/: node test/upgrades/write-stores.mjs
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { HOST, listen } from "../../bench/yardstick/lib/http.mjs";
import { killAll, start } from "../../bench/yardstick/lib/processes.mjs";
import * as servers from "../../bench/yardstick/lib/servers.mjs";
import { billingToken, environment, order, orderIds } from "./shop.mjs";

const here = import.meta.dirname;
const checkout = resolve(here, "../..");
const { version } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
const run = promisify(execFile);

/** Runs the application against a partner that is down, and stops it with everything waiting or suspended. */
async function fill(store) {
  const partner = await listen(0, (_path, _body, reply) => reply(500));
  const env = { ...process.env, ...environment(`http://${HOST}:${partner.port}`) };
  const call = (...words) => [
    "--import",
    join(here, "nobody.mjs"),
    join(checkout, "dist/cli.js"),
    ...words,
    "--store",
    store,
  ];
  async function waybill(words, input) {
    const running = run(process.execPath, call(...words), { env });
    running.child.stdin.end(input);
    return (await running).stdout;
  }
  await waybill(["secrets", "set", "billing"], billingToken);
  await waybill(["deploy", join(here, "application"), "--base-folder", "/"]);

  const node = start(process.execPath, call("host", "--port", "0", "--admin-port", "0"), { env });
  await node.until(({ stdout }) => /^ready/m.test(stdout));
  for (const id of orderIds) {
    const url = `${node.stdout.split(" ")[1]}/orders`;
    const { status } = await fetch(url, { method: "POST", body: order(id), headers: { "Idempotency-Key": id } });
    assert.equal(status, 202);
  }
  const unfinished = async () => JSON.parse(await waybill(["instances", "list", "--json"]));
  const isAtRest = (list) =>
    list.length === 9 &&
    list.every(({ status, reason }) => status !== "active" && reason && !reason.includes("not read"));
  for (let tries = 0; tries < 20 && !isAtRest(await unfinished()); tries++) await sleep(100);
  await Promise.all([node.stop(), partner.close()]);
  const left = await unfinished();
  assert(isAtRest(left), JSON.stringify(left, undefined, 2));
  assert(
    !left.some(({ service }) => service === "Shipments"),
    "The timer fired too soon. Try again on a quieter machine.",
  );
}

async function sqliteStore(folder) {
  const { store } = await servers.file(folder);
  await fill(store);
  // Free pages would keep what has been deleted.
  const database = new Sqlite(store).exec("VACUUM");
  database.close();
  return readFileSync(store);
}

async function postgresStore(folder) {
  const server = await servers.postgres(folder);
  await fill(server.store);
  const { stdout } = await run("pg_dump", ["--no-owner", "--no-privileges", "--inserts", server.store]);
  await server.stop();
  // Without its comments and psql's own commands.
  return Buffer.from(stdout.replace(/^(--|\\(un)?restrict ).*\n/gm, "").replace(/\n{3,}/g, "\n\n"));
}

/** PostgreSQL's dump has bytes in hex. */
function assertTellsNothingOfThisMachine(bytes, folder) {
  const text = bytes
    .toString("latin1")
    .replace(/\\x([\da-f]+)/g, (_, hex) => Buffer.from(hex, "hex").toString("latin1"));
  for (const word of [checkout, folder, `${hostname()}:`, billingToken])
    assert(!text.includes(word), `A store holds ${word}`);
}

const folder = mkdtempSync(join(tmpdir(), "waybill-stores-"));
// PostgreSQL may run as another user.
chmodSync(folder, 0o711);
process.on("exit", () => {
  killAll();
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});

const [file, dump] = await Promise.all([sqliteStore(folder), postgresStore(folder)]);
for (const bytes of [file, dump]) assertTellsNothingOfThisMachine(bytes, folder);
const target = join(here, "fixtures", version);
mkdirSync(target, { recursive: true });
writeFileSync(join(target, "store.db.gz"), gzipSync(file));
writeFileSync(join(target, "store.sql"), dump);
console.log(`Wrote ${target}`);
