import { escapeAttribute, type XmlElement } from "../../../xml/index.ts";
import type { Operation } from "../operations.ts";
import { rewritten } from "../rewriting.ts";
import { wsdlNamespace, type WsdlDocuments } from "./documents.ts";

/** What a location says of itself. */
export interface Publication {
  readonly operations: readonly Operation[];
  /** Its WSDL and what that imports, by the query that asks for each. They hold `ownAddress`. */
  readonly documents: ReadonlyMap<string, string>;
}

/** Stands for the address by which a caller has reached the location. */
export const ownAddress = "\uE000address\uE000";

export function withAddress(document: string, address: string): string {
  return `<?xml version="1.0" encoding="utf-8"?>\n${document.replaceAll(ownAddress, () => escapeAttribute(address))}`;
}

/** Names each document by a query, and writes it with its imports and addresses leading back to the location. */
export function servedDocuments(
  roots: readonly XmlElement[],
  targets: WsdlDocuments["targets"],
): { readonly queries: ReadonlyMap<XmlElement, string>; readonly documents: Map<string, string> } {
  const queryOf = (root: XmlElement, index: number): string =>
    root.namespace !== wsdlNamespace ? `xsd=xsd${index}` : index === 0 ? "wsdl" : `wsdl=wsdl${index}`;
  const queries = new Map(roots.map((root, index) => [root, queryOf(root, index)]));
  const attributes = (element: XmlElement): Record<string, string> | undefined => {
    if (element.is("address") && element.parent?.is("port", wsdlNamespace)) return { location: ownAddress };
    const target = targets.get(element);
    const name = element.namespace === wsdlNamespace ? "location" : "schemaLocation";
    return target && { [name]: `${ownAddress}?${queries.get(target)}` };
  };
  const replace = (element: XmlElement): string | undefined => {
    // Promotions and .NET names are no business of a caller's.
    if (element.is("appinfo") && element.children.some(({ namespace }) => /\/BizTalk\//.test(namespace))) return "";
    if (!element.is("Address") || !element.parent?.is("EndpointReference")) return undefined;
    return rewritten(element).replace(/>[^]*</, `>${ownAddress}<`);
  };
  return {
    queries,
    documents: new Map(roots.map((root) => [queries.get(root)!, rewritten(root, { attributes, replace })])),
  };
}
