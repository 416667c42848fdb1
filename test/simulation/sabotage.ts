import { hasCode } from "../../src/base/index.ts";
import type { Session, Store } from "../../src/messagebox/index.ts";

/** Each takes one rule out of the protocol. The simulation must notice, or it proves nothing. */
export const sabotages = {
  "a stale owner cannot commit": (session, store) => ({
    ...session,
    commit: (batch, turn) =>
      session.commit(batch, turn).catch(async (error: unknown) => {
        if (!hasCode(error, "store.fenced")) throw error;
        await store.commit(batch);
        return [];
      }),
  }),
  "a receipt is read in the commit": (session) => ({
    ...session,
    commit: ({ locks, decide }, turn) =>
      session.commit(
        { locks, decide: (locked) => decide({ ...locked, keys: locked.keys.filter((key) => key.expiresAt === null) }) },
        turn,
      ),
  }),
  "nothing is acknowledged until its outcome is known": (session) => ({
    ...session,
    settle: async (batchNumber) => (await session.settle(batchNumber)) ?? [],
  }),
  "an ordering key is read under its lock": (session) => ({
    ...session,
    commit: ({ locks, decide }, turn) =>
      session.commit(
        { locks, decide: (locked) => decide({ ...locked, keys: locked.keys.filter((key) => key.expiresAt !== null) }) },
        turn,
      ),
  }),
} satisfies Record<string, (session: Session, store: Store) => Session>;

export type Rule = keyof typeof sabotages;

export function without(rule: Rule, store: Store): Store {
  return { ...store, openSession: async (id, node) => sabotages[rule](await store.openSession(id, node), store) };
}
