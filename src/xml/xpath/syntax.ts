import { WaybillError } from "../../base/index.ts";
import { localNamePattern } from "../characters.ts";
import { type XmlName, xmlName, xmlNamespace } from "../names.ts";
import { NodeKind } from "../tree.ts";
import { type AxisName, isAxisName } from "./axes.ts";
import { anyNode, NodeTest } from "./node-test.ts";

export interface Step {
  readonly axis: AxisName;
  readonly test: NodeTest;
  readonly predicates: readonly Expression[];
}

export interface Path {
  readonly is: "path";
  readonly start: "root" | "context" | Expression;
  readonly steps: readonly Step[];
}

const operatorsByPrecedence = [
  ["or"],
  ["and"],
  ["=", "!="],
  ["<", "<=", ">", ">="],
  ["+", "-"],
  ["*", "div", "mod"],
] as const;
export type Operator = (typeof operatorsByPrecedence)[number][number] | "|";

export type Expression =
  | Path
  | { readonly is: "literal"; readonly value: string | number }
  | { readonly is: "variable"; readonly name: XmlName }
  | { readonly is: "call"; readonly name: XmlName; readonly args: readonly Expression[] }
  | { readonly is: "negation"; readonly operand: Expression }
  | { readonly is: "binary"; readonly operator: Operator; readonly left: Expression; readonly right: Expression }
  | { readonly is: "filter"; readonly base: Expression; readonly predicates: readonly Expression[] };

export type ResolvePrefix = (prefix: string) => string | undefined;

const nameToken = `${localNamePattern}(?::(?:${localNamePattern}|\\*))?`;
const tokenPattern = new RegExp(
  `[ \\t\\r\\n]*(?:(\\d+\\.?\\d*|\\.\\d+)|("[^"]*"|'[^']*')|(${nameToken})|(\\.\\.|::|//|[!<>]=|[^ \\t\\r\\n]))`,
  "guy",
);
const nodeTypes = new Map<string, NodeKind | undefined>([
  ["node", undefined],
  ["text", NodeKind.Text],
  ["comment", NodeKind.Comment],
  ["processing-instruction", NodeKind.ProcessingInstruction],
]);
const deepestNesting = 200;
const mostSteps = 1_000;
const anyDepth: Step = { axis: "descendant-or-self", test: anyNode, predicates: [] };

interface Lexeme {
  readonly is: "number" | "string" | "name" | "symbol" | "end";
  readonly text: string;
  readonly end: number;
}

/** As XPath resolves a name: with no prefix, it has no namespace. */
export function resolveName(qualified: string, resolvePrefix: ResolvePrefix): XmlName {
  const name = xmlName(qualified);
  if (name.prefix === "") return name;
  const namespace = name.prefix === "xml" ? xmlNamespace : resolvePrefix(name.prefix);
  if (namespace !== undefined) return { ...name, namespace };
  throw new WaybillError("xpath.unknown-prefix", {
    message: `The prefix "${name.prefix}" of "${qualified}" is not declared.`,
    hint: `Declare xmlns:${name.prefix}, or match by local-name().`,
    symbol: name.prefix,
  });
}

export function parseXPath(text: string, resolvePrefix: ResolvePrefix): Expression {
  return new Parser(text, resolvePrefix).parse();
}

class Parser {
  private readonly source: string;
  private readonly resolvePrefix: ResolvePrefix;
  private readonly lexemes: Lexeme[];
  private at = 0;
  private nesting = 0;

  constructor(source: string, resolvePrefix: ResolvePrefix) {
    this.source = source;
    this.resolvePrefix = resolvePrefix;
    this.lexemes = [...source.matchAll(tokenPattern)].map(
      ({ 0: all, 1: number, 2: string, 3: name, 4: symbol, index }) => ({
        is: number ? "number" : string ? "string" : name ? "name" : "symbol",
        text: number ?? string ?? name ?? symbol!,
        end: index + all.length,
      }),
    );
  }

  parse(): Expression {
    const expression = this.binary(0);
    if (this.peek().is !== "end") this.fail("an operator or the end");
    return expression;
  }

  private binary(level: number): Expression {
    const operators: readonly Operator[] | undefined = operatorsByPrecedence[level];
    if (!operators) return this.unary();
    let left = this.binary(level + 1);
    for (let operator; (operator = operators.find((text) => this.take(text)));) {
      left = { is: "binary", operator, left, right: this.binary(level + 1) };
    }
    return left;
  }

