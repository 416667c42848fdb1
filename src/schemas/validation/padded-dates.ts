import type * as Native from "libxml2-wasm/lib/libxml2.mjs";

const paddedDate =
  /^Element '[^']*'(?:, attribute '(?:\{([^}]*)\})?([^']*)')?: '([ \t\r\n]*([-+:.\dA-Z]+)[ \t\r\n]*)' is not a valid value of the (?:local )?atomic type/;

/**
 * XSD ignores white space around a date, time or duration, and libxml2 refuses it. If that may be what `error` is about,
 * this gives a function that takes the space away, to be called once libxml2 has left the tree.
 */
export function trimmerFor(native: typeof Native, error: number, node: number): (() => void) | undefined {
  const [, namespace = null, attribute, value, trimmed] = paddedDate.exec(native.XmlErrorStruct.message(error)) ?? [];
  if (trimmed === undefined || trimmed === value) return undefined;
  const holder = attribute === undefined ? node : native.xmlHasNsProp(node, attribute, namespace);
  // Setting the text would take a stray child away, and its error with it.
  return holdsElement(native, holder) ? undefined : () => void native.xmlNodeSetContent(holder, trimmed);
}

function holdsElement({ XmlNodeStruct: struct, XmlNodeType }: typeof Native, node: number): boolean {
  const elementType: number = XmlNodeType.XML_ELEMENT_NODE;
  for (let child = struct.children(node); child !== 0; child = struct.next(child))
    if (struct.type(child) === elementType) return true;
  return false;
}
