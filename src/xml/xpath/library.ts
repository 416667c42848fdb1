import { noName, type XmlName, xmlNamespace } from "../names.ts";
import { noNode, type XmlNode, type XmlTree } from "../tree.ts";
import { inDocumentOrder } from "./select.ts";
import { isNodeSet, type NodeSet, textToNumber, toText, type XPathValue } from "./values.ts";

// XPath's functions, where JavaScript has no exact match. Like .NET, they count UTF-16 units.

export function nameOf(tree: XmlTree, node: XmlNode): XmlName {
  return node === noNode ? noName : tree.name(node);
}

export function substringBefore(text: string, mark: string): string {
  return text.slice(0, Math.max(text.indexOf(mark), 0));
}

export function substringAfter(text: string, mark: string): string {
  const index = text.indexOf(mark);
  return index < 0 ? "" : text.slice(index + mark.length);
}

export function substring(text: string, position: number, length?: number): string {
  const start = Math.round(position) - 1;
  const end = length === undefined ? Infinity : start + Math.round(length);
  return start < end ? text.substring(start, end) : "";
}

const untidySpace = /^ | $|  |[\t\r\n]/;

export function normalizeSpace(text: string): string {
  return untidySpace.test(text) ? text.replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "") : text;
}

export function translate(text: string, from: string, to: string): string {
  let translated = "";
  let copied = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    let found = 0;
    while (found < from.length && from.charCodeAt(found) !== code) found++;
    if (found === from.length) continue;
    translated += text.slice(copied, index) + to.charAt(found);
    copied = index + 1;
  }
  return translated + text.slice(copied);
}

export function sum(tree: XmlTree, nodes: NodeSet): number {
  let total = 0;
  for (const node of nodes) total += textToNumber(tree.text(node));
  return total;
}

export function isInLanguage(tree: XmlTree, context: XmlNode, language: string): boolean {
  for (let node = context; node !== noNode; node = tree.parent(node)) {
    const attribute = tree.attribute(node, "lang", xmlNamespace);
    if (attribute !== noNode) return `${tree.text(attribute)}-`.toLowerCase().startsWith(`${language.toLowerCase()}-`);
  }
  return false;
}

export function elementsWithIds(tree: XmlTree, context: XmlNode, ids: XPathValue): NodeSet {
  const elements = tree.declarations?.get(tree.root(context))?.elementsById;
  const lists = isNodeSet(ids) ? ids.map((node) => tree.text(node)) : [toText(tree, ids)];
  return inDocumentOrder(
    lists.flatMap((list) => normalizeSpace(list).split(" ")).flatMap((id) => elements?.get(id) ?? []),
  );
}
