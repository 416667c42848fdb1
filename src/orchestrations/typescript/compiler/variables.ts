import type { Node } from "@babel/types";
import type { SetStep, Slot } from "../blueprint.ts";
import type { Binding, Mention } from "./bindings.ts";
import type { Span } from "./source-file.ts";

/** A variable that may outlive one piece of code, or a value in the middle of an expression. */
export class Variable {
  readonly at: Node;
  readonly binding: Binding | undefined;
  /** It is declared afresh in each round of a loop. */
  readonly isInLoop: boolean;
  /** When the draft's clock declared it, and last used it. */
  readonly born: number;
  lastUse = 0;
  /** It has one only if it is saved with the instance. */
  slot: Slot | undefined;
  set: SetStep | undefined;

  constructor(at: Node, binding: Binding | undefined, isInLoop: boolean, born: number) {
    this.at = at;
    this.binding = binding;
    this.isInLoop = isInLoop;
    this.born = born;
  }
}

/** JavaScript to be. A variable in it stands for its value. */
export type Code = readonly (string | Span | Variable)[];

export interface Use {
  readonly variable: Variable;
  readonly role: Mention["role"];
}
