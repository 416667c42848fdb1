import { asBoolean, asNodes, asString, isBlank, literal, type XmlElement } from "../../../xml/index.ts";
import { collators, sortNodes } from "../runtime/sorting.ts";
import { runawayRecursion } from "../runtime/transformation.ts";
import type { BodyCompiler, Instruction } from "./body.ts";
import { contentOf, invalid, isXslt, misplaced, nameOf, yesOrNo } from "./grammar.ts";
import { expression, type Scope, valueTemplate } from "./scope.ts";
import { contextArguments } from "./symbols.ts";

const mostTailCalls = 1_000_000;

function childrenAmong(element: XmlElement, ...allowed: string[]): readonly XmlElement[] {
  const stranger = element.children.find((child) => !allowed.some((local) => isXslt(child, local)));
  if (stranger) throw misplaced(stranger);
  if (element.content.every((item) => typeof item !== "string" || isBlank(item))) return element.children;
  throw invalid(`Text cannot stand directly in ${element.qualified}.`, "Move or remove it.");
}

function sorted(nodes: string, sorts: readonly XmlElement[], scope: Scope): string {
  if (sorts.length === 0) return nodes;
  const { symbols } = scope;
  const keys = sorts.map((sort) =>
    symbols.findings.within(sort, () => {
      const setting = (name: string): string => valueTemplate(scope, sort, sort.attribute(name) ?? "").js;
      const key = expression(scope, sort, "select", ".");
      const of = key.type === "number" && sort.attribute("data-type") === "number" ? key.js : asString(key);
      return `{ of: (n, p, s, c = n) => ${of}, order: ${setting("order")}, dataType: ${setting("data-type")},
        caseOrder: ${setting("case-order")}, lang: ${setting("lang")} }`;
    }),
  );
  return symbols.call(sortNodes, nodes, `[${keys.join(", ")}]`, symbols.program.constant(collators()));
}

/** By expanded name. */
function argumentsOf(element: XmlElement, scope: Scope, body: BodyCompiler): Map<string, string> {
  const given = new Map<string, string>();
  for (const child of element.children.filter((each) => isXslt(each, "with-param"))) {
    const name = nameOf(child);
    if (given.has(name)) throw invalid(`The parameter $${name} is given twice.`, "Remove one of the two.", name);
    given.set(name, body.argument(child, scope));
  }
  return given;
}

export function parameterKey(name: string): string {
  return literal(`$${name}`).js;
}

function condition(element: XmlElement, scope: Scope, body: BodyCompiler, then = ""): string {
  const statements = body.of(element, scope) + then;
  return `if (${asBoolean(expression(scope, element, "test"))}) {\n${statements}\n}`;
}

/** The instructions that decide what runs. */
export const controlInstructions: Readonly<Record<string, Instruction>> = {
  if: (element, scope, body) => condition(element, scope, body),

  choose(element, scope, body) {
    const branches = childrenAmong(element, "when", "otherwise");
    if (branches[0]?.local !== "when") throw invalid("xsl:choose must start with xsl:when.", "Add one.");
    // V8 parses a chain of `else if` recursively, and a lookup table may have thousands of branches.
    const label = `choice${scope.symbols.program.unique()}`;
    const compile = (branch: XmlElement): string => {
      if (branch.local === "when") return condition(branch, scope, body, `\nbreak ${label};`);
      if (branch !== branches.at(-1)) throw misplaced(branch);
      return `{\n${body.of(branch, scope)}\n}`;
    };
    const compiled = branches.map((branch) => scope.symbols.findings.within(branch, () => compile(branch)));
    return `${label}: {\n${compiled.join("\n")}\n}`;
  },

  "for-each"(element, scope, body) {
    const sorts = element.children.filter((child) => isXslt(child, "sort"));
    const content = contentOf(element).filter((item) => !isXslt(item, "sort"));
    const template = scope.template && { ...scope.template, imports: undefined };
    const statements = body.sequence(content, { ...scope, template, isLast: false });
    const nodes = sorted(asNodes(expression(scope, element, "select")), sorts, scope);
    const id = scope.symbols.program.unique();
    return `for (let l${id} = ${nodes}, i${id} = 0; i${id} < l${id}.length; i${id}++) {
      const n = l${id}[i${id}], c = n, p = i${id} + 1, s = l${id}.length;\n${statements}\n}`;
  },

  "apply-templates"(element, scope, body) {
    const sorts = childrenAmong(element, "sort", "with-param").filter(({ local }) => local === "sort");
    const nodes = sorted(asNodes(expression(scope, element, "select", "node()")), sorts, scope);
    const given = [...argumentsOf(element, scope, body)].map(([name, js]) => `${parameterKey(name)}: ${js}`);
    const parameters = given.length > 0 ? `{ ${given.join(", ")} }` : "undefined";
    return `r.applyTemplates(o, ${scope.symbols.modeOf(element)}, ${nodes}, ${parameters});`;
  },

  "apply-imports"(_, { template }) {
    if (template?.imports) return `r.applyImports(o, ${template.imports}, n, p, s);`;
    throw invalid("xsl:apply-imports stands outside a template, or in xsl:for-each.", "Move it.");
  },

  "call-template"(element, scope, body) {
    const { symbols, template } = scope;
    const name = nameOf(element);
    childrenAmong(element, "with-param");
    const given = argumentsOf(element, scope, body);
    const callee = symbols.templates.get(name);
    if (!callee) throw invalid(`No template is named "${name}".`, "Define it, or correct the name.", name);
    // Arguments may have effects, so they are evaluated as they are written, even those that the template lacks.
    const names = [...given.keys()];
    const evaluated = [...given.values()].map((js, index) => `const a${index} = ${js};`).join(" ");
    const args = callee.parameters.map((parameter) =>
      given.has(parameter) ? `a${names.indexOf(parameter)}` : "undefined",
    );
    if (!scope.isLast || template?.symbol !== callee) {
      return `{ ${evaluated} ${callee.functionName}(${[contextArguments, ...args].join(", ")}); }`;
    }
    template.loops = true;
    const assigned = template.parameters.map((parameter, index) => `${parameter} = ${args[index]};`).join(" ");
    return `{ ${evaluated} ${assigned} if (++calls > ${mostTailCalls}) throw ${symbols.call(runawayRecursion)}; continue; }`;
  },

  message(element, scope, body) {
    const text = `${body.recorded(element, scope)}.toFragment().text`;
    return `{ const text = ${text}; ${scope.symbols.mark(element)} r.message(text, ${yesOrNo(element, "terminate") === true}); }`;
  },

  fallback: () => "",
};
