// Steps become shapes of the one process model.
import { blocks } from "../../../base/index.ts";
import { shapesIn, type Delay, type Env, type Label, type Scope, type Shape } from "../../model.ts";
import { inputsSlot, resultSlot, type Built, type DelayStep, type Step, type StepOf } from "../blueprint.ts";
import { timeOf } from "../durations.ts";
import { linkCorrelate, linkReceive, linkSend } from "./exchanges.ts";
import { operations, type Linked } from "./operations.ts";
import { Site } from "./site.ts";
import { linkTask } from "./tasks.ts";

const usualConcurrency = 100;

export function link(step: Step, site: Site): Shape {
  const all = (steps: readonly Step[]): Shape[] => steps.map((each) => link(each, site));
  switch (step.kind) {
    case "code": {
      const { code, forgets } = step;
      const run = (env: Env): void => {
        if (code !== undefined) site.evaluate(code, env);
        for (const slot of forgets) env.values[site.offset + slot] = undefined;
      };
      return { ...site.label(step), kind: "action", run };
    }
    case "sequence":
      return { ...marked(step, site), kind: "sequence", shapes: all(step.steps) };
    case "parallel":
      return { ...site.label(step), kind: "parallel", shapes: all(step.steps) };
    case "each":
      return linkEach(step, site);
    case "exit":
      return { ...site.label(step), kind: "exit", target: site.marks.get(step.mark)! };
    case "decide": {
      const choice = site.read<number>(step.choice);
      const label = site.label(step);
      const branches = step.branches.map(({ upTo, body }, place) => ({
        isElse: place > 0,
        when: (env: Env) => choice(env) <= upTo,
        body: link(body, site),
      }));
      return { ...label, kind: "decide", branches };
    }
    case "loop": {
      const when = (env: Env): boolean => step.when === undefined || Boolean(site.evaluate(step.when, env));
      return { ...marked(step, site), kind: "loop", when, body: link(step.body, site), mayYield: true };
    }
    case "try": {
      const scope = plainScope(site.label(step), link(step.body, site));
      return {
        ...scope,
        handlers: [{ catches: () => true, variable: site.offset + step.error, body: link(step.handler, site) }],
      };
    }
    case "finally":
      return { ...site.label(step), kind: "finally", body: link(step.body, site), cleanup: link(step.cleanup, site) };
    case "send":
      // A scope ends when what was sent in it has been acknowledged.
      return step.confirms ? plainScope(site.label(step, false), linkSend(step, site)) : linkSend(step, site);
    case "receive":
      return linkReceive(step, site);
    case "correlate":
      return linkCorrelate(step, site);
    case "delay":
      return linkDelay(step, site);
    case "listen": {
      const label = site.label(step);
      const branches = step.branches.map(({ trigger, body }) => ({
        trigger: trigger.kind === "delay" ? linkDelay(trigger, site) : linkReceive(trigger, site),
        body: link(body, site),
      }));
      return { ...label, kind: "listen", branches };
    }
    case "scope":
      return linkScope(step, site);
    case "compensation":
      return linkCompensation(step, site);
    case "compensate":
      return linkCompensate(step, site);
    case "task":
      return linkTask(step, site);
    case "operation":
      return linkOperation(step, site);
    case "call":
      return linkCall(step, site);
    case "start":
      return linkStart(step, site);
    case "suspend":
    case "terminate": {
      const reason = site.read<string | undefined>(step.reason);
      return { ...site.label(step), kind: step.kind, reason: (env) => String(reason(env) ?? "") };
    }
  }
}

function marked(step: StepOf<"sequence" | "loop">, site: Site): Label {
  const label = site.label(step);
  if (step.mark !== undefined) site.marks.set(step.mark, label.id);
  return label;
}

function linkEach(step: StepOf<"each">, site: Site): Shape {
  const { linking, offset } = site;
  const [label, before] = [site.label(step), linking.variables];
  const body = link(step.body, site);
  const ofCallees = Array.from({ length: linking.variables - before }, (_, place) => before + place);
  const [items, limit] = [site.read<unknown[]>(step.items), site.read<number | undefined>(step.concurrency)];
  const concurrency = (env: Env): number => {
    const most = limit(env) ?? usualConcurrency;
    if (!(most >= 1)) throw new RangeError(`The concurrency must be at least 1, and it is ${most}.`);
    return most;
  };
  const variables = [...step.own.map((slot) => offset + slot), ...ofCallees];
  return { ...label, kind: "each", count: (env) => items(env).length, concurrency, variables, body };
}

function deadline(slot: number, isOptional: boolean, site: Site): Delay["until"] {
  const time = site.read(slot);
  return (env, now) => (isOptional && time(env) === undefined ? Infinity : timeOf(time(env), now));
}

