import type { ReceiveLocation, ReceivePort } from "../applications/index.ts";
import { WaybillError, type Clock } from "../base/index.ts";
import type { Context } from "../messages/index.ts";
import {
  anonymousParty,
  liveDirectory,
  organizationName,
  windowsUser,
  type Directory,
  type Party,
} from "../parties/index.ts";
import { passThruReceive, resolvePartyKey, type Disassembled, type ReceivePipeline } from "../pipelines/index.ts";
import { issueTicket, Vault } from "../sso/index.ts";
import { senderKey } from "../tracking/index.ts";
import type { PortServices } from "./port-services.ts";

export const userKey = "BTS.WindowsUser";
export const ticketKey = "BTS.SSOTicket";
const partyKey = "BTS.SourcePartyID";
/** The authenticated user, kept on an input until its pipeline has run, be that after it was suspended. */
const callerKey = "Waybill.Caller";

export const droppedCode = "party.dropped";
export const unknownPartyCode = "party.unknown-sender";

/** What a host that is not trusted publishes is nobody's. */
export function withoutIdentity(context: Context): void {
  context.remove(userKey).remove(ticketKey);
  if ((context.read(partyKey) ?? anonymousParty) === anonymousParty) return;
  context.remove("BTS.SourceParty").remove("BTS.SourcePartyQualifier").remove(partyKey).write(partyKey, anonymousParty);
}

/** Who sent what one location receives: finds the party, holds the port to its rule, and issues the ticket. */
export class SenderIdentity {
  /** The location's pipeline, with all that around it. */
  readonly pipeline: ReceivePipeline;
  readonly #port: ReceivePort;
  readonly #location: ReceiveLocation;
  readonly #vault: Vault;
  readonly #clock: Clock;
  readonly #parties: () => Promise<Directory>;
  readonly #isTrusted: boolean;

  constructor(port: ReceivePort, location: ReceiveLocation, { application, box }: PortServices) {
    const { receive } = location.pipelines;
    this.#port = port;
    this.#location = location;
    this.#vault = new Vault(box.store);
    this.#clock = box.clock;
    this.#parties = liveDirectory(box.store.database, application.parties ?? [], box.clock);
    this.#isTrusted = application.hosts.some(({ name, trusted }) => name === location.host && trusted);
    const isNeeded = receive !== passThruReceive || port.unknownSenders !== undefined || location.issueTickets;
    const { name, runsUserCode, promotes } = receive;
    this.pipeline = isNeeded ? { name, runsUserCode, promotes, receive: this.#receive } : receive;
  }

  /** For an input as the adapter gave it. */
  stamp(context: Context): void {
    const user = context.text(userKey);
    context.remove(callerKey).remove(senderKey);
    if (user !== undefined && this.pipeline !== passThruReceive) context.write(callerKey, user);
    if (!this.#isTrusted) withoutIdentity(context);
  }

  readonly #receive: ReceivePipeline["receive"] = async (input, run, emit) => {
    const parties = this.#parties;
    const user = input.context.text(callerKey);
    input.context.remove(callerKey);
    if (user !== undefined && this.#location.issueTickets)
      input.context.write(ticketKey, await issueTicket(this.#vault, user, this.#clock.now()));

    const pass = (document: Disassembled, directory?: Directory): ReturnType<typeof emit> => {
      this.#identify(document.message.context, user, directory);
      return emit(document);
    };
    let directory = user === undefined ? undefined : await parties();
    await this.#location.pipelines.receive.receive(input, run, (document) =>
      directory || document.message.context.read("BTS.SignatureCertificate") === undefined
        ? pass(document, directory)
        : parties().then((found) => pass(document, (directory = found))),
    );
  };

  #identify(context: Context, user: string | undefined, directory: Directory | undefined): void {
    const { unknownSenders, name } = this.#port;
    // The pipeline's party stage leaves the anonymous party, and a component of the user's may have found another.
    const given = context.text(partyKey);
    const isAsked = given === anonymousParty || (given === undefined && unknownSenders !== undefined);
    const party = isAsked && directory ? resolve(context, user, directory) : undefined;
    context.remove(resolvePartyKey);
    if (party) {
      context.promote(partyKey, party.name).promote("BTS.SourceParty", party.name);
      context.write("BTS.SourcePartyQualifier", organizationName);
    } else if (isAsked && unknownSenders !== undefined) {
      throw new WaybillError(unknownSenders === "drop" ? droppedCode : unknownPartyCode, {
        message: `Receive port "${name}" takes messages only from parties, and ${user === undefined ? "the sender" : `"${user}"`} is none.`,
        hint: `Give a party the sender's login as a ${windowsUser} alias, or its signing certificate.`,
      });
    }
    const sender = party?.name ?? given;
    if (sender !== undefined && sender !== anonymousParty) context.write(senderKey, sender);
    if (!this.#isTrusted) withoutIdentity(context);
  }
}

function resolve(context: Context, user: string | undefined, directory: Directory): Party | undefined {
  const only = context.text(resolvePartyKey);
  const allows = (way: string): boolean => only === undefined || only === way;
  return (
    directory.withCertificate(allows("certificate") ? context.text("BTS.SignatureCertificate") : undefined) ??
    directory.withAlias(windowsUser, allows("user") ? user : undefined)
  );
}
