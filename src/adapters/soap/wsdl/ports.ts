import { WaybillError } from "../../../base/index.ts";
import { xsdNamespace, type XmlElement } from "../../../xml/index.ts";
import { soapVersions, type QName, type SoapVersion } from "../envelopes.ts";
import type { Operation, Parameter, Payload } from "../operations.ts";
import type { WsdlDocuments } from "./documents.ts";

/** A SOAP port of a WSDL. */
export interface WsdlPort {
  readonly service: string;
  readonly name: string;
  readonly address: string | undefined;
  readonly portType: XmlElement;
  readonly version: SoapVersion;
  /** The local names of its policy's assertions, such as `UsingAddressing` and `UsernameToken`. */
  readonly assertions: ReadonlySet<string>;
  readonly operations: readonly Operation[];
  /** In the rpc style no schema defines a body's element, so these say what it holds. */
  readonly rpcElements: readonly { readonly element: QName; readonly parts: readonly XmlElement[] }[];
  /** It uses SOAP encoding, which no schema describes. */
  readonly isEncoded: boolean;
}

/** One for each SOAP binding, whether or not a service offers it. There may be none. */
export function soapBindingsOf(documents: WsdlDocuments): WsdlPort[] {
  const reader = new PortReader(documents);
  const bindings = documents.definitions.flatMap((root) => root.childrenNamed("binding"));
  return bindings.flatMap((binding) => reader.read(binding, undefined) ?? []);
}

/** Those that a service offers over HTTP, or where there is no service, one for each SOAP binding. */
export function soapPortsOf(documents: WsdlDocuments): WsdlPort[] {
  const reader = new PortReader(documents);
  const services = documents.definitions.flatMap((root) => root.childrenNamed("service"));
  const offered = services.flatMap((service) => service.childrenNamed("port"));
  const ports =
    offered.length > 0
      ? offered.flatMap((port) => reader.read(reader.follow(port, "binding", "binding"), port) ?? [])
      : soapBindingsOf(documents);
  if (ports.length > 0) return ports;
  throw new WaybillError("wsdl.no-soap-port", {
    message: "The WSDL has no SOAP binding over HTTP.",
    hint: "Give the WSDL that holds the service and its bindings.",
    file: documents.definitions[0]!.file,
  });
}

const nameOf = (element: XmlElement): string => element.attribute("name") ?? "";
const targetOf = (element: XmlElement): string => element.attribute("targetNamespace") ?? "";
const actionOn = (element: XmlElement | undefined): string | undefined =>
  element?.attributes.find(({ local }) => local === "Action")?.value;

class PortReader {
  readonly #documents: WsdlDocuments;
  readonly #index = new Map<string, XmlElement>();

  constructor(documents: WsdlDocuments) {
    this.#documents = documents;
    for (const root of [...documents.definitions, ...documents.schemas])
      for (const child of root.children) this.#index.set(`${child.local} ${targetOf(root)} ${nameOf(child)}`, child);
  }

  follow(from: XmlElement, attribute: string, kind: string): XmlElement {
    const found = this.#find(from, attribute, kind);
    if (found) return found;
    const symbol = from.attribute(attribute) ?? "";
    const message = `The ${kind} "${symbol}" is not defined.`;
    throw new WaybillError("wsdl.unresolved", {
      message,
      hint: "Add the document that defines it.",
      symbol,
      ...from.place,
    });
  }

