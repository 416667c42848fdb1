import { WaybillError, type Limits } from "../../base/index.ts";
import { readBody, type Message } from "../../messages/index.ts";
import type { XmlElement, XmlNode } from "../../xml/index.ts";
import { addressProperty, settingsOf, transportProperty } from "../engine/ports.ts";
import { Data } from "../engine/values.ts";
import type { Expression, Port } from "../model.ts";
import type { LogicalPort, OperationPart, PortOperation } from "../orchestration.ts";
import type { Operation, Payload } from "./definitions.ts";
import { Documents } from "./documents.ts";
import { raise, Raised } from "./faults.ts";
import { childNamed, elementsIn } from "./markup.ts";
import { invalid, keyOf, named, required, unsupported } from "./names.ts";
import { rootOf } from "./payloads.ts";
import type { Site } from "./site.ts";
import { isElement, type Item } from "./variables.ts";

export const operationKey = "BTS.Operation";

export interface PartnerLink {
  readonly name: string;
  readonly own: XmlElement | undefined;
  readonly partner: XmlElement | undefined;
  readonly inbound: Port;
  /** A send port is one-way or two-way, so a partner that is called in both ways needs two. */
  readonly outbound: ReadonlyMap<Way, Port>;
}

type Way = "one-way" | "request";
/** Gives the values of properties, by their keys. */
type Promoter = (documents: Documents, root: XmlNode | undefined) => [string, string][];

/** The logical ports of one process, and what comes in through them. */
export class Ports {
  readonly logical = new Map<string, LogicalPort>();
  readonly #owner: string;
  readonly #offers = new Map<string, Map<string, { operation: Operation; promoters: Promoter[] }>>();

  constructor(owner: string) {
    this.#owner = owner;
  }

  get all(): LogicalPort[] {
    return Array.from(this.logical.values(), (port) => {
      const offers = this.#offers.get(port.name);
      return {
        ...port,
        isPassThrough: true,
        operations: offers && Array.from(offers.values(), ({ operation }) => described(operation)),
      };
    });
  }

