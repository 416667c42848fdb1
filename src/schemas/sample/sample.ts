import { WaybillError, withinStack } from "../../base/index.ts";
import { xmlNamespace, XmlWriter, xsdNamespace, xsiNamespace } from "../../xml/index.ts";
import { anySimpleType, anyType } from "../built-in-types.ts";
import {
  elementsIn,
  textTypeOf,
  type Attribute,
  type Element,
  type Group,
  type Particle,
  type QName,
  type Type,
  type Wildcard,
} from "../model.ts";
import type { Schema } from "../schema.ts";
import { Random } from "./random.ts";
import { SampleValues } from "./values.ts";

/** Past this many elements, what has been shown once is left out wherever it may be. */
const enoughElements = 1_500;
const mostElements = 1_000_000;
const mostDepth = 200;

/** A valid instance. Seed 1 has every optional node at least once; other seeds leave a few out. */
export function sampleOf(schema: Schema, root: Element, seed: number): string {
  return withinStack("The schema", root.place, () => new Sampler(schema, seed).document(root));
}

class Sampler {
  readonly #schema: Schema;
  readonly #seed: number;
  readonly #random: Random;
  readonly #values: SampleValues;
  readonly #writer = new XmlWriter({ indent: "  " });
  readonly #visits = new Map<object, number>();
  readonly #prefixes = new Map([
    [xsiNamespace, "xsi"],
    [xmlNamespace, "xml"],
  ]);
  /** The types of the open elements, and the namespaces that each declares. */
  readonly #open: { type: Type; declared: string[] }[] = [];
  #elements = 0;

  constructor(schema: Schema, seed: number) {
    this.#schema = schema;
    this.#seed = seed;
    this.#random = new Random(seed);
    this.#values = new SampleValues(this.#random);
  }

  document(root: Element): string {
    this.#element(root);
    return `${this.#writer.take()}\n`;
  }

  #element(declared: Element): void {
    const { components } = this.#schema;
    const element = declared.abstract ? this.#concrete(declared, components.substitutes(declared)) : declared;
    const named = element.type;
    const type =
      named.kind === "complex" && named.abstract ? this.#concrete(named, components.derivedTypes(named)) : named;
    if (this.#open.length > mostDepth || ++this.#elements > mostElements) throw endless(element);
    const nil =
      element.nillable && element.fixed === undefined && this.#visitsTo(declared) > 1 && this.#random.chance(0.2);

    const writer = this.#start(element, type);
    if (type !== named) this.#nameType(type.name!);
    if (nil) writer.attribute(this.#qualified({ namespace: xsiNamespace, name: "nil" }), "true");
    for (const attribute of type.kind === "complex" ? type.attributes : []) {
      if (attribute.required || this.#includes(attribute))
        writer.attribute(this.#qualified(attribute), this.#value(attribute));
    }
    if (!nil && (textTypeOf(type) || type === anyType)) writer.text(this.#value({ ...element, type }));
    else if (!nil && type.kind === "complex" && type.content) this.#particle(type.content);
    this.#end();
  }

  #concrete<T extends { abstract: boolean }>(abstract: T, candidates: readonly T[]): T {
    const concrete = candidates.filter((candidate) => !candidate.abstract);
    return concrete.length > 0 ? this.#random.pick(concrete) : abstract;
  }

  #value({ name, type, fixed, info }: Element | Attribute): string {
    const room =
      this.#schema.kind === "flat-file" && info.pos_length && !info.datetime_format
        ? Number(info.pos_length)
        : undefined;
    return fixed ?? this.#values.of(textTypeOf(type) ?? anySimpleType, name, room);
  }

  #particle(particle: Particle): void {
    // A group that makes no element is not stopped by their count.
    for (let count = Math.min(this.#countOf(particle), mostElements + 1); count > 0; count--) {
      if (particle.kind === "element") this.#element(particle);
      else if (particle.kind === "any") this.#wildcard(particle);
      else
        for (const inner of particle.kind === "choice" ? this.#choose(particle) : particle.particles)
          this.#particle(inner);
    }
  }

  #countOf(particle: Particle): number {
    const { minOccurs, maxOccurs } = particle;
    const first = this.#visitsTo(particle) === 0;
    const included = this.#includes(particle);
    const unfillable = particle.kind === "any" && particle.processContents === "strict";
    if (!included || unfillable || this.#recurs(particle)) return minOccurs;
    const several = this.#elements < enoughElements ? this.#random.between(first ? 2 : 1, 3) : 1;
    const wanted = first && particle.kind === "choice" ? Math.max(several, particle.particles.length) : several;
    return Math.max(minOccurs, Math.min(wanted, maxOccurs));
  }

  /** Counts a visit to a node, and says whether to show it if it is optional. */
  #includes(node: Particle | Attribute): boolean {
    const visits = this.#visitsTo(node);
    this.#visits.set(node, visits + 1);
    if (visits > 0) return this.#elements < enoughElements && this.#random.chance(0.7);
    const isLeaf = node.kind === "attribute" || (node.kind === "element" && node.type.kind === "simple");
    return this.#seed === 1 || !isLeaf || this.#random.chance(0.9);
  }

  #visitsTo(node: object): number {
    return this.#visits.get(node) ?? 0;
  }

  /** Whether it leads straight into a type that is already inside itself, or the sample is deep enough. */
  #recurs(particle: Particle): boolean {
    if (particle.kind !== "element") return false;
    return this.#open.length > mostDepth / 4 || this.#open.filter(({ type }) => type === particle.type).length > 1;
  }

  /** The branch that has been shown least, among those that bring the document nearer its end. */
  #choose({ particles }: Group): Particle[] {
    const reenters = (branch: Particle): boolean =>
      elementsIn(branch).some((inner) => this.#open.some(({ type }) => type === inner.type));
    const usable = particles.filter(({ maxOccurs }) => maxOccurs > 0);
    const ending = usable.filter((branch) => !reenters(branch));
    const branches = ending.length > 0 ? ending : usable;
    const unseen = branches.filter((branch) => this.#visitsTo(branch) === 0);
    if (unseen.length > 0) return [unseen[(this.#seed - 1) % unseen.length] ?? unseen[0]!];
    return branches.length > 0 ? [this.#random.pick(branches)] : [];
  }

  #wildcard({ namespaces, negated, processContents }: Wildcard): void {
    const allows = ({ namespace }: QName): boolean => namespaces.includes(namespace) !== negated;
    const known = processContents === "strict" ? this.#schema.components.elements() : [];
    const declared = known.filter(
      (element) => allows(element) && !this.#open.some(({ type }) => type === element.type),
    );
    if (declared.length > 0) return this.#element(this.#random.pick(declared));
    const name = { name: "Any", namespace: negated ? "urn:example:any" : (namespaces[0] ?? "") };
    if (++this.#elements > mostElements) throw tooManyWildcards(this.#schema);
    const writer = this.#start(name, anyType);
    // A strict wildcard takes an undeclared element if that names its own type.
    if (processContents === "strict") this.#nameType({ namespace: xsdNamespace, name: "string" });
    writer.text(this.#values.of(anySimpleType, name.name));
    this.#end();
  }

  #start(name: QName, type: Type): XmlWriter {
    this.#open.push({ type, declared: [] });
    this.#writer.start(this.#prefixed(name));
    this.#qualified(name);
    return this.#writer;
  }

  #nameType(type: QName): void {
    this.#writer.attribute(this.#qualified({ namespace: xsiNamespace, name: "type" }), this.#qualified(type));
  }

  #end(): void {
    this.#open.pop();
    this.#writer.end();
  }

  /** Also declares its prefix on the open start tag, if no open element has. */
  #qualified(name: QName): string {
    const { namespace } = name;
    const prefixed = this.#prefixed(name);
    if (
      namespace !== "" &&
      namespace !== xmlNamespace &&
      !this.#open.some(({ declared }) => declared.includes(namespace))
    ) {
      this.#open.at(-1)!.declared.push(namespace);
      this.#writer.attribute(`xmlns:${this.#prefixes.get(namespace)}`, namespace);
    }
    return prefixed;
  }

  #prefixed({ namespace, name }: QName): string {
    if (namespace === "") return name;
    if (!this.#prefixes.has(namespace)) this.#prefixes.set(namespace, `ns${this.#prefixes.size - 2}`);
    return `${this.#prefixes.get(namespace)}:${name}`;
  }
}

function endless({ name, place }: Element): WaybillError {
  return new WaybillError("schema.endless", {
    message: `An instance would have no end, or be too large, at "${name}".`,
    hint: 'Give the element that contains itself minOccurs="0".',
    ...place,
  });
}

function tooManyWildcards({ path }: Schema): WaybillError {
  return new WaybillError("schema.endless", {
    message: "An instance would be too large, at an xs:any.",
    hint: "Lower its minOccurs.",
    file: path,
  });
}
