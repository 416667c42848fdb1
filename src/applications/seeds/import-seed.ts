import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseDocument, type Document } from "yaml";
import { WaybillError } from "../../base/index.ts";
import { organizationName, thumbprintOf, windowsUser } from "../../parties/index.ts";
import { decodeText } from "../../xml/index.ts";
import type { FolderOptions } from "../folder.ts";
import { findSettingsFile, settingsFile } from "../settings/files.ts";
import { childOf, entriesOf } from "../settings/setting.ts";
import { secretReference } from "../settings/variables.ts";
import { ownSide, type OwnSide } from "./own-side.ts";
import type { Seed } from "./seed.ts";

export const partnersFolder = "partners";

export interface Imported {
  readonly sendPorts: readonly { readonly name: string; readonly url: string; readonly filter: string }[];
  readonly files: readonly string[];
  /** The names of the passwords that the two sides must agree on. */
  readonly secrets: { readonly outbound: string; readonly inbound: string };
}

/** A partner's text must not read this side's environment or secrets. */
const literal = (text: string): string => text.replaceAll("${", () => "$${");

/** Writes a partner into an application's files: its party, its schemas, a send port for each address, and its login. */
export async function importSeed(
  seed: Seed,
  options: FolderOptions & { readonly replace?: boolean | undefined },
): Promise<Imported> {
  const own = await ownSide(options);
  const { sources, baseFolder } = own.workspace;
  if (!options.replace) refuseToReplace(seed, own);
  const folder = `${partnersFolder}/${seed.name}`;
  const files = new Map(newFiles(seed, own, folder).map(({ path, bytes }) => [`${folder}/${path}`, bytes]));
  const certificates = seed.certificates.map((pem) => {
    const path = `${folder}/${thumbprintOf(pem)}.pem`;
    files.set(path, Buffer.from(pem));
    return path;
  });
  const path = findSettingsFile(sources) ?? settingsFile;
  const document = parseDocument(decodeText(sources.read(path)));
  const { sendPorts, secrets } = addPartner(document, seed, own, certificates);

  await rm(join(baseFolder, folder), { recursive: true, force: true });
  for (const [file, bytes] of files) {
    await mkdir(dirname(join(baseFolder, file)), { recursive: true });
    await writeFile(join(baseFolder, file), bytes);
  }
  const beside = join(baseFolder, `.${path}.tmp`);
  await writeFile(beside, document.toString({ lineWidth: 0 }));
  await rename(beside, join(baseFolder, path));
  return { sendPorts, secrets, files: [...files.keys()] };
}

/** Whoever could replace a partner unasked could redirect its messages. */
function refuseToReplace({ name, addresses }: Seed, { settings, workspace }: OwnSide): void {
  const has = (collection: string, wanted: string): boolean =>
    [...entriesOf(childOf(settings, collection)).keys()].some((key) => key.toLowerCase() === wanted.toLowerCase());
  const hasFiles = workspace.sources.paths().some((path) => path.startsWith(`${partnersFolder}/${name}/`));
  if (!hasFiles && !has("parties", name) && !addresses.some((one) => has("sendPorts", `${name}.${one.name}`))) return;
  throw new WaybillError("seed.partner-exists", {
    message: `The application has a partner "${name}" already.`,
    hint: "Check the package's fingerprint with that partner, then add --replace.",
  });
}

/** None, if the application has them all: several partners may send the same schemas. */
function newFiles(seed: Seed, { workspace: { sources } }: OwnSide, folder: string): { path: string; bytes: Buffer }[] {
  const files = seed.files.map(({ path, content }) => ({ path, bytes: Buffer.from(content, "base64") }));
  const own = sources.paths().filter((path) => /\.(xsd|xml)$/i.test(path) && !path.startsWith(`${folder}/`));
  return files.every(({ bytes }) => own.some((path) => sources.read(path).equals(bytes))) ? [] : files;
}

function addPartner(
  document: Document,
  seed: Seed,
  own: OwnSide,
  certificates: readonly string[],
): Omit<Imported, "files"> {
  const { name } = seed;
  const secrets = { outbound: `${name}.outbound`, inbound: `${name}.inbound` };
  const set = (path: readonly string[], value: unknown): void => {
    // A key that was written with nothing under it holds null, which `setIn` cannot step into.
    for (const around of path.map((_, index) => path.slice(0, index + 1)))
      if (document.hasIn(around) && !document.getIn(around)) document.deleteIn(around);
    document.setIn(path, value);
  };
  const sendPorts = seed.addresses.map(({ name: address, url, twoWay, messageTypes }) => {
    const port = `${name}.${address}`;
    // A hub has many partners, and none may get another's messages.
    const toParty = seed.isReply ? ` and BTS.DestinationParty == "${name}"` : "";
    const fresh = messageTypes.map((type) => `BTS.MessageType == "${literal(type)}"${toParty}`).join(" or ");
    const filter = (document.getIn(["sendPorts", port, "filter"]) as string | undefined) ?? fresh;
    const login = { user: own.profile.name, password: secretReference(secrets.outbound) };
    for (const [key, value] of Object.entries({ filter, adapter: "http", url, ...login, ...(twoWay && { twoWay }) }))
      set(["sendPorts", port, key], value);
    return { name: port, url, filter };
  });

  // A package says nothing of who logs in, or of which party is which.
  const claimed = Object.entries(seed.aliases).filter(
    ([qualifier]) =>
      ![windowsUser, organizationName, "certificate"].some((ours) => ours.toLowerCase() === qualifier.toLowerCase()),
  );
  const aliases = Object.fromEntries([
    ...claimed.map(([key, values]) => [key, values.map(literal)]),
    [windowsUser, name],
  ]);
  const party = {
    description: seed.description && literal(seed.description),
    aliases,
    sendPorts: sendPorts.map((port) => port.name),
  };
  for (const [key, value] of Object.entries({ ...party, certificates }))
    if (value !== undefined) set(["parties", name, key], value);
  for (const { port, name: location } of own.locations)
    set(["receivePorts", port, "locations", location, "users", name], secretReference(secrets.inbound));
  return { sendPorts, secrets };
}
