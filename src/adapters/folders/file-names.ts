import type { Outgoing } from "../adapter.ts";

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

const macros: ReadonlyMap<string, Macro> = new Map<string, Macro>([
  ["MessageID", ({ messageId }) => `{${messageId.toUpperCase()}}`],
  ["SourceFileName", ({ message }) => message.context.text("FILE.ReceivedFileName")?.split(/[/\\]/).at(-1)],
  ["datetime", ({ publishedAt }) => utc(publishedAt).slice(0, 17)],
  ["datetime_bts2000", ({ publishedAt }) => utc(publishedAt).replace(/\D/g, "").slice(0, 15)],
  ["datetime.tz", ({ publishedAt }) => zoned(publishedAt)],
  ["time", ({ publishedAt }) => utc(publishedAt).slice(11, 17)],
  ["time.tz", ({ publishedAt }) => zoned(publishedAt).slice(11)],
  ...["SourceParty", "SourcePartyQualifier", "DestinationParty", "DestinationPartyQualifier"].map(
    (name): [string, Macro] => [name, ({ message }) => message.context.text(`BTS.${name}`)],
  ),
]);

export const macroNames: readonly string[] = [...macros.keys()];

/** Whether a name stays inside its folder, on any system, and is not one of Waybill's own. */
export function isLegalFileName(name: string): boolean {
  return !illegalInName.test(name) && !/^\.*$/.test(name) && !name.toLowerCase().startsWith(ownFilePrefix);
}

/** A macro stays as typed if it is unknown, has no value, or has one that is not legal in a file name. */
export function expandFileName(template: string, outgoing: Outgoing): string {
  const name = template.replace(macroForm, (typed, macro: string) => {
    const value = macros.get(macro)?.(outgoing);
    return value !== undefined && isLegalFileName(value) ? value : typed;
  });
  return isLegalFileName(name) ? name : template;
}

export function unknownMacros(template: string): string[] {
  return [...template.matchAll(macroForm)].filter((match) => !macros.has(match[1]!)).map(([typed]) => typed);
}

/** A macro that stayed in an expanded name, where it no longer tells one message from another. */
export function unfilledMacro(name: string): string | undefined {
  return [...name.matchAll(macroForm)].find((match) => macros.has(match[1]!))?.[0];
}
