import type { MessageBox, Publication, Step, TrackingEvent } from "../messagebox/index.ts";
import type { Message } from "../messages/index.ts";
import { describe } from "../tracking/index.ts";
import { errorMessage, type FailedMessage, type Scene } from "./notices.ts";

/** Messages to publish and the events that go with them: the part of a step that several causes can add to. */
export interface Effects {
  readonly publish: readonly Publication[];
  readonly events: readonly TrackingEvent[];
}

export function together(...all: readonly (Pick<Step, "publish" | "events"> | undefined)[]): Effects {
  return { publish: all.flatMap((one) => one?.publish ?? []), events: all.flatMap((one) => one?.events ?? []) };
}

/** Publishes a message that comes of another, such as an ACK. Undefined if nothing subscribes to it. */
export function derive(
  box: MessageBox,
  message: Message,
  service: string,
  from: string,
  ifUnrouted?: Publication["ifUnrouted"],
): (Effects & { id: string }) | undefined {
  const id = box.newId();
  message.context.write("BTS.MessageID", id);
  const publication: Publication = box.route(id, message, service, ifUnrouted);
  if (publication.targets.length === 0) return undefined;
  const event: TrackingEvent = { messageId: id, kind: "published", service, detail: describe(message.context, from) };
  return { id, publish: [publication], events: [event] };
}

/** Publishes an error message in place of suspending. Undefined if nothing would take it. */
export function routeFailure(
  box: MessageBox,
  failed: FailedMessage,
  scene: Scene,
  service: string,
): Effects | undefined {
  const message = errorMessage(failed, scene);
  const derived = message && derive(box, message, service, failed.id);
  if (!derived) return undefined;
  const detail = { ...failed.failure, as: derived.id };
  return together({ events: [{ messageId: failed.id, kind: "failure-routed", service, detail }] }, derived);
}
