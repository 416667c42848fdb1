import type { Context, PropertyValue } from "../../messages/index.ts";
import type { DocumentType } from "../../schemas/index.ts";
import { escapeAttribute, escapeText, Token, type XmlReader } from "../../xml/index.ts";
import { fieldsOf, isNil, type Field } from "./fields.ts";
import { findAttribute, Match, PathCursor } from "./paths.ts";

/** Which characters of a context's date-time each XSD type keeps, and what stands before them. */
const dateForms: Readonly<Record<string, readonly [prefix: string, start: number, end: number]>> = {
  date: ["", 0, 10],
  time: ["", 11, -1],
  gYear: ["", 0, 4],
  gYearMonth: ["", 0, 7],
  gMonth: ["--", 5, 7],
  gMonthDay: ["--", 5, 10],
  gDay: ["---", 8, 10],
};
const dateTimeForm = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z$/;

/** The text that the context has for a promoted field. */
export function demotedText({ property, source }: Field, context: Context): string | undefined {
  const value: PropertyValue | undefined = property && context.read(property.key);
  const first = typeof value === "object" ? value[0] : value;
  if (first === undefined) return undefined;
  if (typeof first === "number")
    return first.toLocaleString("en-US", { useGrouping: false, maximumSignificantDigits: 21 });
  const form = dateForms[source.builtIn ?? ""];
  const text = String(first);
  return form && dateTimeForm.test(text) ? `${form[0]}${text.slice(form[1], form[2])}Z` : text;
}

/** Changes the text of the tag that the reader stands on. */
export type TagEdit = (tag: string) => string;

const attributeForm = /(\s)([^\s=]+)(\s*=\s*)("[^"]*"|'[^']*')/g;

/** Fills the promoted fields of one document that exist and are empty. */
export class Demotion {
  #waiting: { readonly cursor: PathCursor; readonly text: string }[] = [];
  /** The value for the element that has just begun, should it end at once. */
  #pendingText: string | undefined;

  constructor(type: DocumentType, context: Context) {
    for (const field of fieldsOf(type)) {
      const text = demotedText(field, context);
      if (text) this.#waiting.push({ cursor: new PathCursor(field.path), text });
    }
  }

  get isDone(): boolean {
    return this.#waiting.length === 0 && this.#pendingText === undefined;
  }

  /** Takes each token of the document, and says how to change it. */
  take(reader: XmlReader, token: Token): TagEdit[] | undefined {
    const pendingText = this.#pendingText;
    this.#pendingText = undefined;
    if (token === Token.EndElement && pendingText !== undefined) return [(tag) => escapeText(pendingText) + tag];
    if (token !== Token.StartElement) return undefined;

    const arrived = this.#waiting.filter(({ cursor }) => cursor.enter(reader.name, reader.depth - 1) === Match.Arrived);
    if (arrived.length === 0) return undefined;
    this.#waiting = this.#waiting.filter((field) => !arrived.includes(field));
    const edits: TagEdit[] = [];
    for (const { cursor, text } of arrived) {
      const { attribute } = cursor.path;
      if (attribute) {
        const index = findAttribute(reader, attribute);
        if (index < 0 || reader.attributeValue(index) !== "") continue;
        edits.unshift(fillAttribute(reader.attributeName(index).qualified, text));
      } else if (isNil(reader)) continue;
      else if (reader.selfClosing) edits.push(fillEmptyTag(reader.name.qualified, text));
      else this.#pendingText = text;
    }
    return edits;
  }
}

function fillAttribute(qualified: string, text: string): TagEdit {
  const fill = (whole: string, space: string, name: string, equals: string): string =>
    name === qualified ? `${space}${name}${equals}"${escapeAttribute(text)}"` : whole;
  return (tag) => tag.replace(attributeForm, fill);
}

function fillEmptyTag(qualified: string, text: string): TagEdit {
  return (tag) => `${tag.slice(0, -"/>".length).trimEnd()}>${escapeText(text)}</${qualified}>`;
}
