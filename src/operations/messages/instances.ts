import { z } from "zod";
import { groupBy, timeOfId, WaybillError } from "../../base/index.ts";
import {
  decodeHeader,
  deliveryId,
  never,
  parseQueue,
  statusOf,
  type DeliveryQuery,
  type ListedDelivery,
  type Store,
} from "../../messagebox/index.ts";
import { idsShortenedTo, isShortId } from "../../tracking/index.ts";
import { currentManifest, type Manifest } from "../manifest.ts";
import { label } from "../shapes.ts";

const status = z.enum(["suspended", "waiting", "active"]);

/** One piece of unfinished work: a message on its way to one port, an input that failed, or a run of an orchestration. */
export const instance = z.object({
  id: z.string(),
  status,
  service: z.string().describe("The port, location or orchestration."),
  reason: z.string().nullable().describe("Why it is suspended, or why it waits if that is more than its turn."),
  code: z.string().nullable().describe("Of the error that suspended it, the same for all that failed in the same way."),
  messageId: z.string(),
  messageType: z.string().nullable(),
  isOrchestration: z.boolean(),
  since: z.iso.datetime(),
});

const stoppages = z.array(z.object({ id: z.string(), service: z.string() }));
const furtherOn = "The messages and orchestrations further along its path";

export const laterStoppages = {
  suspendedLater: stoppages.describe(`${furtherOn} that are suspended, nearest first.`),
  terminatedLater: stoppages.describe(`${furtherOn} that were terminated, nearest first.`),
};

export const instanceFilter = z.strictObject({
  status: status.optional(),
  service: label.optional(),
  code: label.optional(),
});

export type Instance = z.output<typeof instance>;
export type InstanceFilter = z.output<typeof instanceFilter>;

const rowsPerPage = 500;
const idForm = /\{?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\}?(?:\.(\d{1,9}))?/.source;

const holdReasons = {
  stopped: "Its port is stopped.",
  schedule: "Its port sends only within its schedule.",
};

/** In pages, oldest first, so that a million cost no more memory than a few. */
async function* pagesOf(store: Store, query: Omit<DeliveryQuery, "limit">): AsyncIterable<readonly ListedDelivery[]> {
  for (let page: readonly ListedDelivery[] | undefined; !page || page.length === rowsPerPage;) {
    page = await store.reports.deliveries({ ...query, after: page?.at(-1), limit: rowsPerPage });
    if (page.length > 0) yield page;
  }
}

export function findDeliveries(
  store: Store,
  { status, service, code }: InstanceFilter,
): AsyncIterable<readonly ListedDelivery[]> {
  return pagesOf(store, { status, service, cause: code });
}

export async function* listInstances(store: Store, filter: InstanceFilter, now: number): AsyncIterable<Instance[]> {
  const manifest = await currentManifest(store);
  for await (const page of findDeliveries(store, filter)) yield instancesAmong(page, manifest, now);
}

/** All at once, for a store that is known to hold few. */
export async function allInstances(store: Store, filter: InstanceFilter, now: number): Promise<Instance[]> {
  const all: Instance[] = [];
  for await (const page of listInstances(store, filter, now)) all.push(...page);
  return all;
}

export function instancesAmong(
  deliveries: readonly ListedDelivery[],
  manifest: Manifest | undefined,
  now: number,
): Instance[] {
  // Until its first step runs, an instance of an orchestration is only its first message.
  return deliveries
    .filter(
      (one) => !one.progress?.instance || one.progress.instance.version !== undefined || statusOf(one) !== "waiting",
    )
    .map((delivery) => instanceOf(delivery, manifest, now));
}

/** Reads an instance's id, or a message's, in any letter case and with or without braces. */
export function parseId(text: string): { messageId: string; ordinal: number | undefined } {
  const [, messageId, ordinal] = new RegExp(`^${idForm}$`, "i").exec(text.trim()) ?? [];
  if (messageId !== undefined)
    return { messageId: messageId.toLowerCase(), ordinal: ordinal === undefined ? undefined : Number(ordinal) };
  throw new WaybillError("instance.bad-id", {
    message: `"${text}" is not the id of an instance or a message.`,
    hint: "Copy one from `waybill instances list`.",
  });
}

