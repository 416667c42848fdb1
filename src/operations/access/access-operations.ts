import { z } from "zod";
import {
  Access,
  audiences,
  auditOutcomes,
  linkMs,
  proofs,
  roleNames,
  shortestPassword,
  type Grant,
  type Role,
} from "../../access/index.ts";
import { dayMs, WaybillError } from "../../base/index.ts";
import { defineOperation, type OperationContext } from "../operation.ts";
import { findParty } from "./party-operations.ts";
import { instant, label, pageOf, paging } from "../shapes.ts";

const name = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._@+-]{0,127}$/u, "A name is up to 128 letters, digits and . _ @ + -");
const role = z.enum(roleNames);
const grantInput = { role, party: label.optional().describe("The party of a partner.") };
const grantOutput = { role, party: z.string().nullable() };
const newPassword = z.string().min(shortestPassword, `A password needs ${shortestPassword} characters`).max(1_024);
const user = z.object({ name: z.string(), ...grantOutput, createdAt: instant });
const nothing = z.object({});

/** What a login gives. It is not checked as a new name or password is, so that a refusal says no more than "wrong". */
export const loginInput = z.object({ name: label.trim().toLowerCase(), password: z.string().max(1_024) });

async function grantOf(
  { role: given, party }: { role: Role; party?: string | undefined },
  { store }: OperationContext,
): Promise<Grant> {
  if ((given === "partner") === (party !== undefined))
    return { role: given, party: party === undefined ? null : (await findParty(store, party)).name };
  const message = party === undefined ? "A partner needs a party." : "Only a partner belongs to a party.";
  throw new WaybillError("access.bad-party", { message });
}

const whoAmI = defineOperation({
  name: "session.show",
  summary: "Say who is calling.",
  route: "GET /session",
  roles: audiences.everyone,
  input: nothing,
  output: z.object({ name: z.string(), ...grantOutput, via: z.enum(proofs) }),
  audit: false,
  run: async (_input, { caller }) => caller,
});

const changeOwnPassword = defineOperation({
  name: "session.changePassword",
  summary: "Change the caller's own password, which ends all of its sessions.",
  route: "PUT /session/password",
  roles: audiences.everyone,
  input: z.object({ current: loginInput.shape.password, password: newPassword }),
  output: nothing,
  audit: [],
  async run({ current, password }, context) {
    const { name: own, via, address } = context.caller;
    if (via !== "password")
      throw new WaybillError("access.no-password", { message: `${own} did not log in with a password of Waybill's.` });
    const access = new Access(context);
    await access.checkPassword(own, current, address);
    await access.setPassword(own, password);
    return {};
  },
});

export const createLoginLink = defineOperation({
  name: "session.createLink",
  summary: "Make a link that logs the caller in to the console, once, within ten minutes.",
  route: "POST /session/links",
  roles: audiences.administrators,
  input: nothing,
  output: z.object({ path: z.string().describe("Put the console's address before it."), expiresAt: instant }),
  audit: [],
  async run(_input, context) {
    const { secret, expiresAt } = await new Access(context).credentials.issue(
      "link",
      { ...context.caller, via: "link" },
      linkMs,
    );
    return { path: `/api/login/link?code=${secret}`, expiresAt };
  },
});

export const listUsers = defineOperation({
  name: "users.list",
  summary: "List the users who log in with a password.",
  route: "GET /users",
  roles: audiences.administrators,
  input: nothing,
  output: z.object({ items: z.array(user) }),
  audit: false,
  run: async (_input, context) => ({ items: await new Access(context).users.list() }),
});

export const addUser = defineOperation({
  name: "users.add",
  summary: "Add a user who logs in with a password.",
  route: "POST /users",
  roles: audiences.administrators,
  input: z.object({ name, ...grantInput, password: newPassword }),
  output: user,
  audit: ["name", "role", "party"],
  run: async (input, context) =>
    new Access(context).users.add(input.name, await grantOf(input, context), input.password),
});

export const setUserRole = defineOperation({
  name: "users.setRole",
  summary: "Give a user another role, from its next request on.",
  route: "PUT /users/:name/role",
  roles: audiences.administrators,
  input: z.object({ name, ...grantInput }),
  output: user,
  audit: ["name", "role", "party"],
  run: async (input, context) => new Access(context).users.setGrant(input.name, await grantOf(input, context)),
});

