// What code asks about its own assembly: its resources, and the method that is running.
import { DotNetException } from "../runtime/exceptions.ts";
import { MemoryStream } from "../runtime/streams.ts";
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

const getStream = bound(({ registry }) => {
  const files = registry.sources.embeddedFiles();
  return (_: unknown, name: string) => (files.has(name) ? new MemoryStream(new Uint8Array(files.get(name)!)) : null);
});

/** The compiler puts this in place of a call of `MethodBase.GetCurrentMethod`. */
export interface CurrentMethod {
  readonly name: string;
  readonly owner: Type | undefined;
}

const blank = (): object => ({ format: () => "" });

export const resourceTypes: readonly TypeDefinition[] = [
  {
    name: "System.Reflection.Assembly",
    members: {
      ...overloads(["static Assembly GetExecutingAssembly()", "static Assembly GetAssembly(Type! type)"], () => ({})),
      "System.IO.Stream GetManifestResourceStream(string! name)": getStream,
    },
  },
  // There are no frames to show. What asks for a frame's method stays a finding, as no answer would be right.
  {
    name: "System.Diagnostics.StackTrace",
    members: {
      ...optional("new", [], ["bool fNeedFileInfo"], blank),
      "StackFrame GetFrame(int index)": blank,
    },
  },
  {
    name: "System.Diagnostics.StackFrame",
    members: { "string GetFileName()": () => null, "int GetFileLineNumber()": () => 0 },
  },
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
