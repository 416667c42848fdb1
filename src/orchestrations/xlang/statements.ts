import type { Place } from "../../base/index.ts";
import { DotNetException } from "../../dotnet/index.ts";
import { shapesIn, type Delay, type Env, type Label, type Receive, type Shape } from "../model.ts";
import { lowerConstruct, lowerTransform } from "./constructs.ts";
import { lowerExchange } from "./exchanges.ts";
import { compileStatement, compileValue } from "./expressions.ts";
import { refusal } from "./refusal.ts";
import { lowerCompensate, lowerScope, lowerTime } from "./scopes.ts";
import { lowerCall, lowerStart } from "./services.ts";
import { shapeCode } from "./shape-code.ts";
import { forked, join, labelFor, lookUp, recovering, shapeNamesAt, type Site } from "./site.ts";
import { designerId, type Block, type Statement, type StatementOf } from "./syntax.ts";

/** An Expression shape is several statements, of which only the first is marked. The rest go by its name. */
export function lowerBlock(block: Block, at: Place, outer: Site): Shape {
  let { shape } = outer;
  const shapes = block.flatMap((statement, place) => {
    const own = shapeNamesAt(outer).get(statement);
    const site = { ...outer, shape: (shape = own ?? shape) };
    site.build.observe?.(statement, site);
    const code = own === undefined ? undefined : codeOf(block, place, site);
    const label = { ...labelFor(site, statement.at, own !== undefined), code };
    const lowered = recovering(site, () => lower(statement, label, site));
    // The designer's own statements, which give variables their first values, are no action.
    if (statement.kind !== "expression" || own !== undefined) outer.flow.hasActed = true;
    return lowered ?? [];
  });
  return shapes.length === 1 ? shapes[0]! : { ...labelFor(outer, at), kind: "sequence", shapes };
}

function codeOf(block: Block, place: number, site: Site): Label["code"] {
  const names = shapeNamesAt(site);
  return () => shapeCode(block, place, (statement) => names.has(statement));
}

function designedOf(syntax: Statement, site: Site): Label["designed"] {
  const id = designerId(syntax);
  if (id === undefined) return undefined;
  const names = syntax.kind === "construct" ? syntax.messages : "message" in syntax ? [syntax.message] : [];
  const messages = names.map((name) => lookUp(site, name)).flatMap((one) => (one?.sort === "message" ? one.index : []));
  return { id: `${site.service.fullName}/${id.toLowerCase()}`, messages };
}

function lower(syntax: Statement, plain: Label, site: Site): Shape {
  const label = { ...plain, designed: designedOf(syntax, site) };
  const { at } = syntax;
  switch (syntax.kind) {
    case "expression":
      return { ...label, kind: "action", run: compileStatement(syntax.value, site) };
    case "block":
      return { ...label, kind: "sequence", shapes: [lowerBlock(syntax.body, at, site)] };
    case "send":
    case "receive":
      return lowerExchange(syntax, label, site);
    case "construct":
      return lowerConstruct(syntax, label, site);
    case "transform":
      return lowerTransform(syntax, label, site);
    case "if":
      return decide(syntax, label, site);
    case "while": {
      const when = condition(syntax.when, site);
      site.flow.hasActed = true;
      site.build.runsUserCode ||= site.isPinned === true;
      return {
        ...label,
        kind: "loop",
        when,
        body: lowerBlock(syntax.body, at, forked(site)),
        mayYield: !site.isPinned,
      };
    }
    case "delay":
      return { ...label, kind: "delay", until: lowerTime(syntax.value, site) };
    case "listen":
      return listen(syntax, label, site);
    case "parallel":
      return parallel(syntax, label, site);
    case "scope":
      return lowerScope(syntax, label, site);
    case "compensate":
      return lowerCompensate(syntax, label, site);
    case "call":
      return lowerCall(syntax, label, site);
    case "exec":
      return lowerStart(syntax, label, site);
    case "throw":
      return raise(syntax, label, site);
    case "suspend":
    case "terminate": {
      if (syntax.kind === "suspend" && site.atomic)
        throw refusal("atomic", "An atomic scope cannot suspend. Move the shape out of it.", at);
      const text = syntax.value && compileValue<string | null>(syntax.value, site, "string").evaluate;
      if (syntax.kind === "terminate") site.flow.assigned = undefined;
      return { ...label, kind: syntax.kind, reason: (env) => text?.(env) ?? "" };
    }
  }
}

function condition(syntax: StatementOf<"while">["when"], site: Site): (env: Env) => boolean {
  return recovering(site, () => compileValue<boolean>(syntax, site, "bool").evaluate) ?? (() => false);
}

function decide({ branches: written, at }: StatementOf<"if">, label: Label, site: Site): Shape {
  site.flow.hasActed = true;
  const paths: Site[] = [];
  const branches = written.map(({ when, body }) => {
    const test = when ? condition(when, site) : (): boolean => true;
    paths.push(forked(site));
    return { when: test, body: lowerBlock(body, at, paths.at(-1)!), isElse: !when };
  });
  join(site, written.at(-1)!.when ? [...paths, forked(site)] : paths, "one");
  return { ...label, kind: "decide", branches };
}

function listen({ branches: written, at }: StatementOf<"listen">, label: Label, site: Site): Shape {
  const paths = written.map(({ trigger }) => forked(site, { shape: shapeNamesAt(site).get(trigger)! }));
  const branches = written.flatMap(({ trigger: syntax, body }, index) => {
    const path = paths[index]!;
    const own = { ...labelFor(path, syntax.at, true), code: syntax.text };
    const trigger = recovering(path, () => lower(syntax, own, path) as Receive | Delay);
    path.flow.hasActed = true;
    const rest = lowerBlock(body, at, path);
    return trigger ? [{ trigger, body: rest }] : [];
  });
  join(site, paths, "one");
  if (new Set(written.map(({ trigger }) => trigger.kind === "receive" && trigger.activates)).size !== 1)
    throw refusal(
      "activation",
      "A listen needs branches, and if one activates then all must, with no delay. Make them alike.",
      at,
    );
  return { ...label, kind: "listen", branches };
}

function parallel({ tasks, at }: StatementOf<"parallel">, label: Label, site: Site): Shape {
  const paths = tasks.map(() => forked(site, { isInParallel: true }));
  const faults = site.build.findings.length;
  const shapes = tasks.map((task, index) => lowerBlock(task, at, paths[index]!));
  join(site, paths, "all");
  const setsOf = (shape: Shape): string =>
    shapesIn(shape)
      .flatMap((each) =>
        each.kind === "receive" && each.activates ? each.initializes.map(({ name }) => name).sort() : [],
      )
      .filter((name, index, all) => all.indexOf(name) === index)
      .join();
  if (site.build.findings.length === faults && new Set(shapes.map(setsOf)).size > 1)
    throw refusal(
      "activation",
      "If one parallel branch activates, all must, and initialize the same correlation sets. Make them alike.",
      at,
    );
  return { ...label, kind: "parallel", shapes };
}

function raise({ value, at }: StatementOf<"throw">, label: Label, site: Site): Shape {
  const { handling } = site;
  if (!value && handling === undefined)
    throw refusal("rethrow", "Only a handler can rethrow. Name an exception to throw.", at);
  const exception = value
    ? compileValue(value, site, "System.Exception").evaluate
    : ({ values }: Env): unknown => values[handling!];
  site.flow.assigned = undefined;
  const run = (env: Env): never => {
    throw exception(env) ?? new DotNetException("System.NullReferenceException", "The exception to throw is null.");
  };
  return { ...label, kind: "action", run };
}
