import { anyType } from "./built-in-types.ts";
import type { Attribute, ComplexType, Element, Particle, SimpleType } from "./model.ts";

/** One property of the plain object that stands for an element of a complex type. */
export interface ObjectProperty {
  /** The node's name, with `@` before an attribute's. */
  readonly key: string;
  readonly node: Element | Attribute;
  readonly optional: boolean;
  /** It can occur more than once. An array is never optional: it is empty. */
  readonly array: boolean;
}

/** The key of an element's own text, where it has attributes too. */
export const textKey = "#text";

/** Attributes, then elements in schema order. */
export function objectPropertiesOf(type: ComplexType): ObjectProperty[] {
  const elements = new Map<string, ObjectProperty>();
  const add = (particle: Particle, optional: boolean, array: boolean): void => {
    if (particle.kind === "any" || particle.maxOccurs === 0) return;
    optional ||= particle.minOccurs === 0;
    array ||= particle.maxOccurs > 1;
    if (particle.kind === "element") {
      const earlier = elements.get(particle.name);
      array ||= earlier !== undefined && (earlier.array || !earlier.optional || !optional);
      elements.set(particle.name, { key: particle.name, node: particle, optional: optional && !array, array });
    } else {
      const alternatives = particle.kind === "choice" && particle.particles.length > 1;
      for (const inner of particle.particles) add(inner, optional || alternatives, array);
    }
  };
  if (type.content) add(type.content, false, false);
  const attributes = type.attributes.map((node) => {
    return { key: `@${node.name}`, node, optional: !node.required, array: false };
  });
  return [...attributes, ...elements.values()];
}

/** Whether an element of this type is just its value, rather than an object. */
export function isPlainValue(type: Element["type"]): boolean {
  return type.kind === "simple" || type === anyType || (type.text !== undefined && type.attributes.length === 0);
}

/** Dates stay as they are written, and so does any number that a double might not hold exactly. */
export function valueKindOf({ builtIn }: SimpleType): "string" | "number" | "boolean" {
  if (builtIn === "boolean") return "boolean";
  return /^(float|double|(unsigned)?(int|short|byte))$/i.test(builtIn) ? "number" : "string";
}
