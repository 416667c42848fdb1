import {
  asNumber,
  asString,
  asValue,
  literal,
  NodeKind,
  type XmlElement,
  type XmlName,
  xmlName,
} from "../../../xml/index.ts";
import { copyShallow, expandedName } from "../output/output.ts";
import { Tags } from "../output/tags.ts";
import { instructionName, nameResolver } from "../runtime/computed-names.ts";
import { countNode, formatList, formatValue } from "../runtime/numbering.ts";
import { type Instruction, writeText } from "./body.ts";
import {
  contentOf,
  invalid,
  isXslt,
  misplaced,
  nameIn,
  namespacesListed,
  required,
  words,
  xsltNamespace,
  yesOrNo,
} from "./grammar.ts";
import { compilePattern, matchesAny } from "./patterns.ts";
import { expression, type Scope, valueTemplate } from "./scope.ts";
import { contextArguments } from "./symbols.ts";

export function attributeSetsUsed(element: XmlElement, namespace = ""): string[] {
  return words(element.attribute("use-attribute-sets", namespace)).map((word) => expandedName(nameIn(element, word)));
}

export function useAttributeSets(element: XmlElement, { symbols }: Scope, namespace = ""): string {
  const calls = attributeSetsUsed(element, namespace).map((name) => {
    const functionName = symbols.attributeSets.get(name);
    if (functionName) return `${functionName}(${contextArguments});`;
    throw invalid(`No attribute set is named "${name}".`, "Define it, or correct the name.", name);
  });
  return calls.join(" ");
}

function computedName(element: XmlElement, scope: Scope): string {
  const resolve = nameResolver(element.namespaces(), element.local === "attribute");
  const texts = [required(element, "name"), element.attribute("namespace") ?? []].flat();
  const parts = texts.map((text) => valueTemplate(scope, element, text));
  if (parts.some(({ constant }) => constant === undefined))
    return scope.symbols.call(resolve, ...parts.map(({ js }) => js));
  return scope.symbols.program.constant(resolve(texts[0]!, texts[1]));
}

function textOf(element: XmlElement, scope: Scope, js: string): string {
  return yesOrNo(element, "disable-output-escaping") ? `o.raw(${js});` : writeText(scope, js);
}

const insideElement = (scope: Scope, written?: Scope["written"]): Scope => ({ ...scope, isLast: false, written });

/** It has no attributes, and holds one value. */
function isField(element: XmlElement): boolean {
  const [only, ...others] = contentOf(element);
  if (only === undefined || others.length + element.attributes.length > 0) return false;
  return typeof only === "string" || (isXslt(only, "value-of") && !only.attribute("disable-output-escaping"));
}

export const literalElement: Instruction = (element, scope, body) => {
  const { program, settings } = scope.symbols;
  const aliased = ({ qualified, local, namespace }: XmlName, isAttribute = false): XmlName => {
    const alias = isAttribute && namespace === "" ? undefined : settings.aliases.get(namespace);
    return alias
      ? xmlName(alias.prefix ? `${alias.prefix}:${local}` : local, alias.namespace)
      : xmlName(qualified, namespace);
  };
  const name = aliased(element);
  const statements = [`o.startElement(${program.constant(name)});`];
  const excluded = [
    xsltNamespace,
    ...namespacesListed(element, "exclude-result-prefixes", "extension-element-prefixes"),
  ];
  const written = new Map(scope.written).set(name.prefix, name.namespace);
  for (const [declaredPrefix, declaredUri] of element.namespaces()) {
    const { prefix, namespace } = settings.aliases.get(declaredUri) ?? {
      prefix: declaredPrefix,
      namespace: declaredUri,
    };
    if (excluded.includes(declaredUri) || prefix === name.prefix || written.get(prefix) === namespace) continue;
    written.set(prefix, namespace);
    statements.push(`o.namespace(${literal(prefix).js}, ${literal(namespace).js});`);
  }
  if (statements.length === 1 && isField(element)) {
    const textTarget = `x${program.unique()}`;
    const content = body.of(element, { ...insideElement(scope, written), textTarget });
    return `let ${textTarget} = ""; ${content} o.field(${program.constant(new Tags(name))}, ${textTarget});`;
  }
  const content = body.of(element, insideElement(scope, written));
  statements.push(useAttributeSets(element, scope, xsltNamespace));
  for (const attribute of element.attributes.filter(({ namespace }) => namespace !== xsltNamespace)) {
    const value = valueTemplate(scope, element, attribute.value);
    if (value.constant === undefined) statements.push(scope.symbols.mark(element));
    statements.push(`o.attribute(${program.constant(aliased(attribute, true))}, ${value.js});`);
  }
  return `${statements.join(" ")} {\n${content}\n} o.endElement();`;
};

/** The instructions that write nodes. */
export const outputInstructions: Readonly<Record<string, Instruction>> = {
  text(element, scope) {
    if (element.children[0]) throw misplaced(element.children[0]);
    return element.text === "" ? "" : textOf(element, scope, literal(element.text).js);
  },

  "value-of": (element, scope) => textOf(element, scope, asString(expression(scope, element, "select"))),

  "copy-of": (element, scope) => `r.copyOf(o, ${asValue(expression(scope, element, "select"))});`,

  element: (element, scope, body) =>
    `o.startElement(${computedName(element, scope)}); ${useAttributeSets(element, scope)} {
      ${body.of(element, insideElement(scope))}\n} o.endElement();`,

  attribute: (element, scope, body) => `o.attribute(${computedName(element, scope)}, ${body.text(element, scope)});`,

  comment: (element, scope, body) => `o.comment(${body.text(element, scope)});`,

  "processing-instruction"(element, scope, body) {
    const { js, constant } = valueTemplate(scope, element, required(element, "name"));
    if (constant !== undefined) instructionName(String(constant));
    return `o.instruction(${scope.symbols.call(instructionName, js)}, ${body.text(element, scope)});`;
  },

  copy(element, scope, body) {
    const isElement = `t.kind(n) === ${NodeKind.Element}`;
    return `${scope.symbols.call(copyShallow, "t", "n", "o")};
      if (${isElement} || t.kind(n) === ${NodeKind.Root}) { ${useAttributeSets(element, scope)}\n${body.of(element, insideElement(scope))}\n}
      if (${isElement}) o.endElement();`;
  },

  number(element, scope) {
    const { symbols } = scope;
    const setting = (name: string, usual = ""): string =>
      valueTemplate(scope, element, element.attribute(name) ?? usual).js;
    const style = `{ format: ${setting("format", "1")}, groupingSeparator: ${setting("grouping-separator")},
      groupingSize: Math.round(textToNumber(${setting("grouping-size")})) }`;
    if (element.attribute("value") !== undefined) {
      return writeText(scope, symbols.call(formatValue, asNumber(expression(scope, element, "value")), style));
    }
    const level = element.attribute("level") ?? "single";
    if (!["single", "multiple", "any"].includes(level)) {
      throw invalid(`The level of xsl:number is "${level}".`, 'Use "single", "multiple" or "any".');
    }
    const patterns = ["count", "from"].map((name) =>
      element.attribute(name) ? compilePattern(scope, element, required(element, name)) : undefined,
    );
    const [count, from] = patterns.map((pattern) => pattern && `(n) => ${matchesAny(scope, pattern)}`);
    const known = patterns.flat().some((alternative) => alternative?.varies)
      ? undefined
      : symbols.state(() => new Map());
    const counting = `{ level: "${level}", count: ${count}, from: ${from}, known: ${known} }`;
    return writeText(scope, symbols.call(formatList, symbols.call(countNode, "t", "n", counting), style));
  },
};
