// Scopes, with their handlers and compensations.
import { bareScope, shapesIn, type Delay, type Handler, type Label, type Scope, type Shape } from "../../model.ts";
import type { Step, StepLabel, StepOf, Undoing } from "../blueprint.ts";
import { timeOf } from "../durations.ts";
import { exceptionOf } from "./dotnet.ts";
import { MessageValue } from "./message.ts";
import type { Site } from "./site.ts";

type Link = (step: Step, site: Site) => Shape;

export function deadline(slot: number, isOptional: boolean, site: Site): Delay["until"] {
  const { bridge } = site.linking.kit;
  return (env, now) => {
    const time = site.frame(env).get(slot);
    if (isOptional && time === undefined) return Infinity;
    return bridge?.owns(time) ? bridge.instantOf(time, now) : timeOf(time, now);
  };
}

/** The compiler forgets each variable after its last use, so a scope has none of its own. */
export function plainScope(label: Label, body: Shape): Scope {
  return bareScope(label, { from: 0, to: 0 }, body);
}

/** A scope that remembers the compensations inside it. */
export function transaction(label: Label, body: Shape, site: Site, details: Partial<Scope["transaction"]> = {}): Scope {
  const remembersInner = shapesIn(body).some((shape) => shape.kind === "scope" && shape.transaction?.compensation);
  const outcome = site.linking.variables++;
  return {
    ...plainScope(label, body),
    transaction: { outcome, compensation: undefined, atomic: undefined, remembersInner, ...details },
  };
}

export function linkScope(step: StepOf<"scope">, site: Site, link: Link): Scope {
  const [label, body] = [site.label(step), link(step.body, site)];
  const details = {
    atomic: step.isAtomic ? { retries: step.retries } : undefined,
    ...(!step.compensates && { remembersInner: false }),
  };
  const scope = step.compensation
    ? compensable(label, [body], step.compensation, site, link, details)
    : transaction(label, body, site, details);
  if (step.isAtomic && scope.transaction!.remembersInner)
    site.report("atomic", step, "An atomic scope is undone as a whole. Call `flow.onCompensate` after it, not in it.");
  const handlers = step.handlers.map((handler) => linkHandler(handler, site, link));
  site.linking.scopes.push(scope);
  return {
    ...scope,
    handlers,
    deadline: step.timeout === undefined ? undefined : deadline(step.timeout, true, site),
    shares: step.shares?.map((slot) => site.offset + slot),
  };
}

function linkHandler({ type, error, body }: StepOf<"scope">["handlers"][number], site: Site, link: Link): Handler {
  const { kit, ports } = site.linking;
  const variable = site.offset + error;
  if (type === "*") return { catches: () => true, variable, body: link(body, site) };
  const portNames = [...ports.values()].map(({ ref }) => ref.name);
  const catches = kit.dotNet.catcher(type, portNames);
  if (!catches) site.report("missing-symbol", body, `${type} is neither a .NET type nor Port.Operation.Fault.`, type);
  const isFault = portNames.includes(type.split(".")[0]!);
  const bind = site.action(body, (env) => {
    const exception = exceptionOf(env.values[variable], kit);
    const fault = isFault && new MessageValue(kit.dotNet.language.faultMessageOf(exception).copy(), undefined, kit);
    site.frame(env).set(error, fault || exception);
  });
  return {
    catches: (thrown) => catches!(exceptionOf(thrown, kit)),
    variable,
    body: site.sequence(body, [bind, link(body, site)]),
  };
}

/** A transaction that commits at once. */
export function linkCompensation(step: StepOf<"compensation">, site: Site, link: Link): Scope {
  const scope = compensable(site.label(step), [], step, site, link);
  site.linking.scopes.push(scope);
  return scope;
}

/** After its work, it keeps the values that its compensation will need. */
function compensable(
  label: Label,
  work: readonly Shape[],
  { body, kept }: Undoing,
  site: Site,
  link: Link,
  details: Partial<Scope["transaction"]> = {},
): Scope {
  const { offset } = site;
  const at: StepLabel = body;
  const keep = site.action(at, ({ values }) => {
    for (const { from, to } of kept) values[offset + to] = values[offset + from];
  });
  const scope = transaction(label, site.sequence(at, [...work, keep]), site, {
    ...details,
    compensation: link(body, site),
  });
  const from = offset + (kept[0]?.to ?? 0);
  return { ...scope, variables: { from, to: from + kept.length } };
}

export function linkCompensate(step: StepOf<"compensate">, site: Site): Shape {
  const { target } = step;
  const scope = site.linking.scopes.findLast(({ name }) => name === target)?.id;
  if (target !== undefined && scope === undefined)
    site.report("missing-symbol", step, `No scope or compensation above this is named "${target}".`, target);
  return { ...site.label(step), kind: "compensate", scope };
}
