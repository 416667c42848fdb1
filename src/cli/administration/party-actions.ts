import { readFile } from "node:fs/promises";
import { counted, groupBy } from "../../base/index.ts";
import { exportSeedPackage, importSeedPackage, listParties, removeParty, setParty } from "../../operations/index.ts";
import { asThumbprint, thumbprintOf } from "../../parties/index.ts";
import { call, withCalls } from "../call.ts";
import { printList, type ListFormat } from "../print-list.ts";
import type { TargetOptions } from "../store-option.ts";
import { columns, print } from "../terminal.ts";

export interface PartyOptions extends TargetOptions {
  readonly description?: string;
  readonly alias?: readonly [string, string][];
  readonly certificate?: readonly string[];
  readonly sendPort?: readonly string[];
  readonly role?: readonly [string, string][];
}

export interface SeedOptions {
  readonly bindings?: string;
  readonly env?: string;
  readonly reply?: boolean;
  readonly replace?: boolean;
}

export async function list(options: TargetOptions & ListFormat): Promise<void> {
  const { items } = await call(options, listParties, {});
  await printList([items], options, {
    headings: ["NAME", "ALIASES", "CERTIFICATES", "SEND PORTS", "DECLARED BY"],
    cells: ({ name, aliases, certificates, sendPorts, declaredBy }) => [
      name,
      Object.entries(aliases)
        .map(([qualifier, values]) => `${qualifier}=${values.join(",")}`)
        .join(" "),
      String(certificates.length),
      sendPorts.join(", "),
      declaredBy.join(", "),
    ],
    ifEmpty: "There are no parties.",
  });
}

export async function set(name: string, options: PartyOptions): Promise<void> {
  const { description, alias = [], certificate = [], sendPort: sendPorts, role = [] } = options;
  const aliases = [...groupBy(alias, ([qualifier]) => qualifier)].map(
    ([key, pairs]) => [key, pairs.map(([, value]) => value)] as const,
  );
  const certificates = await Promise.all(
    certificate.map(async (one) => asThumbprint(one) ?? thumbprintOf(await readFile(one))),
  );
  const input = {
    name,
    description,
    aliases: Object.fromEntries(aliases),
    certificates,
    sendPorts,
    roles: Object.fromEntries(role),
  };
  await withCalls(options, (callOne) => callOne(setParty, input), "deploy");
}

export async function remove(name: string, options: TargetOptions): Promise<void> {
  await call(options, removeParty, { name });
}

export async function exportSeed(file: string, folder: string, options: SeedOptions): Promise<void> {
  const { seed, fingerprint } = await exportSeedPackage(file, { ...options, folder, environment: process.env });
  const contents = `${counted(seed.addresses.length, "address", "addresses")} and ${counted(seed.files.length, "file")}`;
  await print(`Wrote ${file} for ${seed.name}, with ${contents}. Its fingerprint is ${fingerprint}.\n`);
}

export async function importSeed(
  file: string,
  folder: string,
  options: SeedOptions & { readonly fingerprint: string },
): Promise<void> {
  const imported = await importSeedPackage(file, { ...options, folder, environment: process.env });
  const { seed, sendPorts, files, secrets } = imported;
  await print(
    [
      `Added ${seed.name}, with ${counted(files.length, "file")}.\n`,
      columns(
        sendPorts.map(({ name, url, filter }) => [name, url, filter]),
        "  ",
      ),
      "Agree on two passwords, and supply them before you deploy:\n",
      `  waybill secrets set "${secrets.outbound}"   (yours, at their end)\n`,
      `  waybill secrets set "${secrets.inbound}"    (theirs, at yours)\n`,
    ].join(""),
  );
}
