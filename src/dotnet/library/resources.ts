// What code asks about its own assembly: its resources, and the method that is running.
import { DotNetException } from "../runtime/exceptions.ts";
import { bound, type TypeDefinition } from "../types/definition.ts";
import type { Type } from "../types/type.ts";
import { nothing, optional, overloads } from "./members.ts";

const getString = bound(({ registry }) => {
  // They are read now, so that they are deployed with the code.
  const files = [...registry.sources.resources()];
  return ({ baseName }: { baseName: string }, name: string) => {
    const steps = baseName.toLowerCase().split(".").reverse();
    const shared = ([path]: (typeof files)[number]): number =>
      [...path.toLowerCase().split(/[./]/).slice(0, -1).reverse(), ""].findIndex((step, at) => step !== steps[at]);
    const [best] = files.filter((file) => shared(file) > 0).sort((a, b) => shared(b) - shared(a));
    if (best) return best[1].get(name) ?? null;
    const message = `The application has no .resx file for the resources ${baseName}.`;
    throw new DotNetException("System.Resources.MissingManifestResourceException", message);
  };
});

/** The compiler puts this in place of a call of `MethodBase.GetCurrentMethod`. */
export interface CurrentMethod {
  readonly name: string;
  readonly owner: Type | undefined;
}

export const resourceTypes: readonly TypeDefinition[] = [
  { name: "System.Reflection.Assembly", members: { "static Assembly GetExecutingAssembly()": () => ({}) } },
  { name: "System.Type", members: { "Assembly Assembly": () => ({}) } },
  {
    name: "System.Reflection.MethodBase",
    members: {
      "static MethodBase GetCurrentMethod()": nothing,
      "string Name": (self: CurrentMethod) => self.name,
      ...overloads(["Type DeclaringType", "Type ReflectedType"], (self: CurrentMethod) => self.owner ?? null),
    },
  },
  { name: "System.Reflection.MethodInfo", supertypes: ["MethodBase"] },
  {
    name: "System.Resources.ResourceManager",
    members: {
      "new(string! baseName, Assembly assembly)": (baseName: string) => ({ baseName }),
      "new(Type! resourceSource)": ({ name }: Type) => ({ baseName: name }),
      ...optional("string GetString", ["string! name"], ["CultureInfo culture"], getString),
    },
  },
  { name: "System.IntPtr", kind: "struct", zero: 0, members: { "static IntPtr Zero": () => 0 } },
];
