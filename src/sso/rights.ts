import { WaybillError } from "../base/index.ts";
import { folded, isAmong, mayUse, type Affiliate } from "./affiliates.ts";
import type { Reading } from "./vault.ts";

/** The members of this group manage every SSO application. It has BizTalk's name. */
const affiliateAdministrators = "SSO Affiliate Administrators";

export interface Actor {
  readonly name: string;
  readonly isAdministrator: boolean;
}

/** What is to be managed: every application, one, or one account's mapping in it. */
export interface Subject {
  readonly affiliate?: Affiliate | undefined;
  readonly account?: string;
}

export async function mayManage(vault: Reading, actor: Actor, { affiliate, account }: Subject): Promise<boolean> {
  if (actor.isAdministrator) return true;
  if (await isAmong(vault, actor.name, [affiliateAdministrators, ...(affiliate?.administrators ?? [])])) return true;
  const isOwn = account !== undefined && folded(account) === folded(actor.name);
  return isOwn && affiliate?.type === "individual" && mayUse(vault, affiliate, actor.name);
}

export async function requireRight(vault: Reading, actor: Actor, subject: Subject = {}): Promise<void> {
  if (await mayManage(vault, actor, subject)) return;
  const what = subject.affiliate ? `that in the SSO application "${subject.affiliate.name}"` : "SSO applications";
  throw new WaybillError("access.forbidden", {
    message: `"${actor.name}" may not manage ${what}.`,
    hint: `That takes an administrator, a member of "${affiliateAdministrators}" or an application's own administrator.`,
  });
}
