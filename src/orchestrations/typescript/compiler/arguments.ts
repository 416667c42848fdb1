import type { Node } from "@babel/types";
import { didYouMean } from "../../../base/index.ts";
import type { Reference, SetStep, StepLabel } from "../blueprint.ts";
import { isDotNetName } from "../runtime/kit.ts";
import { durationHint, parseDuration } from "../durations.ts";
import type { Block } from "./block.ts";
import type { Expressions } from "./expressions.ts";
import type { SourceFile } from "./source-file.ts";
import { bare, isFunctionLiteral, keyOf, type FlowCall, type FunctionLiteral } from "./syntax.ts";
import type { Variable } from "./variables.ts";

export type Options = ReadonlyMap<string, Node>;

export function constantText(node: Node, file: SourceFile): string | undefined {
  const value = file.bindings.valueOf(node);
  if (value.type === "StringLiteral") return value.value;
  return value.type === "TemplateLiteral" && value.expressions.length === 0 ? value.quasis[0]!.value.cooked : undefined;
}

/** Reads the arguments of one call of `flow`: those that must be known at deployment, and those that are evaluated. */
export class Arguments {
  readonly call: FlowCall;
  readonly block: Block;
  /** The variables that the call's steps read. */
  readonly needs: Variable[] = [];
  readonly #file: SourceFile;
  readonly #expressions: Expressions;

  constructor(call: FlowCall, block: Block, expressions: Expressions) {
    this.call = call;
    this.block = block;
    this.#file = block.draft.file;
    this.#expressions = expressions;
  }

  refusal(node: Node, message: string, code = "arguments"): Error {
    return this.#file.refusal(code, node, message);
  }

  /** `usage` is how the call is written, with a `?` after each argument that may be left out. */
  expect(usage: string): (Node | undefined)[] {
    const { method, node } = this.call;
    const all = usage.split(", ");
    const least = all.filter((name) => !/\?$|^\.\.\./.test(name)).length;
    const most = usage.includes("...") ? Infinity : all.length;
    const { length } = node.arguments;
    const isSpread = node.arguments
      .slice(0, most === Infinity ? least : most)
      .some(({ type }) => type === "SpreadElement");
    if (length < least || length > most || isSpread) throw this.refusal(node, `Write it as flow.${method}(${usage}).`);
    const isOmitted = (each: Node, place: number): boolean =>
      place >= least && most < Infinity && each.type === "Identifier" && each.name === "undefined";
    return node.arguments.map((each, place) => (isOmitted(each, place) ? undefined : each));
  }

  label(name: string, options?: Options): StepLabel {
    return this.#file.label(this.call.node, this.text(options?.get("name")) ?? name);
  }

  text(node: Node): string;
  text(node: Node | undefined): string | undefined;
  text(node: Node | undefined): string | undefined {
    const text = node && constantText(node, this.#file);
    if (!node || text) return text;
    const message = `${this.#file.excerpt(node)} must be known at deployment. Write it in quotes or as a \`const\` of this file, and choose between several with \`if\`.`;
    throw this.refusal(node, message, "not-constant");
  }

  flag(node: Node | undefined, usual = false): boolean {
    const value = node && this.#file.bindings.valueOf(node);
    if (value && value.type !== "BooleanLiteral")
      throw this.refusal(node, "This must be known at deployment. Write `true` or `false`.", "not-constant");
    return value?.value ?? usual;
  }

  /** Without `known`, any key may be given. */
  options(node: Node | undefined, known?: readonly string[]): Options {
    const literal = node && bare(node);
    if (literal && literal.type !== "ObjectExpression")
      throw this.refusal(
        literal,
        "Write this in place, as `{ … }`: its keys must be known at deployment.",
        "not-constant",
      );
    const entries = (literal?.properties ?? []).map((property): [string, Node] => {
      const key = keyOf(property);
      if (key === undefined || property.type !== "ObjectProperty")
        throw this.refusal(
          property,
          "Write each as `key: value`: the keys must be known at deployment.",
          "not-constant",
        );
      if (!known || known.includes(key)) return [key, property.value];
      const hint = didYouMean(key, known) ?? `It takes ${known.join(", ")}.`;
      throw this.refusal(property, `flow.${this.call.method} has no option ${key} here. ${hint}`);
    });
    return new Map(entries);
  }

  callback(node: Node, parameters = 0): FunctionLiteral {
    if (isFunctionLiteral(node) && node.params.length <= parameters && !node.generator) return node;
    throw this.refusal(node, "Write this in place, as `async () => { … }`. To share it, use `flow.call` inside it.");
  }

  /** Evaluates it now, for the call's step. */
  value(node: Node): Variable {
    return this.#needed(this.block.keep(node, this.#expressions.value(node, this.block)));
  }

  list(nodes: readonly Node[]): Variable {
    return this.#needed(this.block.keep(this.call.node, ["[", ...this.#expressions.list(nodes, this.block), "]"]));
  }

  time(node: Node): Variable {
    const text = constantText(node, this.#file);
    if (text !== undefined && parseDuration(text) === undefined)
      throw this.refusal(node, `"${text}" is not a duration. ${durationHint}`);
    return this.value(node);
  }

  /** A variable for the call's step to fill. */
  result(): Variable {
    return this.#needed(this.block.temporary(this.call.node));
  }

  correlations(node: Node | undefined): SetStep[] {
    const given = node && bare(node);
    return (given?.type === "ArrayExpression" ? given.elements : given ? [given] : []).map((each) => {
      const variable = each ? this.block.draft.variableOf(each) : undefined;
      if (variable?.set) return this.#needed(variable).set!;
      const message = "Name a correlation here that is declared above, as `const byOrder = flow.correlate(…)`.";
      throw this.refusal(each ?? given!, message, "correlation");
    });
  }

  /** The name of a type of message. */
  type(node: Node | undefined): string | undefined {
    const name = this.text(node);
    this.block.draft.usesDotNet ||= isDotNetName(name ?? "");
    return name;
  }

  orchestration(node: Node): Reference | string {
    const name = constantText(node, this.#file);
    if (name !== undefined) return name;
    const { declaration, from, scope, id } = this.#file.bindings.of(node) ?? {};
    if (declaration?.type === "ImportDefaultSpecifier") return { name: "default", from };
    if (declaration?.type === "ImportSpecifier" && declaration.imported.type === "Identifier")
      return { name: declaration.imported.name, from };
    if (scope?.type === "Program") return { name: id!.name, from };
    throw this.refusal(node, "Name an orchestration here that this file imports or declares.", "not-constant");
  }

  #needed(variable: Variable): Variable {
    this.needs.push(variable);
    return variable;
  }
}
