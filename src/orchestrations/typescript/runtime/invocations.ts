// `flow.call` and `flow.start`, of TypeScript and of an .odx.
import { blocks, type Compiled } from "../../../base/index.ts";
import { settingsOf } from "../../engine/ports.ts";
import { Data } from "../../engine/values.ts";
import { shapesIn, type Env, type Handler, type Shape } from "../../model.ts";
import { inputsSlot, resultSlot, type Built, type Step, type StepOf } from "../blueprint.ts";
import { exceptionOf, putArguments, takeResults, toDotNet } from "./dotnet.ts";
import { Box } from "./frames.ts";
import { usedPort } from "./ports.ts";
import { transaction } from "./scopes.ts";
import { Site } from "./site.ts";

type Invocation = StepOf<"call" | "start">;

/** A port among them becomes its settings, which are data. */
function inputsOf(step: Invocation, site: Site): (env: Env) => unknown[] {
  const given = site.read<unknown[]>(step.inputs);
  const ports = step.ports.map((each) =>
    each && site.portOf(each).ref.parameter === undefined ? usedPort(each, site) : undefined,
  );
  return (env) => given(env).map((value, place) => (ports[place] ? settingsOf(env, ports[place].port) : value));
}

export function linkCall(step: StepOf<"call">, site: Site, link: (step: Step, site: Site) => Shape): Shape {
  if (typeof step.callee === "string") return linkOdxCall(step, step.callee, site);
  const { linking } = site;
  const blueprint = site.resolve(step.callee, step);
  let above: Site | undefined = site;
  while (above && above.blueprint !== blueprint) above = above.caller;
  if (above) site.report("recursion", step, "An orchestration cannot call itself. Write a loop, or use `flow.start`.");
  if (above || !blueprint) return site.sequence(step, []);

  const [label, inputs] = [site.label(step), inputsOf(step, site)];
  const find = (): Built => site.built.code[step.code]!(undefined!, undefined) as Built;
  const callee = new Site(linking, blueprint, find, site, step.ports);
  const body = site.sequence(step, [
    site.action(step, (env) => callee.frame(env).set(inputsSlot, inputs(env))),
    link(blueprint.body, callee),
    site.action(step, (env) => site.frame(env).set(step.result, callee.frame(env).get(resultSlot))),
  ]);
  const variables = { from: callee.offset, to: callee.offset + blueprint.variables.length };
  return { ...transaction(label, body, site), variables };
}

export function linkStart(step: StepOf<"start">, site: Site): Shape {
  if (typeof step.callee === "string") return linkOdxStart(step, step.callee, site);
  const blueprint = site.resolve(step.callee, step);
  const orchestration = blueprint && site.linking.deployedNameOf(blueprint);
  if (blueprint && orchestration === undefined) {
    const message = `Only what is deployed can be started. Make it the default export of its file, and list that under \`orchestrations\` in waybill.yaml.`;
    site.report("missing-symbol", step, message, blueprint.file);
  } else if (blueprint?.isActivated)
    site.report(
      "activation",
      step,
      `A message starts ${orchestration}, so \`flow.start\` cannot. Send it one instead.`,
    );
  const inputs = inputsOf(step, site);
  const parameters = (env: Env): unknown[] => [new Box(inputs(env), inputsSlot)];
  return { ...site.label(step), kind: "start", orchestration: orchestration ?? "", parameters };
}

function found<T>({ value, findings }: Compiled<T>, step: Invocation, name: string, site: Site): T | undefined {
  site.linking.findings.push(...findings.map((finding) => ({ ...finding, ...site.place(step) })));
  if (value && !site.linking.kit.surroundings.isDeployed(name))
    site.report("missing-symbol", step, `List ${name} under \`orchestrations\` in waybill.yaml.`, name);
  return value;
}

function linkOdxStart(step: StepOf<"start">, name: string, site: Site): Shape {
  const { kit } = site.linking;
  const wanted = found(kit.dotNet.start(name), step, name, site)?.parameters;
  if (wanted && wanted.length !== step.ports.length)
    site.report("arguments", step, `${name} takes ${wanted.length} arguments.`);
  const inputs = inputsOf(step, site);
  const parameters = (env: Env): unknown[] =>
    inputs(env).map((value, place) => (wanted![place] ? toDotNet(value, wanted![place], kit) : new Data(value)));
  return { ...site.label(step), kind: "start", orchestration: name, parameters };
}

/** Its shapes stand in this process, with variables of their own. */
function linkOdxCall(step: StepOf<"call">, name: string, site: Site): Shape {
  const { linking } = site;
  const { kit } = linking;
  const from = linking.variables;
  const call = found(kit.dotNet.call(name, site.label(step), linking), step, name, site);
  if (!call) return site.sequence(step, []);
  const { parameters, shape } = call;
  const to = linking.variables;
  const count = parameters.filter(({ passing }) => passing !== "out").length;
  if (count !== step.ports.length) site.report("arguments", step, `${name} takes ${count} arguments.`);
  linking.calledPorts.push(...call.ports);
  linking.pending.push(
    call.outcome.then(({ findings, runsUserCode }) => {
      linking.findings.push(...findings.filter(blocks));
      linking.runsUserCode ||= runsUserCode;
    }),
  );

  const inDotNet = (handler: Handler): Handler => ({
    catches: (error, env) => handler.catches(exceptionOf(error, kit), env),
    variable: handler.variable,
    body: site.sequence(step, [
      site.action(step, ({ values }) => (values[handler.variable] = exceptionOf(values[handler.variable], kit))),
      handler.body,
    ]),
  });
  for (const each of shapesIn(shape))
    if (each.kind === "scope") Object.assign(each, { handlers: each.handlers.map(inDotNet) });
  const inputs = site.read<unknown[]>(step.inputs);
  return site.sequence(step, [
    site.action(step, (env) => putArguments(parameters, inputs(env), env, kit)),
    shape,
    site.action(step, (env) => {
      site.frame(env).set(step.result, takeResults(parameters, env, kit));
      env.values.fill(null, from, to);
    }),
  ]);
}
