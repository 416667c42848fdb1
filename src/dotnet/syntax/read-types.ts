import type { Concrete } from "./concrete.ts";
import { namedType, type TypeSyntax } from "./tree.ts";

export function readType(node: Concrete): TypeSyntax {
  const { at } = node;
  switch (node.type) {
    case "predefined_type":
    case "implicit_type":
      return namedType(node.text, at);
    case "identifier":
    case "generic_name":
      return { kind: "named", at, ...readSimpleName(node) };
    case "qualified_name":
      return { kind: "named", at, qualifier: readType(node.get("qualifier")), ...readSimpleName(node.get("name")) };
    case "alias_qualified_name":
      return { kind: "named", at, qualifier: readType(node.get("alias")), ...readSimpleName(node.get("name")) };
    case "nullable_type":
      return { kind: "nullable", at, element: readType(node.get("type")) };
    case "array_type": {
      // In `int[][,]` the first pair of brackets is the outer array.
      const { element, ranks } = splitArrayType(node);
      return ranks.reduceRight<TypeSyntax>(
        (inner, rank) => ({ kind: "array", at, element: inner, rank: rank.all(",").length + 1 }),
        readType(element),
      );
    }
    default:
      return node.unsupported();
  }
}

/** The type of a variable, or nothing for `var`. */
export function readDeclaredType(node: Concrete): TypeSyntax | undefined {
  return node.text === "var" ? undefined : readType(node);
}

export function splitArrayType(node: Concrete): { element: Concrete; ranks: Concrete[] } {
  if (node.type !== "array_type") return { element: node, ranks: [] };
  const { element, ranks } = splitArrayType(node.get("type"));
  return { element, ranks: [...ranks, node.get("rank")] };
}

export function readSimpleName(node: Concrete): { name: string; typeArguments: TypeSyntax[] } {
  if (node.type !== "generic_name") return { name: node.name, typeArguments: [] };
  return { name: node.named[0]!.name, typeArguments: node.child("type_argument_list")!.named.map(readType) };
}
