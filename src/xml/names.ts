export const xmlNamespace = "http://www.w3.org/XML/1998/namespace";
export const xmlnsNamespace = "http://www.w3.org/2000/xmlns/";
export const xsdNamespace = "http://www.w3.org/2001/XMLSchema";

export const xsiNamespace = "http://www.w3.org/2001/XMLSchema-instance";

/** The name of an element or attribute. A missing prefix or namespace is "". Compare the fields, not the objects. */
export interface XmlName {
  readonly qualified: string;
  readonly prefix: string;
  readonly local: string;
  readonly namespace: string;
}

/** V8 keeps one copy of each property key, and compares two of them by address. */
export function interned(text: string): string {
  return Object.keys({ [text]: 0 })[0]!;
}

export function xmlName(qualified: string, namespace = ""): XmlName {
  const colon = qualified.indexOf(":");
  if (colon < 0) return { qualified, prefix: "", local: qualified, namespace };
  const prefix = interned(qualified.slice(0, colon));
  return { qualified, prefix, local: interned(qualified.slice(colon + 1)), namespace };
}

export const noName = xmlName("");

const nameCharacter = /[\p{L}\p{Nd}\p{Mn}\p{Mc}._-]/u;

/** Any text as a name, as .NET writes it: `Order Details` is `Order_x0020_Details`. */
export function encodeName(text: string, keepsColons = false): string {
  if (/^[a-z](?:[a-z\d]|_(?!x))*$/i.test(text)) return text;
  return text.replace(/[^]/g, (character, index: number) => {
    const isAllowed = (index === 0 ? /[\p{L}_]/u : nameCharacter).test(character) || (keepsColons && character === ":");
    return isAllowed && !/^_x[\da-f]{4}_/i.test(text.slice(index, index + 7))
      ? character
      : `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`;
  });
}

export function decodeName(name: string): string {
  return name.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}
