import type { Place } from "../../base/index.ts";
import { escapeAttribute, escapeText } from "../../xml/index.ts";

/** The part of a map that some XSLT was made from. */
export interface Origin {
  /** Such as `Scripting functoid 4 on page "Header", for /Invoice/Total`. */
  readonly title: string;
  readonly place: Place;
}

export type Attributes = Readonly<Record<string, string | undefined>>;

export interface Tag {
  readonly name: string;
  readonly attributes: Attributes;
  readonly children: Markup[];
  readonly text?: string;
  readonly origin?: Origin;
}

/** Markup that the user wrote. It is written as it is, since white space in it may count. */
export interface Verbatim {
  readonly verbatim: string;
  readonly origin: Origin;
}

/** A list stands for its members, and may be added to after it is placed. */
export type Markup = Tag | Verbatim | Markup[];

export function tag(name: string, attributes: Attributes = {}, children: Markup[] = []): Tag {
  return { name, attributes, children };
}

export interface Printed {
  readonly text: string;
  /** Where each line came from, the first at index 0. */
  readonly origins: readonly (Origin | undefined)[];
}

export function print(root: Tag): Printed {
  const lines: string[] = [];
  const origins: (Origin | undefined)[] = [];
  const write = (text: string, origin: Origin | undefined): void => {
    lines.push(text);
    origins.push(origin);
  };
  const visit = (markup: Markup, indent: string): void => {
    if (Array.isArray(markup)) return markup.forEach((member) => visit(member, indent));
    if ("verbatim" in markup) {
      const { title, place } = markup.origin;
      for (const [index, line] of `${indent}${markup.verbatim}`.split("\n").entries()) {
        write(line, { title, place: { file: place.file, line: place.line && place.line + index } });
      }
      return;
    }
    const { name, children, text, origin } = markup;
    const attributes = Object.entries(markup.attributes).flatMap(([key, value]) =>
      value === undefined ? [] : [`${key}="${escapeAttribute(value)}"`],
    );
    const start = `${indent}<${[name, ...attributes].join(indent === "" ? "\n    " : " ")}`;
    if (text !== undefined) return write(`${start}>${escapeText(text).replaceAll("\n", "&#10;")}</${name}>`, origin);
    for (const line of `${start}${children.length > 0 ? ">" : "/>"}`.split("\n")) write(line, origin);
    for (const child of children) visit(child, `${indent}  `);
    if (children.length > 0) write(`${indent}</${name}>`, origin);
  };
  visit(root, "");
  return { text: `${lines.join("\n")}\n`, origins };
}

/** XPath has no escapes, so a text with both kinds of quote is joined from pieces. */
export function xpathLiteral(text: string): string {
  if (!text.includes("'")) return `'${text}'`;
  return text.includes('"') ? `concat('${text.replaceAll("'", `', "'", '`)}')` : `"${text}"`;
}
