// What a partner is shown of tracking: its own messages, and nothing of how they are handled inside.
import { organizationName, sendPortsOf, type Directory, type Party } from "../parties/index.ts";
import type { Term } from "./candidates.ts";
import type { Sight } from "./search.ts";
import { portsOf, type TrackedMessage } from "./tracked-messages.ts";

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

export class Portal {
  readonly #party: Party;
  readonly #directory: Directory;
  readonly #ports: readonly string[];
  /** Its send ports that no other party has. */
  readonly #ownPorts: readonly string[];

  constructor(party: Party, directory: Directory) {
    const others = new Set(directory.parties.filter(({ name }) => name !== party.name).flatMap(sendPortsOf));
    this.#party = party;
    this.#directory = directory;
    this.#ports = sendPortsOf(party);
    this.#ownPorts = this.#ports.filter((port) => !others.has(port));
  }

  sight(direction: Direction | undefined, isInternal: IsInternal): Sight {
    return {
      terms: [["sender", this.#party.name], ...this.#ports.map((port): Term => ["port", port])],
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
    const { origin, sender, hops } = message;
    const isReply = origin.kind === "received" && this.#ownPorts.includes(origin.service);
    if (isReply || (sender !== undefined && this.#isParty(this.#directory.named(sender))))
      return { direction: "sent", status: statusAt([origin.service], message) ?? "accepted", deliveredAt: null };

    // A port also publishes notices of its own, such as that it has failed.
    const ports = this.#portsTo(message).filter((port) => port !== origin.service);
    const sent = hops.findLast(({ kind, service }) => kind === "sent" && ports.includes(service));
    const status = statusAt(ports, message) ?? (sent && "delivered");
    return status && { direction: "received", status, deliveredAt: sent?.at ?? null };
  }

  /** On a port that several parties have, only the message's destination party tells whose it is. */
  #portsTo(message: TrackedMessage): string[] {
    const [alias, qualifier] = message.addressee ?? [];
    const addressee = this.#directory.withAlias(qualifier ?? organizationName, alias);
    const ports = this.#isParty(addressee) ? this.#ports : this.#ownPorts;
    return portsOf(message).filter((port) => ports.includes(port));
  }

  #isParty(party: Party | undefined): boolean {
    return party?.name === this.#party.name;
  }
}

/** Undefined if nothing is unfinished at those places, and nothing has gone wrong. */
function statusAt(services: readonly string[], { hops, deliveries }: TrackedMessage): Exchange["status"] | undefined {
  const unfinished = deliveries.filter(({ service }) => services.includes(service));
  if (unfinished.length > 0) return unfinished.some(({ status }) => status === "suspended") ? "held" : "pending";
  const last = hops.findLast(({ service }) => services.includes(service));
  return last && ["terminated", "failure-routed", "send-failed"].includes(last.kind) ? "failed" : undefined;
}
