import { addToGroup } from "../../base/index.ts";
import { organizationName } from "../../parties/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { Placed } from "../settings/setting.ts";
import { part, parts } from "./elements.ts";

interface Written {
  readonly aliases: Map<string, string[]>;
  readonly certificates: string[];
  readonly sendPorts: string[];
  readonly roles: Map<string, Map<string, string | undefined>>;
}

/** The parties of a binding file, with the roles in which its orchestrations enlist them. */
export function partiesOf(root: XmlElement, services: readonly XmlElement[]): Map<string, Placed> {
  const parties = new Map<string, Placed>();
  const partyAt = (element: XmlElement): Written => {
    const name = element.attribute("Name") ?? "";
    const fresh: Written = { aliases: new Map(), certificates: [], sendPorts: [], roles: new Map() };
    if (!parties.has(name)) parties.set(name, new Placed(fresh, element.place));
    return parties.get(name)!.data as Written;
  };
  for (const element of parts(root, "PartyCollection", "Party")) {
    const { aliases, certificates, sendPorts } = partyAt(element);
    for (const alias of parts(element, "Aliases", "PartyAlias")) {
      const [qualifier, value] = [alias.attribute("Qualifier"), alias.attribute("Value")];
      if (qualifier && value && !(qualifier === organizationName && value === element.attribute("Name")))
        addToGroup(aliases, qualifier, value);
    }
    const thumbprint = part(element, "SignatureCert")?.attribute("ThumbPrint");
    if (thumbprint) certificates.push(thumbprint);
    sendPorts.push(...parts(element, "SendPorts", "SendPortRef").flatMap((port) => port.attribute("Name") ?? []));
  }
  for (const role of services.flatMap((service) => parts(service, "Roles", "Role"))) {
    for (const enlisted of parts(role, "EnlistedParties", "EnlistedParty")) {
      const { roles } = partyAt(enlisted);
      const ports = roles.get(role.attribute("Name") ?? "") ?? new Map<string, string | undefined>();
      for (const mapping of parts(enlisted, "Mappings", "Mapping")) {
        const operation = `${mapping.attribute("PortTypeName")}.${mapping.attribute("OperationName")}`;
        ports.set(operation, part(mapping, "SendPortRef")?.attribute("Name"));
      }
      roles.set(role.attribute("Name") ?? "", ports);
    }
  }
  return parties;
}
