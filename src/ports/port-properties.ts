import { hash } from "node:crypto";
import { type Context } from "../messages/index.ts";

export const traceparentKey = "Waybill.Traceparent";
export const replyTokenKey = "BTS.EpmRRCorrelationToken";

/** The GUID of a port, group or transport. It comes from the name, so every node and deployment agrees on it. */
export function guidOf(kind: "receive port" | "send port" | "transport" | "group", name: string): string {
  const digits = hash("sha256", `${kind}:${name}`).toUpperCase();
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "{$1-$2-$3-$4-$5}");
}

/** Names the session whose caller waits, and until when. */
export function replyToken(sessionId: string, deadline: number, messageId: string): string {
  return `${sessionId}/${deadline}/${messageId}`;
}

/** The token of the request that this message answers, if it is a reply. */
export function answeredToken({ promoted }: Context): string | undefined {
  return promoted.get("BTS.RouteDirectToTP") === true ? promoted.get(replyTokenKey)?.toString() : undefined;
}

export function sessionOfToken(token: string): string {
  return token.split("/", 1)[0]!;
}

/** Makes `reply` the answer to `request`, if a caller waits for one. */
export function addressToCaller(reply: Context, request: Context): void {
  const token = request.promoted.get(replyTokenKey);
  if (token !== undefined && answeredToken(request) === undefined)
    reply.promote(replyTokenKey, token).promote("BTS.RouteDirectToTP", true);
}

/** The properties that a send port subscribes to by itself. */
export function sendPortAddress(name: string): [key: string, value: string][] {
  return [
    ["BTS.SPID", guidOf("send port", name)],
    ["BTS.SPTransportID", guidOf("transport", name)],
  ];
}
