import { type Schema } from "../../../schemas/index.ts";
import { XmlWriter, xsdNamespace, type XmlElement } from "../../../xml/index.ts";
import { typeOf, type QName, type SoapVersion } from "../envelopes.ts";
import type { Operation, Parameter, Payload } from "../operations.ts";
import { wsdlNamespace } from "./documents.ts";
import { ownAddress, servedDocuments, type Publication } from "./publication.ts";

type SchemaFile = Schema["file"];

export interface Contract {
  readonly service: string;
  readonly namespace: string;
  readonly version: SoapVersion;
  readonly addressing: boolean;
  readonly operations: readonly Operation[];
  /** The file that defines each element, by its message type. Any other element is declared in the WSDL itself. */
  readonly schemas: ReadonlyMap<string, SchemaFile>;
}

const addressingNamespace = "http://www.w3.org/2006/05/addressing/wsdl";

/** A document/literal WSDL, with each schema file as a document of its own. */
export function publish(contract: Contract): Publication {
  const files = new Set(contract.schemas.values());
  const targets = new Map<XmlElement, XmlElement>();
  // This grows as it is walked.
  for (const { links } of files) {
    for (const { node, file } of links.filter((link) => link.file)) {
      files.add(file!);
      targets.set(node, file!.node);
    }
  }
  const { queries, documents } = servedDocuments(
    [...files].map(({ node }) => node),
    targets,
  );
  documents.set("wsdl", new WsdlWriter(contract, ({ node }) => `${ownAddress}?${queries.get(node)}`).write());
  return { operations: contract.operations, documents };
}

/** The messages of an operation: the WSDL's element for each, its name there, and what it carries. */
function messagesOf({
  name,
  request,
  response,
  faults,
}: Operation): { kind: string; name: string; payload: Payload }[] {
  return [
    { kind: "input", name: `${name}Request`, payload: request },
    ...(response ? [{ kind: "output", name: `${name}Response`, payload: response }] : []),
    ...faults.map((fault) => ({ kind: "fault", name: `${name}${fault.name}`, payload: fault.detail })),
  ];
}

class WsdlWriter {
  readonly #contract: Contract;
  readonly #locationOf: (file: SchemaFile) => string;
  readonly #xml = new XmlWriter({ indent: "  " });

  constructor(contract: Contract, locationOf: (file: SchemaFile) => string) {
    this.#contract = contract;
    this.#locationOf = locationOf;
  }

