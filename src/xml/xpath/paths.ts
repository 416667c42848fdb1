import { NodeKind } from "../tree.ts";
import { axes, type AxisName } from "./axes.ts";
import { asBoolean, asNodes, asValue, type Code, contextNode, type Program, Uses, usesContext } from "./code.ts";
import { anyNode, type NodeTest } from "./node-test.ts";
import { conjuncts, isCallOf, sidesOfEquality, withNameTest } from "./simplify.ts";
import type { Expression, Path, Step } from "./syntax.ts";

interface CompiledPredicate extends Code {
  readonly source: Expression;
  /** It depends on where a node stands among the others. */
  readonly positional: boolean;
}

export interface CompiledStep {
  readonly axis: AxisName;
  readonly test: NodeTest;
  readonly predicates: readonly CompiledPredicate[];
}

/** Nodes, with what the next step needs to know in order to extend the cheap ways of finding one of them. */
interface Selection extends Code {
  /** They are reached from one node by plain child and attribute steps. */
  readonly along?: { readonly origin: string; readonly tests: readonly NodeTest[] };
  /** The first that meets a condition, and any that does. */
  readonly firstWhere?: (condition: string) => string;
  readonly someWhere?: (condition: string) => string;
}

const varies = Uses.Host | Uses.Effects;
const outerUses = (predicates: readonly Code[]): number =>
  predicates.reduce((all, { uses }) => all | (uses & varies), 0);

export function isPlain(step: Step | CompiledStep, axis: AxisName): boolean {
  return step.axis === axis && step.test.key === anyNode.key && step.predicates.length === 0;
}

/** Compiles location paths and predicates so that they do no more work than their use needs. */
export class PathCompiler {
  private readonly program: Program;
  private readonly compile: (expression: Expression) => Code;

  constructor(program: Program, compile: (expression: Expression) => Code) {
    this.program = program;
    this.compile = compile;
  }

  path({ start, steps }: Path): Code {
    const pending = this.steps(steps);
    let origin = start === "root" ? { ...contextNode, js: "t.root(n)" } : contextNode;
    if (typeof start === "object") origin = this.compile(start);
    let isShared = start === "root" || typeof start === "object";
    for (; pending[0] && /^(parent|ancestor)/.test(pending[0].axis); isShared = true) {
      origin = this.step(origin, pending.shift()!);
    }
    if (isShared) origin = this.sharedPart(origin, pending);
    return pending.reduce((nodes, step) => this.step(nodes, step), origin);
  }

  filtered(base: Code, predicates: readonly Expression[]): Code {
    return this.filter({ js: asNodes(base), type: "nodes", uses: base.uses }, this.predicates(predicates));
  }

  compileStep(written: Step): CompiledStep {
    const { axis, test, predicates } = withNameTest(written);
    return { axis, test, predicates: this.predicates(predicates) };
  }

  step(origin: Code, step: CompiledStep): Code {
    const { predicates } = step;
    const firstPositional = predicates.findIndex(({ positional }) => positional);
    if (firstPositional < 0) return this.filter(this.plainStep(origin, step), predicates);
    const uses = origin.uses | outerUses(predicates);
    if (origin.type !== "node") {
      return {
        js: `fromEach(${asNodes(origin)}, (n) => ${asNodes(this.step(contextNode, step))})`,
        type: "nodes",
        uses,
      };
    }
    const position = predicates[firstPositional]!;
    const isFixed = position.type === "number" && !(position.uses & (usesContext | Uses.Effects));
    const byList = step.axis === "child" && (firstPositional === 0 || outerUses(predicates.slice(0, firstPositional)));
    if (isFixed && !byList) {
      const condition = firstPositional > 0 ? `, ${conditionOf(predicates.slice(0, firstPositional))}` : "";
      const js = `nth(t, ${origin.js}, ${this.operands(step)}, ${position.js}${condition})`;
      return this.filter({ js, type: "node", uses }, predicates.slice(firstPositional + 1));
    }
    if (!axes[step.axis].reverse) return this.filter(this.plainStep(origin, step), predicates);
    const backwards = this.filter(
      { js: `walk(t, ${origin.js}, ${this.operands(step)})`, type: "nodes", uses },
      predicates,
    );
    return backwards.type === "node" ? backwards : { js: `${backwards.js}.toReversed()`, type: "nodes", uses };
  }

