// Helpers for writing many similar members at once.
import { unsupported } from "../compiler/faults.ts";
import { bound, type Members } from "../types/definition.ts";

type Body = Members[string];

/** One implementation for several signatures. */
export function overloads(signatures: readonly string[], body: Body): Members {
  return Object.fromEntries(signatures.map((signature) => [signature, body]));
}

/** A member whose later parameters may be left out: `optional("int F", ["int"], ["bool"], …)` is `F(int)` and `F(int, bool)`. */
export function optional(head: string, required: readonly string[], rest: readonly string[], body: Body): Members {
  const lists = [required, ...rest.map((_, index) => [...required, ...rest.slice(0, index + 1)])];
  return overloads(
    lists.map((list) => `${head}(${list.join(", ")})`),
    body,
  );
}

export function each<T>(items: Iterable<T>, members: (item: T) => Members): Members {
  return Object.assign({}, ...Array.from(items, members));
}

/** Properties that are fields of the JavaScript object, under the same names. */
export function fields(type: string, names: string, check: (self: object) => void = () => {}): Members {
  return each(names.split(" "), (name) => ({
    [`${type} ${name}`]: (self: Record<string, unknown>) => self[name],
    [`set ${type} ${name}`]: (self: Record<string, unknown>, value: unknown) => {
      check(self);
      self[name] = value;
    },
  }));
}

interface Ordered {
  compareTo(other: Ordered): number;
}

/** The comparisons of a struct whose JavaScript class has `compareTo`. */
export function comparisons(type: string): Members {
  const pair = `(${type}, ${type})`;
  const equal = (a: Ordered, b: Ordered): boolean => a.compareTo(b) === 0;
  return {
    ...overloads([`static bool operator ==${pair}`, `static bool Equals${pair}`, `bool Equals(${type})`], equal),
    ...overloads([`static int Compare${pair}`, `int CompareTo(${type})`], (a: Ordered, b: Ordered) => a.compareTo(b)),
    [`static bool operator !=${pair}`]: (a: Ordered, b: Ordered) => !equal(a, b),
    [`static bool operator <${pair}`]: (a: Ordered, b: Ordered) => a.compareTo(b) < 0,
    [`static bool operator <=${pair}`]: (a: Ordered, b: Ordered) => a.compareTo(b) <= 0,
    [`static bool operator >${pair}`]: (a: Ordered, b: Ordered) => a.compareTo(b) > 0,
    [`static bool operator >=${pair}`]: (a: Ordered, b: Ordered) => a.compareTo(b) >= 0,
  };
}

export function valueInterfaces(type: string): string[] {
  return ["IComparable", `IComparable<${type}>`, `IEquatable<${type}>`, "IFormattable", "IConvertible", "ValueType"];
}

/** A member that is refused by name wherever code reaches it. */
export function refused(symbol: string, remedy?: string): Body {
  return bound(() => {
    throw unsupported(symbol, remedy);
  });
}

export function nothing(): void {}
