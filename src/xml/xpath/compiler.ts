import { WaybillError } from "../../base/index.ts";
import type { XmlName } from "../names.ts";
import { asBoolean, asNodes, asNumber, asString, asValue, type Code, literal, type Program, usesOf } from "./code.ts";
import { coreFunctions, emitCall, type FunctionDefinition } from "./functions.ts";
import { PathCompiler } from "./paths.ts";
import type { Expression, Operator } from "./syntax.ts";
import type { Comparison } from "./values.ts";

/** What the language around an expression adds to it. */
export interface XPathHost {
  variable(name: XmlName): Code | undefined;
  /** Asked only of names that are not XPath's own. */
  function(name: XmlName, args: readonly Code[]): FunctionDefinition | undefined;
}

const arithmetic: Partial<Record<Operator, string>> = { "+": "+", "-": "-", "*": "*", div: "/", mod: "%" };

/** Turns expressions into JavaScript, for a host that builds a `Program` around them. */
export class XPathCompiler {
  readonly paths: PathCompiler;
  private readonly program: Program;
  private readonly host: XPathHost;
  /** The path compiler looks at a predicate in several ways, which would otherwise be exponential in their nesting. */
  private readonly compiled = new Map<Expression, Code>();

  constructor(program: Program, host: XPathHost) {
    this.program = program;
    this.host = host;
    this.paths = new PathCompiler(program, (expression) => this.compile(expression));
  }

  compile(expression: Expression): Code {
    const code = this.compiled.get(expression) ?? this.translate(expression);
    this.compiled.set(expression, code);
    return code;
  }

  private translate(expression: Expression): Code {
    switch (expression.is) {
      case "literal":
        return literal(expression.value);
      case "path":
        return this.paths.path(expression);
      case "filter":
        return this.paths.filtered(this.compile(expression.base), expression.predicates);
      case "variable":
        return this.host.variable(expression.name) ?? unknown("variable", `$${expression.name.qualified}`);
      case "call": {
        const { name } = expression;
        const args = expression.args.map((arg) => this.compile(arg));
        const definition = coreFunctions.get(name.qualified) ?? this.host.function(name, args);
        return emitCall(name.qualified, definition ?? unknown("function", name.qualified), args, this.program);
      }
      case "negation": {
        const operand = this.compile(expression.operand);
        return { js: `(-${asNumber(operand)})`, type: "number", uses: operand.uses };
      }
      case "binary":
        return binary(expression.operator, this.compile(expression.left), this.compile(expression.right));
    }
  }
}

function unknown(what: "variable" | "function", symbol: string): never {
  throw new WaybillError(`xpath.unknown-${what}`, {
    message: `The ${what} ${symbol} is not defined here.`,
    hint: what === "variable" ? "Declare it before it is used." : "Check its spelling; only XPath 1.0 is understood.",
    symbol,
  });
}

function binary(operator: Operator, left: Code, right: Code): Code {
  const uses = usesOf([left, right]);
  if (operator === "|") return { js: `union(t, ${asNodes(left)}, ${asNodes(right)})`, type: "nodes", uses };
  if (operator === "and" || operator === "or") {
    return {
      js: `(${asBoolean(left)} ${operator === "and" ? "&&" : "||"} ${asBoolean(right)})`,
      type: "boolean",
      uses,
    };
  }
  const symbol = arithmetic[operator];
  if (symbol) return { js: `(${asNumber(left)} ${symbol} ${asNumber(right)})`, type: "number", uses };
  return { js: comparison(operator as Comparison, left, right), type: "boolean", uses };
}

function comparison(operator: Comparison, left: Code, right: Code): string {
  const types = [left.type, right.type];
  if (types.some((type) => type === "node" || type === "nodes" || type === "any")) {
    return `compare(t, "${operator}", ${asValue(left)}, ${asValue(right)})`;
  }
  if (operator !== "=" && operator !== "!=") return `(${asNumber(left)} ${operator} ${asNumber(right)})`;
  const convert = types.includes("boolean") ? asBoolean : types.includes("number") ? asNumber : asString;
  return `(${convert(left)} ${operator === "=" ? "===" : "!=="} ${convert(right)})`;
}