function linkDelay(step: DelayStep, site: Site): Delay {
  return { ...site.label(step), kind: "delay", until: deadline(step.time, step.isTimeout, site) };
}

/** The compiler forgets each variable after its last use, so a scope has none of its own. */
function plainScope(label: Label, body: Shape): Scope {
  const variables = { from: 0, to: 0 };
  return {
    ...label,
    kind: "scope",
    variables,
    body,
    handlers: [],
    transaction: undefined,
    deadline: undefined,
    shares: undefined,
  };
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

function linkScope(step: StepOf<"scope">, site: Site): Scope {
  const atomic = step.isAtomic ? { retries: true } : undefined;
  const scope = transaction(site.label(step), link(step.body, site), site, { atomic });
  if (atomic && scope.transaction!.remembersInner)
    site.report("atomic", step, "An atomic scope is undone as a whole. Call `flow.onCompensate` after it, not in it.");
  site.linking.scopes.push(scope);
  return {
    ...scope,
    deadline: step.timeout === undefined ? undefined : deadline(step.timeout, true, site),
    shares: step.shares?.map((slot) => site.offset + slot),
  };
}

/** A transaction that commits at once, with the values that its compensation will need. */
function linkCompensation(step: StepOf<"compensation">, site: Site): Scope {
  const { offset } = site;
  const keep = site.action(step, ({ values }) => {
    for (const { from, to } of step.kept) values[offset + to] = values[offset + from];
  });
  const scope = transaction(site.label(step), keep, site, { compensation: link(step.body, site) });
  const from = offset + (step.kept[0]?.to ?? 0);
  site.linking.scopes.push(scope);
  return { ...scope, variables: { from, to: from + step.kept.length } };
}

function linkCompensate(step: StepOf<"compensate">, site: Site): Shape {
  const { target } = step;
  const scope = site.linking.scopes.findLast(({ name }) => name === target)?.id;
  if (target !== undefined && scope === undefined)
    site.report("missing-symbol", step, `No scope or compensation above this is named "${target}".`, target);
  return { ...site.label(step), kind: "compensate", scope };
}

function linkOperation(step: StepOf<"operation">, site: Site): Shape {
  const { linking } = site;
  let linked: Linked | undefined;
  async function find(): Promise<void> {
    const { value, findings } = await operations[step.operation]!.link(step.artifact, site.blueprint.file, linking.kit);
    const cause = findings.find(blocks);
    if (cause) linking.findings.push({ ...cause, ...site.place(step) });
    linking.runsUserCode ||= value?.runsUserCode === true;
    linked = value;
  }
  linking.pending.push(find());
  const inputs = site.read<unknown[]>(step.inputs);
  const run = async (env: Env): Promise<void> => site.frame(env).set(step.result, await linked!.run(inputs(env), env));
  return { ...site.label(step), kind: "action", run };
}

function linkCall(step: StepOf<"call">, site: Site): Shape {
  const { linking } = site;
  const blueprint = site.resolve(step.callee, step);
  let above: Site | undefined = site;
  while (above && above.blueprint !== blueprint) above = above.caller;
  if (above) site.report("recursion", step, "An orchestration cannot call itself. Write a loop, or use `flow.start`.");
  if (above || !blueprint) return site.sequence(step, []);

  const label = site.label(step);
  const callee = new Site(linking, blueprint, () => site.built.code[step.code]!(undefined!, undefined) as Built, site);
  const body = site.sequence(step, [
    site.action(step, (env) => callee.frame(env).set(inputsSlot, site.frame(env).get(step.inputs))),
    link(blueprint.body, callee),
    site.action(step, (env) => site.frame(env).set(step.result, callee.frame(env).get(resultSlot))),
  ]);
  const variables = { from: callee.offset, to: callee.offset + blueprint.variables.length };
  return { ...transaction(label, body, site), variables };
}

function linkStart(step: StepOf<"start">, site: Site): Shape {
  const { linking } = site;
  const blueprint = site.resolve(step.callee, step);
  const isDefault = blueprint?.names.includes("default");
  const orchestration = isDefault ? linking.kit.surroundings.nameOf(blueprint!.file) : undefined;
  if (blueprint && orchestration === undefined) {
    const message = `Only what is deployed can be started. Make it the default export of its file, and list that under \`orchestrations\` in waybill.yaml.`;
    site.report("missing-symbol", step, message, blueprint.file);
  } else if (blueprint?.isActivated)
    site.report(
      "activation",
      step,
      `A message starts ${orchestration}, so \`flow.start\` cannot. Send it one instead.`,
    );
  const inputs = site.read(step.inputs);
  return { ...site.label(step), kind: "start", orchestration: orchestration ?? "", parameters: (env) => [inputs(env)] };
}
