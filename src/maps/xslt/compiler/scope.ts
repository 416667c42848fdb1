import {
  asString,
  type Code,
  type Expression,
  literal,
  parseXPath,
  Uses,
  usesOf,
  type XmlElement,
  type XmlName,
  XPathCompiler,
} from "../../../xml/index.ts";
import { expandedName } from "../output/output.ts";
import { xsltFunction } from "./functions.ts";
import { invalid, required } from "./grammar.ts";
import type { Symbols, TemplateSymbol } from "./symbols.ts";

/** The template that code stands in, as far as the code needs to know. */
export interface Enclosing {
  readonly symbol: TemplateSymbol;
  /** The JavaScript names of its parameters. */
  readonly parameters: readonly string[];
  /** The arguments of `applyImports` that it decides, if it is a rule. */
  readonly imports: string | undefined;
  /** It calls itself as its last act, which is compiled as a loop. */
  loops: boolean;
}

/** Where in a stylesheet a piece of code stands. It never changes; a nested piece gets a changed copy. */
export interface Scope {
  readonly symbols: Symbols;
  readonly variables: ReadonlyMap<string, Code>;
  readonly template?: Enclosing;
  /** Nothing in the template comes after it. */
  readonly isLast?: boolean;
  /** The string variable that takes its text, if it writes nothing else and so needs no `Output`. */
  readonly textTarget?: string;
  /** The namespaces that the literal elements around it have written. */
  readonly written?: ReadonlyMap<string, string>;
}

export function topScope(symbols: Symbols): Scope {
  return { symbols, variables: new Map() };
}

export function compilerAt({ symbols, variables }: Scope, element: XmlElement): XPathCompiler {
  const variable = (name: XmlName): Code | undefined => {
    const local = variables.get(expandedName(name));
    const index = symbols.globals.get(expandedName(name));
    return local ?? (index === undefined ? undefined : { js: `r.global(${index})`, type: "any", uses: 0 });
  };
  return new XPathCompiler(symbols.program, {
    variable,
    function: (name, args) => xsltFunction({ symbols, element }, name, args),
  });
}

export function parseAt(element: XmlElement, text: string): Expression {
  return parseXPath(text, (prefix) => element.resolvePrefix(prefix));
}

/** The expression in an attribute, which is required unless there is a `fallback`. */
export function expression(scope: Scope, element: XmlElement, attribute: string, fallback?: string): Code {
  const text = element.attribute(attribute) ?? fallback ?? required(element, attribute);
  return compilerAt(scope, element).compile(parseAt(element, text));
}

const valueTemplatePart = /(\{\{|\}\})|([^{}]+)|\{((?:[^'"}]|'[^']*'|"[^"]*")*)\}|[{}]/g;

/** An attribute value template. It has a `constant` if it holds no expression. */
export function valueTemplate(scope: Scope, element: XmlElement, text: string): Code {
  if (!/[{}]/.test(text)) return literal(text);
  const parts = [...text.matchAll(valueTemplatePart)].map(([, doubled, plain, inner]) => {
    if (inner !== undefined) return compilerAt(scope, element).compile(parseAt(element, inner));
    if (doubled ?? plain) return literal(doubled?.[0] ?? plain!);
    throw invalid(`A brace in "${text.slice(0, 200)}" has no partner.`, "Double a brace that is meant as text.");
  });
  return { js: `(${parts.map(asString).join(" + ")})`, type: "string", uses: usesOf(parts) };
}

export function withVariable(scope: Scope, name: string, { js, type }: Pick<Code, "js" | "type">): Scope {
  if (scope.variables.has(name)) throw invalid(`The variable $${name} is already defined here.`, "Rename one.", name);
  return { ...scope, variables: new Map(scope.variables).set(name, { js, type, uses: Uses.Host }) };
}