/** The id that a short one stands for, or else the text as it is. */
export async function wholeId({ database }: Store, text: string): Promise<string> {
  if (!isShortId(text)) return text;
  const [id, ...others] = await idsShortenedTo(database, text);
  if (id === undefined) throw unknownId(text);
  if (others.length === 0) return id;
  throw new WaybillError("instance.ambiguous-id", {
    message: `${text} is short for ${[id, ...others].join(" and ")}.`,
    hint: "Give the whole id.",
  });
}

/** The last id in the path of a file that was sent, or else the text as it is. */
export function idWithin(text: string): string {
  return text.match(new RegExp(idForm, "gi"))?.at(-1) ?? text;
}

/** For each id, that instance or, for the id of a message, all of its instances. */
export async function deliveriesOfEach(store: Store, ids: readonly string[]): Promise<ListedDelivery[][]> {
  const wanted = [];
  for (const id of ids) wanted.push(parseId(await wholeId(store, id)));
  const distinct = [...new Set(wanted.map(({ messageId }) => messageId))];
  const found: ListedDelivery[] = [];
  for (let at = 0; at < distinct.length; at += rowsPerPage)
    for await (const page of pagesOf(store, { messageIds: distinct.slice(at, at + rowsPerPage) })) found.push(...page);
  const byMessage = groupBy(found, ({ messageId }) => messageId);
  return wanted.map(({ messageId, ordinal }) =>
    (byMessage.get(messageId) ?? []).filter((delivery) => ordinal === undefined || delivery.ordinal === ordinal),
  );
}

export async function deliveriesOf(store: Store, id: string): Promise<ListedDelivery[]> {
  return (await deliveriesOfEach(store, [id])).flat();
}

export function unknownId(id: string): WaybillError {
  return new WaybillError("instance.unknown", {
    message: `There is no instance ${id}.`,
    hint: "It may have ended. `waybill instances list` shows those that have not.",
  });
}

export function instanceOf(delivery: ListedDelivery, manifest: Manifest | undefined, now: number): Instance {
  const { messageId } = delivery;
  return {
    id: deliveryId(delivery),
    status: statusOf(delivery),
    service: parseQueue(delivery.queue).service,
    reason: delivery.reason ?? whyWaiting(delivery, manifest, now),
    code: delivery.cause,
    messageId,
    messageType: decodeHeader(delivery.header).context.text("BTS.MessageType") ?? null,
    isOrchestration: delivery.progress?.instance !== undefined,
    since: new Date(timeOfId(messageId)).toISOString(),
  };
}

function whyWaiting(delivery: ListedDelivery, manifest: Manifest | undefined, now: number): string | null {
  const { owner, lane, isHead, dueAt, laneWakeAt, progress, queue } = delivery;
  if (progress?.batch)
    return `${progress.batch.nextPage} of the ${progress.batch.pages} pages of this batch are published.`;
  if (owner !== null) return null;
  if (progress?.instance || progress?.arrival) return whyOrchestrationWaits(delivery, manifest, now);
  if (lane !== null && !isHead) return "It waits behind an earlier message on an ordered port.";
  const nextAt = dueAt ?? laneWakeAt ?? 0;
  const { kind, service, group } = parseQueue(queue);
  const hold = kind === "send" ? manifest?.holds?.find(({ port }) => port === service)?.why : undefined;
  if (hold === "stopped" || (hold && nextAt <= now)) return holdReasons[hold];
  if (nextAt <= now) return group === undefined ? null : `It came through the group ${group}, which was stopped.`;
  const next = `It is tried next at ${new Date(nextAt).toISOString()}.`;
  return progress?.lastError === undefined ? next : `${progress.lastError} ${next}`;
}

function whyOrchestrationWaits(
  { laneWakeAt, progress, queue }: ListedDelivery,
  manifest: Manifest | undefined,
  now: number,
): string | null {
  const { instance, arrival } = progress!;
  const { service } = parseQueue(queue);
  const hold = manifest?.orchestrationHolds?.find(({ name }) => name === service)?.why;
  if (hold === "stopped") return "Its orchestration is stopped.";
  if (arrival) {
    const isCapped = hold === "cap" && arrival.activation !== undefined;
    return `Its orchestration has not read it yet${isCapped ? ", and starts no more than maxInstances at a time" : ""}.`;
  }
  if (instance?.reason === undefined) return null;
  const hasTimer = laneWakeAt !== null && laneWakeAt > now && laneWakeAt < never;
  return hasTimer ? `${instance.reason} Its timer fires at ${new Date(laneWakeAt).toISOString()}.` : instance.reason;
}
