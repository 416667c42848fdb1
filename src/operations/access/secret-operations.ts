import { hostname } from "node:os";
import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { secretsNamedIn } from "../../applications/index.ts";
import { WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import * as sso from "../../sso/index.ts";
import { change, type Plan } from "../deployments/change.ts";
import { deployedApplications } from "../manifest.ts";
import { defineOperation } from "../operation.ts";

const roles = audiences.administrators;
const name = z.string().regex(/^[^\p{Cc}{}]{1,1024}$/u, "A name has no braces and no control characters.");

export const listSecrets = defineOperation({
  name: "secrets.list",
  summary: "List the names of the secrets. No operation shows their values.",
  route: "GET /secrets",
  roles,
  input: z.object({}),
  output: z.object({ items: z.array(z.object({ name: z.string(), setAt: z.int() })) }),
  audit: false,
  run: async (_input, { store }) => ({ items: await sso.listSecrets(new sso.Vault(store)) }),
});

export const setSecret = defineOperation({
  name: "secrets.set",
  summary: "Supply or change a secret.",
  route: "PUT /secrets/:name",
  roles,
  input: z.object({ name, value: z.string().min(1) }),
  output: z.object({ reloaded: z.array(z.string()).describe("The applications that name it, and now have it.") }),
  audit: ["name"],
  async run(input, { store, clock, caller }) {
    await new sso.Vault(store).change((vault) => sso.setSecret(vault, input.name, input.value, clock.now()));
    const reloaded = await applicationsNaming(store, input.name);
    const plan: Plan = (all, secretsVersion) => ({
      action: "state",
      application: reloaded.join(", "),
      summary: `Changed the secret ${input.name}.`,
      applications: all.map((one) =>
        reloaded.includes(one.name) ? { ...one, release: { ...one.release, secretsVersion } } : one,
      ),
    });
    if (reloaded.length > 0) await change(store, plan, { by: caller.name });
    return { reloaded };
  },
});

export const removeSecret = defineOperation({
  name: "secrets.remove",
  summary: "Remove a secret.",
  route: "DELETE /secrets/:name",
  roles,
  input: z.object({ name }),
  output: z.object({}),
  audit: ["name"],
  async run(input, { store }) {
    const users = await applicationsNaming(store, input.name);
    if (users.length > 0) {
      const message = `The secret "${input.name}" is in use by ${users.join(", ")}.`;
      throw new WaybillError("secret.in-use", { message, hint: "Deploy a version that does not name it first." });
    }
    await new sso.Vault(store).change((vault) => sso.removeSecret(vault, input.name));
    return {};
  },
});

export const rotateMasterKey = defineOperation({
  name: "secrets.rotate",
  summary: "Encrypt every secret under a new master key, while nodes run.",
  route: "POST /master-key/rotation",
  roles,
  input: z.object({}),
  output: z.object({ keyId: z.string(), place: z.string(), records: z.int() }),
  audit: ["keyId", "records"],
  async run(_input, { store }) {
    const vault = new sso.Vault(store);
    const currentId = await vault.currentKeyId();
    if (currentId !== undefined) await vault.keys.get(currentId);
    let next = await vault.keys.newest();
    if (!next || next.id === currentId) {
      await requireOneMachine(store, vault.keys.place);
      next = await vault.keys.add();
    }
    return { keyId: next.id, place: vault.keys.place, records: await vault.reencrypt(next) };
  },
});

async function applicationsNaming(store: Store, secret: string): Promise<string[]> {
  const names = [];
  for (const { name: application, release } of await deployedApplications(store)) {
    const files = await store.deployments.files(release.hash);
    if (secretsNamedIn({ ...release, files }).includes(secret)) names.push(application);
  }
  return names;
}

/** A key that is made here would lock out the nodes of other machines. */
async function requireOneMachine({ database }: Store, place: string): Promise<void> {
  const sessions = await database.query<{ node: string }>("SELECT node FROM sessions");
  const elsewhere = sessions.map(({ node }) => node).filter((node) => !node.startsWith(`${hostname()}:`));
  if (elsewhere.length === 0) return;
  throw new WaybillError("secrets.many-machines", {
    message: `Nodes run on other machines (${elsewhere.join(", ")}), which would lack a key that is made here.`,
    hint: `Make one with \`waybill secrets new-key\`, put it last in ${place} on every machine, and rotate again.`,
  });
}

export const secretOperations = [listSecrets, setSecret, removeSecret, rotateMasterKey];
