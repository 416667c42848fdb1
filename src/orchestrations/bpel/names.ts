import { didYouMean, Refusal, type FindingKind } from "../../base/index.ts";
import { messageTypeOf } from "../../messages/index.ts";
import type { XmlElement } from "../../xml/index.ts";

export const namespaces = {
  "1.1": "http://schemas.xmlsoap.org/ws/2003/03/business-process/",
  "2.0": "http://docs.oasis-open.org/wsbpel/2.0/process/executable",
  abstract: "http://docs.oasis-open.org/wsbpel/2.0/process/abstract",
  wsdl: "http://schemas.xmlsoap.org/wsdl/",
  soap: "http://schemas.xmlsoap.org/soap/envelope/",
  /** Of the faults that BPEL has no name for. */
  waybill: "urn:waybill:bpel",
} as const;

export type Version = "1.1" | "2.0";

export interface QName {
  readonly namespace: string;
  readonly local: string;
}

export function keyOf({ namespace, local }: QName): string {
  return messageTypeOf(namespace, local);
}

export function refuse(at: XmlElement, kind: FindingKind, code: string, message: string, symbol?: string): never {
  throw new Refusal([{ code: `bpel.${code}`, kind, message, symbol, ...at.place }]);
}

export function invalid(at: XmlElement, message: string, symbol?: string): never {
  return refuse(at, "invalid", "invalid", message, symbol);
}

export function unsupported(at: XmlElement, symbol: string, remedy: string): never {
  return refuse(at, "unsupported", "unsupported", `${symbol} is not supported. ${remedy}`, symbol);
}

/** What goes by a name, or a refusal that suggests the nearest. */
export function named<T>(known: ReadonlyMap<string, T>, name: string, what: string, at: XmlElement): T {
  if (known.has(name)) return known.get(name)!;
  const remedy = didYouMean(name, known.keys()) ?? "Declare it, or correct the name.";
  return refuse(at, "invalid", "unresolved", `There is no ${what} "${name}". ${remedy}`, name);
}

export function required(element: XmlElement, attribute: string): string {
  return element.attribute(attribute) ?? invalid(element, `<${element.local}> needs the attribute ${attribute}.`);
}

export function requiredChild(element: XmlElement, local: string): XmlElement {
  return element.child(local, element.namespace) ?? invalid(element, `<${element.local}> needs a <${local}>.`);
}

export function qualified(written: string, at: XmlElement): QName {
  const name = at.resolveName(written) ?? invalid(at, `The prefix of "${written}" is not declared.`, written);
  return { namespace: name.namespace, local: name.local };
}

export function nameIn(element: XmlElement, attribute: string): QName | undefined {
  const written = element.attribute(attribute);
  return written === undefined ? undefined : qualified(written, element);
}

export function flag(element: XmlElement, attribute: string): boolean | undefined {
  const value = element.attribute(attribute);
  if (value !== undefined && value !== "yes" && value !== "no")
    invalid(element, `${attribute} is "${value}". Write "yes" or "no".`);
  return value === undefined ? undefined : value === "yes";
}

/** The items of a list such as `<variables>`. */
export function listed(owner: XmlElement, item: string): XmlElement[] {
  return owner.child(`${item}s`, owner.namespace)?.childrenNamed(item, owner.namespace) ?? [];
}
