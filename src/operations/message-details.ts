import { shownProperty } from "../adapters/index.ts";
import { WaybillError } from "../base/index.ts";
import { snapshotOf } from "../instances/index.ts";
import {
  decodeMessage,
  type ListedDelivery,
  type RoutingFailureReport,
  type Store,
  type TrackedEvent,
} from "../messagebox/index.ts";
import { mainBody, type Body, type Message, type PropertyValue } from "../messages/index.ts";
import { manifestOf } from "./manifest.ts";
import { deliveriesOf, instanceOf, parseId, type Instance } from "./instances.ts";

type Properties = Readonly<Record<string, PropertyValue>>;

/** All that is known of a message. After delivery that is its events, and its content only if a port asked to keep it. */
export interface MessageDetails {
  readonly messageId: string;
  readonly instances: readonly (Instance & { readonly routingFailureReport?: RoutingFailureReport | undefined })[];
  readonly context: { readonly promoted: Properties; readonly written: Properties } | null;
  readonly parts: readonly {
    readonly name: string;
    readonly size: number;
    readonly contentType?: string | undefined;
  }[];
  readonly events: readonly (Omit<TrackedEvent, "at" | "messageId"> & { readonly at: string })[];
}

export async function messageDetails(store: Store, id: string, now: number): Promise<MessageDetails> {
  const { messageId } = parseId(id);
  const deliveries = await deliveriesOf(store, id);
  const events = await store.reports.events(messageId);
  const message = await shownMessage(store, messageId, deliveries);
  if (!message && events.length + deliveries.length === 0) throw unknownId(id);

  // Of every deployment, since the message may be older than the current one.
  const manifests = (await store.deployments.history()).map(manifestOf);
  const sensitive = new Set(manifests.flatMap((manifest) => manifest.sensitive));
  const shown = (properties: ReadonlyMap<string, PropertyValue>): Properties =>
    Object.fromEntries(
      [...properties]
        .filter(([key]) => !sensitive.has(key))
        .map(([key, value]) => [key, typeof value === "string" ? shownProperty(key, value) : value]),
    );
  return {
    messageId,
    instances: deliveries.map((delivery) => ({
      ...instanceOf(delivery, manifests.at(-1), now),
      routingFailureReport: delivery.progress?.report,
    })),
    context: message ? { promoted: shown(message.context.promoted), written: shown(message.context.written) } : null,
    parts: message?.parts.map(({ name, body, contentType }) => ({ name, size: body.size, contentType })) ?? [],
    events: events.map(({ at, kind, service, detail }) => ({ at: new Date(at).toISOString(), kind, service, detail })),
  };
}

export async function messageBody(store: Store, id: string): Promise<Body> {
  const message = await shownMessage(store, parseId(id).messageId, await deliveriesOf(store, id));
  if (message) return mainBody(message);
  throw new WaybillError("instance.no-body", {
    message: `The store has no body for ${id}.`,
    hint: "A body is kept after delivery only where a port sets trackBodies.",
  });
}

export function unknownId(id: string): WaybillError {
  return new WaybillError("instance.unknown", {
    message: `There is no instance ${id}.`,
    hint: "It may have ended. `waybill instances list` shows those that have not.",
  });
}

/** What is stored for a run of an orchestration is its state, so the oldest message that it holds stands for it. */
async function shownMessage(
  store: Store,
  messageId: string,
  deliveries: readonly ListedDelivery[],
): Promise<Message | undefined> {
  const record = await store.reports.message(messageId);
  const stored = record && decodeMessage(record, store.bodies);
  if (!stored || !deliveries.some(({ progress }) => progress?.instance)) return stored;
  const held = (await snapshotOf(stored))?.messages ?? [];
  // Ids sort by time, and a message that was constructed may have none.
  const idOf = ({ context }: Message): string => context.text("BTS.MessageID") ?? "z";
  // A changed copy has the id of its source, but its type is no longer promoted.
  const isAsRead = ({ context }: Message): number => Number(context.promoted.has("BTS.MessageType"));
  return held.toSorted((a, b) => idOf(a).localeCompare(idOf(b)) || isAsRead(b) - isAsRead(a))[0];
}
