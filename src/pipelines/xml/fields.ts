import { MiB } from "../../base/index.ts";
import { distinguishedKey, type Context, type PropertyDefinition } from "../../messages/index.ts";
import { type DocumentType, type FieldPath } from "../../schemas/index.ts";
import { Token, xsiNamespace, type XmlReader } from "../../xml/index.ts";
import { promoteField } from "../promotion.ts";
import { compilePath, findAttribute, Match, PathCursor, type Path } from "./paths.ts";

/** A distinguished field that is longer is left in the body, where whoever needs it reads it. */
const longestField = 1 * MiB;

/** A promoted or distinguished field. */
export interface Field {
  readonly source: FieldPath;
  readonly path: Path;
  /** The path as a person would write it. */
  readonly label: string;
  /** Undefined for a distinguished field. */
  readonly property: PropertyDefinition | undefined;
  readonly key: string;
}

const compiled = new WeakMap<DocumentType, readonly Field[]>();

export function fieldsOf(type: DocumentType): readonly Field[] {
  let fields = compiled.get(type);
  if (!fields) {
    const fieldOf = (source: FieldPath, property?: PropertyDefinition): Field => ({
      source,
      path: compilePath(source.steps),
      label: labelOf(source.steps),
      property,
      key: property?.key ?? distinguishedKey(source.xpath),
    });
    const promoted = type.promotions.map((promotion) => fieldOf(promotion, promotion.property));
    compiled.set(type, (fields = [...promoted, ...type.distinguished.map((source) => fieldOf(source))]));
  }
  return fields;
}

export function labelOf(steps: FieldPath["steps"]): string {
  return steps.map(({ attribute, name = "*" }) => `/${attribute ? "@" : ""}${name}`).join("");
}

export function isNil(reader: XmlReader): boolean {
  return reader.attributeCount > 0 && /^\s*(true|1)\s*$/.test(reader.attribute("nil", xsiNamespace) ?? "");
}

class FieldCursor extends PathCursor {
  readonly field: Field;
  found = false;
  /** The level of its element while that is open, or else -1. */
  openAt = -1;
  value: string | undefined = undefined;

  constructor(field: Field) {
    super(field.path);
    this.field = field;
  }
}

/** Picks the fields of one document out of its tokens. The first match of each path counts. */
export class FieldReader {
  /** Fields whose value may still come. */
  wanted: number;
  readonly #cursors: FieldCursor[] = [];
  /** The reader's depth at the root's start tag. */
  readonly #rootDepth: number;
  #open = 0;

  constructor(fields: readonly Field[], rootDepth: number) {
    for (const field of fields) this.#cursors.push(new FieldCursor(field));
    this.wanted = fields.length;
    this.#rootDepth = rootDepth;
  }

  /** Takes the reader's current token. For a start tag, false says that its content is of no interest. */
  take(reader: XmlReader, token: Token): boolean {
    if (token === Token.StartElement) return this.#start(reader, reader.depth - this.#rootDepth);
    if (this.#open === 0) return true;
    if (token === Token.EndElement) this.#end(reader, reader.depth + 1 - this.#rootDepth);
    else if (token === Token.Text || token === Token.CData) this.#text(reader.text());
    return true;
  }

  /** Promotes and writes what was found, and the defaults of what was not. */
  applyTo(context: Context): void {
    for (const { field, found, value } of this.#cursors) {
      const text = found ? value : field.source.default;
      if (text === undefined) continue;
      if (field.property) promoteField(context, field.property, text, field.label);
      else if (text.length <= longestField) context.write(field.key, text);
    }
  }

  /** What was found, by key. Of a text that is too long to keep, this has the beginning. */
  texts(): Record<string, string> {
    const texts: Record<string, string> = {};
    for (const { field, value } of this.#cursors)
      if (value !== undefined) texts[field.key] = value.slice(0, longestField);
    return texts;
  }

  #start(reader: XmlReader, level: number): boolean {
    let interesting = this.#open > 0;
    for (const cursor of this.#cursors) {
      const match = cursor.found ? Match.None : cursor.enter(reader.name, level);
      if (match === Match.None) continue;
      const { attribute } = cursor.path;
      if (match === Match.OnTheWay) interesting = true;
      else if (attribute) {
        const index = findAttribute(reader, attribute);
        if (index >= 0) this.#settle(cursor, reader.attributeValue(index));
      } else if (isNil(reader)) this.#settle(cursor, undefined);
      else {
        interesting = cursor.found = true;
        cursor.openAt = level;
        cursor.value = "";
        this.#open++;
      }
    }
    return interesting;
  }

  #text(text: string): void {
    for (const cursor of this.#cursors) {
      if (cursor.openAt >= 0 && cursor.value!.length <= longestField) cursor.value += text;
    }
  }

  #end(reader: XmlReader, level: number): void {
    for (const cursor of this.#cursors) {
      if (cursor.openAt !== level) continue;
      cursor.openAt = -1;
      this.#open--;
      const fallback = cursor.field.source.default;
      // As in BizTalk, <f/> takes the default and <f></f> then has no value.
      if (cursor.value !== "" || fallback === undefined) this.#settle(cursor, cursor.value);
      else this.#settle(cursor, reader.selfClosing ? fallback : undefined);
    }
  }

  #settle(cursor: FieldCursor, value: string | undefined): void {
    cursor.found = true;
    cursor.value = value;
    this.wanted--;
  }
}

/** Marks a message as being of a type. */
export function promoteType(context: Context, messageType: string, type: DocumentType | undefined): void {
  context.promote("BTS.MessageType", messageType);
  if (type?.strongName !== undefined) context.promote("BTS.SchemaStrongName", type.strongName);
}

/** The keys that disassembling these types can promote. */
export function promotedBy(types: readonly DocumentType[]): string[] {
  const own = types.flatMap(({ promotions }) => promotions.map(({ property }) => property.key));
  return ["BTS.MessageType", "BTS.SchemaStrongName", ...own];
}
