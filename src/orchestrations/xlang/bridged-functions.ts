// An expression of XLANG/s with typed parameters, as `flow.csharp` takes it.
import { findingOf, WaybillError, type Compiled, type Place } from "../../base/index.ts";
import type { Type } from "../../dotnet/index.ts";
import type { Env } from "../model.ts";
import { declare } from "./declarations.ts";
import { compileStatement, compileValue } from "./expressions.ts";
import { blankMessage } from "./message-view.ts";
import { candidatesFor } from "./odx-files.ts";
import { Refusal, refusal } from "./refusal.ts";
import { assign, Build, type MessageSymbol, type Site, type VariableSymbol } from "./site.ts";
import { lowerBlock } from "./statements.ts";
import type { Declaration } from "./syntax.ts";
import type { Toolkit } from "./toolkit.ts";

/** A value that crosses between TypeScript and XLANG/s. It is a message, by the name of its type, or else of a .NET type. */
export interface Parameter {
  readonly index: number;
  readonly passing: Declaration["passing"];
  readonly type: Type | string;
}

export interface BridgedFunction {
  readonly parameters: readonly Parameter[];
  readonly resultType: Type | undefined;
  readonly runsUserCode: boolean;
  /** `env.values` holds the arguments by their `index`, and afterwards those that are `ref` or `out`. */
  readonly run: (env: Env) => unknown;
}

/** A place outside any .odx, where all names are full ones. */
export function siteAt(toolkit: Toolkit, at: Place): Site {
  const file = { path: at.file!, definitions: [], findings: [], shapeNames: () => new Map<string, string>() };
  const service = { fullName: "", namespace: "", file, syntax: { name: "", parameters: [] } };
  return {
    build: new Build(toolkit, lowerBlock),
    service: service as unknown as Site["service"],
    callers: [],
    names: [new Map()],
    flow: { assigned: new Set(), hasActed: true },
    shape: "C#",
  };
}

/** Declares a variable or a message that TypeScript fills, or reads afterwards. */
export function declareParameter(
  syntax: Declaration,
  site: Site,
): Parameter & { symbol: VariableSymbol | MessageSymbol } {
  // Whether it can be saved is not asked here, as in an atomic scope.
  const symbol = declare(syntax, { ...site, atomic: new Set() }, true);
  if (symbol?.sort !== "variable" && symbol?.sort !== "message") throw new Refusal(site.build.findings);
  const { passing } = syntax;
  if (passing !== "out") assign(site, symbol);
  const type = symbol.sort === "variable" ? symbol.type : fullNameOf(syntax, site);
  return { index: symbol.index, passing, type, symbol };
}

/** TypeScript stands in no namespace. */
function fullNameOf({ type, at }: Declaration, { build: { toolkit }, service }: Site): string {
  const written = toolkit.embedding.typeText(type);
  const isKnown = (name: string): boolean =>
    name.indexOf(".") > 0 &&
    compiling(() => toolkit.messageKind(toolkit.embedding.namedType(name, at), "")).value !== undefined;
  const found = [written, ...candidatesFor(written, service.namespace)].find(isKnown);
  if (found === undefined) throw refusal("missing-symbol", `Write ${written} with its .NET namespace.`, at, written);
  return found;
}

export function compiling<T>(compile: () => T): Compiled<T> {
  try {
    return { value: compile(), findings: [] };
  } catch (error) {
    if (error instanceof Refusal) return { value: undefined, findings: error.findings };
    if (error instanceof WaybillError) return { value: undefined, findings: [findingOf(error)] };
    throw error;
  }
}

export function compileFunction(code: string, site: Site): Compiled<BridgedFunction> {
  const at = { file: site.service.file.path };
  return compiling(() => {
    if (code.includes("XLANGPipelineManager."))
      throw refusal("unsupported", "C# cannot run a pipeline here. Use flow.disassemble or flow.assemble.", at);
    const parser = site.build.toolkit.embedding.parser(code, at);
    const { cursor } = parser;
    const hasParameters = cursor.is("(") && cursor.is("=>", cursor.pastBrackets);
    const readParameter = (): ReturnType<typeof declareParameter> => {
      const passing = cursor.accept("ref") ? "ref" : cursor.accept("out") ? "out" : "value";
      const kind = cursor.accept("message") ? "message" : "variable";
      const rest = { at, attributes: [], implements: false, isDynamic: false };
      return declareParameter({ passing, kind, type: parser.type(), name: cursor.name(), ...rest }, site);
    };
    const parameters = hasParameters ? cursor.list("(", ")", readParameter) : [];
    if (hasParameters) cursor.expect("=>");
    const body = parser.expression();
    cursor.expectEnd();

    const changed = parameters.filter(({ passing }) => passing !== "value");
    const constructing = changed.flatMap(({ symbol }) => (symbol.sort === "message" ? symbol : []));
    const { type: resultType, evaluate } =
      changed.length > 0
        ? { type: undefined, evaluate: compileStatement(body, { ...site, constructing }) }
        : compileValue(body, site);
    const run = (env: Env): unknown => {
      for (const { index, kind } of constructing) env.values[index] ??= blankMessage(kind);
      return evaluate(env);
    };
    return { parameters, resultType, run, runsUserCode: site.build.runsUserCode };
  });
}
