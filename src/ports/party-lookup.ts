import type { Application } from "../applications/index.ts";
import { handlerOf, type ServiceHandler } from "../base/index.ts";
import { partyLookup } from "../orchestrations/index.ts";
import { enlistedPort, type Directory } from "../parties/index.ts";
import { sendPortAddress } from "./port-properties.ts";

/** Tells a role link where a party takes an operation. A sandbox has a port of the link's own for those that do not. */
export function partyHandler({ portBindings }: Application, parties: () => Promise<Directory>): ServiceHandler {
  return handlerOf(partyLookup, async ({ qualifier, alias, send }) => {
    const party = (await parties()).withAlias(qualifier, alias);
    const port =
      send &&
      ((party && enlistedPort(party, send)) ??
        portBindings.find(({ owner, name }) => owner === send.port.owner && name === send.port.name)?.boundTo);
    return { name: party?.name, address: port === undefined ? undefined : sendPortAddress(port) };
  });
}
