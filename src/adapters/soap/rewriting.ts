import { getHeapStatistics } from "node:v8";
import { WaybillError, type Limits } from "../../base/index.ts";
import { readBody, type Part } from "../../messages/index.ts";
import { escapeAttribute, escapeText, parseElement, type XmlElement } from "../../xml/index.ts";
import { declaration } from "./xml-copies.ts";

const mostTags = 500_000;
// Text may take two bytes a character, and is held as it was read, as it is escaped and as it is written.
const heapBytesPerByte = 12;

/** A body as elements. Each costs far more memory than its tag, so their number is limited as well as the size. */
export async function elementOf(
  { body, charset }: Pick<Part, "body" | "charset">,
  limits: Limits,
): Promise<XmlElement> {
  if (body.size <= limits.treeBytes) checkRoomFor(body.size);
  const bytes = await readBody(body, limits.treeBytes);
  let tags = 0;
  for (let at = bytes.indexOf(0x3c); at >= 0 && tags <= mostTags; at = bytes.indexOf(0x3c, at + 1)) tags++;
  if (tags <= mostTags) return parseElement(bytes, { limits, charset, dtd: "prohibit" });
  throw new WaybillError("limit.too-large", {
    message: `A fault, or the parameters of a wrapped method, may have ${mostTags.toLocaleString("en-US")} tags.`,
    hint: "Send less at a time, or use a port without `wrapped`, which streams.",
  });
}

/** This runs in the node and not in a worker, so a full heap would end every port. */
function checkRoomFor(size: number): void {
  const mostBytes = Math.floor(getHeapStatistics().heap_size_limit / heapBytesPerByte);
  if (size <= mostBytes) return;
  throw new WaybillError("limit.too-large", {
    message: `On this node a fault, or the parameters of a wrapped method, may have ${mostBytes.toLocaleString("en-US")} bytes.`,
    hint: "Use a port without `wrapped`, which streams, or give the node a larger heap with --max-old-space-size.",
  });
}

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
