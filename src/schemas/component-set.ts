import type { Finding } from "../base/index.ts";
import { isLocalName, xsdNamespace, type XmlElement } from "../xml/index.ts";
import { anySimpleType, anyType, builtInTypes } from "./built-in-types.ts";
import { Definitions, type Definition, type Scope } from "./definitions.ts";
import { restrictFacets } from "./facets.ts";
import {
  messageTypeOf,
  sameName,
  textTypeOf,
  type Attribute,
  type ComplexType,
  type Components,
  type Element,
  type Group,
  type Particle,
  type QName,
  type SimpleType,
  type Type,
} from "./model.ts";
import { isSet, localNamespace, References } from "./references.ts";
import { infoOf, partOf, partsOf, type SchemaFile } from "./schema-file.ts";

type Draft = { -readonly [Key in keyof ComplexType]: ComplexType[Key] };

const once = { minOccurs: 1, maxOccurs: 1 };
const groupNames = ["sequence", "choice", "all", "group"];
// A group that is used twice at each level doubles with each.
const mostParticles = 200_000;

/** Builds the model of one schema. What it imports is built only as far as it is used. */
export class ComponentSet implements Components {
  readonly #definitions: Definitions;
  readonly #references: References;
  readonly #elements = new Map<Definition, Element>();
  readonly #types = new Map<Definition, Type>();
  readonly #groups = new Map<Definition, Group>();
  /** How many particles each list of them stands for, once its groups are spelled out. */
  readonly #sizes = new Map<readonly Particle[], number>();
  /** A complex type is made empty and filled later, which is what lets it contain itself. */
  readonly #unfilled = new Map<ComplexType, () => void>();
  /** Definitions under construction: one that is met again is defined in terms of itself. */
  readonly #open = new Set<XmlElement>();
  #bases: Map<Definition, string> | undefined;
  /** The global elements of the schema and of what it includes. */
  readonly ownElements: readonly Element[];

  constructor(file: SchemaFile) {
    this.#definitions = new Definitions(file);
    this.#references = new References(this.#definitions);
    const own = this.#definitions.all().filter((definition) => definition.own);
    for (const definition of own) if (definition.space === "type") this.#globalType(definition);
    const elements = own.filter(({ space }) => space === "element");
    this.ownElements = this.#filled(elements.map((definition) => this.#globalElement(definition)));
  }

