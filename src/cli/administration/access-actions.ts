import type { Role } from "../../access/index.ts";
import { counted, WaybillError } from "../../base/index.ts";
import {
  addUser,
  createLoginLink,
  createToken,
  endUserSessions,
  listAudit,
  listNodes,
  listTokens,
  listUsers,
  removeUser,
  revokeToken,
  setUserPassword,
  setUserRole,
} from "../../operations/index.ts";
import { call, pagesOf, withCalls } from "../call.ts";
import { readPassword } from "./password-prompt.ts";
import type { TargetOptions } from "../store-option.ts";
import { printList, type ListFormat } from "../print-list.ts";
import { print } from "../terminal.ts";

interface GrantOptions extends TargetOptions {
  readonly role: Role;
  readonly party?: string;
}

interface AuditOptions extends TargetOptions, ListFormat {
  readonly user?: string;
  readonly operation?: string;
  readonly since?: string;
  readonly limit?: number;
}

export function printLoginLink(options: TargetOptions): Promise<void> {
  return withCalls(options, async (callOne) => {
    const url = options.url ?? (await callOne(listNodes, {})).items.find(({ state }) => state !== "silent")?.consoleUrl;
    if (url === undefined) {
      const message = "No node is running on this store, and it is nodes that serve the console.";
      throw new WaybillError("console.no-node", {
        message,
        hint: "Start one with `waybill run`.",
        blame: "environment",
      });
    }
    await print(`${url}${(await callOne(createLoginLink, {})).path}\n`);
  });
}

export async function printUsers(options: TargetOptions & ListFormat): Promise<void> {
  await printList([(await call(options, listUsers, {})).items], options, {
    headings: ["NAME", "ROLE", "PARTY"],
    cells: ({ name, role, party }) => [name, role, party ?? ""],
    ifEmpty: "There are no users. Add one with `waybill users add`.",
  });
}

export async function add(name: string, options: GrantOptions): Promise<void> {
  const input = { name, role: options.role, party: options.party, password: await readPassword() };
  const user = await call(options, addUser, input);
  await print(`Added ${user.name} as ${user.role}.\n`);
}

export async function setRole(name: string, options: GrantOptions): Promise<void> {
  const user = await call(options, setUserRole, { name, role: options.role, party: options.party });
  await print(`${user.name} is now ${user.role}.\n`);
}

export async function setPassword(name: string, options: TargetOptions): Promise<void> {
  await call(options, setUserPassword, { name, password: await readPassword() });
  await print(`${name} has a new password, and is logged out.\n`);
}

export async function logOut(name: string, options: TargetOptions): Promise<void> {
  await print(`Ended ${counted((await call(options, endUserSessions, { name })).ended, "session")}.\n`);
}

export async function remove(name: string, options: TargetOptions): Promise<void> {
  await print(`Removed ${(await call(options, removeUser, { name })).name}.\n`);
}

export async function printTokens(options: TargetOptions & ListFormat): Promise<void> {
  await printList([(await call(options, listTokens, {})).items], options, {
    headings: ["NAME", "ROLE", "PARTY", "EXPIRES", "LAST USED"],
    cells: ({ name, role, party, expiresAt, usedAt }) => [name, role, party ?? "", expiresAt, usedAt ?? "never"],
    ifEmpty: "There are no tokens. Make one with `waybill tokens create`.",
  });
}

export async function create(name: string, options: GrantOptions & { readonly days?: number }): Promise<void> {
  const { role, party, days } = options;
  const { token, expiresAt } = await call(options, createToken, { name, role, party, days });
  await print(`${token}\n`);
  console.error(`Keep it safe: it is never shown again. It expires at ${expiresAt}.`);
}

export async function revoke(name: string, options: TargetOptions): Promise<void> {
  await call(options, revokeToken, { name });
  await print(`Revoked ${name}.\n`);
}

export function printAudit(options: AuditOptions): Promise<void> {
  const { user, operation, since, limit } = options;
  return withCalls(options, (callOne) =>
    printList(
      pagesOf((page) => callOne(listAudit, { user, operation, since, ...page }), limit),
      options,
      {
        headings: ["TIME", "USER", "VIA", "OPERATION", "OUTCOME", "DETAIL"],
        cells: (one) => [one.at, one.user, one.via, one.operation, one.outcome, JSON.stringify(one.detail)],
        ifEmpty: "No record matches.",
      },
    ),
  );
}
