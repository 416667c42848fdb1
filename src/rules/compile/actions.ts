import { isSameTable, TypedDataTable } from "../facts/typed-facts.ts";
import { shortPath } from "../facts/xml-paths.ts";
import { refusal } from "../faults.ts";
import type { Action, Expression, Field } from "../model.ts";
import type { Inlet, Tuple } from "../network/facts.ts";
import type { Controls } from "../network/nodes.ts";
import type { Expressions } from "./expressions.ts";
import type { Members } from "./members.ts";
import { converted } from "./term.ts";
import { conversion, shown } from "./values.ts";
import type { Variables } from "./variables.ts";

export interface Step {
  readonly inlets: readonly Inlet[];
  readonly run: (facts: Tuple, controls: Controls) => unknown;
}

export interface Compilers {
  readonly expressions: Expressions;
  readonly variables: Variables;
  readonly members: Members;
}

export function compileAction(action: Action, compilers: Compilers): Step {
  const { expressions, members } = compilers;
  switch (action.kind) {
    case "set":
      return assignment(action.field, action.value, compilers);
    case "evaluate": {
      const { inlets, evaluate } = expressions.inAction(action.value);
      return { inlets, run: evaluate };
    }
    case "halt": {
      const { inlets, evaluate } = converted(expressions.inAction(action.clearsAgenda), "bool");
      return { inlets, run: (facts, controls) => controls.halt(evaluate(facts) === true) };
    }
    case "clear":
      return { inlets: [], run: (_, controls) => controls.later((memory) => memory.retractAll(() => true)) };
    case "retractByType":
      return retractionByType(action.target, compilers);
    default: {
      const verb = action.kind;
      const { inlets, evaluate } = members.boxed(expressions.inAction(action.target));
      const run: Step["run"] = (facts, controls) => {
        const target = evaluate(facts);
        controls.later((memory) => memory[verb](target));
      };
      return { inlets, run };
    }
  }
}

function assignment({ fact, path, type }: Field, source: Expression, { expressions, variables }: Compilers): Step {
  if (fact.kind === "class") {
    const target = { kind: "fact", fact } as const;
    const setter = expressions.inAction({
      kind: "call",
      target,
      member: path,
      arguments: [source],
      hasSideEffects: true,
    });
    return { inlets: setter.inlets, run: setter.evaluate };
  }
  const inlet = variables.inletOf(fact);
  const given = expressions.inAction(source);
  const takesAny = (type === "object" || type === "string") && !conversion(given.type, type);
  const { inlets, evaluate } = takesAny ? given : converted(given, type);
  const accessor = expressions.accessor(fact, path, takesAny ? "object" : type);
  return {
    inlets: [inlet, ...inlets],
    run(facts, { noteChange }) {
      const [target, value] = [facts[inlet.place]!, evaluate(facts)];
      accessor.write(target.value, value);
      target.isChanged = true;
      noteChange?.(`${shortPath(path)} = ${shown(value)}`);
    },
  };
}

/** It names a type, so the rule needs no fact of that type, and does not fire for each. */
function retractionByType(target: Expression, { variables }: Compilers): Step {
  if (target.kind !== "fact") throw refusal("type", "Retracting by type needs a fact, and not a value.");
  const { kind, holds } = variables.classOf(target.fact);
  const isMeant = (value: unknown): boolean =>
    holds(value) || (kind.kind === "row" && value instanceof TypedDataTable && isSameTable(value, kind));
  return { inlets: [], run: (_, controls) => controls.later((memory) => memory.retractAll(isMeant)) };
}
