// Reads what value-writer.ts writes.
import { plainObjects } from "../../../dotnet/index.ts";
import type { HeldMessage } from "../../engine/values.ts";

export type Class = abstract new (...inputs: never[]) => object;
export type Classes = ReadonlyMap<string, Class>;
type MessageAt = (place: number, kind: string | undefined) => unknown;

/** The objects of a snapshot, each with the number of its variable if it was in a `Box`. */
export interface SavedObjects {
  readonly typescript: readonly (readonly [value: unknown, variable?: number])[];
  readonly dotnet?: unknown;
}

/** For showing a snapshot without running its author's code. Undefined if it is of another language. */
export function plainValues(saved: unknown, messages: readonly HeldMessage[]): unknown[] | undefined {
  const { typescript, dotnet } = saved as Partial<SavedObjects>;
  const reader = new ValueReader(
    (place) => messages[place],
    () => new Map(),
    dotnet === undefined ? [] : plainObjects(dotnet),
  );
  return typescript?.map(([value]) => reader.read(value));
}

export class ValueReader {
  readonly #objects: unknown[] = [];
  readonly #messageAt: MessageAt;
  readonly #classes: () => Classes;
  readonly #dotNet: readonly unknown[];

  constructor(messageAt: MessageAt, classes: () => Classes, dotNet: readonly unknown[]) {
    this.#dotNet = dotNet;
    this.#messageAt = messageAt;
    this.#classes = classes;
  }

  read(saved: unknown): unknown {
    if (!Array.isArray(saved)) return saved;
    const [tag, first, ...rest] = saved as [string, never, ...never[]];
    const known = <T>(object: T): T => (this.#objects.push(object), object);
    const frozenIfSo = (object: object): object => (first ? Object.freeze(object) : object);
    switch (tag) {
      case "undefined":
        return undefined;
      case "number":
        return Number(first);
      case "bigint":
        return BigInt(first);
      case "same":
        return this.#objects[first];
      case "dotnet":
        return known(this.#dotNet[first]);
      case "message":
        return known(this.#messageAt(first, rest[0] ?? undefined));
      case "object":
      case "dictionary":
        return frozenIfSo(this.#fill(known(tag === "object" ? {} : (Object.create(null) as object)), rest));
      case "sparse":
        return this.#fill(known(Object.assign([], { length: first })), rest);
      case "array": {
        const list = known<unknown[]>([]);
        for (const item of rest) list.push(this.read(item));
        return frozenIfSo(list);
      }
      case "buffer":
        return known(Buffer.from(first, "base64"));
      case "bytes":
        return known(new Uint8Array(Buffer.from(first, "base64")));
      case "date":
        return known(new Date(this.read(first) as number));
      case "url":
        return known(new URL(first));
      case "regexp":
        return known(Object.assign(new RegExp(first, rest[0]), { lastIndex: rest[1] }));
      case "set": {
        const set = known(new Set());
        for (const item of saved.slice(1)) set.add(this.read(item));
        return set;
      }
      case "map": {
        const map = known(new Map());
        for (let at = 1; at < saved.length; at += 2) map.set(this.read(saved[at]), this.read(saved[at + 1]));
        return map;
      }
      case "error": {
        const error = known(Reflect.construct(Error, [], this.#classes().get(first) ?? Error) as Error);
        return this.#fill(this.#fill(error, rest[0]!, false), rest[1]!);
      }
      default:
        return known(first);
    }
  }

  /** A plain assignment to `__proto__` would let a message choose the object's prototype. */
  #fill(object: object, members: readonly string[], enumerable = true): object {
    for (let at = 0; at < members.length; at += 2) {
      const value = this.read(members[at + 1]);
      Object.defineProperty(object, members[at]!, { value, enumerable, writable: true, configurable: true });
    }
    return object;
  }
}
