import type { TypeSyntax } from "../../dotnet/index.ts";
import type { Filter } from "../../messages/index.ts";
import type { HeldMessage } from "../engine/values.ts";
import type { CorrelationSet, Env, Label, Problem, Receive, Send } from "../model.ts";
import { both, filterOf } from "./filters.ts";
import { viewer } from "./message-expressions.ts";
import { arranged, MessageView, type MessageKind } from "./message-view.ts";
import { refusal, undeclared } from "./refusal.ts";
import { linkEnd } from "./role-links.ts";
import { assign, expectSymbol, use, type PortSymbol, type Site } from "./site.ts";
import { pathOf, type Exchange, type OperationSyntax } from "./syntax.ts";

export interface OperationAt {
  readonly port: PortSymbol;
  readonly operation: OperationSyntax;
  readonly fault: OperationSyntax["faults"][number] | undefined;
}

/** `Port.Operation`, or `Port.Operation.Fault`. */
export function operationAt([portName = "", ...rest]: readonly string[], at: Exchange["at"], site: Site): OperationAt {
  return operationOn(expectSymbol(site, "port", portName, at), rest, at);
}

function operationOn(port: PortSymbol, [name, faultName]: readonly string[], at: Exchange["at"]): OperationAt {
  const operation = port.type.syntax.operations.find((each) => each.name === name);
  const fault = operation?.faults.find((each) => each.name === faultName);
  if (operation && (fault || faultName === undefined)) return { port, operation, fault };
  const what = operation ? `fault ${faultName}` : `operation ${name}`;
  const known = (operation?.faults ?? port.type.syntax.operations).map((each) => each.name);
  throw undeclared(`The port ${port.name} has no ${what}.`, (operation ? faultName : name) ?? "", known, at);
}

export function kindOn({ type: { namespace } }: PortSymbol, type: TypeSyntax, { build }: Site): MessageKind {
  return build.toolkit.messageKind(type, namespace);
}

export function faultName({ port, operation, fault }: OperationAt): string {
  return `${port.port.variable}.${operation.name}.${fault!.name}`;
}

const typesOf = ({ parts }: MessageKind): readonly string[] => parts[0]?.messageTypes ?? [];

export function lowerExchange(syntax: Exchange, label: Label, site: Site): Send | Receive {
  const { at, kind } = syntax;
  const symbol = expectSymbol(site, "message", syntax.message, at);
  if (kind === "receive") assign(site, symbol);
  else use(site, symbol, at);
  const { operation: named } = syntax;
  const link = linkEnd(named, site);
  const found = link ? operationOn(link.port, link.path, at) : operationAt(pathOf(named) ?? [], at, site);
  const { port, operation, fault } = found;
  const isFirst = port.implements === (kind === "receive");
  if (!isFirst && !operation.response)
    throw refusal(
      "direction",
      `The port ${port.name} cannot ${kind} on ${operation.name}. Use a port that faces the other way.`,
      at,
      port.name,
    );
  const carried = typesOf(kindOn(port, isFirst ? operation.request : (fault?.type ?? operation.response!), site));
  const own = typesOf(symbol.kind);
  if (carried.length > 0 && own.length > 0 && !own.some((type) => carried.includes(type)))
    throw refusal(
      "message-type",
      `${operation.name} carries ${carried[0]}, but ${symbol.name} is ${own[0]}. Make them the same.`,
      at,
      symbol.name,
    );

  const setOf = (name: string): CorrelationSet => expectSymbol(site, "correlation set", name, at).set;
  const [initializes, follows] = [syntax.initializes.map(setOf), syntax.follows.map(setOf)];
  site.build.used.push(...initializes.map(({ variable }) => variable));
  const role = !operation.response ? "one-way" : isFirst ? "request" : "response";
  const hasMoreParts = symbol.kind.parts.length > 1;
  const carries = { messageType: own[0] ?? carried[0], variable: symbol.name, fault: fault?.name, hasMoreParts };
  const shared = { ...label, port: port.port, operation: operation.name, role, initializes, follows, carries } as const;
  checkAtomic(
    syntax,
    [...(operation.response ? [`${port.name}.${operation.name}`] : []), ...syntax.initializes, ...syntax.follows],
    site,
  );
  const view = viewer(symbol, site);

  if (kind === "send") {
    const wanted = [...initializes, ...follows].flatMap(({ properties }) => properties);
    const message: Send["message"] = (env) => {
      const outgoing = view(env).outgoing(wanted);
      if (fault) outgoing.context.write("BTS.FaultName", fault.name);
      else outgoing.context.remove("BTS.FaultName");
      link?.address(env, outgoing.context);
      return outgoing;
    };
    return { ...shared, kind, message };
  }
  const accept: Receive["accept"] = (env, message) => {
    message.parts = arranged(message.parts, symbol.kind);
    env.values[symbol.index] = message;
    link?.received(env, message.context);
    return (property) => view(env).property(property);
  };
  const byType: Filter = carried.map((value) => [{ property: "BTS.MessageType", operator: "==", type: "text", value }]);
  const fixed = both(carried.length > 0 ? byType : [[]], [port.filterFor(operation.name)]);
  const filter = syntax.filter ? both(fixed, filterOf(syntax.filter, site)) : fixed;
  const refuse = role === "response" ? responseCheck(found, carried, site) : undefined;
  const receive: Receive = {
    ...shared,
    kind,
    activates: syntax.activates,
    boundPort: port.boundPort,
    filter,
    refuse,
    accept,
  };
  checkReceive(receive, port, site);
  return receive;
}

