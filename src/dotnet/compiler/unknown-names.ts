// What to say of a name that stands for nothing.
import { didYouMean } from "../../base/index.ts";
import type { Type } from "../types/type.ts";
import { Fault, firstMissing } from "./faults.ts";
import type { Scope } from "./scope.ts";

/** A name that is used by itself, as a value or a method. No type could stand there. */
export function unknownName(name: string, scope: Scope): Fault {
  const owners: Type[] = [];
  for (let type = scope.names.owner; type; type = type.parts.outer) owners.push(type);
  // It may well be a member of a class that is absent, or of an absent part of one.
  const absent = firstMissing([...owners, ...scope.names.staticImports()].flatMap((type) => [type, ...type.ancestors]));
  if (absent) return scope.missing(absent.name);
  const declarations = owners.flatMap((type) => type.parts.declarations ?? []);
  if (declarations.some(({ modifiers }) => modifiers.has("partial"))) return unknownQualifier(name, scope);
  const remedy = didYouMean(name, scope.variableNames()) ?? "Declare it, or correct the name.";
  return new Fault("invalid", "csharp.invalid", `Nothing named ${name} is declared here. ${remedy}`, name);
}

/** The dotted name before a member. It is taken for an absent type, but may be a misspelt variable. */
export function unknownQualifier(name: string, scope: Scope): Fault {
  const fault = scope.missing(name);
  const first = name.split(".")[0]!;
  // Most of these are really types, which any short name would be near to.
  const alike = scope.variableNames().filter((each) => each[0]!.toLowerCase() === first[0]!.toLowerCase());
  const mayBeSlip = fault.kind === "needs-code" && scope.names.find(first, []) === undefined;
  if (!mayBeSlip) return fault;
  // XLANG/s has no `using`, so what is `Math` in C# must be written in full.
  const inSystem = scope.registry.find(`System.${first}`, []);
  return fault.withHint(inSystem ? `Did you mean "${inSystem.name}"?` : didYouMean(first, alike));
}
