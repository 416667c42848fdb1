import type { Dialect, Expression, Hosted, Type } from "../../dotnet/index.ts";
import { addressProperty, settingsOf, transportProperty, valuesOf } from "../engine/ports.ts";
import { Data } from "../engine/values.ts";
import type { Env, Expression as Evaluate } from "../model.ts";
import { xlangException } from "./contents.ts";
import { baseTypes } from "./library.ts";
import { contextExpression, messageExpression, partAt, unconstructed } from "./message-expressions.ts";
import { candidatesFor } from "./odx-files.ts";
import { pipelineExpression, pipelineType } from "./pipeline-calls.ts";
import { refusal, valueOf } from "./refusal.ts";
import { linkExpression } from "./role-links.ts";
import {
  assign,
  expectSymbol,
  lookUp,
  symbolsAt,
  use,
  type MessageSymbol,
  type PortSymbol,
  type SetSymbol,
  type Site,
  type VariableSymbol,
} from "./site.ts";
import { pathOf } from "./syntax.ts";
import { xpathExpression } from "./xpath-calls.ts";

/** The `Env` of a statement that leaves work for its end, since an expression cannot wait. */
export interface Deferring extends Env {
  readonly afterwards: (() => unknown)[];
}

/** One expression being compiled. */
export interface Reading {
  readonly site: Site;
  /** What it gives a value to. */
  readonly assigns: Set<VariableSymbol | MessageSymbol>;
  /** A message whose part the statement changes through the part's own members. */
  lends?: MessageSymbol | undefined;
  defers: boolean;
}

const portProperties: ReadonlyMap<string, string> = new Map([
  [`${baseTypes}.Address`, addressProperty],
  [`${baseTypes}.TransportType`, transportProperty],
]);

function variableExpression(symbol: VariableSymbol): Hosted {
  const { index, type, zero } = symbol;
  return {
    type,
    read: ({ values }: Env) => values[index] ?? zero(),
    write: ({ values }: Env, value: unknown) => (values[index] = value),
  };
}

function portExpression(
  { port, name }: PortSymbol,
  property: string,
  syntax: Expression,
  isAssigned: boolean,
  site: Site,
): Hosted {
  const key = portProperties.get(property);
  if (!key)
    throw refusal(
      "unsupported",
      `A port's ${property} is not supported. Remove it.`,
      syntax.at,
      property,
      "unsupported",
    );
  if (isAssigned && !port.settings.isDynamic)
    throw refusal(
      "static-port",
      `${name} is not a dynamic port, so it cannot be addressed. Make it dynamic.`,
      syntax.at,
      name,
    );
  site.build.used.push(port.variable);
  return {
    type: site.build.toolkit.embedding.get("string"),
    read: (env: Env) => settingsOf(env, port).writes[key] ?? null,
    write(env: Env, value: string | null) {
      const { writes, ...settings } = settingsOf(env, port);
      const others = Object.entries(writes).filter(([other]) => other !== key);
      env.values[port.variable] = new Data({
        ...settings,
        writes: Object.fromEntries(value ? [...others, [key, value]] : others),
      });
    },
  };
}

function setExpression(
  { set, properties }: SetSymbol,
  name: string,
  { at }: Expression,
  { build, service }: Site,
): Hosted {
  const { key, builtIn } = build.toolkit.property(name, service.namespace, at);
  const index = properties.findIndex((property) => property.key === key);
  if (index < 0)
    throw refusal("undeclared", `The correlation set ${set.name} has no ${name}. Use one of its properties.`, at, name);
  const { type, parse } = build.toolkit.contents.formOf(builtIn);
  return {
    type,
    read(env: Env) {
      const values = valuesOf(env, set);
      if (!values)
        throw xlangException("CorrelationViolationException", `The correlation set ${set.name} is not initialized.`);
      return parse(String(values[index]));
    },
  };
}

/** `succeeded(x)`, and a property of a port, a correlation set or the orchestration. */
function callExpression(
  syntax: Expression & { kind: "call" },
  isAssigned: boolean,
  { site }: Reading,
): Hosted | undefined {
  const [owner, argument] = [pathOf(syntax.target)?.join("."), syntax.arguments[0]?.value];
  const name = argument && syntax.arguments.length === 1 ? pathOf(argument)?.join(".") : undefined;
  if (owner === undefined || name === undefined) return undefined;
  const { embedding } = site.build.toolkit;
  if (owner === "succeeded") {
    const { index } = expectSymbol(site, "transaction", name, syntax.at);
    return { type: embedding.get("bool"), read: ({ values }: Env) => values[index] === true };
  }
  const symbol = lookUp(site, owner);
  if (symbol?.sort === "port") return portExpression(symbol, name, syntax, isAssigned, site);
  if (symbol?.sort === "role link") return linkExpression(symbol, name, syntax, isAssigned, site);
  if (symbol?.sort === "correlation set") return setExpression(symbol, name, syntax, site);
  const isSelf = candidatesFor(owner, site.service.namespace).includes(site.service.fullName);
  if (!isSelf || name !== `${baseTypes}.InstanceId`) return undefined;
  return { type: embedding.get("string"), read: ({ instanceId }: Env) => instanceId };
}

