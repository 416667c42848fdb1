import type { Env } from "../../model.ts";
import type { Frame, Slot } from "../blueprint.ts";

/** An object or null in a variable. To the engine null is no value, and a fault in saving must name the variable. */
export class Box {
  readonly value: unknown;
  readonly variable: number;

  constructor(value: unknown, variable: number) {
    this.value = value;
    this.variable = variable;
  }
}

/** The variables of an orchestration begin at an offset, as one that is called shares its caller's instance. */
export class OffsetFrame implements Frame {
  readonly #values: unknown[];
  readonly #offset: number;

  constructor({ values }: Env, offset: number) {
    this.#values = values;
    this.#offset = offset;
  }

  get(slot: Slot): unknown {
    const held = this.#values[this.#offset + slot];
    return held instanceof Box ? held.value : (held ?? undefined);
  }

  set(slot: Slot, value: unknown): void {
    const variable = this.#offset + slot;
    const needsBox = typeof value === "object" || typeof value === "function" || typeof value === "symbol";
    this.#values[variable] = needsBox ? new Box(value, variable) : value;
  }
}
