import { noName, type XmlName } from "../names.ts";
import { type AttributeList, collapseSpaces } from "./dtd.ts";
import { type Entities, normalizeLineEnds } from "./entities.ts";
import { checkDeclaration, type NamespaceScope, unknownPrefix } from "./namespace-scope.ts";
import { malformed, quoted } from "./problems.ts";
import { Holds } from "./scanner.ts";
import { type Spelling, spellingAt, spellingOf } from "./spellings.ts";

/** One attribute of the current start tag. The object is used again for the next tag. */
class AttributeSlot {
  spelling: Spelling;
  name: XmlName = noName;
  start = 0;
  end = 0;
  holds = 0;
  /** Present if the value is not simply the bytes from `start` to `end`. */
  decoded: string | undefined = undefined;
  isId = false;

  constructor(spelling: Spelling) {
    this.spelling = spelling;
  }

  value(buffer: Buffer): string {
    return this.decoded ?? buffer.toString("utf8", this.start, this.end);
  }
}

const mostComparedInPairs = 12;

/** The attributes of a start tag. Once they are resolved, namespace declarations are no longer among them. */
export class Attributes {
  readonly slots: AttributeSlot[] = [];
  count = 0;

  add(spelling: Spelling, start: number, end: number, holds: number): AttributeSlot {
    if (this.count === this.slots.length) this.slots.push(new AttributeSlot(spelling));
    const slot = this.slots[this.count++]!;
    slot.spelling = spelling;
    slot.name = spelling.plain;
    slot.start = start;
    slot.end = end;
    slot.holds = holds;
    slot.decoded = undefined;
    slot.isId = false;
    return slot;
  }

  decode(buffer: Buffer, document: { readonly entities: Entities }): void {
    for (let index = 0; index < this.count; index++) {
      const slot = this.slots[index]!;
      if (slot.holds <= Holds.NonAscii) continue;
      const literal = slot.value(buffer);
      slot.decoded = document.entities.attributeValue(slot.holds & Holds.Return ? normalizeLineEnds(literal) : literal);
    }
  }

  /** Gives the attributes their declared types, and adds those that have a default. */
  complete(buffer: Buffer, { types, defaults }: AttributeList, entities: Entities): void {
    const written = new Set(this.slots.slice(0, this.count).map((slot) => slot.name.qualified));
    for (const [name, value] of defaults) {
      if (written.has(name)) continue;
      entities.spend(value);
      this.add(spellingOf(name), 0, 0, 0).decoded = value;
    }
    for (const slot of this.slots.slice(0, this.count)) {
      const type = types.get(slot.name.qualified) ?? "CDATA";
      if (type !== "CDATA") slot.decoded = collapseSpaces(slot.value(buffer));
      slot.isId = type === "ID";
    }
  }

  resolve(buffer: Buffer, scope: NamespaceScope, depth: number): void {
    const { slots } = this;
    if (this.count > 1) this.refuseDuplicates();
    let kept = 0;
    let prefixed = 0;
    for (let index = 0; index < this.count; index++) {
      const slot = slots[index]!;
      const prefix = slot.spelling.declares;
      if (prefix === undefined) {
        if (slot.name.prefix !== "") prefixed++;
        slots[index] = slots[kept]!;
        slots[kept++] = slot;
      } else {
        const uri = slot.decoded ?? spellingAt(buffer, slot.start, slot.end).plain.qualified;
        checkDeclaration(prefix, uri);
        scope.bind(prefix, uri, depth);
      }
    }
    this.count = kept;
    for (let index = 0; prefixed > 0 && index < kept; index++) {
      const slot = slots[index]!;
      if (slot.name.prefix === "") continue;
      const namespace = scope.find(slot.name.prefix);
      if (namespace === undefined) throw unknownPrefix(slot.name.prefix);
      slot.name = slot.spelling.in(namespace);
    }
    if (prefixed > 1) this.refuseDuplicates();
  }

  private refuseDuplicates(): void {
    const repeated = this.count > mostComparedInPairs ? this.repeatedAmongMany() : this.repeatedAmongFew();
    if (repeated)
      throw malformed(`The attribute ${quoted(repeated.qualified)} appears twice.`, "Remove one of the two.");
  }

  private repeatedAmongFew(): XmlName | undefined {
    for (let index = 1; index < this.count; index++) {
      const { name } = this.slots[index]!;
      for (let earlier = 0; earlier < index; earlier++) {
        const other = this.slots[earlier]!.name;
        if (other.local !== name.local) continue;
        if (name.namespace ? other.namespace === name.namespace : other.prefix === name.prefix) return name;
      }
    }
    return undefined;
  }

  private repeatedAmongMany(): XmlName | undefined {
    const seen = new Set<string>();
    for (const { name } of this.slots.slice(0, this.count)) {
      const key = name.namespace ? `${name.local} ${name.namespace}` : name.qualified;
      if (seen.has(key)) return name;
      seen.add(key);
    }
    return undefined;
  }
}
