import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { WaybillError } from "../base/index.ts";
import type { Store } from "../messagebox/index.ts";
import { directLink, threadLink } from "./sqlite/link.ts";
import { sqliteStore } from "./sqlite/sqlite-store.ts";

/** `serve` and `deploy` create a store that is not there; `inspect` refuses to. */
export type StorePurpose = "serve" | "deploy" | "inspect";

/** `address` is the path of an SQLite file. */
export async function openStore(address: string, purpose: StorePurpose): Promise<Store> {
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
