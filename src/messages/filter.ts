import type { Scalar } from "./context.ts";
import type { PropertyType } from "./property-keys.ts";

export type Operator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "&" | "exists";

/** Every test is false when its property is absent or only written. On a list it holds if it holds for any item. */
export interface Test {
  /** A key, as `propertyKey` spells it. */
  readonly property: string;
  readonly operator: Operator;
  /** The property's declared type or, where it has none, the constant's. */
  readonly type: PropertyType;
  /** In the form that `parseScalar` gives. Ignored by `exists`. */
  readonly value: Scalar;
}

/** An OR of groups, each an AND of tests. With no groups it matches nothing. */
export type Filter = readonly (readonly Test[])[];
