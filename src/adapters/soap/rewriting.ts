import { getHeapStatistics } from "node:v8";
import { WaybillError, type Limits } from "../../base/index.ts";
import { readBody, type Part } from "../../messages/index.ts";
import { escapeAttribute, escapeText, parseElement, type XmlElement } from "../../xml/index.ts";
import { declaration } from "./xml-copies.ts";

const mostTags = 500_000;
// Text may take two bytes a character, and is held as it was read, as it is escaped and as it is written.
const heapBytesPerByte = 12;
// Each of these makes an element, an attribute or a piece of text, which costs far more than its bytes.
const marks = ["<", ">", "&", "=", "\r"];
const bytesPerMark = 32;

/** A body as elements. Each costs far more memory than its tag, so their number is limited as well as the size. */
export async function elementOf(
  { body, charset }: Pick<Part, "body" | "charset">,
  limits: Limits,
): Promise<XmlElement> {
  const bytes = await readBody(body, limits.treeBytes);
  checkRoomFor(bytes);
  const tags = countOf(bytes, "<", mostTags);
  if (tags <= mostTags) return parseElement(bytes, { limits, charset, dtd: "prohibit" });
  throw new WaybillError("limit.too-large", {
    message: `A fault, or the parameters of a wrapped method, may have ${mostTags.toLocaleString("en-US")} tags.`,
    hint: "Send less at a time, or use a port without `wrapped`, which streams.",
  });
}

/** This runs in the node and not in a worker, so a full heap would end every port. */
function checkRoomFor(bytes: Buffer): void {
  const mostBytes = Math.floor(getHeapStatistics().heap_size_limit / heapBytesPerByte);
  if (bytes.length * bytesPerMark <= mostBytes) return;
  const mostMarks = (mostBytes - bytes.length) / (bytesPerMark - 1);
  if (marks.reduce((sum, mark) => sum + countOf(bytes, mark, mostMarks), 0) <= mostMarks) return;
  throw new WaybillError("limit.too-large", {
    message: `On this node a fault, or the parameters of a wrapped method, may have ${mostBytes.toLocaleString("en-US")} bytes, with each < > & = and carriage return counted as ${bytesPerMark}.`,
    hint: "Use a port without `wrapped`, which streams, or give the node a larger heap with --max-old-space-size.",
  });
}

/** It stops counting once it is past `most`. */
function countOf(bytes: Buffer, character: string, most: number): number {
  const code = character.charCodeAt(0);
  let count = 0;
  for (let at = bytes.indexOf(code); at >= 0 && count <= most; at = bytes.indexOf(code, at + 1)) count++;
  return count;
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
