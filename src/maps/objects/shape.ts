import {
  textTypeOf,
  type Attribute,
  type ComplexType,
  type Element,
  type Particle,
  type Type,
} from "../../schemas/index.ts";

/** The property that holds the text of an element that also has attributes or children. */
export const textKey = "#text";

/** A child element or an attribute, as a property of its parent's object. */
export interface Property {
  readonly declaration: Element | Attribute;
  readonly isArray: boolean;
  readonly isRequired: boolean;
}

const shapes = new WeakMap<ComplexType, ReadonlyMap<string, Property>>();

/** By key, in the order in which they are written. An element's key is its local name, and an attribute's is that after `@`. */
export function propertiesOf(type: ComplexType): ReadonlyMap<string, Property> {
  const known = shapes.get(type);
  if (known) return known;
  const properties = new Map<string, Property>();
  for (const declaration of type.attributes) {
    properties.set(`@${declaration.name}`, { declaration, isArray: false, isRequired: declaration.required });
  }
  const add = (particle: Particle, inArray: boolean, inRequired: boolean): void => {
    const [isArray, isRequired] = [inArray || particle.maxOccurs > 1, inRequired && particle.minOccurs > 0];
    if (particle.kind === "element") {
      const namesake = properties.get(particle.name);
      properties.set(
        particle.name,
        namesake ? { ...namesake, isArray: true } : { declaration: particle, isArray, isRequired },
      );
    } else if (particle.kind !== "any") {
      for (const member of particle.particles) add(member, isArray, isRequired && particle.kind !== "choice");
    }
  };
  if (type.content) add(type.content, false, true);
  shapes.set(type, properties);
  return properties;
}

/** Whether it may hold elements or attributes that it does not declare. */
export function isOpen(type: ComplexType): boolean {
  const holdsAny = (particle: Particle): boolean =>
    particle.kind === "any" || (particle.kind !== "element" && particle.particles.some(holdsAny));
  return type.anyAttribute !== undefined || (type.content !== undefined && holdsAny(type.content));
}

// Those whose every value a JavaScript number holds exactly. Decimals, longs and dates stay text, and so lose nothing.
const numberTypes = new Set([
  "byte",
  "short",
  "int",
  "unsignedByte",
  "unsignedShort",
  "unsignedInt",
  "float",
  "double",
]);

export function scalarKindOf(type: Type): "string" | "number" | "boolean" {
  const builtIn = textTypeOf(type)?.builtIn ?? "";
  return builtIn === "boolean" ? "boolean" : numberTypes.has(builtIn) ? "number" : "string";
}
