import { z } from "zod";
import { audiences } from "../../access/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { defineOperation } from "../operation.ts";

const verification = z.object({
  opened: z.int().describe("Deliveries ever made."),
  closed: z.int().describe("Deliveries ever ended."),
  held: z.object({ waiting: z.int(), active: z.int(), suspended: z.int() }),
  trackingEvents: z.int(),
  storeBytes: z.int(),
  discrepancies: z.array(z.string()).describe("Empty if every accepted message is accounted for."),
});

export type Verification = z.output<typeof verification>;

export const verifyStore = defineOperation({
  name: "store.verify",
  summary: "Check that every accepted message is accounted for.",
  route: "GET /store/verification",
  roles: audiences.operators,
  input: z.object({}),
  output: verification,
  audit: false,
  run: (_input, { store }) => verify(store),
});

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
