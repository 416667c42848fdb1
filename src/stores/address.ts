import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { WaybillError } from "../base/index.ts";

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

/** The full path of an SQLite store, in a folder that exists. */
export async function sqlitePath(address: string, mayCreate: boolean): Promise<string> {
  const path = resolve(address);
  if (!mayCreate && !existsSync(path)) {
    throw new WaybillError("store.missing", {
      message: `There is no store at ${path}.`,
      hint: "Run this in the folder where the server was started, or name its store with --store.",
    });
  }
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  return path;
}
