import { timeOfId, WaybillError } from "../base/index.ts";
import {
  decodeHeader,
  deliveryId,
  never,
  parseQueue,
  statusOf,
  type DeliveryStatus,
  type ListedDelivery,
  type Store,
} from "../messagebox/index.ts";
import { currentManifest, type Manifest } from "./manifest.ts";

/** One piece of unfinished work: a message on its way to one port, an input that failed, or a run of an orchestration. */
export interface Instance {
  readonly id: string;
  readonly status: DeliveryStatus;
  /** The port, location or orchestration. */
  readonly service: string;
  /** Why it is suspended, or why it waits if that is more than its turn. */
  readonly reason: string | null;
  /** The code of the error that suspended it, the same for all that failed in the same way. */
  readonly code: string | null;
  readonly messageId: string;
  readonly messageType: string | null;
  readonly since: string;
}

export interface InstanceFilter {
  readonly status?: DeliveryStatus | undefined;
  readonly service?: string | undefined;
  readonly code?: string | undefined;
  readonly messageId?: string | undefined;
}

const rowsPerPage = 500;
const idForm = /\{?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\}?(?:\.(\d+))?/.source;

const holdReasons = {
  stopped: "Its port is stopped.",
  schedule: "Its port sends only within its schedule.",
};

/** In pages, oldest first, so that a million cost no more memory than a few. */
export async function* findDeliveries(store: Store, filter: InstanceFilter): AsyncIterable<readonly ListedDelivery[]> {
  const { status, service, code, messageId } = filter;
  const isWanted = ({ queue, cause }: ListedDelivery): boolean =>
    (service === undefined || parseQueue(queue).service.toLowerCase() === service.toLowerCase()) &&
    (code === undefined || cause === code);
  for (let page: readonly ListedDelivery[] | undefined; !page || page.length === rowsPerPage;) {
    page = await store.reports.deliveries({ status, messageId, after: page?.at(-1), limit: rowsPerPage });
    const wanted = page.filter(isWanted);
    if (wanted.length > 0) yield wanted;
  }
}

export async function* listInstances(
  store: Store,
  filter: InstanceFilter,
  now: number,
): AsyncIterable<readonly Instance[]> {
  const manifest = await currentManifest(store);
  for await (const page of findDeliveries(store, filter)) {
    // Until it has started, an instance of an orchestration is only its first message.
    const shown = page.filter(
      ({ progress, reason }) => !progress?.instance || progress.instance.version !== undefined || reason !== null,
    );
    if (shown.length > 0) yield shown.map((delivery) => instanceOf(delivery, manifest, now));
  }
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

/** The last id in the path of a file that was sent, or else the text as it is. */
export function idWithin(text: string): string {
  return text.match(new RegExp(idForm, "gi"))?.at(-1) ?? text;
}

/** The instance with this id or, for the id of a message, all of its instances. */
export async function deliveriesOf(store: Store, id: string): Promise<ListedDelivery[]> {
  const { messageId, ordinal } = parseId(id);
  const found: ListedDelivery[] = [];
  for await (const page of findDeliveries(store, { messageId })) found.push(...page);
  return found.filter((delivery) => ordinal === undefined || delivery.ordinal === ordinal);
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
