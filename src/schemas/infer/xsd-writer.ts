import { isLocalName, XmlWriter, xsdNamespace } from "../../xml/index.ts";
import { biztalkNamespace } from "../model.ts";
import type { ValueType } from "./value-type.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Writes the schemas that are inferred. */
export class XsdWriter {
  readonly #writer = new XmlWriter({ indent: "  " }).declaration();
  readonly #orEmpty = new Set<string>();

  /** An element of XSD, with whatever `content` writes inside it. */
  node(name: string, attributes: Attributes, content?: () => void): void {
    this.#writer.start(`xs:${name}`, attributes);
    content?.();
    this.#writer.end();
  }

  /** One of BizTalk's annotations. */
  annotate(name: string, attributes: Attributes): void {
    this.node("annotation", {}, () =>
      this.node("appinfo", {}, () => this.#writer.start(`b:${name}`, attributes).end()),
    );
  }

  typeName({ builtIn, blanks }: ValueType): string {
    if (!blanks) return `xs:${builtIn}`;
    this.#orEmpty.add(builtIn);
    return `${builtIn}OrEmpty`;
  }

  schema(namespace: string, attributes: Attributes, content: () => void): string {
    const own = namespace === "" ? {} : { xmlns: namespace, targetNamespace: namespace };
    this.node("schema", { "xmlns:xs": xsdNamespace, ...own, ...attributes }, () => {
      content();
      for (const builtIn of this.#orEmpty) this.#defineOrEmpty(builtIn);
    });
    return `${this.#writer.take()}\n`;
  }

  #defineOrEmpty(builtIn: string): void {
    const empty = (): void => this.node("restriction", { base: "xs:token" }, () => this.node("length", { value: "0" }));
    this.node("simpleType", { name: `${builtIn}OrEmpty` }, () => {
      this.node("union", { memberTypes: `xs:${builtIn}` }, () => this.node("simpleType", {}, empty));
    });
  }
}

export const annotated: Attributes = { "xmlns:b": biztalkNamespace };

/** A heading or a file name as an XML name: `Unit price (EUR)` becomes `UnitPriceEUR`. */
export function nameFrom(text: string, otherwise: string): string {
  const words = text.normalize("NFKC").match(/[\p{L}\p{M}\p{Nd}_]+/gu) ?? [];
  const name = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  return [name, name && `_${name}`].find(isLocalName) ?? otherwise;
}
