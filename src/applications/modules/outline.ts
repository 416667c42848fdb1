import { assert } from "../../base/index.ts";

/** What a module exports, as data that can leave its thread: its names and plain values, and none of its code. */
export type Outline =
  | { readonly kind: "value"; readonly value: unknown }
  | { readonly kind: "array" | "object" | "function"; readonly members: ReadonlyMap<string, Outline> };

// Enough for a class's methods, and for a type definition's members.
const deepest = 3;
const builtInHolders: readonly unknown[] = [null, Object.prototype, Function.prototype, Array.prototype];
const ofEveryFunction = ["name", "length", "arguments", "caller"];

export function outlineOf(value: unknown, depth = 0): Outline {
  if (Object(value) !== value) return { kind: "value", value: typeof value === "symbol" ? undefined : value };
  const kind = typeof value === "function" ? "function" : Array.isArray(value) ? "array" : "object";
  const members = new Map<string, Outline>();
  for (
    let holder = value;
    depth < deepest && !builtInHolders.includes(holder);
    holder = Object.getPrototypeOf(holder)
  ) {
    for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      const isOwnBusiness = name === "constructor" || (kind === "function" && ofEveryFunction.includes(name));
      if (!isOwnBusiness && !members.has(name)) members.set(name, outlineOf(descriptor.value, depth + 1));
    }
  }
  return { kind, members };
}

/** A look-alike that a compiler can link against, and that nothing may call. */
export function lookAlike(outline: Outline): unknown {
  if (outline.kind === "value") return outline.value;
  function inert(): void {
    assert(false, "a stand-in was called outside a worker");
  }
  const members = [...outline.members].map(([name, member]) => [name, lookAlike(member)]);
  return Object.assign({ function: inert, array: [], object: {} }[outline.kind], Object.fromEntries(members));
}
