import type { Passing } from "../syntax/tree.ts";
import type { Container } from "../types/names.ts";
import type { Member, Type } from "../types/type.ts";

/** A compiled expression. Its code can be an operand without parentheses. */
export interface Value {
  readonly kind: "value";
  readonly type: Type;
  readonly code: string;
  /** Undefined unless it is a constant. */
  readonly constant?: unknown;
  readonly isNotNull?: boolean;
  /** The type that a `Type` or an `object` is known to stand for. */
  readonly standsFor?: Type;
}

/** An expression that takes its type from where it is used: a lambda, a method's name, `default`, `throw`, `{ 1, 2 }`. */
export interface Untyped {
  readonly kind: "untyped";
  fits(type: Type): boolean;
  as(type: Type): Value;
  /** The types that a lambda declares for its parameters. */
  readonly parameterTypes?: readonly (Type | undefined)[];
  /** What a function returns when it is given these. Undefined if it cannot take them. */
  resultFor?(parameterTypes: readonly Type[]): Type | undefined;
  /** Throws what was wrong inside it, if that is why it did not fit. */
  explain?(): void;
}

export type Operand = Value | Untyped;

/** Something to read and write. Its operands are apart, so that `a[f()] += 1` can evaluate them once. */
export interface Storage {
  readonly kind: "storage";
  readonly type: Type;
  readonly operands: readonly string[];
  read(operands: readonly string[]): Value;
  /** Gives an expression whose value is the one written. */
  write(operands: readonly string[], code: string): string;
  /** The `Ref` that holds it, if one does. */
  readonly ref?: string;
}

export interface Methods {
  readonly kind: "methods";
  readonly name: string;
  readonly owner: Type;
  readonly candidates: readonly Member[];
  readonly typeArguments: readonly Type[];
  readonly receiver?: Receiver;
}

/** `base` is a receiver whose calls are not virtual. */
export type Receiver = Value & { readonly isBase?: boolean };

export type Meaning = Operand | Storage | Methods | { readonly kind: "container"; readonly container: Container };

export interface CallArgument {
  readonly name?: string;
  readonly passing: Passing;
  /** For `out` and `ref`, a `Ref` with the type of what it holds. */
  readonly operand: Operand;
}

export function value(type: Type, code: string, isNotNull = false): Value {
  return { kind: "value", type, code, isNotNull };
}

export function byValue(operand: Operand): CallArgument {
  return { passing: "value", operand };
}

/** Storage that is one JavaScript expression of its operands. */
export function variable(
  type: Type,
  operands: readonly string[],
  place: (operands: readonly string[]) => string,
): Storage {
  return {
    kind: "storage",
    type,
    operands,
    read: (parts) => value(type, place(parts)),
    write: (parts, code) => `(${place(parts)}=${code})`,
  };
}
