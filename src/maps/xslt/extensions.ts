import type { Compiled } from "../../base/index.ts";
import type { CodeType } from "../../xml/index.ts";
import type { Transformation } from "./runtime/transformation.ts";

/** What an extension function can know of the run that calls it. */
export type ExtensionRun = Pick<Transformation, "tree" | "options">;

/** A function that a stylesheet calls by a prefixed name. Arguments are converted to `parameters` as XPath converts. */
export interface ExtensionFunction {
  readonly parameters: readonly CodeType[];
  readonly result: CodeType;
  /** The fewest arguments, if not all are needed. */
  readonly required?: number;
  /** The last parameter may repeat. */
  readonly variadic?: boolean;
  /** Its result depends on nothing but its arguments, so it may be remembered. */
  readonly isPure?: boolean;
  /** If present, what it makes is passed before the arguments. Functions that share it share one value for each run. */
  readonly state?: (run: ExtensionRun) => unknown;
  /** The tree that holds the nodes is passed before the arguments, and after any state. */
  readonly takesTree?: boolean;
  readonly call: (...args: never[]) => unknown;
}

/** The functions of one namespace. */
export interface ExtensionObject {
  has(name: string): boolean;
  /** Asked only for a name that it has. It is never asked for a function that the stylesheet does not call. */
  compile(name: string, argumentCount: number): Compiled<ExtensionFunction>;
}

/** An extension object written in TypeScript. */
export function extensionOf(functions: Readonly<Record<string, ExtensionFunction>>): ExtensionObject {
  return {
    has: (name) => Object.hasOwn(functions, name),
    compile: (name) => ({ value: functions[name], findings: [] }),
  };
}
