import { WaybillError, type Limits } from "../../base/index.ts";
import {
  anyType,
  isPlainValue,
  textKey,
  textTypeOf,
  valueKindOf,
  type Element,
  type Type,
} from "../../schemas/index.ts";
import { NodeKind, noNode, parseTree, xsiNamespace, type XmlNode, type XmlTree } from "../../xml/index.ts";
import { propertiesOf } from "./properties.ts";

/** A document's root element as a plain value. What the schema does not declare is read as if there were no schema. */
export function objectFromXml(document: Buffer, root: Element | undefined, limits: Limits): unknown {
  const tree = parseTree(document, { limits, dtd: "parse" });
  let node = tree.firstChild(0);
  while (tree.kind(node) !== NodeKind.Element) node = tree.end(node);
  return readElement(tree, node, root?.type);
}

function readElement(tree: XmlTree, element: XmlNode, declared: Type | undefined): unknown {
  const nil = tree.attribute(element, "nil", xsiNamespace);
  if (nil !== noNode && ["true", "1"].includes(tree.text(nil).trim())) return null;
  const type = declared === anyType ? undefined : declared;
  if (type && (type.kind === "simple" || isPlainValue(type))) return readScalar(tree, element, type);

  const properties = type && propertiesOf(type);
  const object: Record<string, unknown> = {};
  for (const [key, { array }] of properties ?? []) if (array) define(object, key, []);
  let text = "";
  let isEmpty = true;
  for (let node = element + 1, end = tree.end(element); node < end; node = tree.end(node)) {
    const kind = tree.kind(node);
    if (kind === NodeKind.Text) text += tree.text(node);
    if (kind !== NodeKind.Element && kind !== NodeKind.Attribute) continue;
    const { local, namespace } = tree.name(node);
    if (namespace === xsiNamespace) continue;
    const key = kind === NodeKind.Attribute ? `@${local}` : local;
    const childType = properties?.get(key)?.node.type;
    const value = kind === NodeKind.Attribute ? readScalar(tree, node, childType) : readElement(tree, node, childType);
    const earlier = Object.hasOwn(object, key) ? object[key] : undefined;
    if (Array.isArray(earlier)) earlier.push(value);
    else if (earlier === undefined) define(object, key, value);
    else if (childType) throw badValue(tree, node, "occurs more than once, which its schema does not allow");
    else define(object, key, [earlier, value]);
    isEmpty = false;
  }
  if (!type && isEmpty) return text;
  if (type?.text) object[textKey] = readScalar(tree, element, type);
  else if (text.trim() !== "") object[textKey] = text;
  return object;
}

/** A plain assignment to `__proto__` would let a message choose the object's prototype. */
function define(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key === "__proto__")
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  else object[key] = value;
}

const numberPattern = /^[+-]?(\d+(?:\.\d*)?|\.\d+)(e[+-]?\d+)?$|^-?INF$|^NaN$/i;

function readScalar(tree: XmlTree, node: XmlNode, type: Type | undefined): string | number | boolean {
  const textType = type && textTypeOf(type);
  const kind = textType ? valueKindOf(textType) : "string";
  if (kind === "string") return tree.text(node);
  const text = tree.text(node).trim();
  if (kind === "number" && numberPattern.test(text)) return Number(text.replace("INF", "Infinity"));
  if (kind === "boolean" && /^(true|false|0|1)$/.test(text)) return text === "true" || text === "1";
  throw badValue(tree, node, `is not a ${kind}, as its schema says that it must be`);
}

function badValue(tree: XmlTree, node: XmlNode, fault: string): WaybillError {
  let path = "";
  for (let step = node; tree.kind(step) !== NodeKind.Root; step = tree.parent(step)) {
    path = `/${tree.kind(step) === NodeKind.Attribute ? "@" : ""}${tree.name(step).local}${path}`;
  }
  return new WaybillError("map.bad-value", {
    message: `${path} ${fault}.`,
    hint: "Correct the message or the schema.",
    symbol: path,
  });
}
