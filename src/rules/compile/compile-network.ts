import { blocks, type Compiled, type Finding, WaybillError } from "../../base/index.ts";
import { describeFailure, DotNetException } from "../../dotnet/index.ts";
import { attempt, ruleSubject } from "../faults.ts";
import { type PolicyDefinition, type Rule, titleOf } from "../model.ts";
import type { Inlet } from "../network/facts.ts";
import { type Blame, Node, type Production } from "../network/nodes.ts";
import type { Network } from "../network/session.ts";
import { compileAction, type Step } from "./actions.ts";
import { wire } from "./conditions.ts";
import { Expressions } from "./expressions.ts";
import type { Members } from "./members.ts";
import type { Term } from "./term.ts";
import { Variables } from "./variables.ts";

interface CompiledRule {
  readonly rule: Rule;
  readonly condition: Term;
  readonly steps: readonly Step[];
}

export function compileNetwork(definition: PolicyDefinition, members: Members): Compiled<Network> {
  const variables = new Variables(members);
  const compilers = { members, variables, expressions: new Expressions(variables, members) };
  const findings: Finding[] = [];
  const rules = definition.rules
    .filter(({ isActive }) => isActive)
    .flatMap((rule): CompiledRule | [] => {
      const subject = ruleSubject(rule);
      const condition = attempt(findings, subject, () => compilers.expressions.condition(rule.condition));
      const steps = rule.actions.flatMap(
        (action) => attempt(findings, subject, () => compileAction(action, compilers)) ?? [],
      );
      return condition ? { rule, condition, steps } : [];
    })
    .sort((a, b) => b.rule.priority - a.rule.priority);
  if (findings.some(blocks)) return { value: undefined, findings };

  const start = new Node();
  const variablesOf = variablesByRule(rules);
  for (const [rank, compiled] of rules.entries()) {
    const { rule, condition, steps } = compiled;
    const { tested, held } = variablesOf(compiled);
    const blame = blaming(definition, rule);
    const production: Production = {
      rule,
      rank,
      places: [...tested, ...held].map(({ place }) => place).sort((a, b) => a - b),
      reads: condition.reads.map(({ inlet, slot }) => [inlet.place, slot]),
      actions: steps.map(({ run }) => run),
      blame,
    };
    wire({ condition, tested, held, blame }, start).produce(production);
  }
  return { value: { definition, classes: variables, start }, findings };
}

type Uses = Readonly<Record<"tested" | "held", readonly Inlet[]>>;

/** The rules of a group all use the same variables, whichever of them each one mentions. */
function variablesByRule(rules: readonly CompiledRule[]): (rule: CompiledRule) => Uses {
  const usesOf = (some: readonly CompiledRule[]): Uses => {
    const tested = new Set(some.flatMap(({ condition }) => condition.inlets));
    const acted = new Set(some.flatMap(({ steps }) => steps.flatMap(({ inlets }) => inlets)));
    return { tested: [...tested], held: [...acted].filter((inlet) => !tested.has(inlet)) };
  };
  const groups = new Map<string, Uses>();
  return (compiled) => {
    const { group } = compiled.rule;
    if (group === undefined) return usesOf([compiled]);
    if (!groups.has(group)) groups.set(group, usesOf(rules.filter(({ rule }) => rule.group === group)));
    return groups.get(group)!;
  };
}

function blaming(definition: PolicyDefinition, rule: Rule): Blame {
  return (cause) => {
    const { code = "rules.failed", hint, blame, symbol } = cause instanceof WaybillError ? cause : {};
    const why = cause instanceof DotNetException || !(cause instanceof Error) ? describeFailure(cause) : cause.message;
    const message = `The rule "${rule.name}" of ${titleOf(definition)} failed. ${why}`;
    return new WaybillError(code, { message, hint, blame, symbol, cause, ...rule.at });
  };
}
