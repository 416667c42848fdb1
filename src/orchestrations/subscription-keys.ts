import { hash } from "node:crypto";
import type { Context } from "../messages/index.ts";
import type { Slot } from "./orchestration.ts";

/**
 * Written on a request, it comes back promoted on the reply, ACK or NACK. Promoted by a sender, it addresses the message
 * to whichever instance subscribes to `tokenKey` of it.
 */
export const tokenProperty = "BTS.CorrelationToken";

export function tokenKey(token: string): string {
  return digest(["token", token]);
}

/** The key under which an instance of `orchestration` gets the slot's messages that have these values. Case is ignored. */
export function subscriptionKey(orchestration: string, slotId: string, values: readonly unknown[]): string {
  return digest([orchestration, slotId, ...values.map((value) => String(value).toLowerCase())]);
}

/** Undefined unless each of the slot's properties is promoted, with one value. */
export function keyOfMessage(orchestration: string, slot: Slot, { promoted }: Context): string | undefined {
  const values = slot.correlates.map((property) => promoted.get(property));
  const isWhole = values.every((value) => value !== undefined && typeof value !== "object");
  return isWhole ? subscriptionKey(orchestration, slot.id, values) : undefined;
}

function digest(parts: readonly string[]): string {
  return hash("sha256", JSON.stringify(parts), "base64url").slice(0, 24);
}
