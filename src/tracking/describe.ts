// What ports and orchestrations write into tracking about a message, for the search to find it by.
import { shownProperty } from "../adapters/index.ts";
import { longestPromotedValue, type Context, type PropertyValue } from "../messages/index.ts";

/** The party that sent an input. Only its first event reads this, so it gives no other message an identity. */
export const senderKey = "Waybill.Sender";

/** The `Description` of a new message: its type, its file, and the promoted properties that come from its content. */
export function describe(context: Context, from?: string): Record<string, unknown> {
  const promoted: Record<string, unknown> = {};
  context.promoted.forEach((value, key) => {
    if (!key.startsWith("BTS.")) promoted[key] = value;
  });
  const type = context.promoted.get("BTS.MessageType");
  const facts: Record<string, unknown> = { from, type, promoted, file: context.written.get("FILE.ReceivedFileName") };
  const addressee = context.text("BTS.DestinationParty");
  if (addressee !== undefined) facts.addressee = [addressee, context.text("BTS.DestinationPartyQualifier") ?? null];
  return facts;
}

/** Distinguished fields are the body by another name, and the engine's own properties say nothing that events do not. */
const untracked = /^(BTS|Waybill|Distinguished)\./;

/** For a port with `trackProperties`. Sensitive ones never reach tracking, and neither does what is too long to be a key. */
export function trackedProperties({ written }: Context, sensitive: ReadonlySet<string>): Record<string, PropertyValue> {
  const tracked: Record<string, PropertyValue> = {};
  for (const [key, value] of written) {
    if (untracked.test(key) || sensitive.has(key) || String(value).length > longestPromotedValue) continue;
    tracked[key] = typeof value === "string" ? shownProperty(key, value) : value;
  }
  return tracked;
}