/** A map, a pipeline or a schema has a name here, but no class. */
function typeExpression(syntax: Expression & { kind: "typeof" }, { site }: Reading): Hosted | undefined {
  const { toolkit } = site.build;
  const [name, { namespace }] = [toolkit.embedding.typeText(syntax.type), site.service];
  if (name.startsWith("System.")) return undefined;
  const fullName =
    pipelineType(name, syntax.at, site) ??
    toolkit.fullNameOf("map", name, namespace, syntax.at) ??
    toolkit.fullNameOf("schema", name, namespace, syntax.at);
  const type = fullName === undefined ? undefined : toolkit.embedding.placeholder(fullName);
  return type && { type: toolkit.embedding.get("System.Type"), read: () => type };
}

function resolve(syntax: Expression, isAssigned: boolean, reading: Reading): Hosted | undefined {
  const symbol = syntax.kind === "name" ? lookUp(reading.site, syntax.name) : undefined;
  if (symbol?.sort === "variable") {
    if (isAssigned) reading.assigns.add(symbol);
    else use(reading.site, symbol, syntax.at);
    return variableExpression(symbol);
  }
  if (syntax.kind === "typeof") return typeExpression(syntax, reading);
  return (
    messageExpression(syntax, isAssigned, reading) ??
    contextExpression(syntax, isAssigned, reading) ??
    xpathExpression(syntax, isAssigned, reading) ??
    pipelineExpression(syntax, reading) ??
    (syntax.kind === "call" ? callExpression(syntax, isAssigned, reading) : undefined)
  );
}

/** An `out` argument needs no value before the call, and has one after it. */
function assignOutArguments(syntax: unknown, site: Site): void {
  if (typeof syntax !== "object" || syntax === null) return;
  const { passing, value } = syntax as { passing?: string; value?: Expression };
  const symbol = passing === "out" && value?.kind === "name" ? lookUp(site, value.name) : undefined;
  if (symbol?.sort === "variable") assign(site, symbol);
  for (const child of Object.values(syntax)) assignOutArguments(child, site);
}

function compile(syntax: Expression, reading: Reading, as?: Type): { type: Type; evaluate: Evaluate<unknown> } {
  const { site } = reading;
  const { build } = site;
  const dialect: Dialect = {
    namespace: site.service.namespace,
    declares: (name) => /^(variable|message)$/.test(lookUp(site, name)?.sort ?? ""),
    names: () => symbolsAt(site).flatMap(({ sort, name }) => (sort === "transaction" ? [] : name)),
    resolve: (inner, isAssigned) => resolve(inner, isAssigned, reading),
    meets: (type) => void (build.runsUserCode ||= build.toolkit.isUserCode(type)),
  };
  try {
    assignOutArguments(syntax, site);
    return valueOf(build.toolkit.embedding.compile(syntax, dialect, as));
  } finally {
    // Also if it is refused, so that one fault is not followed by many.
    for (const symbol of reading.assigns) assign(site, symbol);
  }
}

/** With `as`, the result is converted to that type. */
export function compileValue<T>(
  syntax: Expression,
  site: Site,
  as?: Type | string,
): { type: Type; evaluate: Evaluate<T> } {
  const reading: Reading = { site, assigns: new Set(), defers: false };
  const compiled = compile(syntax, reading, typeof as === "string" ? site.build.toolkit.embedding.get(as) : as);
  if (!reading.defers) return compiled as { type: Type; evaluate: Evaluate<T> };
  throw refusal(
    "unsupported",
    "A pipeline can run only in a statement of its own. Move the call to one.",
    syntax.at,
    undefined,
    "unsupported",
  );
}

export function compileStatement(syntax: Expression, site: Site): Evaluate<unknown> {
  const reading: Reading = { site, assigns: new Set(), defers: false, lends: changedThroughMembers(syntax, site) };
  if (syntax.kind === "assign") {
    const [name] = pathOf(syntax.target) ?? [];
    const symbol = name === undefined ? undefined : lookUp(site, name);
    if (syntax.target.kind === "name" && (symbol?.sort === "variable" || symbol?.sort === "message"))
      reading.assigns.add(symbol);
  }
  const { evaluate } = compile(syntax, reading);
  if (!reading.defers) return (env) => void evaluate(env);
  // It gives a promise only if some of the work does.
  return (env) => {
    const deferring: Deferring = { ...env, afterwards: [] };
    evaluate(deferring);
    return deferring.afterwards.reduce<unknown>(
      (last, work) => (last instanceof Promise ? last.then(work) : work()),
      undefined,
    );
  };
}

/** The message of `m.Name = x` or `m.LoadXml(x)`, where its part is a class or an `XmlDocument`. */
function changedThroughMembers(syntax: Expression, site: Site): MessageSymbol | undefined {
  if (syntax.kind !== "assign" && syntax.kind !== "call") return undefined;
  for (let inner = syntax.target; "target" in inner; inner = inner.target) {
    const found = inner.kind === "member" ? partAt(inner.target, site) : undefined;
    if (!found?.part.type) continue;
    if (site.constructing?.includes(found.symbol)) return found.symbol;
    if (syntax.kind === "assign") throw unconstructed(found.symbol, syntax);
  }
  return undefined;
}
