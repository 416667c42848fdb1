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
  const holders = new Set<XmlElement>();
  for (const owned of owners.keys()) for (let above = owned.parent; above; above = above.parent) holders.add(above);

  const copy = (writer: XmlWriter, element: XmlElement, owner: string | undefined): void => {
    if (owners.has(element) && owners.get(element)?.toLowerCase() !== owner?.toLowerCase()) return;
    if (!holders.has(element)) return void writer.copy(element);
    const attributes = element.attributes.filter(({ prefix }) => !prefix);
    writer.start(element.local, Object.fromEntries(attributes.map(({ local, value }) => [local, value])));
    for (const child of element.children) copy(writer, child, owner);
    writer.end();
  };
  return new Map(
    [...new Set(owners.values())].map((owner) => {
      const writer = new XmlWriter().declaration();
      copy(writer, root, owner);
      return [owner, Buffer.from(writer.take())];
    }),
  );
}
