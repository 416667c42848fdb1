// JavaScript values as JSON. Every array in it is [tag, …], and an object that comes twice is saved once.
import { withArticle } from "../../../base/index.ts";
import type { HeldMessage } from "../../engine/values.ts";
import { FlowError } from "../flow-error.ts";
import { MessageValue } from "./message.ts";
import type { Class, Classes } from "./value-reader.ts";

type Saved = string | number | boolean | null | Saved[];

const builtInErrors = [Error, TypeError, RangeError, SyntaxError, ReferenceError, URIError, AggregateError, FlowError];

/** The classes that a saved error can be restored as. */
export function errorClasses(others: readonly unknown[]): Classes {
  const own = others.filter((each): each is Class => typeof each === "function" && each.prototype instanceof Error);
  return new Map([...own, ...builtInErrors].map((each) => [each.name, each]));
}

/** Nothing outside a class can read or restore them, and only its source shows them. */
function hasPrivateMembers(type: unknown): boolean {
  return (
    typeof type === "function" && (/\bthis\.#/.test(String(type)) || hasPrivateMembers(Object.getPrototypeOf(type)))
  );
}

/** Something that is not data, and the keys that lead to it. */
export class NotData extends Error {
  readonly path: string[] = [];
}

export class ValueWriter {
  /** The .NET objects that it has met, which are saved together by their own library. */
  readonly dotNet: object[] = [];
  readonly #isDotNet: (value: object) => boolean;
  readonly #ids = new Map<object, number>();
  readonly #placeOf: (message: HeldMessage) => number;
  readonly #classes: () => Classes;
  #errorsAround = 0;

  constructor(placeOf: (message: HeldMessage) => number, classes: () => Classes, isDotNet: (value: object) => boolean) {
    this.#isDotNet = isDotNet;
    this.#placeOf = placeOf;
    this.#classes = classes;
  }

  write(value: unknown): Saved {
    if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
    if (typeof value === "number")
      return Object.is(value, -0) ? ["number", "-0"] : Number.isFinite(value) ? value : ["number", String(value)];
    if (value === undefined) return ["undefined"];
    if (typeof value === "bigint") return ["bigint", String(value)];
    if (typeof value !== "object") return this.#refuse(withArticle(typeof value));
    const id = this.#ids.get(value);
    if (id !== undefined) return ["same", id];
    this.#ids.set(value, this.#ids.size);
    return this.#object(value);
  }

  #object(value: object): Saved {
    if (this.#isDotNet(value)) return ["dotnet", this.dotNet.push(value) - 1];
    if (value instanceof MessageValue) {
      const { held, kind } = MessageValue.contentsOf(value);
      return ["message", this.#placeOf(held), kind?.name ?? null];
    }
    if (value instanceof Error) return this.#error(value);
    const prototype: unknown = Object.getPrototypeOf(value);
    const isFrozen = Object.isFrozen(value);
    if (prototype === Object.prototype || prototype === null)
      return [prototype ? "object" : "dictionary", isFrozen, ...this.#members(value, Reflect.ownKeys(value))];
    if (prototype === Array.prototype) {
      const list = value as unknown[];
      const keys = Object.keys(list);
      const isPlain =
        keys.length === list.length && keys.at(-1) === (list.length > 0 ? `${list.length - 1}` : undefined);
      if (!isPlain) return ["sparse", list.length, ...this.#members(list, keys)];
      return ["array", isFrozen, ...list.map((item, place) => this.#at(place, item))];
    }
    if (prototype === Uint8Array.prototype || prototype === Buffer.prototype)
      return [Buffer.isBuffer(value) ? "buffer" : "bytes", Buffer.from(value as Uint8Array).toString("base64")];
    const name = (value.constructor as Class | undefined)?.name ?? "object";
    if (Object.keys(value).length === 0) {
      if (prototype === Date.prototype) return ["date", this.write((value as Date).getTime())];
      if (prototype === URL.prototype) return ["url", (value as URL).href];
      if (prototype === Set.prototype) return ["set", ...[...(value as Set<unknown>)].map((item) => this.write(item))];
      if (prototype === Map.prototype)
        return ["map", ...[...(value as Map<unknown, unknown>)].flat().map((item) => this.write(item))];
      if (value instanceof RegExp) return ["regexp", value.source, value.flags, value.lastIndex];
    }
    return ["other", this.#refuse(withArticle(name))];
  }

  #members(value: object, keys: readonly (string | symbol)[]): Saved[] {
    return keys.flatMap((key) => {
      const descriptor = Object.getOwnPropertyDescriptor(value, key)!;
      const isPlain = typeof key === "string" && "value" in descriptor && descriptor.enumerable;
      if (isPlain || value instanceof Error) return [String(key), this.#at(String(key), Reflect.get(value, key))];
      return [String(key), this.#refuse(`an object whose ${String(key)} is a getter, or is hidden`)];
    });
  }

  #at(key: string | number, value: unknown): Saved {
    try {
      return this.write(value);
    } catch (error) {
      if (error instanceof NotData) error.path.unshift(typeof key === "number" ? `[${key}]` : `.${key}`);
      throw error;
    }
  }

  #error(error: Error): Saved {
    let prototype = Object.getPrototypeOf(error) as { constructor: Class };
    while (this.#classes().get(prototype.constructor.name)?.prototype !== prototype)
      prototype = Object.getPrototypeOf(prototype) as typeof prototype;
    if (!(error instanceof FlowError) && hasPrivateMembers(prototype.constructor))
      throw new NotData(`${withArticle(prototype.constructor.name)} with #private members`);
    this.#errorsAround++;
    const hidden = Object.getOwnPropertyNames(error).filter((key) => !Object.keys(error).includes(key));
    const names = [...new Set(["name", "message", ...hidden])].filter((key) => !Object.keys(error).includes(key));
    const saved = [
      names.flatMap((key) => [key, this.write(Reflect.get(error, key))]),
      this.#members(error, Object.keys(error)),
    ];
    this.#errorsAround--;
    return ["error", error instanceof FlowError ? FlowError.name : prototype.constructor.name, ...saved];
  }

  /** A library's error often holds its socket, and that must not keep a handler from waiting. */
  #refuse(what: string): Saved {
    if (this.#errorsAround === 0) throw new NotData(what);
    return `[not saved: ${what}]`;
  }
}
