import { Option } from "commander";
import type { Store } from "../messagebox/index.ts";
import type { StorePurpose } from "../stores/index.ts";

export interface StoreOptions {
  readonly store?: string;
}

const defaultStore = ".waybill/store.db";

export function storeOption(): Option {
  return new Option(
    "--store <file or URL>",
    `an SQLite file or a postgres:// URL (default: $WAYBILL_STORE, or ${defaultStore})`,
  );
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
