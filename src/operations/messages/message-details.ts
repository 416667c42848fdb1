import { WaybillError } from "../../base/index.ts";
import { snapshotOf } from "../../instances/index.ts";
import { decodeMessage, type ListedDelivery, type Store, type TrackedEvent } from "../../messagebox/index.ts";
import type { Message } from "../../messages/index.ts";
import { linksOn } from "../../tracking/index.ts";
import { deliveriesOf, parseId, unknownId, wholeId } from "./instances.ts";

/** All that is known of a message. After delivery that is its events, and its content only if a port asked to keep it. */
export interface KnownMessage {
  readonly messageId: string;
  readonly deliveries: readonly ListedDelivery[];
  readonly events: readonly TrackedEvent[];
  readonly message: Message | undefined;
  /** The instance in whose variable the content was found, after the store had dropped its own. */
  readonly heldBy?: { readonly id: string; readonly service: string };
}

/** `id` is that of a message or of one of its instances. `held` picks one of the messages that an orchestration holds. */
export async function findMessage(store: Store, given: string, held?: number): Promise<KnownMessage> {
  const id = await wholeId(store, given);
  const { messageId } = parseId(id);
  const deliveries = await deliveriesOf(store, id);
  const events = await store.reports.events(messageId);
  const stored = await storedMessage(store, messageId);
  if (!stored && events.length + deliveries.length === 0) throw unknownId(id);
  if (!stored) return { messageId, deliveries, events, ...(await amongReaders(store, messageId, events)) };
  const isOrchestration = deliveries.some(({ progress }) => progress?.instance);
  return {
    messageId,
    deliveries,
    events,
    message: isOrchestration ? await heldMessage(stored, held) : stored,
  };
}

export async function storedMessage(store: Store, messageId: string): Promise<Message | undefined> {
  const record = await store.reports.message(messageId);
  return record && decodeMessage(record, store.bodies);
}

export function noBody(id: string): WaybillError {
  return new WaybillError("instance.no-body", {
    message: `The store has no body for ${id}.`,
    hint: "A body is kept after delivery only where a port sets trackBodies, or while an orchestration holds it.",
  });
}

/** What is stored for a run of an orchestration is its state, so the oldest message that it holds stands for it. */
async function heldMessage(state: Message, place: number | undefined): Promise<Message | undefined> {
  const held = (await snapshotOf(state))?.messages ?? [];
  if (place !== undefined) {
    if (place < held.length) return held[place];
    throw new WaybillError("held-message.unknown", {
      message: `The instance holds no message ${place}: it has ${held.length}, counted from 0.`,
    });
  }
  // Ids sort by time, and a message that was constructed may have none.
  const idOf = ({ context }: Message): string => context.text("BTS.MessageID") ?? "z";
  return held.toSorted((a, b) => idOf(a).localeCompare(idOf(b)) || Number(isAsRead(b)) - Number(isAsRead(a)))[0];
}

/** A changed copy has the id of its source, but its type is no longer promoted. */
function isAsRead({ context }: Message): boolean {
  return context.promoted.has("BTS.MessageType");
}

const readersAsked = 5;

/** An orchestration that has read a message has its content for as long as a variable holds it. */
async function amongReaders(
  store: Store,
  messageId: string,
  events: readonly TrackedEvent[],
): Promise<Pick<KnownMessage, "message" | "heldBy">> {
  for (const { service, detail } of events.filter(({ kind }) => kind === "taken").slice(0, readersAsked)) {
    const id = detail!.by as string;
    const state = await storedMessage(store, id);
    const held = (state && (await snapshotOf(state)))?.messages ?? [];
    const message = held.find((one) => one.context.text("BTS.MessageID") === messageId && isAsRead(one));
    if (message) return { message, heldBy: { id, service } };
  }
  return { message: undefined };
}

const linksBack = ["from", "took"];

/**
 * The events of a message, of what it came from, and of what came of it. Its siblings are not followed, so one document
 * of a large batch has a short path.
 */
export async function followMessage(
  store: Store,
  { messageId, events }: KnownMessage,
  mostMessages: number,
): Promise<{ events: TrackedEvent[]; isWhole: boolean }> {
  const found = new Map([[messageId, events]]);
  let isWhole = true;
  for (const links of [linksBack, linksOn]) {
    const reached = new Set([messageId]);
    for (const id of reached) {
      if (!found.has(id) && found.size === mostMessages) isWhole = false;
      else if (!found.has(id)) found.set(id, await store.reports.events(id));
      for (const { kind, detail = {} } of found.get(id) ?? []) {
        const names = links === linksOn && kind === "taken" ? ["by"] : links;
        for (const linked of names.flatMap((name) => detail[name] ?? [])) reached.add(linked as string);
        // A split names only its first and last documents.
        if (links === linksOn && Number(detail.documents) > 2) isWhole = false;
      }
    }
  }
  const inOrder = [...found].sort(([a], [b]) => a.localeCompare(b)).flatMap(([, own]) => own);
  return { events: inOrder.sort((a, b) => a.at - b.at), isWhole };
}
