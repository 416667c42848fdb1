import { WaybillError } from "../../../base/index.ts";
import { type NodeSet, textToNumber, type XmlNode } from "../../../xml/index.ts";

/** An `xsl:sort`, with its attributes as they are written. */
export interface SortKey {
  readonly of: (node: XmlNode, position: number, size: number) => string | number;
  readonly order: string;
  readonly dataType: string;
  readonly caseOrder: string;
  readonly lang: string;
}

/** Makes collators, which is slow, and keeps the last. With no language it is English, never the server's. */
export function collators(): (lang: string, options?: Intl.CollatorOptions) => Intl.Collator {
  let last: { readonly key: string; readonly collator: Intl.Collator } | undefined;
  return (lang, options) => {
    const key = lang + JSON.stringify(options);
    if (last?.key !== key) last = { key, collator: new Intl.Collator(localesFor(lang), options) };
    return last.collator;
  };
}

export function localesFor(lang: string): string[] {
  return /^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2})?$/i.test(lang) ? [lang, "en"] : ["en"];
}

export function sortNodes(nodes: NodeSet, keys: readonly SortKey[], collator: ReturnType<typeof collators>): NodeSet {
  if (nodes.length < 2) return nodes;
  const ranks = keys.map((key) => {
    const values = nodes.map((node, index) => key.of(node, index + 1, nodes.length));
    const isNumeric = choice("data-type", key.dataType.replace(/^.+:.+/, "text"), "text", "number");
    const caseFirst = choice("case-order", key.caseOrder, "lower-first", "upper-first") ? "upper" : "lower";
    const ascending = isNumeric
      ? values.map(numberRank)
      : textRanks(values as string[], collator(key.lang, { caseFirst }));
    return choice("order", key.order, "ascending", "descending") ? ascending.map((rank) => -rank) : ascending;
  });
  const compare = (a: number, b: number): number => {
    for (const rank of ranks) if (rank[a] !== rank[b]) return rank[a]! < rank[b]! ? -1 : 1;
    return 0;
  };
  return nodes
    .map((_, index) => index)
    .sort(compare)
    .map((index) => nodes[index]!);
}

function choice(attribute: string, value: string, usual: string, other: string): boolean {
  if (value === "" || value === usual || value === other) return value === other;
  throw new WaybillError("xslt.invalid", {
    message: `The ${attribute} of xsl:sort is "${value.slice(0, 40)}".`,
    hint: `Use "${usual}" or "${other}".`,
  });
}

/** What is not a number comes before all numbers. */
function numberRank(value: string | number): number {
  const number = typeof value === "number" ? value : textToNumber(value);
  return Number.isNaN(number) ? -Infinity : Math.max(number, -Number.MAX_VALUE);
}

/** Collation is dear, so only the distinct texts go through it. */
function textRanks(texts: readonly string[], collator: Intl.Collator): number[] {
  const sorted = [...new Set(texts)].sort(collator.compare);
  const ranks = new Map(sorted.map((text, rank) => [text, rank]));
  return texts.map((text) => ranks.get(text)!);
}
