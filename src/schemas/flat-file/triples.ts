import { pooledIntegers } from "../../base/index.ts";

/** A growing list of entries of three integers. An index is that of an entry's first number. */
export class Triples {
  numbers = pooledIntegers(3 * 256);
  length = 0;

  push(first: number, second: number, third: number): void {
    const { length } = this;
    if (length === this.numbers.length) this.#grow();
    const { numbers } = this;
    numbers[length] = first;
    numbers[length + 1] = second;
    numbers[length + 2] = third;
    this.length = length + 3;
  }

  dropBefore(index: number): void {
    if (index < this.length) this.numbers.copyWithin(0, index, this.length);
    this.length -= index;
  }

  #grow(): void {
    const numbers = pooledIntegers(4 * this.numbers.length);
    numbers.set(this.numbers);
    this.numbers = numbers;
  }
}
