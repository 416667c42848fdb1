import { escapeAttribute, escapeText, xmlName, xmlNamespace, xmlnsNamespace } from "../../xml/index.ts";
import { nodeTypes } from "./node-types.ts";
import type { XmlNode } from "./nodes.ts";

export interface MarkupOptions {
  /** What a declaration that names an encoding must name instead. */
  readonly encoding?: string;
  readonly indent?: string | undefined;
  /** An element without a prefix takes any that is in scope for its namespace, as in LINQ to XML. */
  readonly reusesPrefixes?: boolean;
}

type Prefixes = ReadonlyMap<string, string>;

const outermost: Prefixes = new Map([
  ["", ""],
  ["xml", xmlNamespace],
]);

/** Nodes as .NET writes them. A namespace that a name needs is declared where it is not in scope. */
export function markupOf(nodes: readonly XmlNode[], options: MarkupOptions = {}): string {
  return listed(nodes, outermost, options, options.indent === undefined ? "" : "\r\n").replace(/^\r\n(?=<)/, (start) =>
    options.indent === undefined ? start : "",
  );
}

function listed(nodes: readonly XmlNode[], prefixes: Prefixes, options: MarkupOptions, lineBreak: string): string {
  let xml = "";
  for (const node of nodes) xml += lineBreak + written(node, prefixes, options, lineBreak);
  return xml;
}

function written(node: XmlNode, prefixes: Prefixes, options: MarkupOptions, lineBreak: string): string {
  const value = node.value ?? "";
  switch (node.type) {
    case nodeTypes.Element:
      return element(node, prefixes, options, lineBreak);
    case nodeTypes.Attribute:
      return attribute(node.name.qualified, value).trimStart();
    case nodeTypes.Text:
    case nodeTypes.Whitespace:
      return escapeText(value).replaceAll("&#xD;", "\r");
    case nodeTypes.CDATA:
      return `<![CDATA[${value.replaceAll("]]>", "]]]]><![CDATA[>")}]]>`;
    case nodeTypes.Comment:
      return `<!--${value.replace(/-(?=-|$)/g, "- ")}-->`;
    case nodeTypes.ProcessingInstruction:
      return `<?${node.name.qualified} ${value.replaceAll("?>", "? >")}?>`;
    case nodeTypes.XmlDeclaration:
      return `<?xml ${value.replace(/(?<=encoding\s*=\s*["'])[^"']*/, (own) => options.encoding ?? own)}?>`;
    default:
      return listed(node.children, prefixes, options, lineBreak).slice(lineBreak.length);
  }
}

function attribute(name: string, value: string): string {
  return ` ${name}="${escapeAttribute(value)}"`;
}

function element(node: XmlNode, outer: Prefixes, options: MarkupOptions, lineBreak: string): string {
  const { children } = node;
  let prefixes = outer;
  const declare = (prefix: string, uri: string): string => {
    prefixes = new Map(prefixes).set(prefix, uri);
    return attribute(prefix ? `xmlns:${prefix}` : "xmlns", uri);
  };
  const need = (prefix: string, uri: string): string => (prefixes.get(prefix) === uri ? "" : declare(prefix, uri));
  const prefixFor = (namespace: string): string | undefined =>
    [...prefixes].find(([prefix, uri]) => prefix && uri === namespace)?.[0];
  for (const each of node.attributes) {
    if (each.name.namespace === xmlnsNamespace) declare(each.name.prefix && each.name.local, each.text);
  }
  let { name } = node;
  const reused =
    options.reusesPrefixes && !name.prefix && prefixes.get("") !== name.namespace && prefixFor(name.namespace);
  if (reused) name = xmlName(`${reused}:${name.local}`, name.namespace);
  // As in .NET, an `xmlns` attribute gives its namespace to an element that was made without one.
  const isDeclaredHere = node.attribute(name.prefix || "xmlns", xmlnsNamespace) !== undefined;
  const qualified = name.namespace || isDeclaredHere ? name.qualified : name.local;
  let implied = isDeclaredHere ? "" : need(name.namespace && name.prefix, name.namespace);
  let tag = `<${qualified}`;
  for (const { name: own, text } of node.attributes) {
    if (own.namespace === xmlnsNamespace) tag += attribute(own.qualified, text);
    else if (own.namespace === "") tag += attribute(own.local, text);
    else {
      const prefix = own.prefix || (prefixFor(own.namespace) ?? `p${prefixes.size}`);
      tag += attribute(`${prefix}:${own.local}`, text);
      implied = need(prefix, own.namespace) + implied;
    }
  }
  if (children.length === 0 && node.isShort) return `${tag}${implied} />`;
  const breaks = lineBreak && children.length > 0 && !children.some((child) => child.isText) ? lineBreak : "";
  const content = listed(children, prefixes, options, breaks && breaks + options.indent!);
  return `${tag}${implied}>${content}${breaks}</${qualified}>`;
}
