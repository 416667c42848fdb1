// Json.NET's conversions between XML and JSON.
import { xmlName, xmlnsNamespace, noName } from "../../xml/index.ts";
import { exceptionType } from "../library/exceptions.ts";
import { optional } from "../library/members.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { dateFromXml, dateToXml } from "../runtime/xml-dates.ts";
import { bound, enumOf, type TypeDefinition } from "../types/definition.ts";
import { fixedNames, nodeTypes } from "../xml/node-types.ts";
import { XmlDocument, type XmlNode } from "../xml/nodes.ts";

const json = "Newtonsoft.Json";
const ownNamespace = "http://james.newtonking.com/projects/json";

type Json = string | boolean | null | Json[] | { [name: string]: Json };

function keyOf({ type, name }: XmlNode): string {
  if (type === nodeTypes.Attribute) return `@${name.qualified}`;
  if (type === nodeTypes.XmlDeclaration) return "?xml";
  return type === nodeTypes.ProcessingInstruction ? `?${name.local}` : (fixedNames.get(type) ?? name.qualified);
}

/** No name in XML starts with a digit, so an object keeps their order. */
function objectOf(nodes: readonly XmlNode[]): Json {
  const groups = new Map<string, XmlNode[]>();
  for (const node of nodes) {
    const isOwn = node.type === nodeTypes.Attribute && [node.name.namespace, node.text].includes(ownNamespace);
    if (isOwn || node.type === nodeTypes.Comment) continue;
    const key = keyOf(node);
    if (!groups.get(key)?.push(node)) groups.set(key, [node]);
  }
  const isArray = (group: XmlNode[]): boolean =>
    group.length > 1 || group[0]!.attribute("Array", ownNamespace)?.text === "true";
  return Object.fromEntries(
    Array.from(groups, ([key, group]) => [key, isArray(group) ? group.map(jsonOf) : jsonOf(group[0]!)]),
  );
}

