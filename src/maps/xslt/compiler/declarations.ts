import { asValue, literal, type XmlElement } from "../../../xml/index.ts";
import { Mode } from "../runtime/rules.ts";
import type { Executable } from "../runtime/transformation.ts";
import { invalid, isInXslt1, isXslt, misplaced, nameOf, required } from "./grammar.ts";
import type { Declaration } from "./modules.ts";
import { attributeSetsUsed, useAttributeSets } from "./output-instructions.ts";
import { compilePattern, matchesAny } from "./patterns.ts";
import { expression, topScope } from "./scope.ts";
import { contextArguments, type Symbols } from "./symbols.ts";
import { bodyCompiler, compileRules, compileTemplate, parametersOf } from "./templates.ts";

function append<K, V>(lists: Map<K, V[]>, key: K, ...values: V[]): void {
  const list = lists.get(key) ?? [];
  list.push(...values);
  lists.set(key, list);
}

/** Compiles a stylesheet's declarations in two passes, as any of them may refer to one that comes later. */
export class DeclarationCompiler {
  private readonly symbols: Symbols;
  private readonly secondPass: (readonly [XmlElement, () => void])[] = [];
  private readonly defined = new Set<string>();
  private readonly attributeSets = new Map<string, XmlElement[]>();
  // Pieces of JavaScript.
  private readonly rulesByMode = new Map<number, string[]>();
  private readonly keys = new Map<string, string[]>();
  private readonly globals: string[] = [];

  constructor(symbols: Symbols, declarations: readonly Declaration[]) {
    const { findings } = (this.symbols = symbols);
    for (const declaration of declarations) findings.within(declaration.element, () => this.declare(declaration));
    for (const [element, compile] of this.secondPass) findings.within(element, compile);
    for (const [name, elements] of this.attributeSets) this.compileAttributeSet(name, elements);
  }

  /** Call it only if nothing was found that blocks. */
  link(): Executable {
    const { program, modes, settings, documents, places } = this.symbols;
    const modeList = [...modes.values()].map(
      (mode) => `new ${program.constant(Mode)}([${this.rulesByMode.get(mode)?.join(",\n") ?? ""}])`,
    );
    const keyList = [...this.keys].map(([name, keys]) => `[${literal(name).js}, [${keys.join(", ")}]]`);
    const code = program.link<Pick<Executable, "modes" | "globals" | "keys">>(
      `{ modes: [${modeList.join(",\n")}], globals: [${this.globals.join(",\n")}], keys: new Map([${keyList.join(",\n")}]) }`,
    );
    return { ...code, documents, places, output: settings.output, stripsSpace: settings.stripsSpace() };
  }

  private declare(declaration: Declaration): void {
    const { element, precedence } = declaration;
    const { settings, findings, program, attributeSets } = this.symbols;
    if (!element.parent) return this.declareTemplate(declaration);
    if (element.namespace === "") throw misplaced(element);
    if (!isXslt(element)) return;
    switch (element.local) {
      case "template":
        return this.declareTemplate(declaration);
      case "variable":
      case "param":
        return this.declareGlobal(declaration);
      case "key":
        return this.declareKey(element);
      case "attribute-set":
        attributeSets.set(nameOf(element), `set${program.unique()}`);
        return append(this.attributeSets, nameOf(element), element);
      case "output":
        return settings.addOutput(element);
      case "decimal-format":
        return settings.addDecimalFormat(element);
      case "namespace-alias":
        return settings.addAlias(element);
      case "strip-space":
      case "preserve-space":
        return settings.addSpaceRules(element, precedence);
    }
    if (isInXslt1(element) || element.local === "function") throw misplaced(element);
    findings.passOver(element, element.qualified);
  }

  private uniqueName(what: "template" | "variable", { element, precedence }: Declaration): string {
    const name = nameOf(element);
    const key = `${what} ${precedence} ${name}`;
    if (this.defined.has(key)) throw invalid(`The ${what} "${name}" is defined twice.`, "Remove or rename one.", name);
    this.defined.add(key);
    return name;
  }

  private declareTemplate(declaration: Declaration): void {
    const { symbols } = this;
    const { element } = declaration;
    const isLiteral = !element.parent;
    const parameters = isLiteral ? [] : parametersOf(element).map((parameter) => nameOf(parameter));
    const symbol = { functionName: `template${symbols.program.unique()}`, parameters };
    const isRule = isLiteral || element.attribute("match") !== undefined;
    if (!isLiteral && (!isRule || element.attribute("name") !== undefined)) {
      symbols.templates.set(this.uniqueName("template", declaration), symbol);
    }
    this.secondPass.push([element, () => compileTemplate(symbols, declaration, symbol)]);
    if (!isRule) return;
    const mode = isLiteral ? 0 : symbols.modeOf(element);
    this.secondPass.push([
      element,
      () => append(this.rulesByMode, mode, ...compileRules(symbols, declaration, symbol)),
    ]);
  }

  private declareGlobal(declaration: Declaration): void {
    const { symbols } = this;
    const { element } = declaration;
    const name = this.uniqueName("variable", declaration);
    const index = symbols.globals.get(name) ?? symbols.globals.size;
    symbols.globals.set(name, index);
    const compile = (): void => {
      const effectsBefore = symbols.effectCount;
      const value = bodyCompiler.value(element, topScope(symbols));
      this.globals[index] = `{ name: ${literal(name).js}, isParameter: ${element.local === "param"},
        hasEffects: ${symbols.effectCount > effectsBefore},
        compute(r, t, n) { const c = n, p = 1, s = 1; ${symbols.mark(element)} return ${asValue(value)}; } }`;
    };
    this.secondPass.push([element, compile]);
  }

  private declareKey(element: XmlElement): void {
    const name = nameOf(element);
    this.symbols.keys.add(name);
    const compile = (): void => {
      const scope = topScope(this.symbols);
      const matches = matchesAny(scope, compilePattern(scope, element, required(element, "match")));
      const use = asValue(expression(scope, element, "use"));
      append(
        this.keys,
        name,
        `{ matches: (r, t, n, c = n) => ${matches}, use: (r, t, n, c = n, p = 1, s = 1) => ${use} }`,
      );
    };
    this.secondPass.push([element, compile]);
  }

  private compileAttributeSet(name: string, elements: readonly XmlElement[]): void {
    const { symbols } = this;
    const scope = topScope(symbols);
    const statements = elements.map((element) =>
      symbols.findings.within(element, () => {
        const stranger = element.children.find((child) => !isXslt(child, "attribute"));
        if (stranger) throw misplaced(stranger);
        const reached = new Set(attributeSetsUsed(element));
        for (const used of reached) {
          for (const next of this.attributeSets.get(used)?.flatMap((each) => attributeSetsUsed(each)) ?? [])
            reached.add(next);
        }
        if (reached.has(name)) throw invalid(`The attribute set "${name}" uses itself.`, "Break the circle.", name);
        return useAttributeSets(element, scope) + bodyCompiler.sequence(element.children, scope);
      }),
    );
    symbols.program.declare(
      `function ${symbols.attributeSets.get(name)}(${contextArguments}) { const c = n; ${statements.join("\n")} }`,
    );
  }
}
