import { X509Certificate } from "node:crypto";
import { z } from "zod";
import { WaybillError } from "../base/index.ts";

/** The `BTS.SourcePartyID` of a sender that is no party. */
export const anonymousParty = "s-1-5-7";
/** Every party has its name as an alias with this qualifier. */
export const organizationName = "OrganizationName";
/** The qualifier of the logins that a party's senders use. */
export const windowsUser = "WindowsUser";

const text = z.string().min(1);

export const partyName = z
  .string()
  .regex(/^[^\p{Cc}]{1,256}$/u, "A name has 1 to 256 characters, none of them a control character.")
  .refine((name) => name.toLowerCase() !== anonymousParty, "That name is the anonymous sender's.");

export const partySchema = z.strictObject({
  description: z.string().optional().describe("A note for people."),
  aliases: z
    .record(
      text,
      z.union([text.transform((one) => [one]), z.array(text)], { error: "Write a text in quotes, or a list." }),
    )
    .default({})
    .describe("What it is known by, for each qualifier. `WindowsUser` lists the logins of its senders."),
  certificates: z
    .array(text)
    .default([])
    .describe("The certificates that it signs with: PEM or DER files, or their SHA-1 thumbprints."),
  sendPorts: z.array(text).default([]).describe("The send ports that reach it."),
  roles: z
    .record(text, z.union([text, z.record(text, text)], { error: "Write a send port, or one for each operation." }))
    .default({})
    .describe("The roles of role links that it is enlisted in, each with a send port, or with one for each operation."),
});

/** A trading partner. Its `certificates` are thumbprints. */
export type Party = z.output<typeof partySchema> & { readonly name: string };

/** Windows shows a thumbprint with spaces, and puts an invisible mark before one that is copied. */
export function asThumbprint(written: string): string | undefined {
  const digits = written.replace(/[\s:\u200e]/g, "");
  return /^[\da-f]{40}$/i.test(digits) ? digits.toUpperCase() : undefined;
}

export function thumbprintOf(certificate: string | Buffer): string {
  try {
    return asThumbprint(new X509Certificate(certificate).fingerprint)!;
  } catch (cause) {
    const message = "This is neither a certificate nor a thumbprint of 40 hexadecimal digits.";
    throw new WaybillError("party.bad-certificate", { message, hint: "Export the certificate as PEM or DER.", cause });
  }
}

export function sendPortsOf({ sendPorts, roles }: Party): string[] {
  const enlisted = Object.values(roles).flatMap((ports) => (typeof ports === "string" ? ports : Object.values(ports)));
  return [...new Set([...sendPorts, ...enlisted])];
}

/** What several sources say of one party, together. For a role, the later one wins. */
export function combined(earlier: Party, later: Party): Party {
  const union = (a: readonly string[] = [], b: readonly string[] = []): string[] => [...new Set([...a, ...b])];
  const qualifiers = union(Object.keys(earlier.aliases), Object.keys(later.aliases));
  const valuesOf = ({ aliases }: Party, key: string): string[] => (Object.hasOwn(aliases, key) ? aliases[key]! : []);
  return {
    name: earlier.name,
    description: later.description ?? earlier.description,
    aliases: Object.fromEntries(qualifiers.map((key) => [key, union(valuesOf(earlier, key), valuesOf(later, key))])),
    certificates: union(earlier.certificates, later.certificates),
    sendPorts: union(earlier.sendPorts, later.sendPorts),
    roles: { ...earlier.roles, ...later.roles },
  };
}
