// The shapes that send and receive.
import { describeError, WaybillError } from "../../../base/index.ts";
import { rootTypeOf } from "../../../maps/index.ts";
import {
  parseFilter,
  systemProperties,
  type Filter,
  type Message,
  type Scalar,
  type Test,
} from "../../../messages/index.ts";
import { addressProperty, transportProperty } from "../../engine/ports.ts";
import { Data, type HeldMessage } from "../../engine/values.ts";
import type { CorrelationSet, Env, PortSettings, Problem, Receive, Send, Shape } from "../../model.ts";
import type { ReceiveStep, SendStep, SetStep, StepOf } from "../blueprint.ts";
import { FlowError } from "../flow-error.ts";
import { bytesOf, scalarOf } from "./bodies.ts";
import type { Kind } from "./kit.ts";
import { MessageValue, typeKey } from "./message.ts";
import { isDirect, portFor } from "./ports.ts";
import type { Site, UsedPort } from "./site.ts";

const faultKey = "BTS.FaultName";

function setOf({ name, slot, properties }: SetStep, { offset, sets, linking }: Site): CorrelationSet {
  const keys = properties.map((each) => linking.kit.property(each).key);
  if (!sets.has(slot)) sets.set(slot, { name, variable: offset + slot, properties: keys });
  return sets.get(slot)!;
}

function exchangeOf(
  step: SendStep | ReceiveStep,
  { port, ref }: UsedPort,
  site: Site,
): Omit<Send, "kind" | "role" | "message"> {
  return {
    ...site.label(step),
    port,
    operation: step.operation ?? ref.operation ?? ref.name,
    initializes: step.initializes.map((set) => setOf(set, site)),
    follows: step.follows.map((set) => setOf(set, site)),
  };
}

export function linkCorrelate(step: StepOf<"correlate">, site: Site): Shape {
  const { kit } = site.linking;
  const { variable } = setOf(step.set, site);
  if (step.values === undefined) site.linking.emptySets.add(variable);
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

export function linkSend(step: SendStep, site: Site): Shape {
  const { kit } = site.linking;
  const { role, confirms, operands } = step;
  const used = portFor(step, site);
  const exchange = exchangeOf(step, used, site);
  const correlated = [...exchange.initializes, ...exchange.follows].flatMap(({ properties }) => properties);
  const message = (env: Env): Message => {
    const operand = (name: string): unknown => site.read(operands[name])(env);
    const outgoing = MessageValue.outgoing(operand("message"), correlated);
    const { context } = outgoing;
    const put = (key: string, name: string): void => {
      const value = scalarOf(operand(name), { key });
      if (value === undefined) context.remove(key);
      else context.write(key, value);
    };
    put(faultKey, "fault");
    if (operands["address"] !== undefined) {
      if (!operand("address")) throw new FlowError("misuse", `The address for the port ${step.port.name} is empty.`);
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
  const port = confirms ? { ...used.port, settings: { ...used.port.settings, notifies: true } } : used.port;
  const send: Send = { ...exchange, port, kind: "send", role, message };
  if (used.ref.parameter === undefined) return send;
  const passed = site.read<PortSettings | undefined>(operands["port"]);
  const adopt = site.action(step, (env) => {
    const settings = passed(env);
    if (!settings?.promotes)
      throw new FlowError("misuse", `${step.port.name} is not a port. Pass one that \`port(…)\` declares.`);
    env.values[port.variable] = new Data({ ...settings, notifies: settings.notifies || confirms });
  });
  return site.sequence(step, [adopt, send]);
}

export function linkReceive(step: ReceiveStep, site: Site): Receive {
  const { kit } = site.linking;
  const kind = step.type === undefined ? undefined : kit.kind(step.type);
  if (step.type !== undefined && !kind) site.report("missing-symbol", step, kit.unknownKind(step.type), step.type);
  const used = portFor(step, site);
  const exchange = exchangeOf(step, used, site);
  const { activates } = step;
  const usesBox = step.port.direct === true || isDirect(used.ref);
  if (activates && site.caller) {
    const message = "An orchestration that is called cannot be started by a message. Give this receive `{ follow }`.";
    site.report("activation", step, message);
  }
  if (kind && !kind.dotNet && !usesBox) checkPromoted([...exchange.initializes, ...exchange.follows], kind, step, site);
  if (!step.isResponse) used.requests.set(exchange.operation, kind);
  const is = ([property, value]: [string, string]): Test => ({ property, operator: "==", type: "text", value });
  const types = kind?.dotNet ? (kind.dotNet.parts[0]?.messageTypes ?? []) : kind ? [kind.messageType] : [];
  const byType = types.length > 0 ? types.map((type) => [is([typeKey, type])]) : [[]];
  const partner = used.ref.partner && { ...used.port.settings.promotes, "BTS.Operation": exchange.operation };
  const byPartner = Object.entries(partner || {}).map(is);
  const refuse: Receive["refuse"] =
    kind?.dotNet && step.isResponse
      ? kit.dotNet.responseCheck(used.ref.name, used.ref.type, exchange.operation, kind.dotNet)
      : (env, reply) => faultIn(reply, kind, step, env);
  return {
    ...exchange,
    kind: "receive",
    carries: { messageType: kind?.messageType },
    activates,
    // A reply that makes the port two-way comes later.
    get role() {
      return step.isResponse ? "response" : used.logical!.twoWay ? "request" : "one-way";
    },
    boundPort: usesBox ? undefined : exchange.port.settings.name,
    filter: filterOf(step, site).flatMap((tests) => byType.map((own) => [...own, ...byPartner, ...tests])),
    refuse,
    accept(env, held) {
      const message = new MessageValue(kind?.dotNet ? kit.dotNet.shaped(held, kind.dotNet) : held, kind, kit);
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

function faultIn(
  reply: HeldMessage,
  kind: Kind | undefined,
  { port: { name: port } }: ReceiveStep,
  env: Env,
): Problem | undefined {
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
