import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { WaybillError } from "../base/index.ts";
import type { Store } from "../messagebox/index.ts";
import { directLink, threadLink } from "./sqlite/link.ts";
import { sqliteStore } from "./sqlite/sqlite-store.ts";

/** `serve` and `deploy` create a store that is not there; `inspect` refuses to. */
export type StorePurpose = "serve" | "deploy" | "inspect";

/** `address` is a `postgres://` URL, or the path of an SQLite file. */
export async function openStore(address: string, purpose: StorePurpose): Promise<Store> {
  if (isPostgresAddress(address)) {
    const { postgresStore } = await import("./postgres/postgres-store.ts");
    return postgresStore(address, purpose !== "inspect");
  }
  const path = resolve(address);
  if (purpose === "inspect" && !existsSync(path)) {
    throw new WaybillError("store.missing", {
      message: `There is no store at ${path}.`,
      hint: "Run this in the folder where the server was started, or name its store with --store.",
    });
  }
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  return sqliteStore(path, purpose === "serve" ? threadLink(path) : await directLink(path));
}

/** Refuses any other kind of connection string, which as the name of a file would show its password. */
export function isPostgresAddress(address: string): boolean {
  if (/^postgres(ql)?:\/\//i.test(address)) return true;
  if (!/^\W*[a-z][a-z\d+]+:|:\/\/|:[^/\\]*@|\b(host|server|password)\s*=/i.test(address)) return false;
  throw new WaybillError("store.bad-address", {
    message: "The store's address is neither a file nor a PostgreSQL URL.",
    hint: "Write a path, or postgres://user:password@host:5432/database.",
    blame: "usage",
  });
}
