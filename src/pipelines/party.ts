import { standardComponent, unsupported } from "./component.ts";
import { flag } from "./settings.ts";
import type { Step } from "./step.ts";

const className = "Microsoft.BizTalk.Component.PartyRes";
const settings = { byUser: flag("AllowBySID", true), byCertificate: flag("AllowByCertName", true) };

const anonymous: Step = {
  run(message, _run, emit) {
    if (message.context.read("BTS.SourcePartyID") === undefined) message.context.write("BTS.SourcePartyID", "s-1-5-7");
    return emit({ message });
  },
};

/** XMLReceive's own party stage. With no parties to look in, every sender is anonymous. */
export const anonymousParty = standardComponent({
  name: "anonymousParty",
  className,
  direction: "receive",
  settings,
  create: () => anonymous,
});

/** Whoever put this in a .btp relies on senders being told apart. */
export const partyResolution = standardComponent({
  name: "partyResolution",
  className,
  direction: "receive",
  settings,
  create({ byUser, byCertificate }) {
    if (!byUser && !byCertificate) return anonymous;
    const hint = "Set AllowBySID and AllowByCertName to false, or supply the component in TypeScript.";
    throw unsupported(className, `Party resolution (${className}) needs parties, which are not supported.`, hint);
  },
});
