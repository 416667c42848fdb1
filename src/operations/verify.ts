import type { Books, Store } from "../messagebox/index.ts";

export interface Verification extends Omit<Books, "faults"> {
  /** Empty if every accepted message is accounted for. */
  readonly discrepancies: readonly string[];
}

/** Checks that nothing has vanished. It is safe beside running nodes. */
export async function verify(store: Store): Promise<Verification> {
  const { faults, ...books } = await store.reports.books();
  const discrepancies = faults.map(({ rule, count, example }) => `Broken ${count} times, as by ${example}: ${rule}.`);
  const held = books.held.waiting + books.held.active + books.held.suspended;
  const expected = books.opened - books.closed;
  if (held !== expected) {
    discrepancies.unshift(
      `${books.opened} deliveries were begun and ${books.closed} ended, so ${expected} should remain, but ${held} do.`,
    );
  }
  return { ...books, discrepancies };
}
