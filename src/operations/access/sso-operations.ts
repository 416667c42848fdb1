import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { MiB, WaybillError } from "../../base/index.ts";
import * as sso from "../../sso/index.ts";
import { defineOperation, type OperationContext } from "../operation.ts";

// Each operation narrows this further, by the rights in sso/rights.ts.
const roles = audiences.staff;
const name = sso.ssoName;
const done = z.object({});
const { shape } = sso.affiliateSchema;

function actorOf({ caller }: OperationContext): sso.Actor {
  return { name: caller.name, isAdministrator: caller.role === "administrator" };
}

/** Makes a change if the caller has the right to: in every application, or in the one that `within` names. */
async function change(
  context: OperationContext,
  within: { readonly name: string; readonly account?: string } | undefined,
  work: (vault: sso.Writing) => Promise<void>,
): Promise<Record<string, never>> {
  await new sso.Vault(context.store).change(async (vault) => {
    const affiliate = within && (await sso.findAffiliate(vault, within.name));
    await sso.requireRight(vault, actorOf(context), { affiliate, account: within?.account });
    await work(vault);
  });
  return {};
}

export const listAffiliates = defineOperation({
  name: "sso.list",
  summary: "List the SSO applications that the caller manages or has an account in, without passwords or values.",
  route: "GET /sso/applications",
  roles,
  input: z.object({}),
  output: z.object({
    items: z.array(
      sso.affiliateSchema.extend({
        settings: z.array(z.string()),
        mappings: z.array(z.object({ account: z.string(), user: z.string(), complete: z.boolean() })),
      }),
    ),
  }),
  audit: false,
  async run(_input, context) {
    const vault = new sso.Vault(context.store);
    const actor = actorOf(context);
    const items = [];
    for (const affiliate of await sso.allAffiliates(vault)) {
      const manages = await sso.mayManage(vault, actor, { affiliate });
      const mappings = (await sso.mappingsOf(vault, affiliate))
        .filter(({ account }) => manages || sso.folded(account) === sso.folded(actor.name))
        .map(({ account, values }) => ({
          account,
          user: values[0]!,
          complete: values.length === affiliate.fields.length,
        }));
      if (await sso.mayManage(vault, actor, { affiliate, account: actor.name }))
        items.push({ ...affiliate, mappings, settings: [...(await sso.settingsOf(vault, affiliate)).keys()] });
    }
    return { items };
  },
});

export const addAffiliate = defineOperation({
  name: "sso.add",
  summary: "Add an affiliate application.",
  route: "POST /sso/applications/:name",
  roles,
  input: sso.affiliateSchema,
  output: done,
  audit: ["name", "type", "administrators", "users", "allowTickets"],
  run: (affiliate, context) =>
    change(context, undefined, async (vault) => {
      if (await sso.findAffiliate(vault, affiliate.name)) {
        const message = `There is an SSO application "${affiliate.name}" already.`;
        throw new WaybillError("sso.exists", { message, hint: "Change it with `waybill sso change`." });
      }
      await sso.putAffiliate(vault, affiliate);
    }),
});

export const changeAffiliate = defineOperation({
  name: "sso.change",
  summary: "Change what is given of an affiliate application.",
  route: "PATCH /sso/applications/:name",
  roles,
  input: z.object({
    name,
    description: shape.description.unwrap().optional(),
    enabled: shape.enabled.unwrap().optional(),
    administrators: shape.administrators.unwrap().optional(),
    users: shape.users.unwrap().optional(),
    allowTickets: shape.allowTickets.unwrap().optional(),
    ticketLifeMs: shape.ticketLifeMs.unwrap().optional(),
  }),
  output: done,
  audit: ["name", "enabled", "administrators", "users", "allowTickets", "ticketLifeMs"],
  run: ({ name: wanted, ...changes }, context) =>
    change(context, undefined, async (vault) => {
      const given = Object.entries(changes).filter(([, value]) => value !== undefined);
      await sso.putAffiliate(vault, { ...(await sso.affiliateNamed(vault, wanted)), ...Object.fromEntries(given) });
    }),
});

export const removeAffiliate = defineOperation({
  name: "sso.remove",
  summary: "Remove an SSO application, with its mappings and settings.",
  route: "DELETE /sso/applications/:name",
  roles,
  input: z.object({ name }),
  output: done,
  audit: ["name"],
  run: (input, context) =>
    change(context, undefined, async (vault) =>
      sso.removeAffiliate(vault, await sso.affiliateNamed(vault, input.name)),
    ),
});

