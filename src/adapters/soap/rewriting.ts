import { escapeAttribute, escapeText, type XmlElement } from "../../xml/index.ts";
import { declaration } from "./xml-copies.ts";

export interface Changes {
  /** The XML that takes an element's place. */
  replace?(element: XmlElement): string | undefined;
  /** Attributes to set on an element, by name. An undefined value removes one. */
  attributes?(element: XmlElement): Readonly<Record<string, string | undefined>> | undefined;
}

/** An element of a small file as text that stands alone, with changes. */
export function rewritten(
  element: XmlElement,
  changes: Changes = {},
  namespaces: Iterable<readonly [string, string]> = element.namespaces(),
): string {
  const replacement = changes.replace?.(element);
  if (replacement !== undefined) return replacement;
  const attributes = {
    ...Object.fromEntries(element.attributes.map(({ qualified, value }) => [qualified, value])),
    ...changes.attributes?.(element),
  };
  let tag = element.qualified;
  for (const [prefix, namespace] of namespaces) tag += declaration(prefix, namespace);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) tag += ` ${name}="${escapeAttribute(value)}"`;
  const content = element.content.map((item) =>
    typeof item === "string"
      ? escapeText(item)
      : rewritten(
          item,
          changes,
          item.declaredNamespaces.map(({ prefix, uri }) => [prefix, uri]),
        ),
  );
  return content.length === 0 ? `<${tag}/>` : `<${tag}>${content.join("")}</${element.qualified}>`;
}

/** What is inside an element, as text that stands alone. */
export function contentOf({ content }: XmlElement): string {
  return content.map((item) => (typeof item === "string" ? escapeText(item) : rewritten(item))).join("");
}
