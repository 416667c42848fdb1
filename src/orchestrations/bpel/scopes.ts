import type { XmlElement } from "../../xml/index.ts";
import type { Env, Scope, Shape } from "../model.ts";
import { compileInitializer } from "./assign.ts";
import { declareCorrelation } from "./correlations.ts";
import { valueType, wholeValue } from "./definitions.ts";
import { compileCatches, exitHandler } from "./fault-handlers.ts";
import { activitiesIn } from "./grammar.ts";
import { eliminate } from "./links.ts";
import { flag, invalid, listed, named, nameIn, required, unsupported } from "./names.ts";
import { declarePartnerLink } from "./partner-links.ts";
import { beginExchange, checkAnswered } from "./requests.ts";
import type { Site } from "./site.ts";

/** How a scope differs from a plain `<scope>`. */
export interface ScopeOptions {
  /** Makes its activity. */
  readonly body: (site: Site) => Shape;
  /** It has a default message exchange of its own. */
  readonly hasExchange?: boolean;
  /** Declares the variables that it has without saying so. */
  readonly declare?: (site: Site) => Site;
  /** Gives them their values, before anything else in it runs. */
  readonly begin?: (site: Site) => Shape;
  /** Runs when its activity has ended with no fault. */
  readonly succeed?: Shape;
}

/** A process, a scope, or an invoke that has handlers. */
export function compileScope(element: XmlElement, outer: Site, options: ScopeOptions): Shape {
  const from = outer.build.variableCount;
  const own = (local: string): XmlElement | undefined => element.child(local, element.namespace);
  const isIsolated = flag(element, "isolated") ?? flag(element, "variableAccessSerializable");
  if (isIsolated && outer.around.uses) invalid(element, "An isolated scope cannot stand inside another.");
  const compensation = own("compensationHandler");
  const hasWork = element.descendants("compensationHandler").some((each) => each !== compensation);
  const isTransaction = hasWork || compensation !== undefined;
  const exchanges = [
    ...(options.hasExchange ? [""] : []),
    ...listed(element, "messageExchange").map((each) => required(each, "name")),
  ];
  const exchangeVariables = exchanges.map(() => outer.allocate());
  const { compensable, uses, exitsOnStandardFault } = outer.around;
  const inside = outer.with({
    exchanges: new Map([
      ...outer.around.exchanges,
      ...exchanges.map((name, at) => [name, exchangeVariables[at]!] as const),
    ]),
    exitsOnStandardFault: flag(element, "exitOnStandardFault") ?? exitsOnStandardFault,
    compensable: compensable && isTransaction ? "hidden" : compensable,
    children: new Map(),
    uses: isIsolated ? new Set() : uses,
  });
  const { site, initializers } = declareAll(element, options.declare?.(inside) ?? inside);

  const hasExchanges = exchanges.length > 0;
  const main = site.sequence(element, [
    hasExchanges && site.action(element, (env: Env) => exchangeVariables.forEach((each) => beginExchange(env, each))),
    options.begin?.(site),
    ...initializers,
    options.body(site),
    hasExchanges && site.action(element, (env) => checkAnswered(env, exchangeVariables)),
    options.succeed,
  ]);

  const handling = site.with({
    compensable: { hasWork, scopes: site.around.children! },
    children: new Map(),
    fault: undefined,
  });
  const holder = own("faultHandlers") ?? element;
  const catches = holder.children.filter((each) => each.is("catch") || each.is("catchAll"));
  const forced = catches.find(
    (each) => site.build.version === "1.1" && nameIn(each, "faultName")?.local === "forcedTermination",
  );
  const dead = activitiesIn(element, site.build.version);
  const handlers = [
    ...(site.around.exitsOnStandardFault ? [exitHandler(element, site)] : []),
    ...compileCatches(
      catches.filter((each) => each !== forced),
      () => eliminate(element, dead, site),
      handling,
    ),
  ];
  const termination = own("terminationHandler") ?? forced;
  const cleanup = termination ? handling.body(termination) : hasWork && undoAll(element, site);
  const body: Shape =
    cleanup && outer.around.isConcurrent
      ? { ...site.label(element), kind: "finally", body: main, cleanup, onlyIfStopped: true }
      : main;
  const transaction = isTransaction
    ? {
        compensation: compensation && handling.body(compensation),
        outcome: site.allocate(),
        remembersInner: hasWork,
        atomic: undefined,
      }
    : undefined;
  const shares = isIsolated ? [...site.around.uses!].filter((variable) => variable < from) : undefined;
  const scope: Scope = { ...site.block(element, from, body, handlers), transaction, shares };
  const name = element.attribute("name");
  if (name !== undefined && element.is("scope") && outer.around.children?.has(name))
    invalid(element, `Another scope beside this one is called ${name}. Rename one.`, name);
  if (name !== undefined) outer.around.children?.set(name, scope.id);
  return site.sequence(element, [scope, eliminate(element, [element], outer, true)]);
}

function undoAll(at: XmlElement, site: Site): Shape {
  return { ...site.label(at), kind: "compensate", scope: undefined };
}

function declareAll(scope: XmlElement, outer: Site): { site: Site; initializers: Shape[] } {
  const { definitions } = outer.build;
  const declared = (item: string): XmlElement[] => {
    const all = listed(scope, item);
    const repeat = all.find(
      (each, at) => all.findIndex((one) => one.attribute("name") === each.attribute("name")) < at,
    );
    return repeat ? invalid(repeat, `The ${item} ${repeat.attribute("name")} is declared twice.`) : all;
  };
  const links = declared("partnerLink").map((each) => declarePartnerLink(each, outer));
  const sets = declared("correlationSet").map((each) => declareCorrelation(each, outer));
  let site = outer.with({
    partnerLinks: new Map([...outer.around.partnerLinks, ...links.map((link) => [link.name, link] as const)]),
    correlations: new Map([...outer.around.correlations, ...sets.map((set) => [set.name, set] as const)]),
  });
  const initializers: Shape[] = [];
  for (const element of declared("variable")) {
    const [name, from] = [required(element, "name"), element.child("from")];
    const isMessage = element.attribute("messageType") !== undefined;
    if (isMessage && (element.attribute("type") ?? element.attribute("element")))
      invalid(element, "Give <variable> one kind of type, and only one.");
    const type = isMessage
      ? definitions.message(element, "messageType")
      : valueType(definitions.schemas.contentOf(element, wholeValue));
    site = site.declare(name, type);
    if (from) initializers.push(compileInitializer(from, site.variable(name, element), site));
  }
  return { site, initializers };
}

export function compileCompensate(element: XmlElement, site: Site): Shape {
  const compensable =
    site.around.compensable ??
    invalid(element, `<${element.local}> can stand only in a fault, compensation or termination handler.`);
  if (compensable === "hidden")
    return unsupported(
      element,
      `<${element.local}> in a scope that has compensation of its own`,
      "Move it out of that scope.",
    );
  const name = element.is("compensateScope") ? required(element, "target") : element.attribute("scope");
  const scope = name === undefined ? undefined : named(compensable.scopes, name, "directly enclosed scope", element);
  return compensable.hasWork ? { ...site.traced(element), kind: "compensate", scope } : site.sequence(element, []);
}
