/** The inside of a character class: what may start a name, but for the colon. Needs the `u` flag. */
const nameStartCharacters =
  "A-Z_a-z\\xC0-\\xD6\\xD8-\\xF6\\xF8-\\u02FF\\u0370-\\u037D\\u037F-\\u1FFF\\u200C-\\u200D\\u2070-\\u218F" +
  "\\u2C00-\\u2FEF\\u3001-\\uD7FF\\uF900-\\uFDCF\\uFDF0-\\uFFFD\\u{10000}-\\u{EFFFF}";

/** The inside of a character class: what may stand in a name, but for the colon. Needs the `u` flag. */
export const nameCharacters = `\\u0300-\\u036F${nameStartCharacters}\\-.0-9\\xB7\\u203F\\u2040`;
/** The source of a pattern for a name without a colon. Needs the `u` flag. */
export const localNamePattern = `[${nameStartCharacters}][${nameCharacters}]*`;
export const qualifiedNamePattern = `${localNamePattern}(?::${localNamePattern})?`;

const localName = new RegExp(`^${localNamePattern}$`, "u");
const qualifiedName = new RegExp(`^${qualifiedNamePattern}$`, "u");

export function isLocalName(text: string): boolean {
  return localName.test(text);
}

export function isQualifiedName(text: string): boolean {
  return qualifiedName.test(text);
}

export function isXmlCharacter(code: number): boolean {
  if (code < 0x20) return code === 0x09 || code === 0x0a || code === 0x0d;
  return code < 0xd800 || (code >= 0xe000 && code <= 0xfffd) || (code >= 0x10000 && code <= 0x10ffff);
}

export function isSpace(code: number): boolean {
  return code <= 0x20 && (code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0d);
}

/** Whether the text holds nothing but XML's four white space characters. */
export function isBlank(text: string): boolean {
  for (let index = 0; index < text.length; index++) if (!isSpace(text.charCodeAt(index))) return false;
  return true;
}

/** Such as `U+001F`. */
export function describeCodePoint(code: number): string {
  return `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
}
