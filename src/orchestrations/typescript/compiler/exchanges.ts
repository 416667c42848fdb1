// The calls of `flow` that send, receive and wait for time.
import type { Node } from "@babel/types";
import type { DelayStep, ReceiveStep, SendStep } from "../blueprint.ts";
import type { Arguments, Options } from "./arguments.ts";
import { portIn } from "./ports.ts";
import { bare, type FlowCall } from "./syntax.ts";
import type { Code, Variable } from "./variables.ts";

const portOptions = ["name", "direct", "operation", "initialize", "follow"];
const sendOperands = ["address", "transport", "promote"];
const nothing: Code = ["undefined"];

type Exchange = Pick<SendStep, "port" | "operation" | "initializes" | "follows">;

function exchangeOf(port: Node, options: Options, given: Arguments): Exchange {
  const ref = portIn(port, given) ?? { name: given.text(port) };
  given.block.draft.usesDotNet ||= ref.type !== undefined;
  return {
    port: options.has("direct") ? { ...ref, direct: given.flag(options.get("direct")) } : ref,
    operation: given.text(options.get("operation")),
    initializes: given.correlations(options.get("initialize")),
    follows: given.correlations(options.get("follow")),
  };
}

function addSend(role: SendStep["role"], port: Node, message: Node, options: Options, given: Arguments): SendStep {
  const { block } = given;
  const exchange = exchangeOf(port, options, given);
  const evaluated = [...options].filter(([key]) => key === "fault" || sendOperands.includes(key));
  if (exchange.port.parameter !== undefined) evaluated.push(["port", port]);
  const operands = [["message", message] as const, ...evaluated].map(([key, node]) => [key, given.value(node).slot]);
  const confirms = given.flag(options.get("confirm"));
  if (block.around.isAtomic && (confirms || given.call.method === "request")) {
    const fault = "An atomic scope sends only when it ends, so it cannot wait for an answer. Move this out of it.";
    throw given.refusal(given.call.node, fault, "atomic");
  }
  const verb = { "one-way": "Send to", request: "Request to", response: "Reply to" }[role];
  const label = given.label(`${verb} ${exchange.port.name}`, options);
  const step = { ...label, ...exchange, kind: "send", role, confirms, operands: Object.fromEntries(operands) } as const;
  block.addStep(step, given.needs);
  return step;
}

export function send(given: Arguments): Code {
  const [port, message, options] = given.expect("port, message, options?");
  addSend("one-way", port!, message!, given.options(options, [...portOptions, ...sendOperands, "confirm"]), given);
  return nothing;
}

export function reply(given: Arguments): Code {
  const [port, message, options] = given.expect("port, message, options?");
  addSend("response", port!, message!, given.options(options, [...portOptions, "fault"]), given);
  return nothing;
}

export function ask(given: Arguments): Code {
  const [port, message, options] = given.expect("port, message, options?");
  addSend("request", port!, message!, given.options(options, [...portOptions, ...sendOperands]), given);
  return nothing;
}

export function request(given: Arguments): Code {
  const [portNode, message, typeNode, optionsNode] = given.expect("port, message, responseType?, options?");
  const options = given.options(optionsNode, [...portOptions, ...sendOperands, "timeout"]);
  const { port, operation } = addSend("request", portNode!, message!, options, given);
  const result = given.result();
  const exchange = {
    port,
    operation,
    initializes: [],
    follows: [],
    isResponse: true,
    activates: false,
    filter: undefined,
  };
  const label = given.label(`Response from ${port.name}`);
  return addReceive(
    { ...label, ...exchange, kind: "receive", type: given.type(typeNode), result: result.slot! },
    result,
    options,
    given,
  );
}

function receiveStep(given: Arguments, more: readonly string[]): [ReceiveStep, Variable, Options] {
  const [port, typeNode, optionsNode] = given.expect("port, type?, options?");
  const options = given.options(optionsNode, [...portOptions, "filter", ...more]);
  const exchange = exchangeOf(port!, options, given);
  const [type, filter, result] = [given.type(typeNode), given.text(options.get("filter")), given.result()];
  const label = given.label(`Receive ${type === undefined ? "" : `${type} `}from ${exchange.port.name}`, options);
  const {
    follows,
    port: { selfCorrelating, parameter },
  } = exchange;
  const isResponse = given.call.method === "response";
  const activates = !isResponse && follows.length === 0 && !selfCorrelating && parameter === undefined;
  const step = {
    ...label,
    ...exchange,
    kind: "receive",
    isResponse,
    activates,
    type,
    filter,
    result: result.slot!,
  } as const;
  if (activates) checkActivation(step, options, given);
  return [step, result, options];
}

