import { didYouMean, withArticle } from "../../base/index.ts";
import type { DotNetException, Expression } from "../../dotnet/index.ts";
import type { Delay, Env, Handler, Label, Scope, Shape } from "../model.ts";
import { declare, define, isSerializable } from "./declarations.ts";
import { faultName, kindOn, operationAt } from "./exchanges.ts";
import { compileValue } from "./expressions.ts";
import { arranged } from "./message-view.ts";
import { refusal, valueOf } from "./refusal.ts";
import {
  assign,
  designerName,
  forked,
  join,
  labelFor,
  lookUp,
  recovering,
  report,
  symbolsAt,
  type Site,
  type Symbol,
  type TransactionSite,
} from "./site.ts";
import { attributeOf, type Catch, type ScopeSyntax, type StatementOf } from "./syntax.ts";

/** When a `TimeSpan` from now ends, or a `DateTime` comes. */
export function lowerTime(syntax: Expression, site: Site): Delay["until"] {
  const { type, evaluate } = compileValue(syntax, site);
  if (type.name !== "System.TimeSpan" && type.name !== "System.DateTime")
    throw refusal(
      "time",
      `A wait needs a TimeSpan or a DateTime, and this is ${withArticle(type.display)}. Correct it.`,
      syntax.at,
    );
  const { embedding } = site.build.toolkit;
  return (env, now) => embedding.instantOf(evaluate(env), now);
}

export function settingOf(syntax: ScopeSyntax, name: string): unknown {
  for (const each of attributeOf(syntax, "Transaction")?.arguments ?? [])
    if (each.kind === "assign" && "name" in each.target && each.target.name === name && each.value.kind === "literal")
      return each.value.value;
  return undefined;
}

function nestingFault(
  { transaction, isSynchronized, catches, compensation }: ScopeSyntax,
  site: Site,
  isService: boolean,
): string | undefined {
  if (transaction?.isAtomic && catches.length > 0)
    return "An atomic scope cannot have exception handlers. Put them on a scope around it.";
  if (compensation && !transaction)
    return "Only a transaction can have a compensation block. Give the scope a transaction type.";
  if (transaction && site.atomic) return "An atomic scope cannot hold another transaction. Move it out.";
  if (isService) return undefined;
  if ((transaction || isSynchronized) && site.isSynchronized)
    return "A synchronized or atomic scope cannot hold a transaction or a synchronized scope. Move it out.";
  return transaction && !site.isLongRunning
    ? "A transaction can stand only in a long-running one. Make the scope or orchestration around it long-running."
    : undefined;
}

/** A scope shape, or with `isService` the body of an orchestration. */
export function lowerScope(syntax: ScopeSyntax, label: Label, site: Site, isService = false): Scope {
  const { build } = site;
  const { at, transaction: written } = syntax;
  const fault = nestingFault(syntax, site, isService);
  if (fault) report(site, refusal("nesting", fault, at));
  const outcome = written ? build.variables++ : -1;
  if (written && !isService) {
    recovering(site, () => define(site, { sort: "transaction", name: written.name, index: outcome }, at));
    site.transaction?.inner.set(written.name, label.id);
  }
  const [from, usedFrom] = [build.variables, build.used.length];
  const isAtomic = written?.isAtomic === true;
  const own: TransactionSite | undefined = written && { name: written.name, inner: new Map(), isAskedFor: false };
  const seconds = isAtomic ? Number(settingOf(syntax, "Timeout") ?? 0) : 0;
  const deadline = syntax.timeout
    ? recovering(site, () => lowerTime(syntax.timeout!, site))
    : seconds > 0
      ? (_: Env, now: number): number => now + seconds * 1000
      : undefined;

  const names = new Map<string, Symbol>();
  const inside: Site = {
    ...site,
    names: [...site.names, names],
    transaction: own ?? site.transaction,
    isLongRunning: written !== undefined && !isAtomic,
    isSynchronized: site.isSynchronized || syntax.isSynchronized || isAtomic,
    atomic: site.atomic ?? (isAtomic ? new Set() : undefined),
    mayCompensate: site.mayCompensate && !written,
  };
  for (const declaration of syntax.declarations) declare(declaration, inside);
  const isPinned = site.isPinned || (inside.atomic && [...names.values()].some((symbol) => isUnsaved(symbol, site)));
  const body = forked(inside, { isPinned: isPinned === true });
  const bodyShape = build.lowerBlock(syntax.body, at, body);

  const paths = [body];
  const handlers = syntax.catches.flatMap((clause) => {
    const path = forked(inside, { names: [...inside.names, new Map()], mayCompensate: true, isPinned: body.isPinned });
    path.flow.hasActed = true;
    // The designer gives variables their first values after the activating receive, even if that is in this scope.
    if (!site.flow.hasActed)
      for (const symbol of symbolsAt(inside)) if (symbol.sort === "variable") assign(path, symbol);
    paths.push(path);
    return recovering(path, () => lowerCatch(clause, path)) ?? [];
  });
  // It runs later and by itself, as the long-running work of the transaction around.
  const undoing = {
    mayCompensate: true,
    isLongRunning: true,
    isSynchronized: false,
    atomic: undefined,
    isPinned: false,
  };
  const compensation = syntax.compensation && build.lowerBlock(syntax.compensation, at, forked(body, undoing));
  join(site, paths, "one");

  const isTop = isService && site.callers.length === 0;
  const atomic = isAtomic ? { retries: settingOf(syntax, "Retry") !== false } : undefined;
  const shared =
    isAtomic || syntax.isSynchronized ? build.used.slice(usedFrom).filter((index) => index < from) : undefined;
  return {
    ...label,
    kind: "scope",
    variables: { from, to: build.variables },
    body: bodyShape,
    handlers,
    transaction: own && { outcome, compensation, atomic, remembersInner: !isAtomic && (!isTop || own.isAskedFor) },
    deadline,
    shares: shared && [...new Set(shared)],
  };
}