function jsonOf(node: XmlNode): Json {
  const { type, children, attributes } = node;
  if (type === nodeTypes.XmlDeclaration)
    return Object.fromEntries(
      Array.from(node.text.matchAll(/\b(\w+)\s*=\s*["']([^"']*)/g), ([, name, value]) => [`@${name}`, value!]),
    );
  if (type !== nodeTypes.Element) return node.text;
  if (attributes.every(({ name, text }) => [name.namespace, text].includes(ownNamespace))) {
    if (children.length === 0) return node.isShort ? null : "";
    if (children.length === 1 && children[0]!.type === nodeTypes.Text) return node.text;
  }
  return objectOf([...attributes, ...children]);
}

function serialize(node: XmlNode | null, isIndented = 0, omitsRoot = false): string {
  const tops = node instanceof XmlDocument ? node.children : node && [node];
  const root = omitsRoot ? tops?.find(({ type }) => type === nodeTypes.Element) : undefined;
  const text = JSON.stringify(root ? jsonOf(root) : tops && objectOf(tops), undefined, isIndented * 2);
  return text.replaceAll("\n", "\r\n");
}

/** Each string starts with "s", and each number becomes one that starts with "n": so digits and order are kept. */
function parseMarked(text: string): Json {
  const mark = (token: string): string => (token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`);
  try {
    return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g, mark)) as Json;
  } catch {
    throw new DotNetException(`${json}.JsonReaderException`, "The text is not JSON.");
  }
}

const dateForm = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,7})?(Z|[+-]\d\d:\d\d)?$/;
const isObject = (value: Json): value is Record<string, Json> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

class XmlMaker {
  readonly document = new XmlDocument();
  readonly #formatDouble: (value: number) => string;

  constructor(formatDouble: (value: number) => string) {
    this.#formatDouble = formatDouble;
  }

  fill(parent: XmlNode, value: Record<string, Json>): void {
    const entries = Object.entries(value).map(([key, item]) => [key.slice(1), item] as const);
    const attributes = entries.filter(([name]) => name.startsWith("@"));
    const isDeclaration = ([name]: (typeof entries)[number]): number => Number(/^@xmlns(:|$)/.test(name));
    for (const [name, item] of attributes.toSorted((a, b) => isDeclaration(b) - isDeclaration(a))) {
      const { qualified, prefix } = xmlName(name.slice(1));
      const namespace = prefix === "xmlns" ? xmlnsNamespace : prefix && parent.namespaces().get(prefix);
      parent.setAttribute(this.document.createAttribute(qualified, namespace ?? "", this.#textOf(item)));
    }
    for (const [name, item] of entries) if (!name.startsWith("@")) this.add(parent, name, item);
  }

  add(parent: XmlNode, name: string, value: Json): void {
    const { document } = this;
    const type = [...fixedNames].find(([, each]) => each === name && name.startsWith("#"))?.[0];
    if (Array.isArray(value))
      for (const item of value) this.add(Array.isArray(item) ? this.#element(parent, name, null) : parent, name, item);
    else if (type !== undefined) parent.insert(document.create(type, noName, this.#textOf(value)));
    else if (name === "?xml" && isObject(value)) {
      const settings = Object.entries(value).map(([key, item]) => `${key.slice(2)}="${this.#textOf(item)}"`);
      parent.insert(document.create(nodeTypes.XmlDeclaration, noName, settings.join(" ")));
    } else if (name.startsWith("?"))
      parent.insert(document.create(nodeTypes.ProcessingInstruction, xmlName(name.slice(1)), this.#textOf(value)));
    else if (isObject(value)) this.fill(this.#element(parent, name, value), value);
    else if (value === null) this.#element(parent, name, null);
    else this.#element(parent, name, null).text = this.#textOf(value);
  }

  #element(parent: XmlNode, name: string, content: Record<string, Json> | null): XmlNode {
    if (parent === this.document && this.document.root) {
      const message = "JSON root object has multiple properties. Consider specifying a DeserializeRootElementName.";
      throw new DotNetException(`${json}.JsonSerializationException`, message);
    }
    const escape = (found: string): string => `_x${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`;
    const { qualified, prefix } = xmlName(name.replace(/^[^\p{L}_]|[^\p{L}\p{N}_.:-]/gu, escape));
    const own = content?.[`s@xmlns${prefix && ":"}${prefix}`];
    const namespace = own === undefined ? parent.namespaces().get(prefix) : this.#textOf(own);
    const known = namespace === undefined ? qualified.slice(prefix ? prefix.length + 1 : 0) : qualified;
    return parent.insert(this.document.create(nodeTypes.Element, xmlName(known, namespace ?? "")));
  }

  #textOf(value: Json): string {
    if (typeof value !== "string") return typeof value === "boolean" ? String(value) : "";
    const text = value.slice(1);
    if (value.startsWith("n")) return /[.e]/i.test(text) ? this.#formatDouble(Number(text)) : text;
    return dateForm.test(text) && !Number.isNaN(Date.parse(text)) ? dateToXml(dateFromXml(text)) : text;
  }
}

const deserialize = bound(({ embedding }) => (text: string, rootName: string | null = null): XmlDocument | null => {
  const value = text.trim() === "" ? null : parseMarked(text);
  if (value === null) return null;
  if (!isObject(value)) {
    const message = "XmlNodeConverter can only convert JSON that begins with an object.";
    throw new DotNetException(`${json}.JsonSerializationException`, message);
  }
  const maker = new XmlMaker(embedding().fieldFormOf("double").format);
  if (rootName) maker.add(maker.document, rootName, value);
  else maker.fill(maker.document, value);
  return maker.document;
});

export const jsonTypes: readonly TypeDefinition[] = [
  {
    name: `${json}.JsonConvert`,
    members: {
      ...optional(
        "static string SerializeXmlNode",
        ["XmlNode node"],
        [`${json}.Formatting formatting`, "bool omitRootObject"],
        serialize,
      ),
      ...optional(
        "static XmlDocument DeserializeXmlNode",
        ["string! value"],
        ["string deserializeRootElementName"],
        deserialize,
      ),
    },
  },
  enumOf(`${json}.Formatting`, "None Indented"),
  exceptionType(`${json}.JsonException`, "System.Exception"),
  ...["Reader", "Serialization"].map((kind) => exceptionType(`${json}.Json${kind}Exception`, `${json}.JsonException`)),
];
