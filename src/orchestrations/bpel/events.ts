import type { XmlElement } from "../../xml/index.ts";
import type { Delay, Env, Expression, Receive, Shape } from "../model.ts";
import { valueType, wholeValue } from "./definitions.ts";
import { writtenIn } from "./expressions.ts";
import { raise } from "./faults.ts";
import { compileReception, type Reception } from "./inbound.ts";
import { invalid, listed, named, required, requiredChild } from "./names.ts";
import { addressed } from "./partner-links.ts";
import { compileScope, type ScopeOptions } from "./scopes.ts";
import type { Site } from "./site.ts";
import { compileDelay, compileDuration, deadlineOf } from "./times.ts";

interface Branch {
  readonly trigger: Receive | Delay;
  readonly body: Shape;
}

/** The activity of a scope or a process, beside its event handlers. They take no event once it has ended. */
export function eventfulBody(scope: XmlElement): ScopeOptions["body"] {
  return (outer) => {
    const events = scope.child("eventHandlers")?.children.filter(({ local }) => /^on[A-Z]/.test(local)) ?? [];
    if (events.length === 0) return outer.body(scope);
    const site = outer.with({ isConcurrent: true });
    const ended = site.allocate();
    const hasEnded = ({ values }: Env): boolean => values[ended] === true;
    const main = site.sequence(scope, [site.body(scope), site.signal(scope, ({ values }) => (values[ended] = true))]);
    const handlers = events.map((event) =>
      site.attempt(event, () => (event.is("onAlarm") ? compileAlarm : compileEvent)(event, hasEnded, site)),
    );
    // The handlers of a scope that holds the start of the process are enabled only after that.
    const starts = scope.descendants().some((each) => each.attribute("createInstance") === "yes");
    return { ...site.label(scope), kind: "parallel", shapes: starts ? [main, ...handlers] : [...handlers, main] };
  };
}

/** Each event opens a round that listens for the next, so that handlers run side by side. */
function repeatedly(at: XmlElement, hasEnded: Expression<boolean>, site: Site, make: () => Branch): Shape {
  const count = site.allocate();
  const from = site.allocate();
  const { trigger, body } = make();
  const another = site.signal(at, ({ values }) => (values[count] = Number(values[count]) + 1));
  const branches = [{ trigger, body: site.sequence(at, [another, body]) }];
  const round: Shape = { ...site.label(at), kind: "listen", branches, until: hasEnded };
  const rounds = site.rounds(at, from, ({ values }) => Number(values[count]), round);
  const restart = site.action(at, ({ values }) => (values[count] = 1));
  return site.loop(at, (env) => !hasEnded(env), site.sequence(at, [restart, rounds]));
}

function compileEvent(event: XmlElement, hasEnded: Expression<boolean>, site: Site): Shape {
  return repeatedly(event, hasEnded, site, () => {
    let reception: Reception;
    const begin = (inner: Site): Shape => (reception = compileReception(event, false, inner)).accept;
    const scope = event.is("onEvent") ? requiredChild(event, "scope") : event;
    const declare = event.is("onEvent") ? (inner: Site) => declareReceived(event, inner) : undefined;
    const body = compileScope(scope, site, { body: eventfulBody(scope), hasExchange: true, declare, begin });
    return { trigger: reception!.trigger, body };
  });
}

/** The variables of an `onEvent` belong to its scope. */
function declareReceived(event: XmlElement, site: Site): Site {
  const { definitions } = site.build;
  const name = event.attribute("variable");
  if (name !== undefined) {
    const isMessage = event.attribute("messageType") !== undefined;
    return site.declare(
      name,
      isMessage
        ? definitions.message(event, "messageType")
        : valueType(definitions.schemas.contentOf(event, wholeValue)),
    );
  }
  return listed(event, "fromPart").reduce((inner, each) => {
    const { parts } = addressed(event, "own", site).operation.input.type;
    return inner.declare(required(each, "toVariable"), valueType(named(parts, required(each, "part"), "part", each)));
  }, site);
}

function compileAlarm(alarm: XmlElement, hasEnded: Expression<boolean>, site: Site): Shape {
  const written = writtenIn(alarm, "repeatEvery");
  if (!written) {
    const branches = [{ trigger: compileDelay(alarm, site), body: site.body(alarm) }];
    return { ...site.label(alarm), kind: "listen", branches, until: hasEnded };
  }
  if (!alarm.child("scope")) invalid(alarm, "The activity of an event handler must be a <scope>.");
  const interval = compileDuration(written, site);
  const next = (env: Env, now: number): number => {
    const time = interval(env, now);
    return time > now ? time : raise("invalidExpressionValue", "repeatEvery must be longer than nothing.");
  };
  const first = deadlineOf(alarm, site) ?? next;
  const hasRung = site.allocate();
  return repeatedly(alarm, hasEnded, site, () => ({
    trigger: {
      ...site.traced(alarm),
      kind: "delay",
      until: (env, now) => (env.values[hasRung] ? next : first)(env, now),
    },
    body: site.sequence(alarm, [site.action(alarm, ({ values }) => (values[hasRung] = true)), site.body(alarm)]),
  }));
}
