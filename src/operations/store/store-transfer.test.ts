import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { MiB } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { decodeMessage, Staging } from "../../messagebox/index.ts";
import { bodyOf, Context, mainBody, readBody } from "../../messages/index.ts";
import { openStore } from "../../stores/index.ts";
import { aMessage, Driver, newId, sweepAll, textsOf } from "../../stores/test-support/driver.ts";
import { describeOnPostgres } from "../../stores/test-support/postgres-server.ts";
import { tables } from "../../stores/transfer/tables.ts";
import { backUpStore, copyStore, restoreStore } from "./store-transfer.ts";

const quietly = () => {};
const aFile = (name = "store.db") => join(scratchFolder(), name);
const large = Buffer.alloc(5.5 * MiB, "0123456789a");
const version = 1;
const receipt = { key: "r", keepMs: 3_600_000, messageId: "first", service: "In" };

async function open(address: string) {
  const store = await openStore(address, "deploy");
  onTestFinished(() => store.close());
  return { store, node: await Driver.open(store) };
}

/** A store with some of everything, and a node still at work on it. */
async function fill(address: string) {
  const { store, node } = await open(address);
  await store.deployments.storeBundle("h", new Map([["a.yaml", Buffer.from("a")]]));
  await store.deployments.deploy({ version: 1, hash: "h", manifest: "{}", note: "{}" }, () => {});
  const parts = [{ name: "body", body: bodyOf(large) }];
  const message = await new Staging(store.bodies, node.session.id, newId).stage({ context: new Context(), parts });
  const kept = { ...aMessage("kept", "send:Ended"), keep: true };
  const publish = [
    kept,
    { ...aMessage("", "send:Large"), message },
    aMessage("ended", "send:Ended", "send:Ended"),
    aMessage("failed", { queue: "send:Out", failure: { code: "test.failed", reason: "It's “failed”." } }),
    ...["1", "2", "3"].map((text) => aMessage(text, { queue: "send:Ordered", key: "k" })),
    ...Array.from({ length: 600 }, (_, at) => aMessage(String(at), "send:Out")),
  ];
  const events = (["received", "published", "sent"] as const).map((kind) => ({
    messageId: kept.id,
    kind,
    service: "In",
  }));
  await node.commit([{ publish, receipt, events }], { version });
  const ended = await node.claim("send:Ended", 3, { version });
  await node.commit(
    ended.map(({ delivery }) => ({ settle: { delivery, as: "ended" } })),
    { version },
  );
  await node.claim("send:Ordered", 1, { version });
  return { store, node, keptId: kept.id };
}

async function expectIntact(address: string, keptId: string) {
  const { store, node } = await open(address);
  await sweepAll(store);
  const held = { waiting: 604, active: 0, suspended: 1 };
  expect(await store.reports.books()).toMatchObject({ opened: 608, closed: 3, held, faults: [] });
  expect(await store.deployments.files("h")).toEqual(new Map([["a.yaml", Buffer.from("a")]]));
  expect(await store.reports.deliveries({ status: "suspended", limit: 9 })).toMatchObject([
    { reason: "It's “failed”." },
  ]);
  expect(String((await store.reports.message(keptId))!.bytes)).toBe("kept");

  const [{ at }] = await store.reports.events(keptId);
  expect((await node.commit([{ receipt }], { version, now: at })).repeats).toEqual(["first"]);
  await node.commit([{ events: [{ messageId: keptId, kind: "resumed", service: "In" }] }], { version, now: at });
  expect((await store.reports.events(keptId)).map(({ kind }) => kind)).toEqual([
    "received",
    "published",
    "sent",
    "resumed",
  ]);

  expect(await node.claim("send:Ordered", 9, { version })).toMatchObject([
    { text: "1", delivery: { interruptions: 1 } },
  ]);
  expect(textsOf(await node.claim("send:Out", 999, { version }))).toEqual(
    Array.from({ length: 600 }, (_, n) => String(n)),
  );
  const { claimed } = await node.commit([], { version, claims: [{ queue: "send:Large", limit: 1 }] });
  expect((await readBody(mainBody(decodeMessage(claimed[0].message, store.bodies)), Infinity)).equals(large)).toBe(
    true,
  );
}

