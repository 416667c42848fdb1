import { InvalidArgumentError, Option, type Command } from "commander";
import type { Store } from "../messagebox/index.ts";
import type { StorePurpose } from "../stores/index.ts";

export interface StoreOptions {
  readonly store?: string;
}

/** What a command administers: a store, or a running node. */
export interface TargetOptions extends StoreOptions {
  readonly url?: string;
  readonly token?: string;
}

const defaultStore = ".waybill/store.db";

export function storeOption(): Option {
  return new Option(
    "--store <file or URL>",
    `an SQLite file or a postgres:// URL (default: $WAYBILL_STORE, or ${defaultStore})`,
  );
}

/** Adds the options that `call` reads. */
export function withTarget(command: Command): Command {
  return command
    .addOption(storeOption())
    .addOption(
      new Option("--url <url>", "act through the API of a running node, not on a store")
        .argParser(nodeAddress)
        .conflicts("store"),
    )
    .addOption(new Option("--token <token>", "the API token for --url").env("WAYBILL_TOKEN"));
}

export function nodeAddress(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError("Give an address such as https://waybill.example.com:7441.");
}

export function storeAddress({ store }: StoreOptions): string {
  return store ?? (process.env.WAYBILL_STORE || defaultStore);
}

export async function withStore<T>(
  options: StoreOptions,
  purpose: StorePurpose,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const { openStore } = await import("../stores/index.ts");
  const store = await openStore(storeAddress(options), purpose);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
