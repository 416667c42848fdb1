import type { Application } from "../applications/index.ts";
import { handlerOf, type ServiceHandler } from "../base/index.ts";
import { partyLookup, type FoundParty, type PartyQuery } from "../orchestrations/index.ts";
import { enlistedPort, type Directory } from "../parties/index.ts";
import { sendPortAddress } from "./port-properties.ts";

/** Tells a role link where a party takes an operation. It answers at once if `parties` does. */
export function partyHandler(application: Application, parties: () => Directory | Promise<Directory>): ServiceHandler {
  return handlerOf(partyLookup, (lookup) => {
    const directory = parties();
    const answer = (known: Directory): FoundParty => find(application, known, lookup);
    return directory instanceof Promise ? directory.then(answer) : answer(directory);
  });
}

/** A sandbox has a port of the link's own for the parties that have none. */
function find({ portBindings }: Application, parties: Directory, { qualifier, alias, send }: PartyQuery): FoundParty {
  const party = parties.withAlias(qualifier, alias);
  const port =
    send &&
    ((party && enlistedPort(party, send)) ??
      portBindings.find(({ owner, name }) => owner === send.port.owner && name === send.port.name)?.boundTo);
  return { name: party?.name, address: port === undefined ? undefined : sendPortAddress(port) };
}
