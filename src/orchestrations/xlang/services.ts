import type { Expression } from "../../dotnet/index.ts";
import { settingsOf } from "../engine/ports.ts";
import { Data } from "../engine/values.ts";
import { bareScope, type Env, type Expression as Evaluate, type Label, type Scope, type Shape } from "../model.ts";
import { declare, define } from "./declarations.ts";
import { compileValue } from "./expressions.ts";
import type { Defined } from "./odx-files.ts";
import { missing, refusal, unusable, valueOf } from "./refusal.ts";
import { lowerScope } from "./scopes.ts";
import {
  assign,
  expectSymbol,
  isAssigned,
  labelFor,
  recovering,
  use,
  type Build,
  type MessageSymbol,
  type Site,
  type VariableSymbol,
} from "./site.ts";
import type { Declaration, DefinitionOf, StatementOf } from "./syntax.ts";

type Service = Defined<DefinitionOf<"service">>;
type Invocation = StatementOf<"call">;

function siteOf(build: Build, service: Service, callers: readonly string[]): Site {
  return {
    build,
    service,
    callers,
    names: [new Map()],
    flow: { assigned: new Set(), hasActed: false },
    shape: service.syntax.name,
  };
}

function plainScope(label: Label, from: number, shapes: readonly Shape[], site: Site): Scope {
  const body: Shape = shapes.length === 1 ? shapes[0]! : { ...labelFor(site, label.at), kind: "sequence", shapes };
  return bareScope(label, { from, to: site.build.variables }, body);
}

/** An orchestration that is activated or started. */
export function lowerService(service: Service, build: Build): Scope {
  const site = siteOf(build, service, []);
  const { syntax } = service;
  for (const parameter of syntax.parameters) {
    const symbol = declare(parameter, site, true);
    if (parameter.passing !== "out" && (symbol?.sort === "variable" || symbol?.sort === "message"))
      assign(site, symbol);
    if (symbol?.sort === "correlation set") build.givenSets.add(symbol.set.variable);
  }
  const scope = lowerScope(syntax, labelFor(site, syntax.at), site, true);
  // An atomic scope cannot wait for the acknowledgements of its own sends.
  return syntax.transaction?.isAtomic ? plainScope(labelFor(site, syntax.at), 0, [scope], site) : scope;
}

function targetOf({ service: named, arguments: list, at }: Invocation, { build, service }: Site): Service {
  const name = build.toolkit.embedding.typeText(named);
  const target = build.toolkit.files.find("service", name, service.namespace, service.file.path);
  if (!target) throw missing("orchestration", name, at);
  if (target.file.findings.length > 0) throw unusable("orchestration", name, target.file.findings, at);
  const { parameters } = target.syntax;
  if (parameters.length !== list.length || parameters.some(({ passing }, index) => passing !== list[index]!.passing))
    throw refusal(
      "arguments",
      `The arguments are not those that ${name} takes. Choose it again in the designer.`,
      at,
      name,
    );
  return target;
}

function nameIn(argument: Expression): string {
  if (argument.kind !== "name") throw refusal("arguments", "Only a name can be passed here. Use one.", argument.at);
  return argument.name;
}

function holderIn(argument: Expression, { kind }: Declaration, site: Site): VariableSymbol | MessageSymbol {
  return expectSymbol(site, kind === "message" ? "message" : "variable", nameIn(argument), argument.at);
}

function argumentValue(
  argument: Expression,
  parameter: Declaration,
  { namespace }: Service,
  site: Site,
): Evaluate<unknown> {
  if (parameter.kind === "variable")
    return compileValue(argument, site, valueOf(site.build.toolkit.embedding.findType(parameter.type, namespace)))
      .evaluate;
  const symbol = holderIn(argument, parameter, site);
  use(site, symbol, argument.at);
  return ({ values }) => values[symbol.index];
}