  private steps(written: readonly Step[]): CompiledStep[] {
    const steps: CompiledStep[] = [];
    for (const step of written.filter((each) => !isPlain(each, "self")).map((each) => this.compileStep(each))) {
      const afterAnyDepth = steps.length > 0 && isPlain(steps.at(-1)!, "descendant-or-self");
      if (afterAnyDepth && step.axis === "child" && !step.predicates.some(({ positional }) => positional)) {
        steps[steps.length - 1] = { ...step, axis: "descendant" };
      } else steps.push(step);
    }
    return steps;
  }

  private predicates(written: readonly Expression[]): CompiledPredicate[] {
    return written.map((source) => {
      const wanted = sidesOfEquality(source).find(([side]) => isCallOf(side, "position"))?.[1];
      const position = wanted && this.compile(wanted);
      const code = position?.type === "number" ? position : this.compile(source);
      const positional = code.type === "number" || code.type === "any" || !!(code.uses & (Uses.Position | Uses.Size));
      return { ...code, source, positional };
    });
  }

  /**
   * A path from the root, an ancestor or a variable is apt to be asked again and again in a loop. This takes from
   * `pending` the steps that give the same nodes each time, and remembers those nodes.
   */
  private sharedPart(origin: Code, pending: CompiledStep[]): Code {
    const isSingle = origin.type === "node";
    let shared: Code = { js: "n", type: isSingle ? "node" : "nodes", uses: 0 };
    for (let step = pending[0]; step; step = pending[0]) {
      const varying = step.predicates.findIndex(({ uses }) => uses & varies);
      if (varying < 0) {
        shared = this.step(shared, pending.shift()!);
        continue;
      }
      if (step.predicates.some(({ positional }) => positional) || axes[step.axis].merges) break;
      shared = this.step(shared, { ...step, predicates: step.predicates.slice(0, varying) });
      pending[0] = { axis: "self", test: anyNode, predicates: step.predicates.slice(varying) };
      break;
    }
    if (shared.js === "n") return origin;
    const remembered = (js: string | undefined): string | undefined =>
      js && this.program.remembered(isSingle ? origin.js : asNodes(origin), js);
    const { js, type, first, some, count } = shared;
    return {
      js: remembered(js)!,
      type,
      uses: origin.uses,
      first: remembered(first),
      some: remembered(some),
      count: remembered(count),
    };
  }

  private operands({ axis, test }: CompiledStep): string {
    return `${this.program.constant(axes[axis])}, ${this.program.constant(test)}`;
  }