  portOf(name: string, variable: number, isDynamic = false): Port {
    const settings = { name: { owner: this.#owner, name }, promotes: {}, writes: {}, isDynamic, notifies: false };
    return { variable, settings, isSelfCorrelating: false };
  }

  add({ settings }: Port, direction: LogicalPort["direction"], twoWay: boolean, at: XmlElement): void {
    const port: LogicalPort = {
      ...settings.name,
      direction,
      twoWay,
      binding: settings.isDynamic ? "dynamic" : "later",
    };
    if (JSON.stringify(this.logical.get(port.name) ?? port) !== JSON.stringify(port))
      invalid(at, `Partner links of different kinds are called ${port.name}, which is the name of a port. Rename one.`);
    this.logical.set(port.name, port);
  }

  offer(link: PartnerLink, operation: Operation, promoter: Promoter, at: XmlElement): void {
    const twoWay = link.own!.childrenNamed("operation").some((each) => each.child("output"));
    this.add(link.inbound, "receive", twoWay, at);
    const offers = this.#offers.get(link.name) ?? this.#offers.set(link.name, new Map()).get(link.name)!;
    const promoters = [...(offers.get(operation.name)?.promoters ?? []), promoter];
    offers.set(operation.name, { operation, promoters });
  }

  /** Promotes the operation of a message, which its root tells if its adapter has not, and its correlation properties. */
  readonly recognize = async (port: string, { context, parts: [part] }: Message, limits: Limits): Promise<void> => {
    const offers = [...(this.#offers.get(port)?.values() ?? [])];
    const documents = new Documents(limits);
    const root = part?.body.size
      ? documents.read(await readBody(part.body, limits.treeBytes), part.charset)
      : undefined;
    const found = root === undefined ? undefined : keyOf(documents.tree.name(root));
    const fitting = offers.filter(({ operation }) => typeOf(operation.input) === found);
    const said = context.text(operationKey);
    const offer = offers.find(({ operation }) => operation.name === said) ?? (fitting.length === 1 && fitting[0]);
    if (!offer || (said !== undefined && said !== offer.operation.name && context.promoted.has(operationKey))) return;
    context.promote(operationKey, offer.operation.name);
    try {
      for (const [key, value] of offer.promoters.flatMap((each) => each(documents, root))) context.promote(key, value);
    } catch (error) {
      if (!(error instanceof Raised)) throw error;
      throw new WaybillError("bpel.no-correlation", {
        message: `The message for ${offer.operation.name} has no values to correlate it by. ${error.message}`,
        hint: "Check it against the property aliases of its WSDL.",
      });
    }
  };
}

function typeOf(payload: Payload): string | undefined {
  const root = rootOf(payload);
  return root && keyOf(root);
}

function described({ name, input, output, faults }: Operation): PortOperation {
  const partsOf = (payload: Payload): OperationPart[] => [
    { name: "body", messageType: typeOf(payload), schemaType: undefined },
  ];
  return {
    name,
    request: partsOf(input),
    response: output && partsOf(output),
    faults: faults.map(({ name: { local }, type }) => ({ name: local, parts: partsOf({ type, wrapper: undefined }) })),
  };
}

export function declarePartnerLink(element: XmlElement, site: Site): PartnerLink {
  const { definitions, ports, process } = site.build;
  const name = required(element, "name");
  const [own, partner] = [definitions.portType(element, "myRole"), definitions.portType(element, "partnerRole")];
  if (!own && !partner) invalid(element, `The partner link ${name} needs myRole, partnerRole or both.`);
  if ([own, partner].some((portType) => portType && definitions.bindingOf(portType)?.isEncoded))
    site.warn(
      element,
      "encoded",
      `${name} is bound with use="encoded", but its messages are read and written as literal.`,
    );

  const linkOf = (each: XmlElement | undefined): string | undefined => each?.attribute("partnerLink");
  const copies = process.descendants("copy").map((copy) => [linkOf(copy.child("from")), linkOf(copy.child("to"))]);
  // A link that is given this one's endpoint calls through this one's ports. This grows as it is walked.
  const callers = new Set<string | undefined>([name]);
  for (const caller of callers) for (const [from, to] of copies) if (to && from === caller) callers.add(to);
  const calls = process.descendants("invoke").filter((invoke) => callers.has(linkOf(invoke)));
  const called = (partner?.childrenNamed("operation") ?? []).filter((operation) =>
    calls.some((call) => call.attribute("operation") === operation.attribute("name")),
  );
  const ways = new Set(called.map((operation): Way => (operation.child("output") ? "request" : "one-way")));
  const isDynamic = copies.some(([from, to]) => to === name && from === undefined);
  const outbound = Array.from(ways, (way) => {
    const suffix = way === "one-way" && ways.size > 1 ? ".OneWay" : own ? ".Partner" : "";
    const port = ports.portOf(name + suffix, site.allocate(), isDynamic);
    ports.add(port, "send", way === "request", element);
    return [way, port] as const;
  });
  return { name, own, partner, inbound: ports.portOf(name, site.allocate()), outbound: new Map(outbound) };
}

/** The link and the operation that an activity names. */
export function addressed(
  element: XmlElement,
  side: "own" | "partner",
  site: Site,
): { link: PartnerLink; operation: Operation } {
  const link = linkIn(element, side, site);
  return { link, operation: site.build.definitions.operation(link[side]!, required(element, "operation"), element) };
}

function linkIn(element: XmlElement, side: "own" | "partner", site: Site): PartnerLink {
  const link = named(site.around.partnerLinks, required(element, "partnerLink"), "partner link", element);
  if (!link[side])
    invalid(element, `The partner link ${link.name} has no ${side === "own" ? "myRole" : "partnerRole"}.`);
  const isOther =
    element.attribute("portType") && site.build.definitions.follow(element, "portType", "portType") !== link[side];
  if (isOther) invalid(element, `The port type is not the one that the partner link ${link.name} has for this.`);
  return link;
}

/** A copy to a partner link, from another or from what `source` gives. */
export function copyEndpoint(
  from: XmlElement,
  to: XmlElement,
  source: () => Expression<Item>,
  site: Site,
): Expression<void> {
  if (to.attribute("partnerLink") === undefined || from.attribute("endpointReference") === "myRole") {
    const remedy = "Addresses are the ports' to know, so give this one as a literal or in a message.";
    unsupported(from, "Reading the endpoint reference of a partner link", remedy);
  }
  const { outbound } = linkIn(to, "partner", site);
  if (from.attribute("partnerLink") !== undefined) {
    const other = linkIn(from, "partner", site);
    if (other.partner !== linkIn(to, "partner", site).partner)
      invalid(from, "The partner links have different port types.");
    return (env) => {
      for (const [way, port] of outbound)
        env.values[port.variable] = new Data(settingsOf(env, other.outbound.get(way)!));
    };
  }
  const reference = source();
  return (env) => {
    const { tree } = site.documents(env);
    const item = reference(env);
    const holders = isElement(tree, item) ? [item, ...elementsIn(tree, item)] : [];
    const address = holders.map((holder) => childNamed(tree, holder, "Address")).find((found) => found !== undefined);
    const url = address === undefined ? "" : tree.text(address).trim();
    if (!/^https?:\/\//i.test(url))
      raise("unsupportedReference", "It is not a WS-Addressing reference to an HTTP address.");
    const writes = { [addressProperty]: url, [transportProperty]: "WCF-BasicHttp" };
    for (const port of outbound.values()) env.values[port.variable] = new Data({ ...port.settings, writes });
  };
}
