import { WaybillError } from "../../base/index.ts";
import { noNode, type XmlNode, type XmlTree } from "../tree.ts";

/** Distinct nodes of one tree, in document order. Sets are shared, and so are never changed. */
export type NodeSet = readonly XmlNode[];

/** A value of a host language, such as XSLT's result tree fragment. It acts as one node that cannot be stepped from. */
export interface OpaqueValue {
  readonly text: string;
}

export type XPathValue = string | number | boolean | NodeSet | OpaqueValue;

export function isNodeSet(value: unknown): value is NodeSet {
  return Array.isArray(value);
}

// Generated code calls what this file exports by name, so an export that nothing imports may still be in use.
export function firstOf(nodes: NodeSet): XmlNode {
  return nodes.length > 0 ? nodes[0]! : noNode;
}

export function setOf(node: XmlNode): NodeSet {
  return node === noNode ? [] : [node];
}

/** The shortest digits that give the number back, and never an exponent. */
export function numberToText(number: number): string {
  const text = `${number}`;
  const size = Math.abs(number);
  if ((size >= 1e-6 && size < 1e21) || !text.includes("e")) return text;
  const [mantissa, exponent] = size.toExponential().split("e") as [string, string];
  const digits = mantissa.replace(".", "");
  const plain = size < 1 ? `0.${"0".repeat(-Number(exponent) - 1)}${digits}` : digits.padEnd(Number(exponent) + 1, "0");
  return number < 0 ? `-${plain}` : plain;
}

const numberPattern = /^[ \t\r\n]*-?(?:\d+(?:\.\d*)?|\.\d+)[ \t\r\n]*$/;
const mostExactDigits = 15;

export function textToNumber(text: string): number {
  // Short plain numbers are most of those in messages. Their digits and their scale are exact, so one division is too.
  const start = text.charCodeAt(0) === 0x2d ? 1 : 0;
  let digits = 0;
  let scale = 0;
  let plain = text.length > start && text.length <= mostExactDigits;
  for (let index = start; plain && index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 0x30 && code <= 0x39) {
      digits = digits * 10 + (code - 0x30);
      scale *= 10;
    } else if (code === 0x2e && scale === 0 && index > start) scale = 1;
    else plain = false;
  }
  if (plain) return (start === 0 ? 1 : -1) * (scale > 1 ? digits / scale : digits);
  return numberPattern.test(text) ? Number(text) : NaN;
}

export function toText(tree: XmlTree, value: XPathValue): string {
  if (typeof value === "string") return value;
  if (typeof value === "object") return isNodeSet(value) ? tree.text(firstOf(value)) : value.text;
  return typeof value === "number" ? numberToText(value) : String(value);
}

export function toNumber(tree: XmlTree, value: XPathValue): number {
  return typeof value === "number" || typeof value === "boolean" ? Number(value) : textToNumber(toText(tree, value));
}

export function toBoolean(value: XPathValue): boolean {
  return isNodeSet(value) ? value.length > 0 : Boolean(value);
}

export function toNodeSet(value: XPathValue): NodeSet {
  if (isNodeSet(value)) return value;
  throw notNodes(typeof value === "object" ? "result tree fragment" : typeof value);
}

export function notNodes(found: string): WaybillError {
  return new WaybillError("xpath.not-nodes", {
    message: `A ${found} stands where nodes are needed.`,
    hint: "Select nodes there; in a stylesheet, msxsl:node-set() turns a fragment into nodes.",
  });
}

export type Comparison = "=" | "!=" | "<" | "<=" | ">" | ">=";

export function compare(tree: XmlTree, operator: Comparison, left: XPathValue, right: XPathValue): boolean {
  const isEquality = operator === "=" || operator === "!=";
  if (typeof left === "boolean" || typeof right === "boolean") {
    const side = (value: XPathValue): number =>
      isEquality || typeof value === "object" ? Number(toBoolean(value)) : toNumber(tree, value);
    return holds(operator, side(left), side(right));
  }
  const numeric = !isEquality || typeof left === "number" || typeof right === "number";
  if (!isNodeSet(right) || right.length === 1) return holdsForAny(tree, operator, left, atom(tree, right, numeric));
  const atoms = right.map((node) => atomOf(tree.text(node), numeric));
  if (operator !== "=" || !isNodeSet(left)) return atoms.some((other) => holdsForAny(tree, operator, left, other));
  const texts = new Set(atoms);
  return left.some((node) => texts.has(tree.text(node)));
}

type Atom = string | number;

function atomOf(text: string, numeric: boolean): Atom {
  return numeric ? textToNumber(text) : text;
}

function atom(tree: XmlTree, value: XPathValue, numeric: boolean): Atom {
  return numeric ? toNumber(tree, value) : toText(tree, value);
}

function holdsForAny(tree: XmlTree, operator: Comparison, left: XPathValue, right: Atom): boolean {
  const numeric = typeof right === "number";
  if (!isNodeSet(left)) return holds(operator, atom(tree, left, numeric), right);
  for (const node of left) if (holds(operator, atomOf(tree.text(node), numeric), right)) return true;
  return false;
}

function holds(operator: Comparison, left: Atom, right: Atom): boolean {
  switch (operator) {
    case "=":
      return left === right;
    case "!=":
      return left !== right;
    case "<":
      return left < right;
    case "<=":
      return left <= right;
    case ">":
      return left > right;
    case ">=":
      return left >= right;
  }
}
