// Steps become shapes of the one process model.
import { blocks } from "../../../base/index.ts";
import type { Delay, Env, Label, Shape } from "../../model.ts";
import type { DelayStep, Step, StepOf } from "../blueprint.ts";
import { linkCorrelate, linkReceive, linkSend } from "./exchanges.ts";
import { linkCall, linkStart } from "./invocations.ts";
import { operations, type Linked } from "./operations.ts";
import { deadline, linkCompensate, linkCompensation, linkScope, plainScope } from "./scopes.ts";
import type { Site } from "./site.ts";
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
      return linkScope(step, site, link);
    case "compensation":
      return linkCompensation(step, site, link);
    case "compensate":
      return linkCompensate(step, site);
    case "task":
      return linkTask(step, site);
    case "operation":
      return linkOperation(step, site);
    case "call":
      return linkCall(step, site, link);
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

function linkDelay(step: DelayStep, site: Site): Delay {
  return { ...site.label(step), kind: "delay", until: deadline(step.time, step.isTimeout, site) };
}

function linkOperation(step: StepOf<"operation">, site: Site): Shape {
  const { linking } = site;
  let linked: Linked | undefined;
  async function find(): Promise<void> {
    const { value, findings } = await operations[step.operation]!.link(step.artifact, site.blueprint.file, linking.kit);
    const cause = findings.find(blocks) ?? findings.find(({ code }) => code === "rules.unknown-policy");
    if (cause) linking.findings.push({ ...cause, ...site.place(step) });
    linking.runsUserCode ||= value?.runsUserCode === true;
    linked = value;
  }
  linking.pending.push(find());
  const inputs = site.read<unknown[]>(step.inputs);
  const run = async (env: Env): Promise<void> => site.frame(env).set(step.result, await linked!.run(inputs(env), env));
  return { ...site.label(step), kind: "action", run };
}