/** The called orchestration stands here as a scope. It shares the ports and correlation sets that it is passed. */
export function lowerCall(syntax: Invocation, label: Label, site: Site): Shape {
  const { build } = site;
  const { at } = syntax;
  const target = targetOf(syntax, site);
  const callers = [...site.callers, site.service.fullName];
  if (callers.includes(target.fullName))
    throw refusal(
      "call-cycle",
      `${target.fullName} would call itself. Start it instead, or use a loop.`,
      at,
      target.fullName,
    );
  const { atomic, isPinned, transaction } = site;
  const inner: Site = {
    ...siteOf(build, target, callers),
    atomic,
    isPinned,
    transaction,
    isInParallel: site.isInParallel,
  };
  const from = build.variables;
  const inputs: [index: number, value: Evaluate<unknown>][] = [];
  const outputs: [own: VariableSymbol | MessageSymbol, callers: VariableSymbol | MessageSymbol][] = [];
  target.syntax.parameters.forEach((parameter, place) => {
    const argument = syntax.arguments[place]!.value;
    if (parameter.kind === "port" || parameter.kind === "correlation") {
      const passed = expectSymbol(site, parameter.kind === "port" ? "port" : "correlation set", nameIn(argument), at);
      if (passed.sort === "port" && passed.implements !== parameter.implements)
        throw refusal(
          "direction",
          `${passed.name} faces the other way. Only Start Orchestration can reverse a port.`,
          at,
          passed.name,
        );
      if (passed.sort === "correlation set") build.lentSets.add(passed.set.variable);
      return define(inner, { ...passed, name: parameter.name }, at);
    }
    if (parameter.kind === "servicelink")
      return define(inner, { ...expectSymbol(site, "role link", nameIn(argument), at), name: parameter.name }, at);
    const own = declare(parameter, inner, true);
    if (own?.sort !== "variable" && own?.sort !== "message") return;
    if (parameter.passing !== "value") outputs.push([own, holderIn(argument, parameter, site)]);
    if (parameter.passing === "out") return;
    inputs.push([own.index, argumentValue(argument, parameter, target, site)]);
    assign(inner, own);
  });

  const body = lowerScope(target.syntax, labelFor(inner, target.syntax.at), inner, true);
  for (const [own, holder] of outputs) {
    assign(site, holder);
    if (!isAssigned(inner, own)) recovering(inner, () => use(inner, own, target.syntax.at));
  }
  const enter = (env: Env): void => inputs.forEach(([index, value]) => (env.values[index] = value(env)));
  const leave = ({ values }: Env): void =>
    outputs.forEach(([own, holder]) => (values[holder.index] = values[own.index]));
  const action = (run: Evaluate<void>): Shape => ({ ...labelFor(site, at), kind: "action", run });
  return plainScope(label, from, [action(enter), body, action(leave)], site);
}

export function lowerStart(syntax: Invocation, label: Label, site: Site): Shape {
  const { at } = syntax;
  const target = targetOf(syntax, site);
  const values = target.syntax.parameters.map((parameter, place): Evaluate<unknown> => {
    const argument = syntax.arguments[place]!.value;
    if (parameter.passing !== "value")
      throw refusal(
        "arguments",
        `${parameter.name} is ${parameter.passing}, and nothing comes back from a start. Call it instead.`,
        at,
        parameter.name,
      );
    if (parameter.kind === "correlation") {
      const { set } = expectSymbol(site, "correlation set", nameIn(argument), at);
      return (env) => env.values[set.variable];
    }
    if (parameter.kind === "servicelink") {
      const { variable } = expectSymbol(site, "role link", nameIn(argument), at);
      return (env) => env.values[variable];
    }
    if (parameter.kind !== "port") return argumentValue(argument, parameter, target, site);
    const { port, name, boundPort, filterFor, implements: receives } = expectSymbol(site, "port", nameIn(argument), at);
    if (boundPort && receives !== parameter.implements)
      throw refusal(
        "direction",
        `${name} faces the other way, and only a direct port can be reversed. Make it direct.`,
        at,
        name,
      );
    if (parameter.implements && (boundPort || port.isSelfCorrelating || filterFor("").length > 0)) {
      const message = `A started orchestration can be passed only a message box port to receive on. Declare ${name} there instead.`;
      throw refusal("unsupported", message, at, name, "unsupported");
    }
    return (env) => new Data(settingsOf(env, port));
  });
  site.build.started.set(target.fullName, { target, site, at });
  return {
    ...label,
    kind: "start",
    orchestration: target.fullName,
    parameters: (env) => values.map((value) => value(env)),
  };
}
