import { WaybillError } from "../../../base/index.ts";
import { NodeKind, type XmlName, type XmlNode, type XmlTree } from "../../../xml/index.ts";
import type { Tags } from "./tags.ts";

/** Takes a result tree, node by node. An element's namespaces and attributes come before its children. */
export interface Output {
  startElement(name: XmlName): void;
  namespace(prefix: string, uri: string): void;
  attribute(name: XmlName, value: string): void;
  endElement(): void;
  text(text: string): void;
  /** An element with only text in it, as most are. */
  field(tags: Tags, text: string): void;
  /** Text for which output escaping is disabled. */
  raw(text: string): void;
  comment(text: string): void;
  instruction(target: string, text: string): void;
}

/** What `xsl:output` says. */
export interface OutputSettings {
  /** If absent, it is "html" for a root element of that name, and otherwise "xml". */
  readonly method?: "xml" | "html" | "text";
  readonly encoding?: string;
  readonly omitXmlDeclaration?: boolean;
  readonly standalone?: boolean;
  readonly indent?: boolean;
  readonly doctypePublic?: string;
  readonly doctypeSystem?: string;
  readonly mediaType?: string;
  /** Expanded names. */
  readonly cdataSectionElements?: ReadonlySet<string>;
}

export function expandedName({ namespace, local }: XmlName): string {
  return namespace === "" ? local : `{${namespace}}${local}`;
}

export function misplacedAttribute(name: string): WaybillError {
  return new WaybillError("xslt.misplaced-attribute", {
    message: `The attribute "${name}" is written after its element's content has begun, or outside any element.`,
    hint: "Write an element's attributes before its text and children.",
  });
}

export function fieldInSteps({ name }: Tags, text: string, output: Output): void {
  output.startElement(name);
  output.text(text);
  output.endElement();
}

/** Copies a node without its attributes and children. An element is left open. */
export function copyShallow(tree: XmlTree, node: XmlNode, output: Output): void {
  if (tree.kind(node) !== NodeKind.Element) return copyLeaf(tree, node, output);
  output.startElement(tree.name(node));
  for (const { prefix, uri } of tree.namespaces(node)) output.namespace(prefix, uri);
}

export function copyDeep(tree: XmlTree, top: XmlNode, output: Output): void {
  const outside = tree.kind(top) === NodeKind.Root ? top : tree.parent(top);
  let open = outside;
  for (let node = top, end = tree.end(top); node < end; node++) {
    for (; node !== top && open !== tree.parent(node); open = tree.parent(open)) output.endElement();
    const isElement = tree.kind(node) === NodeKind.Element;
    if (node === top || !isElement) copyShallow(tree, node, output);
    else output.startElement(tree.name(node));
    if (isElement) open = node;
  }
  for (; open !== outside; open = tree.parent(open)) output.endElement();
}

function copyLeaf(tree: XmlTree, node: XmlNode, output: Output): void {
  switch (tree.kind(node)) {
    case NodeKind.Text:
      return output.text(tree.text(node));
    case NodeKind.Attribute:
      return output.attribute(tree.name(node), tree.text(node));
    case NodeKind.Namespace:
      return output.namespace(tree.name(node).local, tree.text(node));
    case NodeKind.Comment:
      return output.comment(tree.text(node));
    case NodeKind.ProcessingInstruction:
      return output.instruction(tree.name(node).local, tree.text(node));
  }
}
