import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Store } from "../messagebox/index.ts";
import { isPostgresAddress, sqlitePath } from "./address.ts";
import { directLink, threadLink } from "./sqlite/link.ts";
import { sqliteStore } from "./sqlite/sqlite-store.ts";

/** `serve` and `deploy` create a store that is not there; `inspect` refuses to. */
export type StorePurpose = "serve" | "deploy" | "inspect";

/** `address` is a `postgres://` URL, or the path of an SQLite file. */
export async function openStore(address: string, purpose: StorePurpose): Promise<Store> {
  const mayCreate = purpose !== "inspect";
  if (isPostgresAddress(address))
    return (await import("./postgres/postgres-store.ts")).postgresStore(address, mayCreate);
  const path = await sqlitePath(address, mayCreate);
  // It holds bodies. SQLite would make it, and the files beside it, readable by all.
  if (!existsSync(path)) await writeFile(path, "", { flag: "a", mode: 0o600 });
  return sqliteStore(path, purpose === "serve" ? threadLink(path) : await directLink(path));
}

/** For tests: it is lost when it is closed, and takes its time from `now`. */
export async function openMemoryStore(now: () => number): Promise<Store> {
  return sqliteStore(":memory:", await directLink(":memory:", now));
}
