import { designerName, isAssigned, lookUp } from "../xlang/site.ts";
import { nodesIn, pathOf, type Block, type Exchange, type Statement, type StatementOf } from "../xlang/syntax.ts";
import { action, editLine, transform, type Edit } from "./actions.ts";
import type { Draft } from "./draft.ts";
import { invocation, operationOf, receiving, send, storing } from "./exchanges.ts";
import { text, time, value } from "./expressions.ts";
import { scope } from "./scopes.ts";
import { call, comment, quoted, type Line } from "./text.ts";

/** What the designer calls a shape that nobody has named. */
const givenName = /^[A-Za-z]+_\d+$/;

export function block(statements: Block, draft: Draft): Line[] {
  const lines: Line[] = [];
  let chain: Edit | undefined;
  const endChain = (): void => {
    if (chain) lines.push(editLine(chain, draft));
    chain = undefined;
  };
  for (const [place, syntax] of statements.entries()) {
    draft.site = draft.setting.sites.get(syntax)!;
    if (isRequest(statements[place - 1], syntax, draft)) continue;
    const notes = notesOn(syntax, draft);
    const message = chain?.message;
    const mentions = [...nodesIn(syntax)].filter((node) => node.kind === "name" && draft.localAt(node) === message);
    // A link can follow in the chain only if it does not read the message.
    const mayFollow = notes.length === 0 && mentions.length === 1 && isLink(syntax, mentions[0]!);
    if (!mayFollow) endChain();
    lines.push(...notes);
    const written = statement(syntax, statements[place + 1], draft, endChain);
    if (!Array.isArray(written) && chain?.message === written.message && !written.start)
      chain = { ...chain, links: [...chain.links, ...written.links] };
    else {
      endChain();
      if (Array.isArray(written)) lines.push(...written);
      else chain = written;
    }
  }
  endChain();
  return lines;
}

function isLink(syntax: Statement, mention: object): boolean {
  const target = syntax.kind === "expression" && syntax.value.kind === "assign" ? syntax.value.target : undefined;
  return target !== mention && [...nodesIn(target)].some((node) => node === mention);
}

/** The name of its shape, and the comments above it. */
function notesOn(syntax: Statement, draft: Draft): string[] {
  const name = designerName(draft.site, syntax);
  const { sourceLines } = draft.setting;
  const above: string[] = [];
  for (let index = syntax.at.line! - 2; /^\s*(\/\/.*)?$/.test(sourceLines[index] ?? "."); index--)
    if (sourceLines[index]!.trim()) above.unshift(sourceLines[index]!.replace(/^\s*\/+/, ""));
  const isTelling =
    name !== undefined &&
    !givenName.test(name) &&
    !/^(send|receive|transform|scope)$/.test(syntax.kind) &&
    !draft.site.constructing;
  return [...(isTelling ? [name] : []), ...above].map(comment);
}

/** A send, and straight after it the receive of its response. */
function isRequest(first: Statement | undefined, second: Statement | undefined, draft: Draft): boolean {
  if (first?.kind !== "send" || second?.kind !== "receive" || second.initializes.length + second.follows.length > 0)
    return false;
  const isSame = pathOf(first.operation)?.join() === pathOf(second.operation)?.join();
  return isSame && !operationOf(first, draft).port.implements;
}

function statement(syntax: Statement, next: Statement | undefined, draft: Draft, endChain: () => void): Edit | Line[] {
  if (syntax.kind === "expression") return action(syntax.value, draft, endChain);
  if (syntax.kind === "transform") return transform(syntax, draft, (edit) => editLine(edit, draft));
  // A message that a branch may leave unfilled has to be there before it.
  const blanks = [...draft.blank].map((message) => editLine({ message, links: [] }, draft));
  return [...blanks, ...control(syntax, next, draft)];
}

