import { localNamePattern, nameCharacters, qualifiedNamePattern } from "../characters.ts";
import { characterOf, type Entities, referenceAt } from "./entities.ts";
import { malformed } from "./problems.ts";

/** The attributes that are declared for an element, by qualified name. */
export interface AttributeList {
  /** `CDATA`, `ID`, `NMTOKEN` and so on, or the list of values. */
  readonly types: Map<string, string>;
  readonly defaults: Map<string, string>;
}

/** By qualified name of element. */
export type AttributeLists = Map<string, AttributeList>;

const S = "[ \\t\\r\\n]";
const token = (source: string): RegExp => new RegExp(source, "uy");
const listOf = (item: string): string => `\\(${S}*${item}(?:${S}*\\|${S}*${item})*${S}*\\)`;
const publicCharacters = "-()+,./:=?;!*#@$_% \\r\\na-zA-Z0-9";

const space = token(`${S}+`);
const name = token(qualifiedNamePattern);
const localName = token(localNamePattern);
const literal = token(`"[^"]*"|'[^']*'`);
const publicId = token(`"[${publicCharacters}']*"|'[${publicCharacters}]*'`);
const comment = token("<!--[^]*?--");
const instruction = token(`<\\?(?![xX][mM][lL](?:${S}|\\?))${localNamePattern}(?:${S}[^]*?)?\\?>`);
const parameterReference = token(`%${localNamePattern};`);
const simpleContent = token(
  `EMPTY|ANY|\\(${S}*#PCDATA(?:(?:${S}*\\|${S}*${qualifiedNamePattern})*${S}*\\)\\*|${S}*\\))`,
);
const repetition = token("[?*+]");
const separator = token("[|,]");
const attributeType = token(
  `CDATA|IDREFS|IDREF|ID|ENTITIES|ENTITY|NMTOKENS|NMTOKEN|NOTATION${S}+${listOf(localNamePattern)}|` +
    listOf(`[${nameCharacters}:]+`),
);

/** The value of an attribute of any declared type but CDATA. */
export function collapseSpaces(value: string): string {
  return value.replace(/ +/g, " ").replace(/^ | $/g, "");
}

/** Reads a document type declaration. It checks the grammar, and keeps what a reader that does not validate needs. */
export class DtdParser {
  readonly attributeLists: AttributeLists = new Map();
  /** How far into the declaration it has come, for the place of an error. */
  reached = 0;
  private readonly entities: Entities;
  private text: string;
  private at = 0;
  /** After a parameter entity that was not read, later declarations might have been overridden, so none counts. */
  private skipping = false;

  constructor(declaration: string, entities: Entities) {
    this.text = declaration;
    this.entities = entities;
  }

  parse(): void {
    this.expect("<!DOCTYPE");
    this.spaced(name, "the root element's name");
    if (this.take(space)) this.externalId();
    this.take(space);
    if (this.take("[")) {
      while (!this.take("]")) {
        this.reached = this.at;
        this.declaration();
      }
    }
    this.close();
  }

  private declaration(): void {
    if (this.take(space) || this.take(instruction)) return;
    if (this.take(comment)) return void this.expect(">");
    const reference = this.take(parameterReference);
    if (reference) return this.include(reference.slice(0, -1));
    if (this.take("<!ELEMENT")) this.element();
    else if (this.take("<!ATTLIST")) this.attributeList();
    else if (this.take("<!ENTITY")) this.entity();
    else if (this.take("<!NOTATION")) this.notation();
    else this.missing("a declaration");
    this.close();
  }

  private include(entity: string): void {
    if (this.entities.declared.get(entity)?.text === undefined) {
      this.skipping = true;
      return;
    }
    const { text, at } = this;
    this.text = this.entities.enter(entity);
    for (this.at = 0; this.at < this.text.length;) this.declaration();
    this.entities.leave();
    this.text = text;
    this.at = at;
  }

