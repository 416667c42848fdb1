import { expect, test } from "vitest";
import { asThumbprint, Directory, enlistedPort, partySchema, thumbprintOf } from "./index.ts";

const party = (name: string, written = {}) => ({ name, ...partySchema.parse(written) });

test("what several sources say of a party is added together, and a shared alias names nobody", () => {
  const directory = new Directory([
    party("Acme", { aliases: { DUNS: "1", WindowsUser: "shared" }, roles: { Buyer: "Old" } }),
    party("ACME", { aliases: { DUNS: "2" }, roles: { Buyer: { Ack: "Any", "Shop.Acks.Ack": "Exact" } } }),
    party("Bolt", { aliases: { windowsuser: "SHARED" } }),
  ]);
  const acme = directory.withAlias("duns", "1")!;
  expect(directory.withAlias("DUNS", "2")).toBe(acme);
  expect(directory.withAlias("OrganizationName", "acme")).toBe(acme);
  expect(directory.withAlias("WindowsUser", "shared")).toBeUndefined();
  expect(directory.clashes).toMatchObject([{ parties: ["Acme", "Bolt"] }]);
  const portFor = (portType: string, operation: string) => enlistedPort(acme, { role: "Buyer", portType, operation });
  expect([portFor("Shop.Acks", "Ack"), portFor("Other", "Ack"), portFor("Other", "toString")]).toEqual([
    "Exact",
    "Any",
    undefined,
  ]);
});

test("a thumbprint is read as Windows copies it, and anything else must be a certificate", () => {
  expect(asThumbprint(`\u200e${"ab ".repeat(20)}`)).toBe("AB".repeat(20));
  expect(() => thumbprintOf("abc")).toThrow("neither a certificate nor a thumbprint");
});
