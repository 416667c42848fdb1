import { X509Certificate } from "node:crypto";
import { WaybillError } from "../../base/index.ts";
import { thumbprintOf } from "../../parties/index.ts";
import { SchemaLoader } from "../../schemas/index.ts";
import type { FolderOptions } from "../folder.ts";
import { settingsFile } from "../settings/files.ts";
import { childOf, textOf } from "../settings/setting.ts";
import { ProjectSources } from "../sources/project-sources.ts";
import { partnersFolder } from "./import-seed.ts";
import { ownSide, type OwnSide } from "./own-side.ts";
import { isSeedFile, writeSeed, type Seed } from "./seed.ts";

export async function exportSeed(options: FolderOptions, isReply: boolean): Promise<ReturnType<typeof writeSeed>> {
  const own = await ownSide(options);
  const { profile, library, workspace } = own;
  const { name, description, aliases } = profile;
  const addresses = own.locations.map((location) => ({
    name: location.name,
    url: profile.url.replace(/\/+$/, "") + location.route,
    twoWay: location.twoWay,
    messageTypes: profile.locations[location.name]!.map((type) => library.messages.get(type)?.messageType ?? type),
  }));
  const certificates = profile.certificates.map((path) => {
    const bytes = workspace.sources.read(pathOf(path, own));
    thumbprintOf(bytes);
    // The certificate alone, even if its file holds the key too.
    return new X509Certificate(bytes).toString();
  });
  const files = filesOf(
    own,
    addresses.flatMap(({ messageTypes }) => messageTypes),
  );
  return writeSeed({ name, description, isReply, aliases, certificates, addresses, files });
}

/** The schemas of the message types and whatever those import, without any that came from partners. */
function filesOf(own: OwnSide, messageTypes: readonly string[]): Seed["files"] {
  const { workspace, settings, profile, library } = own;
  const declared = Object.values(profile.locations)
    .flat()
    .flatMap((name) => textOf(childOf(childOf(settings, "messages"), name), "schema") ?? []);
  const deployed = messageTypes.flatMap((type) => library.schemas.catalog.byMessageType(type)?.schema?.path ?? []);
  const sources = new ProjectSources(workspace.tree);
  const loader = new SchemaLoader(sources);
  for (const path of [...declared.filter(isSchema), ...profile.files].map((one) => pathOf(one, own)).concat(deployed)) {
    if (isSchema(path)) loader.load(path);
    if (!isSeedFile(path, sources.read(path))) throw refusal(`${path} is neither a schema nor a BAM definition.`);
  }
  return [...sources.usedFiles()]
    .filter(([path, bytes]) => isSeedFile(path, bytes) && !path.startsWith(`${partnersFolder}/`))
    .map(([path, bytes]) => ({ path, content: bytes.toString("base64") }));
}

function isSchema(path: string): boolean {
  return /\.xsd$/i.test(path);
}

function pathOf(written: string, { workspace }: OwnSide): string {
  const path = workspace.sources.findFile(written, settingsFile);
  if (path === undefined) throw refusal(`There is no file ${written}.`);
  return path;
}

function refusal(message: string): WaybillError {
  return new WaybillError("seed.bad-profile", { message, hint: "Correct `profile`.", file: settingsFile });
}
