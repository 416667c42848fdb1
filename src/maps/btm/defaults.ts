import { elementsIn, type Attribute, type Element, type Type } from "../../schemas/index.ts";
import type { MapOptions } from "./map-file.ts";
import type { SchemaNode } from "./schema-node.ts";

/** Finds the default and fixed values of a target schema that a map writes without being linked to them. */
export class Defaults {
  readonly #mode: MapOptions["defaults"];
  readonly #typesWithValues = new Map<Type, boolean>();
  readonly #nodesWithValues = new Map<SchemaNode, boolean>();

  constructor(mode: MapOptions["defaults"]) {
    this.#mode = mode;
  }

  valueOf(node: SchemaNode): string | undefined {
    return this.#considers(node) ? presetOf(node.declaration) : undefined;
  }

  /** Whether the node, or one inside it, has such a value. A recursive type is entered once. */
  within(node: SchemaNode): boolean {
    if (!this.#considers(node)) return false;
    if (presetOf(node.declaration) !== undefined) return true;
    const { type } = node.declaration;
    if (node.lineage.some((outer) => outer !== node && outer.declaration.type === type)) return false;
    const found =
      this.#nodesWithValues.get(node) ??
      (this.#mayHoldValue(type) && node.children.some((child) => this.within(child)));
    this.#nodesWithValues.set(node, found);
    return found;
  }

  #considers(node: SchemaNode): boolean {
    return !node.isAlternative && (this.#mode === "all" || (this.#mode === "required" && !node.optional));
  }

  /** Looks at types rather than nodes, because a large schema has far fewer of them. */
  #mayHoldValue(type: Type): boolean {
    const known = this.#typesWithValues.get(type);
    if (known !== undefined) return known;
    const reachable = new Set([type]);
    for (const each of reachable) {
      if (each.kind === "simple" || this.#typesWithValues.get(each) === false) continue;
      for (const child of [...each.attributes, ...elementsIn(each.content)]) {
        if (presetOf(child) !== undefined) {
          this.#typesWithValues.set(type, true);
          return true;
        }
        reachable.add(child.type);
      }
    }
    for (const each of reachable) this.#typesWithValues.set(each, false);
    return false;
  }
}

function presetOf(declaration: Element | Attribute): string | undefined {
  return (declaration.fixed ?? declaration.default) || undefined;
}
