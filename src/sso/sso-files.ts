import { createDecipheriv, createHash } from "node:crypto";
import { WaybillError } from "../base/index.ts";
import { decodeText, parseElement, type XmlElement } from "../xml/index.ts";
import {
  affiliateNamed,
  affiliateSchema,
  findMapping,
  putAffiliate,
  putMapping,
  putSettings,
  type Affiliate,
} from "./affiliates.ts";
import type { Writing } from "./vault.ts";

export interface SsoFile {
  readonly name: string;
  readonly bytes: Buffer;
  /** Of an encrypted `.sso` export. */
  readonly password?: string | undefined;
  /** For a file that does not name its application. Without it, the file's name is taken. */
  readonly application?: string | undefined;
}

export interface SsoContents {
  readonly affiliates: readonly Affiliate[];
  readonly settings: readonly { readonly application: string; readonly values: ReadonlyMap<string, string> }[];
  readonly mappings: readonly { readonly application: string; readonly account: string; readonly user: string }[];
}

/** Reads an export of the SSO configuration snap-in, a file of ssomanage, or the settings of the Deployment Framework. */
export function readSsoFile(file: SsoFile): SsoContents {
  const text = decodeText(file.bytes).trim();
  const root = parseElement(text.startsWith("<") ? text : decrypted(text, file), { file: file.name });
  const application = file.application ?? file.name.replace(/^.*[\\/]/, "").replace(/\.(sso|xml)$/i, "");
  const onlySettings = (entries: [string, string][]): SsoContents => ({
    affiliates: [],
    mappings: [],
    settings: [{ application, values: new Map(entries) }],
  });
  switch (root.local.toLowerCase()) {
    case "ssoapplicationexport":
      return onlySettings(root.descendants("add").map((add) => [required(add, "key"), attribute(add, "value") ?? ""]));
    case "settings":
      return onlySettings(named(root, "property").map((property) => [required(property, "name"), property.text]));
    case "sso":
      return ssomanageContents(root);
    default:
      throw fault(root, `Its root is ${root.local}, not SSOApplicationExport, sso or settings.`);
  }
}

/** What is there already stays, unless the file has it too. A mapping keeps its password while its user is the same. */
export async function importSso(vault: Writing, { affiliates, settings, mappings }: SsoContents): Promise<void> {
  for (const affiliate of affiliates) await putAffiliate(vault, affiliate);
  for (const { application, values } of settings) await putSettings(vault, application, values);
  for (const { application, account, user } of mappings) {
    const affiliate = await affiliateNamed(vault, application);
    if ((await findMapping(vault, affiliate, account))?.values[0] !== user)
      await putMapping(vault, affiliate, { account, values: [user] });
  }
}

function ssomanageContents(root: XmlElement): SsoContents {
  const applications = named(root, "application").map((element) => ({ element, affiliate: affiliateOf(element) }));
  const mappings = named(root, "mapping").map((mapping) => ({
    application: required(mapping, "externalApplication"),
    account: [attribute(mapping, "windowsDomain"), required(mapping, "windowsUserId")].filter(Boolean).join("\\"),
    user: required(mapping, "externalUserId"),
  }));
  if (applications.length + mappings.length === 0) throw fault(root, "It holds no application and no mapping.");
  const settings = applications
    .filter(({ affiliate }) => affiliate.type === "configuration")
    .map(({ element, affiliate }) => ({ application: affiliate.name, values: settingsIn(element) }));
  return { affiliates: applications.map(({ affiliate }) => affiliate), settings, mappings };
}

function affiliateOf(element: XmlElement): Affiliate {
  const [flags] = named(element, "flags");
  const flag = (name: string): boolean | undefined => {
    const written = flags && attribute(flags, name);
    if (written === undefined || /^(yes|true|no|false)$/i.test(written))
      return written ? /y|t/i.test(written) : undefined;
    throw fault(flags!, `The flag ${name} must be yes or no.`);
  };
  if (flag("hostInitiatedSSO") && flag("windowsInitiatedSSO") === false)
    throw fault(element, "Host-initiated single sign-on is not supported.");
  const accounts = (name: string): string[] =>
    attribute(element, name)
      ?.split(/\s*;\s*/)
      .filter(Boolean) ?? [];
  const fields = named(element, "field")
    .toSorted((a, b) => Number(attribute(a, "ordinal") ?? 0) - Number(attribute(b, "ordinal") ?? 0))
    .map((field) => required(field, "label"));
  const type = flag("configStoreApp") ? "configuration" : flag("groupApp") ? "group" : "individual";
  const { data, error } = affiliateSchema.safeParse({
    name: required(element, "name"),
    type,
    description: attribute(element, "description"),
    // Scripts enable an application in a later step, so a file that says nothing means one that is in use.
    enabled: flag("enableApp"),
    fields: type === "configuration" || fields.length === 0 ? undefined : fields,
    administrators: accounts("appAdminAccount"),
    users: accounts("appUserAccount"),
    allowTickets: flag("allowTickets"),
  });
  if (error) throw fault(element, error.issues[0]!.message);
  return data;
}

/** Some tools write a setting's value in its field. */
function settingsIn(application: XmlElement): Map<string, string> {
  return new Map(
    named(application, "field").flatMap((field) => {
      const value = attribute(field, "value") ?? (field.text.trim() ? field.text : undefined);
      return value === undefined ? [] : [[required(field, "label"), value] as const];
    }),
  );
}

/** The snap-in's own scheme: Triple DES in ECB mode, under the MD5 of the password. */
function decrypted(text: string, { name: file, password }: SsoFile): string {
  const refuse = (message: string, hint: string): WaybillError =>
    new WaybillError("sso.bad-file", { message, hint, file });
  if (!/^[\w+/=\s]+$/.test(text)) throw refuse("This is neither XML nor an encrypted export.", "Export it again.");
  if (password === undefined) throw refuse("The export is encrypted.", "Add --password to be asked for its key.");
  const decipher = createDecipheriv("des-ede-ecb", createHash("md5").update(password).digest(), null);
  try {
    const xml = Buffer.concat([decipher.update(text, "base64"), decipher.final()]).toString();
    if (xml.includes("<SSOApplicationExport")) return xml.trim();
  } catch {
    // A wrong key shows as bad padding, or else as noise.
  }
  throw refuse("The password does not open this export.", "Give the key that it was exported with.");
}

/** ssomanage takes its names in any letter case. */
function named(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter(({ local }) => local.toLowerCase() === name.toLowerCase());
}

/** An attribute, or the text of a child. */
function attribute(element: XmlElement, name: string): string | undefined {
  const found = element.attributes.find(({ local }) => local.toLowerCase() === name.toLowerCase());
  return found?.value ?? named(element, name)[0]?.text.trim();
}

function required(element: XmlElement, name: string): string {
  const value = attribute(element, name);
  if (value) return value;
  throw fault(element, `This ${element.local} has no ${name}.`);
}

function fault(element: XmlElement, message: string): WaybillError {
  return new WaybillError("sso.bad-file", { message, hint: "Nothing was imported.", ...element.place });
}
