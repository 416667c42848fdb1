import { formatDouble } from "../../dotnet/index.ts";
import type { ExtensionFunction } from "../xslt/index.ts";
import { numberOf } from "./numbers.ts";

interface Total {
  add(text: string): void;
  result(): string;
}

/** What is not a number is skipped, and no numbers at all give empty text. */
class NumberTotal implements Total {
  readonly #combine: (soFar: number, next: number) => number;
  readonly #averages: boolean;
  #value = 0;
  #count = 0;

  constructor(combine: (soFar: number, next: number) => number, averages = false) {
    this.#combine = combine;
    this.#averages = averages;
  }

  add(text: string): void {
    const number = numberOf(text);
    if (number !== undefined) this.#value = this.#count++ === 0 ? number : this.#combine(this.#value, number);
  }

  result(): string {
    return this.#count === 0 ? "" : formatDouble(this.#averages ? this.#value / this.#count : this.#value);
  }
}

class TextTotal implements Total {
  #text = "";

  add(text: string): void {
    this.#text += text;
  }

  result(): string {
    return this.#text;
  }
}

/** Each kind keeps numbered totals for one run: `Init` starts one afresh, `AddTo` feeds it and `Get` reads it. */
function functionsOf(kind: string, start: () => Total): Record<string, ExtensionFunction> {
  type Totals = Map<number, Total>;
  const state = (): Totals => new Map();
  return {
    [`InitCumulative${kind}`]: {
      parameters: ["number"],
      result: "string",
      state,
      call: (totals: Totals, index: number) => (totals.set(index, start()), ""),
    },
    [`AddToCumulative${kind}`]: {
      parameters: ["number", "string", "string"],
      required: 2,
      result: "string",
      state,
      call: (totals: Totals, index: number, text: string) => (totals.get(index)?.add(text), ""),
    },
    [`GetCumulative${kind}`]: {
      parameters: ["number"],
      result: "string",
      state,
      call: (totals: Totals, index: number) => totals.get(index)?.result() ?? "",
    },
  };
}

const sum = (x: number, y: number): number => x + y;

export const cumulativeFunctions: Readonly<Record<string, ExtensionFunction>> = {
  ...functionsOf("Sum", () => new NumberTotal(sum)),
  ...functionsOf("Avg", () => new NumberTotal(sum, true)),
  ...functionsOf("Min", () => new NumberTotal(Math.min)),
  ...functionsOf("Max", () => new NumberTotal(Math.max)),
  ...functionsOf("Concat", () => new TextTotal()),
};
