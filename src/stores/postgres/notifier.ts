import { randomUUID } from "node:crypto";
import { sleep, systemClock } from "../../base/index.ts";
import type { Sql } from "../../messagebox/index.ts";
import { idSet } from "./row-sets.ts";

export const listenSql = "LISTEN waybill";

const gapMs = 5;

/**
 * Tells other nodes of work. Transactions that notify commit one at a time across the whole server, so this is done
 * outside the batches, and for many of them at once.
 */
export class Notifier {
  readonly #sql: Sql;
  readonly #sender = `${randomUUID()} `;
  readonly #unsent = new Set<string>();
  #sending: Promise<void> | undefined;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  notify(queues: Iterable<string>): void {
    for (const queue of queues) this.#unsent.add(this.#sender + queue);
    if (this.#unsent.size > 0) this.#sending ??= this.#send();
  }

  /** The queue that a notification names, unless this node sent it and so knows already. */
  queueIn(payload: string): string | undefined {
    return payload.startsWith(this.#sender) ? undefined : payload.slice(this.#sender.length);
  }

  async flushed(): Promise<void> {
    await this.#sending;
  }

  async #send(): Promise<void> {
    while (this.#unsent.size > 0) {
      const payloads = idSet.parameters([...this.#unsent]);
      this.#unsent.clear();
      // The next beat finds the work anyway.
      await this.#sql.query("SELECT pg_notify('waybill', p) FROM unnest($1::text[]) AS p", payloads).catch(() => {});
      await sleep(systemClock, gapMs);
    }
    this.#sending = undefined;
  }
}