function checkReceive(
  { activates, follows, initializes, role, filter, at }: Receive,
  port: PortSymbol,
  site: Site,
): void {
  const refuse = (message: string): never => {
    throw refusal("activation", message, at);
  };
  if (!activates) {
    if (follows.length > 0 || role === "response" || port.port.isSelfCorrelating || port.isParameter) return;
    refuse("No message can find this receive. Make it activate, or follow a correlation set.");
  }
  if (site.flow.hasActed)
    refuse("An activating receive must be the first action. Move it to the start, or clear Activate.");
  if (site.callers.length > 0 || site.service.syntax.parameters.length > 0)
    refuse("An orchestration that is called or started cannot be activated. Clear Activate.");
  if (follows.length > 0 || role === "response" || port.port.isSelfCorrelating)
    refuse("An activating receive cannot wait for an instance's own messages. Clear Activate.");
  if (site.isInParallel && initializes.length === 0)
    refuse("Activating receives in parallel must initialize the same correlation sets. Add one to each.");
  if (!port.boundPort && filter.some((tests) => tests.length === 0))
    refuse("On a direct port, an untyped receive would take every message. Give it a filter.");
}

/** An atomic scope sends only when it ends, so nothing inside it can be an answer to that. */
function checkAtomic({ kind, at }: Exchange, shared: readonly string[], { atomic }: Site): void {
  for (const name of atomic ? shared : []) {
    if (atomic!.has(`${kind === "send" ? "receive" : "send"} ${name}`))
      throw refusal(
        "atomic",
        `An atomic scope cannot both send and receive on ${name}. Move one out of the scope.`,
        at,
        name,
      );
    atomic!.add(`${kind} ${name}`);
  }
}

export function responseCheck(found: OperationAt, expected: readonly string[], site: Site): Receive["refuse"] {
  const { port, operation } = found;
  const faults = operation.faults.map((fault) => ({ fault, types: typesOf(kindOn(port, fault.type, site)) }));
  if (faults.length + expected.length === 0) return undefined;
  const { contents } = site.build.toolkit;
  const untyped = { name: "response", kind: { isMultiPart: false, parts: [] } };
  return ({ run }: Env, reply: HeldMessage): Problem | undefined => {
    const type = new MessageView(reply, untyped, contents, run.limits).messageType;
    const isExpected = type !== undefined && expected.includes(type);
    const { fault } =
      faults.find((each) => each.fault.name === reply.context.text("BTS.FaultName")) ??
      faults.find(({ types }) => !isExpected && types.includes(type ?? "")) ??
      {};
    if (fault)
      return {
        kind: "fault",
        name: faultName({ ...found, fault }),
        reply,
        message: `${operation.name} answered with the fault ${fault.name}.`,
      };
    if (isExpected || expected.length === 0) return undefined;
    const message = `Received unexpected message type '${type ?? ""}' does not match expected type '${expected[0]}'.`;
    const isSoapFault =
      /^http:\/\/(schemas\.xmlsoap\.org\/soap\/envelope\/|www\.w3\.org\/2003\/05\/soap-envelope)#Fault$/.test(
        type ?? "",
      );
    return isSoapFault
      ? { kind: "fault", name: "", reply, message: `${operation.name} answered with a SOAP fault.` }
      : { kind: "unexpected-reply", message };
  };
}
