import type { Compiled } from "../../../base/index.ts";

export interface PlainType {
  readonly name: string;
  readonly kind: "string" | "number" | "boolean" | "any" | "void" | "object";
}
export interface DotNetMethod {
  readonly name: string;
  readonly isStatic: boolean;
  readonly parameters: readonly PlainType[];
  readonly result: PlainType;
  compile(): Compiled<(instance: unknown, ...values: unknown[]) => unknown>;
}
export interface DotNetClass {
  readonly name: string;
  methods(name: string): readonly DotNetMethod[];
  compileConstructor(): Compiled<() => unknown>;
}
export interface DotNet {
  script(blocks: readonly { code: string; file?: string; line?: number; usings?: string[] }[]): Compiled<DotNetClass>;
}
export interface TypeDefinition {
  readonly name: string;
  readonly supertypes?: readonly string[];
  readonly class?: abstract new (...values: never[]) => unknown;
  readonly members?: Readonly<Record<string, (...values: never[]) => unknown>>;
  readonly values?: Readonly<Record<string, number>>;
}
