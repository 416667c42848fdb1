import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { WaybillError } from "../../base/index.ts";
import { parseQueue, queueOf, substitute, type Delivery } from "../../messagebox/index.ts";
import { bodyOf, withBodyPart } from "../../messages/index.ts";
import { markRepaired } from "../../pipelines/index.ts";
import { deliveriesOf } from "./instances.ts";
import { currentManifest } from "../manifest.ts";
import { noBody, storedMessage } from "./message-details.ts";
import { defineOperation } from "../operation.ts";
import { largestRepairBytes } from "./repair-limit.ts";
import { label } from "../shapes.ts";

export const repairMessage = defineOperation({
  name: "instances.repair",
  summary: "End a suspended message, and put a new one with another body in its place.",
  route: "POST /instances/:id/repair",
  roles: audiences.administrators,
  input: z.object({ id: label, body: z.base64().describe("The new body part, of at most 16 MB.") }),
  output: z.object({ messageId: z.string().describe("Of the new message.") }),
  audit: ["id", "messageId"],
  maxRequestBytes: Math.ceil((largestRepairBytes * 4) / 3) + 1_024,
  async run({ id, body }, context) {
    const { store, caller } = context;
    const delivery = repairable(id, await deliveriesOf(store, id));
    const original = await storedMessage(store, delivery.messageId);
    if (!original) throw noBody(id);
    const copy = { context: original.context.clone(), parts: original.parts };
    const message = withBodyPart(copy, { body: bodyOf(Buffer.from(body, "base64")) });

    const queues = (await currentManifest(store))?.queues ?? [];
    const { kind, service } = parseQueue(delivery.queue);
    // It has been through its pipeline, but its properties must be read from the new body before it is routed again.
    const intake =
      kind === "stray" &&
      [queueOf("receive", service), queueOf("response", service)].find((one) => queues.includes(one));
    if (intake) markRepaired(message.context);
    if (kind !== "stray" && !queues.includes(delivery.queue))
      throw refusal(id, `The application no longer has "${service}".`);

    const messageId = await substitute(context, delivery, {
      original,
      message,
      queue: intake || delivery.queue,
      by: caller.name,
    });
    if (messageId === undefined) throw refusal(id, "It has just been resumed or ended.");
    return { messageId };
  },
});

function repairable(id: string, deliveries: readonly Delivery[]): Delivery {
  const [delivery, another] = deliveries.filter(({ reason }) => reason !== null);
  if (!delivery) throw refusal(id, "It is not suspended.");
  if (another) throw refusal(id, "It is suspended in several places. Give the id of one of its instances.");
  const { progress, queue } = delivery;
  if (progress?.instance) throw refusal(id, "It is an orchestration, which has a state and no one body.");
  if (progress?.batch) throw refusal(id, "It is a batch that has been split already.");
  if (parseQueue(queue).kind === "reply") throw refusal(id, "It is a reply whose caller has left.");
  return delivery;
}

function refusal(id: string, why: string): WaybillError {
  return new WaybillError("instance.not-repairable", { message: `${id} cannot be repaired. ${why}` });
}
