import { isBlank, textToNumber, type XmlElement } from "../../../xml/index.ts";
import { BodyCompiler, type Instruction } from "./body.ts";
import { controlInstructions, parameterKey } from "./control-instructions.ts";
import {
  contentOf,
  invalid,
  isGuarded,
  isInXslt1,
  isXslt,
  misplaced,
  nameOf,
  namespacesListed,
  notXslt1,
} from "./grammar.ts";
import type { Declaration } from "./modules.ts";
import { literalElement, outputInstructions } from "./output-instructions.ts";
import { compilePattern } from "./patterns.ts";
import { type Enclosing, type Scope, topScope, withVariable } from "./scope.ts";
import { contextArguments, type Symbols, type TemplateSymbol } from "./symbols.ts";

const instructions = new Map(Object.entries({ ...controlInstructions, ...outputInstructions }));

const anyInstruction: Instruction = (element, scope, body) => {
  const known = isXslt(element) ? instructions.get(element.local) : undefined;
  if (known) return `${scope.symbols.mark(element)} ${known(element, scope, body)}`;
  if (isXslt(element) && isInXslt1(element)) throw misplaced(element);
  if (!isXslt(element) && !namespacesListed(element, "extension-element-prefixes").includes(element.namespace)) {
    return literalElement(element, scope, body);
  }
  const fallbacks = element.children.filter((child) => isXslt(child, "fallback"));
  if (fallbacks.length > 0)
    return fallbacks.map((each) => `{ ${body.of(each, { ...scope, isLast: false })} }`).join("\n");
  const error = notXslt1(element.qualified).at(element.place);
  if (isGuarded(element)) return `${scope.symbols.fail(error)};`;
  throw error;
};

export const bodyCompiler = new BodyCompiler(anyInstruction);

export function parametersOf(template: XmlElement): XmlElement[] {
  const end = template.content.findIndex((item) =>
    typeof item === "string" ? !isBlank(item) : !isXslt(item, "param"),
  );
  return template.content.slice(0, end < 0 ? undefined : end).filter((item) => typeof item !== "string");
}

/** Declares a template's function. */
export function compileTemplate(symbols: Symbols, declaration: Declaration, symbol: TemplateSymbol): void {
  const { element, precedence, importsFrom } = declaration;
  const isLiteral = !isXslt(element);
  const declared = isLiteral ? [] : parametersOf(element);
  const parameters = declared.map(() => `v${symbols.program.unique()}`);
  const imports = `${isLiteral ? 0 : symbols.modeOf(element)}, [${importsFrom}, ${precedence}]`;
  const template: Enclosing = { symbol, parameters, imports, loops: false };
  let scope: Scope = { ...topScope(symbols), template };
  const defaults = declared.map((parameter, index) => {
    const statement = `${parameters[index]} ??= ${bodyCompiler.argument(parameter, scope)};`;
    scope = withVariable(scope, nameOf(parameter), { js: parameters[index]!, type: "any" });
    return statement;
  });
  const content = isLiteral ? [element] : contentOf(element);
  const afterParameters = content.slice(content.indexOf(declared.at(-1)!) + 1);
  let statements = `${defaults.join("\n")}\n${bodyCompiler.sequence(afterParameters, { ...scope, isLast: true })}`;
  if (template.loops) statements = `for (let calls = 0; ; ) {\n${statements}\nreturn; }`;
  const signature = [contextArguments, ...parameters].join(", ");
  symbols.program.declare(`function ${symbol.functionName}(${signature}) { const c = n;\n${statements}\n}`);
}

/** An expression for each `Rule` of a template. */
export function compileRules(symbols: Symbols, { element, precedence }: Declaration, symbol: TemplateSymbol): string[] {
  const { program } = symbols;
  const given = symbol.parameters.map((name) => `, a?.[${parameterKey(name)}]`).join("");
  const template = given
    ? `(${contextArguments}, a) => ${symbol.functionName}(${contextArguments}${given})`
    : symbol.functionName;
  const written = isXslt(element) ? element.attribute("priority") : undefined;
  if (written !== undefined && Number.isNaN(textToNumber(written))) {
    throw invalid(`The priority "${written}" is not a number.`, "Use one such as 2 or -0.5.");
  }
  const pattern = isXslt(element) ? element.attribute("match")! : "/";
  return compilePattern(topScope(symbols), element, pattern).map(({ test, conditions, priority }) => {
    const matches = conditions.length > 0 ? `(r, t, n, c = n) => ${conditions.join(" && ")}` : undefined;
    return `{ test: ${program.constant(test)}, matches: ${matches}, precedence: ${precedence},
      priority: ${written === undefined ? priority : textToNumber(written)}, template: ${template} }`;
  });
}
