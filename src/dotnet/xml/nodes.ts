// System.Xml's document model. Unlike the compact tree that maps read, it can be changed.
import { noName, type XmlName, xmlName, xmlNamespace, xmlnsNamespace } from "../../xml/index.ts";
import { badArgument, invalidOperation } from "../runtime/exceptions.ts";
import type { Behaviour } from "../runtime/objects.ts";
import { markupOf } from "./markup.ts";
import { classNames, nodeTypes } from "./node-types.ts";
import { readNodes } from "./read-nodes.ts";

export class XmlNode implements Behaviour {
  readonly type: number;
  name: XmlName;
  /** Null for a document. */
  readonly owner: XmlDocument | null;
  /** An attribute's is its element. */
  parent: XmlNode | null = null;
  next: XmlNode | null = null;
  previous: XmlNode | null = null;
  readonly attributes: XmlNode[] = [];
  /** An element without children that is written `<a />` rather than `<a></a>`. */
  isShort = true;
  protected first: XmlNode | null = null;
  protected last: XmlNode | null = null;
  private listed: XmlNode[] | undefined = undefined;
  private ownValue: string | null;

  constructor(owner: XmlDocument | null, type: number, name = noName, value: string | null = null) {
    this.owner = owner;
    this.type = type;
    this.name = name;
    this.ownValue = value;
  }

  get typeName(): string {
    return `System.Xml.${classNames.get(this.type)}`;
  }

  get document(): XmlDocument {
    return this.owner ?? (this as XmlNode as XmlDocument);
  }

  get firstChild(): XmlNode | null {
    return this.first;
  }

  get children(): readonly XmlNode[] {
    if (this.listed) return this.listed;
    const children = [];
    for (let child = this.firstChild; child; child = child.next) children.push(child);
    return (this.listed = children);
  }

  get lastChild(): XmlNode | null {
    return this.firstChild && this.last;
  }

  get elements(): XmlNode[] {
    return this.children.filter((child) => child.type === nodeTypes.Element);
  }

  /** Null for the nodes that can have children. */
  get value(): string | null {
    return this.ownValue;
  }

  set value(value: string | null) {
    if (this.ownValue === null) throw invalidOperation("Cannot set a value on this type of node.");
    this.document.changed();
    this.ownValue = value ?? "";
  }

  get text(): string {
    if (this.ownValue !== null) return this.ownValue;
    let text = "";
    for (let child = this.firstChild; child; child = child.next) {
      if (child.type === nodeTypes.Element || child.isText) text += child.text;
    }
    return text;
  }

  set text(text: string) {
    if (this.ownValue !== null) this.value = text;
    else this.replaceChildren([this.document.create(nodeTypes.Text, noName, text)]);
  }

  get isText(): boolean {
    return this.type === nodeTypes.Text || this.type === nodeTypes.CDATA || this.type === nodeTypes.Whitespace;
  }

  get outerXml(): string {
    return markupOf([this]);
  }

  attribute(local: string, namespace = ""): XmlNode | undefined {
    return this.attributes.find(({ name }) => name.local === local && name.namespace === namespace);
  }

  /** Adds it, or replaces the one of its name. */
  setAttribute(attribute: XmlNode): XmlNode {
    this.checkOwner(attribute);
    if (attribute.parent && attribute.parent !== this)
      throw invalidOperation("The 'Attribute' node cannot be inserted because it is already in use.");
    const old = this.attribute(attribute.name.local, attribute.name.namespace);
    this.document.changed();
    if (old) old.parent = null;
    this.attributes[old ? this.attributes.indexOf(old) : this.attributes.length] = attribute;
    attribute.parent = this;
    return attribute;
  }

  /** The namespaces in scope, by prefix. */
  namespaces(): Map<string, string> {
    const inScope = this.parent?.namespaces() ?? new Map([["xml", xmlNamespace]]);
    for (const { name, text } of this.attributes) {
      if (name.namespace === xmlnsNamespace) inScope.set(name.prefix && name.local, text);
      else if (name.prefix) inScope.set(name.prefix, name.namespace);
    }
    return this.type === nodeTypes.Element ? inScope.set(this.name.prefix, this.name.namespace) : inScope;
  }

  insert(child: XmlNode, before: XmlNode | null = null): XmlNode {
    if (child.type === nodeTypes.DocumentFragment) {
      for (const each of child.children) this.insert(each, before);
      return child;
    }
    this.checkChild(child, before);
    if (child === before) return child;
    child.remove();
    this.document.changed();
    return this.link(child, before);
  }

  remove(): this {
    const { parent, previous, next } = this;
    if (!parent) return this;
    this.document.changed();
    if (this.type === nodeTypes.Attribute) parent.attributes.splice(parent.attributes.indexOf(this), 1);
    else {
      if (previous) previous.next = next;
      else parent.first = next;
      if (next) next.previous = previous;
      else parent.last = previous;
      parent.listed = undefined;
    }
    this.parent = this.previous = this.next = null;
    return this;
  }

  /** The other node may be of any document. */
  replaceWith(other: XmlNode): void {
    const { parent, next } = this;
    const copy = other.owner === this.owner ? other : other.clone(true, this.document);
    this.remove();
    parent?.insert(copy, next);
  }