export const setUserPassword = defineOperation({
  name: "users.setPassword",
  summary: "Give a user a new password, which ends its sessions.",
  route: "PUT /users/:name/password",
  roles: audiences.administrators,
  input: z.object({ name, password: newPassword }),
  output: nothing,
  audit: ["name"],
  async run(input, context) {
    await new Access(context).setPassword(input.name, input.password);
    return {};
  },
});

export const endUserSessions = defineOperation({
  name: "users.logOut",
  summary: "End the sessions of a user, also of one who came from the identity provider or by a link.",
  route: "DELETE /users/:name/sessions",
  roles: audiences.administrators,
  input: z.object({ name: label }),
  output: z.object({ ended: z.int() }),
  audit: ["name", "ended"],
  run: async (input, context) => ({ ended: await new Access(context).credentials.endSessions(input.name) }),
});

export const removeUser = defineOperation({
  name: "users.remove",
  summary: "Remove a user, which ends its sessions.",
  route: "DELETE /users/:name",
  roles: audiences.administrators,
  input: z.object({ name }),
  output: user,
  audit: ["name"],
  run: (input, context) => new Access(context).users.remove(input.name),
});

export const listTokens = defineOperation({
  name: "tokens.list",
  summary: "List the API tokens, without their secrets.",
  route: "GET /tokens",
  roles: audiences.administrators,
  input: nothing,
  output: z.object({ items: z.array(user.extend({ expiresAt: instant, usedAt: instant.nullable() })) }),
  audit: false,
  run: async (_input, context) => ({ items: await new Access(context).credentials.tokens() }),
});

export const createToken = defineOperation({
  name: "tokens.create",
  summary: "Make an API token. It is given only this once.",
  route: "POST /tokens",
  roles: audiences.administrators,
  input: z.object({ name, ...grantInput, days: z.int().min(1).max(3_650).default(90) }),
  output: z.object({ token: z.string(), expiresAt: instant }),
  audit: ["name", "role", "party", "expiresAt"],
  async run(input, context) {
    const identity = { name: input.name, ...(await grantOf(input, context)), via: "token" } as const;
    const { secret, expiresAt } = await new Access(context).credentials.issue("token", identity, input.days * dayMs);
    return { token: secret, expiresAt };
  },
});

export const revokeToken = defineOperation({
  name: "tokens.revoke",
  summary: "End an API token, on every node at once.",
  route: "DELETE /tokens/:name",
  roles: audiences.administrators,
  input: z.object({ name }),
  output: nothing,
  audit: ["name"],
  async run(input, context) {
    await new Access(context).credentials.revokeToken(input.name);
    return {};
  },
});

export const listAudit = defineOperation({
  name: "audit.list",
  summary: "List the audit trail, newest first.",
  route: "GET /audit",
  roles: audiences.administrators,
  input: z.object({
    user: label.optional(),
    operation: label.optional().describe("A name such as `users.add`, or an area such as `users`."),
    since: z.union([z.iso.datetime({ offset: true }), z.iso.date()], "Give a date or a time in ISO 8601").optional(),
    ...paging,
  }),
  output: pageOf(
    z.object({
      id: z.string(),
      at: instant,
      user: z.string(),
      role: role.nullable(),
      via: z.enum(proofs),
      address: z.string().nullable(),
      operation: z.string(),
      outcome: z.enum(auditOutcomes),
      detail: z.record(z.string(), z.unknown()),
    }),
  ),
  audit: false,
  async run({ since, cursor, ...query }, context) {
    const items = await new Access(context).trail.list({
      ...query,
      before: cursor,
      since: since ? Date.parse(since) : 0,
    });
    return { items, next: items.length === query.limit ? items.at(-1)!.id : null };
  },
});

export const accessOperations = [
  whoAmI,
  changeOwnPassword,
  createLoginLink,
  listUsers,
  addUser,
  setUserRole,
  setUserPassword,
  endUserSessions,
  removeUser,
  listTokens,
  createToken,
  revokeToken,
  listAudit,
];