function control(
  syntax: Exclude<Statement, { kind: "expression" | "transform" }>,
  next: Statement | undefined,
  draft: Draft,
): Line[] {
  const inner = (body: Block): Line[] => draft.inner(() => block(body, draft));
  switch (syntax.kind) {
    case "block":
      return block(syntax.body, draft);
    case "send":
    case "receive": {
      const response = isRequest(syntax, next, draft) ? (next as Exchange) : undefined;
      if (syntax.kind === "send" && !response) return [send(syntax, draft)];
      const { code, type } = receiving(response ?? syntax, draft, response && syntax);
      return [storing(response ?? syntax, `await ${code}`, type, draft)];
    }
    case "construct": {
      const fresh = syntax.messages.filter((name) => !isAssigned(draft.site, lookUp(draft.site, name)!));
      draft.blank = new Set(fresh.map((name) => draft.locals.get(name)!));
      const lines = block(syntax.body, draft);
      return [...lines, ...[...draft.blank].map((message) => editLine({ message, links: [] }, draft))];
    }
    case "if": {
      const branches = syntax.branches.filter(({ when, body }) => when !== undefined || body.length > 0);
      const opening = ({ when }: (typeof branches)[number], place: number): string =>
        `${place > 0 ? "} else " : ""}${when ? `if (${value(when, draft, "bool")}) ` : ""}{`;
      return [...branches.flatMap((each, place) => [opening(each, place), inner(each.body)]), "}"];
    }
    case "while":
      return [`while (${value(syntax.when, draft, "bool")}) {`, inner(syntax.body), "}"];
    case "delay":
      return [`await ${call("flow.delay", time(syntax.value, draft))};`];
    case "listen":
      return listen(syntax, draft);
    case "parallel":
      return ["await flow.parallel(", syntax.tasks.flatMap((task) => ["async () => {", inner(task), "},"]), ");"];
    case "scope":
      return scope(syntax, designerName(draft.site, syntax) ?? syntax.transaction?.name ?? "Scope", draft, block);
    case "compensate":
      if (!draft.undoable.has(syntax.name)) return [comment(`${syntax.name} has nothing to compensate.`)];
      if (!draft.mayCompensate)
        throw draft.refusal("It compensates from inside a scope that is no transaction.", syntax.at, syntax.name);
      return [`await flow.compensate(${syntax.name === draft.site.transaction?.name ? "" : quoted(syntax.name)});`];
    case "call":
    case "exec":
      return invocation(syntax, draft);
    case "throw":
      if (!syntax.value && !draft.handling) throw draft.refusal("A fault is thrown again.", syntax.at);
      return [`throw ${syntax.value ? value(syntax.value, draft) : draft.handling!()};`];
    case "suspend":
    case "terminate":
      return [`await ${call(`flow.${syntax.kind}`, syntax.value ? text(syntax.value, draft) : '""')};`];
  }
}

function listen({ branches }: StatementOf<"listen">, draft: Draft): Line[] {
  const heard = draft.names.variable("first");
  const triggers = branches.map(({ trigger }, place) => {
    const stem = trigger.kind === "delay" ? "timeout" : draft.locals.get(trigger.message)!.name;
    const isShared = branches
      .slice(0, place)
      .some(({ trigger: other }) =>
        other.kind === "delay"
          ? trigger.kind === "delay"
          : trigger.kind !== "delay" && other.message === trigger.message,
      );
    const made =
      trigger.kind === "delay"
        ? { code: call("flow.delay", time(trigger.value, draft)), type: "" }
        : receiving(trigger, draft);
    return { key: isShared ? `${stem}${place + 1}` : stem, ...made };
  });
  const choices = branches.flatMap(({ trigger, body }, place): Line[] => {
    const { key, type } = triggers[place]!;
    const written = draft.inner(() => [
      ...(trigger.kind === "delay" ? [] : [storing(trigger, `${heard}.${key}`, type, draft)]),
      ...block(body, draft),
    ]);
    return place > 0 && written.length === 0 ? [] : [`${place > 0 ? "} else " : ""}if (${heard}.${key}) {`, written];
  });
  return [
    `const ${heard} = await flow.listen({`,
    triggers.map(({ key, code }) => `${key}: ${code},`),
    "});",
    ...choices,
    "}",
  ];
}
