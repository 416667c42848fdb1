// What a partner is shown of tracking: its own messages, and nothing of how they are handled inside.
import { organizationName, type Tenures } from "../parties/index.ts";
import type { Term } from "./candidates.ts";
import type { Sight } from "./search.ts";
import { portsOf, type Holder, type Hop, type TrackedMessage } from "./tracked-messages.ts";

export const directions = ["sent", "received"] as const;
export const exchangeStatuses = ["accepted", "delivered", "pending", "held", "failed"] as const;

/** As the partner sees it: `sent` is from the partner. */
export type Direction = (typeof directions)[number];

export interface Exchange {
  readonly direction: Direction;
  readonly status: (typeof exchangeStatuses)[number];
  readonly deliveredAt: number | null;
}

/** Those of an adapter or of the engine, which name servers, folders and errors. */
export type IsInternal = (property: string) => boolean;

/** Ports and aliases count as they were assigned at the time, so one that changes hands takes no history along. */
export class Portal {
  readonly #party: string;
  readonly #tenures: Tenures;

  constructor(party: string, tenures: Tenures) {
    this.#party = party;
    this.#tenures = tenures;
  }

  sight(direction: Direction | undefined, isInternal: IsInternal): Sight {
    return {
      terms: [["sender", this.#party], ...this.#tenures.ports.map((port): Term => ["port", port])],
      see: (message) => {
        const exchange = this.exchangeOf(message);
        if (!exchange || (direction ?? exchange.direction) !== exchange.direction) return undefined;
        const promoted = Object.entries(message.promoted ?? {}).filter(([key]) => !isInternal(key));
        const file = exchange.direction === "sent" ? message.file : undefined;
        return { ...message, file, promoted: Object.fromEntries(promoted), tracked: undefined };
      },
    };
  }

  /** Undefined if the message is none of the party's business. */
  exchangeOf(message: TrackedMessage): Exchange | undefined {
    const { origin, sender, isReply, hops, deliveries } = message;
    const isOwnReply =
      isReply && origin.kind === "received" && this.#tenures.hadPort(origin.service, origin.at) === "alone";
    if (isOwnReply || this.#tenures.isNamed(sender, origin.at)) {
      const isAtOrigin = ({ service }: Hop | Holder): boolean => service === origin.service;
      const status = troubleIn(hops.filter(isAtOrigin), deliveries.filter(isAtOrigin)) ?? "accepted";
      return { direction: "sent", status, deliveredAt: null };
    }

    const ports = portsOf(message).filter((port) => this.#goesTo(message, port));
    const own = hops.filter(({ service }) => ports.includes(service));
    const unfinished = deliveries.filter(({ service, isSending }) => isSending && ports.includes(service));
    const sent = own.findLast(({ kind }) => kind === "sent");
    const status = troubleIn(own, unfinished) ?? (sent && "delivered");
    return status && { direction: "received", status, deliveredAt: sent?.at ?? null };
  }

  /** A message that waits while its port changes hands was made for one party and goes to another, so neither sees it. */
  #goesTo({ origin, addressee, hops, deliveries }: TrackedMessage, port: string): boolean {
    // A port also publishes notices of its own, such as that it has failed.
    if (port === origin.service) return false;
    const isThere = ({ service }: Hop | Holder): boolean => service === port;
    const endedAt = deliveries.some(isThere) ? Infinity : hops.findLast(isThere)!.at;
    const shares = [origin.at, endedAt].map((at) => this.#tenures.hadPort(port, at));
    if (shares.includes(undefined)) return false;
    // On a port that several parties have, only the message's destination party tells whose it is.
    if (!shares.includes("shared")) return true;
    return addressee !== undefined && this.#tenures.hadAlias(addressee[1] ?? organizationName, addressee[0], origin.at);
  }
}

/** Undefined if nothing is unfinished, and nothing has gone wrong. */
function troubleIn(hops: readonly Hop[], unfinished: readonly Holder[]): Exchange["status"] | undefined {
  if (unfinished.length > 0) return unfinished.some(({ status }) => status === "suspended") ? "held" : "pending";
  const last = hops.at(-1);
  return last && ["terminated", "failure-routed", "send-failed"].includes(last.kind) ? "failed" : undefined;
}
