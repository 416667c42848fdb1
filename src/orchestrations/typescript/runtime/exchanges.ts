// The shapes that send and receive.
import { describeError, WaybillError } from "../../../base/index.ts";
import { rootTypeOf } from "../../../maps/index.ts";
import { parseFilter, systemProperties, type Filter, type Message, type Scalar } from "../../../messages/index.ts";
import { addressProperty, transportProperty } from "../../engine/ports.ts";
import { Data, type HeldMessage } from "../../engine/values.ts";
import type { CorrelationSet, Env, Port, Problem, Receive, Send, Shape } from "../../model.ts";
import type { LogicalPort } from "../../orchestration.ts";
import type { ReceiveStep, SendStep, SetStep, StepOf } from "../blueprint.ts";
import { FlowError } from "../flow-error.ts";
import { bytesOf, scalarOf } from "./bodies.ts";
import type { Kind } from "./kit.ts";
import { MessageValue, typeKey } from "./message.ts";
import type { Site } from "./site.ts";

const faultKey = "BTS.FaultName";

/** A port is whatever its uses make it. */
function portFor(step: SendStep | ReceiveStep, site: Site): Port {
  const { linking } = site;
  const isBack = step.kind === "send" ? step.role === "response" : step.isResponse;
  const direction = (step.kind === "send") === isBack ? "receive" : "send";
  const twoWay = step.kind === "send" ? step.role !== "one-way" : step.isResponse;
  const isDynamic = step.kind === "send" && step.operands["address"] !== undefined;
  const name = { owner: linking.name, name: step.port };
  const logical: LogicalPort = {
    ...name,
    direction,
    twoWay,
    binding: step.isDirect ? "direct" : isDynamic ? "dynamic" : "later",
  };
  const known = linking.ports.get(step.port);
  const refuse = (fault: string): void => site.report("port", step, `The port ${step.port} ${fault}`, step.port);
  if (step.isDirect && isDynamic) refuse("is direct, so it has no address. Remove one of the two.");
  if (!known) {
    if (isBack) refuse("has received nothing to reply to. Name the port that the request came through.");
    const settings = { name, promotes: {}, writes: {}, isDynamic: false, notifies: false };
    linking.ports.set(step.port, {
      logical,
      port: { variable: linking.variables++, settings, isSelfCorrelating: false },
      requests: new Map(),
    });
  } else if (known.logical.direction !== direction)
    refuse("both sends and receives. To answer what it has received, use `flow.reply`. Otherwise use two ports.");
  else if (isBack) known.logical = { ...known.logical, twoWay };
  else if (known.logical.binding !== logical.binding)
    refuse("has `direct` or `address` in only some of its uses. Give it in all, or use two ports.");
  else if (direction === "send" && known.logical.twoWay !== twoWay)
    refuse("is used by both `flow.send` and `flow.request`. Use two ports.");
  return linking.ports.get(step.port)!.port;
}

function setOf({ name, slot, properties }: SetStep, { offset, sets, linking }: Site): CorrelationSet {
  const keys = properties.map((each) => linking.kit.property(each).key);
  if (!sets.has(slot)) sets.set(slot, { name, variable: offset + slot, properties: keys });
  return sets.get(slot)!;
}

function exchangeOf(step: SendStep | ReceiveStep, site: Site): Omit<Send, "kind" | "role" | "message"> {
  return {
    ...site.label(step),
    port: portFor(step, site),
    operation: step.operation ?? step.port,
    initializes: step.initializes.map((set) => setOf(set, site)),
    follows: step.follows.map((set) => setOf(set, site)),
  };
}

export function linkCorrelate(step: StepOf<"correlate">, site: Site): Shape {
  const { kit } = site.linking;
  const { variable } = setOf(step.set, site);
  const given = site.read<Record<string, unknown> | undefined>(step.values);
  const valueOf = (values: Record<string, unknown>, name: string): Scalar => {
    const value = scalarOf(values[name], kit.property(name));
    if (value === undefined) throw new FlowError("correlation", `There is no ${name} to correlate on.`);
    return value;
  };
  const run = (env: Env): void => {
    const values = given(env);
    env.values[variable] = values && new Data(step.set.properties.map((name) => valueOf(values, name)));
  };
  return { ...site.label(step), kind: "action", run };
}

