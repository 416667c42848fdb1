// Ports, sends and receives, and the shapes that call other orchestrations.
import type { Expression } from "../../dotnet/index.ts";
import { operationAt, type OperationAt } from "../xlang/exchanges.ts";
import { filterOf } from "../xlang/filters.ts";
import { baseTypes } from "../xlang/library.ts";
import { expectSymbol, type PortSymbol } from "../xlang/site.ts";
import { nodesIn, pathOf, type Exchange, type StatementOf } from "../xlang/syntax.ts";
import { assignAll, retyped, typeNameOf } from "./actions.ts";
import type { Draft } from "./draft.ts";
import { value } from "./expressions.ts";
import { call, options, quoted, type Line } from "./text.ts";

function portName(symbol: PortSymbol, at: Expression["at"], draft: Draft): string {
  const { name, port, type, isParameter, boundPort } = symbol;
  if (isParameter) return draft.read(draft.locals.get(name)!);
  if (draft.ports.has(name)) return draft.ports.get(name)!.name;
  const { operations } = type.syntax;
  const twoWay = operations.some(({ response }) => response);
  if (twoWay && !operations.every(({ response }) => response))
    throw draft.refusal(`The port ${name} has both one-way and two-way operations.`, at, name);
  const { "BTS.PartnerService": service, "BTS.PartnerPort": partner } = port.settings.promotes;
  const hasParts = operations.some(
    ({ request }) => draft.setting.toolkit.messageKind(request, type.namespace).isMultiPart,
  );
  const hasContract = symbol.implements && boundPort !== undefined && (twoWay || hasParts || operations.length > 1);
  const traits = options({
    operation: operations.length === 1 && quoted(operations[0]!.name),
    direct: !boundPort && !partner && !port.isSelfCorrelating && "true",
    selfCorrelating: port.isSelfCorrelating && "true",
    partner: partner !== undefined && quoted(`${service}.${partner}`),
    twoWay: twoWay && "true",
    acknowledged: port.settings.notifies && "true",
    type: (hasContract || operations.some(({ faults }) => faults.length > 0)) && quoted(type.fullName),
  });
  const own = draft.names.variable(name, "Port");
  draft.ports.set(name, { name: own, declaration: `const ${own} = ${call("port", quoted(name), traits)};` });
  return own;
}

export function operationOf({ operation, at }: Exchange, draft: Draft): OperationAt {
  const found = operationAt(pathOf(operation) ?? [], at, draft.site);
  if (found.port.isParameter && found.operation.faults.length > 0)
    throw draft.refusal(`The port ${found.port.name} is a parameter, and has faults.`, at, found.port.name);
  return found;
}

function exchangeOptions(syntax: Exchange, { port, operation, fault }: OperationAt, draft: Draft): string | undefined {
  const sets = (names: readonly string[]): string | false => {
    const all = names.map((name) => draft.read(draft.locals.get(name)!));
    return all.length > 1 ? `[${all.join(", ")}]` : (all[0] ?? false);
  };
  const setting = (name: string): string | undefined => {
    const local = syntax.kind === "send" ? draft.locals.get(`${port.name} ${baseTypes}.${name}`) : undefined;
    return local && draft.read(local);
  };
  return options({
    operation: (port.isParameter || port.type.syntax.operations.length > 1) && quoted(operation.name),
    fault: fault && quoted(fault.name),
    initialize: sets(syntax.initializes),
    follow: sets(syntax.follows),
    filter: syntax.filter && quoted(filterText(syntax.filter, draft)),
    address: setting("Address"),
    transport: setting("TransportType"),
  });
}

function filterText(syntax: Expression, draft: Draft, outer?: string): string {
  if (syntax.kind === "binary" && (syntax.operator === "&&" || syntax.operator === "||")) {
    const word = syntax.operator === "&&" ? "and" : "or";
    const joined = [syntax.left, syntax.right].map((side) => filterText(side, draft, word)).join(` ${word} `);
    return word === "or" && outer === "and" ? `(${joined})` : joined;
  }
  const { operator, value: constant } = filterOf(syntax, draft.site)[0]![0]!;
  const named = syntax.kind === "binary" ? syntax.left : (syntax as Expression & { kind: "unary" }).operand;
  const name = draft.propertyName(pathOf(named)!.join("."), syntax.at);
  if (operator === "exists") return `${name} exists`;
  return `${name} ${operator} ${typeof constant === "string" ? `"${constant.replaceAll('"', '""')}"` : String(constant)}`;
}

