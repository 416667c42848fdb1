import { readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { openStore } from "../open-store.ts";
import { aMessage, Driver, textsOf } from "../test-support/driver.ts";
import { storeContract } from "../test-support/store-contract.ts";
import { SqliteConnection } from "./connection.ts";

const aPath = () => join(scratchFolder(), "store.db");

describe("the contract", () => {
  storeContract(() => openStore(aPath(), "serve"));
});

test("every commit is synced, to a write-ahead log", () => {
  const connection = new SqliteConnection(aPath());
  expect(connection.query("SELECT * FROM pragma_synchronous, pragma_journal_mode", [])).toEqual([
    { synchronous: 2, journal_mode: "wal" },
  ]);
  connection.close();
});

test("only its owner may read a new store", async () => {
  const path = aPath();
  const store = await openStore(path, "serve");
  expect([path, `${path}-wal`].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
  await store.close();
});

test("a second server is refused, and the next one takes over the work of the last", async () => {
  const path = aPath();
  const first = await openStore(path, "serve");
  await first.admitServer();
  await (await Driver.open(first)).commit([{ publish: [aMessage("a", "send:Out")] }], { handOver: true });

  const second = await openStore(path, "serve");
  await expect(second.admitServer()).rejects.toMatchObject({
    code: "store.in-use",
    hint: expect.stringContaining("--store"),
  });
  await first.close();
  await second.admitServer();
  expect(textsOf(await (await Driver.open(second)).claim("send:Out"))).toEqual(["a"]);
  await second.close();
});

test("a second server is refused through a link to the store too, by one lock file", async () => {
  const [path, link] = [aPath(), aPath()];
  const first = await openStore(path, "serve");
  onTestFinished(() => first.close());
  await first.admitServer();
  symlinkSync(path, link);
  const second = await openStore(link, "serve");
  onTestFinished(() => second.close());
  await expect(second.admitServer()).rejects.toMatchObject({ code: "store.in-use" });
  expect(readdirSync(dirname(path)).filter((name) => name.includes("lock"))).toEqual(["store.db-lock"]);
});

test("a store of a newer format is refused, with the remedy", async () => {
  const path = aPath();
  await (await openStore(path, "deploy")).close();
  new Sqlite(path).exec("PRAGMA user_version = 999").close();
  await expect(openStore(path, "serve")).rejects.toMatchObject({
    code: "store.too-new",
    hint: expect.stringContaining("Upgrade"),
  });
});

test("a file that is not a store is refused and left as it is", async () => {
  const [foreign, text] = [aPath(), aPath()];
  new Sqlite(foreign).exec("CREATE TABLE other (id)").close();
  writeFileSync(text, "name: orders\n".repeat(100));
  await expect(openStore(foreign, "serve")).rejects.toMatchObject({ code: "store.foreign" });
  await expect(openStore(text, "serve")).rejects.toMatchObject({ hint: expect.stringContaining("--store") });
  await expect(openStore(aPath(), "inspect")).rejects.toMatchObject({ code: "store.missing" });
  expect(new Sqlite(foreign).pragma("journal_mode", { simple: true })).toBe("delete");
});
