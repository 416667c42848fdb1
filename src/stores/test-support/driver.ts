import { createIds, systemClock } from "../../base/index.ts";
import { BatchPlan } from "../../messagebox/batch-plan.ts";
import { Draft } from "../../messagebox/draft.ts";
import type { Claim, Publication, Session, Step, Store, Target } from "../../messagebox/index.ts";
import { bodyOf, Context } from "../../messages/index.ts";

export const newId = createIds(systemClock);

export function aMessage(text: string, ...targets: (string | Target)[]): Publication {
  return {
    id: newId(),
    service: "In",
    message: { context: new Context().promote("Text", text), parts: [{ name: "body", body: bodyOf(text) }] },
    targets: targets.map((target) => (typeof target === "string" ? { queue: target } : target)),
  };
}

export interface CommitOptions {
  readonly claims?: readonly Claim[];
  /** Lease new deliveries in the commit that makes them. */
  readonly handOver?: boolean;
  readonly now?: number;
  readonly version?: number;
  /** Changes the draft in ways that the batch did not lock for. */
  readonly afterLocks?: (draft: Draft) => void;
}

/** A session driven by hand: real steps and the real draft, with no dispatcher or timers. */
export class Driver {
  batchNumber = 0;
  readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  static async open(store: Store, name = "node") {
    return new Driver(await store.openSession(newId(), { name, hosts: [] }));
  }

  async commit(
    steps: readonly Step[],
    { claims = [], handOver = false, now = Date.now(), version = 0, afterLocks }: CommitOptions = {},
  ) {
    const plan = new BatchPlan({ version, match: () => [] });
    for (const step of steps) plan.add(step);
    let draft!: Draft;
    let repeats: (string | undefined)[] = [];
    const claimed = await this.session.commit(
      {
        locks: plan.locks,
        decide: (locked) => {
          draft = new Draft(locked, { now, newId, leaseFor: () => (handOver ? this.session.id : null) });
          repeats = plan.steps.map((step) => (draft.apply(step) as { repeatOf: string } | undefined)?.repeatOf);
          afterLocks?.(draft);
          return draft.changes(claims);
        },
      },
      { batchNumber: ++this.batchNumber, version },
    );
    return { claimed, repeats, handedOver: draft.handedOver };
  }

  publish(...publish: Publication[]) {
    return this.commit([{ publish }]);
  }

  async claim(queue: string, limit = 100, options?: CommitOptions) {
    const { claimed } = await this.commit([], { ...options, claims: [{ queue, limit }] });
    return claimed.map(({ delivery, message }) => ({ delivery, text: message.bytes.toString() }));
  }

  end(...leases: { delivery: NonNullable<Step["settle"]>["delivery"] }[]) {
    return this.commit(leases.map(({ delivery }) => ({ settle: { delivery, as: "ended" } })));
  }
}

export const textsOf = (claimed: readonly { text: string }[]) => claimed.map(({ text }) => text);

export async function sweepAll(store: Store, now = Date.now()) {
  while (await store.upkeep.sweep(now));
}

export async function purgeAll(store: Store, cutoff: number) {
  for (let after: string | undefined = ""; after !== undefined;) after = await store.upkeep.purge(cutoff, after);
}
