// Works on the text, as XML lies in a binding file at several depths of escaping, and in comments. Lines stay as they are.
import { mask, secretEndings } from "../../sso/index.ts";
import { harmlessHeader } from "./secret-settings.ts";

const entity = (name: string): string => `&(?:amp;)*${name};`;
const anyEntity = entity("(?:amp|lt|gt|quot|apos|#\\w+)");
const open = `(?:<|${entity("lt")})`;
const close = `(?:>|${entity("gt")})`;
const quote = `(?:["']|${entity("(?:quot|apos)")})`;
const lineEnd = `(?:[\\r\\n]|${entity("#(?:x0?[adAD]|1[03])")})`;
const secretName = `[\\w.]{0,60}(?:${secretEndings})\\d*`;

/** An element with text alone: its start tag, its text and the start of its end tag. */
function element(name: string): RegExp {
  const attributes = `(?:\\s+[\\w:]+\\s*=\\s*${quote}[^"'&<]*${quote})*\\s*`;
  const text = `(?:\\s*\\2!\\[CDATA\\[(?:(?!\\]\\]${close})[^])*\\]\\]${close}\\s*|(?:(?!\\2)[^])+)`;
  return new RegExp(`((${open})(${name})${attributes}${close})(${text})(?=\\2/\\3)`, "gi");
}

const secretElement = element(secretName);
const headersElement = element("\\w*Headers");
const headerLine = new RegExp(`([\\w-]+)(: *)((?:(?!${lineEnd}|\\]\\]).)+)`, "g");
// Not where the quote ends an attribute whose own text ends in `Password=`.
const secretAttribute = new RegExp(
  `([\\s;]${secretName}\\s*=\\s*(${quote}))(?!\\s+[\\w:]+\\s*=|\\s*/?${close})((?:(?!\\2).)+)(?=\\2)`,
  "gi",
);
// An entity within the value is part of it, though it ends in a semicolon. One that closes the value's element is not.
const valueCharacter = `(?!${open}/|${quote}(?:\\s|/?${close})|${lineEnd})(?:${anyEntity}|[^;<])`;
const inConnectionString = new RegExp(
  `(\\b(?:password|pwd|\\w*(?:access|account)key) *= *)(?!${quote}\\*{6}|${quote}{2}|${quote}\\$\\{)((?:${valueCharacter})+)`,
  "gi",
);
const inJson = new RegExp(`((${quote})${secretName}\\2\\s*:\\s*\\2)((?:\\\\(?:\\2|.)|(?!\\2).)+)(?=\\2)`, "gi");
const inUrl = /(:\/\/[^\s/:@<]*:)([^\s/@<]+)(?=@)/g;
const transportData = /<(\w*TransportTypeData)>[^]*?<\/\1>/g;

/** A placeholder is no secret, unless it has a default. */
export function isPlaceholder(text: string): boolean {
  return /(?<!\$)\$\{(?:[\w.]+|secret:(?!-)[^}]+)\}/.test(text);
}

const hidden = (text: string): string =>
  isPlaceholder(text) || /^(true|false)?$/i.test(text.trim()) ? text : mask + text.replace(/[^\n]/g, "");

/** Writes stars, as BizTalk does, for whatever has the name or the place of a password. */
export function maskByName(xml: string): string {
  return xml
    .replace(secretElement, (whole, start: string, _open, _name, text: string) =>
      new RegExp(`vt=${quote}11`).test(start) ? whole : start + hidden(text),
    )
    .replace(headersElement, (_whole, start: string, _open, _name, text: string) => start + maskHeaders(text))
    .replace(secretAttribute, (_whole, start: string, _quote, text: string) => start + hidden(text))
    .replace(inJson, (_whole, start: string, _quote, text: string) => start + hidden(text))
    .replace(inConnectionString, (_whole, start: string, text: string) => start + hidden(text))
    .replace(inUrl, (_whole, start: string, text: string) => start + hidden(text));
}

/** The same for the adapters' options that have one of these values. */
export function maskByValue(xml: string, values: readonly string[]): string {
  if (values.length === 0) return xml;
  const anyOf = values.map((value) => value.replace(/[^\w ]/gu, spellings)).join("|");
  const option = new RegExp(`(${close})(?:${anyOf})(?=${open}/)`, "gu");
  return xml.replace(transportData, (data) => data.replace(option, `$1${mask}`));
}

function maskHeaders(text: string): string {
  if (new RegExp(`^\\s*${open}[^!]`).test(text)) return text;
  return text.replace(headerLine, (whole, name: string, colon: string, value: string) =>
    harmlessHeader.test(name) ? whole : name + colon + hidden(value),
  );
}

function spellings(character: string): string {
  return `(?:\\u{${character.codePointAt(0)!.toString(16)}}|${anyEntity})`;
}