  private unary(): Expression {
    if (++this.nesting > deepestNesting) this.fail(`no more than ${deepestNesting} levels of nesting`);
    let left: Expression = this.take("-") ? { is: "negation", operand: this.unary() } : this.path();
    while (this.take("|")) left = { is: "binary", operator: "|", left, right: this.path() };
    this.nesting--;
    return left;
  }

  private path(): Expression {
    if (this.peek().text === "/" && !this.startsStep(this.peek(1))) {
      this.at++;
      return { is: "path", start: "root", steps: [] };
    }
    if (this.peek().text === "/" || this.peek().text === "//") return this.steps("root", []);
    const primary = this.primary();
    if (!primary) return this.steps("context", [this.step()]);
    const predicates = this.predicates();
    const path = this.steps(predicates.length > 0 ? { is: "filter", base: primary, predicates } : primary, []);
    return path.steps.length > 0 ? path : (path.start as Expression);
  }

  private steps(start: Path["start"], steps: Step[]): Path {
    for (;;) {
      if (this.take("//")) steps.push(anyDepth);
      else if (!this.take("/")) return { is: "path", start, steps };
      if (steps.push(this.step()) > mostSteps) this.fail(`no more than ${mostSteps} steps in a path`);
    }
  }

  private startsStep({ is, text }: Lexeme): boolean {
    return is === "name" || [".", "..", "@", "*"].includes(text);
  }

  private step(): Step {
    if (this.take(".")) return { axis: "self", test: anyNode, predicates: [] };
    if (this.take("..")) return { axis: "parent", test: anyNode, predicates: [] };
    let axis: AxisName = "child";
    if (this.take("@")) axis = "attribute";
    else if (this.peek(1).text === "::") {
      const { text } = this.peek();
      axis = isAxisName(text) ? text : this.fail("the name of an axis");
      this.at += 2;
    }
    return { axis, test: this.nodeTest(axis), predicates: this.predicates() };
  }

  private nodeTest(axis: AxisName): NodeTest {
    const kind =
      axis === "attribute" ? NodeKind.Attribute : axis === "namespace" ? NodeKind.Namespace : NodeKind.Element;
    if (this.take("*")) return new NodeTest(kind);
    const text = this.name("a name, a value or a path");
    if (!nodeTypes.has(text) || !this.take("(")) {
      const { local, namespace } = resolveName(text, this.resolvePrefix);
      return new NodeTest(kind, local === "*" ? undefined : local, namespace);
    }
    const target = text === "processing-instruction" ? this.string() : undefined;
    this.expect(")");
    return new NodeTest(nodeTypes.get(text), target);
  }

  private predicates(): Expression[] {
    const predicates: Expression[] = [];
    while (this.take("[")) {
      predicates.push(this.binary(0));
      this.expect("]");
    }
    return predicates;
  }

  private primary(): Expression | undefined {
    const { is, text } = this.peek();
    if (is === "string") return { is: "literal", value: this.string()! };
    if (is === "number") {
      this.at++;
      return { is: "literal", value: Number(text) };
    }
    if (this.take("$"))
      return { is: "variable", name: resolveName(this.name("a variable's name"), this.resolvePrefix) };
    if (this.take("(")) {
      const inner = this.binary(0);
      this.expect(")");
      return inner;
    }
    if (is !== "name" || this.peek(1).text !== "(" || nodeTypes.has(text)) return undefined;
    this.at += 2;
    const args: Expression[] = [];
    if (!this.take(")")) {
      do args.push(this.binary(0));
      while (this.take(","));
      this.expect(")");
    }
    return { is: "call", name: resolveName(text, this.resolvePrefix), args };
  }

  private string(): string | undefined {
    return this.peek().is === "string" ? this.lexemes[this.at++]!.text.slice(1, -1) : undefined;
  }

  private name(expected: string): string {
    return this.peek().is === "name" ? this.lexemes[this.at++]!.text : this.fail(expected);
  }

  private peek(ahead = 0): Lexeme {
    return this.lexemes[this.at + ahead] ?? { is: "end", text: "", end: this.source.length };
  }

  private take(text: string): boolean {
    if (this.peek().text !== text) return false;
    this.at++;
    return true;
  }

  private expect(text: string): void {
    if (!this.take(text)) this.fail(`"${text}"`);
  }

  private fail(expected: string): never {
    const { is, text, end } = this.peek();
    const found = is === "end" ? "it ends" : `found ${text} at character ${end - text.length + 1}`;
    throw new WaybillError("xpath.syntax", {
      message: `Expected ${expected} in the XPath "${this.source.slice(0, 200)}", but ${found}.`,
      hint: "Correct it; only XPath 1.0 is understood.",
    });
  }
}
