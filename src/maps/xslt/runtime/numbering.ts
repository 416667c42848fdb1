import { axes, NodeKind, noNode, numberToText, type XmlNode, type XmlTree } from "../../../xml/index.ts";

type Matches = (node: XmlNode) => boolean;

/** What one `xsl:number` counts. */
export interface Counting {
  readonly level: string;
  readonly count: Matches | undefined;
  readonly from: Matches | undefined;
  /** The numbers that nodes were given before, which make a pass through a document linear. */
  readonly known: Map<XmlNode, number> | undefined;
}

export function countNode(tree: XmlTree, node: XmlNode, { level, count, from, known }: Counting): number[] {
  const counts = count ?? ((other) => isLike(tree, node, other));
  if (level === "any") {
    const number = countBack(node, (current) => previousInDocument(tree, current), { count: counts, from, known });
    return number > 0 ? [number] : [];
  }
  const previousSibling = (current: XmlNode): XmlNode => axes["preceding-sibling"].first(tree, current);
  const numbers: number[] = [];
  for (let ancestor = node; ancestor !== noNode; ancestor = tree.parent(ancestor)) {
    if (ancestor !== node && from?.(ancestor)) return numbers;
    if ((level === "multiple" || numbers.length === 0) && counts(ancestor)) {
      numbers.unshift(countBack(ancestor, previousSibling, { count: counts, from: undefined, known }));
    }
  }
  return from ? [] : numbers;
}

/** As in .NET, there is no number, which is NaN here, if there is a `from` and nothing matches it. */
function countBack(
  start: XmlNode,
  previous: (current: XmlNode) => XmlNode,
  { count, from, known }: Omit<Counting, "level"> & { readonly count: Matches },
): number {
  let number = 0;
  let latest = noNode;
  let current = start;
  for (; current !== noNode && (current === start || !from?.(current)); current = previous(current)) {
    if (!count(current)) continue;
    if (latest === noNode) latest = current;
    const before = known?.get(current);
    number += before ?? 1;
    if (before !== undefined) break;
  }
  if (current === noNode && from) number = NaN;
  known?.set(latest, number);
  return number;
}

function isLike(tree: XmlTree, node: XmlNode, other: XmlNode): boolean {
  const [a, b] = [tree.name(node), tree.name(other)];
  return tree.kind(node) === tree.kind(other) && a.local === b.local && a.namespace === b.namespace;
}

function previousInDocument(tree: XmlTree, node: XmlNode): XmlNode {
  if (tree.kind(node) < NodeKind.Element) return tree.parent(node);
  return tree.kind(node - 1) < NodeKind.Element && tree.parent(node - 1) !== noNode ? tree.parent(node - 1) : node - 1;
}

export interface NumberStyle {
  readonly format: string;
  readonly groupingSeparator: string;
  readonly groupingSize: number;
}

/** The `value` of an `xsl:number`. One that cannot be a place in a list is written as it is. */
export function formatValue(value: number, style: NumberStyle): string {
  return value >= 0.5 && value < Infinity ? formatList([Math.round(value)], style) : numberToText(value);
}

export function formatList(numbers: readonly number[], style: NumberStyle): string {
  // Punctuation is at the even places, and format tokens at the odd ones.
  const parts = style.format.split(/([\p{L}\p{N}]+)/u);
  if (parts.length === 1) parts.push("1", style.format);
  const lastToken = parts.length - 2;
  const formatted = numbers.map((number, index) => {
    const token = Math.min(2 * index + 1, lastToken);
    const separator = index === 0 ? "" : token > 1 ? parts[token - 1]! : ".";
    return separator + formatOne(number, parts[token]!, style);
  });
  return parts[0]! + formatted.join("") + parts.at(-1)!;
}

const alphabets = ["abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρστυφχψω", "абвгдежзиклмнопрстуфхцчшщыэюя"].flatMap(
  (letters) => [letters, letters.toUpperCase()],
);
const romanDigits = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const largestRoman = 32767;

function formatOne(number: number, token: string, { groupingSeparator, groupingSize }: NumberStyle): string {
  let text = "";
  const alphabet = alphabets.find((letters) => letters[0] === token);
  if (alphabet && Number.isSafeInteger(number)) {
    for (let left = number; left > 0; left = Math.floor((left - 1) / alphabet.length)) {
      text = alphabet[(left - 1) % alphabet.length]! + text;
    }
    return text;
  }
  if ((token === "i" || token === "I") && number <= largestRoman) {
    for (const [digits, value] of romanDigits) for (; number >= value; number -= value) text += digits;
    return token === "I" ? text.toUpperCase() : text;
  }
  const zero = String.fromCharCode(token.charCodeAt(token.length - 1) - 1);
  const isDecimal = /^\p{Nd}$/u.test(zero) && !/^[1-8]$/.test(zero) && token.startsWith(zero.repeat(token.length - 1));
  text = numberToText(number).padStart(isDecimal ? token.length : 1, "0");
  return groupDigits(isDecimal ? inDigitsOf(zero, text) : text, groupingSize, groupingSeparator);
}

export function inDigitsOf(zero: string, digits: string): string {
  return zero === "0"
    ? digits
    : digits.replace(/\d/g, (digit) => String.fromCharCode(zero.charCodeAt(0) + Number(digit)));
}

export function groupDigits(digits: string, size: number, separator: string): string {
  let grouped = "";
  let end = digits.length;
  for (; size >= 1 && end > size; end -= size) grouped = separator + digits.slice(end - size, end) + grouped;
  return digits.slice(0, end) + grouped;
}
