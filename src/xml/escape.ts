import { WaybillError } from "../base/index.ts";
import { describeCodePoint } from "./characters.ts";

const references: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\t": "&#x9;",
  "\n": "&#xA;",
  "\r": "&#xD;",
};

// With the `u` flag, the range of surrogates matches only those that have no partner.
const forbidden = "\\0-\\x08\\x0B\\x0C\\x0E-\\x1F\\uD800-\\uDFFF\\uFFFE\\uFFFF";

function escaper(special: string): (text: string) => string {
  const suspect = new RegExp(`[${special}${forbidden}]`);
  const each = new RegExp(suspect, "gu");
  const replace = (character: string): string => references[character] ?? refuseCharacter(character.charCodeAt(0));
  return (text) => (suspect.test(text) ? text.replace(each, replace) : text);
}

export function refuseCharacter(code: number): never {
  throw new WaybillError("xml.bad-character", {
    message: `The character ${describeCodePoint(code)} cannot be written in XML.`,
    hint: "Remove it from the data, or carry the data as Base64.",
  });
}

/** Text as an element's content. A character that XML cannot carry is an error. */
export const escapeText = escaper("&<>\\r");

/** Text as an attribute's value, between double quotes. */
export const escapeAttribute = escaper('&<>"\\t\\n\\r');

/** For `TextEncoding.encode`, where the character stands in text or in an attribute's value. */
export function characterReference(codePoint: number): string {
  return `&#x${codePoint.toString(16).toUpperCase()};`;
}