  replaceChildren(children: readonly XmlNode[]): void {
    for (const child of this.children) child.remove();
    for (const child of children) this.insert(child);
  }

  clone(isDeep: boolean, into = this.document): XmlNode {
    const copy = into.create(this.type, this.name, this.ownValue);
    for (const attribute of this.attributes) copy.link(attribute.clone(true, into));
    if (isDeep) for (let child = this.firstChild; child; child = child.next) copy.link(child.clone(true, into));
    copy.isShort = this.isShort;
    return copy;
  }

  /** Adds a new node to one that is being built, without the checks of `insert`. */
  link(child: XmlNode, before: XmlNode | null = null): XmlNode {
    child.parent = this;
    if (child.type === nodeTypes.Attribute) {
      this.attributes.push(child);
      return child;
    }
    child.next = before;
    child.previous = before ? before.previous : this.last;
    if (child.previous) child.previous.next = child;
    else this.first = child;
    if (before) before.previous = child;
    else this.last = child;
    this.listed = undefined;
    this.isShort = false;
    return child;
  }

  *descendants(): Generator<XmlNode> {
    for (const child of this.children) {
      yield child;
      yield* child.descendants();
    }
  }

  [Symbol.iterator](): Iterator<XmlNode> {
    return this.children.values();
  }

  private checkOwner(node: XmlNode): void {
    if (node.owner !== this.document)
      throw badArgument("The node to be inserted is from a different document context.");
  }

  private checkChild(child: XmlNode, before: XmlNode | null): void {
    if (this.ownValue !== null) throw invalidOperation("The current node cannot contain other nodes.");
    this.checkOwner(child);
    if (before && before.parent !== this) throw badArgument("The reference node is not a child of this node.");
    if (child.contains(this))
      throw badArgument("Cannot insert a node or any ancestor of that node as a child of itself.");
    const isDocument = this.type === nodeTypes.Document;
    if (child.type === nodeTypes.Attribute || (isDocument && child.isText && child.type !== nodeTypes.Whitespace))
      throw invalidOperation("The specified node cannot be inserted as the valid child of this node.");
    if (isDocument && child.type === nodeTypes.Element && this.elements.some((root) => root !== child))
      throw invalidOperation("This document already has a 'DocumentElement' node.");
  }

  private contains(node: XmlNode | null): boolean {
    return node !== null && (node === this || this.contains(node.parent));
  }
}

export class XmlDocument extends XmlNode {
  preservesWhitespace = false;
  /** What it was read from, for as long as it is unchanged. */
  source: Buffer | undefined = undefined;
  /** Its source was written from its own nodes, so all the white space there is real. */
  keepsSourceSpace = false;
  /** What XPath has made of its nodes, for as long as it is unchanged. */
  view: unknown = undefined;
  private isUnread = false;

  constructor(source?: Buffer) {
    super(null, nodeTypes.Document);
    this.source = source;
    this.isUnread = source !== undefined && source.length > 0;
  }

  /** A message of any content can be held in an XmlDocument, so it is parsed only if something looks inside. */
  override get firstChild(): XmlNode | null {
    this.readSource();
    return this.first;
  }

  get root(): XmlNode | null {
    return this.elements[0] ?? null;
  }

  changed(): void {
    this.readSource();
    this.source = this.view = undefined;
  }

  create(type: number, name = noName, value: string | null = null): XmlNode {
    return new XmlNode(this, type, name, value);
  }

  createAttribute(qualified: string, namespace: string, value: string): XmlNode {
    const reserved = /^xmlns(:|$)/.test(qualified) ? xmlnsNamespace : qualified.startsWith("xml:") && xmlNamespace;
    return this.create(nodeTypes.Attribute, xmlName(qualified, reserved || namespace), value);
  }

  load(xml: Buffer | string): void {
    const nodes = readNodes(xml, this);
    this.isUnread = false;
    this.replaceChildren(nodes);
    this.changed();
  }

  override clone(isDeep: boolean): XmlDocument {
    const copy = new XmlDocument(isDeep && this.isUnread ? this.source : undefined);
    copy.preservesWhitespace = this.preservesWhitespace;
    copy.keepsSourceSpace = this.keepsSourceSpace;
    if (!isDeep || this.isUnread) return copy;
    for (const child of this.children) copy.link(child.clone(true, copy));
    copy.source = this.source;
    return copy;
  }

  private readSource(): void {
    if (!this.isUnread) return;
    for (const node of readNodes(this.source!, this, this.keepsSourceSpace)) this.link(node);
    this.isUnread = false;
  }
}

/** A document that has not changed gives the very bytes that it was made from. Anything else is written as UTF-8. */
export function bytesOfXml(node: XmlNode): Buffer {
  return (node instanceof XmlDocument && node.source) || Buffer.from(markupOf([node], { encoding: "utf-8" }));
}

/** What `SelectNodes` and `ChildNodes` give. */
export class XmlNodeList {
  readonly nodes: () => readonly XmlNode[];

  constructor(nodes: () => readonly XmlNode[]) {
    this.nodes = nodes;
  }

  [Symbol.iterator](): Iterator<XmlNode> {
    return this.nodes().values();
  }
}

export function nodeListOf(nodes: readonly XmlNode[]): XmlNodeList {
  return new XmlNodeList(() => nodes);
}