export const setSetting = defineOperation({
  name: "sso.set",
  summary: "Set a value in the configuration store, or remove it with null.",
  route: "PUT /sso/applications/:name/settings/:key",
  roles,
  input: z.object({ name, key: name, value: z.string().nullable() }),
  output: done,
  audit: ["name", "key"],
  run: (input, context) =>
    change(context, input, (vault) => sso.putSettings(vault, input.name, [[input.key, input.value]])),
});

export const getSetting = defineOperation({
  name: "sso.get",
  summary: "Read a value from the configuration store, with any password in it hidden.",
  route: "GET /sso/applications/:name/settings/:key",
  roles,
  input: z.object({ name, key: name }),
  output: z.object({ value: z.string() }),
  audit: ["name", "key"],
  async run({ name: application, key }, context) {
    const vault = new sso.Vault(context.store);
    const affiliate = await sso.affiliateNamed(vault, application);
    await sso.requireRight(vault, actorOf(context), { affiliate });
    const value = (await sso.settingsOf(vault, affiliate)).get(key);
    if (value === undefined)
      throw new WaybillError("sso.setting.unknown", { message: `"${affiliate.name}" has no setting "${key}".` });
    return { value: sso.masked(key, value) };
  },
});

export const setMapping = defineOperation({
  name: "sso.map",
  summary: "Give a user, or a group, its account in an affiliate application.",
  route: "PUT /sso/applications/:name/mappings/:account",
  roles,
  input: z.object({ name, account: name, values: z.array(z.string()).describe("One for each of its fields.") }),
  output: done,
  audit: ["name", "account"],
  run: (input, context) =>
    change(context, input, async (vault) => {
      const { account, values } = input;
      const affiliate = await sso.affiliateNamed(vault, input.name);
      if (affiliate.type !== "configuration" && values.length !== affiliate.fields.length) {
        const message = `An account in "${affiliate.name}" has ${affiliate.fields.join(", ")}. Give one value for each.`;
        throw new WaybillError("sso.wrong-fields", { message });
      }
      await sso.putMapping(vault, affiliate, { account, values });
    }),
});

export const removeMapping = defineOperation({
  name: "sso.unmap",
  summary: "Remove a mapping.",
  route: "DELETE /sso/applications/:name/mappings/:account",
  roles,
  input: z.object({ name, account: name }),
  output: done,
  audit: ["name", "account"],
  run: (input, context) =>
    change(context, input, async (vault) =>
      sso.removeMapping(vault, await sso.affiliateNamed(vault, input.name), input.account),
    ),
});

const group = z.object({ name, members: z.array(name).describe("Names of users, or * for everybody.") });

export const listSsoGroups = defineOperation({
  name: "sso.groups",
  summary: "List the groups that mappings and rights go by.",
  route: "GET /sso/groups",
  roles: audiences.administrators,
  input: z.object({}),
  output: z.object({ items: z.array(group) }),
  audit: false,
  run: async (_input, { store }) => ({ items: await sso.allGroups(new sso.Vault(store)) }),
});

export const setSsoGroup = defineOperation({
  name: "sso.group",
  summary: "Set the members of a group. Without any it is removed.",
  route: "PUT /sso/groups/:name",
  roles: audiences.administrators,
  input: group,
  output: done,
  audit: ["name", "members"],
  run: (input, context) => change(context, undefined, (vault) => sso.putGroup(vault, input)),
});

export const importSsoFile = defineOperation({
  name: "sso.import",
  summary: "Import an SSO application export, a file of ssomanage, or Deployment Framework settings.",
  route: "POST /sso/imports",
  roles,
  input: z.object({
    file: z.string().min(1),
    content: z.base64(),
    password: z.string().optional(),
    application: name.optional(),
  }),
  output: z.object({ applications: z.array(z.string()), settings: z.int(), mappings: z.int() }),
  audit: ["file", "applications"],
  maxRequestBytes: 16 * MiB,
  async run({ file, content, password, application }, context) {
    const contents = sso.readSsoFile({ name: file, bytes: Buffer.from(content, "base64"), password, application });
    await change(context, undefined, (vault) => sso.importSso(vault, contents));
    const { affiliates, settings, mappings } = contents;
    const names = [...affiliates.map((one) => one.name), ...[...settings, ...mappings].map((one) => one.application)];
    return {
      applications: [...new Set(names)],
      settings: settings.reduce((count, { values }) => count + values.size, 0),
      mappings: mappings.length,
    };
  },
});

export const ssoOperations = [
  listAffiliates,
  addAffiliate,
  changeAffiliate,
  removeAffiliate,
  setSetting,
  getSetting,
  setMapping,
  removeMapping,
  listSsoGroups,
  setSsoGroup,
  importSsoFile,
];
