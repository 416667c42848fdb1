import type { Item, Outline } from "./outline.ts";
import { guid, timestamp } from "./rules.ts";

export interface Difference {
  readonly cause: string;
  /** With the positions of what repeats, as in `/Order/Line[2]/@id`. */
  readonly path: string;
  readonly expected?: string;
  readonly actual?: string;
}

const longestShown = 80;
const number = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;
const same = (change: (text: string) => unknown) => (one: string, other: string) => change(one) === change(other);

/** The first that holds names the cause. */
const likenesses: readonly (readonly [string, (expected: string, actual: string) => boolean])[] = [
  ["line ends", same((text) => text.replace(/[\r\n]/g, ""))],
  ["white space", same((text) => text.replace(/\s+/g, ""))],
  ["letter case", same((text) => text.toLowerCase())],
  ["quotes", same((text) => text.replace(/^"(.*)"$/s, "$1"))],
  ["number format", same((text) => (number.test(text) ? digitsOf(text) : NaN))],
  ["id", same((text) => text.replace(guid, ""))],
  ["time format", same((text) => (/^\d{4}-\d\d-\d\dT/.test(text) ? Date.parse(text) : NaN))],
  ["timestamp", same((text) => text.replace(timestamp, ""))],
  ["encoding", same((text) => text.normalize().replace(/[^\0-\x7f]+/g, ""))],
];

/** Numbers that are too long for a double must not pass for equal. */
function digitsOf(text: string): string {
  return `${Number(text.replace(",", "."))} ${text.replace(/e.*|\D/gi, "").replace(/^0+|(?<!0)0+$/g, "")}`;
}

export function differencesBetween(expected: Outline, actual: Outline): Difference[] {
  if (expected.format !== actual.format) {
    const describe = ({ format, fault }: Outline): string => (fault ? `broken XML: ${fault}` : format);
    return [{ cause: "format", path: "/", expected: describe(expected), actual: describe(actual) }];
  }
  const found: Difference[] = [];
  const decoded = (text: string): string =>
    expected.format === "text" ? Buffer.from(text, "latin1").toString() : text;
  const note = (cause: string, path: string, one: string | undefined, other: string | undefined): void => {
    const [left, right] = excerpts(one && decoded(one), other && decoded(other));
    found.push({ cause, path: path || "/", expected: left, actual: right });
  };
  const visit = (one: Item, other: Item, path: string, outer?: readonly [string, string]): void => {
    if (one.hash === other.hash) return;
    const isInherited = outer?.[0] === one.namespace && outer[1] === other.namespace;
    if (one.namespace !== other.namespace && !isInherited) note("namespace", path, one.namespace, other.namespace);
    if (one.value !== other.value) {
      const [cause = "value"] = likenesses.find(([, holds]) => holds(one.value, other.value)) ?? [];
      note(cause === "quotes" && expected.format === "JSON" ? "JSON type" : cause, path, one.value, other.value);
    }
    const partners = partnersOf(one.children, other.children);
    const [expectedPaths, actualPaths] = [pathsOf(one.children, path), pathsOf(other.children, path)];
    let [furthest, isInOrder] = [-1, true];
    for (const [place, child] of one.children.entries()) {
      const partner = partners[place];
      if (partner === undefined) note("missing", expectedPaths[place]!, textOf(child), undefined);
      else visit(child, other.children[partner]!, expectedPaths[place]!, [one.namespace, other.namespace]);
      if (partner === undefined || !child.isOrdered) continue;
      isInOrder &&= partner > furthest;
      furthest = partner;
    }
    const taken = new Set(partners);
    for (const [place, child] of other.children.entries())
      if (!taken.has(place)) note("extra", actualPaths[place]!, undefined, textOf(child));
    if (!isInOrder) note("order", path, undefined, undefined);
  };
  visit(expected.root, actual.root, "");
  return found;
}

/**
 * For each expected item, the place of its counterpart. Equal items are paired first, so that one missing record does
 * not make all that follow it differ. The rest go by name, in order.
 */
function partnersOf(expected: readonly Item[], actual: readonly Item[]): (number | undefined)[] {
  const partners = expected.map((item, place) => (item.hash === actual[place]?.hash ? place : undefined));
  // Where the numbers differ, a place says nothing.
  if (expected.length !== actual.length) partners.fill(undefined);
  for (const keyOf of [({ hash }: Item) => hash, ({ name }: Item) => name]) {
    const taken = new Set(partners);
    const free = new Map<unknown, number[]>();
    for (let place = actual.length - 1; place >= 0; place--) {
      const key = keyOf(actual[place]!);
      if (!taken.has(place) && !free.get(key)?.push(place)) free.set(key, [place]);
    }
    for (const [place, item] of expected.entries()) partners[place] ??= free.get(keyOf(item))?.pop();
  }
  return partners;
}

function pathsOf(items: readonly Item[], outer: string): string[] {
  const counts = new Map<string, number>();
  const positions = items.map(({ name }) => counts.set(name, (counts.get(name) ?? 0) + 1).get(name));
  return items.map(({ name }, place) => `${outer}/${name}${counts.get(name)! > 1 ? `[${positions[place]}]` : ""}`);
}

function textOf({ value, children }: Item): string {
  return [value, ...children.slice(0, 10).map(textOf)].filter((text) => text.trim()).join(" ");
}

/** Long values are shown from just before where they part. */
export function excerpts(...texts: [string | undefined, string | undefined]): (string | undefined)[] {
  const [one = "", other = ""] = texts;
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  const from = Math.max(one.length, other.length) > longestShown ? Math.max(shared - 20, 0) : 0;
  const cut = (text: string): string =>
    `${from > 0 ? "…" : ""}${text.slice(from, from + longestShown)}${text.length > from + longestShown ? "…" : ""}`;
  return texts.map((text) => text && cut(text));
}
