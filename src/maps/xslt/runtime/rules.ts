import type { NodeFunction, NodeTest, XmlNode, XmlTree, XPathValue } from "../../../xml/index.ts";
import type { Output } from "../output/output.ts";
import type { Transformation } from "./transformation.ts";

/** By "$" and expanded name. */
export type Parameters = Readonly<Record<string, XPathValue>>;

export type Template = (
  run: Transformation,
  tree: XmlTree,
  output: Output,
  node: XmlNode,
  position: number,
  size: number,
  parameters: Parameters | undefined,
) => void;

/** One alternative of a template's pattern. */
export interface Rule {
  readonly test: NodeTest;
  /** The rest of the pattern, if there is more than the test. */
  readonly matches: NodeFunction<boolean> | undefined;
  readonly precedence: number;
  readonly priority: number;
  readonly template: Template;
}

/** The import precedences that `xsl:apply-imports` looks in: from the first, and below the second. */
export type PrecedenceRange = readonly [number, number];

/** The rules of one mode, sorted so that the first that matches is the one to use. */
export class Mode {
  private readonly unnamed: Rule[] = [];
  private readonly byLocalName = new Map<string, Rule[]>();

  /** Of two equal rules the later wins, as in .NET. */
  constructor(rules: readonly Rule[]) {
    for (const rule of rules.toReversed().sort((a, b) => b.precedence - a.precedence || b.priority - a.priority)) {
      const { local } = rule.test;
      if (local === undefined) for (const list of [this.unnamed, ...this.byLocalName.values()]) list.push(rule);
      else this.byLocalName.set(local, [...(this.byLocalName.get(local) ?? this.unnamed), rule]);
    }
  }

  find(run: Transformation, node: XmlNode, range: PrecedenceRange | undefined): Template | undefined {
    const { tree } = run;
    for (const rule of this.byLocalName.get(tree.name(node).local) ?? this.unnamed) {
      if (range && (rule.precedence < range[0] || rule.precedence >= range[1])) continue;
      if (rule.test.matches(tree, node) && (!rule.matches || rule.matches(run, tree, node))) return rule.template;
    }
    return undefined;
  }
}