export function linkSend(step: SendStep, site: Site): Send {
  const { kit } = site.linking;
  const { role, confirms, operands } = step;
  const message = (env: Env): Message => {
    const operand = (name: string): unknown => site.read(operands[name])(env);
    const outgoing = MessageValue.outgoing(operand("message"));
    const { context } = outgoing;
    const put = (key: string, name: string): void => {
      const value = scalarOf(operand(name), { key });
      if (value === undefined) context.remove(key);
      else context.write(key, value);
    };
    put(faultKey, "fault");
    if (operands["address"] !== undefined) {
      if (!operand("address")) throw new FlowError("misuse", `The address for the port ${step.port} is empty.`);
      put(addressProperty, "address");
      put(transportProperty, "transport");
    }
    for (const [name, given] of Object.entries(operand("promote") ?? {})) {
      const property = kit.property(name);
      const value = scalarOf(given, property);
      if (property.sensitive) throw new FlowError("misuse", `${name} is sensitive, so it cannot be promoted.`);
      if (value === undefined) context.remove(property.key);
      else context.promote(property.key, value);
    }
    return outgoing;
  };
  const exchange = exchangeOf(step, site);
  const port = { ...exchange.port, settings: { ...exchange.port.settings, notifies: confirms } };
  return { ...exchange, port, kind: "send", role, message };
}

export function linkReceive(step: ReceiveStep, site: Site): Receive {
  const { kit, ports } = site.linking;
  const kind = step.type === undefined ? undefined : kit.kind(step.type);
  if (step.type !== undefined && !kind) site.report("missing-symbol", step, kit.unknownKind(step.type), step.type);
  const exchange = exchangeOf(step, site);
  const activates = !step.isResponse && step.follows.length === 0;
  if (activates && site.caller) {
    const message = "An orchestration that is called cannot be started by a message. Give this receive `{ follow }`.";
    site.report("activation", step, message);
  }
  if (kind && !step.isDirect) checkPromoted([...exchange.initializes, ...exchange.follows], kind, step, site);
  if (!step.isResponse) ports.get(step.port)!.requests.set(exchange.operation, kind);
  const byType = kind ? [{ property: typeKey, operator: "==", type: "text", value: kind.messageType } as const] : [];
  return {
    ...exchange,
    kind: "receive",
    carries: { messageType: kind?.messageType },
    activates,
    // A reply that makes the port two-way comes later.
    get role() {
      return step.isResponse ? "response" : ports.get(step.port)!.logical.twoWay ? "request" : "one-way";
    },
    boundPort: step.isDirect ? undefined : exchange.port.settings.name,
    filter: filterOf(step, site).map((tests) => [...byType, ...tests]),
    refuse: (env, reply) => faultIn(reply, kind, step, env),
    accept(env, held) {
      const message = new MessageValue(held, kind, kit);
      site.frame(env).set(step.result, message);
      return (property) => message.property(property);
    },
  };
}

/** Only a warning, as a pipeline's component may promote it. */
function checkPromoted(sets: readonly CorrelationSet[], kind: Kind, step: ReceiveStep, site: Site): void {
  const promoted = [...kind.promotions, ...systemProperties].map(({ key }) => key);
  for (const key of sets.flatMap(({ properties }) => properties).filter((each) => !promoted.includes(each))) {
    const message = `${kind.name} does not promote ${key}, so no message may ever correlate. Add it to \`promote\` of ${kind.name} in waybill.yaml.`;
    site.linking.findings.push({
      code: "flow.not-promoted",
      kind: "warning",
      message,
      symbol: key,
      ...site.place(step),
    });
  }
}

function filterOf(step: ReceiveStep, site: Site): Filter {
  try {
    return step.filter === undefined ? [[]] : parseFilter(step.filter, (name) => site.linking.kit.property(name));
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    site.report("filter", step, `In its filter: ${describeError(error)}`, error.symbol);
    return [];
  }
}

function faultIn(reply: HeldMessage, kind: Kind | undefined, { port }: ReceiveStep, env: Env): Problem | undefined {
  const name = reply.context.text(faultKey);
  if (name !== undefined) return { kind: "fault", name, reply, message: `${port} answered with the fault ${name}.` };
  const type = kind && (reply.context.text(typeKey) ?? (kind.format === "xml" ? typeOfRoot(reply, env) : undefined));
  if (type === undefined || type === kind!.messageType) return undefined;
  return { kind: "fault", name: "", reply, message: `${port} answered with ${type}, and not with ${kind!.name}.` };
}

function typeOfRoot({ parts: [part] }: Message, { run: { limits } }: Env): string {
  try {
    return rootTypeOf(bytesOf(part!, limits), limits);
  } catch {
    return "something that is not XML";
  }
}
