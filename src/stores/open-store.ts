import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { WaybillError } from "../base/index.ts";
import type { Store } from "../messagebox/index.ts";
import { isPostgresAddress, sqlitePath } from "./address.ts";
import { directLink, threadLink } from "./sqlite/link.ts";
import { sqliteStore } from "./sqlite/sqlite-store.ts";

/** `serve` and `deploy` create a store that is not there; `inspect` refuses to; `preview` makes do with an empty one in memory. */
export type StorePurpose = "serve" | "deploy" | "inspect" | "preview";

/** `address` is a `postgres://` URL, or the path of an SQLite file. */
export async function openStore(address: string, purpose: StorePurpose): Promise<Store> {
  if (purpose === "preview") {
    return openStore(address, "inspect").catch((error: unknown) => {
      if (error instanceof WaybillError && error.code === "store.missing") return openMemoryStore(Date.now);
      throw error;
    });
  }
  const mayCreate = purpose !== "inspect";
  if (isPostgresAddress(address))
    return (await import("./postgres/postgres-store.ts")).postgresStore(address, mayCreate);
  const path = await sqlitePath(address, mayCreate);
  // It holds bodies. SQLite would make it, and the files beside it, readable by all.
  if (!existsSync(path)) await writeFile(path, "", { flag: "a", mode: 0o600 });
  return sqliteStore(path, purpose === "serve" ? threadLink(path) : await directLink(path));
}

/** It is lost when it is closed, and takes its time from `now`. */
export async function openMemoryStore(now: () => number): Promise<Store> {
  return sqliteStore(":memory:", await directLink(":memory:", now));
}
