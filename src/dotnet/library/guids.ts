import { randomInt, randomUUID } from "node:crypto";
import { badArgument, badFormat, outOfRange, tryInto } from "../runtime/exceptions.ts";
import type { Ref, TypeDefinition } from "../types/definition.ts";
import { comparisons, optional, overloads, valueInterfaces } from "./members.ts";

// In a Guid's bytes, the first three groups are little-endian.
const byteOrder = [3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15];

export class Guid {
  static readonly empty = new Guid("0".repeat(32));
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  static tryParse(text: string | null): Guid | undefined {
    const bare =
      text
        ?.trim()
        .toLowerCase()
        .replace(/^\{(.{36})\}$|^\((.{36})\)$/, "$1$2") ?? "";
    return /^[\da-f]{8}(-?)([\da-f]{4}\1){3}[\da-f]{12}$/.test(bare) ? new Guid(bare.replaceAll("-", "")) : undefined;
  }

  format(format: string | null): string {
    const dashed = this.digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    const text = { d: dashed, n: this.digits, b: `{${dashed}}`, p: `(${dashed})` }[format?.toLowerCase() || "d"];
    if (typeof text !== "string")
      throw badFormat('Format String can be only "D", "d", "N", "n", "P", "p", "B" or "b".');
    return text;
  }

  compareTo(other: Guid): number {
    return Number(this.digits > other.digits) - Number(this.digits < other.digits);
  }

  key(): string {
    return this.digits;
  }
}

const largest = 2 ** 31 - 1;

/** Knuth's subtractive generator, as .NET has it, so that a seed gives the same numbers. */
class Random {
  private readonly state = new Int32Array(56);
  private next = 0;
  private nextOther = 21;

  constructor(seed: number = randomInt(largest)) {
    const { state } = this;
    let previous = (state[55] = 161_803_398 - Math.min(Math.abs(seed), largest));
    let current = 1;
    for (let step = 1; step < 55; step++) {
      state[(21 * step) % 55] = current;
      [previous, current] = [current, positive(previous - current)];
    }
    for (let round = 0; round < 4; round++) {
      for (let index = 1; index < 56; index++) state[index] = positive(state[index]! - state[1 + ((index + 30) % 55)]!);
    }
  }

  sample(): number {
    this.next = (this.next % 55) + 1;
    this.nextOther = (this.nextOther % 55) + 1;
    const difference = (this.state[this.next]! - this.state[this.nextOther]!) | 0;
    return (this.state[this.next] = positive(difference === largest ? difference - 1 : difference));
  }

  fraction(): number {
    return this.sample() * (1 / largest);
  }

  between(least: number, bound: number): number {
    if (least > bound) throw outOfRange("minValue", "'minValue' cannot be greater than maxValue.");
    return least + Math.floor(this.fraction() * (bound - least));
  }
}

function positive(value: number): number {
  return (value | 0) < 0 ? (value | 0) + largest : value | 0;
}

export const newGuid = (): Guid => new Guid(randomUUID().replaceAll("-", ""));

export const guidTypes: readonly TypeDefinition[] = [
  {
    name: "System.Guid",
    kind: "struct",
    class: Guid,
    zero: Guid.empty,
    unsupportedIn: (parameter, text) =>
      parameter === "format" && /^x$/i.test(String(text)) ? "the Guid format X" : undefined,
    supertypes: valueInterfaces("Guid"),
    members: {
      ...comparisons("Guid"),
      "static Guid Empty": () => Guid.empty,
      "static Guid NewGuid()": newGuid,
      ...overloads(["new(string! g)", "static Guid Parse(string! input)"], (text: string) => {
        const guid = Guid.tryParse(text);
        if (!guid)
          throw badFormat("Guid should contain 32 digits with 4 dashes (xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx).");
        return guid;
      }),
      "static bool TryParse(string, out Guid)": (text: string | null, result: Ref<Guid>) =>
        tryInto(result, Guid.empty, Guid.tryParse(text)),
      "new(byte[]! b)": (bytes: Uint8Array) => {
        if (bytes.length !== 16) throw badArgument("Byte array for GUID must be exactly 16 bytes long.");
        return new Guid(Buffer.from(byteOrder.map((index) => bytes[index]!)).toString("hex"));
      },
      "byte[] ToByteArray()": ({ digits }: Guid) =>
        Uint8Array.from(byteOrder, (index) => parseInt(digits.slice(2 * index, 2 * index + 2), 16)),
      ...optional("string ToString", [], ["string format", "IFormatProvider provider"], (self: Guid, format = null) =>
        self.format(format),
      ),
    },
  },
  {
    name: "System.Random",
    class: Random,
    members: {
      ...optional("new", [], ["int Seed"], (seed?: number) => new Random(seed)),
      "int Next()": (self: Random) => self.sample(),
      "int Next(int maxValue)": (self: Random, bound: number) => self.between(0, bound),
      "int Next(int minValue, int maxValue)": (self: Random, least: number, bound: number) =>
        self.between(least, bound),
      "double NextDouble()": (self: Random) => self.fraction(),
      "void NextBytes(byte[]! buffer)": (self: Random, bytes: Uint8Array) =>
        bytes.set(bytes.map(() => self.sample() % 256)),
    },
  },
];