/** Beyond BizTalk's own rule, anything that reaches outside, such as a connection or a policy. */
function isUnsaved(symbol: Symbol, { build }: Site): boolean {
  if (symbol.sort !== "variable" || symbol.type.name.startsWith("Microsoft.XLANGs.Pipeline.")) return false;
  const { type } = symbol;
  return !isSerializable(type) || (!build.toolkit.embedding.textFormOf(type) && type.name !== "System.Xml.XmlDocument");
}

function lowerCatch(clause: Catch, outer: Site): Handler {
  const site = { ...outer, shape: designerName(outer, clause) ?? outer.shape, handling: outer.build.variables++ };
  const { build, handling: variable } = site;
  const { embedding, language } = build.toolkit;
  const { at, name = "" } = clause;
  const bind = (symbol: Symbol): void => {
    if (name) define(site, symbol, at);
    if (symbol.sort === "variable" || symbol.sort === "message") assign(site, symbol);
  };
  const path = clause.type && embedding.typeText(clause.type).split(".");
  const label = labelFor(site, at, site.shape !== outer.shape);
  const handler = (catches: Handler["catches"], ...first: Shape[]): Handler => ({
    catches,
    variable,
    body: { ...label, kind: "sequence", shapes: [...first, build.lowerBlock(clause.body, at, site)] },
  });
  if (!clause.type || !path) return handler(() => true);

  if (path.length === 3 && lookUp(site, path[0]!)?.sort === "port") {
    const found = operationAt(path, at, site);
    const [index, kind] = [build.variables++, kindOn(found.port, found.fault!.type, site)];
    bind({ sort: "message", name, index, kind });
    const run = ({ values }: Env): void => {
      const message = language.faultMessageOf(values[variable] as DotNetException).copy();
      message.parts = arranged(message.parts, kind);
      values[index] = message;
    };
    return handler((exception) => language.isFault(exception, faultName(found)), {
      ...labelFor(site, at),
      kind: "action",
      run,
    });
  }
  const type = valueOf(embedding.findType(clause.type, site.service.namespace));
  bind({ sort: "variable", name, index: variable, type, zero: () => null });
  return handler(embedding.instanceTest(type));
}

export function lowerCompensate({ name, at }: StatementOf<"compensate">, label: Label, site: Site): Shape {
  const { transaction } = site;
  if (!site.mayCompensate)
    throw refusal(
      "compensate",
      "Compensate can stand only in an exception or compensation block. Move it into one.",
      at,
    );
  const known = transaction ? [transaction.name, ...transaction.inner.keys()] : [];
  if (!transaction || !known.includes(name))
    throw refusal(
      "compensate",
      `${name} is neither the current transaction nor directly inside it. ${didYouMean(name, known) ?? "Name one that is."}`,
      at,
      name,
    );
  transaction.isAskedFor = true;
  return { ...label, kind: "compensate", scope: transaction.inner.get(name) };
}
