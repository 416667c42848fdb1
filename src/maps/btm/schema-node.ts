import {
  anyType,
  type Attribute,
  type Components,
  type Element,
  type Group,
  type Particle,
  type Type,
} from "../../schemas/index.ts";

/** What the groups between an element and its parent add to it. */
interface Grouping {
  /** As a link's path names them, such as `<Sequence>2`. */
  readonly steps: readonly string[];
  readonly optional: boolean;
  readonly repeating: Group | undefined;
}

const ungrouped: Grouping = { steps: [], optional: false, repeating: undefined };
const groupSteps = { sequence: "<Sequence>", choice: "<Choice>", all: "<All>" };

/** An element or attribute at one place in a schema's tree. Children are made on demand, as types may be recursive. */
export class SchemaNode {
  readonly declaration: Element | Attribute;
  readonly parent: SchemaNode | undefined;
  readonly grouping: Grouping;
  /** The nodes from the root down to this one. */
  readonly lineage: readonly SchemaNode[];
  /** It is there only in a derived type or as a substitute. */
  readonly isAlternative: boolean;
  readonly #components: Components;
  #children: SchemaNode[] | undefined;

  constructor(
    declaration: Element | Attribute,
    components: Components,
    parent?: SchemaNode,
    grouping = ungrouped,
    isAlternative = false,
  ) {
    this.declaration = declaration;
    this.parent = parent;
    this.grouping = grouping;
    this.isAlternative = isAlternative;
    this.lineage = [...(parent?.lineage ?? []), this];
    this.#components = components;
  }

  get name(): string {
    return this.declaration.name;
  }

  get isAttribute(): boolean {
    return this.declaration.kind === "attribute";
  }

  get isRecord(): boolean {
    return this.declaration.type.kind === "complex" && this.declaration.type !== anyType;
  }

  get nillable(): boolean {
    return this.declaration.kind === "element" && this.declaration.nillable;
  }

  get repeats(): boolean {
    const { declaration, grouping } = this;
    return declaration.kind === "element" && (declaration.maxOccurs > 1 || grouping.repeating !== undefined);
  }

  get optional(): boolean {
    const { declaration, grouping } = this;
    return declaration.kind === "attribute" ? !declaration.required : declaration.minOccurs === 0 || grouping.optional;
  }

  /** For people, such as `/Order/Line/@Code`. */
  get path(): string {
    return this.lineage.map((node) => `/${node.isAttribute ? "@" : ""}${node.name}`).join("");
  }

  /** True of the node itself too. */
  contains(other: SchemaNode): boolean {
    return other.lineage[this.lineage.length - 1] === this;
  }

  /** Attributes, then elements, each in schema order. Those of derived types follow the type's own. */
  get children(): readonly SchemaNode[] {
    if (this.#children) return this.#children;
    const found = new Map<Element | Attribute, SchemaNode>();
    const add = (declaration: Element | Attribute, grouping: Grouping, isAlternative: boolean): void => {
      if (found.has(declaration)) return;
      found.set(declaration, new SchemaNode(declaration, this.#components, this, grouping, isAlternative));
    };
    const { type } = this.declaration;
    const types = type.kind === "complex" ? [type, ...(type.name ? this.#components.derivedTypes(type) : [])] : [];
    for (const each of types) for (const attribute of each.attributes) add(attribute, ungrouped, each !== type);
    for (const each of types) {
      for (const [element, grouping] of elementsOf(topGroupsOf(each), ungrouped)) {
        add(element, grouping, each !== type);
        for (const substitute of element.ref ? this.#components.substitutes(element.ref) : []) {
          add({ ...substitute, minOccurs: 0, maxOccurs: element.maxOccurs }, grouping, true);
        }
      }
    }
    return (this.#children = [...found.values()]);
  }
}

/** The Mapper shows the group of each type in a line of extensions side by side. */
function topGroupsOf(type: Type | undefined): Particle[] {
  if (type?.kind !== "complex" || type.content === undefined) return [];
  const inherited = type.derivation === "extension" && type.base?.kind === "complex" ? type.base.content : undefined;
  if (inherited === undefined) return [type.content];
  return [...topGroupsOf(type.base), ...(inherited === type.content ? [] : type.content.particles.slice(1))];
}

function elementsOf(particles: readonly Particle[], outer: Grouping): [Element, Grouping][] {
  const seen = { sequence: 0, choice: 0, all: 0 };
  return particles.flatMap((particle): [Element, Grouping][] => {
    if (particle.kind === "any") return [];
    if (particle.kind === "element") return [[particle, outer]];
    return elementsOf(particle.particles, {
      steps: [...outer.steps, `${groupSteps[particle.kind]}${++seen[particle.kind]}`],
      optional: outer.optional || particle.minOccurs === 0,
      repeating: outer.repeating ?? (particle.maxOccurs > 1 ? particle : undefined),
    });
  });
}

const stepPattern = /\/(@?)\*\[local-name\(\)='([^']*)'([^\]]*)\]/g;

/**
 * The node that a link's path names. Steps in angle brackets are groups and types, which no document shows. As in
 * BizTalk, a link outlives small changes to its schema: a record that is gone is passed over, and an element may have
 * become an attribute.
 */
export function findNode(root: SchemaNode, path: string): SchemaNode | undefined {
  let reached: SchemaNode | undefined;
  let found: SchemaNode | undefined;
  let groups: string[] = [];
  for (const [, at, name = "", tests = ""] of path.matchAll(stepPattern)) {
    const position = Number(/position\(\)='?(\d+)/.exec(tests)?.[1] ?? 1);
    if (name.startsWith("<")) {
      if (Object.values(groupSteps).includes(name)) groups.push(`${name}${position}`);
      continue;
    }
    const namespace = /namespace-uri\(\)='([^']*)'/.exec(tests)?.[1];
    let named = (reached?.children ?? [root]).filter((child) => child.name === name);
    named = narrowed(named, (child) => child.isAttribute === (at === "@"));
    named = narrowed(named, (child) => child.declaration.namespace === namespace);
    named = narrowed(named, (child) => child.grouping.steps.join().endsWith(groups.join()));
    found = named[position - 1] ?? named[0];
    reached = found ?? reached;
    groups = [];
  }
  return found;
}

function narrowed(nodes: SchemaNode[], test: (node: SchemaNode) => boolean): SchemaNode[] {
  return nodes.some(test) ? nodes.filter(test) : nodes;
}

/** A link's path as people write it. */
export function plainPath(path: string): string {
  const steps = [...path.matchAll(stepPattern)].filter(([, , name]) => !name!.startsWith("<"));
  return steps.length === 0 ? path : steps.map(([, at, name]) => `/${at}${name}`).join("");
}
