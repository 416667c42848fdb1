import { decodeMessage, type Inbox, type Lease, type Store, type Unread as StoredUnread } from "../messagebox/index.ts";

export interface Unread {
  readonly unread: readonly Lease[];
  /** The tail of the lane before they were read. */
  readonly tail: number;
  readonly hasMore: boolean;
}

const messagesPerStep = 64;

/** Reads the messages to give to instances. Those that one commit has leased share one query. */
export class Inboxes {
  readonly #store: Store;
  #next: { readonly lanes: string[]; readonly read: Promise<ReadonlyMap<string, Inbox>> } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  async read({ delivery, inbox }: Lease): Promise<Unread> {
    if (inbox && inbox.unread.length <= messagesPerStep)
      return { tail: inbox.tail, unread: inbox.unread, hasMore: false };
    const lane = delivery.lane!;
    // A lane is gone only if this node's work has been taken over, which its commit will find.
    const { tail = 0, pending = 0, unread = [] } = (await this.#join(lane)).get(lane) ?? {};
    const hasMore = pending - 1 > messagesPerStep;
    const rows = hasMore ? await this.#readSome(lane, delivery.progress!.instance!.waitsFor ?? []) : unread;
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
  async #readSome(lane: string, waitsFor: readonly string[]): Promise<StoredUnread[]> {
    const { reports } = this.#store;
    const oldest = await reports.inbox(lane, messagesPerStep);
    const rows = [...oldest];
    for (const key of waitsFor) {
      const isAmongOldest = oldest.some(({ delivery }) => delivery.progress!.arrival!.keys.includes(key));
      if (!isAmongOldest) rows.push(...(await reports.inbox(lane, messagesPerStep, key)));
    }
    return rows.sort((a, b) => a.delivery.position! - b.delivery.position!);
  }
}
