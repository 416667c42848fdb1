import type { Place } from "../base/index.ts";
import { type XmlName, xmlName, xmlNamespace } from "./names.ts";
import type { NamespaceDeclaration } from "./reader/namespace-scope.ts";
import { readerOf, type XmlOptions, type XmlReader } from "./reader/reader.ts";
import { Token } from "./reader/token.ts";

export interface XmlAttribute extends XmlName {
  readonly value: string;
}

/** A read-only element of a file such as a schema or a project. It is also the `Place` of its start tag. */
export class XmlElement implements XmlName, Place {
  readonly qualified: string;
  readonly prefix: string;
  readonly local: string;
  readonly namespace: string;
  readonly file: string | undefined;
  readonly line: number | undefined;
  readonly column: number | undefined;
  readonly parent: XmlElement | undefined;
  readonly attributes: readonly XmlAttribute[];
  readonly declaredNamespaces: readonly NamespaceDeclaration[];
  /** Child elements and the texts between them, in order. Comments and instructions are left out. */
  readonly content: readonly (XmlElement | string)[] = [];
  readonly children: readonly XmlElement[] = [];

  constructor(reader: XmlReader, parent: XmlElement | undefined) {
    ({ qualified: this.qualified, prefix: this.prefix, local: this.local, namespace: this.namespace } = reader.name);
    ({ file: this.file, line: this.line, column: this.column } = reader.place());
    this.parent = parent;
    this.declaredNamespaces = reader.declaredNamespaces();
    const attributes: XmlAttribute[] = [];
    for (let index = 0; index < reader.attributeCount; index++) {
      const { qualified, prefix, local, namespace } = reader.attributeName(index);
      attributes.push({ qualified, prefix, local, namespace, value: reader.attributeValue(index) });
    }
    this.attributes = attributes;
  }

  /** All the text inside it, at any depth. */
  get text(): string {
    return this.content.map((item) => (typeof item === "string" ? item : item.text)).join("");
  }

  get place(): Place {
    return { file: this.file, line: this.line, column: this.column };
  }

  /** With no `namespace`, any will do. */
  is(local: string, namespace?: string): boolean {
    return this.local === local && (namespace === undefined || this.namespace === namespace);
  }

  attribute(local: string, namespace = ""): string | undefined {
    return this.attributes.find((attribute) => attribute.local === local && attribute.namespace === namespace)?.value;
  }

  child(local: string, namespace?: string): XmlElement | undefined {
    return this.children.find((child) => child.is(local, namespace));
  }

  childrenNamed(local: string, namespace?: string): XmlElement[] {
    return this.children.filter((child) => child.is(local, namespace));
  }

  /** The elements inside it in document order: all, or those of one name. */
  descendants(local?: string, namespace?: string): XmlElement[] {
    const found: XmlElement[] = [];
    const pending = this.children.toReversed();
    for (let element = pending.pop(); element; element = pending.pop()) {
      if (local === undefined || element.is(local, namespace)) found.push(element);
      for (const child of element.children.toReversed()) pending.push(child);
    }
    return found;
  }

  /** The prefix "" gives the default namespace, or "" if there is none. */
  resolvePrefix(prefix: string): string | undefined {
    const declared = this.declaredNamespaces.find((declaration) => declaration.prefix === prefix);
    if (declared) return declared.uri;
    if (this.parent) return this.parent.resolvePrefix(prefix);
    return prefix === "" ? "" : prefix === "xml" ? xmlNamespace : undefined;
  }

  /** A name such as `xs:string` from a value. With no prefix it is in the default namespace. */
  resolveName(qualified: string): XmlName | undefined {
    const name = xmlName(qualified.trim());
    const namespace = this.resolvePrefix(name.prefix);
    return namespace === undefined ? undefined : { ...name, namespace };
  }

  /** Every namespace in scope, by prefix. */
  namespaces(): Map<string, string> {
    const inScope = this.parent?.namespaces() ?? new Map<string, string>();
    for (const { prefix, uri } of this.declaredNamespaces) {
      if (uri === "") inScope.delete(prefix);
      else inScope.set(prefix, uri);
    }
    return inScope;
  }
}

/** The root element of a file. Unless `options` says otherwise, an internal DTD is read. */
export function parseElement(document: Buffer | string, options?: XmlOptions): XmlElement {
  const reader = readerOf(document, { dtd: "parse", ...options });
  let root: XmlElement | undefined;
  let open: XmlElement | undefined;
  for (let token = reader.next(); token !== Token.EndOfDocument; token = reader.next()) {
    const content = (open?.content ?? []) as (XmlElement | string)[];
    if (token === Token.StartElement) {
      const element = new XmlElement(reader, open);
      (open?.children as XmlElement[] | undefined)?.push(element);
      content.push(element);
      root ??= element;
      open = element;
    } else if (token === Token.EndElement) open = open?.parent;
    else if (token === Token.Text || token === Token.CData) {
      const before = typeof content.at(-1) === "string" ? (content.pop() as string) : "";
      content.push(before + reader.text());
    }
  }
  return root!;
}
