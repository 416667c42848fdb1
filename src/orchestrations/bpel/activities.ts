import type { XmlElement } from "../../xml/index.ts";
import type { Shape } from "../model.ts";
import { compileAssign, compileValidate } from "./assign.ts";
import { eventfulBody } from "./events.ts";
import { compileCondition, requiredIn } from "./expressions.ts";
import { compileRethrow, compileThrow } from "./fault-handlers.ts";
import { compileForEach } from "./for-each.ts";
import { activitiesIn } from "./grammar.ts";
import { compileReceive, compileReception, compileReply } from "./inbound.ts";
import { compileCall } from "./invoke.ts";
import { compileFlow, eliminate, withLinks } from "./links.ts";
import { flag, invalid, requiredChild } from "./names.ts";
import { abandon } from "./requests.ts";
import { whileWaiting } from "./rivals.ts";
import { compileCompensate, compileScope } from "./scopes.ts";
import type { Site } from "./site.ts";
import { compileDelay } from "./times.ts";

type Compile = (element: XmlElement, site: Site) => Shape;

const compileExit: Compile = (element, site) => abandon(element, undefined, site);

const compilers: Readonly<Record<string, Compile>> = {
  receive: compileReceive,
  reply: compileReply,
  invoke: compileInvoke,
  assign: compileAssign,
  validate: compileValidate,
  throw: compileThrow,
  rethrow: compileRethrow,
  exit: compileExit,
  terminate: compileExit,
  wait: compileDelay,
  empty: (element, site) => ({ ...site.traced(element), kind: "sequence", shapes: [] }),
  compensate: compileCompensate,
  compensateScope: compileCompensate,
  sequence: (element, site) =>
    site.sequence(
      element,
      activitiesIn(element, site.build.version).map((each) => compileActivity(each, site)),
    ),
  if: compileChoice,
  switch: compileChoice,
  while: (element, site) =>
    site.loop(element, compileCondition(requiredIn(element, "condition"), site), site.body(element)),
  repeatUntil: compileRepeatUntil,
  forEach: compileForEach,
  pick: (element, site) => whileWaiting(element, site, (isWaiting) => compilePick(element, isWaiting, site)),
  flow: compileFlow,
  scope: (element, site) => compileScope(element, site, { body: eventfulBody(element) }),
};

export function compileActivity(element: XmlElement, outer: Site): Shape {
  return outer.attempt(element, () => {
    const suppressesJoinFailure = flag(element, "suppressJoinFailure") ?? outer.around.suppressesJoinFailure;
    const site = outer.with({ suppressesJoinFailure });
    return withLinks(element, compilers[element.local]!(element, site), site);
  });
}

function compileInvoke(element: XmlElement, site: Site): Shape {
  const hasHandlers = element.children.some(({ local }) => /^(catch|catchAll|compensationHandler)$/.test(local));
  const body = (inner: Site): Shape => compileCall(element, inner);
  return hasHandlers ? compileScope(element, site, { body }) : body(site);
}

/** What runs when one of several alternatives is taken. `holders` are the elements that hold their activities. */
function alternative(taken: XmlElement | undefined, holders: readonly XmlElement[], at: XmlElement, site: Site): Shape {
  // Each alternative looks through all the others, which is only worth it where there are links.
  const others = site.around.links.size === 0 ? [] : holders.filter((each) => each !== taken);
  const dead = others.flatMap((each) => activitiesIn(each, site.build.version));
  return site.sequence(at, [eliminate(at, dead, site), taken && site.body(taken)]);
}

function compileChoice(element: XmlElement, site: Site): Shape {
  const guarded = element.is("if") ? [element, ...element.childrenNamed("elseif")] : element.childrenNamed("case");
  const last = element.child("else") ?? element.child("otherwise");
  const holders = last ? [...guarded, last] : guarded;
  const branches = guarded.map((holder) => ({
    when: compileCondition(requiredIn(holder, "condition"), site),
    body: alternative(holder, holders, element, site),
  }));
  const otherwise = { when: () => true, isElse: true, body: alternative(last, holders, element, site) };
  return { ...site.traced(element), kind: "decide", branches: [...branches, otherwise] };
}

function compileRepeatUntil(element: XmlElement, site: Site): Shape {
  const isOver = site.allocate();
  const holds = compileCondition(requiredIn(element, "condition"), site);
  const test = site.action(element, (env) => (env.values[isOver] = holds(env)));
  const loop = site.loop(
    element,
    ({ values }) => values[isOver] !== true,
    site.sequence(element, [site.body(element), test]),
  );
  return site.block(element, isOver, loop);
}

function compilePick(element: XmlElement, isWaiting: number | undefined, site: Site): Shape {
  requiredChild(element, "onMessage");
  const activates = flag(element, "createInstance") ?? false;
  const holders = [...element.childrenNamed("onMessage"), ...element.childrenNamed("onAlarm")];
  const stopWaiting = (at: XmlElement): Shape | false =>
    isWaiting !== undefined && site.action(at, ({ values }) => (values[isWaiting] = null));
  const branches = holders.map((holder) => {
    if (holder.is("onAlarm") && (activates || holder.child("repeatEvery")))
      invalid(holder, "An <onAlarm> in a <pick> neither repeats nor starts an instance.");
    const { trigger, accept } = holder.is("onAlarm")
      ? { trigger: compileDelay(holder, site), accept: stopWaiting(holder) }
      : compileReception(holder, activates, site, isWaiting);
    return { trigger, body: site.sequence(holder, [accept, alternative(holder, holders, element, site)]) };
  });
  return { ...site.label(element), kind: "listen", branches };
}
