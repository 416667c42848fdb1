import type { Context } from "../../messages/index.ts";
import {
  elementsIn,
  locate,
  type Attribute,
  type DocumentType,
  type Element,
  type Particle,
  type Step,
} from "../../schemas/index.ts";
import { escapeAttribute, escapeText, xmlNamespace } from "../../xml/index.ts";
import { demotedText } from "./demotion.ts";
import { fieldsOf } from "./fields.ts";

/** No XML holds this character, so it can mark the place of an envelope's documents. */
const bodySlot = "\0";

/** A path that must exist in the instance, and what stands at its end. */
interface Wanted {
  readonly steps: readonly Step[];
  readonly text: string;
}

/**
 * An instance of an envelope, header or trailer: its required nodes, and those that a property, a default or a fixed
 * value fills. An envelope's documents go between the two halves.
 */
export function blankInstance(type: DocumentType, context: Context): [before: string, after: string] {
  const wanted = fieldsOf(type).flatMap((field): Wanted[] => {
    const text = demotedText(field, context);
    return text === undefined ? [] : [{ steps: field.source.steps, text }];
  });
  const [before = "", after = ""] = new Instance(type.root!, type.bodyPath).write(wanted).split(bodySlot);
  return [before, after];
}

class Instance {
  readonly #root: Element;
  readonly #body: Wanted | undefined;
  readonly #prefixes = new Map<string, string>();
  readonly #open = new Set<Element>();

  constructor(root: Element, bodyPath: readonly Step[] | undefined) {
    this.#root = root;
    this.#body = bodyPath && { steps: bodyPath, text: "" };
  }

  write(wanted: readonly Wanted[]): string {
    const xml = this.#element(this.#root, 1, this.#body ? [...wanted, this.#body] : wanted);
    const declarations = [...this.#prefixes].map(([uri, prefix]) => ` xmlns:${prefix}="${escapeAttribute(uri)}"`);
    return xml.replace(/^<[^\s>]+/, (start) => start + declarations.join(""));
  }

  /** `wanted` holds the paths whose first `depth` steps lead here. */
  #element(element: Element, depth: number, wanted: readonly Wanted[]): string {
    const name = this.#nameOf(element);
    const { type } = element;
    const attributes = type.kind === "complex" ? type.attributes.map((one) => this.#attribute(one, depth, wanted)) : [];
    const ending = wanted.filter(({ steps }) => steps.length === depth);
    this.#open.add(element);
    let content: string;
    if (this.#body && ending.includes(this.#body)) content = bodySlot;
    else if (type.kind === "complex" && type.content) content = this.#particle(type.content, depth, wanted);
    else content = escapeText(element.fixed ?? ending[0]?.text ?? element.default ?? "");
    this.#open.delete(element);
    return `<${name}${attributes.join("")}>${content}</${name}>`;
  }

  #attribute(attribute: Attribute, depth: number, wanted: readonly Wanted[]): string {
    const value = attribute.fixed ?? this.#through(attribute, depth, wanted)[0]?.text ?? attribute.default;
    if (value === undefined && !attribute.required) return "";
    return ` ${this.#nameOf(attribute)}="${escapeAttribute(value ?? "")}"`;
  }

  #particle(particle: Particle, depth: number, wanted: readonly Wanted[], optional = false): string {
    if (particle.kind === "any") return "";
    optional ||= particle.minOccurs === 0;
    if (particle.kind === "element") {
      const through = this.#through(particle, depth, wanted);
      const stands = (!optional || (particle.fixed ?? particle.default) !== undefined) && !this.#open.has(particle);
      return stands || through.length > 0 ? this.#element(particle, depth + 1, through) : "";
    }
    const isWanted = (inner: Particle): boolean =>
      elementsIn(inner).some((element) => this.#through(element, depth, wanted).length > 0);
    const chosen = particle.particles.find(isWanted);
    const members =
      particle.kind !== "choice" ? particle.particles : chosen ? [chosen] : particle.particles.slice(0, 1);
    return members.map((inner) => this.#particle(inner, depth, wanted, optional && !chosen)).join("");
  }

  #through(node: Element | Attribute, depth: number, wanted: readonly Wanted[]): Wanted[] {
    return wanted.filter(
      ({ steps }) => steps.length > depth && locate(this.#root, steps.slice(0, depth + 1))?.node === node,
    );
  }

  /** Always with a prefix: a default namespace would swallow a document that has none. */
  #nameOf({ namespace, name }: Element | Attribute): string {
    if (namespace === "") return name;
    if (namespace === xmlNamespace) return `xml:${name}`;
    if (!this.#prefixes.has(namespace)) this.#prefixes.set(namespace, `ns${this.#prefixes.size}`);
    return `${this.#prefixes.get(namespace)}:${name}`;
  }
}
