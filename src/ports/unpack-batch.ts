import { postponed, type Lease, type MessageBox } from "../messagebox/index.ts";
import { readPage } from "./batch-pages.ts";
import { publishDocuments, type Source } from "./inbound-effects.ts";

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
      const documents = await readPage(box.store.bodies, body, page);
      const effects = publishDocuments(box, source, delivery.messageId, documents, interchangeId);
      if (page + 1 === pages) {
        await box.commit({ ...effects, settle: { delivery, as: "ended" } });
        return;
      }
      const progress = { batch: { body, pages, nextPage: page + 1 } };
      delivery = { ...delivery, interruptions: 0, progress };
      await box.commit({ ...effects, settle: { delivery, as: "active", progress } });
    }
    await box.commit(postponed(delivery, 0, false));
  } catch (error) {
    // From the page that it has reached, not the one at which it was leased.
    await box.recover(delivery, error);
  }
}
