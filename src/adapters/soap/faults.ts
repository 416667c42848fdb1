import { escapeText, type XmlElement } from "../../xml/index.ts";
import type { QName, SoapVersion } from "./envelopes.ts";
import { contentOf } from "./rewriting.ts";
import { declaration } from "./xml-copies.ts";

/** A fault of either version. */
export interface Fault {
  readonly code: "Sender" | "Receiver" | "MustUnderstand" | "VersionMismatch";
  /** SOAP 1.1 has only one code, which is this if there is one. */
  readonly subcode?: QName | undefined;
  readonly reason: string;
  readonly actor?: string | undefined;
  /** XML. */
  readonly detail?: string | undefined;
}

/** Thrown to answer a caller with a fault. */
export class FaultError extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.reason);
    this.fault = fault;
  }
}

const olderNames = { Sender: "Client", Receiver: "Server" } as Partial<Record<Fault["code"], string>>;
const codes = ["Sender", "Receiver", "MustUnderstand", "VersionMismatch"] as const;

export function readFault(fault: XmlElement): Fault {
  const nameIn = (element: XmlElement | undefined): QName | undefined =>
    element && (element.resolveName(element.text) ?? { namespace: "", local: element.text.trim() });
  const main = nameIn(fault.child("faultcode") ?? fault.child("Code")?.child("Value"));
  const isStandard = main?.namespace === fault.namespace;
  const family = main?.local.split(".")[0];
  const detail = fault.child("detail") ?? fault.child("Detail");
  return {
    code: codes.find((code) => isStandard && (code === family || olderNames[code] === family)) ?? "Receiver",
    subcode: isStandard ? nameIn(fault.child("Code")?.child("Subcode")?.child("Value")) : main,
    reason: (fault.child("faultstring") ?? fault.child("Reason")?.child("Text"))?.text ?? "",
    actor: (fault.child("faultactor") ?? fault.child("Node"))?.text,
    detail: detail && contentOf(detail),
  };
}

/** For an envelope whose prefix is `s`. */
export function faultXml({ name }: SoapVersion, { code, subcode, reason, actor, detail }: Fault): string {
  const element = (tag: string, xml: string | undefined): string => (xml ? `<${tag}>${xml}</${tag}>` : "");
  const named = (tag: string, { namespace, local }: QName): string =>
    `<${tag}${namespace && declaration("c", namespace)}>${namespace && "c:"}${escapeText(local)}</${tag}>`;
  // A reason may quote a caller's bytes, and XML cannot hold control characters even escaped.
  const text = escapeText(reason.replace(/[^\P{Cc}\t\r\n]|[\p{Cs}\uFFFE\uFFFF]/gu, " "));
  const where = actor && escapeText(actor);
  const content =
    name === "1.1"
      ? [
          subcode ? named("faultcode", subcode) : element("faultcode", `s:${olderNames[code] ?? code}`),
          `<faultstring>${text}</faultstring>`,
          element("faultactor", where),
          element("detail", detail),
        ]
      : [
          `<s:Code><s:Value>s:${code}</s:Value>${element("s:Subcode", subcode && named("s:Value", subcode))}</s:Code>`,
          `<s:Reason><s:Text xml:lang="en">${text}</s:Text></s:Reason>`,
          element("s:Node", where),
          element("s:Detail", detail),
        ];
  return element("s:Fault", content.join(""));
}
