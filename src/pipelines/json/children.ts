import type { Element, Particle } from "../../schemas/index.ts";

export interface Child {
  readonly element: Element;
  readonly repeats: boolean;
}

const known = new WeakMap<Element, ReadonlyMap<string, Child>>();

/** The declaration of a child of `parent`, by its local name. */
export function childOf(parent: Element | undefined, name: string): Child | undefined {
  if (parent?.type.kind !== "complex") return undefined;
  let children = known.get(parent);
  if (!children) known.set(parent, (children = collect(parent.type.content, false, new Map())));
  return children.get(name);
}

function collect(particle: Particle | undefined, inRepeat: boolean, children: Map<string, Child>): Map<string, Child> {
  if (particle === undefined || particle.kind === "any") return children;
  const repeats = inRepeat || particle.maxOccurs > 1;
  if (particle.kind === "element") return children.set(particle.name, { element: particle, repeats });
  for (const inner of particle.particles) collect(inner, repeats, children);
  return children;
}
