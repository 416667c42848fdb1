import { hash } from "node:crypto";
import type { Context } from "../messages/index.ts";
import type { Slot } from "./orchestration.ts";

/**
 * Written on a request, it comes back promoted on the reply, ACK or NACK. Promoted by a sender, it addresses the message
 * to whichever instance subscribes to `tokenKey` of it.
 */
export const tokenProperty = "BTS.CorrelationToken";

export function tokenKey(token: string): string {
  return keyOf("token", [token]);
}

/** The key under which an instance gets the slot's messages that have these values. Case is ignored. */
export function subscriptionKey(slotId: string, values: readonly unknown[]): string {
  return keyOf(
    slotId,
    values.map((value) => String(value).toLowerCase()),
  );
}

/** Undefined unless each of the slot's properties is promoted, with one value. */
export function keyOfMessage(slot: Slot, { promoted }: Context): string | undefined {
  const values = slot.correlates.map((property) => promoted.get(property));
  const isWhole = values.every((value) => value !== undefined && typeof value !== "object");
  return isWhole ? subscriptionKey(slot.id, values) : undefined;
}

const plainValue = /^[\w./@ -]{0,48}$/;

/** A short value stands as it is, so that rising order numbers make the store's index grow at one end. */
function keyOf(kind: string, values: readonly string[]): string {
  if (values.length === 1 && plainValue.test(values[0]!)) return `${kind}=${values[0]}`;
  return `${kind}#${hash("sha256", JSON.stringify(values), "base64url").slice(0, 22)}`;
}
