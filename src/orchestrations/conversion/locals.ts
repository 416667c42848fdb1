import type { Type } from "../../dotnet/index.ts";
import type { Line } from "./text.ts";

export type Sort =
  | { readonly sort: "message"; readonly typeName: string }
  | { readonly sort: "variable"; readonly type: Type; readonly isNullable: boolean }
  /** The input or output of a pipeline, as a list. Output has a second variable, for the place in it. */
  | { readonly sort: "messages"; readonly cursor?: Local }
  | { readonly sort: "correlation" | "port" };

/** A variable of the generated code. It is declared where it is first assigned, if all its uses are in that block. */
export class Local {
  readonly name: string;
  readonly is: Sort;
  readonly annotation: string;
  #first: { readonly block: readonly object[]; readonly isAssignment: boolean } | undefined;
  #isHoisted: boolean;
  #writes = 0;

  constructor(name: string, is: Sort, annotation: string, isParameter = false) {
    this.name = name;
    this.is = is;
    this.annotation = annotation;
    this.#isHoisted = isParameter;
  }

  get isUsed(): boolean {
    return this.#first !== undefined;
  }

  /** `block` lists the blocks around the use, from the outermost. */
  mention(block: readonly object[], isAssignment = false): string {
    this.#first ??= { block, isAssignment };
    this.#isHoisted ||= !this.#first.isAssignment || this.#first.block.some((each, depth) => block[depth] !== each);
    return this.name;
  }

  /** It stays where the .odx declares it. */
  hoist(): this {
    this.#isHoisted = true;
    return this;
  }

  assignment(block: readonly object[], value: string): Line {
    const isFirst = !this.isUsed;
    this.mention(block, true);
    this.#writes++;
    return () => {
      if (!isFirst || this.#isHoisted) return `${this.name} = ${value};`;
      const isVague = /^(null|\[\])$|^flow\.csharp/.test(value) ? this.annotation !== "DotNetValue" : false;
      const needsType = isVague || (this.#writes > 1 && /\||Any/.test(this.annotation));
      return `${this.#writes > 1 ? "let" : "const"} ${this.name}${needsType ? `: ${this.annotation}` : ""} = ${value};`;
    };
  }

  /** `zero` is its value until it is given one. */
  declaration(zero: string | undefined): Line {
    return () => {
      if (!this.isUsed || !this.#isHoisted) return undefined;
      if (zero === undefined) return `let ${this.name}!: ${this.annotation};`;
      return `let ${this.name}${/^(null|\[\])$/.test(zero) ? `: ${this.annotation}` : ""} = ${zero};`;
    };
  }
}
