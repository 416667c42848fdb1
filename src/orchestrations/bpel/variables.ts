import { escapeText, NodeKind, numberToText, type XmlElement, type XmlNode, type XmlTree } from "../../xml/index.ts";
import { Data } from "../engine/values.ts";
import type { Env } from "../model.ts";
import { wholeValue, type MessageType } from "./definitions.ts";
import { raise, type Parts } from "./faults.ts";
import { elementXml, renamedXml } from "./markup.ts";
import { invalid, named } from "./names.ts";
import type { Content } from "./schema-set.ts";
import type { Variable } from "./site.ts";

/** A part of a message variable, or the whole of another. */
export interface Slot {
  readonly variable: Variable;
  readonly part: string;
  readonly content: Content;
}

/** What is copied: a node, or a text. */
export type Item = XmlNode | string;

export function partOf(type: MessageType, part: string | undefined, at: XmlElement): [string, Content] {
  if (type.key === undefined && part !== undefined)
    invalid(at, `Only a message has parts, and here "${part}" is named.`);
  if (type.key !== undefined && part === undefined) invalid(at, `Name a part of the message ${type.key}.`);
  return [part ?? wholeValue, named(type.parts, part ?? wholeValue, "part", at)];
}

export function slotOf(variable: Variable, name: string | undefined, at: XmlElement): Slot {
  const [part, content] = partOf(variable.type, name, at);
  return { variable, part, content };
}

export function partsIn({ values }: Env, { index }: Variable): Parts {
  return (values[index] as Data<Parts> | null | undefined)?.content ?? {};
}

export function store({ values }: Env, { index }: Variable, parts: Parts): void {
  values[index] = new Data(parts);
}

export function read(env: Env, { variable, part }: Omit<Slot, "content">): string {
  const parts = partsIn(env, variable);
  if (Object.hasOwn(parts, part)) return parts[part]!;
  const name = variable.type.key === undefined ? variable.name : `${variable.name}.${part}`;
  return raise("uninitializedVariable", `$${name} has no value yet.`);
}

/** Every part must have a value. */
export function readWhole(env: Env, variable: Variable): Parts {
  return Object.fromEntries(Array.from(variable.type.parts.keys(), (part) => [part, read(env, { variable, part })]));
}

/** An empty element stands in for a value that is yet to be written. */
export function readToChange(env: Env, slot: Slot): string {
  return Object.hasOwn(partsIn(env, slot.variable), slot.part) ? read(env, slot) : elementXml(slot.content.root);
}

export function write(env: Env, { variable, part }: Slot, xml: string): void {
  store(env, variable, { ...partsIn(env, variable), [part]: xml });
}

export function textOf(tree: XmlTree, item: Item): string {
  return typeof item === "string" ? item : tree.text(item);
}

export function isElement(tree: XmlTree, item: Item): item is XmlNode {
  return typeof item !== "string" && tree.kind(item) === NodeKind.Element;
}

/** An item as the whole of a value. */
export function valueXml(tree: XmlTree, item: Item, { root, simple }: Content): string {
  const isStructured = isElement(tree, item) && !simple;
  return isStructured ? renamedXml(tree, item, root) : elementXml(root, escapeText(textOf(tree, item)));
}

/** What XPath sees of a simple value. A number that would lose digits or change its form stays a text. */
export function scalarOf(
  text: string,
  { builtIn, primitive }: NonNullable<Content["simple"]>,
): string | number | boolean {
  if (primitive === "boolean") return /^\s*(true|1)\s*$/.test(text);
  if (!/^(decimal|float|double)$/.test(primitive)) return text;
  const number = text.trim() === "" ? NaN : Number(text);
  const isSmall = /^(float|double|(unsigned)?(int|short|byte))$/i.test(builtIn);
  return isSmall || numberToText(number) === text.trim() ? number : text;
}
