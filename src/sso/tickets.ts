import { WaybillError } from "../base/index.ts";
import { affiliateNamed, credentialsOf, folded } from "./affiliates.ts";
import type { Vault } from "./vault.ts";

const label = "ticket";

interface Claim {
  readonly user: string;
  readonly issuedAt: number;
}

export interface Redemption {
  readonly application: string;
  readonly ticket: string | undefined;
  /** The user that the message came from. */
  readonly sender: string | undefined;
}

/** Proof that a user was authenticated just now. It holds no credentials, and only a node can make or read one. */
export async function issueTicket(vault: Vault, user: string, now: number): Promise<string> {
  const keyId = (await vault.currentKeyId()) ?? (await vault.change(async () => {}).then(() => vault.currentKeyId()));
  const key = await vault.keys.get(keyId!);
  const claim: Claim = { user, issuedAt: now };
  return `${key.id}.${key.seal(JSON.stringify(claim), label).toString("base64url")}`;
}

/** The sender's account in the application: its user name, then its other fields. */
export async function redeemTicket(
  vault: Vault,
  { application, ticket, sender }: Redemption,
  now: number,
): Promise<readonly string[]> {
  const affiliate = await affiliateNamed(vault, application);
  const refuse = (why: string, hint?: string): WaybillError =>
    new WaybillError("sso.bad-ticket", { message: `There is no login for "${affiliate.name}": ${why}.`, hint });
  const change = (option: string): string => `Run \`waybill sso change "${affiliate.name}" ${option}\`, then resume.`;
  if (!affiliate.allowTickets) throw refuse("it takes no tickets", change("--allow-tickets true"));
  if (ticket === undefined)
    throw refuse("the message has no BTS.SSOTicket", "Set `issueTickets: true` where it is received.");

  const [keyId = "", sealed = ""] = ticket.split(".");
  const text = (await vault.keys.find(keyId))?.unseal(Buffer.from(sealed, "base64url"), label);
  if (text === undefined) throw refuse("the ticket is not one that Waybill issued");
  const { user, issuedAt } = JSON.parse(text) as Claim;
  if (folded(user) !== folded(sender ?? "")) throw refuse("the ticket is not that of the message's sender");
  if (now - issuedAt > affiliate.ticketLifeMs) throw refuse("the ticket has expired", change("--ticket-life 1d"));
  return credentialsOf(vault, affiliate, user);
}