  get findings(): Finding[] {
    const all = [...this.#definitions.findings, ...this.#references.findings];
    return [...new Map(all.map((finding) => [JSON.stringify(finding), finding])).values()];
  }

  definitionOf(element: Element): Definition {
    return this.#definitions.find("element", element)!;
  }

  element(name: QName): Element | undefined {
    const definition = this.#definitions.find("element", name);
    return definition && this.#filled(this.#globalElement(definition));
  }

  elements(): Element[] {
    const definitions = this.#definitions.all().filter(({ space }) => space === "element");
    return this.#filled(definitions.map((definition) => this.#globalElement(definition)));
  }

  type(name: QName): Type | undefined {
    const definition = this.#definitions.find("type", name);
    if (definition) return this.#filled(this.#globalType(definition));
    return name.namespace === xsdNamespace ? builtInTypes.get(name.name) : undefined;
  }

  derivedTypes(type: Type): ComplexType[] {
    const derives = ({ base }: Type): boolean => base !== undefined && (base === type || derives(base));
    // By names first: a schema may import thousands of types, and building them all takes long.
    const bases = (this.#bases ??= this.#baseNames());
    const names = new Set([type.name && messageTypeOf(type.name)]);
    for (const name of names) for (const [each, base] of bases) if (base === name) names.add(messageTypeOf(each.name));
    const derivations = [...bases].flatMap(([each, base]) => (names.has(base) ? each : []));
    const candidates = this.#filled(derivations.map((definition) => this.#globalType(definition)));
    return candidates.filter((candidate) => candidate.kind === "complex").filter(derives);
  }

  substitutes(element: Element): Element[] {
    if (element.ref === undefined && this.element(element) !== element) return [];
    const members = this.#definitions.all().filter((definition) => this.#headOf(definition));
    const heads = new Set([this.#definitions.find("element", element)]);
    for (const head of heads) for (const member of members) if (this.#headOf(member) === head) heads.add(member);
    return this.#filled(
      members
        .filter((member) => heads.has(member) && !sameName(member.name, element))
        .map((member) => this.#globalElement(member)),
    );
  }

  #baseNames(): Map<Definition, string> {
    const entries = this.#definitions.all().flatMap((definition): [Definition, string][] => {
      let original = definition;
      while (original.replaces) original = original.replaces;
      const content = partOf(original.node, "complexContent", "simpleContent");
      const node = content && partOf(content, "extension", "restriction");
      const base = node?.attribute("base");
      return base ? [[definition, messageTypeOf(this.#references.nameOf(base, node!, original))]] : [];
    });
    return new Map(entries);
  }

  #filled<T>(result: T): T {
    for (const type of this.#unfilled.keys()) this.#fill(type);
    return result;
  }

  #fill(type: ComplexType): void {
    const fill = this.#unfilled.get(type);
    this.#unfilled.delete(type);
    fill?.();
  }

  /** Runs `build`, unless that would go round in a circle. */
  #guarded<T>(node: XmlElement, build: () => T): T | undefined {
    if (this.#open.has(node)) return this.#reportCircle(node);
    this.#open.add(node);
    const result = build();
    this.#open.delete(node);
    return result;
  }

  #reportCircle(node: XmlElement): undefined {
    const message = `"${node.attribute("name")}" is defined in terms of itself. Break the circle.`;
    this.#references.report("schema.circular", message, node);
  }

  #headOf(definition: Definition): Definition | undefined {
    const { node } = definition;
    const head = node.attribute("substitutionGroup");
    if (head === undefined) return undefined;
    return this.#references.find("element", this.#references.nameOf(head, node, definition), node, definition);
  }

  #globalElement(definition: Definition): Element {
    let element = this.#elements.get(definition);
    if (element === undefined) {
      const head = this.#headOf(definition);
      const headType = head && this.#guarded(definition.node, () => this.#globalElement(head).type);
      element = this.#declareElement(definition.node, definition, definition.name.namespace, headType ?? anyType);
      this.#elements.set(definition, element);
    }
    return element;
  }

  #localElement(node: XmlElement, scope: Scope): Element | undefined {
    if (node.attribute("ref") === undefined)
      return this.#declareElement(node, scope, localNamespace(node, scope), anyType);
    const definition = this.#references.follow("element", node, scope);
    if (definition === undefined) return undefined;
    const ref = this.#globalElement(definition);
    const info = { ...ref.info, ...infoOf(node, "recordInfo", "fieldInfo") };
    return { ...ref, ...this.#references.occursOf(node), ref, info, place: node.place };
  }

  #declareElement(node: XmlElement, scope: Scope, namespace: string, implied: Type): Element {
    return {
      kind: "element",
      ...this.#declaration(node, namespace),
      ...this.#references.occursOf(node),
      type: this.#typeIn(node, "type", scope) ?? implied,
      nillable: isSet(node, "nillable"),
      abstract: isSet(node, "abstract"),
      ref: undefined,
    };
  }

