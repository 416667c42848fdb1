import { describeError, unlessRefused, WaybillError } from "../../../base/index.ts";
import { messageTypeOf, splitMessageType } from "../../../messages/index.ts";
import type { OperationPart, PortOperation } from "../../../orchestrations/index.ts";
import type { Schema } from "../../../schemas/index.ts";
import { parseElement, type XmlElement } from "../../../xml/index.ts";
import type { Surroundings } from "../../surroundings.ts";
import { soapVersions } from "../envelopes.ts";
import type { Operation, Parameter, Payload } from "../operations.ts";
import type { SoapReceiveSettings, SoapSendSettings } from "../settings.ts";
import { filesIn, WsdlDocuments } from "./documents.ts";
import { soapPortsOf, type WsdlPort } from "./ports.ts";
import { servedDocuments, type Publication } from "./publication.ts";
import { publish } from "./write-wsdl.ts";

type Offer = PortOperation & { readonly action?: string | undefined };

const simpleRoots = /^(string|boolean|int|long|short|double|float|decimal|dateTime|base64Binary)$/;
const lastSegment = (address: string): string => /([^/]*)\/?$/.exec(address.split("?")[0]!)![1]!;

/** From the first there is of: a WSDL file, `operations`, the publishing wizard's description, bound orchestrations. */
export function publicationOf(settings: SoapReceiveSettings, surroundings: Surroundings): Publication | undefined {
  if (settings.wsdl !== undefined) {
    const { documents, ports } = openWsdl(settings.wsdl, surroundings);
    const operations = new Map(ports.flatMap((port) => port.operations).map((each) => [each.name, each]));
    const served = servedDocuments([...documents.roots.values()], documents.targets);
    return { operations: [...operations.values()], documents: served.documents };
  }
  const name = lastSegment(settings.route).replace(/\.(svc|asmx)$/i, "");
  const listed = settings.operations && listedOffers(settings.operations, surroundings);
  const described = listed ? undefined : wizardDescription(name, surroundings);
  const offers: readonly Offer[] = listed ?? described?.offers ?? surroundings.operations;
  if (offers.length === 0) return undefined;

  const { wrapped, addressing, namespace = described?.namespace ?? "http://tempuri.org/" } = settings;
  const service = (settings.service ?? name).replace(/[^\p{L}\d_.-]/gu, "_").replace(/^(?![\p{L}_])/u, "Service");
  const payloads = new PayloadTypes(namespace, surroundings);
  const payloadOf = (parts: readonly OperationPart[], wrapper: string): Payload =>
    wrapped ? payloads.wrapped(parts, wrapper) : payloads.bare(parts);
  const operations = [...new Map(offers.map((offer) => [offer.name, offer])).values()].map((offer): Operation => ({
    name: offer.name,
    action: offer.action ?? (wrapped ? `${namespace.replace(/\/$/, "")}/${service}/${offer.name}` : offer.name),
    request: payloadOf(offer.request, offer.name),
    response: offer.response && payloadOf(offer.response, `${offer.name}Response`),
    faults: offer.faults.map((fault) => ({ name: fault.name, detail: payloads.bare(fault.parts) })),
  }));
  const version = soapVersions[settings.soapVersion];
  return publish({ service, namespace, version, addressing, operations, schemas: payloads.schemas });
}

/** The operations of the service that a port calls. With `wrapped` and no `wsdl`, the application's WSDLs are searched. */
export function operationsOf(settings: SoapSendSettings, surroundings: Surroundings): readonly Operation[] {
  const { wsdl, wrapped, service, url } = settings;
  const ports = wsdl !== undefined ? openWsdl(wsdl, surroundings).ports : wrapped ? everyPort(surroundings) : [];
  const port =
    ports.find((each) => each.service === service) ??
    ports.find(({ address = "" }) => lastSegment(address).toLowerCase() === lastSegment(url).toLowerCase()) ??
    (wsdl === undefined ? undefined : ports[0]);
  if (port?.isEncoded && wrapped) throw encodedRefusal(port);
  return port?.operations ?? [];
}

export function encodedRefusal({ name }: WsdlPort): WaybillError {
  return new WaybillError("wsdl.encoded", {
    message: `The port ${name} uses SOAP encoding (use="encoded"), which is not supported.`,
    hint: "Ask for a literal binding, or make the body with a map and set the port's action.",
  });
}

