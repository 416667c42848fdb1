import { xsdNamespace } from "../../xml/index.ts";
import { anyType } from "../built-in-types.ts";
import { textTypeOf, type ComplexType, type Element, type Particle, type SimpleType, type Type } from "../model.ts";
import { isPlainValue, objectPropertiesOf, textKey, valueKindOf } from "../object-shape.ts";
import { Declarations, objectType, operand, unionOf, type Member } from "./declarations.ts";

/** A TypeScript module with a type for each root, and for every record inside them. */
export function typesFromXsd(roots: readonly Element[]): string {
  const declarations = new Declarations();

  function typeOf(type: Type, anonymousName: string): string {
    if (type === anyType) return "unknown";
    if (isPlainValue(type)) return valueType(textTypeOf(type)!);
    return declarations.declare(type, type.name?.name ?? anonymousName, (name) =>
      recordType(type as ComplexType, name),
    );
  }

  function recordType(type: ComplexType, owner: string): string {
    const members = objectPropertiesOf(type).map(({ key, node, optional, array }): Member => {
      const global = node.kind === "element" && node.ref !== undefined;
      const own = typeOf(node.type, global ? node.name : `${owner} ${node.name}`);
      const item = node.kind === "element" && node.nillable ? `${own} | null` : own;
      return { key, optional, type: array ? `${operand(item)}[]` : item };
    });
    if (type.text) members.push({ key: textKey, optional: false, type: valueType(type.text) });
    else if (type.mixed) members.push({ key: textKey, optional: true, type: "string" });
    return objectType(members, type.anyAttribute || hasWildcard(type.content) ? "unknown" : undefined);
  }

  function valueType(type: SimpleType): string {
    const kind = valueKindOf(type);
    const { enumeration } = type.facets;
    if (enumeration === undefined || kind !== "string") return kind;
    const literals = (): string => unionOf(enumeration.map((value) => JSON.stringify(value)));
    return type.name && type.name.namespace !== xsdNamespace
      ? declarations.declare(type, type.name.name, literals)
      : literals();
  }

  for (const root of roots) {
    const { type, name } = root;
    if (type.name === undefined && !isPlainValue(type)) typeOf(type, name);
    else declarations.declare(root, name, () => typeOf(type, name));
  }
  return declarations.module();
}

function hasWildcard(particle: Particle | undefined): boolean {
  return (
    particle !== undefined &&
    particle.kind !== "element" &&
    (particle.kind === "any" || particle.particles.some(hasWildcard))
  );
}
