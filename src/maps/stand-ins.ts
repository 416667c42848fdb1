import { describeError, WaybillError } from "../base/index.ts";
import type { TypeDefinition } from "../dotnet/index.ts";
import type { ExtensionFunction, ExtensionObject } from "./xslt/index.ts";

/** By .NET class name or custom functoid id. Each loads a user's module, and gives its default export. */
export type StandIns = ReadonlyMap<string, () => Promise<unknown>>;

type Method = (...inputs: string[]) => unknown;
type Methods = Readonly<Record<string, unknown>>;

export function isTypeDefinition(exported: unknown): exported is TypeDefinition {
  const { name, members, values } = (exported ?? {}) as Partial<TypeDefinition>;
  return typeof exported === "object" && typeof name === "string" && typeof (members ?? values) === "object";
}

/** Gives what a module exports if it can stand in for `key`, and otherwise throws. */
export function asStandIn(key: string, exported: unknown): object {
  const isFunctoid = /^[\da-f-]+$/i.test(key) && /\d/.test(key);
  if (typeof exported === "function" || (!isFunctoid && typeof exported === "object" && exported !== null))
    return exported;
  throw new WaybillError("map.bad-stand-in", {
    message: `The stand-in for ${key} does not export ${isFunctoid ? "a function" : "a class or an object"} by default.`,
    hint: "Add `export default`.",
    symbol: key,
  });
}

/** A function of strings. It may give a string, a number, a boolean, or nothing for empty text. */
function extensionFunction(
  title: string,
  call: (receiver: unknown, inputs: string[]) => unknown,
  state: () => unknown,
): ExtensionFunction {
  const fail = (fault: string, cause?: unknown): never => {
    throw new WaybillError("map.stand-in-failed", {
      message: `The stand-in for ${title} ${fault}`,
      symbol: title,
      cause,
    });
  };
  const guarded = (receiver: unknown, ...inputs: string[]): unknown => {
    let result: unknown;
    try {
      result = call(receiver, inputs) ?? "";
    } catch (error) {
      fail(`threw: ${describeError(error)}`, error);
    }
    if (result instanceof Promise) result.catch(() => {});
    return ["string", "number", "boolean"].includes(typeof result)
      ? result
      : fail("must give a string, a number or a boolean, without waiting.");
  };
  return { parameters: ["string"], required: 0, variadic: true, result: "any", state, call: guarded };
}

export function functoidStandIn(id: string, exported: object): ExtensionFunction {
  return extensionFunction(
    `functoid ${id}`,
    (_, inputs) => (exported as Method)(...inputs),
    () => false,
  );
}

/** An object's methods, or a class's. Each run of a map has its own instance of a class. */
export function classStandIn(className: string, exported: object): ExtensionObject {
  const shared = (): object => exported;
  const fresh = (): object => new (exported as new () => object)();
  const hasMethod = (holder: unknown, name: string): boolean =>
    !(name in Object.prototype) && typeof (holder as Methods | undefined)?.[name] === "function";
  const receiverOf = (name: string): (() => object) | undefined =>
    hasMethod((exported as Methods).prototype, name) ? fresh : hasMethod(exported, name) ? shared : undefined;
  return {
    has: () => true,
    compile(name) {
      const [symbol, receiver] = [`${className}.${name}`, receiverOf(name)];
      const call = (self: unknown, inputs: string[]): unknown =>
        ((self as Methods)[name] as Method).apply(self, inputs);
      if (receiver) return { value: extensionFunction(symbol, call, receiver), findings: [] };
      const message = `The stand-in for ${className} has no method ${name}. Add it.`;
      return { value: undefined, findings: [{ code: "map.missing-method", kind: "needs-code", message, symbol }] };
    },
  };
}
