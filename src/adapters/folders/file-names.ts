import { createHash } from "node:crypto";
import type { Context } from "../../messages/index.ts";
import type { Outgoing } from "../adapter.ts";
import type { SettingProblem } from "../definition.ts";
import { SendFailure } from "../send-failure.ts";

type Macro = (outgoing: Outgoing) => string | undefined;

/** Starts the names of the files that Waybill keeps for itself in a port's folder. */
export const ownFilePrefix = ".waybill-";

const macroForm = /%([\w.]+)%/g;
const illegalInName = /[<>:/\\|"?*;\p{Cc}]/u;

const utc = (at: number): string => new Date(at).toISOString().replaceAll(":", "");

/** Local time, then its offset as BizTalk writes it: `+800`, `-330`. */
function zoned(at: number): string {
  const east = -new Date(at).getTimezoneOffset();
  const offset = `${Math.floor(Math.abs(east) / 60)}${String(Math.abs(east) % 60).padStart(2, "0")}`;
  return `${utc(at + east * 60_000).slice(0, 17)}${east < 0 ? "-" : "+"}${offset}`;
}

function sourceFileName(context: Context): string | undefined {
  const path =
    context.text("FILE.ReceivedFileName") ??
    context.text("FTP.ReceivedFileName") ??
    context.text("SFTP.ReceivedFileName");
  return path?.split(/[/\\]/).at(-1);
}

const macros: ReadonlyMap<string, Macro> = new Map<string, Macro>([
  ["MessageID", ({ messageId }) => `{${messageId.toUpperCase()}}`],
  ["SourceFileName", ({ message }) => sourceFileName(message.context)],
  ["datetime", ({ publishedAt }) => utc(publishedAt).slice(0, 17)],
  ["datetime_bts2000", ({ publishedAt }) => utc(publishedAt).replace(/\D/g, "").slice(0, 15)],
  ["datetime.tz", ({ publishedAt }) => zoned(publishedAt)],
  ["time", ({ publishedAt }) => utc(publishedAt).slice(11, 17)],
  ["time.tz", ({ publishedAt }) => zoned(publishedAt).slice(11)],
  ...["SourceParty", "SourcePartyQualifier", "DestinationParty", "DestinationPartyQualifier"].map(
    (name): [string, Macro] => [name, ({ message }) => message.context.text(`BTS.${name}`)],
  ),
]);

const macroNames: readonly string[] = [...macros.keys()];

/** Whether a name stays inside its folder, on any system, and is not one of Waybill's own. */
export function isLegalFileName(name: string): boolean {
  return !illegalInName.test(name) && !/^\.*$/.test(name) && !name.toLowerCase().startsWith(ownFilePrefix);
}

/** A macro stays as typed if it is unknown, has no value, or has one that `accepts` turns down. */
export function expandMacros(
  template: string,
  outgoing: Outgoing,
  accepts: (value: string, macro: string) => boolean,
): string {
  return template.replace(macroForm, (typed, macro: string) => {
    const value = macros.get(macro)?.(outgoing);
    return value !== undefined && accepts(value, macro) ? value : typed;
  });
}

export function expandFileName(template: string, outgoing: Outgoing): string {
  const name = expandMacros(template, outgoing, isLegalFileName);
  return isLegalFileName(name) ? name : template;
}

export function lintFileName(template: string): SettingProblem[] {
  return [...template.matchAll(macroForm)]
    .filter((match) => !macros.has(match[1]!))
    .map(([typed]) => unknownMacro(typed));
}

/** A macro that stayed in an expanded name, where it no longer tells one message from another. */
export function unfilledMacro(name: string): string | undefined {
  return [...name.matchAll(macroForm)].find((match) => macros.has(match[1]!))?.[0];
}

/** A short stand-in for a delivery id that is safe in a file name. */
export function deliveryKey(deliveryId: string): string {
  return createHash("sha1").update(deliveryId).digest("hex").slice(0, 20);
}

export function nameTaken(path: string, name: string): SendFailure {
  const macro = unfilledMacro(name);
  return new SendFailure("file.exists", {
    message: `${path} already exists, and this message did not write it.`,
    hint: macro
      ? `The message has no value for ${macro} that a file name may hold. Move that file away, or put %MessageID% in fileName.`
      : "Move that file away, put %MessageID% in fileName, or set copyMode to overwrite or append.",
  });
}

function unknownMacro(typed: string): SettingProblem {
  const meant = macroNames.find((name) => `%${name}%`.toLowerCase() === typed.toLowerCase());
  const remedy = meant ? `Letter case counts: write %${meant}%.` : `The macros are ${macroNames.join(", ")}.`;
  const message = `${typed} is not a macro, so it stays in the name as typed. ${remedy}`;
  return { code: "file.unknown-macro", kind: "warning", message, key: "fileName" };
}