function openWsdl(name: string, { sources, file }: Surroundings): { documents: WsdlDocuments; ports: WsdlPort[] } {
  const path = sources.findFile(name, file);
  if (path === undefined)
    throw new WaybillError("wsdl.not-found", { message: `There is no file ${name}.`, symbol: name });
  try {
    const documents = new WsdlDocuments(path, filesIn(sources));
    return { documents, ports: soapPortsOf(documents) };
  } catch (error) {
    // The finding stands at the port, so the place in the WSDL goes into its text.
    throw error instanceof WaybillError ? new WaybillError(error.code, { message: describeError(error) }) : error;
  }
}

function everyPort({ sources }: Surroundings): WsdlPort[] {
  const paths = sources.paths().filter((path) => /\.wsdl$/i.test(path));
  // What is found by searching may be another project's, so a fault in it is no fault of the port.
  return paths.flatMap((path) => unlessRefused(() => soapPortsOf(new WsdlDocuments(path, filesIn(sources)))) ?? []);
}

function listedOffers(operations: NonNullable<SoapReceiveSettings["operations"]>, surroundings: Surroundings): Offer[] {
  const partsOf = (type: string): OperationPart[] => {
    const { messageType } = surroundings.document(type);
    return [{ name: splitMessageType(messageType).local, messageType, schemaType: type }];
  };
  return Object.entries(operations).map(([name, { action, request, response, faults }]) => ({
    name,
    action,
    request: partsOf(request),
    response: response === undefined ? undefined : partsOf(response),
    faults: faults.map(partsOf).map((parts) => ({ name: parts[0]!.name, parts })),
  }));
}

/** The WCF publishing wizard leaves a ServiceDescription.xml beside each .svc file. */
function wizardDescription(
  name: string,
  { sources }: Surroundings,
): { namespace?: string; offers: Offer[] } | undefined {
  const service = sources
    .paths()
    .filter((path) => /(^|\/)ServiceDescription\.xml$/i.test(path))
    .flatMap((path) => unlessRefused(() => parseElement(sources.read(path)))?.childrenNamed("Service") ?? [])
    .find((each) => each.attribute("Name")?.toLowerCase() === name.toLowerCase());
  if (!service) return undefined;
  const description = service.parent!;
  const partsOf = (message: XmlElement | undefined): OperationPart[] => {
    const type = description.children.find((each) => each.attribute("Name") === message?.attribute("MessageType"));
    const root = type?.attribute("RootName");
    const messageType = root ? messageTypeOf(type!.attribute("TargetNamespace") ?? "", root) : undefined;
    return [{ name: "part", messageType, schemaType: messageType }];
  };
  const offers = service.descendants("Operation").map((operation) => ({
    name: operation.attribute("Name") ?? "",
    request: partsOf(operation.child("Input")),
    response: operation.child("Output") && partsOf(operation.child("Output")),
    faults: operation
      .childrenNamed("Fault")
      .map((fault) => ({ name: fault.attribute("Name") ?? "", parts: partsOf(fault) })),
  }));
  return { namespace: description.attribute("TargetNamespace"), offers };
}

/** Turns the parts of messages into what a SOAP body holds, and gathers the schemas that define them. */
class PayloadTypes {
  readonly schemas = new Map<string, Schema["file"]>();
  readonly #namespace: string;
  readonly #surroundings: Surroundings;

  constructor(namespace: string, surroundings: Surroundings) {
    this.#namespace = namespace;
    this.#surroundings = surroundings;
  }

  bare([part]: readonly OperationPart[]): Payload {
    if (part?.messageType === undefined) return { element: undefined };
    const { messageType, schemaType } = part;
    const file = schemaType && unlessRefused(() => this.#surroundings.document(schemaType))?.schema?.file;
    if (file) this.schemas.set(messageType, file);
    return { element: splitMessageType(messageType) };
  }

  wrapped(parts: readonly OperationPart[], local: string): Payload {
    const namespace = this.#namespace;
    const parameters = parts.map((part): Parameter => {
      const { name, messageType = "" } = part;
      const { element: root } = this.bare([part]);
      if (root && this.schemas.has(messageType)) return { name, element: root, root };
      // A message that is not multi-part has one part, which BizTalk calls "part".
      const element = { namespace, local: name === "body" ? "part" : name };
      return { name, element, root: simpleRoots.test(messageType) ? root : undefined };
    });
    return { element: { namespace, local }, parameters };
  }
}
