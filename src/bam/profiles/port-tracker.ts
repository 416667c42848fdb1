import type { ActivityEvent, Limits } from "../../base/index.ts";
import type { Message } from "../../messages/index.ts";
import { PayloadReader, type Payload } from "./payload.ts";
import { identifies, type Point } from "./point.ts";
import { eventsAt, identityAt, type Passage } from "./reports.ts";

export interface PortPassage {
  readonly messageId: string;
  readonly message: Message;
  readonly payload: Payload | undefined;
  readonly startedAt: number;
  readonly endedAt: number;
}

/** What the tracking profiles take from the messages that pass one port in one direction. */
export class PortTracker {
  readonly #port: string;
  readonly #points: readonly Point[];
  readonly #reader: PayloadReader;

  constructor(port: string, points: readonly Point[]) {
    this.#port = port;
    this.#points = points;
    this.#reader = new PayloadReader(points);
  }

  get readsPayload(): boolean {
    return !this.#reader.isIdle;
  }

  async payloadOf({ parts: [body] }: Message, limits: Limits): Promise<Payload> {
    return body ? this.#reader.read(body, limits) : {};
  }

  events({ messageId, message, payload, startedAt, endedAt }: PortPassage): ActivityEvent[] {
    const passage: Passage = {
      service: this.#port,
      instanceId: messageId,
      startedAt,
      endedAt,
      message,
      payload: ({ path }) => payload?.[path],
    };
    return this.#points.flatMap((point) => {
      const identity = identityAt(point, passage);
      // A port may carry other types of message, which lack what identifies this activity.
      if (!identity && point.mappings.some(identifies)) return [];
      // Several send ports may pass one message, and without a continuation each makes an instance of its own.
      const isOwn = !point.life && "port" in point.site && point.site.direction === "send";
      const id = identity?.id ?? (isOwn ? `${messageId}/${this.#port}` : messageId);
      const { begins, ends } = point.life ?? { begins: !identity?.isToken, ends: true };
      return eventsAt(point, passage, { id, begin: begins, end: ends });
    });
  }
}
