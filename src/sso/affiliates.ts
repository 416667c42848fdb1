import { z } from "zod";
import { didYouMean, WaybillError } from "../base/index.ts";
import { secretsIn } from "./secret-names.ts";
import type { Kind, Reading, Writing } from "./vault.ts";

export const ssoName = z
  .string()
  .regex(/^[^\p{Cc}]{1,260}$/u, "A name has 1 to 260 characters, none of them a control character.");

export const affiliateSchema = z.object({
  name: ssoName,
  type: z
    .enum(["individual", "group", "configuration"])
    .describe("It maps each user to an account, maps whole groups to one, or holds settings."),
  description: z.string().default(""),
  enabled: z.boolean().default(true),
  fields: z.array(ssoName).min(1).default(["user", "password"]).describe("What an account has. The first is its user."),
  administrators: z.array(ssoName).default([]).describe("The users and groups that manage its mappings or settings."),
  users: z.array(ssoName).default([]).describe("The users and groups that may have a mapping. Empty for all."),
  allowTickets: z.boolean().default(false),
  ticketLifeMs: z.int().min(1).default(120_000),
});

/** A back-end system with its accounts, or a named set of settings. */
export type Affiliate = z.output<typeof affiliateSchema>;

/** The account that a user, or a group, has in an affiliate application. */
export interface Mapping {
  readonly account: string;
  /** In the order of the application's fields. An imported mapping has only the first. */
  readonly values: readonly string[];
}

export interface Group {
  readonly name: string;
  readonly members: readonly string[];
}

const affiliates: Kind<Affiliate> = { name: "affiliate application" };
const mappings: Kind<Mapping> = { name: "mapping" };
const settings: Kind<string> = { name: "setting" };
const groups: Kind<Group> = { name: "group" };

/** As on Windows, the names of applications and accounts match in any letter case. */
export const folded = (name: string): string => name.toLowerCase();

export async function allAffiliates(vault: Reading): Promise<Affiliate[]> {
  return (await vault.list(affiliates)).map(({ value }) => value);
}

export function findAffiliate(vault: Reading, name: string): Promise<Affiliate | undefined> {
  return vault.get(affiliates, folded(name));
}

export async function affiliateNamed(vault: Reading, name: string): Promise<Affiliate> {
  const found = await findAffiliate(vault, name);
  if (found) return found;
  const names = (await allAffiliates(vault)).map((other) => other.name);
  throw new WaybillError("sso.application.unknown", {
    message: `There is no SSO application "${name}".`,
    hint: didYouMean(name, names) ?? "Make it with `waybill sso add` or `waybill sso import`.",
  });
}

export async function putAffiliate(vault: Writing, affiliate: Affiliate): Promise<void> {
  const before = await findAffiliate(vault, affiliate.name);
  const shapeOf = ({ type, fields }: Affiliate): string => JSON.stringify([type, fields.length]);
  if (before && shapeOf(before) !== shapeOf(affiliate)) {
    throw new WaybillError("sso.fixed", {
      message: `The SSO application "${before.name}" exists, with another type or number of fields.`,
      hint: "Those cannot change. Remove it first, or use another name.",
    });
  }
  await vault.put(affiliates, folded(affiliate.name), "", affiliate);
}

export async function removeAffiliate(vault: Writing, { name }: Affiliate): Promise<void> {
  for (const kind of [affiliates, mappings, settings]) await vault.remove(kind, folded(name));
}

export async function settingsOf(vault: Reading, { name }: Affiliate): Promise<Map<string, string>> {
  return new Map((await vault.list(settings, folded(name))).map((entry) => [entry.name, entry.value]));
}

/** Makes the application if there is none. A null removes a setting. */
export async function putSettings(
  vault: Writing,
  name: string,
  values: Iterable<readonly [string, string | null]>,
): Promise<void> {
  const affiliate = (await findAffiliate(vault, name)) ?? affiliateSchema.parse({ name, type: "configuration" });
  if (affiliate.type !== "configuration") throw wrongType(affiliate);
  await putAffiliate(vault, affiliate);
  for (const [key, value] of values)
    await (value === null ? vault.remove(settings, folded(name), key) : vault.put(settings, folded(name), key, value));
}

