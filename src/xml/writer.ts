import { assert } from "../base/index.ts";
import { isBlank } from "./characters.ts";
import type { XmlElement } from "./element.ts";
import { escapeAttribute, escapeText } from "./escape.ts";

export interface WriterOptions {
  /** Such as two spaces. An element that holds text is never broken into lines. */
  readonly indent?: string;
  readonly newline?: string;
}

/** Builds XML as a string. Values are escaped; names, `xmlns` attributes among them, are written as they are given. */
export class XmlWriter {
  private readonly options: WriterOptions;
  private readonly open: string[] = [];
  private output = "";
  private inStartTag = false;
  private started = false;
  /** The depth of the outermost open element that holds text. */
  private textDepth = Infinity;

  constructor(options: WriterOptions = {}) {
    this.options = options;
  }

  declaration(encoding = "utf-8"): this {
    this.started = true;
    return this.append(`<?xml version="1.0" encoding="${encoding}"?>`);
  }

  /** An attribute whose value is undefined is left out. */
  start(name: string, attributes: Readonly<Record<string, string | undefined>> = {}): this {
    this.append(`${this.lineBreak(this.open.length)}<${name}`).open.push(name);
    this.inStartTag = this.started = true;
    for (const [attribute, value] of Object.entries(attributes))
      if (value !== undefined) this.attribute(attribute, value);
    return this;
  }

  attribute(name: string, value: string): this {
    assert(this.inStartTag, "an attribute was written outside a start tag");
    this.output += ` ${name}="${escapeAttribute(value)}"`;
    return this;
  }

  text(text: string): this {
    return this.raw(escapeText(text));
  }

  /** Content that is XML already. */
  raw(xml: string): this {
    this.textDepth = Math.min(this.textDepth, this.open.length);
    return this.append(xml);
  }

  end(): this {
    const name = this.open.at(-1);
    assert(name !== undefined, "an end tag was written with no element open");
    this.output += this.inStartTag ? " />" : `${this.lineBreak(this.open.length - 1)}</${name}>`;
    this.inStartTag = false;
    if (this.textDepth === this.open.length) this.textDepth = Infinity;
    this.open.pop();
    return this;
  }

  /** A whole element that holds only text. */
  element(name: string, text: string, attributes?: Readonly<Record<string, string | undefined>>): this {
    this.start(name, attributes);
    return (text === "" ? this : this.text(text)).end();
  }

  /** An element of a file, with all inside it. It declares every namespace that it has in scope. */
  copy(element: XmlElement, namespaces: Iterable<readonly [string, string]> = element.namespaces()): this {
    this.start(element.qualified);
    for (const [prefix, uri] of namespaces) this.attribute(prefix ? `xmlns:${prefix}` : "xmlns", uri);
    for (const { qualified, value } of element.attributes) this.attribute(qualified, value);
    const reindents = this.options.indent !== undefined && element.children.length > 0;
    for (const item of element.content) {
      if (typeof item !== "string") {
        const declared = item.declaredNamespaces.map(({ prefix, uri }) => [prefix, uri] as const);
        this.copy(item, declared);
      } else if (!reindents || !isBlank(item)) this.text(item);
    }
    return this.end();
  }

  /** What was written since the last call. */
  take(): string {
    const { output } = this;
    this.output = "";
    return output;
  }

  private append(xml: string): this {
    this.output += this.inStartTag ? `>${xml}` : xml;
    this.inStartTag = false;
    return this;
  }

  private lineBreak(level: number): string {
    const { indent, newline = "\n" } = this.options;
    return indent === undefined || !this.started || this.textDepth !== Infinity ? "" : newline + indent.repeat(level);
  }
}
