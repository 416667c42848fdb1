import { z } from "zod";
import { audiences, seesContent, type Caller } from "../../access/index.ts";
import { KiB, MiB, WaybillError } from "../../base/index.ts";
import { readRange, type Store, type TrackedEvent } from "../../messagebox/index.ts";
import type { Part, PropertyValue } from "../../messages/index.ts";
import { stoppedDescendants } from "../../tracking/index.ts";
import { propertyFilter, shownFacts, shownInstance } from "./discretion.ts";
import { instance, instanceOf, laterStoppages } from "./instances.ts";
import { currentManifest } from "../manifest.ts";
import { findMessage, followMessage, noBody } from "./message-details.ts";
import { defineOperation, download } from "../operation.ts";
import { instant, label, propertyValue } from "../shapes.ts";

const eventsShown = 2_000;
const messagesFollowed = 100;

const properties = z.record(z.string(), propertyValue);
const partFacts = z.object({
  name: z.string(),
  size: z.int(),
  contentType: z.string().optional(),
  charset: z.string().optional(),
});
const event = z.object({
  at: instant,
  kind: z.string(),
  service: z.string(),
  detail: z.record(z.string(), z.unknown()).optional(),
});

const ofMessage = z.object({
  id: label.describe("Of a message, or of one of its instances."),
  held: z.int().min(0).optional().describe("For an orchestration: which of its messages, as its variables say."),
});
const ofPart = ofMessage.extend({ part: z.int().min(0).default(0).describe("0 is the body part.") });

export const showMessage = defineOperation({
  name: "messages.show",
  summary: "Show a message: its unfinished work, its history, its parts and, to an administrator, its context.",
  route: "GET /messages/:id",
  roles: audiences.staff,
  input: ofMessage,
  output: z.object({
    messageId: z.string(),
    instances: z.array(
      instance.extend({ routingFailureReport: z.object({ id: z.string(), promoted: properties }).optional() }),
    ),
    ...laterStoppages,
    heldBy: z
      .object({ id: z.string(), service: z.string() })
      .optional()
      .describe("The orchestration's instance from whose variable its parts and context are read."),
    context: z
      .object({ promoted: properties, written: properties })
      .nullable()
      .describe("Null if it is gone, or not for the caller."),
    parts: z.array(partFacts),
    events: z.array(event).describe("Oldest first, and at most the last 2,000."),
  }),
  audit: false,
  async run({ id, held }, { store, clock, caller }) {
    const { messageId, deliveries, events, message, heldBy } = await findMessage(store, id, held);
    const manifest = await currentManifest(store);
    const shown = seesContent(caller) ? await propertyFilter(store) : undefined;
    return {
      messageId,
      instances: deliveries.map((delivery) => {
        const report = delivery.progress?.report;
        const promoted = report && shown?.(Object.entries(report.promoted) as [string, PropertyValue][]);
        const routingFailureReport = promoted && { id: report.id, promoted };
        return { ...shownInstance(instanceOf(delivery, manifest, clock.now()), caller), routingFailureReport };
      }),
      ...(await stoppedDescendants(store.database, [messageId]))[0]!,
      heldBy,
      context:
        message && shown
          ? { promoted: shown(message.context.promoted), written: shown(message.context.written) }
          : null,
      parts: message?.parts.map(factsOf) ?? [],
      events: shownEvents(events, caller),
    };
  },
});

export const showTimeline = defineOperation({
  name: "messages.timeline",
  summary: "Show the whole path of a message: what it came from, what became of it, and what came of it.",
  route: "GET /messages/:id/timeline",
  roles: audiences.staff,
  input: ofMessage.pick({ id: true }),
  output: z.object({
    events: z.array(event.extend({ messageId: z.string() })),
    isWhole: z.boolean().describe("False if the path branches into more messages than are shown."),
  }),
  audit: false,
  async run({ id }, { store, caller }) {
    const { events, isWhole } = await followMessage(store, await findMessage(store, id), messagesFollowed);
    return { events: shownEvents(events, caller), isWhole: isWhole && events.length <= eventsShown };
  },
});

export const previewBody = defineOperation({
  name: "messages.preview",
  summary: "Read a range of a body, at a cost that does not depend on its size.",
  route: "GET /messages/:id/preview",
  roles: audiences.administrators,
  input: ofPart.extend({
    offset: z.int().min(0).default(0),
    length: z
      .int()
      .min(1)
      .max(MiB)
      .default(64 * KiB),
  }),
  output: partFacts.extend({ offset: z.int(), bytes: z.base64() }),
  audit: ["id", "held", "part", "offset", "length"],
  async run({ offset, length, ...which }, { store }) {
    const { part } = await findPart(store, which);
    const bytes = await readRange(store.bodies, part.body, offset, length);
    return { ...factsOf(part), offset, bytes: bytes.toString("base64") };
  },
});

export const downloadBody = defineOperation({
  name: "messages.download",
  summary: "Stream a whole body.",
  route: "GET /messages/:id/body",
  roles: audiences.administrators,
  input: ofPart,
  output: download,
  audit: ["id", "held", "part", "size"],
  async run(which, { store }) {
    const { messageId, part } = await findPart(store, which);
    const [extension = "bin"] = /\b(xml|json|csv)$/.exec(part.contentType ?? "") ?? [];
    return { fileName: `${messageId}.${extension}`, size: part.body.size, chunks: part.body.chunks() };
  },
});

export const messageOperations = [showMessage, showTimeline, previewBody, downloadBody];

function factsOf({ name, body, contentType, charset }: Part): z.input<typeof partFacts> {
  return { name, size: body.size, contentType, charset };
}

function shownEvents(events: readonly TrackedEvent[], caller: Caller): TrackedEvent[] {
  return events.slice(-eventsShown).map((one) => ({ ...one, detail: shownFacts(one, caller) }));
}

async function findPart(
  store: Store,
  { id, held, part: place }: z.output<typeof ofPart>,
): Promise<{ messageId: string; part: Part }> {
  const { messageId, message } = await findMessage(store, id, held);
  if (!message) throw noBody(id);
  const part = message.parts[place];
  if (part) return { messageId, part };
  throw new WaybillError("part.unknown", {
    message: `The message has no part ${place}: it has ${message.parts.length}, counted from 0.`,
  });
}
