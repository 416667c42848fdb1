import type { Expression, Type } from "../../dotnet/index.ts";
import type { MessageMap } from "../../maps/index.ts";
import { bodyOf } from "../../messages/index.ts";
import type { HeldMessage } from "../engine/values.ts";
import type { Env, Label, Shape } from "../model.ts";
import { xlangException } from "./contents.ts";
import { compileValue } from "./expressions.ts";
import { failingAs } from "./language.ts";
import { baseTypes } from "./library.ts";
import { partAt, unconstructed, viewer, type PartAt } from "./message-expressions.ts";
import { blankMessage, PartView } from "./message-view.ts";
import { refusal, unusable } from "./refusal.ts";
import { assign, expectSymbol, isAssigned, labelFor, lookUp, recovering, report, use, type Site } from "./site.ts";
import type { StatementOf } from "./syntax.ts";

export function lowerConstruct(syntax: StatementOf<"construct">, label: Label, site: Site): Shape {
  const { at } = syntax;
  const constructing = syntax.messages.map((name) => expectSymbol(site, "message", name, at));
  // One that exists may be changed in part. It is copied first, as others may hold it.
  const starts = constructing.map((symbol) => ({ ...symbol, exists: isAssigned(site, symbol) }));
  const begin = ({ values }: Env): void => {
    for (const { index, kind, exists } of starts)
      values[index] = (exists ? (values[index] as HeldMessage | null)?.copy() : undefined) ?? blankMessage(kind);
  };
  const body = site.build.lowerBlock(syntax.body, at, { ...site, constructing });
  const unmade = constructing.find((symbol) => !isAssigned(site, symbol));
  for (const symbol of constructing) assign(site, symbol);
  if (unmade && site.build.findings.length === 0)
    throw refusal(
      "unassigned",
      `Nothing here gives ${unmade.name} a value. Assign or transform it, or take it off the list.`,
      at,
      unmade.name,
    );
  return { ...label, kind: "sequence", shapes: [{ ...labelFor(site, at), kind: "action", run: begin }, body] };
}

function partNamed(syntax: Expression, site: Site): PartAt {
  const found = partAt(syntax, site);
  if (!found)
    throw refusal("undeclared", "A transform takes and gives messages or their parts. Name one here.", syntax.at);
  return found;
}

export function lowerTransform(syntax: StatementOf<"transform">, label: Label, site: Site): Shape {
  const sources = syntax.sources.map((each) => partNamed(each, site));
  for (const { symbol } of sources) recovering(site, () => use(site, symbol, syntax.at));
  const targets = syntax.targets.map((each) => partNamed(each, site));
  for (const { symbol } of targets) assign(site, symbol);
  const stray = targets.find(({ symbol }) => !site.constructing?.includes(symbol));
  if (stray) throw unconstructed(stray.symbol, syntax);

  const findMap = mapFinder(syntax, site);
  const { contents } = site.build.toolkit;
  const viewed = ({ symbol, part }: PartAt): ((env: Env) => PartView) => {
    const view = viewer(symbol, site);
    return (env) => new PartView(view(env), part.index);
  };
  const [inputs, outputs] = [sources.map(viewed), targets.map(viewed)];
  const run = async (env: Env): Promise<void> => {
    const map = await findMap(env);
    const given = inputs.map((input) => contents.bytesOf(input(env).part, env.run.limits));
    const made = await failingAs(`${baseTypes}.TransformationFailureException`, async () =>
      map.transform(given, env.run),
    );
    for (const [place, output] of outputs.entries()) {
      const { owner, index } = output(env);
      owner.setXml(index, bodyOf(made[place]!));
    }
  };
  return { ...label, kind: "action", run, map: site.build.toolkit.embedding.typeText(syntax.map) };
}

function misfit(map: MessageMap, { sources, targets }: StatementOf<"transform">): string | undefined {
  const [takes, gives] = [map.sourceTypes.length || 1, map.targetTypes.length || 1];
  if (takes === sources.length && gives === targets.length) return undefined;
  return `The map ${map.name} takes ${takes} and gives ${gives}, not ${sources.length} and ${targets.length} messages. Name as many.`;
}

function mapFinder(syntax: StatementOf<"transform">, site: Site): (env: Env) => MessageMap | Promise<MessageMap> {
  const { build, service } = site;
  const { toolkit } = build;
  const { maps, sources } = toolkit.options;
  const { at } = syntax;
  const name = toolkit.embedding.typeText(syntax.map);
  if (lookUp(site, name)?.sort !== "variable") {
    let map: MessageMap | undefined;
    const link = async (): Promise<void> => {
      const { value, findings } = await maps.find(
        toolkit.fullNameOf("map", name, service.namespace, at) ?? name,
        service.file.path,
      );
      const fault = value && misfit(value, syntax);
      if (!value || fault)
        report(site, fault ? refusal("arguments", fault, at, name) : unusable("map", name, findings, at));
      build.runsUserCode ||= value?.runsUserCode === true;
      map = value;
    };
    build.pending.push(link());
    return () => map!;
  }

  // Any map may be chosen, so each is deployed with the application.
  const all = sources.paths().filter((path) => /\.btm$/i.test(path));
  for (const path of all) build.pending.push(maps.find(sources.typeOf(path)?.fullName ?? path, path));
  build.runsUserCode = true;
  const { evaluate } = compileValue<Type | null>({ kind: "name", at, name, typeArguments: [] }, site, "System.Type");
  return async (env) => {
    const chosen = evaluate(env)?.name ?? "null";
    const { value, findings } = await maps.find(chosen, service.file.path);
    const fault = value ? misfit(value, syntax) : unusable("map", chosen, findings, at).message;
    if (fault !== undefined) throw xlangException("TransformationFailureException", fault);
    return value!;
  };
}
