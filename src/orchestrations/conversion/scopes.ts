// A scope becomes nothing, a `try`, or a `flow.scope`: the least that behaves as it does.
import { operationAt } from "../xlang/exchanges.ts";
import { settingOf } from "../xlang/scopes.ts";
import { attributeOf, nodesIn, type Block, type Catch, type ScopeSyntax } from "../xlang/syntax.ts";
import { retyped } from "./actions.ts";
import { declare } from "./declarations.ts";
import type { Draft } from "./draft.ts";
import { hasCompensation } from "./exchanges.ts";
import { time } from "./expressions.ts";
import { Local } from "./locals.ts";
import { quoted, type Line } from "./text.ts";

type WriteBlock = (block: Block, draft: Draft) => Line[];

export function scope(syntax: ScopeSyntax, name: string, draft: Draft, write: WriteBlock): Line[] {
  const { service } = draft.setting;
  const { transaction, catches, compensation, isSynchronized } = syntax;
  const isService = syntax === service.syntax;
  const isAtomic = transaction?.isAtomic === true;
  const seconds = isAtomic ? Number(settingOf(syntax, "Timeout") ?? 0) : 0;
  const timeout = syntax.timeout ? time(syntax.timeout, draft) : seconds > 0 && `"${seconds}s"`;
  const declarations = syntax.declarations.flatMap((each) => declare(each, draft));
  const undoes = transaction !== undefined && hasCompensation(isService ? syntax.body : syntax);
  if (undoes) draft.undoable.add(transaction.name);
  else if (transaction) draft.undoable.delete(transaction.name);

  const isAskedFor = draft.setting.sites.get(syntax.body[0]!)?.transaction?.isAskedFor;
  const settings = Object.entries({
    timeout,
    atomic: isAtomic && "true",
    retries: isAtomic && settingOf(syntax, "Retry") === false && "false",
    synchronized: isSynchronized && !isAtomic && "true",
    // An orchestration that fails is suspended with its work intact.
    compensates: isService && undoes && !isAskedFor && "false",
  }).flatMap(([key, given]) => (given ? `${key}: ${given}` : []));
  const isTry = catches.length === 1 && catchesAll(catches[0]!, draft) && !undoes;
  const needsScope =
    settings.length > 0 ||
    (undoes && !isService) ||
    (catches.length > 0 && !isTry) ||
    (!isService && !isTry && waitsForDeliveries(syntax, draft));

  const scoped = (): Line[] => {
    if (!needsScope) return write(syntax.body, draft);
    const inside = { mayCompensate: transaction !== undefined };
    const body = draft.inner(() => write(syntax.body, draft), inside);
    const handlers = isTry
      ? []
      : distinct(catches, draft).flatMap((each) => draft.inner(() => handler(each, draft, write), inside));
    const undoing =
      compensation &&
      !isService &&
      draft.inner(() => write(compensation, draft), { ...inside, isInCompensation: true });
    const callbacks: Line[] = [
      ...(handlers.length > 0 ? ["catch: {", handlers, "},"] : []),
      ...(undoing ? ["compensation: async () => {", undoing, "},"] : []),
    ];
    const opening = `await flow.scope(${quoted(undoes ? transaction.name : name)}, async () => {`;
    if (callbacks.length > 0)
      return [opening, body, "}, {", [...settings.map((each) => `${each},`), ...callbacks], "});"];
    return [opening, body, settings.length > 0 ? `}, { ${settings.join(", ")} });` : "});"];
  };
  return [
    ...declarations,
    ...(isTry
      ? ["try {", draft.inner(scoped), ...draft.inner(() => catchClause(catches[0]!, draft, write))]
      : scoped()),
  ];
}

/** A scope ends only when what it has sent through such a port is delivered. */
function waitsForDeliveries({ body }: ScopeSyntax, draft: Draft): boolean {
  const { declarations, parameters } = draft.setting.service.syntax;
  const mayNotify =
    [...declarations, ...parameters].some((each) => attributeOf(each, "DeliveryNotification")) ||
    parameters.some(({ kind }) => kind === "port");
  return mayNotify && [...nodesIn(body)].some(({ kind }) => kind === "send");
}

function catchesAll(clause: Catch, draft: Draft): boolean {
  return keyOf(clause, draft) === "*" || keyOf(clause, draft) === "System.Exception";
}

function keyOf({ type }: Catch, draft: Draft): string {
  return type ? (draft.findType(type)?.name ?? draft.setting.toolkit.embedding.typeText(type)) : "*";
}

/** A second handler for one type would never run. */
function distinct(catches: readonly Catch[], draft: Draft): Catch[] {
  const keys = catches.map((each) => keyOf(each, draft));
  return catches.filter((_, place) => keys.indexOf(keys[place]!) === place);
}

function exceptionIn(clause: Catch, draft: Draft): Local {
  const type = (clause.type && draft.findType(clause.type)) ?? draft.setting.toolkit.embedding.get("System.Exception");
  const local = new Local(
    draft.names.variable(clause.name ?? "exception"),
    { sort: "variable", type, isNullable: false },
    "DotNetValue",
    true,
  );
  if (clause.name) draft.locals.set(clause.name, local);
  return local;
}

function catchClause(clause: Catch, draft: Draft, write: WriteBlock): Line[] {
  const exception = exceptionIn(clause, draft);
  const rethrows = [...nodesIn(clause.body)].some((node) => node.kind === "throw" && !node.value);
  const isAssigned = [...nodesIn(clause.body)].some(
    (node) => node.kind === "assign" && draft.localAt(node.target) === exception,
  );
  const body = draft.inner(() => write(clause.body, draft), { handling: () => "error" });
  return [
    exception.isUsed || rethrows ? "} catch (error) {" : "} catch {",
    [
      ...(exception.isUsed ? [`${isAssigned ? "let" : "const"} ${exception.name} = flow.exception(error);`] : []),
      ...body,
    ],
    "}",
  ];
}

function handler(clause: Catch, draft: Draft, write: WriteBlock): Line[] {
  const key = keyOf(clause, draft);
  const { at, name = "fault" } = clause;
  const isFault = clause.type !== undefined && !draft.findType(clause.type);
  const lines = (parameter: Local, body: Line[]): Line[] => [
    `${quoted(key)}: async (${parameter.isUsed ? parameter.name : ""}) => {`,
    body,
    "},",
  ];
  if (!isFault) {
    const exception = exceptionIn(clause, draft);
    return lines(
      exception,
      draft.inner(() => write(clause.body, draft), { handling: () => draft.read(exception) }),
    );
  }
  const site = draft.setting.sites.get(clause.body[0]!) ?? draft.site;
  const { port, fault } = operationAt(key.split("."), at, site);
  const typeName = draft.messageType(fault!.type, port.type.namespace);
  const message = new Local(draft.names.variable(name), { sort: "message", typeName }, "AnyMessage", true);
  draft.locals.set(name, message);
  const body = draft.inner(() => write(clause.body, draft), { handling: undefined });
  return lines(message, [
    ...(message.isUsed ? [`${message.name} = ${retyped(message.name, "", typeName, draft)};`] : []),
    ...body,
  ]);
}
