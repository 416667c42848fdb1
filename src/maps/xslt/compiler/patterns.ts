import {
  anyNode,
  asBoolean,
  asNodes,
  axes,
  type CompiledStep,
  contextNode,
  type Expression,
  isPlain,
  NodeKind,
  NodeTest,
  type Step,
  Uses,
  usesOf,
  type XmlElement,
  type XPathCompiler,
} from "../../../xml/index.ts";
import { invalid } from "./grammar.ts";
import { compilerAt, parseAt, type Scope } from "./scope.ts";

/** One alternative of a pattern. */
export interface Alternative {
  readonly test: NodeTest;
  /** What else must be true of `n`, as JavaScript. */
  readonly conditions: readonly string[];
  readonly priority: number;
  /** It depends on a local variable or an extension function. */
  readonly varies: boolean;
}

export function compilePattern(scope: Scope, element: XmlElement, text: string): Alternative[] {
  const compiler = new PatternCompiler(scope, compilerAt(scope, element));
  return alternativesOf(parseAt(element, text)).map((alternative) => {
    const { start, steps } = alternative.is === "path" ? alternative : { start: alternative, steps: [] };
    const isRooted = typeof start === "string" || (start.is === "call" && /^(id|key)$/.test(start.name.qualified));
    if (isRooted && steps.every(isPatternStep)) return compiler.alternative(start, steps);
    throw invalid(
      `"${text.slice(0, 200)}" is not a pattern.`,
      'A pattern has only child and attribute steps, "/" and "//".',
    );
  });
}

/** An expression that is true if `n` matches. It needs `c` to be `n`. */
export function matchesAny({ symbols }: Scope, alternatives: readonly Alternative[]): string {
  const matches = ({ test, conditions }: Alternative): string =>
    [`${symbols.program.constant(test)}.matches(t, n)`, ...conditions].join(" && ");
  return `(${alternatives.map(matches).join(" || ")})`;
}

function alternativesOf(expression: Expression): Expression[] {
  if (expression.is !== "binary" || expression.operator !== "|") return [expression];
  return [...alternativesOf(expression.left), ...alternativesOf(expression.right)];
}

function isPatternStep(step: Step, index: number, steps: readonly Step[]): boolean {
  return (
    step.axis === "child" ||
    step.axis === "attribute" ||
    (isPlain(step, "descendant-or-self") && index + 1 < steps.length)
  );
}

class PatternCompiler {
  private readonly scope: Scope;
  private readonly xpath: XPathCompiler;

  constructor(scope: Scope, xpath: XPathCompiler) {
    this.scope = scope;
    this.xpath = xpath;
  }

  /** Works from the first step to the last, each time turning "what `n` must be" into "what its parent must be". */
  alternative(start: "root" | "context" | Expression, steps: readonly Step[]): Alternative {
    const { program } = this.scope.symbols;
    const isAnywhere = start === "context" || (start === "root" && steps[0]?.axis === "descendant-or-self");
    let test = start === "root" && !isAnywhere ? new NodeTest(NodeKind.Root) : anyNode;
    let conditions = typeof start === "string" ? [] : [`includes(${asNodes(this.xpath.compile(start))}, n)`];
    let uses = 0;
    for (const step of steps.map((each) => this.xpath.paths.compileStep(each))) {
      const axis = program.constant(step.axis === "descendant-or-self" ? axes["ancestor-or-self"] : axes.parent);
      const condition = conditions.length > 0 ? `, (n) => ${conditions.join(" && ")}` : "";
      const above =
        test === anyNode && !condition ? [] : [`nth(t, n, ${axis}, ${program.constant(test)}, 1${condition}) >= 0`];
      test = step.axis === "descendant-or-self" ? anyNode : step.test;
      conditions = [...kindConditions(step), ...above, ...this.predicateConditions(step)];
      uses |= usesOf(step.predicates);
    }
    const priority = start === "context" && steps.length === 1 ? priorityOf(steps[0]!) : 0.5;
    return { test, conditions, priority, varies: (uses & (Uses.Host | Uses.Effects)) !== 0 };
  }

  private predicateConditions(step: CompiledStep): string[] {
    if (!step.predicates.some(({ positional }) => positional)) return step.predicates.map(asBoolean);
    const siblings = this.xpath.paths.step(contextNode, step);
    const js = asNodes(siblings);
    const selected =
      siblings.uses === Uses.Node
        ? this.scope.symbols.program.remembered("t.parent(n)", js)
        : `((n) => ${js})(t.parent(n))`;
    return [`includes(${selected}, n)`];
  }
}

/** `node()` and the like match only what is on their axis. */
function kindConditions({ axis, test }: CompiledStep): string[] {
  if (axis === "attribute") return test.kind === NodeKind.Attribute ? [] : [`t.kind(n) === ${NodeKind.Attribute}`];
  return axis === "child" && test.kind === undefined ? [`t.kind(n) >= ${NodeKind.Element}`] : [];
}

function priorityOf({ test, predicates }: Step): number {
  if (predicates.length > 0) return 0.5;
  return test.local !== undefined ? 0 : test.namespace !== undefined ? -0.25 : -0.5;
}
