import { parseElement, XmlWriter, type XmlElement } from "../../xml/index.ts";
import { checkIsBindings } from "./binding-file.ts";
import { text } from "./elements.ts";

const portCollections = ["SendPortCollection", "DistributionListCollection", "ReceivePortCollection"];

/**
 * The binding file of a group as one for each application that it names. The key is undefined for a file that names
 * none. `ownerOf` gives the application of an orchestration, which the file does not say.
 */
export function bindingsByApplication(
  bytes: Buffer,
  file: string,
  ownerOf: (orchestration: string) => string | undefined,
): Map<string | undefined, Buffer> {
  const root = parseElement(bytes, { file });
  checkIsBindings(root);
  const ports = portCollections.flatMap((name) => root.child(name)?.children ?? []);
  const owners = new Map<XmlElement, string | undefined>(ports.map((port) => [port, text(port, "ApplicationName")]));
  const named = new Set([...owners.values()].filter(Boolean));
  if (named.size <= 1) return new Map([[[...named][0], bytes]]);

  const portOwners = new Map(ports.map((port) => [port.attribute("Name"), owners.get(port)]));
  for (const service of root.descendants("Service")) {
    const ofItsPorts = service.descendants().map((reference) => portOwners.get(reference.attribute("Name")));
    owners.set(service, ownerOf(service.attribute("Name") ?? "") ?? ofItsPorts.find(Boolean));
  }
  const others = (owner: string | undefined): XmlElement[] =>
    [...owners].filter(([, other]) => other?.toLowerCase() !== owner?.toLowerCase()).map(([element]) => element);
  return new Map([...new Set(owners.values())].map((owner) => [owner, without(root, others(owner))]));
}

/** A binding file with its parties alone, or with all but them. */
export function selectParties(bytes: Buffer, file: string, parties: "only" | "without"): Buffer {
  const root = parseElement(bytes, { file });
  checkIsBindings(root);
  if (parties === "only")
    return without(
      root,
      root.children.filter((child) => !child.is("PartyCollection")),
    );
  return without(root, [...root.childrenNamed("PartyCollection"), ...root.descendants("EnlistedParties")]);
}

function without(root: XmlElement, elements: readonly XmlElement[]): Buffer {
  const dropped = new Set(elements);
  const holders = new Set<XmlElement>();
  for (const element of elements) for (let above = element.parent; above; above = above.parent) holders.add(above);
  const writer = new XmlWriter().declaration();
  const copy = (element: XmlElement): void => {
    if (dropped.has(element)) return;
    if (!holders.has(element)) return void writer.copy(element);
    const attributes = element.attributes.filter(({ prefix }) => !prefix);
    writer.start(element.local, Object.fromEntries(attributes.map(({ local, value }) => [local, value])));
    element.children.forEach(copy);
    writer.end();
  };
  copy(root);
  return Buffer.from(writer.take());
}
