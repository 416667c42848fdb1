import { standardComponent } from "./component.ts";
import { flag } from "./settings.ts";

/** Says that only "user" or only "certificate" may find the party, or "none". */
export const resolvePartyKey = "Waybill.ResolvePartyBy";

/** Leaves the anonymous party, which asks the receive location to look for a better one: it alone knows the parties. */
export const partyResolution = standardComponent({
  name: "partyResolution",
  className: "Microsoft.BizTalk.Component.PartyRes",
  direction: "receive",
  settings: { byUser: flag("AllowBySID", true), byCertificate: flag("AllowByCertName", true) },
  create: ({ byUser, byCertificate }) => ({
    run(message, _run, emit) {
      const { context } = message;
      if (context.read("BTS.SourcePartyID") === undefined) context.write("BTS.SourcePartyID", "s-1-5-7");
      if (!byUser || !byCertificate)
        context.write(resolvePartyKey, byUser ? "user" : byCertificate ? "certificate" : "none");
      return emit({ message });
    },
  }),
});
