import { withinStack } from "../../base/index.ts";
import type { XmlNode, XmlTree } from "../tree.ts";
import { asValue, literal, Program, Uses } from "./code.ts";
import { XPathCompiler } from "./compiler.ts";
import { Evaluation } from "./evaluation.ts";
import { defineFunction } from "./functions.ts";
import { parseXPath } from "./syntax.ts";
import { type NodeSet, toBoolean, toNodeSet, toNumber, toText, type XPathValue } from "./values.ts";

export interface XPathOptions {
  /** By prefix. */
  readonly namespaces?: ReadonlyMap<string, string>;
  /** The variables that it may use. Like functions, they go by their names as written. */
  readonly variables?: readonly string[];
  readonly functions?: ReadonlyMap<string, (tree: XmlTree, ...args: XPathValue[]) => XPathValue>;
}

export type XPathVariables = Readonly<Record<string, XPathValue>>;
type Evaluate<T> = (tree: XmlTree, context?: XmlNode, variables?: XPathVariables) => T;

/** The context is the tree's first root, unless another node is given. */
export interface XPath {
  readonly evaluate: Evaluate<XPathValue>;
  readonly nodes: Evaluate<NodeSet>;
  readonly string: Evaluate<string>;
  readonly number: Evaluate<number>;
  readonly boolean: Evaluate<boolean>;
}

/** Compiles an XPath 1.0 expression to a JavaScript function. A fault in it is a `WaybillError` now, not later. */
export function compileXPath(text: string, options: XPathOptions = {}): XPath {
  return withinStack("The XPath", {}, () => compile(text, options));
}

function compile(text: string, { namespaces, variables = [], functions }: XPathOptions): XPath {
  const program = new Program();
  const code = new XPathCompiler(program, {
    variable: ({ qualified }) =>
      variables.includes(qualified) ? { js: `v[${literal(qualified).js}]`, type: "any", uses: Uses.Host } : undefined,
    function({ qualified }) {
      const run = functions?.get(qualified);
      const emit = (args: readonly string[]): string => `${program.constant(run)}(${["t", ...args].join(", ")})`;
      return run && defineFunction(["any"], "any", emit, { required: 0, variadic: true, uses: Uses.Effects });
    },
  }).compile(parseXPath(text, (prefix) => namespaces?.get(prefix)));
  type Linked = (evaluation: Evaluation, tree: XmlTree, node: XmlNode, variables?: XPathVariables) => XPathValue;
  const linked = program.link<Linked>(`(r, t, n, v, p = 1, s = 1) => ${asValue(code)}`);
  const evaluate: Evaluate<XPathValue> = (tree, context = 0, values) =>
    linked(new Evaluation(tree), tree, context, values);
  return {
    evaluate,
    nodes: (...args) => toNodeSet(evaluate(...args)),
    string: (...args) => toText(args[0], evaluate(...args)),
    number: (...args) => toNumber(args[0], evaluate(...args)),
    boolean: (...args) => toBoolean(evaluate(...args)),
  };
}

/** Whether it may look at the whole document again for each node, which can take minutes for a megabyte. It errs towards yes. */
export function mayBeQuadratic(expression: string): boolean {
  const bare = expression.replace(/"[^"]*"|'[^']*'/g, "");
  const fromFirstPredicate = bare.slice(bare.indexOf("[") + 1 || bare.length);
  return (
    /(preceding|following)[\w\s-]{0,12}::/.test(bare) ||
    /^\/|[\s=<>(,[|]\/|\.\.|ancestor|parent/.test(fromFirstPredicate)
  );
}
