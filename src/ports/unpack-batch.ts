import { postponed, type Lease, type MessageBox, type Settlement } from "../messagebox/index.ts";
import { readPage } from "./batch-pages.ts";
import { publishDocuments, withUnrouted, type Source } from "./inbound-effects.ts";
import type { MatchedDocument } from "./interchange.ts";

/**
 * Publishes the documents of a large interchange, in order. Each commit publishes one page and moves the batch on, so
 * a crash neither skips nor repeats a document, and other messages flow between the pages.
 */
export async function unpackBatch(box: MessageBox, source: Source, lease: Lease, stopping: AbortSignal): Promise<void> {
  const { body, pages, nextPage } = lease.delivery.progress!.batch!;
  const interchangeId = lease.message.context.text("BTS.InterchangeID")!;
  let { delivery } = lease;
  try {
    for (let page = nextPage; !stopping.aborted; page++) {
      const isLast = page + 1 === pages;
      const progress = { batch: { body, pages, nextPage: page + 1 } };
      const moved = { ...delivery, interruptions: 0, progress };
      const settle: Settlement = isLast ? { delivery, as: "ended" } : { delivery: moved, as: "active", progress };
      for (let documents: MatchedDocument[] = await readPage(box.store.bodies, body, page); ;) {
        const refusal = await box.commit({
          ...publishDocuments(box, source, delivery.messageId, documents, interchangeId),
          settle,
        });
        if (!refusal || !("unrouted" in refusal)) break;
        documents = withUnrouted(documents, refusal.unrouted);
      }
      if (isLast) return;
      delivery = moved;
    }
    await box.commit(postponed(delivery, 0, false));
  } catch (error) {
    // From the page that it has reached, not the one at which it was leased.
    await box.recover(delivery, error);
  }
}
