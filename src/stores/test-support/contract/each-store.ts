import { beforeEach, expect } from "vitest";
import type { Store } from "../../../messagebox/index.ts";
import { Driver } from "../driver.ts";

export const port = "send:Out";
export const ordered = (key: string) => ({ queue: port, key });
export const failure = { code: "test.failed", reason: "It failed." };
export const later = () => Date.now() + 60_000;

/** Gives an empty store. */
export type OpenStore = () => Promise<Store>;

/** Opens a store for each test of the suite, and afterwards checks that its books balance. */
export function withEachStore(open: OpenStore, use: (store: Store, node: Driver) => void): void {
  beforeEach(async () => {
    const store = await open();
    use(store, await Driver.open(store));
    return async () => {
      try {
        const { faults, opened, closed, held } = await store.reports.books();
        expect(faults).toEqual([]);
        expect(held.waiting + held.active + held.suspended).toBe(opened - closed);
      } finally {
        await store.close();
      }
    };
  });
}
