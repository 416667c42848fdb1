import {
  failureOf,
  noSubscriber,
  parseQueue,
  type Consumer,
  type Lease,
  type MessageBox,
} from "../messagebox/index.ts";
import { derive, together } from "./derived-messages.ts";
import { reportOn } from "./inbound-effects.ts";

const straysAtOnce = 64;

/** Routes afresh the resumed messages that had lost their destination. */
export function strayConsumer(box: MessageBox, queue: string): Consumer {
  const { service } = parseQueue(queue);
  async function handle({ delivery, message }: Lease): Promise<void> {
    const { messageId } = delivery;
    // If it was a reply, its caller has left.
    const context = message.context.clone().remove("BTS.RouteDirectToTP");
    const routed = derive(box, { context, parts: message.parts }, service, messageId);
    if (!routed) {
      const failure = failureOf(noSubscriber(service, context));
      await box.commit({
        settle: { delivery, as: "suspended", failure, progress: reportOn(box, { unroutable: context }) },
      });
      return;
    }
    const effects = together(
      { events: [{ messageId, kind: "reprocessed", service, detail: { as: routed.id } }] },
      routed,
    );
    await box.commit({ ...effects, settle: { delivery, as: "ended" } });
  }
  return { queues: [queue], concurrency: straysAtOnce, handle };
}