  private element(): void {
    this.spaced(name, "an element's name");
    this.expect(space, "a space");
    if (this.take(simpleContent)) return;
    this.expect("(");
    // For each open group, the separator that it has used.
    const openGroups: (string | undefined)[] = [undefined];
    while (openGroups.length > 0) {
      this.take(space);
      if (this.take("(")) {
        openGroups.push(undefined);
        continue;
      }
      this.expect(name, "an element's name");
      for (;;) {
        this.take(repetition);
        this.take(space);
        if (openGroups.length === 0 || !this.take(")")) break;
        openGroups.pop();
      }
      if (openGroups.length > 0) openGroups.push(this.expect(openGroups.pop() ?? separator, '")" or a separator'));
    }
  }

  private attributeList(): void {
    const element = this.spaced(name, "an element's name");
    const list = this.attributeLists.get(element) ?? { types: new Map(), defaults: new Map() };
    while (this.take(space) && this.text[this.at] !== ">") {
      const attribute = this.expect(name, "an attribute's name");
      const type = this.spaced(attributeType, "an attribute's type");
      this.expect(space, "a space");
      let defaultValue: string | undefined;
      if (!this.take("#REQUIRED") && !this.take("#IMPLIED")) {
        if (this.take("#FIXED")) this.expect(space, "a space");
        const written = this.expect(literal, "a default value").slice(1, -1);
        defaultValue = this.skipping ? written : this.entities.attributeValue(written);
        if (type !== "CDATA") defaultValue = collapseSpaces(defaultValue);
      }
      if (this.skipping || list.types.has(attribute)) continue;
      list.types.set(attribute, type);
      if (defaultValue !== undefined) list.defaults.set(attribute, defaultValue);
    }
    this.attributeLists.set(element, list);
  }

  private entity(): void {
    this.expect(space, "a space");
    const isParameter = this.take("%") !== undefined;
    const key = isParameter ? `%${this.spaced(localName, "a name")}` : this.expect(localName, "an entity's name");
    this.expect(space, "a space");
    const uri = this.externalId();
    const text = uri === undefined ? replacementText(this.expect(literal, "a quoted value").slice(1, -1)) : undefined;
    const isUnparsed = uri !== undefined && !isParameter && this.take(space) && this.take("NDATA");
    if (isUnparsed) this.spaced(localName, "a notation's name");
    if (this.skipping || this.entities.declared.has(key)) return;
    this.entities.declared.set(key, { text, unparsedUri: isUnparsed ? uri : undefined });
  }

  private notation(): void {
    this.spaced(localName, "a notation's name");
    this.expect(space, "a space");
    if (this.take("PUBLIC")) {
      this.spaced(publicId, "a public identifier");
      if (this.take(space)) this.take(literal);
    } else if (this.externalId() === undefined) this.missing("SYSTEM or PUBLIC");
  }

  private externalId(): string | undefined {
    if (this.take("PUBLIC")) this.spaced(publicId, "a public identifier");
    else if (!this.take("SYSTEM")) return undefined;
    return this.spaced(literal, "a quoted address").slice(1, -1);
  }

  private close(): void {
    this.take(space);
    this.expect(">");
  }

  private take(pattern: RegExp | string): string | undefined {
    let found: string | undefined;
    if (typeof pattern === "string") found = this.text.startsWith(pattern, this.at) ? pattern : undefined;
    else {
      pattern.lastIndex = this.at;
      found = pattern.exec(this.text)?.[0];
    }
    this.at += found?.length ?? 0;
    return found;
  }

  private expect(pattern: RegExp | string, expected = `"${String(pattern)}"`): string {
    return this.take(pattern) ?? this.missing(expected);
  }

  private spaced(pattern: RegExp, expected: string): string {
    this.expect(space, "a space");
    return this.expect(pattern, expected);
  }

  private missing(expected: string): never {
    throw malformed(`Expected ${expected} in the DOCTYPE.`, "Correct the declaration, or remove the DOCTYPE.");
  }
}

/** Character references are replaced when an entity is declared, and entity references when it is used. */
function replacementText(value: string): string {
  if (value.includes("%")) throw malformed('An entity\'s value in the document holds "%".', 'Write it as "&#37;".');
  return value.replace(/&[^&;]*;?/g, (written) => {
    const body = referenceAt(written, 0);
    return body[0] === "#" ? characterOf(body) : written;
  });
}
