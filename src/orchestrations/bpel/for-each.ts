import { xsdNamespace, type XmlElement } from "../../xml/index.ts";
import type { Env, Expression, Shape } from "../model.ts";
import { valueType, wholeValue } from "./definitions.ts";
import { eventfulBody } from "./events.ts";
import { compileText, ownText, requiredIn, type Written } from "./expressions.ts";
import { faultIn, ownFault, raise, Raised } from "./faults.ts";
import { elementXml } from "./markup.ts";
import { flag, keyOf, required, requiredChild } from "./names.ts";
import { compileScope } from "./scopes.ts";
import type { Site } from "./site.ts";
import { store } from "./variables.ts";

const largest = 2 ** 32 - 1;
const root = { namespace: "", local: wholeValue };
const counterType = valueType({
  root,
  type: { namespace: xsdNamespace, local: "unsignedInt" },
  simple: { builtIn: "unsignedInt", primitive: "decimal" },
});
/** Stops the branches that are not needed. It is thrown outside their scopes, so no handler of theirs sees it. */
const enough = ownFault("enoughBranches", "The completion condition is met.");

function compileCount(written: Written, site: Site): Expression<number> {
  const text = compileText(written, site);
  return (env) => {
    const value = text(env);
    if (/^\s*\+?\d+\s*$/.test(value) && Number(value) <= largest) return Number(value);
    return raise("invalidExpressionValue", `<${written.at.local}> is not a whole number from 0 to ${largest}.`);
  };
}

export function compileForEach(element: XmlElement, outer: Site): Shape {
  required(element, "parallel");
  const isParallel = flag(element, "parallel")!;
  const site = isParallel ? outer.with({ isConcurrent: true }) : outer;
  const [scope, counter] = [requiredChild(element, "scope"), required(element, "counterName")];
  const [startOf, finalOf] = ["startCounterValue", "finalCounterValue"].map((name) =>
    compileCount(requiredIn(element, name), site),
  );
  const branches = element.child("completionCondition")?.child("branches");
  const neededOf = branches && compileCount(ownText(branches), site);
  const countsOnlySuccess = branches && flag(branches, "successfulBranchesOnly");

  const [start, count, needed, done, number] = [
    site.allocate(),
    site.allocate(),
    site.allocate(),
    site.allocate(),
    site.allocate(),
  ];
  const at = ({ values }: Env, variable: number): number => values[variable] as number;
  const isMet = (env: Env): boolean => neededOf !== undefined && at(env, done) >= at(env, needed);
  const begin = site.action(element, (env) => {
    const { values } = env;
    values[start] = startOf!(env);
    values[count] = Math.max(finalOf!(env) - at(env, start) + 1, 0);
    values[needed] = neededOf?.(env) ?? 0;
    values[done] = values[number] = 0;
    if (at(env, needed) > at(env, count)) raise("invalidBranchCondition", "It needs more branches than it has.");
  });
  const tally = (): Shape => site.action(element, (env) => (env.values[done] = at(env, done) + 1));
  const branch = compileScope(scope, site, {
    body: eventfulBody(scope),
    hasExchange: isParallel,
    declare: (inner) => inner.declare(counter, counterType),
    begin(inner) {
      const variable = inner.variable(counter, element);
      const xml = (env: Env): string => elementXml(root, String(at(env, start) + at(env, number)));
      return inner.action(element, (env) => store(env, variable, { [wholeValue]: xml(env) }));
    },
    succeed: countsOnlySuccess ? tally() : undefined,
  });
  const advance = site.action(element, (env) => {
    if (!isParallel) env.values[number] = at(env, number) + 1;
    else if (isMet(env)) throw new Raised(enough);
  });
  const body = site.sequence(element, [branch, neededOf && !countsOnlySuccess && tally(), advance]);
  const check = site.action(element, (env) => {
    if (neededOf && !isMet(env)) raise("completionConditionFailure", "Too few branches have completed.");
  });
  const all = isParallel
    ? site.rounds(element, number, (env) => (isMet(env) ? 0 : at(env, count)), body)
    : site.loop(element, (env) => at(env, number) < at(env, count) && !isMet(env), body);
  const stopped = {
    variable: site.allocate(),
    catches: (exception: unknown) => keyOf(faultIn(exception).name) === keyOf(enough.name),
    body: site.sequence(element, []),
  };
  return site.block(
    element,
    start,
    site.sequence(element, [begin, all, check]),
    isParallel && neededOf ? [stopped] : [],
  );
}
