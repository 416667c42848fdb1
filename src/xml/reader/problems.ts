import { WaybillError } from "../../base/index.ts";

export function malformed(message: string, hint = "Correct the XML at that place."): WaybillError {
  return new WaybillError("xml.malformed", { message, hint });
}

export function badReference(): WaybillError {
  return malformed('Expected a reference such as "&amp;" or "&#38;" after "&".', 'Write a plain "&" as "&amp;".');
}

export function badCharacter(character: string): WaybillError {
  return new WaybillError("xml.bad-character", {
    message: `The character ${character} is not allowed in XML.`,
    hint: "Remove it, or carry the data as Base64.",
  });
}

/** A name from a document, short enough to quote. */
export function quoted(name: string): string {
  return `"${name.length > 80 ? `${name.slice(0, 80)}…` : name}"`;
}