export async function mappingsOf(vault: Reading, { name }: Affiliate): Promise<Mapping[]> {
  return (await vault.list(mappings, folded(name))).map(({ value }) => value);
}

export function findMapping(vault: Reading, { name }: Affiliate, account: string): Promise<Mapping | undefined> {
  return vault.get(mappings, folded(name), folded(account));
}

export async function putMapping(vault: Writing, affiliate: Affiliate, mapping: Mapping): Promise<void> {
  if (affiliate.type === "configuration") throw wrongType(affiliate);
  await vault.put(mappings, folded(affiliate.name), folded(mapping.account), mapping);
}

export async function removeMapping(vault: Writing, { name }: Affiliate, account: string): Promise<void> {
  if ((await vault.remove(mappings, folded(name), folded(account))) === 0)
    throw new WaybillError("sso.mapping.unknown", { message: `"${account}" has no mapping in "${name}".` });
}

export async function allGroups(vault: Reading): Promise<Group[]> {
  return (await vault.list(groups)).map(({ value }) => value);
}

/** A group without members is removed. */
export async function putGroup(vault: Writing, group: Group): Promise<void> {
  const key = folded(group.name);
  await (group.members.length > 0 ? vault.put(groups, key, "", group) : vault.remove(groups, key));
}

async function groupsOf(vault: Reading, user: string): Promise<string[]> {
  const holdsUser = ({ members }: Group): boolean => members.some((one) => one === "*" || folded(one) === folded(user));
  return (await allGroups(vault)).filter(holdsUser).map(({ name }) => name);
}

/** Whether `accounts` names the user, or one of the user's groups. */
export async function isAmong(vault: Reading, user: string, accounts: readonly string[]): Promise<boolean> {
  const own = [user, ...(await groupsOf(vault, user))].map(folded);
  return accounts.some((account) => own.includes(folded(account)));
}

export async function mayUse(vault: Reading, { users }: Affiliate, user: string): Promise<boolean> {
  return users.length === 0 || isAmong(vault, user, users);
}

/** The user's account in a back-end system: its user name, then its other fields. */
export async function credentialsOf(vault: Reading, affiliate: Affiliate, user: string): Promise<readonly string[]> {
  const { name, type, enabled, fields } = affiliate;
  const refuse = (why: string, hint: string): WaybillError =>
    new WaybillError("sso.no-credentials", { message: `"${user}" has no login for "${name}": ${why}.`, hint });
  if (type === "configuration") throw wrongType(affiliate);
  if (!enabled) throw refuse("the application is disabled", `Run \`waybill sso change "${name}" --enabled true\`.`);
  if (!(await mayUse(vault, affiliate, user)))
    throw refuse("the user is not among the application's users", "Add the user to one of its groups.");

  const found = [];
  for (const account of type === "group" ? await groupsOf(vault, user) : [user])
    found.push(...[await findMapping(vault, affiliate, account)].filter((one) => one !== undefined));
  const [mapping] = found;
  if (found.length > 1)
    throw refuse(`the user is in ${found.length} groups that are mapped`, "Keep the user in only one of them.");
  if (mapping?.values.length === fields.length) return mapping.values;
  throw refuse(mapping ? `the mapping has no ${fields[1]}` : "there is no mapping", "Set it with `waybill sso map`.");
}

function wrongType({ name, type }: Affiliate): WaybillError {
  const [holds, not] = type === "configuration" ? ["settings", "accounts"] : ["accounts", "settings"];
  return new WaybillError("sso.wrong-type", { message: `The SSO application "${name}" holds ${holds}, not ${not}.` });
}

/** The passwords in all mappings and settings. */
export async function affiliateSecrets(vault: Reading): Promise<string[]> {
  return [
    ...(await vault.list(mappings)).flatMap(({ value }) => value.values.slice(1)),
    ...(await vault.list(settings)).flatMap(({ name, value }) => secretsIn(name, value)),
  ];
}