  #declaration(node: XmlElement, namespace: string): Omit<Attribute, "kind" | "type" | "required"> {
    const name = node.attribute("name")?.trim() ?? "";
    if (!isLocalName(name)) {
      const message = `"${name}" is not a name for an ${node.local}. Start with a letter, and use no spaces or colons.`;
      this.#references.report("schema.bad-name", message, node);
    }
    return {
      name,
      namespace,
      default: node.attribute("default"),
      fixed: node.attribute("fixed"),
      info: infoOf(node, "recordInfo", "fieldInfo"),
      place: node.place,
    };
  }

  /** The type that a node names in an attribute, or defines as a child. */
  #typeIn(node: XmlElement, attribute: string, scope: Scope): Type | undefined {
    const written = node.attribute(attribute);
    if (written !== undefined) return this.#namedType(written, node, scope);
    const inline = partOf(node, "complexType", "simpleType");
    return inline && this.#defineType(inline, scope, undefined);
  }

  #simpleTypeIn(node: XmlElement, attribute: string, scope: Scope): SimpleType {
    const type = this.#typeIn(node, attribute, scope) ?? anySimpleType;
    if (type.kind === "simple") return type;
    const message = `"${type.name?.name}" is a complex type, and only a simple type can stand here.`;
    this.#references.report("schema.not-simple", message, node);
    return anySimpleType;
  }

  #namedType(written: string, node: XmlElement, scope: Scope): Type | undefined {
    const name = this.#references.nameOf(written, node, scope);
    const builtIn = name.namespace === xsdNamespace ? builtInTypes.get(name.name) : undefined;
    if (builtIn) return builtIn;
    const definition = this.#references.find("type", name, node, scope);
    return definition && this.#globalType(definition);
  }

  #globalType(definition: Definition): Type {
    const { node, name } = definition;
    const type =
      this.#types.get(definition) ??
      this.#guarded(node, () => this.#defineType(node, definition, name)) ??
      anySimpleType;
    this.#types.set(definition, type);
    return type;
  }

  #defineType(node: XmlElement, scope: Scope, name: QName | undefined): Type {
    if (node.local === "simpleType") return this.#defineSimpleType(node, scope, name);
    const type: Draft = {
      kind: "complex",
      name,
      base: undefined,
      derivation: undefined,
      abstract: isSet(node, "abstract"),
      mixed: isSet(node, "mixed"),
      content: undefined,
      text: undefined,
      attributes: [],
      anyAttribute: undefined,
    };
    this.#unfilled.set(type, () => this.#fillComplexType(type, node, scope));
    return type;
  }

  #defineSimpleType(node: XmlElement, scope: Scope, name: QName | undefined): SimpleType {
    const body = partOf(node, "restriction", "list", "union") ?? node;
    const fresh = { ...anySimpleType, name, base: anySimpleType };
    if (body.local === "list") return { ...fresh, itemType: this.#simpleTypeIn(body, "itemType", scope) };
    if (body.local === "union") {
      const named = (body.attribute("memberTypes")?.match(/\S+/g) ?? []).map((each) =>
        this.#namedType(each, body, scope),
      );
      const inline = partsOf(body).map((member) => this.#defineSimpleType(member, scope, undefined));
      return { ...fresh, memberTypes: [...named, ...inline].filter((member) => member?.kind === "simple") };
    }
    return restrict(this.#simpleTypeIn(body, "base", scope), body, name);
  }

  #fillComplexType(type: Draft, node: XmlElement, scope: Scope): void {
    const wrapper = partOf(node, "simpleContent", "complexContent");
    const derivation = wrapper && partOf(wrapper, "extension", "restriction");
    const group = partOf(derivation ?? node, ...groupNames);
    type.content = group && this.#group(group, scope);
    if (wrapper && derivation) {
      type.mixed ||= isSet(wrapper, "mixed");
      const base = this.#typeIn(derivation, "base", scope);
      if (base?.kind === "complex") this.#fill(base);
      if (base && leadsTo(base, type)) this.#reportCircle(node);
      else if (base) inherit(type, base, derivation);
    }
    const attributes = new Map(type.attributes.map((attribute) => [messageTypeOf(attribute), attribute]));
    for (const [part, home] of this.#attributeParts(derivation ?? node, scope, new Set())) {
      if (part.local === "anyAttribute") type.anyAttribute = this.#references.wildcardOf(part, home);
      const attribute = part.local === "attribute" ? this.#attribute(part, home) : undefined;
      if (attribute === undefined) continue;
      if (part.attribute("use") === "prohibited") attributes.delete(messageTypeOf(attribute));
      else attributes.set(messageTypeOf(attribute), attribute);
    }
    type.attributes = [...attributes.values()];
  }

  #group(node: XmlElement, scope: Scope): Group | undefined {
    const occurs = this.#references.occursOf(node);
    const info = infoOf(node, "groupInfo");
    if (node.local !== "group") {
      const particles = this.#particlesOf(node, scope);
      return { kind: node.local as Group["kind"], particles, groupName: undefined, info, ...occurs };
    }
    const definition = this.#references.follow("group", node, scope);
    const body = definition && partOf(definition.node, ...groupNames);
    const group = body && this.#sharedGroup(definition, body);
    return group && { ...group, ...occurs, groupName: definition.name, info: { ...group.info, ...info } };
  }

  #particlesOf(node: XmlElement, scope: Scope): Particle[] {
    const particles = partsOf(node).flatMap((part) => this.#particle(part, scope) ?? []);
    const sizeOf = (particle: Particle): number =>
      ("particles" in particle && this.#sizes.get(particle.particles)) || 1;
    const size = particles.reduce((sum, particle) => sum + sizeOf(particle), 0);
    this.#sizes.set(particles, size);
    if (size <= mostParticles) return particles;
    const message = `Its groups spelled out, this has more than ${mostParticles.toLocaleString("en-US")} elements. Let a group repeat, rather than naming each use of it.`;
    this.#references.report("schema.too-large", message, node);
    return [];
  }

  /** Built once, so that a group may hold an element whose own type uses the group. */
  #sharedGroup(definition: Definition, body: XmlElement): Group | undefined {
    const group = this.#groups.get(definition) ?? this.#guarded(definition.node, () => this.#group(body, definition));
    if (group) this.#groups.set(definition, group);
    return group;
  }

  #particle(node: XmlElement, scope: Scope): Particle | undefined {
    if (node.local === "element") return this.#localElement(node, scope);
    if (node.local === "any") return this.#references.wildcardOf(node, scope);
    if (groupNames.includes(node.local)) return this.#group(node, scope);
    const message = `<${node.local}> cannot stand in a group. Only element, any, sequence, choice and group can.`;
    this.#references.report("schema.misplaced", message, node);
    return undefined;
  }

  /** The parts of a node, with those of each attribute group in its place. A group counts once. */
  #attributeParts(parent: XmlElement, scope: Scope, taken: Set<Definition>): [XmlElement, Scope][] {
    return partsOf(parent).flatMap((node): [XmlElement, Scope][] => {
      if (node.local !== "attributeGroup") return [[node, scope]];
      const group = this.#references.follow("attributeGroup", node, scope);
      if (group === undefined || taken.has(group)) return [];
      const parts = this.#guarded(group.node, () => this.#attributeParts(group.node, group, taken));
      taken.add(group);
      return parts ?? [];
    });
  }

  #attribute(node: XmlElement, scope: Scope): Attribute | undefined {
    const required = node.attribute("use") === "required";
    const declare = (source: XmlElement, where: Scope, namespace: string): Attribute => {
      const type = this.#simpleTypeIn(source, "type", where);
      return { kind: "attribute", ...this.#declaration(source, namespace), type, required };
    };
    if (node.attribute("ref") === undefined) return declare(node, scope, localNamespace(node, scope));
    const definition = this.#references.follow("attribute", node, scope);
    if (definition === undefined) return undefined;
    const global = declare(definition.node, definition, definition.name.namespace);
    return {
      ...global,
      default: node.attribute("default") ?? global.default,
      fixed: node.attribute("fixed") ?? global.fixed,
      info: { ...global.info, ...infoOf(node, "fieldInfo") },
    };
  }
}

function restrict(base: SimpleType, restriction: XmlElement, name: QName | undefined): SimpleType {
  return { ...base, name, base, facets: restrictFacets(base.facets, restriction) };
}

function leadsTo(type: Type | undefined, target: Type): boolean {
  return type !== undefined && (type === target || leadsTo(type.base, target));
}

function inherit(type: Draft, base: Type, derivation: XmlElement): void {
  const extending = derivation.local === "extension";
  const text = textTypeOf(base);
  type.base = base;
  type.derivation = extending ? "extension" : "restriction";
  type.text = text && !extending ? restrict(text, derivation, undefined) : text;
  if (base.kind === "simple") return;
  type.attributes = base.attributes;
  if (!extending || base === anyType) return;
  type.anyAttribute = base.anyAttribute;
  type.mixed ||= base.mixed;
  type.content =
    base.content && type.content
      ? { kind: "sequence", particles: [base.content, type.content], groupName: undefined, info: {}, ...once }
      : (base.content ?? type.content);
}
