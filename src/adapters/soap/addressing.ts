import { hash } from "node:crypto";
import { escapeText, parseElement } from "../../xml/index.ts";
import type { Header } from "./envelopes.ts";

export const addressingNamespaces = {
  "1.0": "http://www.w3.org/2005/08/addressing",
  "2004": "http://schemas.xmlsoap.org/ws/2004/08/addressing",
} as const;

const current = addressingNamespaces["1.0"];

/** The WS-Addressing headers of a message. */
export interface Addressing {
  readonly namespace: string;
  readonly action: string | undefined;
  readonly messageId: string | undefined;
  readonly to: string | undefined;
  readonly from: string | undefined;
  readonly replyTo: string | undefined;
}

export function isAddressing({ name: { namespace } }: Header): boolean {
  return namespace === current || namespace === addressingNamespaces["2004"];
}

export function addressingIn(headers: readonly Header[]): Addressing | undefined {
  const own = headers.filter(isAddressing);
  if (own.length === 0) return undefined;
  const { children } = parseElement(`<all>${own.map(({ xml }) => xml).join("")}</all>`);
  const valueOf = (local: string): string | undefined => {
    const header = children.find((child) => child.local === local);
    return (header?.child("Address") ?? header)?.text.trim();
  };
  return {
    namespace: own[0]!.name.namespace,
    action: valueOf("Action"),
    messageId: valueOf("MessageID"),
    to: valueOf("To"),
    from: valueOf("From"),
    replyTo: valueOf("ReplyTo"),
  };
}

/** The address that stands for the connection that a request came by. */
export function anonymousIn(namespace: string): string {
  return namespace === current ? `${namespace}/anonymous` : `${namespace}/role/anonymous`;
}

export function faultActionIn(namespace: string): string {
  return namespace === current ? `${namespace}/soap/fault` : `${namespace}/fault`;
}

/** Its `MessageID` comes from the delivery's id, so that every attempt has the same. */
export function requestHeaders(namespace: string, action: string, to: string, deliveryId: string): string {
  const id = hash("sha256", deliveryId).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "urn:uuid:$1-$2-8$3-8$4-$5");
  return (
    header(namespace, "Action", escapeText(action), true) +
    header(namespace, "MessageID", id) +
    header(namespace, "ReplyTo", `<a:Address>${anonymousIn(namespace)}</a:Address>`) +
    header(namespace, "To", escapeText(to), true)
  );
}

export function replyHeaders({ namespace, messageId }: Addressing, action: string): string {
  return (
    header(namespace, "Action", escapeText(action), true) +
    (messageId === undefined ? "" : header(namespace, "RelatesTo", escapeText(messageId))) +
    (namespace === current ? "" : header(namespace, "To", anonymousIn(namespace)))
  );
}

function header(namespace: string, local: string, xml: string, mustUnderstand = false): string {
  return `<a:${local} xmlns:a="${namespace}"${mustUnderstand ? ' s:mustUnderstand="1"' : ""}>${xml}</a:${local}>`;
}
