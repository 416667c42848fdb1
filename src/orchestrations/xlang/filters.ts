import { defaultLimits, silentLogger, withArticle } from "../../base/index.ts";
import type { Expression } from "../../dotnet/index.ts";
import { parseScalar, type Filter, type Operator, type Test } from "../../messages/index.ts";
import type { Env } from "../model.ts";
import { compileValue } from "./expressions.ts";
import { refusal } from "./refusal.ts";
import type { Site } from "./site.ts";
import { pathOf } from "./syntax.ts";

const comparisons: readonly string[] = ["==", "!=", "<", "<=", ">", ">="];
const mostGroups = 1_000;

export function both(one: Filter, other: Filter): Filter {
  return one.flatMap((tests) => other.map((more) => [...tests, ...more]));
}

/** The filter of an activating receive. */
export function filterOf(syntax: Expression, site: Site): Filter {
  if (syntax.kind !== "binary" || (syntax.operator !== "||" && syntax.operator !== "&&"))
    return [[testOf(syntax, site)]];
  const [left, right] = [filterOf(syntax.left, site), filterOf(syntax.right, site)];
  if (syntax.operator === "||") return [...left, ...right];
  if (left.length * right.length > mostGroups)
    throw refusal("filter", "The filter has too many alternatives. Simplify it.", syntax.at);
  return both(left, right);
}

function testOf(syntax: Expression, site: Site): Test {
  const { toolkit } = site.build;
  const isExists = syntax.kind === "unary" && syntax.operator === "exists";
  const isComparison = syntax.kind === "binary" && comparisons.includes(syntax.operator);
  const name = pathOf(isExists ? syntax.operand : isComparison ? syntax.left : syntax)?.join(".");
  if (name === undefined || !(isExists || isComparison))
    throw refusal("filter", "A filter compares context properties with constants. Write it so.", syntax.at);
  const { key: property, ...declared } = toolkit.property(name, site.service.namespace, syntax.at);
  if (syntax.kind !== "binary") return { property, operator: "exists", type: declared.type, value: "" };

  const constant = compileValue(syntax.right, { ...site, names: [new Map()] });
  const given = constantOf(constant.evaluate);
  const text = given === undefined ? undefined : toolkit.embedding.textFormOf(constant.type)?.format(given);
  const isUntyped = declared.builtIn === undefined;
  const type =
    isUntyped && typeof given === "number"
      ? "number"
      : isUntyped && typeof given === "boolean"
        ? "boolean"
        : declared.type;
  const value = text === undefined ? undefined : parseScalar(text, type);
  if (value === undefined)
    throw refusal(
      "filter",
      `${name} is compared with what is not ${withArticle(type)} constant. Correct it.`,
      syntax.at,
      name,
    );
  return { property, operator: syntax.operator as Operator, type, value };
}

function constantOf(evaluate: (env: Env) => unknown): unknown {
  try {
    return evaluate({
      values: [],
      instanceId: "",
      now: 0,
      run: { limits: defaultLimits, log: silentLogger } as Env["run"],
    });
  } catch {
    return undefined;
  }
}