  read(binding: XmlElement, port: XmlElement | undefined): WsdlPort | undefined {
    const version = Object.values(soapVersions).find(({ wsdlNamespace }) => binding.child("binding", wsdlNamespace));
    const soap = binding.child("binding", version?.wsdlNamespace);
    if (!version || !/http\/?$|bindings\/HTTP/i.test(soap?.attribute("transport") ?? "http")) return undefined;
    const portType = this.follow(binding, "type", "portType");
    const rpcElements: WsdlPort["rpcElements"][number][] = [];
    const operations = binding.childrenNamed("operation").map((bound): Operation => {
      const name = nameOf(bound);
      const abstract = portType.childrenNamed("operation").find((each) => nameOf(each) === name);
      const details = bound.child("operation", version.wsdlNamespace);
      const isRpc = (details?.attribute("style") ?? soap?.attribute("style")) === "rpc";
      const payload = (side: "input" | "output"): Payload | undefined => {
        const [message, body] = [abstract?.child(side), bound.child(side)?.child("body")];
        if (!message) return undefined;
        const parts = this.#bodyParts(message, bound.child(side));
        if (!isRpc) return this.#documentPayload(parts[0]);
        const element = {
          namespace: body?.attribute("namespace") ?? "",
          local: side === "input" ? name : `${name}Response`,
        };
        rpcElements.push({ element, parts });
        return { element, parameters: parts.map((part) => parameterOf(part, { namespace: "", local: nameOf(part) })) };
      };
      return {
        name,
        action: details?.attribute("soapAction") || (actionOn(abstract?.child("input")) ?? ""),
        replyAction: actionOn(abstract?.child("output")),
        request: payload("input") ?? { element: undefined },
        response: payload("output"),
        faults: (abstract?.childrenNamed("fault") ?? []).map((fault) => ({
          name: nameOf(fault),
          detail: this.#documentPayload(this.#bodyParts(fault, undefined)[0]),
        })),
      };
    });
    return {
      service: nameOf(port?.parent ?? portType),
      name: nameOf(port ?? binding),
      address: port?.child("address")?.attribute("location"),
      portType,
      version,
      assertions: this.#assertionsOf(binding),
      operations,
      rpcElements,
      isEncoded: binding.descendants("body").some((body) => body.attribute("use") === "encoded"),
    };
  }

  #find(from: XmlElement, attribute: string, kind: string): XmlElement | undefined {
    const name = referenceIn(from, attribute);
    // A schema with no namespace takes that of the one that includes it.
    return (
      name && (this.#index.get(`${kind} ${name.namespace} ${name.local}`) ?? this.#index.get(`${kind}  ${name.local}`))
    );
  }

  #bodyParts(use: XmlElement, bound: XmlElement | undefined): XmlElement[] {
    const message = this.follow(use, "message", "message");
    const listed = bound?.child("body")?.attribute("parts")?.split(/\s+/);
    const inHeaders = (bound?.childrenNamed("header") ?? [])
      .filter((header) => this.#find(header, "message", "message") === message)
      .map((header) => header.attribute("part"));
    return message
      .childrenNamed("part")
      .filter((part) => listed?.includes(nameOf(part)) ?? !inHeaders.includes(nameOf(part)));
  }

  #documentPayload(part: XmlElement | undefined): Payload {
    const declared = part && this.#find(part, "element", "element");
    const type = declared && (declared.child("complexType") ?? this.#find(declared, "type", "complexType"));
    const children = (type?.child("sequence") ?? type?.child("all"))?.childrenNamed("element") ?? [];
    const parameters = children.map((child) => parameterOf(child, referenceIn(child, "ref") ?? localNameOf(child)));
    return { element: part && referenceIn(part, "element"), parameters: type && parameters };
  }

  #assertionsOf(binding: XmlElement): Set<string> {
    const ids = binding.descendants("PolicyReference").map((reference) => reference.attribute("URI"));
    const policies = this.#documents.definitions
      .flatMap((root) => root.childrenNamed("Policy"))
      .filter(({ attributes }) =>
        attributes.some(({ local, value }) => /^id$/i.test(local) && ids.includes(`#${value}`)),
      );
    return new Set([binding, ...policies].flatMap((each) => each.descendants().map(({ local }) => local)));
  }
}

export function referenceIn(element: XmlElement, attribute: string): QName | undefined {
  const written = element.attribute(attribute);
  return written === undefined ? undefined : element.resolveName(written);
}

function localNameOf(declaration: XmlElement): QName {
  let schema = declaration;
  while (!schema.is("schema", xsdNamespace)) schema = schema.parent!;
  const isQualified = (declaration.attribute("form") ?? schema.attribute("elementFormDefault")) === "qualified";
  return { namespace: isQualified ? targetOf(schema) : "", local: nameOf(declaration) };
}

/** As in a BizTalk web reference, a part's root is named for its type: `<string>`, or the complex type's own name. */
function parameterOf(declaration: XmlElement, element: QName): Parameter {
  const type = referenceIn(declaration, "type");
  const holdsAnything = declaration
    .child("complexType")
    ?.child("sequence")
    ?.children.every(({ local }) => local === "any");
  const root = type?.namespace === xsdNamespace ? { namespace: "", local: type.local } : (type ?? element);
  return { name: element.local, element, root: holdsAnything ? undefined : root };
}
