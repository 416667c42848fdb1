import {
  decodeMessage,
  type Inbox,
  type InstanceProgress,
  type Lease,
  type Store,
  type Unread as StoredUnread,
} from "../messagebox/index.ts";

export interface Unread {
  readonly unread: readonly Lease[];
  /** The tail of the lane before they were read. */
  readonly tail: number;
  readonly hasMore: boolean;
}

const messagesPerStep = 64;

/** The messages that came in the commit that leased an instance, if they are all that it has. */
export function inboxAtHand({ inbox }: Lease): Unread | undefined {
  const isAtHand = inbox && inbox.unread.length <= messagesPerStep;
  return isAtHand ? { tail: inbox.tail, unread: inbox.unread, hasMore: false } : undefined;
}

/** Reads the messages to give to instances. Those that one commit has leased share one query. */
export class Inboxes {
  readonly #store: Store;
  #next: { readonly lanes: string[]; readonly read: Promise<ReadonlyMap<string, Inbox>> } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  async read({ delivery }: Lease): Promise<Unread> {
    const lane = delivery.lane!;
    // A lane is gone only if this node's work has been taken over, which its commit will find.
    const { tail = 0, pending = 0, unread = [] } = (await this.#join(lane)).get(lane) ?? {};
    const hasMore = pending - 1 > messagesPerStep;
    const rows = hasMore ? await this.#readSome(lane, delivery.progress!.instance!) : unread;
    const { bodies } = this.#store;
    return {
      tail,
      hasMore,
      unread: rows.map((row) => ({ delivery: row.delivery, message: decodeMessage(row.message, bodies) })),
    };
  }

  #join(lane: string): Promise<ReadonlyMap<string, Inbox>> {
    if (!this.#next) {
      const lanes: string[] = [];
      const read = Promise.resolve().then(() => {
        this.#next = undefined;
        return this.#store.reports.inboxes(lanes, messagesPerStep);
      });
      this.#next = { lanes, read };
    }
    this.#next.lanes.push(lane);
    return this.#next.read;
  }

  /** The oldest of a long backlog, and of those that it waits for, so that a step costs the same however many there are. */
  async #readSome(lane: string, { waitsFor = [], held }: InstanceProgress): Promise<StoredUnread[]> {
    const { reports } = this.#store;
    const oldest = await reports.inbox(lane, messagesPerStep);
    const rows = new Map(oldest.map((row) => [row.delivery.position!, row]));
    for (const key of new Set([...waitsFor, ...(held?.keys ?? [])])) {
      if (!held && oldest.some(({ delivery }) => delivery.progress!.arrival!.keys.includes(key))) continue;
      // An atomic scope that has taken many gets as many again, so that a backlog costs it few steps.
      const more = await reports.inbox(lane, messagesPerStep + 2 * (held?.count ?? 0), key);
      for (const row of more) rows.set(row.delivery.position!, row);
    }
    return [...rows].sort(([a], [b]) => a - b).map(([, row]) => row);
  }
}
