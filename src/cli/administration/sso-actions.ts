import { readFile } from "node:fs/promises";
import { field } from "../../adapters/index.ts";
import { counted, WaybillError } from "../../base/index.ts";
import * as operations from "../../operations/index.ts";
import { newKeyText } from "../../sso/index.ts";
import { askSecrets } from "./password-prompt.ts";
import { call, withCalls } from "../call.ts";
import { printList, type ListFormat } from "../print-list.ts";
import type { TargetOptions } from "../store-option.ts";
import { print } from "../terminal.ts";

type ListOptions = TargetOptions & ListFormat;
type Application = operations.OutputOf<typeof operations.listAffiliates>["items"][number];

interface Properties extends Partial<Pick<Application, "description" | "enabled" | "administrators" | "users">> {
  readonly allowTickets?: boolean;
  readonly ticketLife?: string;
}

/** Secrets may be supplied before anything is deployed, so these calls may make the store. */
function supply<O extends operations.Operation>(
  options: TargetOptions,
  operation: O,
  input: operations.InputOf<O>,
): Promise<operations.OutputOf<O>> {
  return withCalls(options, (callOne) => callOne(operation, input), "deploy");
}

function show<T>(
  items: readonly T[],
  format: ListFormat,
  headings: string[],
  cells: (item: T) => string[],
): Promise<void> {
  return printList([items], format, { headings, cells, ifEmpty: "There are none." });
}

export async function listSecrets(options: ListOptions): Promise<void> {
  const { items } = await call(options, operations.listSecrets, {});
  await show(items, options, ["NAME", "SET"], ({ name, setAt }) => [name, new Date(setAt).toISOString()]);
}

export async function setSecret(name: string, options: TargetOptions): Promise<void> {
  const [value] = await askSecrets([name]);
  const { reloaded } = await supply(options, operations.setSecret, { name, value: value! });
  await print(`The secret ${name} is set${reloaded.length > 0 ? `, and in use by ${reloaded.join(", ")}` : ""}.\n`);
}

export async function removeSecret(name: string, options: TargetOptions): Promise<void> {
  await call(options, operations.removeSecret, { name });
}

export async function rotate(options: TargetOptions): Promise<void> {
  const { records, keyId, place } = await call(options, operations.rotateMasterKey, {});
  await print(
    `Encrypted ${counted(records, "record")} under key ${keyId}. Keep a copy of ${place} apart from the store's backups.\n`,
  );
}

export function newKey(): Promise<void> {
  return print(`${newKeyText()}\n`);
}

export async function listApplications(name: string | undefined, options: ListOptions): Promise<void> {
  if (name === undefined) {
    return show(
      (await call(options, operations.listAffiliates, {})).items,
      options,
      ["NAME", "TYPE", "HOLDS", "NOTE"],
      (one) => [
        one.name,
        one.type,
        one.type === "configuration"
          ? counted(one.settings.length, "setting")
          : counted(one.mappings.length, "mapping"),
        one.enabled ? "" : "disabled",
      ],
    );
  }
  const { type, settings, mappings } = await applicationNamed(name, options);
  if (type === "configuration") return show(settings, options, ["SETTING"], (key) => [key]);
  return show(mappings, options, ["ACCOUNT", "USER", "NOTE"], ({ account, user, complete }) => [
    account,
    user,
    complete ? "" : "no password",
  ]);
}

export async function importFile(
  file: string,
  options: TargetOptions & { readonly application?: string; readonly password?: boolean },
): Promise<void> {
  const content = await readFile(file, "base64");
  const [password] = options.password ? await askSecrets(["The export's key"]) : [];
  const input = { file, content, password, application: options.application };
  const { applications, settings, mappings } = await supply(options, operations.importSsoFile, input);
  await print(
    `Imported ${applications.join(", ")}: ${counted(settings, "setting")}, ${counted(mappings, "mapping")}.\n`,
  );
  if (mappings > 0) await print("The file has no passwords. Give each with `waybill sso map`.\n");
}

export async function setSetting(
  name: string,
  key: string,
  given: string | undefined,
  options: TargetOptions,
): Promise<void> {
  await supply(options, operations.setSetting, { name, key, value: given ?? (await askSecrets([key]))[0]! });
}

export async function getSetting(name: string, key: string, options: TargetOptions): Promise<void> {
  await print(`${(await call(options, operations.getSetting, { name, key })).value}\n`);
}

export async function unsetSetting(name: string, key: string, options: TargetOptions): Promise<void> {
  await call(options, operations.getSetting, { name, key });
  await call(options, operations.setSetting, { name, key, value: null });
}

export async function addApplication(
  name: string,
  options: TargetOptions & Properties & Pick<Application, "type" | "fields">,
): Promise<void> {
  await supply(options, operations.addAffiliate, {
    name,
    type: options.type,
    fields: options.fields,
    ...propertiesOf(options),
  });
}

export async function changeApplication(name: string, options: TargetOptions & Properties): Promise<void> {
  await call(options, operations.changeAffiliate, { name, ...propertiesOf(options) });
}

export async function removeApplication(name: string, options: TargetOptions): Promise<void> {
  await call(options, operations.removeAffiliate, { name });
}

export async function map(name: string, account: string, user: string, options: TargetOptions): Promise<void> {
  const { fields } = await applicationNamed(name, options);
  await call(options, operations.setMapping, { name, account, values: [user, ...(await askSecrets(fields.slice(1)))] });
}

export async function unmap(name: string, account: string, options: TargetOptions): Promise<void> {
  await call(options, operations.removeMapping, { name, account });
}

export async function setGroup(name: string, members: string[], options: TargetOptions): Promise<void> {
  await supply(options, operations.setSsoGroup, { name, members });
}

export async function listGroups(options: ListOptions): Promise<void> {
  const { items } = await call(options, operations.listSsoGroups, {});
  await show(items, options, ["GROUP", "MEMBERS"], ({ name, members }) => [name, members.join(", ")]);
}

async function applicationNamed(name: string, options: TargetOptions): Promise<Application> {
  const { items } = await call(options, operations.listAffiliates, {});
  const found = items.find((one) => one.name.toLowerCase() === name.toLowerCase());
  if (found) return found;
  const message = `There is no SSO application "${name}".`;
  throw new WaybillError("sso.application.unknown", {
    message,
    hint: "`waybill sso list` shows those that you may use.",
  });
}

function propertiesOf(options: Properties): Omit<Properties, "ticketLife"> & { ticketLifeMs: number | undefined } {
  const { description, enabled, administrators, users, allowTickets, ticketLife } = options;
  const { data: ticketLifeMs, error } = field.duration("").optional().safeParse(ticketLife);
  if (error) throw new WaybillError("usage.bad-duration", { message: error.issues[0]!.message, blame: "usage" });
  return { description, enabled, administrators, users, allowTickets, ticketLifeMs };
}
