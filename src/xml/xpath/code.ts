import { compileFunction } from "node:vm";
import * as library from "./library.ts";
import * as select from "./select.ts";
import * as values from "./values.ts";

/** "node" is a node-set that holds at most one, as an `XmlNode`. "any" is an `XPathValue`. */
export type CodeType = "string" | "number" | "boolean" | "node" | "nodes" | "any";

/** What a piece of code depends on. `Host` is anything else that varies, such as a variable. */
export const Uses = { Node: 1, Position: 2, Size: 4, Host: 8, Effects: 16 } as const;
export const usesContext = Uses.Node | Uses.Position | Uses.Size;

/**
 * A JavaScript expression, safe as an operand. It may refer to the `Evaluation` as `r`, its tree as `t`, and the
 * context's node, position and size as `n`, `p` and `s`.
 */
export interface Code {
  readonly js: string;
  readonly type: CodeType;
  readonly uses: number;
  /** A literal's value. */
  readonly constant?: string | number;
  /** Cheaper ways to learn of a node-set: its first node, any one of its nodes, and how many it has. */
  readonly first?: string;
  readonly some?: string;
  readonly count?: string;
}

export const contextNode: Code = { js: "n", type: "node", uses: Uses.Node };

export function usesOf(parts: readonly Code[]): number {
  return parts.reduce((uses, part) => uses | part.uses, 0);
}

/** The only way that a user's text enters generated code. */
export function literal(value: string | number): Code {
  if (typeof value === "number")
    return { js: Object.is(value, -0) ? "(-0)" : `(${value})`, type: "number", uses: 0, constant: value };
  return { js: JSON.stringify(value), type: "string", uses: 0, constant: value };
}

export function asNodes({ js, type }: Code): string {
  if (type === "nodes") return js;
  if (type === "node" || type === "any") return `${type === "node" ? "setOf" : "toNodeSet"}(${js})`;
  throw values.notNodes(type);
}

function asNode(code: Code): string {
  return code.type === "node" ? code.js : (code.first ?? `firstOf(${asNodes(code)})`);
}

export function asString(code: Code): string {
  const { js, type } = code;
  if (type === "string") return js;
  if (type === "number") return `numberToText(${js})`;
  if (type === "boolean") return `(${js} ? "true" : "false")`;
  return type === "any" ? `toText(t, ${js})` : `t.text(${asNode(code)})`;
}

export function asNumber(code: Code): string {
  const { js, type, constant } = code;
  if (type === "number") return js;
  if (typeof constant === "string") return literal(values.textToNumber(constant)).js;
  if (type === "boolean") return `(${js} ? 1 : 0)`;
  return type === "any" ? `toNumber(t, ${js})` : `textToNumber(${asString(code)})`;
}

export function asBoolean(code: Code): string {
  const { js, type } = code;
  if (type === "boolean") return js;
  if (type === "string" || type === "number") return `(!!${js})`;
  return type === "any" ? `toBoolean(${js})` : `(${code.some ?? asNode(code)} >= 0)`;
}

export function asValue(code: Code): string {
  return code.type === "node" ? asNodes(code) : code.js;
}

export const conversions = {
  string: asString,
  number: asNumber,
  boolean: asBoolean,
  node: asNode,
  nodes: asNodes,
  any: asValue,
} satisfies Record<CodeType, (code: Code) => string>;

/** Gathers the parts of one generated module. Code can call what `library`, `select` and `values` export by name. */
export class Program {
  private readonly declarations: string[] = [];
  private readonly constants = new Map<unknown, string>();
  private count = 0;

  /** A number that nothing else in this program has. */
  unique(): number {
    return this.count++;
  }

  /** The name by which code refers to a value. */
  constant(value: unknown): string {
    const name = this.constants.get(value) ?? `k${this.unique()}`;
    this.constants.set(value, name);
    return name;
  }

  declare(statement: string): void {
    this.declarations.push(statement);
  }

  /** The name of a `NodeFunction` that returns `js`. */
  nodeFunction(js: string): string {
    const name = `f${this.unique()}`;
    this.declare(`function ${name}(r, t, n) { return ${js}; }`);
    return name;
  }

  /** `js`, which uses nothing but `n`, for `n` = `input`. It is computed again only when that changes. */
  remembered(input: string, js: string): string {
    return `r.remember(${this.unique()}, ${input}, ${this.nodeFunction(js)})`;
  }

  /** Runs the module, and gives the value of `js` in it. */
  link<T>(js: string): T {
    const runtime = { ...library, ...select, ...values };
    const source = [
      `"use strict"; const { ${Object.keys(runtime).join(", ")} } = runtime;`,
      `const [${[...this.constants.values()].join(", ")}] = constants;`,
      ...this.declarations,
      `return ${js};`,
    ].join("\n");
    return (compileFunction(source, ["runtime", "constants"]) as (...args: unknown[]) => T)(
      runtime,
      this.constants.keys(),
    );
  }
}
