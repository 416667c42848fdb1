import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { didYouMean, WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import * as parties from "../../parties/index.ts";
import { deployedApplications } from "../manifest.ts";
import { defineOperation } from "../operation.ts";

const texts = z.array(z.string());
const shownParty = z.object({
  name: z.string(),
  description: z.string().optional(),
  aliases: z.record(z.string(), texts),
  certificates: texts.describe("SHA-1 thumbprints."),
  sendPorts: texts,
  roles: parties.partySchema.shape.roles.unwrap(),
  declaredBy: texts.describe("The applications whose files declare it."),
});

interface Declared extends parties.Party {
  readonly application: string;
}

async function declaredParties(store: Store): Promise<Declared[]> {
  const applications = await deployedApplications(store);
  return applications.flatMap(({ name, facts }) => facts.parties.map((party) => ({ ...party, application: name })));
}

const isNamed = (party: parties.Party, name: string): boolean => party.name.toLowerCase() === name.toLowerCase();

export async function allParties(store: Store): Promise<z.output<typeof shownParty>[]> {
  const declared = await declaredParties(store);
  const directory = new parties.Directory([...declared, ...(await parties.storedParties(store.database))]);
  return directory.parties.map((party) => ({
    ...party,
    sendPorts: parties.sendPortsOf(party),
    declaredBy: declared.filter((one) => isNamed(one, party.name)).map(({ application }) => application),
  }));
}

export async function findParty(store: Store, name: string): Promise<parties.Party> {
  const all = await allParties(store);
  const found = all.find((party) => isNamed(party, name));
  if (found) return found;
  const names = all.map((party) => party.name);
  const hint = didYouMean(name, names) ?? "Add it with `waybill parties set`, or under `parties` in waybill.yaml.";
  throw new WaybillError("party.unknown", { message: `There is no party "${name}".`, hint });
}

export const listParties = defineOperation({
  name: "parties.list",
  summary: "List the parties. A partner sees only its own.",
  route: "GET /parties",
  roles: audiences.everyone,
  input: z.object({}),
  output: z.object({ items: z.array(shownParty) }),
  audit: false,
  async run(_input, { store, caller }) {
    const all = await allParties(store);
    return { items: all.filter((party) => caller.role !== "partner" || isNamed(party, caller.party ?? "")) };
  },
});

export const setParty = defineOperation({
  name: "parties.set",
  summary: "Add a party, or replace what is stored of one. What applications declare of it stays.",
  route: "PUT /parties/:name",
  roles: audiences.administrators,
  input: z.object({
    name: parties.partyName,
    ...parties.partySchema.shape,
    certificates: texts.default([]).describe("Each as PEM, or as its SHA-1 thumbprint."),
  }),
  output: z.object({}),
  audit: ["name", "sendPorts"],
  async run(input, { store }) {
    const certificates = input.certificates.map((one) => parties.asThumbprint(one) ?? parties.thumbprintOf(one));
    const party = { ...input, certificates };
    await requireSendPorts(store, party);
    const declared = await declaredParties(store);
    await parties.changeParties(store.database, declared, async (sql) => {
      const others = (await parties.storedParties(sql)).filter((other) => !isNamed(other, party.name));
      const { clashes } = new parties.Directory([...declared, ...others, party]);
      const clash = clashes.find((one) => one.parties.some((name) => isNamed(party, name)));
      if (clash) {
        const message = `Party "${clash.parties.find((name) => !isNamed(party, name))}" has the ${clash.alias} already.`;
        throw new WaybillError("party.alias-taken", { message, hint: "An alias or a certificate names one party." });
      }
      await parties.storeParty(sql, party);
    });
    return {};
  },
});

export const removeParty = defineOperation({
  name: "parties.remove",
  summary: "Remove what is stored of a party.",
  route: "DELETE /parties/:name",
  roles: audiences.administrators,
  input: z.object({ name: parties.partyName }),
  output: z.object({}),
  audit: ["name"],
  async run({ name }, { store }) {
    const declared = await declaredParties(store);
    if (await parties.changeParties(store.database, declared, (sql) => parties.removeStoredParty(sql, name))) return {};
    const message = `Party "${(await findParty(store, name)).name}" is declared by an application.`;
    throw new WaybillError("party.declared", { message, hint: "Remove it from that one's files, and deploy them." });
  },
});

async function requireSendPorts(store: Store, party: parties.Party): Promise<void> {
  const parts = (await deployedApplications(store)).flatMap(({ outline }) => outline.parts);
  const names = parts.filter(({ kind }) => kind === "sendPort").map(({ name }) => name);
  const absent = parties.sendPortsOf(party).find((port) => !names.includes(port));
  if (absent === undefined) return;
  const hint = didYouMean(absent, names) ?? "Deploy its application first.";
  throw new WaybillError("party.no-send-port", { message: `There is no send port "${absent}".`, hint });
}

export const partyOperations = [listParties, setParty, removeParty];
