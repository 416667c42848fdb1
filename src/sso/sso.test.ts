import { createCipheriv, createHash } from "node:crypto";
import { appendFileSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createIds, systemClock } from "../base/index.ts";
import { scratchFolder } from "../base/test-support/scratch.ts";
import * as operations from "../operations/index.ts";
import { openStore } from "../stores/index.ts";
import { describeOnPostgres } from "../stores/test-support/postgres-server.ts";
import { escapeText } from "../xml/index.ts";
import { issueTicket, newKeyText, readSecrets, readSsoFile, redeemTicket, Vault } from "./index.ts";

async function open(address = join(scratchFolder(), "store.db")) {
  const keyFile = join(scratchFolder(), "keys/master.key");
  vi.stubEnv("WAYBILL_MASTER_KEY_FILE", keyFile);
  const store = await openStore(address, "deploy");
  onTestFinished(() => (vi.unstubAllEnvs(), store.close()));
  const as = (name, role) => (operation, input) =>
    operations.perform(operation, input, {
      store,
      clock: systemClock,
      newId: createIds(systemClock),
      caller: { name, role, party: null, via: "local" },
    });
  const read = async (name: string, vault = new Vault(store)) => (await readSecrets(vault, [name], {})).get(name)?.text;
  return { store, keyFile, as, admin: as("root", "administrator"), read, vault: new Vault(store) };
}

function onAStore(address: () => Promise<string | undefined>) {
  test("SSO-03 secrets stay readable, and can be set, while the master key is changed", async () => {
    const { admin, read, vault, store, keyFile } = await open(await address());
    await admin(operations.setSecret, { name: "a", value: "first" });
    const before = await vault.currentKeyId();
    expect(await read("a", vault)).toBe("first");
    expect(statSync(keyFile).mode & 0o777).toBe(0o600);

    const [rotated, , ...during] = await Promise.all([
      admin(operations.rotateMasterKey, {}),
      admin(operations.setSecret, { name: "b", value: "second" }),
      ...Array.from({ length: 20 }, () => read("a", vault)),
    ]);
    expect(new Set(during)).toEqual(new Set(["first"]));
    expect(rotated.keyId).not.toBe(before);
    expect(await store.database.query("SELECT DISTINCT key_id FROM vault")).toEqual([{ key_id: rotated.keyId }]);
    const newest = readFileSync(keyFile, "utf8").trim().split(/\s+/).at(-1);
    expect(await read("b", new Vault(store, { WAYBILL_MASTER_KEY: newest }))).toBe("second");
    expect(await read("a", vault)).toBe("first");
  });

  test("a record that is moved to another's place does not open", async () => {
    const { admin, read, store } = await open(await address());
    await admin(operations.setSecret, { name: "a", value: "first" });
    await store.database.query("UPDATE vault SET owner = 'b'");
    await expect(read("b")).rejects.toMatchObject({ code: "secrets.altered" });
  });
}

describe("on SQLite", () => onAStore(async () => undefined));
describeOnPostgres("on PostgreSQL", (server) => onAStore(async () => server.url(await server.newDatabase())));

test("without its key a store gives no secret, takes none, and gets no other key", async () => {
  const { admin, read, keyFile } = await open();
  await admin(operations.setSecret, { name: "a", value: "first" });
  rmSync(keyFile);
  const noKey = { code: "secrets.no-key", blame: "environment" };
  await expect(read("a")).rejects.toMatchObject(noKey);
  await expect(admin(operations.setSecret, { name: "b", value: "x" })).rejects.toMatchObject(noKey);
  await expect(admin(operations.rotateMasterKey, {})).rejects.toMatchObject(noKey);
});

test("with nodes on other machines, rotation takes only a key that was handed out", async () => {
  const { admin, store, keyFile, read } = await open();
  await admin(operations.setSecret, { name: "a", value: "first" });
  await store.openSession("s", { name: "elsewhere.invalid:1", hosts: [] });
  await expect(admin(operations.rotateMasterKey, {})).rejects.toMatchObject({ code: "secrets.many-machines" });
  const key = newKeyText();
  appendFileSync(keyFile, `${key}\r\n`);
  await admin(operations.rotateMasterKey, {});
  expect(await read("a", new Vault(store, { WAYBILL_MASTER_KEY: key }))).toBe("first");
});

