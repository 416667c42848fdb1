// What has no exact counterpart in TypeScript stays C#, in a call of `flow.csharp`.
import { blocks } from "../../base/index.ts";
import type { Expression, Type, TypeSyntax } from "../../dotnet/index.ts";
import { nodesIn, pathOf, type Statement } from "../xlang/syntax.ts";
import type { Draft } from "./draft.ts";
import type { Local } from "./locals.ts";
import { call, quoted } from "./text.ts";

/** Gives the TypeScript for text that only the orchestration knows, such as its id. */
export type FindOutside = (syntax: Expression) => { readonly name: string; readonly code: string } | undefined;

const suffixes: Readonly<Record<string, string>> = {
  long: "L",
  ulong: "UL",
  uint: "U",
  float: "f",
  double: "d",
  decimal: "m",
};
const ranks = [
  ["??"],
  ["||"],
  ["&&"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!="],
  ["<", ">", "<=", ">="],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "%"],
];

export function rankOf(operator: string): number {
  return ranks.findIndex((each) => each.includes(operator));
}

function typeName(type: Type): string {
  if (type.kind === "array") return `${typeName(type.element)}[]`;
  const list = type.typeArguments.map(typeName).join(", ");
  return type.keyword ?? type.name + (list && `<${list}>`);
}

/** `changed` are given a value by it, and are what the call gives. With `as`, its value is converted to that. */
export function csharp(
  syntax: Expression,
  draft: Draft,
  findOutside: FindOutside,
  { as, changed }: { as?: Type | undefined; changed?: readonly Local[] } = {},
): string {
  const isAssigning = (node: Statement | Expression): boolean =>
    node.kind === "assign" || ("arguments" in node && node.arguments.some(({ passing }) => passing !== "value"));
  if (changed === undefined && [...nodesIn(syntax)].some(isAssigning))
    throw draft.refusal(
      "A value is assigned inside a condition or an argument. Move that to a statement of its own.",
      syntax.at,
    );
  const printer = new Printer(draft, findOutside);
  const body = as ? `(${typeName(as)})${printer.operand(syntax)}` : printer.print(syntax);
  const parameters = [...new Set([...(changed ?? []), ...printer.locals])].map((local) => {
    const { is, name } = local;
    const type =
      is.sort === "message" ? `message ${is.typeName}` : is.sort === "variable" ? typeName(is.type) : undefined;
    if (type === undefined)
      throw draft.refusal(
        `${name} is used in a way that TypeScript has no form for. Leave this orchestration as an .odx.`,
        syntax.at,
        name,
      );
    if (draft.blank.has(local)) return { written: `out ${type} ${name}`, input: undefined };
    return { written: `${changed?.includes(local) ? "ref " : ""}${type} ${name}`, input: draft.read(local) };
  });
  const all = [...parameters, ...[...printer.outside].map(([name, input]) => ({ written: `string ${name}`, input }))];
  const code = all.length > 0 ? `(${all.map(({ written }) => written).join(", ")}) => ${body}` : body;
  const fault = draft.bridge.function(code).findings.find(blocks);
  if (fault) throw draft.refusal(`${body} cannot run outside an .odx. ${fault.message}`, syntax.at, fault.symbol);
  return call("flow.csharp", quoted(code), ...all.map(({ input }) => input));
}

/** Writes an expression with full names, as it will stand outside its namespace. */
class Printer {
  readonly locals = new Set<Local>();
  readonly outside = new Map<string, string>();
  readonly #draft: Draft;
  readonly #findOutside: FindOutside;

  constructor(draft: Draft, findOutside: FindOutside) {
    this.#draft = draft;
    this.#findOutside = findOutside;
  }

