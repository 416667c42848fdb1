import { WaybillError } from "../../base/index.ts";
import { describeCodePoint, isXmlCharacter, localNamePattern } from "../characters.ts";
import { badCharacter, badReference, malformed, quoted } from "./problems.ts";

export const predefinedEntities: ReadonlyMap<string, string> = new Map([
  ["lt", "<"],
  ["gt", ">"],
  ["amp", "&"],
  ["quot", '"'],
  ["apos", "'"],
]);

export interface Entity {
  /** Absent if the entity is external. */
  readonly text: string | undefined;
  /** Present if the entity is unparsed. */
  readonly unparsedUri?: string;
}

const deepestNesting = 64;
/** What a reference costs besides its text, so that empty entities cannot be expanded without end. */
const referenceBytes = 4;
const reference = new RegExp(`&(#[0-9]+|#x[0-9a-fA-F]+|${localNamePattern});`, "uy");

/** What stands between the "&" at `index` and its ";". */
export function referenceAt(text: string, index: number): string {
  reference.lastIndex = index;
  const body = reference.exec(text)?.[1];
  if (body === undefined) throw badReference();
  return body;
}

/** The character that `#38` or `#x26` stands for. */
export function characterOf(body: string): string {
  const code = body[1] === "x" ? parseInt(body.slice(2), 16) : parseInt(body.slice(1), 10);
  if (!isXmlCharacter(code)) throw badCharacter(describeCodePoint(Math.min(code, 0xffffffff)));
  return String.fromCodePoint(code);
}

export function normalizeLineEnds(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** Two letters tell the five apart, and a message that holds escaped XML has a great many. */
function predefinedAt(text: string, start: number): string {
  const first = text[start + 1];
  if (first === "a") return text[start + 2] === "m" ? "&" : "'";
  return first === "l" ? "<" : first === "g" ? ">" : '"';
}

/** Replaces references to characters and to the five predefined entities, which were checked when they were read. */
export function resolveReferences(text: string): string {
  let resolved = "";
  let copied = 0;
  for (let start = text.indexOf("&"); start >= 0; start = text.indexOf("&", copied)) {
    const end = text.indexOf(";", start);
    const isNumeric = text.charCodeAt(start + 1) === 0x23;
    resolved +=
      text.slice(copied, start) + (isNumeric ? characterOf(text.slice(start + 1, end)) : predefinedAt(text, start));
    copied = end + 1;
  }
  return resolved + text.slice(copied);
}

/** The entities of one document, and what is left of its allowance for expanding them. */
export class Entities {
  /** The name of a parameter entity starts with "%". */
  readonly declared = new Map<string, Entity>();
  private readonly open: string[] = [];
  private readonly maxBytes: number;
  private spentBytes = 0;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  /** The text of an entity. Call `leave` when it has been read. */
  enter(name: string): string {
    const entity = this.declared.get(name);
    if (!entity) {
      throw new WaybillError("xml.unknown-entity", {
        message: `The entity ${quoted(name)} is not declared in the document.`,
        hint: 'Write the character itself or its number, such as "&#160;". An external DTD is never read.',
      });
    }
    if (entity.text === undefined) {
      throw new WaybillError("xml.external-entity", {
        message: `The entity ${quoted(name)} is external, and external entities are never read.`,
        hint: "Put its content in the document.",
      });
    }
    if (this.open.includes(name)) throw malformed(`The entity ${quoted(name)} refers to itself.`);
    if (this.open.push(name) > deepestNesting) throw malformed(`Entities nest more than ${deepestNesting} deep.`);
    this.spend(entity.text);
    return entity.text;
  }

  leave(): void {
    this.open.pop();
  }

  spend(text: string): void {
    this.spentBytes += Buffer.byteLength(text) + referenceBytes;
    if (this.spentBytes <= this.maxBytes) return;
    throw new WaybillError("limit.entity-expansion", {
      message: `The document's DTD expands it by more than ${this.maxBytes.toLocaleString("en-US")} bytes.`,
      hint: "Send it without entities, or raise limits.entityBytes in waybill.yaml.",
    });
  }

  /** The normalised value of an attribute whose line ends are already normalised. */
  attributeValue(literal: string): string {
    if (literal.includes("<")) throw malformed('An attribute value holds "<".', 'Write it as "&lt;".');
    const text = literal.replace(/[\t\n\r]/g, " ");
    let value = "";
    let copied = 0;
    for (let start = text.indexOf("&"); start >= 0; start = text.indexOf("&", copied)) {
      const body = referenceAt(text, start);
      value += text.slice(copied, start);
      value += body[0] === "#" ? characterOf(body) : (predefinedEntities.get(body) ?? this.expandInAttribute(body));
      copied = start + body.length + 2;
    }
    return value + text.slice(copied);
  }

  private expandInAttribute(name: string): string {
    const value = this.attributeValue(this.enter(name));
    this.leave();
    return value;
  }
}
