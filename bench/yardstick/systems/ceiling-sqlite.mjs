// The relay with group commit into SQLite (WAL, synchronous=FULL) on the main thread.
import { relay } from "../lib/relay.mjs";

export const workloads = ["route", "process"];
export const server = "file";

export async function main(setup) {
  const { openStore } = await import("../lib/sqlite-store.mjs");
  await relay(setup, openStore(setup.store));
}