/** Gives the call without `await`, and the type that it gives: the operation's, which need not be the message's. */
export function receiving(syntax: Exchange, draft: Draft, request?: Exchange): { code: string; type: string } {
  const found = operationOf(syntax, draft);
  const { port, operation, fault } = found;
  if (fault) throw draft.refusal("A fault is received here, and TypeScript can only catch one.", syntax.at, fault.name);
  const type = draft.messageType(port.implements ? operation.request : operation.response!, port.type.namespace);
  const [name, constant] = [portName(port, syntax.at, draft), draft.constant(type, "Type")];
  const code = request
    ? call(
        "flow.request",
        name,
        draft.read(draft.locals.get(request.message)!),
        constant,
        exchangeOptions(request, found, draft),
      )
    : call(port.implements ? "flow.receive" : "flow.response", name, constant, exchangeOptions(syntax, found, draft));
  return { code, type };
}

export function storing({ message }: Exchange, code: string, type: string, draft: Draft): Line {
  const local = draft.locals.get(message)!;
  return draft.assign(local, retyped(code, type, typeNameOf(local), draft));
}

export function send(syntax: Exchange, draft: Draft): Line {
  const found = operationOf(syntax, draft);
  const method = found.port.implements ? "reply" : found.operation.response ? "ask" : "send";
  const inputs = [portName(found.port, syntax.at, draft), draft.read(draft.locals.get(syntax.message)!)];
  return `${call(`await flow.${method}`, ...inputs, exchangeOptions(syntax, found, draft))};`;
}

export function invocation(syntax: StatementOf<"call">, draft: Draft): Line[] {
  const { toolkit, service, moduleOf } = draft.setting;
  const { at, kind } = syntax;
  const target = toolkit.files.find(
    "service",
    toolkit.embedding.typeText(syntax.service),
    service.namespace,
    service.file.path,
  )!;
  const { fullName, namespace } = target;
  const module = moduleOf(target.file.path);
  if (kind === "call" && hasCompensation(target.syntax))
    throw draft.refusal(`${fullName} is called, and has compensations that its caller would run.`, at, fullName);
  const inputs = target.syntax.parameters.flatMap((parameter, place) => {
    const given = syntax.arguments[place]!.value;
    if (parameter.passing === "out") return [];
    if (parameter.kind === "variable")
      return value(given, draft, toolkit.embedding.findType(parameter.type, namespace).value);
    const local = draft.localAt(given)!;
    if (parameter.kind === "message")
      return retyped(draft.read(local), typeNameOf(local), draft.messageType(parameter.type, namespace), draft);
    const port = parameter.kind === "port" ? expectSymbol(draft.site, "port", pathOf(given)![0]!, at) : undefined;
    if (port && !port.port.settings.isDynamic && (module !== undefined || kind === "exec"))
      return portName(port, at, draft);
    const what = !port
      ? `A ${parameter.kind}`
      : module === undefined
        ? `${fullName} stays an .odx, and a port`
        : "A dynamic port";
    throw draft.refusal(`${what} cannot be passed from TypeScript.`, at, parameter.name);
  });
  const callee = module === undefined ? quoted(fullName) : draft.imported(module, target.syntax.name);
  const outputs = syntax.arguments.filter(
    ({ passing }, place) => passing !== "value" && /^(variable|message)$/.test(target.syntax.parameters[place]!.kind),
  );
  const code = call(kind === "call" ? "await flow.call" : "await flow.start", callee, ...inputs);
  return assignAll(
    outputs.map((each) => draft.localAt(each.value)!),
    code,
    draft,
  );
}

export function hasCompensation(syntax: object): boolean {
  return [...nodesIn(syntax)].some((node) => "compensation" in node && node.compensation !== undefined);
}
