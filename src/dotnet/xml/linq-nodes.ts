// LINQ to XML on the nodes of System.Xml. All its nodes have one owner, as they move freely between trees.
import { isBlank, noName, type XmlName, xmlName, xmlNamespace, xmlnsNamespace } from "../../xml/index.ts";
import { DateTime, DateTimeOffset } from "../runtime/date-time.ts";
import { invariantCulture } from "../runtime/culture.ts";
import { invalidOperation } from "../runtime/exceptions.ts";
import { asObjects } from "../runtime/objects.ts";
import { toText } from "../runtime/text.ts";
import { dateToXml } from "../runtime/xml-dates.ts";
import { markupOf } from "./markup.ts";
import { nodeTypes } from "./node-types.ts";
import { XmlDocument, XmlNode } from "./nodes.ts";

const classNames: ReadonlyMap<number, string> = new Map([
  [nodeTypes.Element, "XElement"],
  [nodeTypes.Attribute, "XAttribute"],
  [nodeTypes.Document, "XDocument"],
  [nodeTypes.CDATA, "XCData"],
  [nodeTypes.Comment, "XComment"],
  [nodeTypes.ProcessingInstruction, "XProcessingInstruction"],
  [nodeTypes.XmlDeclaration, "XDeclaration"],
]);

/** An `XName`, or without a local name an `XNamespace`. */
export class ExpandedName {
  readonly namespace: string;
  readonly local: string;

  constructor(namespace: string, local = "") {
    this.namespace = namespace;
    this.local = local;
  }

  get typeName(): string {
    return `System.Xml.Linq.${this.local ? "XName" : "XNamespace"}`;
  }

  /** As a node has it. Only the reserved namespaces come with a prefix. */
  get asWritten(): XmlName {
    const { namespace, local } = this;
    if (local === "xmlns" && !namespace) return xmlName(local, xmlnsNamespace);
    const prefix = namespace === xmlnsNamespace ? "xmlns:" : namespace === xmlNamespace ? "xml:" : "";
    return xmlName(prefix + local, namespace);
  }

  names({ name }: XmlNode): boolean {
    return name.local === this.local && name.namespace === this.namespace;
  }

  key(): string {
    return `{${this.namespace}}${this.local}`;
  }

  toString(): string {
    return this.namespace && this.local ? this.key() : this.namespace + this.local;
  }
}

class LinqNode extends XmlNode {
  override get typeName(): string {
    return `System.Xml.Linq.${classNames.get(this.type) ?? "XText"}`;
  }

  override toString(): string {
    return linqMarkup(this, true);
  }
}

export class LinqOwner extends XmlDocument {
  override create(type: number, name = noName, value: string | null = null): XmlNode {
    return new LinqNode(this, type, name, value);
  }
}

/** Its nodes, without a document's declaration. */
export function nodesIn(container: XmlNode): XmlNode[] {
  return container.children.filter(({ type }) => type !== nodeTypes.XmlDeclaration);
}

export function linqMarkup(node: XmlNode, indents: boolean): string {
  const nodes = node.type === nodeTypes.Document ? nodesIn(node) : [node];
  return markupOf(nodes, { indent: indents ? "  " : undefined, reusesPrefixes: true });
}

export function valueText(value: unknown): string {
  if (value instanceof DateTime || value instanceof DateTimeOffset) return dateToXml(value);
  return typeof value === "boolean" ? String(value) : toText(value, null, invariantCulture);
}

/** Adds nodes, values and sequences of them. A node that is in a tree already is copied. */
export function addContent(parent: XmlNode, content: unknown, before: XmlNode | null = null): void {
  if (content === null) return;
  if (content instanceof XmlNode) {
    const node = content.parent ? content.clone(true) : content;
    if (node.type !== nodeTypes.Attribute) parent.insert(node, before);
    else if (parent.attribute(node.name.local, node.name.namespace)) throw invalidOperation("Duplicate attribute.");
    else parent.setAttribute(node);
  } else if (typeof content === "object" && Symbol.iterator in content) {
    for (const item of Array.from(asObjects(content as Iterable<unknown>)!)) addContent(parent, item, before);
  } else {
    const text = valueText(content);
    parent.insert(parent.document.create(isBlank(text) ? nodeTypes.Whitespace : nodeTypes.Text, noName, text), before);
  }
}