  print(syntax: Expression): string {
    const list = (given: readonly { passing: string; value: Expression }[]): string =>
      given.map(({ passing, value }) => `${passing === "value" ? "" : `${passing} `}${this.print(value)}`).join(", ");
    switch (syntax.kind) {
      case "literal":
        return literal(syntax);
      case "name":
      case "member":
        return this.#path(syntax);
      case "type":
        return this.#type(syntax.type);
      case "call":
        return this.#special(syntax) ?? `${this.operand(syntax.target)}(${list(syntax.arguments)})`;
      case "index":
        return `${this.operand(syntax.target)}[${list(syntax.arguments)}]`;
      case "new":
        return `new ${this.#type(syntax.type)}(${list(syntax.arguments)})`;
      case "typeof":
        return `typeof(${this.#type(syntax.type)})`;
      case "cast":
        return `(${this.#type(syntax.type)})${this.operand(syntax.operand)}`;
      case "unary":
        return syntax.operator + this.operand(syntax.operand);
      case "checked":
        return `${syntax.isChecked ? "" : "un"}checked(${this.print(syntax.operand)})`;
      case "assign":
        return `${this.print(syntax.target)} ${syntax.operator}= ${this.print(syntax.value)}`;
      case "conditional":
        return `${this.operand(syntax.condition)} ? ${this.operand(syntax.whenTrue)} : ${this.operand(syntax.whenFalse)}`;
      case "binary": {
        const { left, operator, right } = syntax;
        if (operator === "exists") return `${this.#property(left)} exists ${this.print(right)}`;
        const side = (each: Expression, least: number): string =>
          each.kind === "binary" && rankOf(each.operator) >= least ? this.print(each) : this.operand(each);
        return `${side(left, rankOf(operator))} ${operator} ${side(right, rankOf(operator) + 1)}`;
      }
      default:
        throw this.#draft.refusal(`An expression of the kind "${syntax.kind}" is not converted.`, syntax.at);
    }
  }

  operand(syntax: Expression): string {
    return /^(binary|unary|cast|assign|conditional)$/.test(syntax.kind)
      ? `(${this.print(syntax)})`
      : this.print(syntax);
  }

  #path(syntax: Expression & { kind: "name" | "member" }): string {
    const local = this.#draft.localAt(syntax);
    if (local) return (this.locals.add(local), local.name);
    const path = pathOf(syntax);
    const { embedding } = this.#draft.setting.toolkit;
    const isStatic = path && !this.#draft.locals.has(path[0]!);
    const type = isStatic && this.#draft.findType({ ...embedding.namedType(path.join(".")), at: syntax.at });
    if (type) return type.name;
    return syntax.kind === "name" ? syntax.name : `${this.operand(syntax.target)}.${syntax.name}`;
  }

  #type(syntax: TypeSyntax): string {
    const type = this.#draft.findType(syntax);
    return type ? typeName(type) : this.#draft.setting.toolkit.embedding.typeText(syntax);
  }

  #property(syntax: Expression): string {
    const name = pathOf(syntax)!.join(".");
    return /^\*$|^Microsoft\.XLANGs\.BaseTypes\./.test(name) ? name : this.#draft.propertyName(name, syntax.at);
  }

  /** A property of a message, a port or the orchestration. */
  #special(syntax: Expression & { kind: "call" }): string | undefined {
    const outside = this.#findOutside(syntax);
    if (outside) return (this.outside.set(outside.name, outside.code), outside.name);
    const [root = "", ...rest] = pathOf(syntax.target) ?? [];
    const { is } = this.#draft.locals.get(root) ?? {};
    if (is?.sort !== "message" || syntax.arguments.length !== 1) return undefined;
    const isPart = rest.length === 1 && this.#draft.bridge.messageKind(is.typeName)!.isMultiPart;
    if (rest.length > 0 && !isPart) return undefined;
    return `${this.print(syntax.target)}(${this.#property(syntax.arguments[0]!.value)})`;
  }
}

function literal({ type, value }: Expression & { kind: "literal" }): string {
  if (type === "string") return JSON.stringify(value).replace(/[\u0085\u2028\u2029]/g, escaped);
  if (type !== "char") return `${String(value)}${suffixes[type] ?? ""}`;
  const character = typeof value === "number" ? String.fromCharCode(value) : String(value);
  return `'${/[ -&(-[\]-~]/.test(character) ? character : escaped(character)}'`;
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
