import { defineService } from "../base/index.ts";
import type { PortName } from "./orchestration.ts";

export interface PartyAlias {
  readonly qualifier: string;
  readonly alias: string;
}

/** A send through a role link. */
export interface RoleSend {
  readonly port: PortName;
  readonly role: string;
  readonly portType: string;
  readonly operation: string;
}

export interface PartyQuery extends PartyAlias {
  readonly send?: RoleSend;
}

export interface FoundParty {
  /** Undefined if no party has the alias. */
  readonly name: string | undefined;
  /** The properties that lead to its send port, if it is enlisted for the send. */
  readonly address: readonly (readonly [key: string, value: string])[] | undefined;
}

export const partyLookup = defineService<PartyQuery, FoundParty>("lookup of a party", { isSteady: true });
