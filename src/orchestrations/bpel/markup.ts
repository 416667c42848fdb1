// Variables hold XML as text. These read it as a tree, and write it again with a change.
import {
  escapeAttribute,
  escapeText,
  NodeKind,
  XmlWriter,
  xsiNamespace,
  type NamespaceDeclaration,
  type XmlElement,
  type XmlName,
  type XmlNode,
  type XmlTree,
} from "../../xml/index.ts";
import type { QName } from "./names.ts";

function childrenIn(tree: XmlTree, parent: XmlNode): XmlNode[] {
  const children: XmlNode[] = [];
  for (let child = tree.firstChild(parent); child < tree.end(parent); child = tree.end(child)) children.push(child);
  return children;
}

export function elementsIn(tree: XmlTree, parent: XmlNode): XmlNode[] {
  return childrenIn(tree, parent).filter((child) => tree.kind(child) === NodeKind.Element);
}

export function childNamed(tree: XmlTree, parent: XmlNode, ...locals: string[]): XmlNode | undefined {
  return elementsIn(tree, parent).find((child) => locals.includes(tree.name(child).local));
}

/** An element around XML that stands alone. */
export function elementXml({ namespace, local }: QName, content = ""): string {
  const [tag, declaration] = namespace ? [`p:${local}`, ` xmlns:p="${escapeAttribute(namespace)}"`] : [local, ""];
  return `<${tag}${declaration}>${content}</${tag}>`;
}

/** An element of a process's file, without the prefixes that it has no use for. */
export function literalXml(element: XmlElement): string {
  const bare = new XmlWriter().copy(element, []).take();
  const used = [...element.namespaces()].filter(([prefix]) => prefix === "" || bare.includes(`${prefix}:`));
  return new XmlWriter().copy(element, used).take();
}

/** A node gets a text, or the attributes and children of an element. */
export type Change = { readonly target: XmlNode } & (
  { readonly text: string } | { readonly source: XmlNode; readonly name: QName }
);

type Scope = readonly NamespaceDeclaration[];

/** An element as text that stands alone. */
export function xmlOf(tree: XmlTree, root: XmlNode, change?: Change): string {
  function write(node: XmlNode, outer: Scope): string {
    const own = change?.target === node ? change : undefined;
    const kind = tree.kind(node);
    if (kind === NodeKind.Text) return escapeText(own && "text" in own ? own.text : tree.text(node));
    if (kind === NodeKind.Comment) return `<!--${tree.text(node)}-->`;
    if (kind === NodeKind.ProcessingInstruction) return `<?${tree.name(node).local} ${tree.text(node)}?>`;
    if (!own) return element(tree.name(node).qualified, node, tree.namespaces(node), outer);
    if ("text" in own) return element(tree.name(node).qualified, node, tree.namespaces(node), outer, own.text);
    const { tag, scope } = spelled(own.name, tree.namespaces(own.source), tree.name(node));
    // The source may hold the target, which must not be changed there too.
    change = undefined;
    return element(tag, own.source, scope, outer);
  }

  function element(tag: string, node: XmlNode, scope: Scope, outer: Scope, text?: string): string {
    let xml = `<${tag}${scope === outer ? "" : declarations(scope, outer)}`;
    for (let inner = node + 1; inner < tree.firstChild(node); inner++) {
      const { qualified, local, namespace } = tree.name(inner);
      const isStaleNil = text !== undefined && local === "nil" && namespace === xsiNamespace;
      if (tree.kind(inner) !== NodeKind.Attribute || isStaleNil) continue;
      const value = change?.target === inner && "text" in change ? change.text : tree.text(inner);
      xml += ` ${qualified}="${escapeAttribute(value)}"`;
    }
    const inside = text === undefined ? childrenIn(tree, node).map((child) => write(child, scope)) : [escapeText(text)];
    return `${xml}>${inside.join("")}</${tag}>`;
  }
  return write(root, []);
}

export function renamedXml(tree: XmlTree, element: XmlNode, name: QName): string {
  return xmlOf(tree, element, { target: element, source: element, name });
}

/** How to write a name among another element's namespaces, which its attributes and children need. */
function spelled({ namespace, local }: QName, among: Scope, before: XmlName): { tag: string; scope: Scope } {
  if (namespace === "") return { tag: local, scope: among.filter(({ prefix }) => prefix !== "") };
  const known = among.find(({ uri }) => uri === namespace);
  let prefix = known?.prefix ?? (before.prefix || "p");
  while (!known && among.some((declared) => declared.prefix === prefix)) prefix += "_";
  return { tag: prefix ? `${prefix}:${local}` : local, scope: known ? among : [...among, { prefix, uri: namespace }] };
}

function declarations(scope: Scope, outer: Scope): string {
  const uriIn = (all: Scope, wanted: string): string => all.find(({ prefix }) => prefix === wanted)?.uri ?? "";
  return [...new Set(["", ...scope.map(({ prefix }) => prefix)])]
    .filter((prefix) => uriIn(scope, prefix) !== uriIn(outer, prefix))
    .map((prefix) => ` xmlns${prefix && ":"}${prefix}="${escapeAttribute(uriIn(scope, prefix))}"`)
    .join("");
}
