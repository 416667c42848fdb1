import { readFileSync } from "node:fs";
import type { Limits } from "../../base/index.ts";
import { DotNetException, typesByBuiltIn, type Embedding, type FieldForm, type Type } from "../../dotnet/index.ts";
import { bodyOf, messageTypeOf, tooLarge, type Body, type FileBody, type Part } from "../../messages/index.ts";
import type { FieldPath } from "../../schemas/index.ts";
import { compileXPath, escapeText, parseTree, readerOf, Token, type XmlTree, type XPath } from "../../xml/index.ts";

export const xmlDocument = "System.Xml.XmlDocument";
export const xlangMessage = "Microsoft.XLANGs.BaseTypes.XLANGMessage";
export const xlangPart = "Microsoft.XLANGs.BaseTypes.XLANGPart";

const mostXPaths = 1_000;

export function xlangException(name: string, message: string): DotNetException {
  return new DotNetException(`Microsoft.XLANGs.BaseTypes.${name}`, message);
}

/** The root element of a simple value that is a whole part. */
export function elementOf({ name, keyword = name }: Type): string | undefined {
  return keyword === "string" ? keyword : [...typesByBuiltIn].find(([, type]) => type === keyword)?.[0];
}

/** Turns the bytes of parts into .NET values, and back. Nothing is parsed until it is asked for. */
export class Contents {
  readonly embedding: Embedding;
  readonly #trees = new WeakMap<Body, XmlTree>();
  readonly #xpaths = new Map<string, XPath>();
  readonly #fieldPaths = new WeakMap<FieldPath, string>();

  constructor(embedding: Embedding) {
    this.embedding = embedding;
  }

  bytesOf({ body }: Part, { treeBytes }: Limits): Buffer {
    if (body.size > treeBytes) throw tooLarge("treeBytes", treeBytes);
    return body.bytes ?? readFileSync((body as FileBody).path);
  }

  treeOf(part: Part, limits: Limits): XmlTree {
    let tree = this.#trees.get(part.body);
    if (!tree)
      this.#trees.set(part.body, (tree = parseTree(this.bytesOf(part, limits), { limits, charset: part.charset })));
    return tree;
  }

  /** Undefined if it is not XML. */
  rootTypeOf(part: Part, limits: Limits): string | undefined {
    try {
      const reader = readerOf(this.bytesOf(part, limits), { limits, charset: part.charset });
      while (reader.next() !== Token.StartElement);
      return messageTypeOf(reader.name.namespace, reader.name.local);
    } catch {
      return undefined;
    }
  }

  xpath(text: string): XPath {
    let compiled = this.#xpaths.get(text);
    if (this.#xpaths.size > mostXPaths) this.#xpaths.clear();
    if (!compiled) this.#xpaths.set(text, (compiled = compileXPath(text)));
    return compiled;
  }

  pathOf(field: FieldPath): string {
    if (!this.#fieldPaths.has(field)) {
      const test = (of: string, value?: string): string =>
        value === undefined ? "" : `[${of}()=${JSON.stringify(value)}]`;
      const steps = field.steps.map(
        ({ attribute, name, namespace, position }) =>
          `/${attribute ? "@" : ""}*${test("local-name", name)}${test("namespace-uri", namespace)}${position ? `[${position}]` : ""}`,
      );
      this.#fieldPaths.set(field, steps.join(""));
    }
    return this.#fieldPaths.get(field)!;
  }

  formOf(builtIn: string | undefined): FieldForm {
    return this.embedding.fieldFormOf(builtIn);
  }

  /** How to read a part as a type. Undefined if it cannot be. */
  readerFor(type: Type): ((part: Part, limits: Limits) => unknown) | undefined {
    const { objects } = this.embedding;
    const form = this.embedding.textFormOf(type);
    if (form) return (part, limits) => form.parse(this.treeOf(part, limits).text(0));
    if (type.name === xmlDocument || type.name === "System.Xml.XmlNode")
      return (part, limits) => objects.documentOf(this.bytesOf(part, limits));
    if (type.name === "System.IO.Stream") return (part, limits) => objects.streamOf(this.bytesOf(part, limits));
    const isSerialized = type.isFromSource || type.kind === "array";
    return isSerialized ? (part, limits) => objects.fromXml(this.bytesOf(part, limits), type) : undefined;
  }

  /** The body that a value of a type makes. */
  bodyFrom(value: unknown, type: Type): Body {
    const { objects } = this.embedding;
    const element = elementOf(type);
    if (element) {
      const text = escapeText(this.embedding.textFormOf(type)!.format(value));
      return bodyOf(`<?xml version="1.0"?>\r\n<${element}>${text}</${element}>`);
    }
    if (value === null) return bodyOf("");
    return bodyOf(
      objects.bytesOf(value) ?? objects.restOf(value) ?? objects.toXml(value, this.embedding.typeOf(value)),
    );
  }
}