function backups(newAddress: () => Promise<string>) {
  test("a backup is of one moment, though a node commits all the while, and restores whole", async () => {
    const [address, file, restored] = [await newAddress(), aFile("backup.db"), await newAddress()];
    const { node, keptId } = await fill(address);
    const commits: Promise<unknown>[] = [];
    const result = await backUpStore(address, file, () => {
      commits.push(
        Promise.resolve(commits.at(-1)).then(() =>
          node.commit([{ publish: [aMessage("late", "send:Out")] }], { version }),
        ),
      );
    });
    expect((await Promise.all(commits)).length).toBeGreaterThan(10);
    expect(result).toMatchObject({ to: file, deliveries: 605, deployments: 1 });
    expect([readdirSync(join(file, "..")), statSync(file).mode & 0o777]).toEqual([["backup.db"], 0o600]);

    const before = readFileSync(file);
    await restoreStore(file, restored, quietly);
    expect(readFileSync(file).equals(before)).toBe(true);
    await expectIntact(restored, keptId);
  });

  test("neither a backup nor a restore overwrites", async () => {
    const [address, file] = [await newAddress(), aFile()];
    await fill(address);
    await backUpStore(address, file, quietly);
    await expect(backUpStore(address, file, quietly)).rejects.toMatchObject({ code: "backup.exists" });
    await expect(restoreStore(file, address, quietly)).rejects.toMatchObject({ code: "store.not-empty" });
  });

  test("a copy that fails halfway leaves the store empty, to be tried again", async () => {
    const [from, to] = [aFile(), await newAddress()];
    const { keptId } = await fill(from);
    let copied = 0;
    const failHalfway = (rows: number, total: number) => {
      if ((copied += rows) > total / 2) throw new Error("halfway");
    };
    await expect(copyStore(from, to, failHalfway)).rejects.toThrow("halfway");
    await copyStore(from, to, quietly);
    await expectIntact(to, keptId);
  });

  test("a store is not copied from under a running server", async () => {
    const from = await newAddress();
    await (await fill(from)).store.admitServer();
    await expect(copyStore(from, aFile(), quietly)).rejects.toMatchObject({
      code: "store.in-use",
      hint: expect.stringContaining("store backup"),
    });
  });
}

describe("on SQLite", () => backups(async () => aFile()));
describeOnPostgres("on PostgreSQL", (server) => backups(async () => server.url(await server.newDatabase())));

test("a file that is not a whole backup is refused by its name", async () => {
  const [address, cut, empty, text] = [aFile(), aFile(), aFile(), aFile()];
  await fill(address);
  await backUpStore(address, cut, quietly);
  truncateSync(cut, 1 * MiB);
  writeFileSync(empty, "");
  writeFileSync(text, "name: orders\n".repeat(100));
  for (const file of [cut, empty, text, address, aFile()]) {
    await expect(restoreStore(file, aFile(), quietly)).rejects.toMatchObject({
      code: expect.stringMatching(/^backup\./),
      message: expect.stringContaining(file),
    });
  }
});

test("every column of the store is copied, but for those that end with a session or are built again", async () => {
  const address = aFile();
  await open(address);
  const database = new Sqlite(address);
  const columns = database
    .prepare("SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'")
    .pluck()
    .all() as string[];
  database.close();
  const copied = new Set(tables.flatMap((table) => table.columns.map((column) => `${table.name}.${column}`)));
  const left = columns.filter(
    (column) =>
      !copied.has(column) &&
      !/^(trials|trial_verdicts|login_guesses|node_reports|heartbeats|roles|books|tracking_segments|tracking_terms|bam_objects)\./.test(
        column,
      ),
  );
  expect(left).toEqual(["deliveries.claimed_in", "sessions.batch"]);
});