  write(): string {
    const { service, namespace, version, addressing, operations } = this.#contract;
    const xml = this.#xml.start("wsdl:definitions", {
      name: service,
      targetNamespace: namespace,
      "xmlns:tns": namespace,
      "xmlns:wsdl": wsdlNamespace,
      "xmlns:soap": version.wsdlNamespace,
      "xmlns:xsd": xsdNamespace,
      "xmlns:wsaw": addressing ? addressingNamespace : undefined,
    });
    const messages = operations.flatMap(messagesOf);
    this.#types(messages.map(({ payload }) => payload));
    for (const { name, payload } of messages) {
      const content = payload.element ? reference("element", payload.element) : { type: "xsd:anyType" };
      xml.start("wsdl:message", { name });
      xml.element("wsdl:part", "", { name: payload.parameters ? "parameters" : "part", ...content }).end();
    }
    this.#portType();
    this.#binding();
    xml
      .start("wsdl:service", { name: service })
      .start("wsdl:port", { name: `${service}Soap`, binding: `tns:${service}Soap` });
    return xml.element("soap:address", "", { location: ownAddress }).end().end().end().take();
  }

  #types(payloads: readonly Payload[]): void {
    const { schemas, namespace: own } = this.#contract;
    const xml = this.#xml.start("wsdl:types");
    const inline = new Map(payloads.flatMap((each) => (each.element ? [[typeOf(each.element), each] as const] : [])));
    for (const type of schemas.keys()) inline.delete(type);
    const files = [...new Set(schemas.values())];
    const inlineNamespaces = [...inline.values()].map(({ element }) => element!.namespace);
    // A namespace is imported only once, so where several files share one, a schema of that namespace includes them.
    const isShared = ({ targetNamespace }: SchemaFile): boolean =>
      files.filter((file) => file.targetNamespace === targetNamespace).length > 1;
    const shared = files.filter(isShared).map(({ targetNamespace }) => targetNamespace);
    const namespaces = new Set([...inlineNamespaces, ...shared]);
    for (const namespace of namespaces.size > 0 ? namespaces : [`${own.replace(/\/$/, "")}/Imports`]) {
      xml.start("xsd:schema", { targetNamespace: namespace || undefined, elementFormDefault: "qualified" });
      for (const file of files) {
        const schemaLocation = this.#locationOf(file);
        if (file.targetNamespace === namespace) xml.element("xsd:include", "", { schemaLocation });
        else if (!namespaces.has(file.targetNamespace))
          xml.element("xsd:import", "", { namespace: file.targetNamespace || undefined, schemaLocation });
      }
      for (const other of namespaces)
        if (other !== namespace) xml.element("xsd:import", "", { namespace: other || undefined });
      for (const payload of inline.values()) if (payload.element!.namespace === namespace) this.#element(payload);
      xml.end();
    }
    xml.end();
  }

  #element({ element, parameters }: Payload): void {
    const xml = this.#xml.start("xsd:element", { name: element!.local });
    if (!parameters) this.#anything();
    else {
      xml.start("xsd:complexType").start("xsd:sequence");
      for (const parameter of parameters) this.#parameter(parameter);
      xml.end().end();
    }
    xml.end();
  }

  #parameter({ element, root }: Parameter): void {
    const xml = this.#xml;
    if (root === element) xml.start("xsd:element", { minOccurs: "0", ...reference("ref", element) });
    else xml.start("xsd:element", { minOccurs: "0", name: element.local, type: root && `xsd:${root.local}` });
    if (!root) this.#anything();
    xml.end();
  }

  #anything(): void {
    const xml = this.#xml.start("xsd:complexType", { mixed: "true" }).start("xsd:sequence");
    xml.element("xsd:any", "", { minOccurs: "0", maxOccurs: "unbounded", processContents: "lax" }).end().end();
  }

  #portType(): void {
    const { service, operations, addressing } = this.#contract;
    const xml = this.#xml.start("wsdl:portType", { name: service });
    for (const operation of operations) {
      const actions: Record<string, string> = { input: operation.action, output: `${operation.action}Response` };
      xml.start("wsdl:operation", { name: operation.name });
      for (const { kind, name } of messagesOf(operation)) {
        const action = addressing ? actions[kind] : undefined;
        xml.element(`wsdl:${kind}`, "", { name, message: `tns:${name}`, "wsaw:Action": action });
      }
      xml.end();
    }
    xml.end();
  }

  #binding(): void {
    const { service, operations, addressing } = this.#contract;
    const xml = this.#xml.start("wsdl:binding", { name: `${service}Soap`, type: `tns:${service}` });
    if (addressing) xml.element("wsaw:UsingAddressing", "");
    xml.element("soap:binding", "", { transport: "http://schemas.xmlsoap.org/soap/http", style: "document" });
    for (const operation of operations) {
      xml
        .start("wsdl:operation", { name: operation.name })
        .element("soap:operation", "", { soapAction: operation.action });
      for (const { kind, name } of messagesOf(operation)) {
        xml.start(`wsdl:${kind}`, { name });
        if (kind === "fault") xml.element("soap:fault", "", { name, use: "literal" });
        else xml.element("soap:body", "", { use: "literal" });
        xml.end();
      }
      xml.end();
    }
    xml.end();
  }
}

/** An attribute whose value is a qualified name, with the prefix that it needs. */
export function reference(attribute: string, { namespace, local }: QName): Record<string, string> {
  return namespace === "" ? { [attribute]: local } : { "xmlns:q": namespace, [attribute]: `q:${local}` };
}
