import type { Type } from "../types/type.ts";
import { DotNetException, overflow } from "./exceptions.ts";
import { zeroOf } from "./objects.ts";

export function inRange(index: number, length: number): number {
  if (index >= 0 && index < length) return index;
  throw new DotNetException("System.IndexOutOfRangeException", "Index was outside the bounds of the array.");
}

export function longToIndex(index: bigint): number {
  return Number(index);
}

export function newArray(element: Type): (length: number) => ArrayLike<unknown> {
  const zero = zeroOf(element);
  return (length) => {
    if (length < 0) throw overflow();
    // oxlint-disable-next-line unicorn/no-new-array -- many times faster than Array.from
    return element.keyword === "byte" ? new Uint8Array(length) : new Array(length).fill(zero);
  };
}

/** An array of more than one dimension. */
export class Grid {
  readonly lengths: readonly number[];
  readonly items: unknown[];

  constructor(lengths: readonly number[], make: (length: number) => unknown[]) {
    this.lengths = lengths;
    this.items = make(lengths.reduce((product, length) => product * length));
  }

  get length(): number {
    return this.items.length;
  }

  offset(indexes: readonly number[]): number {
    return this.lengths.reduce(
      (offset, length, dimension) => offset * length + inRange(indexes[dimension]!, length),
      0,
    );
  }

  [Symbol.iterator](): Iterator<unknown> {
    return this.items.values();
  }
}