test("SSO-01 SSO-04 a ticket gives its own user's account, or the group's, while it is fresh", async () => {
  const { admin, vault } = await open();
  await admin(operations.addAffiliate, { name: "Sap", type: "individual" });
  await admin(operations.addAffiliate, { name: "Host", type: "group", allowTickets: true });
  await admin(operations.setMapping, { name: "sap", account: "Ann", values: ["A1", "pw-a"] });
  await admin(operations.setMapping, { name: "Host", account: "Sales", values: ["SALES", "pw-s"] });
  await admin(operations.setSsoGroup, { name: "Sales", members: ["ann"] });
  const ticket = await issueTicket(vault, "ann", 0);
  const redeem = (changes = {}, now = 120_000) =>
    redeemTicket(vault, { application: "Sap", ticket, sender: "ann", ...changes }, now);

  await expect(redeem()).rejects.toThrow("takes no tickets");
  await admin(operations.changeAffiliate, { name: "Sap", allowTickets: true });
  await admin(operations.rotateMasterKey, {});
  expect(await redeem()).toEqual(["A1", "pw-a"]);
  expect(await redeem({ application: "Host" })).toEqual(["SALES", "pw-s"]);
  await expect(redeem({}, 120_001)).rejects.toThrow("expired");
  await expect(redeem({ sender: "bob" })).rejects.toThrow("not that of the message's sender");
  await expect(redeem({ ticket: ticket.slice(0, -4) })).rejects.toThrow("not one that Waybill issued");
  await expect(redeem({ ticket: await issueTicket(vault, "bob", 0), sender: "bob" })).rejects.toThrow("no mapping");
});

test("SSO-05 rights narrow from the key, to all applications, to one, to one's own mapping", async () => {
  const { admin, as } = await open();
  await admin(operations.setSsoGroup, { name: "SSO Affiliate Administrators", members: ["all"] });
  await admin(operations.addAffiliate, { name: "One", type: "individual", administrators: ["one"] });
  await admin(operations.addAffiliate, { name: "Two", type: "individual" });
  const values = ["u", "p"];
  const acts = (user: string) => [
    [operations.rotateMasterKey, {}],
    [operations.changeAffiliate, { name: "Two", enabled: true }],
    [operations.setMapping, { name: "Two", account: "other", values }],
    [operations.setMapping, { name: "One", account: "other", values }],
    [operations.setMapping, { name: "One", account: user, values }],
  ];
  const allowed = async (user: string, role = "reader") => {
    let marks = "";
    for (const [operation, input] of acts(user))
      marks += await as(user, role)(operation, input).then(
        () => "y",
        (error) => (error.code === "access.forbidden" ? "-" : error),
      );
    return marks;
  };
  expect([
    await allowed("root", "administrator"),
    await allowed("all"),
    await allowed("one"),
    await allowed("ann"),
  ]).toEqual(["yyyyy", "-yyyy", "---yy", "----y"]);
  const { items } = await as("ann", "reader")(operations.listAffiliates, {});
  expect(items[0].mappings).toEqual([{ account: "ann", user: "u", complete: true }]);
});

describe("files", () => {
  const exported = (entries: [string, string][]) =>
    `<SSOApplicationExport><applicationData>${entries
      .map(([key, value]) => `<add key="${key}" value="${escapeText(value).replaceAll('"', "&quot;")}"/>`)
      .join("")}</applicationData></SSOApplicationExport>`;
  const encrypted = (xml: string, password: string) => {
    const cipher = createCipheriv("des-ede-ecb", createHash("md5").update(password).digest(), null);
    return Buffer.from(Buffer.concat([cipher.update(xml), cipher.final()]).toString("base64"));
  };

  test("an encrypted export gives back any values, and only with its password", () => {
    const survives = (value: string) => {
      const bytes = encrypted(exported([["K", value]]), "key");
      const [{ application, values }] = readSsoFile({ name: "dir/My.App.sso", bytes, password: "key" }).settings;
      expect([application, values.get("K")]).toEqual(["My.App", value]);
      expect(() => readSsoFile({ name: "a.sso", bytes, password: "other" })).toThrow("does not open");
      expect(() => readSsoFile({ name: "a.sso", bytes })).toThrow("is encrypted");
    };
    fc.assert(fc.property(fc.string(), survives), { seed: 1, numRuns: 30 });
  });

  test("a file of ssomanage is imported whole, or not at all", async () => {
    const { admin } = await open();
    const application = `<application name="Sap"><appuserAccount>D\\Users</appuserAccount><field ordinal="1" label="Pin"/>
      <field ordinal="0" label="Id"/><flags groupApp="no" allowTickets="Yes"/></application>`;
    const mapping = (name: string) => `<mapping><windowsDomain>D</windowsDomain><windowsUserId>ann</windowsUserId>
      <externalApplication>${name}</externalApplication><externalUserId>A1</externalUserId></mapping>`;
    const importing = (xml: string) =>
      admin(operations.importSsoFile, { file: "a.xml", content: btoa(`<SSO>${xml}</SSO>`) });

    await expect(importing(application + mapping("Sapp"))).rejects.toMatchObject({ code: "sso.application.unknown" });
    await expect(importing(`${application}\n<mapping/>`)).rejects.toMatchObject({ file: "a.xml", line: 3 });
    expect((await admin(operations.listAffiliates, {})).items).toEqual([]);
    await importing(application + mapping("Sap"));
    expect((await admin(operations.listAffiliates, {})).items).toMatchObject([
      {
        fields: ["Id", "Pin"],
        users: ["D\\Users"],
        allowTickets: true,
        mappings: [{ account: "D\\ann", user: "A1", complete: false }],
      },
    ]);
  });
});
