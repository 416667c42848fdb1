// What the Deployment Framework's XmlPreprocess does to a master binding file. Every line stays where it is.
import { WaybillError } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";

export interface Definitions {
  /** By name in lower case. */
  readonly values: ReadonlyMap<string, string>;
  /** The value of an environment variable. It wins, and is filled in later, so that no message shows it. */
  readonly variable: (name: string) => string | undefined;
}

const sign = /\$\{|<!--\s*(#|ifdef\s|endif)/i;
const directive =
  /<!--\s*(?:(?:#\s*)?(ifdef|else|endif|if(?=\s+!?\s*(?:defined\s*\(|GetProperty\s*\(|\$\{)))|#\s*(if|define|include))\b((?:(?!-->)[^])*)-->/gi;
const placeholder = /(?<!\$)\$\{([^{}$]+)\}/g;
const deepestReference = 16;

export function isMaster(bytes: Buffer): boolean {
  return sign.test(bytes.toString("latin1").replaceAll("\0", ""));
}

/** An ordinary binding file comes back as it is. A placeholder that has no value stays. */
export function expandMaster(bytes: Buffer, file: string, given: Definitions): Buffer {
  if (!isMaster(bytes)) return bytes;
  const text = decodeText(bytes).replace(/^(<\?xml[^>]*?encoding\s*=\s*["'])[\w-]+/, "$1utf-8");
  const values = new Map([["_xml_preprocess", ""], ...given.values]);
  const definitions = { ...given, values };
  const pieces: string[] = [];
  let open: { readonly at: number; readonly holds: boolean; inElse: boolean } | undefined;
  let copied = 0;
  const refuse = (at: number, message: string, code = "bindings.bad-directive"): never => {
    throw new WaybillError(code, { message, file, line: text.slice(0, at).split("\n").length });
  };
  const unsupported = (at: number, what: string): never =>
    refuse(
      at,
      `${what} is not supported. Use \`ifdef\`, or the PortBindings.xml that a deployment writes.`,
      "bindings.unsupported-directive",
    );

  for (const { 0: whole, 1: plain, 2: marked, 3: rest, index } of text.matchAll(directive)) {
    const keyword = (plain ?? marked)!.toLowerCase();
    // Such as a remark that begins with "else".
    if (/^(else|endif)$/.test(keyword) && rest!.trim() !== "") continue;
    const body = text.slice(copied, index);
    if (open && !open.inElse && /^\s*(<!--\s*)?#\s*foreach\b/i.test(body)) unsupported(copied, "#foreach");
    pieces.push(open ? branch(body, open) : body, lineEndsOf(whole));
    copied = index + whole.length;
    if (keyword === "include") unsupported(index, "#include");
    else if (keyword === "define") {
      const [, name = "", value = ""] = /^([^=]*)=(.*)$/s.exec(rest!) ?? [];
      values.set(name.trim().toLowerCase(), value.trim());
    } else if (keyword.startsWith("if")) {
      if (open) refuse(open.at, "This condition has no endif before the next one.");
      const holds =
        truthOf(keyword, rest!.trim(), definitions) ??
        unsupported(index, "A condition other than defined() or a comparison of GetProperty()");
      open = { at: index, holds, inElse: false };
    } else if (open === undefined) refuse(index, `This ${keyword} has no ifdef before it.`);
    else if (keyword === "else") open.inElse = true;
    else open = undefined;
  }
  if (open) refuse(open.at, "This condition has no endif.");
  const inXml = (value: string): string => value.replace(/&(?!#?\w+;)/g, "&amp;").replace(/\r?\n/g, " ");
  return Buffer.from(substitute([...pieces, text.slice(copied)].join(""), definitions, inXml));
}

/** A value may name others. */
export function substitute(
  text: string,
  definitions: Definitions,
  adapt: (value: string) => string = String,
  depth = 0,
): string {
  return text.replace(placeholder, (whole, name: string) => {
    const value = definitions.values.get(name.trim().toLowerCase());
    if (value === undefined || depth === deepestReference || definitions.variable(name) !== undefined) return whole;
    // Without itself, so that a value that names itself ends at once.
    const others = value.includes("${") ? new Map(definitions.values) : undefined;
    others?.delete(name.trim().toLowerCase());
    return adapt(others ? substitute(value, { ...definitions, values: others }, String, depth + 1) : value);
  });
}

function lineEndsOf(text: string): string {
  return text.replace(/[^\n]+/g, "");
}

/** The first branch is written as comments, so that the file is valid as it stands. */
function branch(body: string, { holds, inElse }: { holds: boolean; inElse: boolean }): string {
  if (holds === inElse) return lineEndsOf(body);
  return inElse
    ? body
    : body
        .replace(/<!--[ \t]*|-->/g, "")
        .replaceAll("< ! - -", "<!--")
        .replaceAll("- - >", "-->");
}

function truthOf(keyword: string, condition: string, definitions: Definitions): boolean | undefined {
  const valueOf = (name: string): string | undefined => {
    const written = definitions.variable(name) ?? definitions.values.get(name.toLowerCase());
    return written && substitute(written, definitions);
  };
  if (keyword === "ifdef") return valueOf(condition.replace(/\$\{|\}/g, "").trim()) !== undefined;
  const defined = /^(!?)\s*defined\s*\(\s*["']?([^"'()]+)["']?\s*\)$/i.exec(condition);
  if (defined) return (valueOf(defined[2]!) === undefined) === (defined[1] === "!");
  const compared = /^GetProperty\s*\(\s*["']([^"']+)["']\s*\)\s*([=!])==?\s*["']([^"']*)["']$/i.exec(condition);
  return compared ? (valueOf(compared[1]!) === compared[3]) === (compared[2] === "=") : undefined;
}