  /** A step without its predicates. */
  private plainStep(origin: Selection, step: CompiledStep): Selection {
    const { axis, test } = step;
    const { uses } = origin;
    if (axis === "self" && test.key === anyNode.key) return origin;
    const isSingle = origin.type === "node";
    const testName = this.program.constant(test);
    const operands = `t, ${isSingle ? origin.js : asNodes(origin)}`;
    const walking = `${operands}, ${this.operands(step)}`;
    const from = origin.along ?? (isSingle ? { origin: origin.js, tests: [] } : undefined);
    if (from && (axis === "child" || (axis === "attribute" && test.kind === NodeKind.Attribute))) {
      const along = { origin: from.origin, tests: [...from.tests, test] };
      const first =
        along.tests.length === 1
          ? `firstIn(t, ${along.origin}, ${testName})`
          : `firstAlong(t, ${along.origin}, ${this.program.constant(along.tests)}, 0)`;
      if (axis === "attribute" && isSingle && test.local !== undefined && test.namespace !== undefined) {
        return { js: first, type: "node", uses };
      }
      const js =
        axis === "child"
          ? `${isSingle ? "children" : "childrenOfAll"}(${operands}, ${testName})`
          : `${isSingle ? "walk" : "walkFromAll"}(${walking})`;
      return { js, type: "nodes", uses, first, along };
    }
    if (!isSingle) {
      const js = axis === "child" ? `childrenOfAll(${operands}, ${testName})` : `walkFromAll(${walking})`;
      return { js, type: "nodes", uses };
    }
    const nearest = axis === "parent" && test.key === anyNode.key ? `parentOf(${operands})` : `nth(${walking}, 1)`;
    if (axis === "self" || axis === "parent") return { js: nearest, type: "node", uses };
    const nearestWhere = (condition: string): string => `nth(${walking}, 1, ${condition})`;
    const count = axes[axis].among && `countAlong(${walking})`;
    const found = { type: "nodes", uses, count, some: nearest, someWhere: nearestWhere } as const;
    if (axes[axis].reverse) return { ...found, js: `walk(${walking}).reverse()` };
    return { ...found, js: `walk(${walking})`, first: nearest, firstWhere: nearestWhere };
  }

  private filter(base: Selection, predicates: readonly CompiledPredicate[]): Code {
    return predicates.reduce((nodes: Selection, predicate): Code => {
      const uses = nodes.uses | outerUses([predicate]);
      const all = asNodes(nodes);
      if (predicate.positional) return { ...positionalFilter(all, predicate), uses };
      const joined = nodes.someWhere || nodes.type === "node" ? undefined : this.join(all, predicate);
      if (joined) return { js: joined, type: "nodes", uses };
      const condition = conditionOf([predicate]);
      const first = nodes.firstWhere?.(condition) ?? `find(${all}, ${condition})`;
      if (nodes.type === "node") return { js: first, type: "node", uses };
      return { js: `filter(${all}, ${condition})`, type: "nodes", uses, first, some: nodes.someWhere?.(condition) };
    }, base);
  }

  /** `nodes[key = $wanted and …]` as a look-up in an index. */
  private join(nodes: string, predicate: CompiledPredicate): string | undefined {
    if ((predicate.uses & varies) !== Uses.Host) return undefined;
    const conditions = conjuncts(predicate.source);
    for (const sides of conditions.flatMap(sidesOfEquality)) {
      const [key, wanted] = sides.map(this.compile) as [Code, Code];
      if (key.uses !== Uses.Node || wanted.uses !== Uses.Host || key.type === "number" || key.type === "boolean")
        continue;
      if (key.type === "any") continue;
      const keyOf = this.program.nodeFunction(asValue(key));
      const found = `r.join(${this.program.unique()}, ${nodes}, ${keyOf}, ${asValue(wanted)})`;
      return conditions.length === 1 ? found : `filter(${found}, ${conditionOf([predicate])})`;
    }
    return undefined;
  }
}

function conditionOf(predicates: readonly Code[]): string {
  return `(n) => ${predicates.map(asBoolean).join(" && ")}`;
}

function positionalFilter(nodes: string, predicate: Code): Pick<Code, "js" | "type"> {
  const { js, type, uses } = predicate;
  if (js === "s") return { js: `(${nodes}.at(-1) ?? -1)`, type: "node" };
  if (!(uses & (usesContext | Uses.Effects))) {
    return type === "number"
      ? { js: `nodeAt(${nodes}, ${js})`, type: "node" }
      : { js: `pick(${nodes}, ${js})`, type: "nodes" };
  }
  const test = type === "number" ? `p === ${js}` : type === "any" ? `passes(${js}, p)` : asBoolean(predicate);
  return { js: `filter(${nodes}, (n, p, s) => ${test})`, type: "nodes" };
}