function checkActivation(step: ReceiveStep, options: Options, given: Arguments): void {
  const { draft, around } = given.block;
  const refuse = (message: string): never => {
    throw given.refusal(given.call.node, message, "activation");
  };
  draft.isActivated = true;
  if (draft.hasActed || around.isConditional || options.has("timeout"))
    refuse(
      "No message could find this receive. Only the first wait starts an instance, outside any `if` or loop and with no timeout. Give any other `{ follow }`, with a correlation from `flow.correlate`.",
    );
  if (around.isInParallel && step.initializes.length === 0)
    refuse("Receives that start an instance in parallel must `initialize` the same correlation. Add it to each.");
  if (step.port.direct && step.type === undefined && step.filter === undefined)
    refuse("On a direct port this would take every message. Give it a type or a filter.");
}

function addReceive(step: ReceiveStep, result: Variable, options: Options, given: Arguments): Code {
  const { block } = given;
  const timeout = options.get("timeout");
  if (!timeout) block.addStep(step, given.needs);
  else {
    const label = given.label(`Timeout of ${step.name}`);
    const timer: DelayStep = { ...label, kind: "delay", time: given.time(timeout).slot!, isTimeout: true };
    const late = block.inner(label);
    late.assign(result, nothing);
    const branches = [
      { trigger: step, body: block.inner(label).finish() },
      { trigger: timer, body: late.finish() },
    ];
    block.addStep(
      { ...given.label(`${step.name}, or time out`), isTraced: false, kind: "listen", branches },
      given.needs,
    );
  }
  return [result];
}

export function receive(given: Arguments): Code {
  return addReceive(...receiveStep(given, ["timeout"]), given);
}

function delayStep(given: Arguments): DelayStep {
  const [time, options] = given.expect("time, options?");
  const name = `Delay ${given.block.draft.file.excerpt(time!).replace(/^["'`](.*)["'`]$/, "$1")}`;
  const label = given.label(name, given.options(options, ["name"]));
  return { ...label, kind: "delay", time: given.time(time!).slot!, isTimeout: false };
}

export function delay(given: Arguments): Code {
  given.block.addStep(delayStep(given), given.needs);
  return nothing;
}

export function listen(given: Arguments, argumentsOf: (call: FlowCall) => Arguments): Code {
  const { block } = given;
  const triggers = given.options(given.expect("{ name: flow.receive(…) or flow.delay(…) }")[0]);
  const result = given.result();
  const read = [...triggers].map(([name, node]) => {
    const call = block.draft.survey.calls.get(bare(node));
    if (!call || !["receive", "response", "delay"].includes(call.method))
      throw given.refusal(node, "Write `flow.receive(…)` or `flow.delay(…)` here, without `await`.");
    const own = argumentsOf(call);
    const [trigger, message] = call.method === "delay" ? [delayStep(own)] : receiveStep(own, []);
    given.needs.push(...own.needs);
    return { name, trigger, message };
  });
  const starting = read.filter(({ trigger }) => trigger.kind === "receive" && trigger.activates);
  if (read.length === 0) throw given.refusal(given.call.node, "It would wait for ever. Give it something to wait for.");
  if (starting.length > 0 && starting.length < read.length) {
    const message =
      "If one of these receives starts an instance, all must. Give each receive `{ follow }`, or remove the delay.";
    throw given.refusal(given.call.node, message, "activation");
  }
  const branches = read.map(({ name, trigger, message }) => {
    const inner = block.inner(given.label(name));
    inner.assign(result, [`{ [${JSON.stringify(name)}]: `, message ?? "true", " }"]);
    return { trigger, body: inner.finish() };
  });
  block.addStep(
    { ...given.label(`Listen for ${[...triggers.keys()].join(" or ")}`), kind: "listen", branches },
    given.needs,
  );
  return [result];
}

export function correlate(given: Arguments): Code {
  const { block, call } = given;
  const { draft } = block;
  const [first] = given.expect("properties, ...more");
  const variable = [...draft.variables.values()].find(
    ({ binding, at }) => binding!.isConstant && draft.file.bindings.valueOf(at) === call.node,
  );
  if (!variable)
    throw given.refusal(call.node, "Give it a name, as `const byOrder = flow.correlate(…)`.", "correlation");
  const hasValues = bare(first!).type === "ObjectExpression";
  if (hasValues) given.expect("values");
  const properties = hasValues ? [...given.options(first).keys()] : call.node.arguments.map((each) => given.text(each));
  if (properties.length === 0) throw given.refusal(call.node, "Give it at least one property.", "correlation");
  const values = hasValues ? given.value(first!).slot : undefined;
  const set = (variable.set = { name: variable.binding!.id.name, slot: draft.slotOf(variable), properties });
  const label = { ...given.label(`Correlate on ${properties.join(", ")}`), isTraced: hasValues };
  block.addStep({ ...label, kind: "correlate", set, values }, [...given.needs, variable]);
  return nothing;
}
